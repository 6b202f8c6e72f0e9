import html
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image
from typer.testing import CliRunner

from coplay.analysis.cohorts import cohorts_of
from coplay.analysis.comparisons import compare
from coplay.analysis.measures import read_results
from coplay.analysis.report import canvas
from coplay.analysis.report.build import write_reports
from coplay.analysis.report.details import read_details
from coplay.analysis.sessions import survey
from coplay.cli import app
from coplay.errors import UserError
from coplay.settings import SHIPPED
from coplay.study.derived import derived_from
from coplay.study.enrolment import mark
from coplay.study.store import STORE_NAME, Store
from tests.support.made_up import FEELINGS, short_setup, write_session

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

MARKUP = "<script>alert(1)</script>"
ODD_NAME = "=b $\\oops$ <i>/.."
PRACTICE_ONLY = {"protocol.rounds": "0", "protocol.baseline_games": "0", "updates.offline": "0"}


def write_group(folder, condition, count, settings=None, study="thesis", **options):
    setup = short_setup(condition, study, settings)
    prefix = re.sub(r"\W", "", condition)
    for number in range(count):
        rng = np.random.default_rng([number, *condition.encode()])
        write_session(
            folder / f"{prefix}{number}",
            setup,
            lambda game, rng=rng: int(rng.integers(2, 30)),
            seed=number,
            **options,
        )


def results_of(folder):
    (cohort,) = cohorts_of(survey(folder))
    return read_results(cohort)


def page_of(out):
    return html.unescape(re.sub(r"<[^>]*>", " ", (out / "report.html").read_text()))


@pytest.fixture
def charts(monkeypatch):
    """The figures by name, for tests that need not pay for drawing them."""
    figures = {}

    def keep(figure, stem, mark):
        figures[stem.name] = figure
        stem.with_name(f"{stem.name}.png").touch()

    monkeypatch.setattr(canvas, "save", keep)
    return figures


def report(folder):
    write_reports(survey(folder), folder / "out")
    return page_of(folder / "out")


def test_a_whole_study(tmp_path):
    answers = {"feelings": {"smooth": "4", "fight": "1", "hand": "=right", "more": MARKUP}}
    write_group(tmp_path, "a", 8, FEELINGS, answers=answers, simulated=True)
    write_group(tmp_path, ODD_NAME, 5, FEELINGS, simulated=True)
    setup = short_setup("a", settings=FEELINGS)
    write_session(tmp_path / "early", setup, seed=99, simulated=True, stop_after=9, void_games=[4])
    mark(tmp_path, "a0", "excluded", MARKUP)
    with Store(tmp_path / "a1") as store:
        store.add_event("note", MARKUP)
    out = tmp_path / "out"
    printed = CliRunner().invoke(app, ["report", str(tmp_path), "--out", str(out)]).output
    source, page = (out / "report.html").read_text(), page_of(out)

    names = {
        *("familiarisation", "normalised-distance", "reward", "score", "participants", "wins"),
        *("heat-maps", "paths-a", "paths-_b___oops___i____", "time", "action-sources", "learner"),
        "questionnaires",
    }
    files = {file.name for file in (out / "figures").iterdir()}
    assert files == {f"{name}.{suffix}" for name in names for suffix in ("pdf", "png")}
    for name in names:
        assert b"/Type3" not in (out / "figures" / f"{name}.pdf").read_bytes()
        top_right = np.array(Image.open(out / "figures" / f"{name}.png").convert("L"))[:30, -220:]
        assert top_right.min() < 128, "the mark of a simulation"
    assert source.count('src="data:image/png') == source.count("src=") == len(names)
    assert page.count("(simulated partners).") == len(names) + source.count("<table>")

    for text in (printed, page):
        assert f"a0 is left out of the analysis (excluded: {MARKUP})" in text
        assert "early is unfinished, after 8 of 12 games" in text
        assert "Not in the tests, for lack of a test block: early." in text
    assert "Game 4 was void: Maria sneezed" in page
    assert "2 rounds of 2 training games, a break of at least 180 s and 2 test games" in page
    assert page.count(MARKUP) == 1 + 1 + 7  # The reason, the note and the analysed answers.
    assert not re.findall("<script|<i>|<b>Feelings", source)

    statistics = pd.read_csv(out / "statistics.csv")
    assert set(statistics.condition.dropna()) == {"a", f"'{ODD_NAME}"}
    assert set(statistics.query("test == 'robust_mixed_anova'").n) == {12}
    assert "as_wrs2_1.1.7" in set(statistics.test)
    assert statistics.simulated.all()
    assert list(pd.read_csv(out / "scores.csv").score) == [4.5] * 7
    assert set(derived_from(tmp_path / "a0")[0].files) == {f for f in out.rglob("*") if f.is_file()}


