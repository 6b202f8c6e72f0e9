import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coplay.display.keyboard import Keyboard
from coplay.display.screen import Screen
from coplay.tasks.maze import Maze
from coplay.tasks.reach import Reach


def screen(task, stage="playing", players="team"):
    return Screen(stage=stage, task=task, players=players)


def keyboard_for(task, stage="playing", players="team"):
    keyboard = Keyboard()
    keyboard.follow(screen(task, stage, players))
    return keyboard


def play(keyboard, events):
    """`+i -i` presses and releases I."""
    return [keyboard.handle(event[1:], event[0] == "+") for event in events.split()]


@pytest.mark.parametrize(
    ("key", "action"), [("i", 1), ("up", 1), (",", -1), ("down", -1), ("k", 0), ("left", 0)]
)
def test_a_latched_key_stays_in_force_after_its_release(key, action):
    assert play(keyboard_for(Reach()), f"+{key} -{key}") == [(action, 0), None]


def test_the_study_can_make_reach_keys_act_only_while_held():
    assert play(keyboard_for(Reach(keys="held")), "+i -i") == [(1, 0), (0, 0)]


def test_stray_keys_and_repeats_change_nothing():
    assert play(keyboard_for(Reach()), "+i +q +z -q +, +i +,")[1:] == [
        *(None, None, None, (-1, 0), None, None)
    ]


def test_a_fresh_press_is_published_even_if_it_changes_nothing():
    assert play(keyboard_for(Reach()), "+i -i +i") == [(1, 0), None, (1, 0)]


def test_of_opposite_keys_the_latest_counts_and_then_the_one_still_held():
    actions = play(keyboard_for(Maze()), "+left +right -right +right -left -right")
    assert [action.human for action in actions] == [1, -1, 1, -1, -1, 0]


@pytest.mark.parametrize(
    ("players", "actions"),
    [
        ("team", [(1, 0), None, (0, 0)]),
        ("solo", [(1, 0), (1, -1), (0, -1)]),
        ("pair", [(1, 0), (1, -1), (0, -1)]),
        ("agent", [None, None, None]),
    ],
)
def test_people_have_only_their_own_axes(players, actions):
    assert play(keyboard_for(Maze(), players=players), "+left +s -left") == actions


def test_nothing_is_published_while_the_agent_plays_alone():
    keyboard = keyboard_for(Maze(), players="agent")
    assert [*play(keyboard, "-focus +close"), keyboard.tap("x")] == [None] * 3


@pytest.mark.parametrize("task", [Reach(), Maze()])
def test_losing_the_focus_lets_go_of_every_key(task):
    actions = play(keyboard_for(task, players="solo"), "+up +focus -focus +focus +up")
    assert any(actions[0])
    assert actions[1:] == [None, (0, 0), None, actions[0]]


@pytest.mark.parametrize("keys", ["held", "latched"])
def test_a_key_from_the_countdown_does_not_come_back_with_the_other_axis(keys):
    task = Maze(keys=keys)
    keyboard = keyboard_for(task, "countdown", "pair")
    play(keyboard, "+left")
    assert keyboard.follow(screen(task, "playing", "pair")) is None
    assert play(keyboard, "+w") == [(0, 1)]


def test_a_press_that_overtakes_the_playing_screen_is_still_released():
    keyboard = keyboard_for(Maze(), "countdown")
    assert play(keyboard, "+left") == [(1, 0)]
    keyboard.follow(screen(Maze()))
    assert play(keyboard, "-left") == [(0, 0)]


def test_a_key_held_through_a_pause_acts_again():
    keyboard = keyboard_for(Maze())
    play(keyboard, "+left")
    stages = ["playing", "paused", "playing", "playing"]
    assert [keyboard.follow(screen(Maze(), stage)) for stage in stages] == [
        *(None, None, (1, 0), None)
    ]


def test_in_a_terminal_another_key_stands_in_for_a_release_only_where_keys_are_held():
    assert list(map(keyboard_for(Maze()).tap, ["left", "x"])) == [(1, 0), (0, 0)]
    assert list(map(Keyboard().tap, ["i", "q", "k"])) == [(1, 0), None, (0, 0)]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from([*Maze.key_bindings, "q"]), st.booleans())))
def test_an_axis_acts_exactly_while_one_of_its_keys_is_down(events):
    keyboard, down, actions = keyboard_for(Maze(), players="solo"), set(), (0, 0)
    for key, pressed in events:
        (down.add if pressed else down.discard)(key)
        actions = keyboard.handle(key, pressed) or actions
        for axis, action in zip(("human", "agent"), actions, strict=True):
            asked = {b.action for k, b in Maze.key_bindings.items() if k in down and b.axis == axis}
            assert action in (asked or {0})
