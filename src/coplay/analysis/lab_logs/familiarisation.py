"""One person's solo games: `NAME.txt` lists the games, and `NAME_stats.txt` the key presses."""

import math
from pathlib import Path

from coplay.analysis.lab_logs.log import Log, read_game_rows
from coplay.analysis.spreadsheet import BadRow, NoHeader, Row, read_rows
from coplay.errors import UserError
from coplay.study.condition import Condition, Protocol
from coplay.study.records import GameRecord, GameRow, KeyChange, Outcome
from coplay.study.session import Setup
from coplay.tasks.reach import Practice, Reach

GAME_COLUMNS = ("time_duration", "travelled_distance")
KEY_COLUMNS = ("cmd_acc_human", "time")
KEYS_SUFFIX = "_stats"
TASK = Reach(practice=Practice(start_inset_m=0.003))  # Where the logs show that the arm stood.


def is_games_file(path: Path) -> bool:
    if path.suffix.lower() not in (".txt", ".csv"):
        return False
    if _keys_file(path).is_file():
        return True
    try:
        next(read_rows(path, GAME_COLUMNS), None)
    except NoHeader:
        return False
    except UserError:
        pass  # Reading it will name the cause.
    return True


def read_familiarisation(path: Path) -> Log:
    rows = read_game_rows(path, GAME_COLUMNS)
    damage: list[str] = []
    try:
        keys = _read_keys(_keys_file(path), len(rows))
    except BadRow as problem:
        damage.append(f"No key presses: the stats file, {problem}")
        keys = [[] for _ in rows]

    games = []
    for number, (row, presses) in enumerate(zip(rows, keys, strict=True), start=1):
        try:
            games.append(GameRecord(_game(number, row), [], presses))
        except BadRow as problem:
            damage.append(f"Game {number} is missing: {problem}")
    if not games:
        raise UserError(" ".join([f"{path} holds no games.", *damage[-1:]]))
    condition = Condition(task=TASK, protocol=Protocol(practice_games=len(rows), rounds=0))
    setup = Setup("lab-familiarisation", "familiarisation", condition)
    return Log(path.stem, setup, games, damage=damage)


def _keys_file(path: Path) -> Path:
    return path.with_stem(path.stem + KEYS_SUFFIX)


def _game(number: int, row: Row) -> GameRow:
    rules = TASK.for_practice()
    duration_s, distance_m = map(row.number, GAME_COLUMNS)
    limit_s = rules.max_steps * rules.step_s
    if not (0 < duration_s < 2 * limit_s and 0 <= distance_m <= duration_s * rules.max_speed_m_s):
        raise BadRow(f"line {row.line}: no game covers {distance_m:g} m in {duration_s:g} s")
    won = duration_s < limit_s
    steps = min(math.ceil(duration_s / rules.step_s), rules.max_steps)
    reward = (steps - won) * rules.step_reward + won * rules.win_reward
    score = rules.score(steps, reward)
    outcome: Outcome = "win" if won else "loss"
    return GameRow(
        number, 1, "practice", outcome, steps, reward, score, duration_s, distance_m, "person"
    )


def _read_keys(path: Path, game_count: int) -> list[list[KeyChange]]:
    """A row of equals signs, or the error that a spreadsheet makes of it, parts the games."""
    if not path.is_file() or not path.stat().st_size:
        raise BadRow("which is missing or empty")
    games: list[list[KeyChange]] = []
    for row in read_rows(path, KEY_COLUMNS):
        if "".join(row.cells.values()).startswith(("=", "'=", "#", "Err:")):
            games.append([])
            continue
        acceleration, time_s = map(row.number, KEY_COLUMNS)
        key = (acceleration > 0) - (acceleration < 0)
        if not games or (games[-1] and time_s < games[-1][-1].time_s):
            raise BadRow(f"line {row.line}: a game begins without a row of equals signs")
        if key != (games[-1][-1].human_action if games[-1] else 0):
            games[-1].append(KeyChange(time_s, key))
    if len(games) < game_count or any(games[game_count:]):
        raise BadRow(f"which does not list the same {game_count} games")
    return games[:game_count]
