"""A discrete Soft Actor-Critic learner: it acts, updates, saves and restores."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np
from numpy.typing import ArrayLike, NDArray

from coplay.errors import UserError
from coplay.learning.agent import Arrays
from coplay.learning.layout import (
    LEDGER_ROWS,
    MOMENTS,
    SQUARED_MOMENTS,
    VALUES,
    Network,
    Sizes,
    Trained,
)
from coplay.learning.policy import Policy, copy_state
from coplay.learning.replay import ReplayBuffer
from coplay.learning.settings import SacSettings
from coplay.learning.simd import entry_point
from coplay.learning.update import Constants, Learner, Sources, Workspace, make_updates

if TYPE_CHECKING:
    import torch

_INITIAL_BIAS = 0.01
_DRAWS_PER_CALL = 2**17  # Bounds the memory of a long round, and the wait for Ctrl-C.


class TrainingDiverged(UserError):
    """A loss is no longer finite. The learner keeps its last good weights."""


class Diagnostics(NamedTuple):
    """Means over a call's updates (NaN if it made none), and the temperature after them."""

    critic_loss: float
    actor_loss: float
    entropy_nats: float
    temperature: float


class Sac:
    """An actor, twin dueling critics with their targets, and a learned temperature."""

    def __init__(
        self, observation_size: int, action_count: int, settings: SacSettings, seed: int
    ) -> None:
        self.observation_size, self.action_count = observation_size, action_count
        self.settings = settings
        self._actor_sizes = (observation_size, *settings.hidden_units, action_count)
        self._critic_sizes = (observation_size, *settings.hidden_units, action_count + 1)
        self._learner = self._initial_learner(np.random.default_rng(seed))
        self._policy = Policy(self._learner.actor.weights, self._actor_sizes)
        constants = Constants(
            int(observation_size),
            int(action_count),
            *(float(getattr(settings, name)) for name in Constants._fields[2:]),
        )
        work = Workspace.zeros(self._actor_sizes, settings.batch_size)
        self._arguments = (self._learner, work, constants)
        rows, draws = np.empty((1, 1), np.float32), np.empty((1, 1))
        examples = (*self._arguments, Sources(rows, rows, 0), draws)
        self._make_updates = entry_point(make_updates, tuple(map(numba.typeof, examples)))

    @cached_property
    def actor(self) -> "torch.nn.Module":
        """The actor as a torch module. It shares its storage with the compiled update."""
        from coplay.learning.networks import Actor

        return Actor(self._learner.actor.weights.parameters(self._actor_sizes))

    @cached_property
    def critics(self) -> "torch.nn.ModuleList":
        """The twin critics as torch modules. They share their storage with the compiled update."""
        from torch import nn

        from coplay.learning.networks import Critic

        return nn.ModuleList(
            Critic(critic.weights.parameters(self._critic_sizes))
            for critic in self._learner.critics
        )

    @property
    def temperature(self) -> float:
        return math.exp(self._learner.log_temperature[VALUES, 0])

    def probabilities(self, observation: ArrayLike) -> NDArray[np.float64]:
        return self._policy.probabilities(observation)

    def act(self, observation: ArrayLike, rng: np.random.Generator, greedy: bool = False) -> int:
        return self._policy.act(observation, rng, greedy)

    def update(
        self,
        buffer: ReplayBuffer,
        count: int,
        rng: np.random.Generator,
        demonstrations: ReplayBuffer | None = None,
        demonstration_share: float = 0.0,
    ) -> Diagnostics:
        """Make `count` updates, each on a batch drawn with replacement, without holding the GIL.

        `demonstration_share` of every batch, to the nearest sample, comes from `demonstrations`.
        The result is the same however the updates are split between calls.
        """
        if not 0 <= demonstration_share <= 1:
            raise UserError(f"The demonstration share {demonstration_share} is not within 0 to 1")
        if count < 0:
            raise UserError(f"Cannot make {count} updates")
        if count == 0:
            return Diagnostics(math.nan, math.nan, math.nan, self.temperature)
        batch_size = self.settings.batch_size
        demonstrated = round(demonstration_share * batch_size)
        if demonstrated > 0:
            self._check(demonstrations, "demonstrations")
        if demonstrated < batch_size:
            self._check(buffer, "transitions")
        sources = Sources(buffer.rows, (demonstrations or buffer).rows, demonstrated)

        sums = np.zeros(3)
        per_call = max(1, _DRAWS_PER_CALL // batch_size)
        for start in range(0, count, per_call):
            draws = rng.random((min(per_call, count - start), batch_size))
            done, *losses = self._make_updates(*self._arguments, sources, draws)
            if done < len(draws):
                raise TrainingDiverged(
                    f"Training diverged at update {self._learner.step[0] + 1}: a loss or its "
                    "gradient is not finite. The agent keeps its last good weights. Check that "
                    "rewards and observations are finite, or lower the learning rates."
                )
            sums += losses
        return Diagnostics._make([*(sums / count).tolist(), self.temperature])

    def state(self) -> Arrays:
        """Copies of all that is needed to go on: weights, targets, Adam's moments and the step."""
        return {name: array.copy() for name, array in self._views().items()}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Go on from a `state`. One that does not fit is refused, and nothing changes."""
        copy_state(state, self._views())

    def _views(self) -> Arrays:
        learner = self._learner
        views: Arrays = {"step": learner.step.reshape(())}
        trained = {"actor": (learner.actor, self._actor_sizes)}
        for twin, (critic, target) in enumerate(zip(learner.critics, learner.targets, strict=True)):
            trained[f"critics.{twin}"] = critic, self._critic_sizes
            views |= target.parameters(self._critic_sizes, f"targets.{twin}.")
        for prefix, row in (
            ("", VALUES),
            ("moments.", MOMENTS),
            ("squared_moments.", SQUARED_MOMENTS),
        ):
            views[f"{prefix}log_temperature"] = learner.log_temperature[row].reshape(())
            for name, (network, sizes) in trained.items():
                views |= Network.over(network.ledger[row], sizes).parameters(
                    sizes, f"{prefix}{name}."
                )
        return views

    def _initial_learner(self, rng: np.random.Generator) -> Learner:
        actor = _initial_network(self._actor_sizes, rng)
        first, second = (_initial_network(self._critic_sizes, rng) for _ in range(2))
        targets = Network.zeros(self._critic_sizes), Network.zeros(self._critic_sizes)
        for target, critic in zip(targets, (first, second), strict=True):
            target.flat[:] = critic.weights.flat
        log_temperature = np.zeros((len(LEDGER_ROWS), 1), np.float32)
        log_temperature[VALUES] = math.log(self.settings.initial_temperature)
        return Learner(actor, (first, second), targets, log_temperature, np.zeros(1, np.int64))

    def _check(self, buffer: ReplayBuffer | None, name: str) -> None:
        if not buffer:
            raise UserError(f"There are no {name} to learn from")
        if buffer.observation_size != self.observation_size:
            raise UserError(
                f"The {name} have observations of {buffer.observation_size} numbers, "
                f"but the agent observes {self.observation_size}"
            )
        if buffer.highest_action >= self.action_count:
            raise UserError(
                f"The {name} hold the action index {buffer.highest_action}, "
                f"but the agent has {self.action_count} actions"
            )


def _initial_network(sizes: Sizes, rng: np.random.Generator) -> Trained:
    """Xavier-uniform weights. torch could draw them, but takes a second to import."""
    network = Trained.zeros(sizes)
    for array in network.weights.parameters(sizes).values():
        bound = math.sqrt(6 / sum(array.shape))
        array[...] = rng.uniform(-bound, bound, array.shape) if array.ndim == 2 else _INITIAL_BIAS
    return network
