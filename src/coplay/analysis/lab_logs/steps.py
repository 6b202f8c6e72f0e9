"""The step logs, `rl_data.csv` and `rl_test_data.csv`."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from coplay.analysis.spreadsheet import BadRow, Row, read_rows
from coplay.study.records import GameRecord, GameRow, KeyChange, Step
from coplay.tasks.reach import Reach
from coplay.tasks.task import State

COLUMNS = (
    "human_action",
    "agent_action",
    *(
        f"ee_{q}_{axis}_{when}"
        for when in ("prev", "next")
        for q in ("pos", "vel")
        for axis in "xy"
    ),
)
AGENT_ACTIONS = {0.0: 0, 1.0: 1, 2.0: -1}
NEAR_WALL_M = 0.005
AT_REST_M_S = 0.004


class LoggedStep(NamedTuple):
    human_acceleration_m_s2: float
    """In force at the end of the step."""
    agent_action: int
    state: State
    next_state: State


def read_runs(path: Path, damage: list[str]) -> list[list[LoggedStep]]:
    """The steps of each game. A row of zeros ends one."""
    runs: list[list[LoggedStep]] = [[]]
    problems = []
    for row in read_rows(path, COLUMNS):
        try:
            step = _logged_step(row)
        except BadRow as problem:
            problems.append(problem)
            continue
        if any(step.state):
            runs[-1].append(step)
        else:
            runs.append([])
    if problems:
        damage.append(f"{path.name} has {len(problems)} unreadable rows, from {problems[0]}")
    return runs if runs[-1] else runs[:-1]


def match_runs(
    games: Sequence[GameRow | None], runs: Sequence[list[LoggedStep]]
) -> list[int | None]:
    """For each game, the place of the run that adds up to its own length and distance."""
    if len(games) == len(runs):
        return [
            place if game and len(run) == game.steps and _covers(run, game.distance_m) else None
            for place, (game, run) in enumerate(zip(games, runs, strict=True))
        ]
    # Rows are lost, so order proves nothing, and only the exact distance will do.
    places = {(len(run), round(_distance_m(run), 5)): place for place, run in enumerate(runs)}
    return [places.get((g.steps, round(g.distance_m, 5))) if g else None for g in games]


def with_steps(game: GameRow, run: list[LoggedStep], task: Reach) -> GameRecord:
    steps: list[Step] = []
    keys: list[KeyChange] = []
    old_key = 0
    for index, logged in enumerate(run):
        key = (logged.human_acceleration_m_s2 > 0) - (logged.human_acceleration_m_s2 < 0)
        after_s = 0.0
        if key != old_key:
            pressed_in_countdown = index == 0 and abs(logged.state[3]) > AT_REST_M_S
            after_s = 0.0 if pressed_in_countdown else _changed_after_s(logged, old_key, key, task)
            keys.append(KeyChange(index * task.step_s + after_s, key))
        won = index + 1 == len(run) and game.outcome == "win"
        reward = task.win_reward if won else task.step_reward
        steps.append(
            Step(
                time_s=(index + 1) * task.step_s,
                agent_action=logged.agent_action,
                human_action=key,
                human_mean=key + (old_key - key) * after_s / task.step_s,
                source="unknown",
                reward=reward,
                shaped_reward=reward,
                state=logged.state,
                next_state=logged.next_state,
            )
        )
        old_key = key
    unusual = {abs(s.human_acceleration_m_s2) for s in run} - {0, task.human_acceleration_m_s2}
    flags = f"the person's acceleration was {max(unusual):g} m/s²" if unusual else ""
    return GameRecord(game._replace(flags=flags), steps, keys)


def _logged_step(row: Row) -> LoggedStep:
    human, agent, *states = map(row.number, COLUMNS)
    if agent not in AGENT_ACTIONS:
        raise BadRow(f"line {row.line}: agent_action must be 0, 1 or 2; found {agent:g}")
    if max(map(abs, (human, *states))) > 1:
        raise BadRow(f"line {row.line}: a value is beyond the arm's range, in metres and seconds")
    return LoggedStep(round(human, 4), AGENT_ACTIONS[agent], tuple(states[:4]), tuple(states[4:]))


def _distance_m(run: list[LoggedStep]) -> float:
    return math.fsum(math.dist(step.state[:2], step.next_state[:2]) for step in run)


def _covers(run: list[LoggedStep], distance_m: float) -> bool:
    # Loose enough for positions that a spreadsheet has rounded to millimetres.
    return math.isclose(_distance_m(run), distance_m, rel_tol=0.03, abs_tol=0.005)


def _changed_after_s(step: LoggedStep, old_key: int, new_key: int, task: Reach) -> float:
    """The logs do not say when in a step a key was pressed, but the change of speed does."""
    low_m, high_m = task.workspace.y_min_m + NEAR_WALL_M, task.workspace.y_max_m - NEAR_WALL_M
    if not all(low_m < state[1] < high_m for state in (step.state, step.next_state)):
        return task.step_s / 2
    pushed_s = (step.next_state[3] - step.state[3]) / task.human_acceleration_m_s2
    after_s = (pushed_s - new_key * task.step_s) / (old_key - new_key) - task.lag_s
    return min(max(after_s, 0.0), task.step_s - task.tick_s)
