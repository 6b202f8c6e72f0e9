"""The forward and backward passes of a network over a batch, and Adam.

Activations have a row for each unit and a column for each sample. Each product is computed a block
at a time, four units by one vector, with the block's sums held in registers.
"""

import numpy as np

from coplay.learning.layout import (
    BLOCK_UNITS,
    CACHE_LINE_FLOATS,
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

Block = tuple[Vector, Vector, Vector, Vector]


@inlined
def padded_samples(activations: Floats) -> int:
    """The batch's size, rounded up to whole vectors."""
    return int(activations.shape[1] - CACHE_LINE_FLOATS)


@inlined
def _add_products(sums: Block, weights: Floats, unit: int, inputs: Floats, sample: int) -> Block:
    """Add one block of `weights @ inputs` to `sums`."""
    a, b, c, d = sums
    for source in range(len(inputs)):
        values = load(inputs, source, sample)
        a += load_one(weights, unit, source) * values
        b += load_one(weights, unit + 1, source) * values
        c += load_one(weights, unit + 2, source) * values
        d += load_one(weights, unit + 3, source) * values
    return a, b, c, d


@compiled
def _apply_layer(layer: Floats, inputs: Floats, outputs: Floats, floor: float) -> None:
    """outputs = max(weights @ inputs + biases, floor), in which a NaN stays a NaN."""
    bias = len(inputs)
    for sample in range(0, padded_samples(inputs), LANES):
        for unit in range(0, len(layer), BLOCK_UNITS):
            biases = (
                load_one(layer, unit, bias),
                load_one(layer, unit + 1, bias),
                load_one(layer, unit + 2, bias),
                load_one(layer, unit + 3, bias),
            )
            a, b, c, d = _add_products(biases, layer, unit, inputs, sample)
            store(outputs, unit, sample, if_less(a, floor, floor, a))
            store(outputs, unit + 1, sample, if_less(b, floor, floor, b))
            store(outputs, unit + 2, sample, if_less(c, floor, floor, c))
            store(outputs, unit + 3, sample, if_less(d, floor, floor, d))


@inlined
def _store_where_fired(hidden: Floats, unit: int, sample: int, values: Vector) -> None:
    store(hidden, unit, sample, if_less(0, load(hidden, unit, sample), values, 0))


@compiled
def _propagate(layer: Floats, errors: Floats, hidden: Floats) -> None:
    """Replace a layer's rectified inputs by their errors: (weights.T @ errors) * (hidden > 0)."""
    zero = filled(0)
    for sample in range(0, padded_samples(hidden), LANES):
        for unit in range(0, len(hidden), BLOCK_UNITS):
            a, b, c, d = _add_products((zero, zero, zero, zero), layer.T, unit, errors, sample)
            _store_where_fired(hidden, unit, sample, a)
            _store_where_fired(hidden, unit + 1, sample, b)
            _store_where_fired(hidden, unit + 2, sample, c)
            _store_where_fired(hidden, unit + 3, sample, d)


@compiled
def _layer_gradients(errors: Floats, inputs: Floats, gradients: Floats) -> None:
    """The weights' gradients are errors @ inputs.T, and the biases' the sums of the errors."""
    samples = padded_samples(inputs)
    for unit in range(0, len(errors), BLOCK_UNITS):
        for source in range(0, len(inputs), REGISTERS):
            a = b = c = d = filled(0)
            for sample in range(0, samples, REGISTER_LANES):
                values = load_stacked(inputs, source, sample)
                a += load_repeated(errors, unit, sample) * values
                b += load_repeated(errors, unit + 1, sample) * values
                c += load_repeated(errors, unit + 2, sample) * values
                d += load_repeated(errors, unit + 3, sample) * values
            store_register_sums(gradients, unit, source, (a, b, c, d))
        for row in range(unit, unit + BLOCK_UNITS):
            sums = filled(0)
            for sample in range(0, samples, LANES):
                sums += load(errors, row, sample)
            gradients[row, len(inputs)] = total(sums)


@compiled
def forward(
    network: Network, inputs: Floats, hidden: tuple[Floats, Floats], outputs: Floats
) -> None:
    """Fill `outputs`, leaving in `hidden` what `backward` needs."""
    _apply_layer(network.first, inputs, hidden[0], 0.0)
    _apply_layer(network.second, hidden[0], hidden[1], 0.0)
    _apply_layer(network.head, hidden[1], outputs, -np.inf)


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
    _propagate(network.head, errors, hidden[1])
    _layer_gradients(hidden[1], hidden[0], gradients.second)
    _propagate(network.second, hidden[1], hidden[0])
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
