"""The transfer methods that this line of work has used or proposed."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from coplay.errors import UserError
from coplay.learning.agent import Agent, AgentSettings, Arrays, Experience
from coplay.learning.policy import Policy
from coplay.learning.scaling import Scaling
from coplay.learning.settings import SacSettings
from coplay.study.saved_agents import find_source, load_agent, load_games
from coplay.study.transfer import Hooks, Transfer
from coplay.tasks.task import State, Task

Share = Annotated[float, Field(ge=0, le=1)]


def _named(source: str) -> str:
    """For a manuscript, where a path or a participant's code does not belong."""
    return "coplay's shipped expert" if source == "shipped" else "a previously trained agent"


class PolicyReuse(Transfer):
    """Probabilistic Policy Reuse: at each training step an expert may act in the agent's place."""

    expert: str = "shipped"
    """`shipped`, an expert file, a session's folder, or the thesis's `actor_sac`."""
    block: int | None = Field(None, ge=1)
    """From a session, the agent of this test block instead of the last."""
    psi: Share = 0.7
    """ψ in the first training game."""
    psi_decay: Share = 0.01
    """How much ψ falls after each training game."""
    psi_is_expert_share: bool = True
    """Whether the expert acts with probability ψ, or with 1 − ψ."""
    greedy: bool = False
    """Whether the expert takes its likeliest action instead of sampling one."""

    @property
    def sources_used(self) -> tuple[str, ...]:
        return (self.expert,)

    def in_words(self) -> str:
        return (
            f"Probabilistic Policy Reuse (at each training step {_named(self.expert)} acted with "
            f"probability {'ψ' if self.psi_is_expert_share else '1 − ψ'}, where ψ began at "
            f"{self.psi:g} and fell by {self.psi_decay:g} after each training game)"
        )

    def load(self, task: Task, agent: AgentSettings, choice_count: int, folder: Path) -> Arrays:
        expert = load_agent(find_source(self.expert, folder), task.kind, self.block)
        if (found := Policy.from_state(expert).action_count) != choice_count:
            raise UserError(f"{self.expert} has {found} actions, but this agent has {choice_count}")
        return {name: expert[name] for name in expert if name.startswith(("actor.", "scaling."))}

    def hooks(self, task: Task, agent: AgentSettings, loaded: Arrays) -> Hooks:
        return _Reuse(self, Policy.from_state(loaded), Scaling.from_state(loaded))

    def expert_share(self, earlier_training_games: int) -> float:
        psi = max(0.0, self.psi - self.psi_decay * earlier_training_games)
        return psi if self.psi_is_expert_share else 1 - psi


@dataclass
class _Reuse(Hooks):
    settings: PolicyReuse
    expert: Policy
    scaling: Scaling

    def choose(
        self, state: State, earlier_training_games: int, rng: np.random.Generator
    ) -> int | None:
        if rng.random() < self.settings.expert_share(earlier_training_games):
            return self.expert.act(self.scaling(state), rng, self.settings.greedy)
        return None


class Demonstrations(Transfer):
    """Other teams' steps, mixed into every batch at a share that falls by round."""

    sources: tuple[str, ...] = Field(("shipped",), min_length=1, max_length=1000)
    """Sessions' folders, expert files, or `shipped`."""
    last_games: int | None = Field(None, ge=1)
    """From each session, only this many of its last games."""
    shares: tuple[Share, ...] = Field((0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1), min_length=1)
    """The share of each batch, by round. The last one holds for any later round."""

    @property
    def sources_used(self) -> tuple[str, ...]:
        return self.sources

    def in_words(self) -> str:
        whose = f"{len(self.sources)} sources" if self.sources[1:] else _named(self.sources[0])
        shares = ", ".join(f"{share:g}" for share in self.shares)
        return f"demonstrations from {whose} (their share of each batch, by round: {shares})"

    def load(self, task: Task, agent: AgentSettings, choice_count: int, folder: Path) -> Arrays:
        games = [load_games(find_source(s, folder), task, self.last_games) for s in self.sources]
        steps = Experience._make(map(np.concatenate, zip(*games, strict=True)))
        return steps._replace(choices=steps.choices % choice_count)._asdict()

    def hooks(self, task: Task, agent: AgentSettings, loaded: Arrays) -> Hooks:
        return _Demonstrate(Experience(**loaded), self.shares)


@dataclass
class _Demonstrate(Hooks):
    steps: Experience
    shares: tuple[float, ...]

    def demonstrations(self) -> Experience:
        return self.steps

    def demonstration_share(self, block: int) -> float:
        return self.shares[min(block, len(self.shares)) - 1]


class Shaping(Transfer):
    """Potential-based reward shaping (Ng, Harada and Russell 1999): adds γ·Φ(s′) − Φ(s)."""

    scale: float = Field(30, gt=0, le=1e6)
    """Φ is this many times the task's potential, which is 0 at the goal and -1 a board away."""

    def in_words(self) -> str:
        return (
            f"potential-based reward shaping (a potential of 0 at the goal and −{self.scale:g} "
            "a board away)"
        )

    def hooks(self, task: Task, agent: AgentSettings, loaded: Arrays) -> Hooks:
        if isinstance(agent, SacSettings):
            return _Shape(task, self.scale, agent.discount, agent.time_out == "terminal")
        return _Shape(task, self.scale)


@dataclass
class _Shape(Hooks):
    task: Task
    scale: float
    discount: float = 1.0
    time_out_is_terminal: bool = False

    def shape(self, state: State, next_state: State, won: bool, timed_out: bool) -> float:
        terminal = won or (timed_out and self.time_out_is_terminal)
        after = 0.0 if terminal else self.task.potential(next_state)
        return float(self.scale * (self.discount * after - self.task.potential(state)))


class WarmStart(Transfer):
    """Begin as a saved agent, with its optimisers and temperature. With no updates, this is how to
    play against one."""

    agent: str = "shipped"
    """`shipped`, an expert file, a session's folder, or the thesis's `actor_sac`."""
    block: int | None = Field(None, ge=1)
    """From a session, the agent of this test block instead of the last."""

    @property
    def sources_used(self) -> tuple[str, ...]:
        return (self.agent,)

    def in_words(self) -> str:
        return f"a warm start from {_named(self.agent)}"

    def load(self, task: Task, agent: AgentSettings, choice_count: int, folder: Path) -> Arrays:
        saved = load_agent(find_source(self.agent, folder), task.kind, self.block)
        observations = "raw" if (Scaling.from_state(saved).half_range == 1).all() else "scaled"
        if isinstance(agent, SacSettings) and agent.observations != observations:
            raise UserError(
                f"A warm start from {self.agent} needs agent.observations: {observations}"
            )
        # Tried now, so that an agent that does not fit is refused before there is a session.
        _Start(self.agent, saved).seed(agent.build(task, choice_count, seed=0))
        return saved

    def hooks(self, task: Task, agent: AgentSettings, loaded: Arrays) -> Hooks:
        return _Start(self.agent, loaded)


@dataclass
class _Start(Hooks):
    source: str
    saved: Arrays

    def seed(self, agent: Agent) -> None:
        fresh = agent.state()
        if not fresh.keys() & self.saved.keys():
            raise UserError(f"The agent of this study can use nothing that {self.source} saved")
        agent.restore({name: self.saved.get(name, array) for name, array in fresh.items()})
