"""The same update in JAX and optax: one `jit` around a `lax.scan` that also draws the batches."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax

from coplay.learning.settings import SacSettings


def _network(key, sizes):
    initial = jax.nn.initializers.glorot_uniform()
    return [
        (initial(layer_key, shape), jnp.full(shape[1], 0.01, jnp.float32))
        for layer_key, shape in zip(jax.random.split(key, 3), pairwise(sizes), strict=True)
    ]


def _outputs(layers, x):
    for weights, biases in layers[:-1]:
        x = jax.nn.relu(x @ weights + biases)
    return x @ layers[-1][0] + layers[-1][1]


def _q(critic, observations):
    outputs = _outputs(critic, observations)
    advantages, value = outputs[:, :-1], outputs[:, -1:]
    return value + advantages - advantages.mean(axis=1, keepdims=True)


def _loss(trained, targets, batch, settings):
    observations, actions, rewards, next_observations, terminals = batch
    frozen = jax.lax.stop_gradient
    alpha = frozen(jnp.exp(trained["log_temperature"]))

    def soft_value(log_policy, twins):
        return (jnp.exp(log_policy) * (jnp.minimum(*twins) - alpha * log_policy)).sum(axis=1)

    next_log_policy = jax.nn.log_softmax(_outputs(frozen(trained["actor"]), next_observations))
    next_value = soft_value(next_log_policy, [_q(target, next_observations) for target in targets])
    y = rewards + settings.discount * (1 - terminals) * next_value
    twins = [_q(critic, observations) for critic in trained["critics"]]
    taken = jax.nn.one_hot(actions, twins[0].shape[1])
    critic_loss = sum((((q * taken).sum(axis=1) - y) ** 2).mean() for q in twins)
    log_policy = jax.nn.log_softmax(_outputs(trained["actor"], observations))
    actor_loss = -soft_value(log_policy, frozen(twins)).mean()
    entropy = frozen(-(jnp.exp(log_policy) * log_policy).sum(axis=1).mean())
    temperature_loss = trained["log_temperature"] * (entropy - settings.target_entropy_nats)
    return critic_loss + actor_loss + temperature_loss, (critic_loss, actor_loss, entropy)


def updater(
    transitions: tuple[np.ndarray, ...], action_count: int, settings: SacSettings
) -> Callable[[int], object]:
    data = tuple(map(jnp.asarray, transitions))
    trunk = (data[0].shape[1], *settings.hidden_units)
    key, actor_key, *critic_keys = jax.random.split(jax.random.key(0), 4)
    trained = {
        "actor": _network(actor_key, (*trunk, action_count)),
        "critics": [_network(twin, (*trunk, action_count + 1)) for twin in critic_keys],
        "log_temperature": jnp.zeros(()),
    }
    rates = {
        "actor": settings.actor_learning_rate,
        "critics": settings.critic_learning_rate,
        "log_temperature": settings.temperature_learning_rate,
    }
    optimiser = optax.partition(
        {name: optax.adam(rate, eps=settings.adam_epsilon) for name, rate in rates.items()},
        {name: name for name in rates},
    )

    @partial(jax.jit, static_argnames="count", donate_argnames="state")
    def run(state, key, data, count):
        def step(state, indices):
            trained, targets, moments = state
            batch = [field[indices] for field in data]
            gradients, losses = jax.grad(_loss, has_aux=True)(trained, targets, batch, settings)
            changes, moments = optimiser.update(gradients, moments)
            trained = optax.apply_updates(trained, changes)
            targets = optax.incremental_update(trained["critics"], targets, settings.target_rate)
            return (trained, targets, moments), losses

        key, draw_key = jax.random.split(key)
        indices = jax.random.randint(draw_key, (count, settings.batch_size), 0, len(data[0]))
        return key, *jax.lax.scan(step, state, indices)

    state = trained, jax.tree.map(jnp.copy, trained["critics"]), optimiser.init(trained)

    def update(count: int) -> object:
        nonlocal state, key
        key, state, losses = run(state, key, data, count)
        return jax.block_until_ready(losses)

    return update
