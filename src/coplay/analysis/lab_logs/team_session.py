"""A folder with one participant's games with the agent, and perhaps its checkpoint."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from coplay.analysis.lab_logs.log import Log, read_game_rows
from coplay.analysis.lab_logs.steps import LoggedStep, match_runs, read_runs, with_steps
from coplay.analysis.spreadsheet import BadRow, Row
from coplay.errors import UserError
from coplay.learning.agent import Arrays
from coplay.learning.policy import thesis_actor_state
from coplay.learning.scaling import Scaling
from coplay.study.condition import Condition
from coplay.study.plan import Game, make_plan
from coplay.study.records import GameRecord, GameRow, Phase
from coplay.study.session import Setup
from coplay.tasks.reach import Reach, Workspace

GAME_FILES: dict[Phase, str] = {"train": "data.csv", "test": "test_data.csv"}
CHECKPOINT = "actor_sac"
COLUMNS = (
    "rewards",
    "episodes_duration_in_seconds",
    "travelled_distance",
    "episodes_duration_in_timesteps",
)
FOLDER_NAME = re.compile(
    r"(?P<updates>\d+)K_every(?P<games>[1-9]\d*)_(?P<schedule>[a-z]+)_(?P<step_ms>[1-9]\d*)ms"
    r"_(?P<label>.+?)(?:_(?P<tag>no_TL|LfD_TL|TL))?(?:_\d+)?",
    re.IGNORECASE,
)
CONDITIONS = {"no_tl": "no-transfer", "lfd_tl": "demonstrations", "tl": "ppr", "": "ppr"}
GAME_S = 30
TEST_GAMES = 10
TSITOS_TABLE = Reach()
STAVROU_TABLE = Reach(
    workspace=Workspace(x_min_m=-0.356, x_max_m=-0.174, y_min_m=0.162, y_max_m=0.343),
    goal_m=(-0.265, 0.251),
    starts_m=((-0.345, 0.172), (-0.345, 0.332), (-0.185, 0.172), (-0.185, 0.332)),
)


class _Name(NamedTuple):
    """What a folder's name says."""

    label: str
    condition: str
    updates: int = 0
    training_games: int = 10
    descending: bool = False
    step_s: float = 0.2


def is_session_folder(folder: Path) -> bool:
    return any(_find(folder, name) for name in (*GAME_FILES.values(), CHECKPOINT))


def read_team_session(folder: Path) -> Log:
    damage: list[str] = []
    name = _parse_name(folder.name, damage)
    rows = {phase: _game_rows(folder, file, damage) for phase, file in GAME_FILES.items()}
    runs = {phase: _runs(folder, f"rl_{file}", damage) for phase, file in GAME_FILES.items()}
    condition = _condition(folder, name, rows, [run for both in runs.values() for run in both])
    task = condition.task
    assert isinstance(task, Reach)

    games = []
    plan = [activity for activity in make_plan(condition, 0) if isinstance(activity, Game)]
    for phase, file in GAME_FILES.items():
        planned = [game for game in plan if game.phase == phase]
        games += _records(task, planned, rows[phase], runs[phase], file, damage)

    agent = _checkpoint(folder, task, damage)
    if not games and not agent:
        raise UserError(f"{folder} holds no readable games. {'. '.join(damage[:5])}")
    study = "lab-expert" if name.label == "expert" else f"lab-{condition.protocol.rounds}-rounds"
    games.sort(key=lambda record: record.row.game)
    return Log(name.label, Setup(study, name.condition, condition), games, agent, damage)


def _find(folder: Path, name: str) -> Path | None:
    places = [folder, *(path for path in folder.iterdir() if path.name.lower() == "data")]
    files = (file for place in places if place.is_dir() for file in place.iterdir())
    return next((file for file in files if file.name.lower() == name), None)


def _parse_name(folder_name: str, damage: list[str]) -> _Name:
    if folder_name.lower() == "expert":
        return _Name("expert", "expert")
    if not (match := FOLDER_NAME.fullmatch(folder_name)):
        damage.append("The folder's name does not give the condition and the updates")
        return _Name(folder_name, "unknown")
    return _Name(
        label=match["label"],
        condition=CONDITIONS[(match["tag"] or "").lower()],
        updates=1000 * int(match["updates"]),
        training_games=int(match["games"]),
        descending=match["schedule"].lower() == "descending",
        step_s=int(match["step_ms"]) / 1000,
    )


def _game_rows(folder: Path, file: str, damage: list[str]) -> list[Row]:
    path = _find(folder, file)
    rows = read_game_rows(path, COLUMNS) if path and path.stat().st_size else []
    if not rows:
        damage.append(f"{file} is missing or empty, and so are its games")
    return rows


