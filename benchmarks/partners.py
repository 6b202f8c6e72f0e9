"""Simulated partners beside real people who were left out of their fit.

It needs the lab's logs in $COPLAY_LAB_DATA. With `--figures DIR` it also draws the docs' pictures.
"""

import argparse
import math
import os
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coplay.analysis.lab_logs.importer import find_logs, import_log
from coplay.analysis.partner_fit import fit_population
from coplay.analysis.partner_fit_data import keys_of, read_person
from coplay.simulation.partner import Population
from coplay.simulation.world import SimulatedWorld
from coplay.study.condition import Condition
from coplay.study.plan import Game
from coplay.study.records import GameRow, KeyChange, Step
from coplay.study.session import stored_condition
from coplay.study.store import Store
from coplay.study.streams import Streams
from coplay.tasks.reach import Reach

FOLDS = 4
STAND_INS = 6
"""Partners drawn for each person who was left out."""
SETTLED_STEPS = 15

Figures = dict[str, float]


class Played(NamedTuple):
    game: Game
    won: bool
    duration_s: float
    keys: list[KeyChange]
    actions: list[int]
    states: list[tuple[float, ...]]


def recorded_games(folder: Path) -> list[Played]:
    def played(row: GameRow, keys: list[KeyChange], steps: list[Step]) -> Played:
        rules = task.for_practice() if row.phase == "practice" else task
        start = steps[0].state[:2] if steps else rules.starts[0]
        game = Game(row.game, row.phase, row.block, rules, start, row.players)
        actions, states = [s.human_action for s in steps], [s.state for s in steps]
        return Played(game, row.outcome == "win", row.duration_s, keys, actions, states)

    with Store(folder) as store:
        task = stored_condition(store.info).task
        return [played(row, keys_of(store, i), store.steps(i)) for i, row in store.games().items()]


def play(world: SimulatedWorld, game: Game, agent_actions: Sequence[int], to_win: bool) -> Played:
    states, actions, won = [world.reset(game)], [], False
    for agent_action in agent_actions:
        sample = world.step(agent_action)
        states.append(sample.state)
        actions.append(sample.human_action)
        if won := to_win and bool(game.rules.is_won(sample.state)):
            break
    return Played(game, won, sample.time_s, world.stop().keys, actions, states[:-1])


def actions_that_follow(real: Played) -> Iterator[int]:
    """Actions that keep the simulated agent's axis on the recorded path, which noise would lose."""
    rules = real.game.rules
    plant, probe, state = rules.plant(), rules.plant(), rules.at_rest(real.game.start)
    plant.reset(state)
    for x, _, vx, _ in [*real.states[1:], real.states[-1]]:
        misses = {}
        for action in (-1, 0, 1):
            probe.reset(state)
            reached = probe.advance(rules.ticks_per_step, action, 0)
            misses[action] = abs(reached[0] - x + 0.3 * (reached[2] - vx))
        action = min(misses, key=misses.get)
        state = plant.advance(rules.ticks_per_step, action, 0)
        yield action


def stand_in(real: list[Played], followed: list[list[int]], world: SimulatedWorld, seed: int):
    """One partner's figures, and their games beside the same agent's moves as the real person."""
    rng = np.random.default_rng(seed)
    if real[0].game.phase == "practice":
        games = [play(world, g.game, [0] * g.game.rules.max_steps, to_win=True) for g in real]
        return solo_figures(games), games
    rules = real[0].game.rules
    baseline = [
        play(
            world,
            Game(number, "test", 1, rules, rules.starts[rng.integers(4)]),
            rng.integers(-1, 2, rules.max_steps).tolist(),
            to_win=True,
        )
        for number in range(1, 11)
    ]
    games = [play(world, g.game, a, to_win=False) for g, a in zip(real, followed, strict=True) if a]
    return team_figures(baseline, games), games


