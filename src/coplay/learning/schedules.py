"""When the agent trains, and for how many updates."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from coplay.settings import Settings

Count = Annotated[int, Field(ge=0, le=100_000_000)]


class UpdateSchedule(Settings):
    offline: Count = 0
    """Updates after the rounds' training games, in all."""
    schedule: Literal["even", "descending"] = "even"
    """How `offline` is shared out. `descending` gives each round half of what is left, and the
    last round all of it."""
    per_round: tuple[Count, ...] = ()
    """The updates of each round, listed, in place of `offline`."""
    after_each_game: Count = 0
    """Updates after every training game, while the next game is got ready."""
    online_per_step: int = Field(0, ge=0, le=100)
    """Updates after every step of a training game."""

    @model_validator(mode="after")
    def _one_budget(self) -> Self:
        if self.offline and self.per_round:
            raise ValueError("give offline or per_round, not both; set offline: 0 to use the list")
        if self.per_round and self.schedule != "even":
            raise ValueError("per_round lists each round itself, so leave schedule as even")
        return self

    def by_round(self, rounds: int) -> list[int]:
        if self.per_round:
            return list(self.per_round)
        counts, left = [], self.offline
        for rounds_left in range(rounds, 0, -1):
            counts.append(left // (rounds_left if self.schedule == "even" else min(rounds_left, 2)))
            left -= counts[-1]
        return counts