def test_measures_by_hand_with_a_void_game_and_a_block_broken_off(tmp_path):
    steps = {7: 150, 8: 30}
    setup = short_setup(
        settings={"task.starts_m": "[[-0.264, 0.342]]", "task.workspace.y_max_m": "0.35"}
    )
    write_session(
        tmp_path / "P1", setup, lambda g: steps.get(g.number, 5), void_games=[7], stop_after=13
    )
    results = results_of(tmp_path)
    tests = results.analysed_blocks("test")
    assert list(tests.block) == [1, 2]
    second = tests.iloc[1]
    assert second.normalised_distance == pytest.approx(0.1 * (150 + 30) / 2 / 150)
    assert (second.reward, second.score, second.wins_percent) == (-84.5, 65.5, 50)
    assert (second.play_s, second.idle_s) == pytest.approx((6 * 1 + 30 + 6, 180))
    assert tests.iloc[0].idle_s == 0
    details = read_details(results)["P1"]
    assert details.visits[2].sum() == 180
    assert details.visits[2][6:, 7].sum() == 180, "a line above the goal"
    assert details.sources == {(1, "random"): 10, (2, "random"): 10}


def test_the_curves_show_the_mean_and_standard_error_of_the_analysed(tmp_path, charts):
    for name, steps in {"P1": 10, "P2": 20, "pilot": 150}.items():
        write_session(tmp_path / name, short_setup(), lambda game, steps=steps: steps)
    mark(tmp_path, "pilot", "pilot", "first try")
    page = report(tmp_path)
    (axes,) = charts["reward"].axes
    assert list(axes.lines[0].get_ydata()) == [-4, -4, -4]
    assert set(axes.collections[0].get_paths()[0].vertices[:, 1].round(9)) == {-9, 1}
    assert "Left out: pilot" in [text.get_text() for text in charts["participants"].findobj(Text)]
    assert "Too few participants to test: a condition needs 5" in page
    assert pd.read_csv(tmp_path / "out" / "statistics.csv").empty
    assert "imulated" not in page


def test_a_study_of_one_test_block_is_also_shown_game_by_game(tmp_path, charts):
    setup = short_setup(settings={"protocol.rounds": "1", "protocol.baseline_games": "0"})
    write_session(tmp_path / "P1", setup, lambda game: game.number, void_games=[5])
    report(tmp_path)
    assert charts["reward-by-game"].axes[0].lines[0].get_xydata().tolist() == [[1, 6], [2, 5]]


def test_no_two_conditions_differ_by_colour_alone():
    looks = [canvas.look(index) for index in range(60)]
    assert len({(look.line["marker"], look.line["linestyle"]) for look in looks}) == 60
    assert len({look.bar["hatch"] for look in looks[:8]}) == 8


def test_kinds_of_session_are_never_pooled(tmp_path, charts):
    write_session(tmp_path / "real", short_setup())
    write_session(tmp_path / "screen", short_setup(), robot="sim")
    write_session(tmp_path / "model", short_setup(), robot="sim", simulated=True)
    write_session(tmp_path / "tray", short_setup(study="maze"))
    reports = write_reports(survey(tmp_path), tmp_path / "out")
    assert {
        r.page.parent.name: set(pd.read_csv(r.page.with_name("blocks.csv")).session)
        for r in reports
    } == {
        "maze": {"tray"},
        "thesis-reach": {"real"},
        "thesis-reach-simulated-arm": {"screen"},
        "thesis-reach-simulated-partners": {"model"},
    }
    links = re.findall('href="(.*?)"', (tmp_path / "out" / "report.html").read_text())
    assert [tmp_path / "out" / link for link in links] == [r.page for r in reports]


