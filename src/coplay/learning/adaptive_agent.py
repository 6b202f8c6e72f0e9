"""Discrete SAC that learns mostly from games it imagines, after every game it really plays."""

import math
from collections import deque

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from coplay.errors import UserError
from coplay.learning.adaptive import AdaptiveSettings
from coplay.learning.adaptive_imagination import GAME_STEPS, Choices, Imagination, look_ahead
from coplay.learning.adaptive_plant import Column, Table
from coplay.learning.agent import Arrays, Experience, Lesson
from coplay.learning.layout import LAYERS
from coplay.learning.sac_agent import SacAgent
from coplay.learning.scaling import Scaling
from coplay.tasks.task import Task

_UPDATES_PER_ROUND = 750
_MOST_ACTORS_AVERAGED = 16
_LEAST_GAMES = 64
_LARGEST_REWARD = 0.3  # Keeps values near 1, which small networks fit soonest.
_OWN = "adaptive."


class AdaptiveAgent(SacAgent):
    """The models are fitted anew for each lesson, so the networks are all there is to save."""

    settings: AdaptiveSettings

    def __init__(
        self, settings: AdaptiveSettings, task: Task, choice_count: int, seed: int
    ) -> None:
        super().__init__(settings, task, choice_count, seed)
        self._task = task
        self._played: Experience | None = None
        rewards = [task.reward(task.at_rest(task.goal), True, False)]
        rewards += [task.reward(task.at_rest(start), False, False) for start in task.starts]
        self._reward_unit = max(map(abs, rewards)) or 1.0

    def remember(self, experience: Experience, demonstration: bool = False) -> None:
        guided = experience._replace(
            rewards=self._guided(experience.rewards, experience.next_states)
        )
        if demonstration:
            super().remember(guided, demonstration)
            return
        parts = [guided] if self._played is None else [self._played, guided]
        self._played = Experience._make(
            np.concatenate(column)[-self.settings.recent_steps :]
            for column in zip(*parts, strict=True)
        )

    def learn(self, lesson: Lesson) -> dict[str, float]:
        """Imagining and updating take turns, so that the imagined games follow the policy."""
        if self._played is None:
            raise UserError("The adaptive agent has no game to learn from")
        self.buffer.clear()
        super().remember(self._played)
        rounds = max(1, round(lesson.updates / _UPDATES_PER_ROUND))
        counts = np.diff(np.linspace(0, lesson.updates, rounds + 1).round().astype(int))
        reports = []
        actors: deque[Arrays] = deque(maxlen=min(math.ceil(rounds / 2), _MOST_ACTORS_AVERAGED))
        # More threads would take the arm's cores, and could change the last digits.
        with threadpool_limits(1, "blas"):
            imagination = Imagination(
                self.settings, self._task, self.sac.action_count, self._played
            )
            for count in counts.tolist():
                if steps := count * self.settings.imagined_steps_per_update:
                    self._imagine(imagination, steps, lesson.rng)
                reports.append(super().learn(lesson._replace(updates=count)))
                actors.append(self._actor())
        # Learning this fast leaves the actor jittering about a good one, which the mean finds.
        actor = {name: np.mean([each[name] for each in actors], axis=0) for name in actors[0]}
        self.sac.restore(self.sac.state() | actor)
        means = {name: float(np.mean([report[name] for report in reports])) for name in reports[0]}
        return means | {"temperature": self.sac.temperature}

    def state(self) -> Arrays:
        return {_saved_name(name): array for name, array in super().state().items()}

    def restore(self, state: Arrays) -> None:
        """An actor that was saved with another scaling is converted to this agent's."""
        arrays = {name.removeprefix(_OWN): array for name, array in state.items()}
        self.sac.restore(arrays)
        saved, own = Scaling.from_state(state), self.scaling
        if not np.array_equal(saved, own):
            weights, biases = arrays["actor.first.weight"], arrays["actor.first.bias"]
            arrays["actor.first.weight"] = weights * own.half_range / saved.half_range
            arrays["actor.first.bias"] = biases + weights @ saved(own.centre)
            self.sac.restore(arrays)

    def _actor(self) -> Arrays:
        return {name: each for name, each in self.sac.state().items() if name.startswith("actor.")}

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
        reached, won = np.concatenate(games.next_states), games.won.ravel()
        rewards = self._guided(self._task.reward(reached.T, won, np.zeros_like(won)), reached)
        returns, ends, terminals = look_ahead(
            games,
            rewards.reshape(games.won.shape),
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

    def _guided(self, rewards: Column, next_states: Table) -> Column:
        guidance = self.settings.guidance * self._task.potential(next_states.T)
        guided: Column = _LARGEST_REWARD * (rewards / self._reward_unit + guidance)
        return guided


def _saved_name(name: str) -> str:
    """Its values have their own units, so a warm start shares only the actor with other kinds."""
    return name if name.startswith(("actor.", "scaling.")) else _OWN + name
