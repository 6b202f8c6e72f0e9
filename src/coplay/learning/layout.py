"""How the networks and a batch lie in memory, for the compiled update to work on in place."""

import math
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

LAYERS = ("first", "second", "head")
BLOCK_UNITS = 4  # The kernels work on this many units at a time.
_CACHE_LINE_FLOATS = 16


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no load of a register straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + _CACHE_LINE_FLOATS, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE_FLOATS
    return memory[start : start + size].reshape(shape)


def activations(units: int, samples: int) -> Floats:
    """A row for each unit and a column for each sample.

    The spare cache line keeps rows from lying a power of two apart, where they evict each other.
    """
    return aligned_zeros(round_up(units, BLOCK_UNITS), samples + _CACHE_LINE_FLOATS)


class Network(NamedTuple):
    """A number for each parameter of a network: its weights, their gradients or Adam's moments.

    A layer has a row for each output and a column for each input, then a column of biases. Units
    are padded with zeros to whole blocks. A padding unit never fires, so it stays zero.
    """

    flat: Floats  # The memory of all three layers.
    first: Floats
    second: Floats
    head: Floats

    @classmethod
    def zeros(cls, sizes: tuple[int, ...]) -> Self:
        units = [round_up(size, BLOCK_UNITS) for size in sizes]
        shapes = [(outputs, inputs + 1) for inputs, outputs in pairwise(units)]
        ends = np.cumsum([math.prod(shape) for shape in shapes])
        flat = aligned_zeros(int(ends[-1]))
        return cls(flat, *map(np.reshape, np.split(flat, ends[:-1]), shapes))

    def parameters(self, sizes: tuple[int, ...], prefix: str = "") -> dict[str, Floats]:
        """Views without the padding, under the names that torch gives them."""
        views = {}
        for name, layer, (inputs, outputs) in zip(LAYERS, self[1:], pairwise(sizes), strict=True):
            views[f"{prefix}{name}.weight"] = layer[:outputs, :inputs]
            views[f"{prefix}{name}.bias"] = layer[:outputs, -1]
        return views


class Trained(NamedTuple):
    """A network with all that Adam needs to train it."""

    weights: Network
    gradients: Network
    moments: Network
    squared_moments: Network

    @classmethod
    def zeros(cls, sizes: tuple[int, ...]) -> Self:
        return cls(*(Network.zeros(sizes) for _ in cls._fields))
