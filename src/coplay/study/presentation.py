"""How the participant's window looks and what it says."""

from typing import Literal

from pydantic import Field

from coplay.settings import Settings


class Presentation(Settings):
    table: Literal["auto", "shown", "hidden"] = "auto"
    """The view of the game. `auto` hides it on a real arm, where the laser shows the dot."""
    countdown_s: float = Field(3, ge=0, le=30)
    """The time taken by the three short beeps before a game."""
    result_s: float = Field(2, ge=0, le=60)
    """The least time for which a game's result is shown."""
    sound: bool = True
    """Whether the countdown and the results are heard."""
    fullscreen: bool = False
    """Whether the window fills the screen."""
