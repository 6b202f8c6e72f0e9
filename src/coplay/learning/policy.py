"""An actor that chooses actions. Acting needs neither torch nor numba."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coplay.errors import UserError
from coplay.learning.agent import Arrays
from coplay.learning.layout import LAYERS, Floats, Network, Sizes

_THESIS_LAYERS = ("actor_mlp.0", "actor_mlp.2", "actor_mlp.4")
_THESIS_OUTPUTS = [2, 0, 1]  # Its outputs mean 0, +1, −1. Ours mean −1, 0, +1.


class Policy:
    """The softmax of a network with two hidden layers. It reads the weights in place."""

    def __init__(self, network: Network, sizes: Sizes) -> None:
        self.observation_size, self.action_count = sizes[0], sizes[-1]
        views = network.parameters(sizes)
        self._layers = [(views[f"{name}.weight"], views[f"{name}.bias"]) for name in LAYERS]

    @classmethod
    def from_state(cls, state: Mapping[str, NDArray[Any]]) -> Self:
        """A frozen copy of the actor in an agent's state."""
        shapes = [np.shape(state.get(f"actor.{name}.weight", ())) for name in LAYERS]
        if any(len(shape) != 2 or 0 in shape for shape in shapes):
            raise UserError("The saved agent has no actor with two hidden layers")
        sizes = (shapes[0][1], *(outputs for outputs, _ in shapes))
        network = Network.zeros(sizes)
        copy_state(state, network.parameters(sizes, prefix="actor."))
        return cls(network, sizes)

    def probabilities(self, observation: ArrayLike) -> NDArray[np.float64]:
        """The probability of each action."""
        logits = self._logits(observation)
        odds: NDArray[np.float64] = np.exp(logits - logits.max(), dtype=np.float64)
        odds /= odds.sum()
        return odds

    def act(self, observation: ArrayLike, rng: np.random.Generator, greedy: bool = False) -> int:
        """The index of an action drawn from the policy or, if greedy, of the likeliest one."""
        logits = self._logits(observation)
        # The largest logit after Gumbel noise is a draw from the softmax.
        return int((logits if greedy else logits + rng.gumbel(size=len(logits))).argmax())

    def _logits(self, observation: ArrayLike) -> Floats:
        values = np.asarray(observation, np.float32)
        if values.shape != (self.observation_size,):
            raise UserError(
                f"The agent observes {self.observation_size} numbers, "
                f"but was given an observation of shape {values.shape}"
            )
        *hidden, (head_weights, head_biases) = self._layers
        for weights, biases in hidden:
            values = np.maximum(weights @ values + biases, 0)
        logits = head_weights @ values + head_biases
        if not math.isfinite(logits.sum()):
            raise UserError(f"The agent's policy is not finite at the observation {observation!r}")
        return logits


def copy_state(saved: Mapping[str, NDArray[Any]], live: Arrays) -> None:
    """Fill each live array from the saved one of its name: all of them, or none."""
    for name, array in live.items():
        if name not in saved:
            raise UserError(f"The saved agent lacks {name}")
        if saved[name].shape != array.shape:
            raise UserError(
                f"The saved agent's {name} has the shape {saved[name].shape}, where {array.shape} "
                "is needed: its observations, hidden units or actions differ"
            )
        if saved[name].dtype.kind not in "fiu" or not np.isfinite(saved[name]).all():
            raise UserError(f"The saved agent's {name} holds something other than finite numbers")
    for name, array in live.items():
        array[...] = saved[name]


def thesis_actor_state(path: Path | str) -> Arrays:
    """Read an actor saved by the code of Tsitos 2022. It observes raw metres and m/s."""
    import torch

    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}") from error
    except Exception as error:  # torch raises a different kind for each way to be damaged.
        raise UserError(f"{path} is damaged, or not a torch checkpoint of weights alone") from error

    state: Arrays = {}
    for ours, theirs in zip(LAYERS, _THESIS_LAYERS, strict=True):
        for part in "weight", "bias":
            tensor = checkpoint.get(f"{theirs}.{part}") if isinstance(checkpoint, dict) else None
            if not isinstance(tensor, torch.Tensor):
                raise UserError(f"{path} is not the thesis's actor_sac: it lacks {theirs}.{part}")
            state[f"actor.{ours}.{part}"] = tensor.detach().float().numpy()
    try:
        action_count = Policy.from_state(state).action_count
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    if action_count != len(_THESIS_OUTPUTS):
        raise UserError(f"{path} has {action_count} actions, where the thesis's actor has 3")
    for name in "actor.head.weight", "actor.head.bias":
        state[name] = state[name][_THESIS_OUTPUTS]
    return state
