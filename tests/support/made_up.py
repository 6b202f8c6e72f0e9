"""Sessions with results that a test chooses, written through the real store without playing."""

import math

from coplay.study.plan import Game, Training, make_plan
from coplay.study.records import AnswerRow, GameRecord, GameRow, KeyChange, Step, UpdateRow, now
from coplay.study.session import Setup
from coplay.study.store import Store
from coplay.study.study_file import load_study

SHORT = {
    "protocol.practice_games": "2",
    "protocol.baseline_games": "2",
    "protocol.rounds": "2",
    "protocol.training_games": "2",
    "protocol.test_games": "2",
    "protocol.before": "[]",
    "protocol.after": "[]",
    "updates.offline": "200",
}


def short_setup(condition="a", study="thesis", settings=None):
    """A shipped study cut down to 12 games, under a condition's name of the test's choice."""
    loaded = load_study(study, SHORT | (settings or {}))
    return Setup(loaded.name, condition, next(iter(loaded.conditions.values())))


def straight_game(game, step_count, outcome=None):
    """A straight line from the start to the goal, won unless it takes every step."""
    task = game.rules
    step_count = min(step_count, task.max_steps)
    outcome = outcome or ("win" if step_count < task.max_steps else "loss")
    states = [
        task.at_rest(
            [a + (b - a) * n / step_count for a, b in zip(game.start, task.goal, strict=True)]
        )
        for n in range(step_count + 1)
    ]
    rewards = [-1.0] * (step_count - 1) + [10.0 if outcome == "win" else -1.0]
    source = "random" if game.random_agent else "own"
    steps = [
        Step((n + 1) * task.step_s, 1, -1, -1.0, source, reward, reward, states[n], states[n + 1])
        for n, reward in enumerate(rewards)
    ]
    row = GameRow(
        *(game.number, game.block, game.phase, outcome, step_count, sum(rewards)),
        score=task.score(step_count, sum(rewards)),
        duration_s=step_count * task.step_s,
        distance_m=math.dist(game.start, task.goal),
        players=game.players,
        ended_at=now(),
    )
    return GameRecord(row, steps, [KeyChange(0.1, -1)])


def write_session(
    folder,
    setup,
    steps_of=lambda game: 5,
    *,
    seed=1,
    simulated=False,
    robot="ur3",
    stop_after=None,
    void_games=(),
    answers=None,
    step_logs=True,
):
    """Each of `void_games` is first played void for 3 steps. `answers` are by form and item."""
    origin = "simulated" if simulated else "live"
    info = setup.describe(folder.name, seed, origin=origin, robot=robot, simulated=simulated)
    with Store.create(folder, info) as store:
        store.connection.execute("PRAGMA synchronous = OFF")
        for activity in make_plan(setup.condition, seed)[:stop_after]:
            if isinstance(activity, Game):
                if activity.number in void_games:
                    void = straight_game(activity, 3, "void")
                    store.commit(game=void._replace(row=void.row._replace(flags="Maria sneezed")))
                game = straight_game(activity, steps_of(activity))
                store.commit(game=game if step_logs else game._replace(steps=[], keys=[]))
            elif isinstance(activity, Training):
                costs = (activity.updates, 0.5, activity.break_s or 0.0)
                store.commit(updates=UpdateRow(activity.block, "offline", *costs, 2, -1, 0.6, 0.3))
            else:
                given = (answers or {}).get(activity.name, {}).items()
                store.commit(
                    answers=[AnswerRow(activity.name, activity.occasion, *a) for a in given]
                )
    return folder


FEELINGS = {
    "protocol.after": "[feelings]",
    "forms.feelings": """
        title: <b>Feelings</b> $\\oops$
        items:
          - {id: smooth, text: It went smoothly, points: 5}
          - {id: fight, text: We fought, points: 5, reversed: true}
          - {id: hand, text: Which hand, kind: choice, choices: [left, "=right"]}
          - {id: more, text: Anything else, kind: text}
    """,
}
