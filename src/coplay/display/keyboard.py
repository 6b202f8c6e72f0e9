"""From keys going down and up to the actions in force."""

from typing import NamedTuple

from coplay.display.screen import Screen
from coplay.tasks.reach import Reach
from coplay.tasks.task import KeyBinding

FOCUS = "focus"
"""A key event of this name says whether the window has the keyboard."""
CLOSE = "close"
"""A key event of this name says that the window was closed."""


class Actions(NamedTuple):
    human: int = 0
    agent: int = 0


def usable_keys(screen: Screen) -> dict[str, KeyBinding]:
    """The task's keys for the axes that people have in this game."""
    axes = {"agent": (), "solo": ("human", "agent"), "pair": ("human", "agent")}
    return {
        key: binding
        for key, binding in screen.task.key_bindings.items()
        if binding.axis in axes.get(screen.players, ("human",))
    }


class Keyboard:
    """Each method returns the actions to publish, or None if there is nothing to say."""

    def __init__(self) -> None:
        self._screen = Screen(stage="waiting", task=Reach())
        self._down: list[str] = []
        self._actions = Actions()

    def follow(self, screen: Screen) -> Actions | None:
        before, self._screen = self._screen.stage, screen
        if screen.stage != "playing" or before == "playing":
            return None
        # The plant has just dropped all input. Keys that are held through a pause act again, but
        # one from the countdown would be a head start.
        if before == "paused" and screen.task.keys == "held" and any(self._actions):
            return self._actions
        self._forget()
        return None

    def handle(self, key: str, pressed: bool) -> Actions | None:
        """A key event from the window."""
        bindings = usable_keys(self._screen)
        if key in (FOCUS, CLOSE):
            return self._let_go() if bindings and (key == CLOSE or not pressed) else None
        if pressed:
            if key in self._down or key not in bindings:
                return None
            self._down.append(key)
            return self._put(bindings[key])
        self._down = [other for other in self._down if other != key]
        if key not in bindings or self._screen.task.keys == "latched":
            return None
        # Of the keys that are still down on this axis, the latest counts.
        axis = bindings[key].axis
        held = [bindings[k] for k in self._down if k in bindings and bindings[k].axis == axis]
        return self._put(held[-1] if held else KeyBinding(axis, 0))

    def tap(self, key: str) -> Actions | None:
        """A key from a terminal, which reports no releases: any other key stands in for them."""
        bindings = usable_keys(self._screen)
        if key in bindings:
            return self._put(bindings[key])
        return self._let_go() if bindings and self._screen.task.keys == "held" else None

    def _put(self, binding: KeyBinding) -> Actions:
        self._actions = self._actions._replace(**{binding.axis: binding.action})
        return self._actions

    def _let_go(self) -> Actions:
        self._forget()
        return self._actions

    def _forget(self) -> None:
        self._down, self._actions = [], Actions()
