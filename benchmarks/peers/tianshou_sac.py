"""Tianshou's DiscreteSAC, set up as in its examples. Its critics have no dueling head."""

from collections.abc import Callable

import gymnasium
import numpy as np
import torch
from tianshou.algorithm.modelfree.discrete_sac import DiscreteSAC, DiscreteSACPolicy
from tianshou.algorithm.modelfree.sac import AutoAlpha
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import ReplayBuffer
from tianshou.utils.net.common import Net
from tianshou.utils.net.discrete import DiscreteActor, DiscreteCritic
from tianshou.utils.torch_utils import policy_within_training_step

from coplay.learning.settings import SacSettings


def updater(
    transitions: tuple[np.ndarray, ...], action_count: int, settings: SacSettings
) -> Callable[[int], object]:
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    observations, actions, rewards, next_observations, terminals = transitions
    buffer = ReplayBuffer.from_data(
        obs=observations,
        act=actions,
        rew=rewards,
        terminated=terminals,
        truncated=np.zeros_like(terminals),
        done=terminals,
        obs_next=next_observations,
    )

    def trunk() -> Net:
        return Net(state_shape=observations.shape[1], hidden_sizes=settings.hidden_units)

    def adam(rate: float) -> AdamOptimizerFactory:
        return AdamOptimizerFactory(lr=rate, eps=settings.adam_epsilon)

    actor = DiscreteActor(preprocess_net=trunk(), action_shape=action_count, softmax_output=False)
    algorithm = DiscreteSAC(
        policy=DiscreteSACPolicy(actor=actor, action_space=gymnasium.spaces.Discrete(action_count)),
        policy_optim=adam(settings.actor_learning_rate),
        critic=DiscreteCritic(preprocess_net=trunk(), last_size=action_count),
        critic_optim=adam(settings.critic_learning_rate),
        critic2=DiscreteCritic(preprocess_net=trunk(), last_size=action_count),
        critic2_optim=adam(settings.critic_learning_rate),
        tau=settings.target_rate,
        gamma=settings.discount,
        alpha=AutoAlpha(
            settings.target_entropy_nats, 0.0, adam(settings.temperature_learning_rate)
        ),
    )

    def update(count: int) -> object:
        with policy_within_training_step(algorithm.policy):
            return [algorithm.update(buffer, settings.batch_size) for _ in range(count)]

    return update
