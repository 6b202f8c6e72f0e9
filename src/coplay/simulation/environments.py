"""Any task as a Gymnasium or a PettingZoo environment, with the rules that a session has.

Importing this module registers `coplay/Reach-v0` and `coplay/Maze-v0` with Gymnasium.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import InvalidAction, ResetNeeded
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from coplay.learning.scaling import Scaling
from coplay.simulation.partner import read_population
from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Condition
from coplay.study.plan import Game
from coplay.study.streams import Streams
from coplay.tasks.task import BUILT_IN_TASKS, Point, State, Task

Observation = NDArray[np.float32]
Info = dict[str, Any]
TaskLike = Task | str | Mapping[str, Any]
"""A task, its kind, or the `task` section of a study file."""


class _Referee:
    """What both environments make of a state."""

    def __init__(self, task: TaskLike) -> None:
        section = {"kind": task} if isinstance(task, str) else task
        self.condition = Condition.model_validate({"task": section})
        self.task = self.condition.task
        self._scaling = Scaling.to_unit_range(self.task)
        self._steps_left = 0

    def observation_space(self) -> gymnasium.Space[Any]:
        return Box(-1, 1, (len(self.task.state_names),), np.float32)

    def begin(self, rng: np.random.Generator) -> Point:
        self._steps_left = self.task.max_steps
        return self.task.starts[int(rng.integers(len(self.task.starts)))]

    def action_of(self, choice: Any) -> int:
        if not self._steps_left:
            raise ResetNeeded("No game is under way: call reset()")
        if choice not in (0, 1, 2):
            raise InvalidAction(f"An action is 0, 1 or 2, for -1, 0 or +1; found {choice!r}")
        return int(choice) - 1

    def observe(self, state: State) -> Observation:
        scaled: Observation = self._scaling(state).astype(np.float32)
        return np.minimum(np.maximum(scaled, -1), 1)  # np.clip takes twice as long.

    def judge(self, state: State) -> tuple[float, bool, bool]:
        """The reward, whether the game is won, and whether it has timed out instead."""
        won = bool(self.task.is_won(state))
        self._steps_left = 0 if won else self._steps_left - 1
        timed_out = not won and not self._steps_left
        return float(self.task.reward(state, won, timed_out)), won, timed_out


class PartneredEnv(gymnasium.Env[Observation, int]):
    """The agent's view: the other axis belongs to a simulated person.

    A reset with a seed, or with the option `new_partner`, brings a novice. After any other reset
    the same person plays on, and improves with practice.
    """

    def __init__(self, task: TaskLike = "reach", partners: str | Path | None = None) -> None:
        self._referee = _Referee(task)
        self._population = read_population(Path(partners)) if partners else None
        self._games = 0
        self.task = self._referee.task
        self.observation_space = self._referee.observation_space()
        self.action_space = Discrete(3)  # type: ignore[assignment]

    def reset(
        self, *, seed: int | None = None, options: Info | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        if seed is not None or not self._games or (options or {}).get("new_partner"):
            streams = Streams(self._referee.condition, int(self.np_random.integers(2**63)))
            self._world = SimulatedWorld(streams, self._population)
            self._games = 0
        self._games += 1
        start = self._referee.begin(self.np_random)
        state = self._world.reset(Game(self._games, "train", 1, self.task, start))
        return self._referee.observe(state), {"state": state, "human_action": 0}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        referee = self._referee
        agent_action = referee.action_of(action)
        sample = self._world.step(agent_action)
        info = {"state": sample.state, "human_action": sample.human_action}
        return referee.observe(sample.state), *referee.judge(sample.state), info


class TwoPlayerEnv(ParallelEnv):  # type: ignore[misc]
    """Both axes are yours: `agent` and `human` act at once, see the same and share the reward."""

    metadata: ClassVar[dict[str, Any]] = {"name": "coplay_v0", "render_modes": []}
    render_mode = None

    def __init__(self, task: TaskLike = "reach") -> None:
        self._referee = _Referee(task)
        self.task = self._referee.task
        self._plant = self.task.plant()
        self._ticks = self.task.ticks_per_step
        self._rng = np.random.default_rng()
        self.possible_agents = ["agent", "human"]
        self.agents: list[str] = []
        self.state_space = self._referee.observation_space()
        self.observation_spaces = dict.fromkeys(self.possible_agents, self.state_space)
        self.action_spaces = {name: Discrete(3) for name in self.possible_agents}

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Observation], dict[str, Info]]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self._state = self.task.at_rest(self._referee.begin(self._rng))
        self._plant.reset(self._state)
        return self._observations(), self._infos()

    def step(self, actions: Mapping[str, int]) -> tuple[dict[str, Any], ...]:
        action_of = self._referee.action_of
        agent, human = action_of(actions.get("agent")), action_of(actions.get("human"))
        self._state = self._plant.advance(self._ticks, agent, human)
        reward, won, timed_out = self._referee.judge(self._state)
        if won or timed_out:
            self.agents = []
        shared = [{"agent": value, "human": value} for value in (reward, won, timed_out)]
        return self._observations(), *shared, self._infos()

    def state(self) -> Observation:
        return self._referee.observe(self._state)

    def _observations(self) -> dict[str, Observation]:
        observation = self.state()
        return {"agent": observation, "human": observation.copy()}

    def _infos(self) -> dict[str, Info]:
        return {"agent": {"state": self._state}, "human": {"state": self._state}}


for _kind in BUILT_IN_TASKS:
    gymnasium.register(
        f"coplay/{_kind.title()}-v0", f"{__name__}:PartneredEnv", kwargs={"task": _kind}
    )
