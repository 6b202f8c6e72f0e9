"""The one loop that walks a session's plan, against any world."""

import bisect
import math
import statistics
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from coplay.study.learner import Learner
from coplay.study.plan import Activity, Game, Questions, Training, make_plan
from coplay.study.records import AnswerRow, GameRecord, GameRow, Outcome, Step, UpdateRow, now
from coplay.study.session import stored_condition
from coplay.study.store import Store, StoreUnwritable
from coplay.study.streams import Streams
from coplay.study.world import GameVoided, LastGameVoided, World


class Runner:
    def __init__(self, store: Store, world: World) -> None:
        self._store = store
        self._world = world
        self._condition = stored_condition(store.info)
        self._streams = Streams(self._condition, store.info.seed)
        self.plan = make_plan(self._condition, store.info.seed)
        self._form_positions = [
            n for n, step in enumerate(self.plan) if isinstance(step, Questions)
        ]
        self.learner = Learner(self._condition, store)

    def run(self) -> None:
        """Play from wherever the store has got to, to the end."""
        for _ in self.activities():
            pass

    def activities(self) -> Iterator[Activity]:
        """Like `run`, but yields each activity just before it begins."""
        while not self._store.finished:
            activity = self.plan[self._store.position]
            yield activity
            try:
                match activity:
                    case Game():
                        self._play(activity)
                    case Training():
                        self._train(activity)
                    case Questions():
                        self._ask(activity)
            except LastGameVoided as voided:
                self._write(partial(self._store.void_last_game, str(voided)))
                self._forget_what_is_not_stored()

    def _play(self, game: Game) -> None:
        rules, learner = game.rules, self.learner
        training = game.phase == "train"
        online_updates = self._condition.updates.online_per_step if training else 0
        policy_rng = self._streams("policy", game.number)
        replay_rng = self._replay_rng()
        agent_hash = learner.saved.hash
        steps: list[Step] = []
        updates: list[UpdateRow] = []
        outcome: Outcome | None = None
        void_reason = ""

        state = self._world.reset(game)
        try:
            while outcome is None:
                agent_action, human_action, source = learner.act(game, state, policy_rng)
                sample = self._world.step(agent_action, human_action)
                won = bool(rules.is_won(sample.state))
                timed_out = not won and len(steps) + 1 == rules.max_steps
                outcome = "win" if won else "loss" if timed_out else None
                reward = float(rules.reward(sample.state, won, timed_out))
                steps.append(
                    Step(
                        time_s=sample.time_s,
                        agent_action=sample.agent_action,
                        human_action=sample.human_action,
                        human_mean=sample.human_mean,
                        source=source,
                        reward=reward,
                        shaped_reward=reward + learner.shaping(state, sample.state, won, timed_out),
                        state=state,
                        next_state=sample.state,
                    )
                )
                if online_updates:
                    learner.remember(steps[-1:], outcome)
                    updates.append(learner.learn(game.block, online_updates, replay_rng))
                state = sample.state
        except GameVoided as voided:
            outcome, void_reason = "void", str(voided)
        finally:
            trace = self._world.stop()

        row = _summarise(game, steps, outcome)._replace(
            agent_hash=agent_hash, flags=void_reason or trace.flags
        )
        record = GameRecord(row, steps, trace.keys)
        self._write(partial(self._store.commit, learner.saved, record, _as_online(updates)))
        if outcome == "void" and updates:
            self._forget_what_is_not_stored()
        elif outcome != "void" and training and not online_updates:
            learner.remember(steps, outcome)
        self._world.announce(row)

    def _train(self, training: Training) -> None:
        position = self._store.position
        rng = self._replay_rng()
        if training.break_s is None:
            for upcoming in self.plan[position + 1 : position + 2]:
                if isinstance(upcoming, Game):
                    self._world.prepare(upcoming)
            row = self.learner.learn(training.block, training.updates, rng)
            row = row._replace(idle_s=max(0.0, row.duration_s - self._condition.display.result_s))
        else:
            with self._world.hold(training.break_s):
                row = self.learner.learn(training.block, training.updates, rng)
            row = row._replace(idle_s=max(training.break_s, row.duration_s))
        self._write(partial(self._store.commit, self.learner.saved, updates=row))

    def _replay_rng(self) -> np.random.Generator:
        """Forms are not counted, so that adding one changes nothing that is learned."""
        position = self._store.position
        return self._streams("replay", position - bisect.bisect(self._form_positions, position))

    def _ask(self, questions: Questions) -> None:
        answers = self._world.ask(questions.form)
        rows = [AnswerRow(questions.name, questions.occasion, *pair) for pair in answers.items()]
        self._write(partial(self._store.commit, self.learner.saved, answers=rows))

    def _write(self, transaction: Callable[[], None]) -> None:
        """A full disk loses nothing: what was played waits in memory until there is room."""
        while True:
            try:
                return transaction()
            except StoreUnwritable as problem:
                self._world.wait_for_operator(str(problem))

    def _forget_what_is_not_stored(self) -> None:
        self.learner = Learner(self._condition, self._store)


def _summarise(game: Game, steps: list[Step], outcome: Outcome) -> GameRow:
    reward = math.fsum(step.reward for step in steps)
    return GameRow(
        game=game.number,
        block=game.block,
        phase=game.phase,
        outcome=outcome,
        steps=len(steps),
        reward=reward,
        score=game.rules.score(len(steps), reward),
        duration_s=steps[-1].time_s if steps else 0.0,
        distance_m=math.fsum(math.dist(step.state[:2], step.next_state[:2]) for step in steps),
        players=game.players,
        ended_at=now(),
    )


def _as_online(updates: list[UpdateRow]) -> UpdateRow | None:
    """A game's online updates as one row, with mean losses and the last temperature."""
    if not updates:
        return None

    def mean(column: str) -> float | None:
        values = [getattr(row, column) for row in updates]
        return None if None in values else statistics.fmean(values)

    return updates[-1]._replace(
        kind="online",
        count=sum(row.count for row in updates),
        duration_s=sum(row.duration_s for row in updates),
        critic_loss=mean("critic_loss"),
        actor_loss=mean("actor_loss"),
        entropy_nats=mean("entropy_nats"),
    )
