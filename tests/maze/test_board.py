import subprocess
import sys
import textwrap

import numpy as np
import pytest

from coplay.errors import UserError
from coplay.study.study_file import load_study
from coplay.tasks.maze import Maze
from tests.support.boards import CORRIDOR, random_maze


def study_with(tmp_path, drawing, marker="|"):
    path = tmp_path / "drawn.yaml"
    path.write_text(f"task:\n  kind: maze\n  board: {marker}\n{textwrap.indent(drawing, '    ')}\n")
    return load_study(path).conditions["default"].task


def test_the_shipped_board_is_the_papers():
    task = load_study("maze").conditions["offline-28k"].task
    assert task == Maze()
    assert set(task.starts) == {(104, 104), (104, -88), (-88, 104)}
    assert task.goal == (-104, -104)
    assert task.layout.corner == (-160, -160)
    inner_walls = np.argwhere(task.layout.walls[1:-1, 1:-1]) + 1
    assert inner_walls.tolist() == [[1, 8], [2, 7], [3, 6], [4, 5], [6, 3], [7, 2], [8, 1]]


def test_a_board_lies_as_it_is_drawn(tmp_path):
    task = study_with(tmp_path, CORRIDOR)
    assert task.starts == ((-104, 24),)
    assert task.goal == (-88, -24)
    assert task.bounds[1][:2] == (112, 48)


@pytest.mark.parametrize(
    "typed",
    [
        CORRIDOR.lower(),
        CORRIDOR.replace("\n", "  \r\n"),
        CORRIDOR.replace("\n", "\n\n"),
        "\n".join(" ".join(line) for line in CORRIDOR.split()),
    ],
)
def test_spacing_and_letter_case_do_not_change_a_board(tmp_path, typed):
    assert study_with(tmp_path, typed) == Maze(board=CORRIDOR)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("#####/#S#G#/#####", "cannot be reached from the start at row 2, column 2"),
        ("######/#SG#S#/######", "cannot be reached from the start at row 2, column 5"),
        ("####/#S##/##G#/####", "touch at a corner"),
        ("####/#SG./####", "open at row 2, column 4"),
        ("#S##/#.G#/####", "open at row 1, column 2"),
        ("#####/#SG#/#####", "row 2 has 4 cells, but row 1 has 5"),
        ("#####/#S G#/#####", "floor is ."),
        ("#####/#SxG#/#####", "'X' at row 2, column 3"),
        ("####/#S.#/####", "exactly one goal"),
        ("#####/#SGG#/#####", "found 2"),
        ("####/#.G#/####", "at least one start"),
        ("", "3 rows"),
        ("/".join(["#" * 33, "#SG" + "#" * 30, "#" * 33]), "over 32 cells"),
        ("/".join(["####", "#SG#", *["####"] * 31]), "over 32 cells"),
        ("/".join(["#" * 200] * 200), "10,000 characters"),
    ],
    ids=lambda text: text[:24],
)
def test_an_unplayable_board_is_refused_by_line_and_cause(tmp_path, rows, cause):
    with pytest.raises(UserError, match=rf"line 3: task\.board: .*{cause}"):
        study_with(tmp_path, rows.replace("/", "\n"))


@pytest.mark.parametrize("marker", ["", ">"])
def test_a_drawing_that_yaml_would_mangle_is_refused_with_the_fix(tmp_path, marker):
    with pytest.raises(UserError, match=r"`board: \|`"):
        study_with(tmp_path, CORRIDOR.strip(), marker)


def test_the_potential_goes_round_the_walls():
    task = Maze(board=CORRIDOR)
    way = [(-104, 32), (0, 32), (96, 32), (96, 0), (96, -32), (0, -32), task.goal]
    potentials = [task.potential(task.at_rest(point)) for point in way]
    assert potentials == sorted(set(potentials))
    assert potentials[0] == pytest.approx(-1, abs=0.05)
    assert potentials[-1] == 0
    states = np.array([task.at_rest(point) for point in way]).T
    assert task.potential(states).tolist() == potentials


def test_the_potential_does_not_leak_between_walls_that_touch():
    task = Maze()
    assert task.potential((-100, 92)) - task.potential((-92, 100)) > 0.1


@pytest.mark.parametrize("seed", range(5))
def test_the_potential_is_defined_wherever_a_ball_is_imagined(seed):
    potentials = random_maze(seed).potential(np.random.default_rng(seed).normal(0, 200, (8, 500)))
    assert np.all((potentials >= -1 - 1e-9) & (potentials <= 0))


def test_reading_the_study_loads_nothing_heavy():
    script = (
        "import sys; from coplay.study.study_file import load_study; load_study('maze');"
        "print(*{'numba', 'scipy', 'torch', 'pygame'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
