"""Discrete SAC as the papers ran it: learning from the steps that were really played."""

import numpy as np

from coplay.learning.agent import Arrays, Experience, Lesson
from coplay.learning.replay import ReplayBuffer
from coplay.learning.sac import Sac
from coplay.learning.scaling import Scaling
from coplay.learning.settings import SacSettings
from coplay.tasks.task import State, Task


class SacAgent:
    def __init__(self, settings: SacSettings, task: Task, choice_count: int, seed: int) -> None:
        size = len(task.state_names)
        self.settings = settings
        self.sac = Sac(size, choice_count, settings, seed)
        self.buffer = ReplayBuffer(size, settings.buffer_size)
        self.demonstrations = ReplayBuffer(size, settings.buffer_size)
        scaled = settings.observations == "scaled"
        self.scaling = Scaling.to_unit_range(task) if scaled else Scaling.none(task)

    def act(self, state: State, rng: np.random.Generator, training: bool) -> int:
        when = self.settings.greedy
        greedy = when == "always" or (when == "in-tests" and not training)
        return self.sac.act(self.scaling(state), rng, greedy)

    def remember(self, experience: Experience, demonstration: bool = False) -> None:
        terminal = experience.won | (experience.timed_out & (self.settings.time_out == "terminal"))
        (self.demonstrations if demonstration else self.buffer).add(
            self.scaling(experience.states),
            experience.choices,
            experience.rewards,
            self.scaling(experience.next_states),
            terminal,
        )

    def learn(self, lesson: Lesson) -> dict[str, float]:
        demonstrations = self.demonstrations if len(self.demonstrations) else None
        return self.sac.update(
            self.buffer, lesson.updates, lesson.rng, demonstrations, lesson.demonstration_share
        )._asdict()

    def state(self) -> Arrays:
        return self.sac.state() | self.scaling.state()

    def restore(self, state: Arrays) -> None:
        self.sac.restore(state)
        self.scaling = Scaling.from_state(state)
