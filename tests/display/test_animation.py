import os
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence

from coplay.display.animation import MAX_FRAMES, RESULT_MS, frames_of
from coplay.errors import UserError
from coplay.study.store import Store
from tests.support.made_up import short_setup, write_session


def replay(*words):
    command = ["coplay", "replay", *map(str, words)]
    env = os.environ | {"DISPLAY": "", "SDL_VIDEODRIVER": "none-such"}
    return subprocess.run(command, env=env, capture_output=True, text=True)


@pytest.mark.parametrize("study", ["thesis", "maze"])
def test_a_game_becomes_a_gif_in_real_time_without_a_display(study, tmp_path):
    session = write_session(tmp_path / "P1", short_setup(study=study))
    out = tmp_path / "new" / "game.GIF"
    assert replay(session, "--game", 3, "--out", out).returncode == 0
    places, length_ms = [], 0
    with Image.open(out) as gif:
        for frame in ImageSequence.Iterator(gif):
            red, green, _ = np.asarray(frame.convert("RGB"), int).T
            places.append(np.median(np.argwhere((red > 150) & (red > 3 * green)), axis=0))
            length_ms += frame.info["duration"]
    assert length_ms == 1000 + 40 + RESULT_MS
    distances_px = np.linalg.norm(np.array(places) - places[-1], axis=1)
    assert distances_px[0] > 100
    assert (np.diff(distances_px[:-1]) < 0).all()


def test_the_attempt_that_counted_is_drawn_under_the_number_that_the_window_showed(tmp_path):
    with Store(write_session(tmp_path / "P1", short_setup(), void_games=[4])) as store:
        last, practice = frames_of(store, 4)[-1], frames_of(store, 2)[0].screen
        assert last.moment.state[:2] == pytest.approx(last.screen.task.goal)
    assert (last.screen.outcome, last.screen.game, last.screen.games) == ("win", 2, 10)
    assert (practice.practice, practice.game, practice.games) == (True, 2, 2)
    assert practice.duration_s == 10


def test_a_long_game_gets_longer_frames(tmp_path):
    setup = short_setup(settings={"task.max_steps": "3000"})
    with Store(write_session(tmp_path / "P1", setup, lambda _: 3000, stop_after=3)) as store:
        frames = frames_of(store, 3)
    assert len(frames) <= MAX_FRAMES + 2
    assert sum(frame.duration_ms for frame in frames[:-2]) == 600_000


def test_a_game_that_cannot_be_drawn_is_refused_with_the_cause(tmp_path):
    with Store(write_session(tmp_path / "P1", short_setup(), step_logs=False)) as store:
        with pytest.raises(UserError, match=r"no game 13 in .* games 1 to 12"):
            frames_of(store, 13)
        with pytest.raises(UserError, match="without its steps"):
            frames_of(store, 1)
    done = replay(tmp_path / "P1", "--game", 1, "--out", tmp_path / "P1" / "session.sqlite")
    assert "must name a .gif file" in done.stderr
