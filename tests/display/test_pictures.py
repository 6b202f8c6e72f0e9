import itertools
import math

import numpy as np
import pygame
import pytest
from pydantic import ValidationError

from coplay.display import fonts, scene, theme
from coplay.display.canvas import Canvas
from coplay.display.form_sheet import FormSheet
from coplay.display.keyboard import Actions
from coplay.display.maze import MazeView
from coplay.display.reach import ReachView
from coplay.display.scene import Moment, Scene
from coplay.display.screen import Screen
from coplay.study.forms import Form, Item
from coplay.study.presentation import Presentation, Texts
from coplay.tasks.maze import Maze
from coplay.tasks.reach import Reach

GAME = {"task": Reach(), "game": 3, "games": 9, "duration_s": 30}
SCREENS = [
    {"stage": "playing", "paused_by": "space"},
    *({"stage": stage} for stage in ("waiting", "ready", "countdown", "break", "finished")),
    *({"stage": "result", "outcome": outcome, "score": 7} for outcome in ("win", "loss", "void")),
    *({"stage": "paused", "paused_by": by} for by in ("focus", "space", "operator")),
    {"stage": "playing", "show_table": False, "simulated_partner": True, "practice": True},
    {"stage": "playing", "task": Maze(), "players": "pair"},
]
FORM = Form(
    title="Title",
    text="Read this.",
    items=[
        Item(id="a", text="How much?", points=11, low="Little", high="Much"),
        Item(id="b", text="Which?", kind="choice", choices=list("abcdefghi")),
        Item(id="c", text="Why?", kind="text"),
    ],
)


def new_canvas(size=(640, 400)):
    return Canvas(pygame.Surface(size, depth=32), fonts.find_typeface(None))


def pixels(surface):
    return pygame.surfarray.array3d(surface).astype(int)


def picture(moment=None, **fields):
    canvas = new_canvas()
    Scene(canvas).draw(Screen(**GAME | fields), moment or Moment(10))
    return pixels(canvas.surface)


def every_picture(texts, size=(640, 400)):
    canvas = new_canvas(size)
    drawn, sheet = Scene(canvas), FormSheet(FORM, texts, canvas.typeface)
    for fields in SCREENS:
        drawn.draw(Screen(**GAME | fields, presentation=Presentation(texts=texts)), Moment(10))
        yield canvas.surface.get_buffer().raw
    while not sheet.questionnaire.done:
        sheet.draw(canvas)
        yield canvas.surface.get_buffer().raw
        sheet.questionnaire.forward()


def view_of(kind, task, state, trail=()):
    surface = pygame.Surface((400, 400), depth=32)
    kind(task, 400).draw(surface, state, trail)
    return pixels(surface)


def red_part(image):
    return (image[..., 0] > 90) & (image[..., 0] > 2.5 * image[..., 1])


def middle_of(mask):
    assert mask.any()
    return np.argwhere(mask).mean(axis=0)


@pytest.fixture(scope="module")
def english():
    return list(every_picture(Texts()))


@pytest.mark.parametrize("name", Texts.model_fields)
def test_each_text_can_be_replaced(name, english):
    greek = Texts(**{name: {"I": "Ξ"} if name == "key_caps" else "Ελληνικά"})
    assert any(a != b for a, b in zip(english, every_picture(greek), strict=True))


def test_no_word_is_left_once_every_text_is_replaced(monkeypatch):
    shown, draw_lines = set(), Canvas.lines

    def record(canvas, lines, *rest):
        shown.update(lines)
        draw_lines(canvas, lines, *rest)

    monkeypatch.setattr(Canvas, "lines", record)
    caps = dict.fromkeys([*Reach.key_bindings, *Maze.key_bindings], "*")
    list(every_picture(Texts(**dict.fromkeys(Texts.model_fields, "*") | {"key_caps": caps})))
    of_the_form = {"Title", "Read this.", "How much?", "Little", "Much", "Which?", "Why?"}
    assert {line for line in shown if any(map(str.isalpha, line))} == {*of_the_form, *"abcdefghi"}


def test_an_unknown_placeholder_is_refused():
    with pytest.raises(ValidationError, match=r"not \{nummer\}"):
        Texts(game="Spiel {nummer}")


@pytest.mark.parametrize("size", [(100, 100), (333, 901), (1900, 301)])
def test_every_screen_differs_in_a_window_of_any_shape(size):
    pictures = list(every_picture(Texts(), size))
    assert len(set(pictures)) == len(pictures)


def test_the_longest_translation_stays_inside_its_card():
    wordy = Presentation(texts=Texts(win="Πολύ μεγάλη νίκη " * 11))
    plain = picture(stage="playing", outcome="win")
    changed = np.argwhere(plain != picture(stage="playing", outcome="win", presentation=wordy))
    card = new_canvas().pixels(scene.OUTCOME)
    assert len(changed)
    assert all(card.collidepoint(x, y) for x, y, _ in changed.tolist())


@pytest.mark.parametrize(
    ("change", "left", "top"),
    [({"outcome": "loss"}, True, True), ({"score": 99}, False, True), ({"game": 4}, None, False)],
)
def test_outcome_score_and_number_are_where_the_thesis_has_them(change, left, top):
    last = {"stage": "playing", "outcome": "win", "score": 12}
    x, y, _ = middle_of(picture(**last) != picture(**last | change))
    assert y < 80 if top else y > 350
    assert left is None or (x < 150 if left else x > 490)


