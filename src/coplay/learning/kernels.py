"""The forward and backward passes of a network over a batch, and Adam.

Activations have a row for each unit and a column for each sample. Each product is computed a block
at a time, four units by one vector, with the block's sums held in registers. Where a vector runs
past the batch's end, its errors are zero.
"""

from collections.abc import Callable

import numpy as np

from coplay.learning.layout import (
    BLOCK_UNITS,
    GRADIENTS,
    MOMENTS,
    SQUARED_MOMENTS,
    VALUES,
    Floats,
    Network,
)
from coplay.learning.simd import (
    LANES,
    REGISTER_LANES,
    REGISTERS,
    Vector,
    compiled,
    filled,
    half,
    if_less,
    inlined,
    load,
    load_one,
    load_repeated,
    load_stacked,
    store,
    store_register_sums,
    total,
)

ADAM_BETA_1, ADAM_BETA_2 = 0.9, 0.999
# The moments of a dead unit decay into denormal numbers, on which many processors crawl.
_NEGLIGIBLE_MOMENT = np.float32(1e-30)
_LARGEST_GRADIENT = np.float32(1e19)  # Its square is still a float32.


def _product(finish: Callable[..., Vector]) -> Callable[[Floats, Floats, Floats], None]:
    """Turn a last step for the sums into a kernel: outputs = finish(weights @ inputs)."""

    @inlined
    def columns(weights: Floats, inputs: Floats, outputs: Floats, i: int, zero: Vector) -> None:
        for unit in range(0, len(outputs), BLOCK_UNITS):
            a = b = c = d = zero
            for source in range(len(inputs)):
                values = load(inputs, source, i)
                a += load_one(weights, unit, source) * values
                b += load_one(weights, unit + 1, source) * values
                c += load_one(weights, unit + 2, source) * values
                d += load_one(weights, unit + 3, source) * values
            store(outputs, unit, i, finish(a, weights, outputs, unit, i))
            store(outputs, unit + 1, i, finish(b, weights, outputs, unit + 1, i))
            store(outputs, unit + 2, i, finish(c, weights, outputs, unit + 2, i))
            store(outputs, unit + 3, i, finish(d, weights, outputs, unit + 3, i))

    @compiled
    def multiply(weights: Floats, inputs: Floats, outputs: Floats) -> None:
        samples = inputs.shape[1]
        for i in range(0, samples, LANES):
            if samples - i > LANES // 2:
                columns(weights, inputs, outputs, i, filled(0))
            else:  # A small batch would waste half its work on a whole vector.
                columns(weights, inputs, outputs, i, half(filled(0)))

    return multiply


@_product
@inlined
def _linear(sums: Vector, layer: Floats, outputs: Floats, unit: int, i: int) -> Vector:
    return sums + load_one(layer, unit, layer.shape[1] - 1)


@_product
@inlined
def _rectified(sums: Vector, layer: Floats, outputs: Floats, unit: int, i: int) -> Vector:
    sums += load_one(layer, unit, layer.shape[1] - 1)
    return if_less(sums, 0, 0, sums)  # A NaN stays a NaN.


@_product
@inlined
def _where_fired(sums: Vector, layer: Floats, outputs: Floats, unit: int, i: int) -> Vector:
    """Replace a rectified layer's outputs by their errors."""
    return if_less(0, load(outputs, unit, i), sums, 0)


@compiled
def _layer_gradients(errors: Floats, inputs: Floats, gradients: Floats) -> None:
    """The weights' gradients are errors @ inputs.T, and the biases' the sums of the errors."""
    samples = inputs.shape[1]
    for unit in range(0, len(errors), BLOCK_UNITS):
        for source in range(0, len(inputs), REGISTERS):
            a = b = c = d = filled(0)
            for i in range(0, samples, REGISTER_LANES):
                values = load_stacked(inputs, source, i)
                a += load_repeated(errors, unit, i) * values
                b += load_repeated(errors, unit + 1, i) * values
                c += load_repeated(errors, unit + 2, i) * values
                d += load_repeated(errors, unit + 3, i) * values
            store_register_sums(gradients, unit, source, (a, b, c, d))
        for row in range(unit, unit + BLOCK_UNITS):
            sums = filled(0)
            for i in range(0, samples, LANES):
                sums += load(errors, row, i)
            gradients[row, len(inputs)] = total(sums)


@compiled
def forward(
    network: Network, inputs: Floats, hidden: tuple[Floats, Floats], outputs: Floats
) -> None:
    """Fill `outputs`, leaving in `hidden` what `backward` needs."""
    _rectified(network.first, inputs, hidden[0])
    _rectified(network.second, hidden[0], hidden[1])
    _linear(network.head, hidden[1], outputs)


@compiled
def backward(
    network: Network,
    inputs: Floats,
    hidden: tuple[Floats, Floats],
    errors: Floats,
    gradients: Network,
) -> None:
    """Fill `gradients`, given the loss's gradient by the outputs of the latest `forward`."""
    _layer_gradients(errors, hidden[1], gradients.head)
    _where_fired(network.head.T, errors, hidden[1])
    _layer_gradients(hidden[1], hidden[0], gradients.second)
    _where_fired(network.second.T, hidden[1], hidden[0])
    _layer_gradients(hidden[0], inputs, gradients.first)


@compiled
def is_usable(gradients: Floats) -> bool:
    """Whether Adam can take a step along these gradients and stay finite."""
    usable = True
    for index in range(len(gradients)):
        usable &= abs(gradients[index]) < _LARGEST_GRADIENT
    return usable


@compiled
def adam(ledger: Floats, step: int, learning_rate: float, epsilon: float) -> None:
    """Take Adam's `step`th step (Kingma and Ba 2015), as torch.optim.Adam does."""
    weights, gradients = ledger[VALUES], ledger[GRADIENTS]
    moments, squared_moments = ledger[MOMENTS], ledger[SQUARED_MOMENTS]
    step_size = np.float32(learning_rate / (1 - ADAM_BETA_1 ** float(step)))
    unbias = np.float32((1 - ADAM_BETA_2 ** float(step)) ** -0.5)
    for index in range(len(weights)):
        gradient, mean, square = gradients[index], moments[index], squared_moments[index]
        mean += np.float32(1 - ADAM_BETA_1) * (gradient - mean)
        square += np.float32(1 - ADAM_BETA_2) * (gradient * gradient - square)
        weights[index] -= step_size * mean / (np.sqrt(square) * unbias + np.float32(epsilon))
        moments[index] = np.float32(0) if abs(mean) < _NEGLIGIBLE_MOMENT else mean
        squared_moments[index] = np.float32(0) if square < _NEGLIGIBLE_MOMENT else square


@compiled
def follow(target: Floats, weights: Floats, rate: float) -> None:
    """Move a target network's weights a little toward its critic's."""
    for index in range(len(target)):
        target[index] += np.float32(rate) * (weights[index] - target[index])
