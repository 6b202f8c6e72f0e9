"""The agent together with its transfer methods: who acts, and what is learned."""

import time

import numpy as np

from coplay.errors import UserError
from coplay.learning.agent import Agent, Lesson, actions_of
from coplay.study.condition import Condition
from coplay.study.experience import experience_of, training_experience
from coplay.study.packing import content_hash, pack, unpack
from coplay.study.plan import Game
from coplay.study.records import Outcome, Source, Step, UpdateRow
from coplay.study.store import Packed, Store
from coplay.study.streams import Streams
from coplay.tasks.task import State


class Learner:
    """Built from the store alone, so that starting, resuming and undoing a game are one thing."""

    def __init__(self, condition: Condition, store: Store) -> None:
        task = condition.task
        self._choice_count = condition.choice_count
        self._hooks = [
            method.hooks(task, condition.agent, unpack(packed))
            for method, packed in zip(condition.transfer, store.inputs(), strict=True)
        ]
        seed = int(Streams(condition, store.info.seed)("weights").integers(2**31))
        self.agent: Agent = condition.agent.build(task, self._choice_count, seed)
        for hooks in self._hooks:
            hooks.seed(self.agent)
        for hooks in self._hooks:
            if (shown := hooks.demonstrations()) is not None:
                steps = shown.states, shown.next_states, shown.won, shown.timed_out
                shaping = list(map(self.shaping, *steps))
                self.agent.remember(shown._replace(rewards=shown.rewards + shaping), True)
        for experience in training_experience(store, self._choice_count):
            self.agent.remember(experience)
        if saved := store.latest_agent():
            self.agent.restore(unpack(saved))
            if content_hash(self.agent.state()) != saved.hash:
                raise UserError(f"The agent in {store.folder} did not restore to what was saved")
        self._saved: Packed | None = None

    @property
    def saved(self) -> Packed:
        """The agent that acts now."""
        if self._saved is None:
            self._saved = pack(self.agent.state())
        return self._saved

    def act(
        self, game: Game, state: State, rng: np.random.Generator
    ) -> tuple[int | None, int | None, Source]:
        """The actions for the agent's and the person's axis, None where keys decide, and whose."""
        if game.players == "person":
            return 0, None, "none"
        if game.players in ("solo", "pair"):
            return None, None, "person"
        choice, source = self._choose(game, state, rng)
        return *actions_of(choice, self._choice_count), source

    def _choose(self, game: Game, state: State, rng: np.random.Generator) -> tuple[int, Source]:
        training = game.phase == "train"
        if training:
            for hooks in self._hooks:
                if (choice := hooks.choose(state, game.earlier_training_games, rng)) is not None:
                    return choice, "expert"
        if game.random_agent:
            return int(rng.integers(self._choice_count)), "random"
        return self.agent.act(state, rng, training), "own"

    def shaping(self, state: State, next_state: State, won: bool, timed_out: bool) -> float:
        return sum(hooks.shape(state, next_state, won, timed_out) for hooks in self._hooks)

    def remember(self, steps: list[Step], outcome: Outcome | None) -> None:
        self.agent.remember(experience_of(steps, outcome, self._choice_count))

    def learn(self, block: int, updates: int, rng: np.random.Generator) -> UpdateRow:
        share = max((hooks.demonstration_share(block) for hooks in self._hooks), default=0.0)
        began_s = time.perf_counter()
        self._saved = None
        diagnostics = self.agent.learn(Lesson(updates, rng, share)) if updates else {}
        duration_s = time.perf_counter() - began_s
        stored = {name: diagnostics.get(name) for name in UpdateRow._field_defaults}
        return UpdateRow(block, "offline", updates, duration_s, 0.0, **stored)
