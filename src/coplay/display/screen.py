"""All that the participant's window needs to draw itself, apart from the moving state.

It carries the task too, so that a bag alone is enough to show a session again. It never names the
condition, nor says that a break is for learning.
"""

from typing import Literal

from coplay.settings import Settings
from coplay.study.condition import AnyTask
from coplay.study.forms import Form
from coplay.study.presentation import Presentation
from coplay.study.records import Outcome
from coplay.tasks.task import Players

Stage = Literal[
    "waiting", "ready", "countdown", "playing", "result", "break", "paused", "form", "finished"
]


class Screen(Settings):
    stage: Stage
    serial: int = 0
    """Rises with each new screen. A screen is sent again now and then, with the same serial."""
    task: AnyTask
    presentation: Presentation = Presentation()
    show_table: bool = True
    simulated_partner: bool = False
    players: Players = "team"
    practice: bool = False
    game: int = 0
    """From 1. Practice games are counted on their own."""
    games: int = 0
    duration_s: float = 0
    """The whole length of a countdown, game or break."""
    remaining_s: float = 0
    """What was left of it when this was sent."""
    outcome: Outcome | None = None
    """Of the last game."""
    score: float | None = None
    paused_by: Literal["focus", "space", "operator"] | None = None
    """What must happen for play to go on: a click on the window, the space bar, or the operator."""
    form: Form | None = None