def test_the_key_in_force_is_lit_only_in_play():
    def lit_height(action, stage="playing"):
        guide = picture(Moment(10, actions=Actions(action)), stage=stage)[:145]
        lit = (guide == theme.ACCENT).all(axis=2)
        return middle_of(lit)[1] if lit.any() else None

    assert lit_height(1) < lit_height(0) < lit_height(-1)
    assert lit_height(1, "countdown") is None


@pytest.mark.parametrize("y", [-100, -20, 20, 100])
def test_a_pause_leaves_the_ball_in_sight(y):
    paused = picture(Moment(10, Maze().at_rest((-16, y))), stage="paused", task=Maze())
    assert red_part(paused).sum() > 50


def test_a_hidden_table_shows_no_dot():
    assert red_part(picture(stage="playing")).any()
    assert not red_part(picture(stage="playing", show_table=False)).any()


@pytest.mark.parametrize("state", [(1.0, 2.0), (math.nan, 0, 0, 0), (0,) * 8])
def test_a_state_that_does_not_fit_the_task_is_not_drawn(state):
    assert (picture(Moment(10, state), stage="playing") == picture(stage="playing")).all()


def test_a_still_picture_costs_no_drawing_and_changes_are_all_reported():
    canvas, playing = new_canvas(), Screen(**GAME, stage="playing")
    drawn = Scene(canvas)
    drawn.draw(playing, Moment(10, (-0.3, 0.2, 0, 0)))
    assert drawn.draw(playing, Moment(9.99, (-0.300001, 0.2, 0, 0))) == []

    on_monitor = canvas.surface.copy()
    for area in drawn.draw(playing, Moment(5, (-0.2, 0.3, 0, 0), Actions(1))):
        on_monitor.blit(canvas.surface, area, area)
    assert (pixels(on_monitor) == pixels(canvas.surface)).all()


def test_the_trail_lasts_through_the_result_and_no_longer():
    canvas = new_canvas()
    drawn, playing = Scene(canvas), Screen(**GAME, stage="playing")
    there = Moment(10, (-0.2, 0.2, 0, 0))
    drawn.draw(playing, Moment(10, (-0.3, 0.2, 0, 0)))
    drawn.draw(playing, there)
    for stage, kept in (("result", True), ("ready", False)):
        drawn.draw(Screen(**GAME, stage=stage), there)
        fresh = picture(there, stage=stage)
        assert (pixels(canvas.surface) != fresh)[150:490].any() == kept


def test_the_dot_is_on_the_goal_at_the_goal_and_goes_up_with_the_up_arrow():
    task = Reach(goal_m=(-0.3, 0.2), goal_radius_m=0.02)
    image = view_of(ReachView, task, task.at_rest(task.goal))
    goal = (image == theme.WIN).all(axis=2)
    assert middle_of(red_part(image)) == pytest.approx(middle_of(goal), abs=1)
    assert np.ptp(np.argwhere(goal)[:, 0]) == pytest.approx(0.9 * 400 * 0.04 / 0.18, abs=3)

    arm = task.plant()
    arm.reset(task.at_rest(task.goal))
    moved = view_of(ReachView, task, arm.advance(100, 0, task.key_bindings["up"].action))
    assert middle_of(red_part(moved)) - middle_of(goal) == pytest.approx([0, -60], abs=5)


@pytest.mark.parametrize(
    ("key", "axis", "sign"), [("left", 0, -1), ("right", 0, 1), ("up", 1, -1), ("down", 1, 1)]
)
def test_an_arrow_lowers_its_side_of_the_tray_and_rolls_the_ball_there(key, axis, sign):
    task, (key_axis, action) = Maze(), Maze.key_bindings[key]
    start, tray = task.at_rest((-16, 16)), task.plant()
    tray.reset(start)
    end = tray.advance(50, *((0, action) if key_axis == "human" else (action, 0)))
    level, tilted = view_of(MazeView, task, start), view_of(MazeView, task, end)
    moved = middle_of(red_part(tilted)) - middle_of(red_part(level))
    assert sign * moved[axis] > 10

    def low_side_over_high_side(image):
        """The side that sinks moves away from the camera, and so looks shorter."""
        lengths = (image[..., 0] > 120).sum(axis=1 - axis)
        lengths = lengths[lengths > 0.6 * lengths.max()][::sign]
        third = len(lengths) // 3
        return lengths[-third:].mean() / lengths[:third].mean()

    assert low_side_over_high_side(tilted) < low_side_over_high_side(level) - 0.02


@pytest.mark.parametrize("task", [Maze(), Maze(board="############\n#S........G#\n############")])
def test_at_full_tilt_the_tray_stays_in_the_picture_and_the_ball_in_sight(task):
    for start, tilts in itertools.product(task.starts, itertools.product((-0.5, 0.5), repeat=2)):
        image = view_of(MazeView, task, (*start, 0, 0, *tilts, 0, 0))
        assert max(image[[0, -1], :, 0].max(), image[:, [0, -1], 0].max()) < 60
        assert red_part(image).sum() > 20


def test_the_ball_casts_a_shadow_and_a_wall_in_front_hides_part_of_it():
    def image(x, y, tilt_x=0):
        return view_of(MazeView, Maze(), (x, y, 0, 0, tilt_x, 0, 0, 0))

    here, elsewhere = image(48, 48), image(-48, -48)
    x, y = middle_of(red_part(here)).astype(int)
    darkened = (here[..., 2] < 0.8 * elsewhere[..., 2]) & (here[..., 1] > 100)
    assert darkened[x + 4 : x + 16, y - 10 : y + 16].sum() > 30
    assert red_part(image(0, -120, 0.5)).sum() < 0.85 * red_part(image(0, -90, 0.5)).sum()
