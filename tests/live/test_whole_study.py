"""The commands of docs/whole-study.md, as they are printed there."""

import re
import subprocess
from pathlib import Path

from tests.support.master import private_master
from tests.support.xvfb import private_desktop

PAGE = Path(__file__).parents[2] / "docs" / "whole-study.md"
SHORTENED = """
extends: as-printed.yaml
task: {max_steps: 4, reset_gain_per_s: 5, reset_tolerance_m: 0.01, practice: {max_steps: 2}}
protocol: {practice_games: 1, baseline_games: 1, rounds: 1, training_games: 1, test_games: 1, break_s: 0}
updates: {offline: 10}
display: {countdown_s: 0, result_s: 0}
"""  # noqa: E501


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE.read_text(), re.DOTALL)


def test_the_commands_lead_from_a_design_to_a_report(tmp_path):
    (tmp_path / "as-printed.yaml").write_text(*blocks("yaml"))
    (tmp_path / "hints.yaml").write_text(SHORTENED)
    (tmp_path / "background.csv").write_text(*blocks("csv"))
    log = tmp_path / "log.txt"
    with (
        private_master(tmp_path / "ros") as master,
        private_desktop() as desktop,
        log.open("w") as out,
    ):
        command = ["bash", "-ex", "-c", "".join(blocks("sh"))]
        env = master.env | desktop.env
        with subprocess.Popen(command, cwd=tmp_path, env=env, stdout=out, stderr=out) as shell:
            while shell.poll() is None:
                desktop.xdotool("sleep", "0.2", "key", "Return")  # A participant who skips it all.

    printed = log.read_text()
    assert shell.returncode == 0, printed
    assert "alone: 1 of 1 finished\nhelped: 1 of 1 finished" in printed
    assert "Knew the hypothesis" in (tmp_path / "report" / "report.html").read_text()
    assert "P001" not in (tmp_path / "public" / "games.csv").read_text()
    assert "right" in (tmp_path / "public" / "answers.csv").read_text()
    assert (tmp_path / "game.gif").read_bytes().startswith(b"GIF")
    assert [path.name for path in (tmp_path / "data").iterdir() if path.is_dir()] == ["P001"]
