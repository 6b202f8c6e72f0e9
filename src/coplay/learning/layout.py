"""How the networks and a batch lie in memory, for the compiled update to work on in place."""

import math
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Sizes = tuple[int, ...]  # A network's inputs, two hidden layers and outputs.

LAYERS = ("first", "second", "head")
BLOCK_UNITS = 4  # The kernels work on this many units at a time.
_CACHE_LINE_FLOATS = 16
# The rows of a ledger, which is all that Adam needs to train its columns.
VALUES, GRADIENTS, MOMENTS, SQUARED_MOMENTS = LEDGER_ROWS = range(4)


def round_up(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def aligned_zeros(rows: int, columns: int) -> Floats:
    """Zeros whose rows start on cache lines, so that no load of a register straddles two."""
    size = rows * round_up(columns, _CACHE_LINE_FLOATS)
    memory = np.zeros(size + _CACHE_LINE_FLOATS, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % _CACHE_LINE_FLOATS
    return memory[start : start + size].reshape(rows, -1)


def activations(units: int, samples: int, lanes: int) -> Floats:
    """A row for each unit and a column for each sample. A row's last vector may run past its end.

    A spare cache line keeps rows from lying a power of two apart, where they evict each other.
    """
    columns = round_up(samples, lanes) + _CACHE_LINE_FLOATS
    return aligned_zeros(round_up(units, BLOCK_UNITS), columns)[:, :samples]


def _layer_shapes(sizes: Sizes) -> list[tuple[int, int]]:
    units = [round_up(size, BLOCK_UNITS) for size in sizes]
    return [(outputs, inputs + 1) for inputs, outputs in pairwise(units)]


def _parameter_rows(rows: int, sizes: Sizes) -> Floats:
    return aligned_zeros(rows, sum(map(math.prod, _layer_shapes(sizes))))


class Network(NamedTuple):
    """A number for each parameter of a network: its value, its gradient or one of its moments.

    A layer has a row for each output and a column for each input, then a column of biases. Units
    are padded with zeros to whole blocks. A padding unit never fires, so it stays zero.
    """

    flat: Floats  # The memory of all three layers.
    first: Floats
    second: Floats
    head: Floats

    @classmethod
    def over(cls, flat: Floats, sizes: Sizes) -> Self:
        shapes = _layer_shapes(sizes)
        layers = np.split(flat, np.cumsum([math.prod(shape) for shape in shapes]))
        return cls(flat, *map(np.reshape, layers, shapes))

    @classmethod
    def zeros(cls, sizes: Sizes) -> Self:
        return cls.over(_parameter_rows(1, sizes)[0], sizes)

    def parameters(self, sizes: Sizes, prefix: str = "") -> dict[str, Floats]:
        """Views without the padding, under the names that torch gives them."""
        views = {}
        for name, layer, (inputs, outputs) in zip(LAYERS, self[1:], pairwise(sizes), strict=True):
            views[f"{prefix}{name}.weight"] = layer[:outputs, :inputs]
            views[f"{prefix}{name}.bias"] = layer[:outputs, -1]
        return views


class Trained(NamedTuple):
    """A network's ledger, with its first two rows also seen as layers."""

    ledger: Floats
    weights: Network
    gradients: Network

    @classmethod
    def zeros(cls, sizes: Sizes) -> Self:
        ledger = _parameter_rows(len(LEDGER_ROWS), sizes)
        return cls(ledger, *(Network.over(ledger[row], sizes) for row in (VALUES, GRADIENTS)))
