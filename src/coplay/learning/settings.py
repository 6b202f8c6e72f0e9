"""The settings of discrete Soft Actor-Critic. Reading them loads neither torch nor numba."""

import math
from typing import Annotated, Literal

from pydantic import Field, field_validator

from coplay.learning.agent import Agent, AgentSettings
from coplay.tasks.task import Task

Units = Annotated[int, Field(ge=1, le=1024)]


class SacSettings(AgentSettings):
    """Discrete SAC with twin dueling critics (Christodoulou 2019)."""

    kind: str = "sac"
    hidden_units: tuple[Units, Units] = (32, 32)
    """The two hidden layers of the actor and of each critic."""
    batch_size: int = Field(256, ge=1, le=16_384)
    """Steps in each update, drawn with replacement."""
    buffer_size: int = Field(1_000_000, ge=1, le=20_000_000)
    """How many steps the replay buffer keeps."""
    discount: float = Field(0.99, gt=0, le=1)
    """γ."""
    target_rate: float = Field(0.005, gt=0, le=1)
    """τ: how far the target critics follow after each update."""
    actor_learning_rate: float = Field(3e-4, gt=0, le=1)
    """The thesis's α."""
    critic_learning_rate: float = Field(3e-4, gt=0, le=1)
    """The thesis's β."""
    temperature_learning_rate: float = Field(2e-3, ge=0, le=1)
    """For the logarithm of the temperature. 0 keeps the temperature fixed."""
    initial_temperature: float = Field(1.0, gt=0, le=1000)
    """The weight of entropy before the first update."""
    target_entropy_nats: float = Field(0.4, ge=0)
    """The entropy that the temperature steers the policy to."""
    adam_epsilon: float = Field(1e-4, gt=0, le=1)
    """Adam's ε, for all three optimisers."""
    observations: Literal["scaled", "raw"] = "scaled"
    """Whether the networks see each number scaled to ±1, or in the task's units."""
    time_out: Literal["truncation", "terminal"] = "truncation"
    """Whether the value of what would have followed a time-out still counts."""
    greedy: Literal["never", "in-tests", "always"] = "never"
    """When the agent takes its likeliest action instead of sampling one."""

    @field_validator("target_entropy_nats")
    @classmethod
    def _attainable(cls, entropy_nats: float) -> float:
        if entropy_nats >= math.log(3):
            raise ValueError("must be below ln 3 = 1.099, or the temperature grows without end")
        return entropy_nats

    def build(self, task: Task, choice_count: int, seed: int) -> Agent:
        from coplay.learning.sac_agent import SacAgent

        return SacAgent(self, task, choice_count, seed)
