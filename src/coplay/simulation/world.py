"""The world in process: the task's plant and a simulated partner, as fast as they compute."""

from contextlib import AbstractContextManager, nullcontext

from coplay.errors import UserError
from coplay.simulation.partner import Population, Reaction, draw_partner
from coplay.study.forms import Answers, Form
from coplay.study.plan import Game
from coplay.study.records import GameRow, KeyChange
from coplay.study.streams import Streams
from coplay.study.world import Sample, Trace
from coplay.tasks.task import State


class SimulatedWorld:
    def __init__(self, streams: Streams, population: Population | None = None) -> None:
        task = streams.condition.task
        self._streams = streams
        self._partner = draw_partner(streams, population)
        self._plant = task.plant()
        self._tick_s = task.tick_s
        self._ticks = task.ticks_per_step

    def prepare(self, game: Game) -> None:
        """A simulated plant is at the start in no time."""

    def reset(self, game: Game) -> State:
        self._state = game.rules.at_rest(game.start)
        self._plant.reset(self._state)
        self._partner.begin(game, self._streams("partner", game.number))
        self._pressed = Reaction(0.0, 0, 0)
        self._keys: list[KeyChange] = []
        self._played_ticks = 0
        return self._state

    def step(self, agent: int | None, human: int | None = None) -> Sample:
        ticks, old = self._ticks, self._pressed
        new = self._partner.react(self._state) if human is None else Reaction(0.0, human)
        # The old keys stay in force until the partner has reacted.
        early = min(int(new.after_s / self._tick_s), ticks - 1)
        if early:
            self._plant.advance(
                early, old.agent_action if agent is None else agent, old.human_action
            )
        agent = new.agent_action if agent is None else agent
        self._state = self._plant.advance(ticks - early, agent, new.human_action)

        if new.human_action != old.human_action:
            changed_s = (self._played_ticks + early) * self._tick_s
            self._keys.append(KeyChange(changed_s, new.human_action))
        self._pressed = new
        self._played_ticks += ticks
        human_mean = (early * old.human_action + (ticks - early) * new.human_action) / ticks
        time_s = self._played_ticks * self._tick_s
        return Sample(self._state, time_s, agent, new.human_action, human_mean)

    def stop(self) -> Trace:
        return Trace(self._keys)

    def announce(self, result: GameRow) -> None:
        """Simulated partners take no notice of their score."""

    def hold(self, break_s: float) -> AbstractContextManager[None]:
        return nullcontext()

    def ask(self, form: Form) -> Answers:
        """Simulated partners have no opinions, and none are made up for them."""
        return {}

    def wait_for_operator(self, problem: str) -> None:
        raise UserError(problem)
