"""A cohort's games and updates as tables, and the measures of each participant and block."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import pandas as pd
from pydantic import ValidationError

from coplay.analysis.cohorts import Cohort
from coplay.analysis.sessions import reading
from coplay.errors import UserError
from coplay.study.condition import Condition
from coplay.study.plan import Game, make_plan
from coplay.study.records import GameRow, UpdateRow
from coplay.study.session import stored_condition

MEASURES = {
    "normalised_distance": "Normalised distance",
    "reward": "Reward",
    "score": "Score",
    "wins_percent": "Wins",
}
SESSION_COLUMNS = ["session", "participant", "condition", "analysed"]


class Groups(NamedTuple):
    """Those who have a value in every one of the test blocks that the conditions share."""

    by_condition: dict[str, pd.DataFrame]
    """A row for each session, and a column for each measure and block."""
    blocks: list[int]
    remarks: list[str]


@dataclass(frozen=True)
class Results:
    cohort: Cohort
    settings: dict[str, Condition]
    """By session."""
    games: pd.DataFrame
    """Without the void ones."""
    void_games: pd.DataFrame
    updates: pd.DataFrame

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(session.info.condition for session in self.cohort.sessions))

    def label(self, measure: str) -> str:
        length_unit = next(iter(self.settings.values())).task.length_unit
        unit = {"normalised_distance": length_unit, "wins_percent": "%"}.get(measure)
        return f"{MEASURES[measure]} ({unit})" if unit else MEASURES[measure]

    @cached_property
    def unplayed(self) -> set[tuple[str, str, int]]:
        """The session, phase and block of every game that is still to be played."""
        return {
            (session.name, game.phase, game.block)
            for session in self.cohort.sessions
            if not session.finished
            for game in make_plan(self.settings[session.name], session.info.seed)[
                session.position :
            ]
            if isinstance(game, Game)
        }

    @cached_property
    def blocks(self) -> pd.DataFrame:
        """A row for each session, phase and block, but for a block that was broken off."""
        blocks = self.games.groupby([*SESSION_COLUMNS, "phase", "block"], sort=False).agg(
            games=("game", "size"),
            wins=("won", "sum"),
            **{measure: (measure, "mean") for measure in MEASURES},
            play_s=("play_so_far_s", "last"),
            idle_s=("idle_so_far_s", "last"),
        )
        blocks = blocks.reset_index()
        keys = pd.MultiIndex.from_frame(blocks[["session", "phase", "block"]])
        return blocks[~keys.isin(self.unplayed)]

    def analysed_blocks(self, phase: str) -> pd.DataFrame:
        return self.blocks.loc[self.blocks.analysed & (self.blocks.phase == phase)]

    def groups(self, conditions: list[str]) -> Groups:
        tests = self.analysed_blocks("test")
        sessions = [s for s in self.cohort.analysed if s.info.condition in conditions]
        planned = {count_test_blocks(self.settings[s.name]) for s in sessions} - {0}
        blocks, remarks = list(range(1, min(planned, default=0) + 1)), []
        if len(planned) > 1:
            remarks.append(
                f"The sessions have {min(planned)} to {max(planned)} test blocks, so only the "
                f"first {min(planned)} can be compared."
            )
        shared = tests[tests.block.isin(blocks) & tests.condition.isin(conditions)]
        shared = shared[shared.groupby("session").block.transform("size") == len(blocks)]
        complete = set(shared.session)
        if blocks and (lacking := [s.name for s in sessions if s.name not in complete]):
            remarks.append(f"Not in the tests, for lack of a test block: {', '.join(lacking)}.")
        by_condition = {
            str(name): rows.pivot(index="session", columns="block", values=list(MEASURES))
            for name, rows in shared.groupby("condition", sort=False)
        }
        return Groups(by_condition, blocks, remarks)


def count_test_blocks(condition: Condition) -> int:
    protocol = condition.protocol
    return bool(protocol.baseline_games) + protocol.rounds * bool(protocol.test_games)


def read_results(cohort: Cohort) -> Results:
    settings = _settings(cohort)
    game_columns = ["id", "position", *GameRow._fields]
    game_query = f"SELECT {', '.join(game_columns)} FROM games ORDER BY position"
    update_columns = ["position", *UpdateRow._fields]
    update_query = f"SELECT {', '.join(update_columns)} FROM updates ORDER BY position"
    game_rows, update_rows = [], []
    for session in cohort.sessions:
        info = session.info
        key = (session.name, info.participant, info.condition, session.name not in cohort.left_out)
        with reading(session.folder) as store:
            game_rows += [(*key, *row) for row in store.connection.execute(game_query)]
            update_rows += [(*key, *row) for row in store.connection.execute(update_query)]

    numbers = dict.fromkeys(["id", "position", "block", "steps", "game"], int) | {"analysed": bool}
    games = pd.DataFrame(game_rows, columns=SESSION_COLUMNS + game_columns).astype(numbers)
    updates = pd.DataFrame(update_rows, columns=SESSION_COLUMNS + update_columns).astype(
        dict.fromkeys(UpdateRow._fields[2:], float) | {"position": int, "analysed": bool}
    )
    void = games.outcome == "void"
    return Results(
        cohort, settings, _measured(games[~void], updates, settings), games[void], updates
    )


def _measured(
    games: pd.DataFrame, updates: pd.DataFrame, settings: dict[str, Condition]
) -> pd.DataFrame:
    games = games.astype(dict.fromkeys(["reward", "score", "duration_s", "distance_m"], float))
    max_steps = games.session.map({name: s.task.max_steps for name, s in settings.items()})
    # In the plan's order, each game comes after all the idle time that it had to wait for.
    timeline = pd.concat([games[["session", "position"]], updates], keys=["game", "update"])
    timeline = timeline.sort_values("position", kind="stable").fillna({"idle_s": 0.0})
    idle_so_far_s = timeline.groupby("session").idle_s.cumsum()
    return games.assign(
        won=games.outcome == "win",
        wins_percent=100.0 * (games.outcome == "win"),
        normalised_distance=games.distance_m * games.steps / max_steps.astype(float),
        play_so_far_s=games.groupby("session").duration_s.cumsum(),
        idle_so_far_s=idle_so_far_s.drop("update", level=0, errors="ignore").droplevel(0),
    )


def _settings(cohort: Cohort) -> dict[str, Condition]:
    known: dict[str, Condition] = {}
    settings = {}
    for session in cohort.sessions:
        text = json.dumps(session.info.settings)
        try:
            known[text] = settings[session.name] = known.get(text) or stored_condition(session.info)
        except ValidationError as error:
            problem = error.errors()[0]
            where = ".".join(map(str, problem["loc"]))
            cause = problem.get("ctx", {}).get("error", problem["msg"])
            raise UserError(
                f"Cannot read the settings of the session in {session.folder}: {where}: {cause}"
            ) from error
    return settings
