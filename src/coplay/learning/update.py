"""The discrete SAC update (Christodoulou 2019), compiled, many updates a call.

Inside a loop over `i`, each variable is a vector of the LANES samples that start at column `i`.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from coplay.learning.kernels import adam, backward, follow, forward, is_usable
from coplay.learning.layout import (
    GRADIENTS,
    VALUES,
    Floats,
    Network,
    Sizes,
    Trained,
    activations,
)
from coplay.learning.replay import ACTION, OBSERVATIONS, REWARD, TERMINAL
from coplay.learning.simd import (
    LANES,
    Vector,
    compiled,
    exp,
    filled,
    if_equal,
    if_less,
    inlined,
    load,
    log,
    prefetch,
    store,
    total,
)


class Constants(NamedTuple):
    observation_size: int
    action_count: int
    discount: float
    target_rate: float
    actor_learning_rate: float
    critic_learning_rate: float
    temperature_learning_rate: float
    target_entropy_nats: float
    adam_epsilon: float


class Learner(NamedTuple):
    """All that an update changes."""

    actor: Trained
    critics: tuple[Trained, Trained]
    targets: tuple[Network, Network]
    log_temperature: Floats  # A ledger of one column.
    step: NDArray[np.int64]


class Workspace(NamedTuple):
    """A batch, and room for what is computed from it. Samples lie along the columns."""

    observations: Floats
    next_observations: Floats
    outcomes: Floats  # The rows ACTION, REWARD and TERMINAL.
    shares: Floats  # Each sample's share of a mean: 1 / batch size, and 0 past the end.
    hidden: tuple[Floats, Floats]
    log_policy: Floats
    policy: Floats
    q: tuple[Floats, Floats]
    q_target: Floats
    by_critic: Floats  # The gradient of a loss by a critic's outputs.
    by_logit: Floats

    @classmethod
    def zeros(cls, actor_sizes: Sizes, batch_size: int) -> Self:
        inputs, first, second, actions = actor_sizes

        def rows(units: int) -> Floats:
            return activations(units, batch_size, LANES)

        shares = rows(1)
        shares[0] = 1 / batch_size
        return cls(
            observations=rows(inputs),
            next_observations=rows(inputs),
            outcomes=rows(OBSERVATIONS),
            shares=shares,
            hidden=(rows(first), rows(second)),
            log_policy=rows(actions),
            policy=rows(actions),
            q=(rows(actions + 1), rows(actions + 1)),
            q_target=rows(1),
            by_critic=rows(actions + 1),
            by_logit=rows(actions),
        )


@compiled
def _loss_gradients(
    learner: Learner, work: Workspace, constants: Constants
) -> tuple[float, float, float]:
    """Fill every gradient from one batch. Return the critic loss, actor loss and entropy."""
    actor, actions = learner.actor, constants.action_count
    alpha = math.exp(learner.log_temperature[VALUES, 0])
    samples = range(0, work.shares.shape[1], LANES)

    # y = r + γ V(s'), where V(s') = Σ π(a|s') (min Q̄(s', a) − α log π(a|s'))
    _policy(actor.weights, work.next_observations, work, actions)
    for twin in range(2):
        _q_values(learner.targets[twin], work.next_observations, work.hidden, work.q[twin], actions)
    for i in samples:
        value = filled(0)
        for a in range(actions):
            value += load(work.policy, a, i) * _soft_q(work.q, work.log_policy, alpha, a, i)
        reward, terminal = load(work.outcomes, REWARD, i), load(work.outcomes, TERMINAL, i)
        store(work.q_target, 0, i, reward + constants.discount * (1 - terminal) * value)

    # J(Q) = E[(Q(s, a) − y)²] for each critic, where Q = V + A − mean A
    critic_loss = filled(0)
    for twin in range(2):
        critic, q = learner.critics[twin], work.q[twin]
        _q_values(critic.weights, work.observations, work.hidden, q, actions)
        for i in samples:
            share, taken = load(work.shares, 0, i), load(work.outcomes, ACTION, i)
            error = 0 - load(work.q_target, 0, i)
            for a in range(actions):
                error += if_equal(taken, a, load(q, a, i), 0)
            critic_loss += share * error * error
            by_q = 2 * share * error
            for a in range(actions):
                store(work.by_critic, a, i, by_q * (if_equal(taken, a, 1, 0) - 1 / actions))
            store(work.by_critic, actions, i, by_q)
        backward(critic.weights, work.observations, work.hidden, work.by_critic, critic.gradients)

    # J(π) = E[−V(s)], where V(s) = Σ π(a|s) (min Q(s, a) − α log π(a|s))
    actor_loss = entropy = filled(0)
    _policy(actor.weights, work.observations, work, actions)
    for i in samples:
        share, value = load(work.shares, 0, i), filled(0)
        for a in range(actions):
            value += load(work.policy, a, i) * _soft_q(work.q, work.log_policy, alpha, a, i)
            entropy -= share * load(work.policy, a, i) * load(work.log_policy, a, i)
        actor_loss -= share * value
        for a in range(actions):
            shortfall = value - _soft_q(work.q, work.log_policy, alpha, a, i)
            store(work.by_logit, a, i, share * load(work.policy, a, i) * shortfall)
    backward(actor.weights, work.observations, work.hidden, work.by_logit, actor.gradients)

    # J(α) = log α · (H(π) − target entropy)
    learner.log_temperature[GRADIENTS, 0] = total(entropy) - constants.target_entropy_nats
    return total(critic_loss) / 2, total(actor_loss), total(entropy)


@inlined
def _soft_q(q: tuple[Floats, Floats], log_policy: Floats, alpha: float, a: int, i: int) -> Vector:
    first, second = load(q[0], a, i), load(q[1], a, i)
    return if_less(first, second, first, second) - alpha * load(log_policy, a, i)


@compiled
def _policy(actor: Network, observations: Floats, work: Workspace, actions: int) -> None:
    """Fill `work.policy` and `work.log_policy` with the softmax of the actor's logits."""
    logits = work.log_policy
    forward(actor, observations, work.hidden, logits)
    for i in range(0, logits.shape[1], LANES):
        largest, odds_sum = filled(-np.inf), filled(0)
        for a in range(actions):
            largest = if_less(largest, load(logits, a, i), load(logits, a, i), largest)
        for a in range(actions):
            odds = exp(load(logits, a, i) - largest)
            store(work.policy, a, i, odds)
            odds_sum += odds
        log_odds_sum = log(odds_sum)
        for a in range(actions):
            store(work.policy, a, i, load(work.policy, a, i) / odds_sum)
            store(work.log_policy, a, i, load(logits, a, i) - largest - log_odds_sum)


