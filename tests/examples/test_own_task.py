"""examples/puck, used from outside the package as docs/own-task.md says."""

import os
import pkgutil
import statistics
import subprocess
from pathlib import Path

import pygame
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test

from coplay.display import theme
from coplay.simulation.environments import PartneredEnv, TwoPlayerEnv
from coplay.study.store import Store
from coplay.study.study_file import load_study
from tests.support.live import launched, write_study

FOLDER = Path(__file__).parents[2] / "examples" / "puck"
STUDY = FOLDER / "puck.yaml"


@pytest.fixture(autouse=True)
def on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    monkeypatch.setenv("PYTHONPATH", str(FOLDER), prepend=os.pathsep)


def test_the_study_is_simulated_and_the_agent_learns(tmp_path):
    options = ["--participants", "2", "--workers", "1", "--out", tmp_path]
    subprocess.run(["coplay", "simulate", STUDY, *options], check=True)
    games = []
    for folder in tmp_path.glob("sim-*"):
        with Store(folder) as store:
            games += store.games().values()

    def win_share(phase, block):
        chosen = [game for game in games if (game.phase, game.block) == (phase, block)]
        return statistics.fmean(game.outcome == "win" for game in chosen)

    assert win_share("practice", 1) == 1
    assert win_share("test", 4) > win_share("test", 1) + 0.3


def test_the_tasks_own_setting_reaches_its_plant():
    drifts = {}
    for name, condition in load_study(STUDY).conditions.items():
        plant = condition.task.plant()
        plant.reset(condition.task.at_rest((0, 0)))
        drifts[name] = plant.advance(50, 0, 0)[0]
    assert drifts == {"calm": 0, "windy": pytest.approx(0.075, abs=0.002)}


def test_the_view_shows_the_puck_where_it_is():
    task, surface = load_study(STUDY).conditions["calm"].task, pygame.Surface((200, 200))
    pkgutil.resolve_name(task.view)(task, 200).draw(surface, task.at_rest((0.5, 0.5)), [])
    assert surface.get_at((145, 55))[:3] == theme.ACCENT
    assert surface.get_at((55, 145))[:3] == theme.RAISED


@pytest.mark.filterwarnings("ignore:.*not having a spec")
def test_it_is_a_gymnasium_and_a_pettingzoo_environment():
    check_env(PartneredEnv({"kind": "puck:Puck", "wind_m_s2": 0.2}))
    parallel_api_test(TwoPlayerEnv("puck:Puck"))


def test_it_is_played_live(tmp_path):
    task = {"kind": "puck:Puck", "max_steps": 8}
    study = write_study(tmp_path, task, {"training_games": 0})
    with launched(tmp_path, study=study) as launch:
        launch.wait_for_end()
        game = launch.games()[-1]
    assert (game.outcome, game.steps) == ("loss", 8)
    assert game.distance_m > 0.1