def test_a_pilot_of_another_kind_is_named_and_gets_no_report_of_its_own(tmp_path, charts):
    write_session(tmp_path / "P1", short_setup())
    write_session(tmp_path / "P0", short_setup(), robot="sim")
    mark(tmp_path, "P0", "pilot", "on a screen")
    assert "P0 (thesis, reach, simulated arm) is left out" in report(tmp_path)
    assert derived_from(tmp_path / "P0")


def test_one_person_in_two_groups_counts_once(tmp_path):
    write_session(tmp_path / "a" / "P1", short_setup("a"))
    write_session(tmp_path / "b" / "p1", short_setup("b"))
    left_out = results_of(tmp_path).cohort.left_out
    assert left_out == {"b/p1": "the same participant as the earlier session a/P1"}


@pytest.mark.parametrize(
    ("settings", "options", "expected", "sentence"),
    [
        (PRACTICE_ONLY, {}, {"familiarisation"}, "no test games"),
        ({}, {"stop_after": 0}, set(), "is unfinished, after 0 of 12 games"),
        ({}, {"stop_after": 3}, {"familiarisation"}, "after 3 of 12 games"),
        (
            {"protocol.practice_games": "0"},
            {"step_logs": False},
            {"normalised-distance", "reward", "score", "participants", "wins", "time", "learner"},
            "No steps for 10 of 10 games",
        ),
    ],
)
def test_sparse_sessions_get_what_can_be_shown(
    tmp_path, charts, settings, options, expected, sentence
):
    write_group(tmp_path, "a", 1, settings, **options)
    assert sentence in report(tmp_path)
    assert set(charts) == expected


def test_a_study_of_pilots_alone_shows_their_curves(tmp_path, charts):
    write_session(tmp_path / "P1", short_setup())
    mark(tmp_path, "P1", "pilot", "first try")
    assert "P1 is left out" in report(tmp_path)
    assert set(charts) == {"participants"}


def test_conditions_of_different_lengths_and_a_small_one(tmp_path):
    one_block = {"protocol.rounds": "1", "protocol.baseline_games": "0"}
    write_group(tmp_path, "a", 5)
    write_group(tmp_path, "b", 6, one_block)
    write_group(tmp_path, "c", 5)
    write_group(tmp_path, "expert", 1)
    rows, remarks = compare(results_of(tmp_path), seed=0)
    tests = [row for row in rows if (row.measure, row.test) == ("reward", "robust_mixed_anova")]
    assert [(test.effect, test.df1, test.n) for test in tests] == [("condition", 2, 16)]
    text = " ".join(remarks)
    assert "only the first 1 can be compared" in text
    assert "expert has 1. The tests therefore cover only a, b, c." in text
    assert "For wins: no ANOVA of condition" in text, "everybody won every game"


def test_no_test_is_made_where_it_would_find_false_effects(tmp_path):
    for condition in "ab":
        write_group(tmp_path, condition, 5, {"protocol.rounds": "7"})
    rows, remarks = compare(results_of(tmp_path), seed=0)
    assert {row.effect for row in rows if row.test in ("robust_mixed_anova", "bootstrap")} == {
        "condition"
    }
    assert "no test of condition:block, because with fewer than 14 participants" in remarks[0]


def test_unusual_settings_are_flagged(tmp_path, charts):
    write_group(tmp_path, "a", 2)
    write_session(tmp_path / "odd", short_setup(settings={"task.lag_s": "0.1"}))
    assert re.findall(
        r"(\w+)\s+Differs from the rest of its condition in (\S+)", report(tmp_path)
    ) == [("odd", "task.lag_s")]


def test_a_new_report_leaves_no_old_figure_and_keeps_other_files(tmp_path, charts):
    write_group(tmp_path, "a", 1)
    write_group(tmp_path, "b", 1)
    report(tmp_path)
    (tmp_path / "out" / "figures" / "mine.png").touch()
    shutil.rmtree(tmp_path / "b0")
    report(tmp_path)
    names = {file.stem for file in (tmp_path / "out" / "figures").iterdir()}
    assert names & {"paths-a", "paths-b", "mine"} == {"paths-a", "mine"}


