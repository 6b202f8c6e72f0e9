"""The settings of the adaptive agent. Reading them loads neither torch nor numba."""

from typing import Literal

from pydantic import Field

from coplay.learning.agent import Agent
from coplay.learning.settings import SacSettings
from coplay.tasks.task import Task


class AdaptiveSettings(SacSettings):
    """Discrete SAC that practises in models of the plant and the partner, fitted to its games."""

    kind: str = "adaptive"
    # A few thousand updates must carry values all the way, so SAC's own defaults are too slow.
    batch_size: int = Field(128, ge=1, le=16_384)
    discount: float = Field(0.95, gt=0, le=1)
    target_rate: float = Field(0.05, gt=0, le=1)
    actor_learning_rate: float = Field(3e-3, gt=0, le=1)
    critic_learning_rate: float = Field(6e-3, gt=0, le=1)
    temperature_learning_rate: float = Field(0, ge=0, le=1)
    initial_temperature: float = Field(0.01, gt=0, le=1000)
    adam_epsilon: float = Field(1e-3, gt=0, le=1)
    greedy: Literal["never", "in-tests", "always"] = "always"

    imagined_steps_per_update: int = Field(12, ge=0, le=100)
    """How many new steps the agent imagines for each update. With 0 it has only the real ones."""
    recent_steps: int = Field(2000, ge=1, le=100_000)
    """The agent keeps this many of the latest real steps, so it follows a person who improves."""
    partner_model: Literal["fitted", "random"] = "fitted"
    """Whether the imagined partner is fitted to the person, or presses keys at random."""
    exploring_starts: float = Field(0.5, ge=0, le=1)
    """The share of imagined games that begin anywhere, instead of where real ones have been."""
    return_steps: int = Field(5, ge=1, le=10)
    """How many imagined rewards are added up before the critics' estimate takes over."""
    guidance: float = Field(2, ge=0, le=100)
    """What a step costs a board away from the goal, as a multiple of the task's largest reward."""

    def build(self, task: Task, choice_count: int, seed: int) -> Agent:
        from coplay.learning.adaptive_agent import AdaptiveAgent

        return AdaptiveAgent(self, task, choice_count, seed)