@compiled
def _q_values(
    critic: Network, observations: Floats, hidden: tuple[Floats, Floats], q: Floats, actions: int
) -> None:
    """Fill `q` from a dueling critic, whose outputs are each action's A and then V."""
    forward(critic, observations, hidden, q)
    for i in range(0, q.shape[1], LANES):
        offset = load(q, actions, i)
        for a in range(actions):
            offset -= load(q, a, i) * (1 / actions)
        for a in range(actions):
            store(q, a, i, load(q, a, i) + offset)


class Sources(NamedTuple):
    """The rows of two replay buffers. A batch's first `demonstrated` samples are demonstrations."""

    own: Floats
    demonstrations: Floats
    demonstrated: int


@inlined
def _pick(sources: Sources, draws: NDArray[np.float64], sample: int) -> tuple[Floats, int]:
    rows = sources.demonstrations if sample < sources.demonstrated else sources.own
    return rows, int(draws[sample] * len(rows))


@compiled
def _fill_batch(work: Workspace, sources: Sources, draws: NDArray[np.float64], size: int) -> None:
    """Take one transition for each of the `draws`, which are uniform between 0 and 1."""
    for sample in range(len(draws)):  # Ask for all first: a large buffer is not in the cache.
        rows, row = _pick(sources, draws, sample)
        prefetch(rows, row, 0)
        prefetch(rows, row, rows.shape[1] - 1)
    for sample in range(len(draws)):
        rows, row = _pick(sources, draws, sample)
        for field in range(OBSERVATIONS):
            work.outcomes[field, sample] = rows[row, field]
        for field in range(size):
            work.observations[field, sample] = rows[row, OBSERVATIONS + field]
            work.next_observations[field, sample] = rows[row, OBSERVATIONS + size + field]


@compiled
def _step(learner: Learner, constants: Constants) -> bool:
    """Follow the gradients, or change nothing and return False if one of them is not finite."""
    actor, critics, epsilon = learner.actor, learner.critics, constants.adam_epsilon
    for network in actor, critics[0], critics[1]:
        if not is_usable(network.gradients.flat):
            return False
    learner.step[0] += 1
    step = learner.step[0]
    adam(actor.ledger, step, constants.actor_learning_rate, epsilon)
    adam(learner.log_temperature, step, constants.temperature_learning_rate, epsilon)
    for twin in range(2):
        adam(critics[twin].ledger, step, constants.critic_learning_rate, epsilon)
        follow(learner.targets[twin].flat, critics[twin].weights.flat, constants.target_rate)
    return True


def make_updates(
    learner: Learner,
    work: Workspace,
    constants: Constants,
    sources: Sources,
    draws: NDArray[np.float64],
) -> tuple[int, float, float, float]:
    """Make an update for each row of `draws`, until one diverges. Call it through `entry_point`.

    Return how many were made, and the sums of their critic losses, actor losses and entropies.
    """
    critic_losses = actor_losses = entropies = 0.0
    for done in range(len(draws)):
        _fill_batch(work, sources, draws[done], constants.observation_size)
        critic_loss, actor_loss, entropy = _loss_gradients(learner, work, constants)
        if not (math.isfinite(critic_loss + actor_loss) and _step(learner, constants)):
            return done, critic_losses, actor_losses, entropies
        critic_losses += critic_loss
        actor_losses += actor_loss
        entropies += entropy
    return len(draws), critic_losses, actor_losses, entropies
