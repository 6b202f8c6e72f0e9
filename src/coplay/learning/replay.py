"""The transitions that an agent learns from."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The columns of a row. The observation starts at OBSERVATIONS, and the next one follows it.
ACTION, REWARD, TERMINAL, OBSERVATIONS = range(4)


class ReplayBuffer:
    """A ring of transitions: once it is full, each new one replaces the oldest.

    A transition is one row, so drawing it costs one trip to memory. The system commits that memory
    only as it fills.
    """

    def __init__(self, observation_size: int, capacity: int) -> None:
        if capacity < 1:
            raise ValueError(f"A replay buffer needs a capacity of at least 1, not {capacity}")
        self.observation_size = observation_size
        self.capacity = capacity
        self.highest_action = 0
        self._rows = np.empty((capacity, OBSERVATIONS + 2 * observation_size), np.float32)
        self._added = 0

    def __len__(self) -> int:
        return min(self._added, self.capacity)

    @property
    def rows(self) -> NDArray[np.float32]:
        """A view of the stored transitions, in the ring's order."""
        return self._rows[: len(self)]

    def add(
        self,
        observations: ArrayLike,
        actions: ArrayLike,
        rewards: ArrayLike,
        next_observations: ArrayLike,
        terminals: ArrayLike,
    ) -> None:
        """Store n transitions. Actions are indices; a terminal step has no future to value."""
        indices = np.asarray(actions)
        count = indices.size
        fields = [indices, *map(np.asarray, (rewards, terminals, observations, next_observations))]
        if not any(field.size for field in fields):
            return
        expected = [(count,)] * 3 + [(count, self.observation_size)] * 2
        if (shapes := [field.shape for field in fields]) != expected:
            raise ValueError(
                "Actions, rewards, terminals, observations and next observations must have the "
                f"shapes {expected}, not {shapes}"
            )
        if indices.dtype.kind not in "iu" or indices.min() < 0:
            raise ValueError("Actions must be whole-number indices, counted from 0")

        kept = np.column_stack(fields)[-self.capacity :]
        start = (self._added + count - len(kept)) % self.capacity
        before_end = min(len(kept), self.capacity - start)
        self._rows[start : start + before_end] = kept[:before_end]
        self._rows[: len(kept) - before_end] = kept[before_end:]
        self._added += count
        self.highest_action = max(self.highest_action, int(indices.max()))

    def clear(self) -> None:
        self._added = self.highest_action = 0
