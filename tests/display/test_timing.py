import numpy as np
import pygame
import pytest

from coplay.display.feed import Feed
from coplay.display.keyboard import Actions
from coplay.display.screen import Screen
from coplay.display.sounds import SAMPLE_RATE_HZ, TUNES, Cues, Speaker, synthesise
from coplay.study.presentation import Presentation
from coplay.tasks.reach import Reach


def heard(countdown_s, outcome, sound=True):
    cues, common = Cues(), {"task": Reach(), "presentation": Presentation(sound=sound)}
    # A timer that is corrected runs backwards for a moment.
    shares = [1, 0.9, 0.66, 0.68, 0.6, 0.3, 0.34, 0.1, 0, -0.1]
    countdown = Screen(stage="countdown", duration_s=countdown_s, **common)
    found = [cues.due(countdown, share * countdown_s) for share in shares]
    for stage in ("playing", "playing", "result", "result", "break"):
        found.append(cues.due(Screen(stage=stage, outcome=outcome, **common), 1))
    return [cue for cue in found if cue]


@pytest.mark.parametrize(
    ("countdown_s", "outcome", "tune"),
    [(3, "win", ["win"]), (1, "loss", ["loss"]), (9, "void", [])],
)
def test_three_short_beeps_a_long_one_and_the_result(countdown_s, outcome, tune):
    assert heard(countdown_s, outcome) == ["short", "short", "short", "long", *tune]


def test_a_study_can_be_silent():
    assert heard(3, "win", sound=False) == []


def test_a_win_ends_higher_than_it_begins_and_a_loss_lower():
    def pitch_hz(samples):
        return np.abs(np.fft.rfft(samples, SAMPLE_RATE_HZ)).argmax()

    win, loss = synthesise("win"), synthesise("loss")
    assert pitch_hz(win[-4000:]) > pitch_hz(win[:4000]) > pitch_hz(loss[:4000])
    assert pitch_hz(loss[:4000]) > pitch_hz(loss[-4000:])
    assert all(abs(synthesise(cue)[[0, -1]]).max() < 50 for cue in TUNES)


@pytest.mark.parametrize(("driver", "audible"), [("dummy", True), ("none-such", False)])
def test_a_machine_without_audio_still_plays(driver, audible, monkeypatch, caplog):
    monkeypatch.setenv("SDL_AUDIODRIVER", driver)
    try:
        Speaker().play("long")
        assert bool(pygame.mixer.get_init() and pygame.mixer.get_busy()) == audible
        assert ("without sound" in caplog.text) != audible
    finally:
        pygame.mixer.quit()


def test_timers_follow_the_stamps_and_stop_when_the_screens_do():
    feed = Feed()
    feed.put_state((), Actions(), 100.0)
    feed.put_screen(Screen(stage="playing", task=Reach(), remaining_s=20))
    remaining_s = []
    for stamp_s in (100.25, 100.25, 160.0, 50.0):
        feed.put_state((), Actions(), stamp_s)
        remaining_s.append(feed.latest()[1].remaining_s)
    assert remaining_s == [19.75, 19.75, 19, 20]


def test_a_screen_sent_again_only_corrects_the_timer():
    feed = Feed()
    feed.put_screen(Screen(stage="break", task=Reach(), remaining_s=20))
    first, _ = feed.latest()
    feed.put_screen(Screen(stage="break", task=Reach(), remaining_s=10))
    again, moment = feed.latest()
    assert again is first
    assert 9 <= moment.remaining_s < 10
