"""The real nodes, in a real window, with real key presses."""

import os
import pty
import signal
import subprocess
import termios
from types import SimpleNamespace

import pytest

from coplay.display import form_sheet, theme
from coplay.display.fonts import find_typeface
from coplay.display.screen import Screen
from coplay.study.forms import Form, Item
from coplay.study.presentation import Presentation
from coplay.tasks.maze import Maze
from coplay.tasks.reach import Reach
from tests.support.master import private_master, wait_until
from tests.support.window_probe import node, probe_on
from tests.support.xvfb import private_desktop

KEYCODES = {"i": 31, "comma": 59, "k": 45, "a": 38, "l": 46}
PAGE_TO_WINDOW = 0.9


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with (
        private_master(tmp_path_factory.mktemp("ros")) as master,
        private_desktop() as desktop,
        node("score_visualization", master.env | desktop.env),
        node("teleop_keyboard", master.env),
        probe_on(master) as probe,
    ):
        window = desktop.window()
        probe.wait_for("key", "focus", True)
        probe.wait_for("beat", "score_visualization")
        probe.wait_for("beat", "teleop_keyboard")
        wait_until(lambda: (desktop.xdotool("key", "k"), probe.of("action"))[1], "the keyboard")
        yield SimpleNamespace(desktop=desktop, probe=probe, window=window)


def show(lab, stage, task=None, through="finished", **fields):
    """By way of a screen without cards, to see when the window has got there."""
    lab.probe.show(Screen(stage=through, task=Reach()))
    wait_until(lambda: not lab.desktop.area_of(theme.CARD), "an empty screen")
    lab.probe.show(Screen(stage=stage, task=task or Reach(), **fields))
    wait_until(lambda: lab.desktop.area_of(theme.CARD), f"the {stage} screen")
    lab.probe.heard.clear()


def actions_after(lab, count):
    wait_until(lambda: len(lab.probe.of("action")) >= count, f"{count} actions")
    return lab.probe.of("action")


def click(lab, point):
    x, y = (round(PAGE_TO_WINDOW * place) for place in point)
    before = lab.desktop.screenshot()
    lab.desktop.xdotool("mousemove", "--window", lab.window, x, y, "click", 1)
    wait_until(lambda: lab.desktop.screenshot() != before, "the click to show")


@pytest.mark.parametrize("layout", ["gr", "fr", "us"])
def test_the_same_physical_keys_play_in_any_layout_and_with_caps_lock(lab, layout):
    lab.desktop.run("setxkbmap", layout)
    show(lab, "playing")
    codes = [KEYCODES[key] for key in ("i", "comma", "k")]
    lab.desktop.xdotool("key", *codes, "Caps_Lock", *codes, "Caps_Lock", "Up")
    assert [human for human, _ in actions_after(lab, 7)] == [1, -1, 0, 1, -1, 0, 1]


def test_a_held_key_is_reported_once_and_let_go_with_the_focus(lab):
    show(lab, "playing", Maze(), players="pair")
    lab.desktop.xdotool("keydown", "w", "keydown", "Left", "sleep", 0.9, "keyup", "Left")
    assert actions_after(lab, 3) == [(0, 1), (1, 1), (0, 1)]
    assert lab.probe.of("key").count(("left", True)) == 1

    lab.desktop.xdotool("windowfocus", 0)
    lab.probe.wait_for("key", "focus", False)
    assert actions_after(lab, 4)[-1] == (0, 0)
    lab.desktop.xdotool("keyup", "w", "windowfocus", lab.window)
    lab.probe.wait_for("key", "focus", True)


def test_a_form_is_answered_by_keys_and_mouse_and_publishes_no_key(lab):
    items = [
        Item(id="keys", text="?"),
        Item(id="skipped", text="?"),
        Item(id="mouse", text="?", kind="choice", choices=("ναι", "όχι")),
        Item(id="typed", text="?", kind="text"),
    ]
    form = Form(title="Ερωτήσεις", text="Hello", items=items)
    show(lab, "form", form=form, serial=7)
    lab.desktop.xdotool("key", "Return", "2", "Return", "Escape", "Right", "Return", "Return")
    wait_until(lambda: lab.desktop.area_of(theme.RAISED) > 100_000, "the choices")
    click(lab, form_sheet.ANSWER.band(80, 60).middle)
    assert lab.probe.of("key") == []

    show(lab, "form", form=form, serial=8, through="waiting")
    click(lab, form_sheet.FORWARD.middle)
    lab.desktop.run("setxkbmap", "gr")
    lab.desktop.xdotool("key", *(KEYCODES[key] for key in "kalaa"), "BackSpace", "Return")
    answers = {"keys": "3", "skipped": None, "mouse": "όχι", "typed": "καλα"}
    wait_until(lambda: len(lab.probe.of("answer")) > 1, "the answers to be sent again")
    assert lab.probe.of("answer")[:2] == [({"serial": 8, "answers": answers},)] * 2
    assert lab.probe.of("key") == []
    lab.desktop.run("setxkbmap", "us")


def test_the_picture_follows_the_font_and_the_size_of_the_window(lab):
    show(lab, "ready")
    plain, card_px = lab.desktop.screenshot(), lab.desktop.area_of(theme.CARD)
    serif = str(find_typeface(None).regular.with_name("DejaVuSerif.ttf"))
    show(lab, "ready", presentation=Presentation(font=serif))
    assert lab.desktop.screenshot() != plain

    lab.desktop.xdotool("windowsize", lab.window, 576, 360)
    wait_until(lambda: 0.18 < lab.desktop.area_of(theme.CARD) / card_px < 0.27, "half the size")
    show(lab, "ready", presentation=Presentation(fullscreen=True))
    geometry = ("getwindowgeometry", lab.window)
    wait_until(lambda: "1280x800" in lab.desktop.xdotool(*geometry), "the full screen")
    lab.desktop.xdotool("key", "F11")
    wait_until(lambda: "1152x720" in lab.desktop.xdotool(*geometry), "the first size")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, "close"])
def test_the_window_ends_cleanly(ending, tmp_path):
    with (
        private_master(tmp_path) as master,
        private_desktop() as desktop,
        probe_on(master) as probe,
        node("score_visualization", master.env | desktop.env, stderr=subprocess.PIPE) as window,
    ):
        probe.wait_for("key", "focus", True)
        if ending == "close":
            desktop.close(desktop.window())
            probe.wait_for("key", "close", True)
        else:
            window.send_signal(ending)
        assert (window.wait(30), window.stderr.read()) == (0, "")


def test_the_keyboard_node_reads_its_own_terminal_and_restores_it(tmp_path):
    keyboard, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)
    with (
        private_master(tmp_path) as master,
        probe_on(master) as probe,
        node("teleop_keyboard", master.env, stdin=terminal) as teleop,
    ):
        wait_until(lambda: os.write(keyboard, b"k") and probe.of("action"), "the first key")
        os.write(keyboard, "Iqλ\x1b[Bk\x1b[15~\x1bOA,".encode())
        wait_until(lambda: probe.of("action").count((-1, 0)) == 2, "the last key")
        assert [human for human, _ in probe.of("action")[-5:]] == [1, -1, 0, 1, -1]
        teleop.send_signal(signal.SIGINT)
        assert teleop.wait(30) == 0
    assert termios.tcgetattr(terminal) == before