def _runs(folder: Path, file: str, damage: list[str]) -> list[list[LoggedStep]]:
    path = _find(folder, file)
    runs = read_runs(path, damage) if path and path.stat().st_size else []
    if any(runs):
        return runs
    damage.append(f"{file} {'holds no steps' if path else 'is missing'}: its games have no steps")
    return []


def _condition(
    folder: Path, name: _Name, rows: dict[Phase, list[Row]], runs: list[list[LoggedStep]]
) -> Condition:
    accelerations = Counter(abs(step.human_acceleration_m_s2) for run in runs for step in run)
    del accelerations[0]
    task = _table(name, rows["train"], runs).model_dump()
    task |= {"step_s": name.step_s, "max_steps": round(GAME_S / name.step_s)}
    if accelerations:
        task["human_acceleration_m_s2"] = accelerations.most_common(1)[0][0]
    rounds = max(
        math.ceil(len(rows["train"]) / name.training_games),
        math.ceil(len(rows["test"]) / TEST_GAMES) - 1,
    )
    settings = {
        "task": task,
        "agent": {"kind": "sac", "observations": "raw", "time_out": "terminal"},
        "protocol": {
            "baseline_games": TEST_GAMES,
            "rounds": rounds,
            "training_games": name.training_games,
            "test_games": TEST_GAMES,
        },
        "updates": {
            "offline": name.updates,
            "schedule": "descending" if name.descending else "even",
        },
    }
    try:
        return Condition.model_validate(settings)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        raise UserError(f"{folder} cannot be a session: {key}: {problem['msg']}") from error


def _table(name: _Name, training_rows: list[Row], runs: list[list[LoggedStep]]) -> Reach:
    """The set-up whose goal the games end in or, without steps, whose code wrote the files."""
    ends = [run[-1].next_state for run in runs if run]
    tsitos, stavrou = (sum(map(table.is_won, ends)) for table in (TSITOS_TABLE, STAVROU_TABLE))
    if tsitos != stavrou:
        return TSITOS_TABLE if tsitos > stavrou else STAVROU_TABLE
    has_expert_column = any("expert" in row.cells for row in training_rows[:1])
    return (
        STAVROU_TABLE if has_expert_column or name.condition == "demonstrations" else TSITOS_TABLE
    )


def _records(
    task: Reach,
    planned: list[Game],
    rows: list[Row],
    runs: list[list[LoggedStep]],
    file: str,
    damage: list[str],
) -> list[GameRecord]:
    games = [_game(game, row, file, damage) for game, row in zip(planned, rows, strict=False)]
    places = match_runs(games, runs)
    # Where the games file has lost rows, a whole step log still shows which games are left.
    placed_by_steps = len(runs) == len(planned) and len(set(places) - {None}) == len(games)
    if 0 < len(rows) < len(planned):
        doubt = "" if placed_by_steps else "; they are taken to be the first ones"
        damage.append(f"{file} lists {len(rows)} of {len(planned)} games{doubt}")
    records = []
    for game, place in zip(games, places, strict=True):
        if game is None:
            continue
        if place is None:
            records.append(GameRecord(game, [], []))
            continue
        if placed_by_steps:
            game = game._replace(game=planned[place].number, block=planned[place].block)
        records.append(with_steps(game, runs[place], task))
    if runs and (stepless := sum(not record.steps for record in records)):
        damage.append(f"rl_{file} lacks the steps of {stepless} of {len(records)} games")
    return records


def _game(game: Game, row: Row, file: str, damage: list[str]) -> GameRow | None:
    rules = game.rules
    try:
        reward, duration_s, distance_m, steps = map(row.number, COLUMNS)
        won = reward == (steps - 1) * rules.step_reward + rules.win_reward
        if not (steps.is_integer() and steps > 0 and (won or reward == steps * rules.step_reward)):
            raise BadRow(f"line {row.line}: no game of {steps:g} steps has the reward {reward:g}")
        if not (0 < duration_s < 10 * GAME_S and 0 <= distance_m < duration_s + 1):
            raise BadRow(f"line {row.line}: no game covers {distance_m:g} m in {duration_s:g} s")
    except BadRow as problem:
        damage.append(f"Game {game.number} is missing: {file}, {problem}")
        return None
    return GameRow(
        game=game.number,
        block=game.block,
        phase=game.phase,
        outcome="win" if won else "loss",
        steps=int(steps),
        reward=reward,
        score=rules.score(int(steps), reward),
        duration_s=duration_s,
        distance_m=distance_m,
    )


def _checkpoint(folder: Path, task: Reach, damage: list[str]) -> Arrays | None:
    if not (path := _find(folder, CHECKPOINT)):
        return None
    try:
        return thesis_actor_state(path) | Scaling.none(task).state()
    except UserError as problem:
        damage.append(str(problem).replace(str(path), CHECKPOINT))
        return None
