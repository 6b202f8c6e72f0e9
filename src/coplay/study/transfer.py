"""Transfer is three hooks: choose the action, seed the agent and its replay, shape the reward."""

from abc import abstractmethod
from pathlib import Path

import numpy as np

from coplay.learning.agent import Agent, AgentSettings, Arrays, Experience
from coplay.settings import Settings
from coplay.tasks.task import State, Task

BUILT_IN_TRANSFERS = {
    "policy-reuse": "coplay.study.transfer_methods:PolicyReuse",
    "demonstrations": "coplay.study.transfer_methods:Demonstrations",
    "shaping": "coplay.study.transfer_methods:Shaping",
    "warm-start": "coplay.study.transfer_methods:WarmStart",
}


class Hooks:
    """Override what your method needs. Keep no state that changes: a session may be resumed."""

    def choose(
        self, state: State, earlier_training_games: int, rng: np.random.Generator
    ) -> int | None:
        """A choice to make in the agent's place, in a training game."""
        return None

    def seed(self, agent: Agent) -> None:
        """Change a new agent before it first plays."""

    def demonstrations(self) -> Experience | None:
        """Steps to seed the replay with. Their rewards are shaped like the agent's own."""
        return None

    def demonstration_share(self, block: int) -> float:
        """The share of each batch that is drawn from the seeded demonstrations in this round."""
        return 0.0

    def shape(self, state: State, next_state: State, won: bool, timed_out: bool) -> float:
        """What to add to a step's reward, for learning only."""
        return 0.0


class Transfer(Settings):
    kind: str
    """`policy-reuse`, `demonstrations`, `shaping`, `warm-start`, or your own as `module:Class`."""

    @property
    def sources_used(self) -> tuple[str, ...]:
        """The sessions and expert files that `load` reads, so that a withdrawal can follow them."""
        return ()

    def in_words(self) -> str:
        """For the report's methods text, to follow "Knowledge was transferred by"."""
        values = ", ".join(f"{key} = {value}" for key, value in self if key != "kind")
        return f"{self.kind} ({values})" if values else self.kind

    def load(self, task: Task, agent: AgentSettings, choice_count: int, folder: Path) -> Arrays:
        """Read what the method needs from disk, with paths relative to `folder`.

        It is stored with the session, so that a cluster's workers need none of the files.
        """
        return {}

    @abstractmethod
    def hooks(self, task: Task, agent: AgentSettings, loaded: Arrays) -> Hooks: ...
