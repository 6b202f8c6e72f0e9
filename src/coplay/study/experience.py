"""Recorded steps, in the form that an agent learns from."""

from collections.abc import Iterator, Sequence

import numpy as np

from coplay.learning.agent import Experience, choice_of
from coplay.study.records import Outcome, Step
from coplay.study.store import Store


def experience_of(steps: Sequence[Step], outcome: Outcome | None, choice_count: int) -> Experience:
    """`outcome` is that of the last step, or None if the game goes on."""
    last = np.arange(len(steps)) == len(steps) - 1
    return Experience(
        states=np.array([step.state for step in steps]),
        choices=np.array([choice_of(s.agent_action, s.human_action, choice_count) for s in steps]),
        human_means=np.array([step.human_mean for step in steps]),
        rewards=np.array([step.shaped_reward for step in steps]),
        next_states=np.array([step.next_state for step in steps]),
        won=last & (outcome == "win"),
        timed_out=last & (outcome == "loss"),
    )


def training_experience(store: Store, choice_count: int) -> Iterator[Experience]:
    """Each training game that counts, in order."""
    for game_id, game in store.games().items():
        if game.phase == "train" and game.outcome != "void" and (steps := store.steps(game_id)):
            yield experience_of(steps, game.outcome, choice_count)
