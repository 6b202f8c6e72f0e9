"""Discrete SAC that learns mostly from games it imagines, after every game it really plays."""

import math
from collections import deque

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from coplay.errors import UserError
from coplay.learning.adaptive import AdaptiveSettings
from coplay.learning.adaptive_imagination import (
    GAME_STEPS,
    Choices,
    Imagination,
    actions_in,
    look_ahead,
)
from coplay.learning.adaptive_plant import Column, Table
from coplay.learning.agent import Arrays, Experience, Lesson, actions_of
from coplay.learning.layout import LAYERS
from coplay.learning.policy import copy_state
from coplay.learning.sac_agent import SacAgent
from coplay.tasks.task import State, Task

_UPDATES_PER_ROUND = 750
_MOST_ACTORS_AVERAGED = 16
_COLLAPSED_NATS = 0.03
_SOFTENING = 0.01
_LEAST_GAMES = 64
_LARGEST_REWARD = 0.3  # Keeps values near 1, which small networks fit soonest.
_OWN = "adaptive."


class AdaptiveAgent(SacAgent):
    """The models are fitted anew for each lesson. Only the lag is kept from them, for acting."""

    settings: AdaptiveSettings

    def __init__(
        self, settings: AdaptiveSettings, task: Task, choice_count: int, seed: int
    ) -> None:
        super().__init__(settings, task, choice_count, seed)
        self._task = task
        self._played: Experience | None = None
        self._shown: list[Experience] = []
        self._has_learned = False
        self._lag = np.zeros(len(task.state_names))
        self._game_rng: np.random.Generator | None = None
        self._last_action = 0
        rewards = [task.reward(task.at_rest(task.goal), True, False)]
        rewards += [task.reward(task.at_rest(start), False, False) for start in task.starts]
        self._reward_unit = max(map(abs, rewards)) or 1.0

    def act(self, state: State, rng: np.random.Generator, training: bool) -> int:
        """It acts on the velocity that its last action will bring, or it would overcorrect."""
        if rng is not self._game_rng:  # Each game brings its own.
            self._game_rng, self._last_action = rng, 0
        seen = tuple(state + self._lag * self._last_action)
        if training and not self._has_learned:  # It has yet to find out what its actions do.
            choice = self.sac.act(self.scaling(seen), rng)
        else:
            choice = super().act(seen, rng, training)
        self._last_action, _ = actions_of(choice, self.sac.action_count)
        return choice

    def remember(self, experience: Experience, demonstration: bool = False) -> None:
        if demonstration:
            self._shown.append(experience)
            return
        parts = [experience] if self._played is None else [self._played, experience]
        self._played = Experience._make(
            np.concatenate(column)[-self.settings.recent_steps :]
            for column in zip(*parts, strict=True)
        )

    def learn(self, lesson: Lesson) -> dict[str, float]:
        if self._played is None:
            raise UserError("The adaptive agent has no game to learn from")
        # More threads would take the arm's cores, and could change the last digits.
        with threadpool_limits(1, "blas"):
            imagination = Imagination(
                self.settings, self._task, self.sac.action_count, self._played
            )
            self._lag = imagination.plant.lag()
            self.buffer.clear()
            self.demonstrations.clear()
            super().remember(self._as_seen(self._played, imagination))
            for shown in self._shown:
                super().remember(self._as_seen(shown, imagination), demonstration=True)
            report = self._practise(imagination, lesson)
        self._has_learned = True
        return report

    def state(self) -> Arrays:
        arrays = super().state() | {"lag": self._lag.copy()}
        return {_saved_name(name): array for name, array in arrays.items()}

    def restore(self, state: Arrays) -> None:
        arrays = {name.removeprefix(_OWN): array for name, array in state.items()}
        super().restore(arrays)
        copy_state(arrays, {"lag": self._lag})
        self._has_learned = bool(arrays["step"])

    def _practise(self, imagination: Imagination, lesson: Lesson) -> dict[str, float]:
        """Imagining and updating take turns, so that the imagined games follow the policy."""
        rounds = max(1, round(lesson.updates / _UPDATES_PER_ROUND))
        counts = np.diff(np.linspace(0, lesson.updates, rounds + 1).round().astype(int))
        reports = []
        actors: deque[Arrays] = deque(maxlen=min(math.ceil(rounds / 2), _MOST_ACTORS_AVERAGED))
        for count in counts.tolist():
            if steps := count * self.settings.imagined_steps_per_update:
                self._imagine(imagination, steps, lesson.rng)
            reports.append(super().learn(lesson._replace(updates=count)))
            if reports[-1]["entropy_nats"] < _COLLAPSED_NATS:
                self._soften_actor()
            actors.append(self._actor())
        # Learning this fast leaves the actor jittering about a good one, which the mean finds.
        actor = {name: np.mean([each[name] for each in actors], axis=0) for name in actors[0]}
        self.sac.restore(self.sac.state() | actor)
        means = {name: float(np.mean([report[name] for report in reports])) for name in reports[0]}
        return means | {"temperature": self.sac.temperature}

    def _soften_actor(self) -> None:
        """A softmax that is sure everywhere has no gradient, and would stay wrong for good.

        Smaller logits bring the gradient back, and leave the likeliest actions as they were.
        """
        state = self.sac.state()
        for name in "actor.head.weight", "actor.head.bias":
            state[name] *= _SOFTENING
        self.sac.restore(state)

    def _imagine(self, imagination: Imagination, steps: int, rng: np.random.Generator) -> None:
        actor = self._actor()

        def policy(states: Table) -> Choices:
            values = self.scaling(states).astype(np.float32)
            for layer in LAYERS:
                logits = values @ actor[f"actor.{layer}.weight"].T + actor[f"actor.{layer}.bias"]
                values = np.maximum(logits, 0)
            choices: Choices = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
            return choices

        games = imagination.play(max(_LEAST_GAMES, math.ceil(steps / GAME_STEPS)), policy, rng)
        reached, won = np.concatenate(games.reached), games.won.ravel()
        rewards = self._task.reward(reached.T, won, np.zeros_like(won))
        returns, ends, terminals = look_ahead(
            games,
            self._guided(rewards, imagination.potential(reached)).reshape(games.won.shape),
            self.settings.discount,
            self.settings.return_steps,
        )
        unfinished = games.won.cumsum(axis=0) == games.won
        self.buffer.add(
            self.scaling(games.states[unfinished]),
            games.choices[unfinished],
            returns[unfinished],
            self.scaling(ends[unfinished]),
            terminals[unfinished],
        )

    def _actor(self) -> Arrays:
        return {name: each for name, each in self.sac.state().items() if name.startswith("actor.")}

    def _as_seen(self, real: Experience, imagination: Imagination) -> Experience:
        """Real steps in the terms of imagined ones."""
        actions, earlier = actions_in(real)
        return real._replace(
            states=real.states + self._lag * earlier[:, :1],
            rewards=self._guided(real.rewards, imagination.potential(real.next_states)),
            next_states=real.next_states + self._lag * actions[:, :1],
        )

    def _guided(self, rewards: Column, potentials: Column) -> Column:
        guidance = self.settings.guidance * potentials
        guided: Column = _LARGEST_REWARD * (rewards / self._reward_unit + guidance)
        return guided


def _saved_name(name: str) -> str:
    """Its values have their own units, so a warm start shares only the actor with other kinds."""
    return name if name.startswith(("actor.", "scaling.")) else _OWN + name
