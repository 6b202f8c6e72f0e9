"""The agent and the store, called from Python, at the usual size and at ten times that."""

import sys
import tempfile
import timeit
from pathlib import Path

import numpy as np

from benchmarks.measuring import cost_of
from coplay.simulation.session import simulate_session
from coplay.study.learner import Learner
from coplay.study.records import GameRecord
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.study_file import load_study

FIRST_USE = {
    "Import and make an environment": "import gymnasium, coplay.simulation.environments;"
    "gymnasium.make('coplay/Reach-v0').reset()",
    "Import and build an agent": "from coplay.study.study_file import load_study;"
    "c = load_study('thesis').conditions['ppr']; c.agent.build(c.task, 3, 0)",
    "Import the store": "import coplay.study.store",
}


def seconds(action, repeats=1):
    return min(timeit.repeat(action, number=repeats, repeat=3)) / repeats


def session_costs(folder, rounds):
    overrides = {"protocol.rounds": str(rounds), "updates.offline": str(rounds)}
    setup = Setup.load(load_study("thesis", overrides), "no-transfer")
    simulate_session(setup, folder, seed=0)
    with Store(folder) as store:
        learner, games = Learner(setup.condition, store), store.games()
        longest = max(games, key=lambda game_id: games[game_id].steps)
        record = GameRecord(games[longest], store.steps(longest), [])
        state, rng = record.steps[0].state, np.random.default_rng(0)
        return {
            "Choose an action, scaling included": seconds(
                lambda: learner.agent.act(state, rng, True), 2000
            ),
            "Open a store": seconds(lambda: Store(folder).connection.close(), 20),
            "Read every step": seconds(lambda: [len(store.steps(i)) for i in games]),
            "Rebuild the agent, to resume": seconds(lambda: Learner(setup.condition, store)),
            "Commit a game, to the disk": seconds(lambda: store.commit(learner.saved, record), 10),
        }


def main():
    print("| From Python | 157 games | 1,417 games |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        usual, tenfold = (session_costs(Path(scratch, f"P{r}"), r) for r in (7, 70))
    for name in usual:
        print(f"| {name} | {usual[name] * 1e3:.3g} ms | {tenfold[name] * 1e3:.3g} ms |")
    for name, code in FIRST_USE.items():
        print(f"| {name} | {cost_of(sys.executable, '-c', code)} | |")


if __name__ == "__main__":
    main()