@pytest.mark.parametrize("kinds_left", [1, 2])
def test_a_new_report_leaves_no_old_report_of_another_kind(tmp_path, charts, kinds_left):
    write_session(tmp_path / "real", short_setup())
    write_session(tmp_path / "screen", short_setup(), robot="sim")
    write_session(tmp_path / "tray", short_setup(study="maze"))
    report(tmp_path)
    for name in ("real", "screen", "tray")[kinds_left:]:
        shutil.rmtree(tmp_path / name)
    out = tmp_path / "out"
    pages = {written.page for written in write_reports(survey(tmp_path), out)}
    assert set(out.rglob("report.html")) == pages | {out / "report.html"}
    assert {file.parent for file in out.rglob("*.csv")} == {page.parent for page in pages}


def test_the_methods_text_is_prose_and_names_no_path(tmp_path, charts):
    expert = shutil.copy(SHIPPED / "expert.npz", tmp_path / "P007.npz")
    methods = f"[{{kind: policy-reuse, expert: {expert}}}, {{kind: demonstrations, shares: [0.5]}}]"
    write_group(tmp_path, "a", 1, FEELINGS | {"transfer": methods})
    text = re.search("We analysed.*", report(tmp_path))[0]
    assert "a previously trained agent acted with probability ψ, where ψ began at 0.7" in text
    assert "from coplay's shipped expert (their share of each batch, by round: 0.5)" in text
    assert "oops$” (4 items, not validated)" in text
    assert "P007" not in text


def test_a_task_that_is_not_installed_is_named(tmp_path):
    store = sqlite3.connect(write_session(tmp_path / "P1", short_setup()) / STORE_NAME)
    store.executescript(
        "UPDATE session SET info = json_set(info, '$.settings.task.kind', 'lab:Own')"
    )
    store.close()
    with pytest.raises(UserError, match=r"P1: task: cannot import lab:Own .* PYTHONPATH"):
        report(tmp_path)
    assert not (tmp_path / "out").exists()


def test_a_report_loads_neither_torch_nor_numba(tmp_path):
    write_session(tmp_path / "P1", short_setup(study="maze"), stop_after=2)
    script = (
        "import sys; from coplay.cli import app;"
        "app(['report', '.', '--out', 'out'], standalone_mode=False);"
        "sys.exit(len({'torch', 'numba', 'distributed'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=False).returncode == 0


@pytest.mark.skipif("COPLAY_LAB_DATA" not in os.environ, reason="needs the lab's logs")
def test_the_labs_study_gives_what_wrs2_gave(tmp_path, charts):
    logs = Path(os.environ["COPLAY_LAB_DATA"]) / "two-group-study"
    assert CliRunner().invoke(app, ["import", str(logs), "--out", str(tmp_path)]).exit_code == 0
    assert "play time alone" in report(tmp_path)
    rows = pd.read_csv(tmp_path / "out" / "statistics.csv", dtype={"block": str})
    rows = rows[rows.measure == "normalised_distance"]
    anova = rows[rows.test == "robust_mixed_anova"][["statistic", "df2", "p"]].to_numpy()
    wrs2 = [
        [24.58024146, 9.14993676, 0.0007452711974],
        [8.372107711, 7.326730286, 0.00633435967],
        [1.349066091, 7.326730286, 0.3425251738],
    ]
    assert anova == pytest.approx(np.array(wrs2), rel=1e-8)
    condition, block, interaction = rows[rows.test == "bootstrap"].p
    assert (condition, block) == pytest.approx((0.0012, 0.0006), abs=0.002)
    assert interaction == pytest.approx(0.247, abs=0.03)
    cell = rows.query("test == 'shapiro_wilk' and condition == 'no-transfer' and block == '1'")
    assert (*cell.statistic, *cell.p) == pytest.approx((0.8995189115, 0.286089464), abs=1e-6)