def solo_figures(games: list[Played]) -> Figures:
    wins_s = [game.duration_s for game in games if game.won]
    return {
        "Familiarisation wins, of 7": len(wins_s),
        "Their median duration, s": np.median(wins_s) if wins_s else math.nan,
        "Delay of the first key, s": np.median([g.keys[0].time_s for g in games if g.keys]),
    }


def team_figures(baseline: list[Played], games: list[Played]) -> Figures:
    figures = {"Wins with a random agent, of 10": sum(game.won for game in baseline)}
    if not (games := [game for game in games if game.actions]):
        return figures
    actions = np.concatenate([game.actions for game in games])
    changes = sum(np.count_nonzero(np.diff(game.actions)) for game in games)
    early, late = on_target(games[:30]), on_target(games[-30:])
    return figures | {
        "Key changes a second": changes / (len(actions) * games[0].game.rules.step_s),
        "Steps spent coasting, %": 100 * np.mean(actions == 0),
        "On target, first 30 games, %": early,
        "On target, last 30 games, %": late,
    }


def on_target(games: list[Played]) -> float:
    """How often, once there has been time to get there, the person's axis would allow a win."""
    rules = games[0].game.rules
    _, y, _, vy = np.array([state for game in games for state in game.states[SETTLED_STEPS:]]).T
    return 100 * np.mean(rules.is_won((rules.goal[0], y, 0, vy)))


def world_with(task: Reach, population: Population, seed: int) -> SimulatedWorld:
    return SimulatedWorld(Streams(Condition(task=task), seed), population)


def cross_validate(sessions: list[Path]):
    people = [read_person(session) for session in sessions]
    # Sorted by kind, so that each fold leaves out as many of each.
    people.sort(key=lambda person: (len(person.choices) > 0, person.team_play_s > 0))
    real_figures, simulated_figures, examples = defaultdict(list), defaultdict(list), {}
    for fold in range(FOLDS):
        kept = [p for i, p in enumerate(people) if i % FOLDS != fold and len(p.choices)]
        population = fit_population(kept, "One fold")
        for place in range(fold, len(people), FOLDS):
            real = recorded_games(people[place].folder)
            alone = real[0].game.phase == "practice"
            followed = [list(actions_that_follow(game)) if game.states else [] for game in real]
            for name, value in (
                solo_figures(real) if alone else team_figures(real[:10], real)
            ).items():
                real_figures[name].append(value)
            for seed in range(place * STAND_INS, (place + 1) * STAND_INS):
                world = world_with(real[0].game.rules, population, seed)
                figures, games = stand_in(real, followed, world, seed)
                for name, value in figures.items():
                    simulated_figures[name].append(value)
                if any(followed):
                    examples.setdefault(people[place].folder.name, (real, games))
    return real_figures, simulated_figures, examples


def describe(values: list[float]) -> str:
    low, high = np.nanpercentile(values, [5, 95])
    mean, spread = np.nanmean(values), np.nanstd(values, ddof=1)
    return f"{mean:.3g} ± {spread:.2g} | {low:.2g} to {high:.2g} | {len(values)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figures", type=Path)
    folder = parser.parse_args().figures
    if "COPLAY_LAB_DATA" not in os.environ:
        print("Skipped: this needs the lab's logs in $COPLAY_LAB_DATA.")
        return
    with tempfile.TemporaryDirectory() as out:
        logs = find_logs([Path(os.environ["COPLAY_LAB_DATA"])])
        sessions = [import_log(log, Path(out)).folder for log in logs]
        participants = [session for session in sessions if session.name != "expert"]
        real, simulated, examples = cross_validate(participants)
    print("| For each person | Real, mean ± SD | 5 to 95% | n | Simulated | 5 to 95% | n |")
    print("| --- " * 7 + "|")
    for name in sorted(real, key=lambda name: name.startswith("On target")):
        print(f"| {name} | {describe(real[name])} | {describe(simulated[name])} |")
    if folder:
        from benchmarks.partners_figures import draw_paths, draw_spreads

        draw_spreads(real, simulated, folder / "partners-spread.png")
        draw_paths(examples, folder / "partners-paths.png")


if __name__ == "__main__":
    main()
