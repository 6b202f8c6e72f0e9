"""How the participant's window looks and what it says."""

import re
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from coplay.settings import Settings

Words = Annotated[str, StringConstraints(max_length=200)]
KeyName = Annotated[str, StringConstraints(to_lower=True)]

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def fill(words: str, **values: int) -> str:
    return PLACEHOLDER.sub(lambda found: str(values[found[1]]), words)


class Texts(Settings):
    """Every word of the window, apart from those of the forms."""

    waiting: Words = "One moment, please"
    """Until the session can begin."""
    ready: Words = "Get ready"
    """Before a game."""
    watch_table: Words = "Watch the dot on the table"
    """During a game whose view is hidden."""
    outcome: Words = "Last game"
    """Above the outcome."""
    win: Words = "Win"
    """The outcome of a game that was won."""
    loss: Words = "Lose"
    """The outcome of a game that ran out of time."""
    void: Words = "Not counted"
    """The outcome of a game that will be played again."""
    score: Words = "Score"
    """Beside the score."""
    time_left: Words = "Time left"
    """Above the game's timer."""
    game: Words = "Game {number} of {count}"
    """At the foot of the window."""
    practice: Words = "Practice {number} of {count}"
    """The same, for a familiarisation game."""
    simulated: Words = "Simulated partner"
    """The mark that shows when no person is playing."""
    your_keys: Words = "Your keys"
    """Above the key guide."""
    first_player: Words = "Player 1"
    """Above the first person's keys, when two play."""
    second_player: Words = "Player 2"
    """Above the second person's keys."""
    up: Words = "Away from you"
    """What the up arrow does, and any key with the same action."""
    down: Words = "Towards you"
    """The same for the down arrow."""
    left: Words = "To the left"
    """The same for the left arrow."""
    right: Words = "To the right"
    """The same for the right arrow."""
    coast: Words = "Keep the speed"
    """What the keys for action 0 do."""
    latched: Words = "A key stays on until you press another."
    """Under the key guide, where keys are latched."""
    held: Words = "A key acts while you hold it down."
    """Under the key guide, where keys are held."""
    key_caps: dict[KeyName, Words] = Field(default_factory=dict)
    """What is printed on the lab's keys, by their names on a US keyboard, such as `{i: Ι}`."""
    rest: Words = "Take a break"
    """The heading of a break."""
    rest_hint: Words = "The games go on when the time is up."
    """Under the break's timer."""
    paused: Words = "Paused"
    """The heading of a pause."""
    pause_soon: Words = "Pausing after this game"
    """Once the space bar is pressed in a game on the arm."""
    paused_focus: Words = "Click this window to go on."
    """When the window has lost the keyboard."""
    paused_space: Words = "Press the space bar to go on."
    """When the participant has paused."""
    paused_operator: Words = "Please wait for the researcher."
    """When the operator or a fault has paused."""
    finished: Words = "All done"
    """The heading of the last screen."""
    finished_hint: Words = "Thank you for taking part."
    """Under it."""
    question: Words = "Question {number} of {count}"
    """Above a question."""
    back: Words = "Back"
    """The button for the page before."""
    next: Words = "Continue"
    """The button for the next page."""
    skip: Words = "Skip"
    """That button, while the question has no answer."""
    type_here: Words = "Type your answer"
    """In an empty box for free text."""
    read_hint: Words = "Enter to continue"
    """At the foot of instructions."""
    choose_hint: Words = "Arrows or digits to choose · Enter to continue · Esc to go back"
    """At the foot of a scale or a choice."""
    type_hint: Words = "Enter to continue · Esc to go back"
    """At the foot of a box for free text."""

    @field_validator("game", "practice", "question")
    @classmethod
    def _known_placeholders(cls, words: str) -> str:
        if unknown := set(PLACEHOLDER.findall(words)) - {"number", "count"}:
            raise ValueError(f"may use {{number}} and {{count}}, but not {{{min(unknown)}}}")
        return words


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
    font: Words | None = None
    """An installed font's family, or a font file's full path. By default DejaVu Sans, which has
    Latin, Greek, Cyrillic, Hebrew and Arabic letters."""
    texts: Texts = Texts()
