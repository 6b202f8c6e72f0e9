"""The world as the ROS graph: a real clock, a real window, and whatever moves."""

import contextlib
import statistics
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

from coplay_ros.msg import Score
from geometry_msgs.msg import Twist

from coplay.ros import graph
from coplay.ros.controls import Controls
from coplay.ros.plant_link import PlantLink, Reply
from coplay.ros.readiness import Readiness
from coplay.ros.stage import Stage
from coplay.ros.waiting import Interrupted, SessionStopped, Waiter
from coplay.study.condition import Condition
from coplay.study.forms import Answers, Form
from coplay.study.plan import Game
from coplay.study.records import GameRow, KeyChange
from coplay.study.world import GameVoided, Sample, Trace
from coplay.tasks.task import State

LATE_STEP_S = 0.05
"""A step that ends this late flags its game. One that is a whole step late voids it."""
WRITE_AGAIN_S = 1.0


class LiveWorld:
    def __init__(
        self,
        condition: Condition,
        plant: PlantLink,
        stage: Stage,
        controls: Controls,
        readiness: Readiness,
        waiter: Waiter,
    ) -> None:
        self._condition = condition
        self._plant, self._stage, self._controls = plant, stage, controls
        self._readiness = readiness
        self._waiter = waiter
        self.worst_lateness_s = 0.0
        self._scores = graph.publisher(graph.SCORE, Score)
        self._travel: Future[Reply] | None = None
        self._tried_after_stop = False
        self._result_ends_s = 0.0
        self._relays_second_axis = False
        graph.subscribe(graph.HUMAN_ACTION, Twist, self._on_keys)

    def prepare(self, game: Game) -> None:
        self._travel = None
        if not self._held_up:
            self._travel = self._plant.reset(game.rules.at_rest(game.start))
            if self._held_up:  # Its halt may have come just before the request.
                self._plant.halt()

    def reset(self, game: Game) -> State:
        while True:
            with contextlib.suppress(Interrupted):
                self._waiter.until_clear(self._waiter.check_between_games)
                self._go_to_start(game)
                self._count_down()
                state = graph.state_of(self._plant.state.message)
                self._game, self._steps, self._ticks, self._lateness_s = game, 0, 0, 0.0
                self._keys: list[KeyChange] = []
                self._plant.take_readings()
                self._play()
                return state

    def step(self, agent: int | None, human: int | None = None) -> Sample:
        rules = self._game.rules
        while True:
            self._relays_second_axis = agent is None
            self._plant.act(agent, human)
            deadline_s = self._began_s + (self._steps + 1) * rules.step_s
            try:
                self._waiter.until(self._check_in_play, deadline_s)
                break
            except Interrupted:
                self._sit_out_pause()
        now_s = time.monotonic()
        readings = self._plant.take_readings()
        if now_s - deadline_s > rules.step_s:
            raise GameVoided(f"The computer stalled for {now_s - deadline_s:.2f} s.")
        if not readings or not self._plant.state.message.playing:
            raise GameVoided("The game stopped moving.")
        self._steps += 1
        self._lateness_s = max(self._lateness_s, now_s - deadline_s)
        for tick in readings:
            if tick.human_action != (self._keys[-1].human_action if self._keys else 0):
                self._keys.append(KeyChange(self._ticks * rules.tick_s, tick.human_action))
            self._ticks += 1
        last = readings[-1]
        human_mean = statistics.fmean(tick.human_action for tick in readings)
        return Sample(
            graph.state_of(last),
            now_s - self._began_s,
            last.agent_action,
            last.human_action,
            human_mean,
        )

    def stop(self) -> Trace:
        self._relays_second_axis = False
        self._plant.halt()
        self.worst_lateness_s = max(self.worst_lateness_s, self._lateness_s)
        flags = []
        scaling = self._plant.status.message.lowest_speed_scaling
        if self._game.rules.on_arm and round(scaling, 2) < 1:
            flags.append(f"The speed slider was at {scaling:.0%}.")
        if self._lateness_s > LATE_STEP_S:
            flags.append(f"A step ended {self._lateness_s * 1e3:.0f} ms late.")
        return Trace(self._keys, " ".join(flags))

    def announce(self, result: GameRow) -> None:
        self._controls.game_in_play = None
        result_s = self._condition.display.result_s
        self._result_ends_s = time.monotonic() + result_s
        self._stage.show("result", result_s, outcome=result.outcome, score=result.score)
        screen = self._stage.screen
        graph.publish(self._scores, Score(result.outcome, result.score, screen.game, screen.games))
        detail = result.flags if result.outcome == "void" else f"score {result.score:g}"
        print(f"Game {result.game} ({result.phase}): {result.outcome}, {detail}", flush=True)

    @contextlib.contextmanager
    def hold(self, break_s: float) -> Iterator[None]:
        self._plant.set_training(True)
        # Training starts at once, behind the last game's result.
        delay_s = max(0.0, self._result_ends_s - time.monotonic())
        ends_s = time.monotonic() + delay_s + break_s
        timer = threading.Timer(delay_s, self._stage.show, ("break", break_s))
        timer.start()
        try:
            yield
            if break_s:
                self._waiter.until(self._waiter.check_between_games, ends_s)
        finally:
            timer.cancel()
            timer.join()
            self._plant.set_training(False)

    def ask(self, form: Form) -> Answers:
        if self._stage.screen.simulated_partner:
            return {}
        check = self._waiter.check_between_games
        self._waiter.until(check, self._result_ends_s)
        self._stage.show("form", form=form)
        self._waiter.until(check, done=lambda: self._stage.answers is not None)
        return self._stage.answers or {}

    def wait_for_operator(self, problem: str) -> None:
        if self._tried_after_stop:
            raise SessionStopped(f"{problem}. The last game or training could not be stored.")
        self._tried_after_stop = bool(self._controls.stop_reason)
        self._controls.pause("operator", f"{problem}. Mend that, then run `coplay go`.")
        self._waiter.show_pause(self._controls.pauses["operator"], "operator")
        time.sleep(WRITE_AGAIN_S)

    def say_goodbye(self) -> None:
        check = self._waiter.check_stop
        self._waiter.until(check, self._result_ends_s)
        self._stage.show("finished")
        self._waiter.until(check, time.monotonic() + 2 * self._condition.display.result_s)

    @property
    def _held_up(self) -> bool:
        controls = self._controls
        return bool(controls.stop_reason or controls.pauses or self._readiness.problem_before_play)

    def _go_to_start(self, game: Game) -> None:
        # An arrival may be out of date, and asking again costs nothing if the arm is still there.
        if self._travel is None or self._travel.done():
            self.prepare(game)
        arrival, self._travel = self._travel, None
        if arrival is None:
            raise Interrupted
        try:
            self._waiter.until(self._waiter.check_before_play, self._result_ends_s)
            self._stage.show("ready", **self._heading(game))
            self._waiter.until(self._waiter.check_before_play, done=arrival.done)
        finally:
            if not arrival.done():
                self._plant.halt()
        self._require(arrival.result())

    def _heading(self, game: Game) -> dict[str, Any]:
        protocol, practice = self._condition.protocol, game.phase == "practice"
        before = protocol.practice_games
        return {
            "task": game.rules,
            "players": game.players,
            "practice": practice,
            "game": game.number if practice else game.number - before,
            "games": before if practice else protocol.game_count - before,
        }

    def _count_down(self) -> None:
        countdown_s = self._condition.display.countdown_s
        self._stage.show("countdown", countdown_s)
        self._waiter.until(self._waiter.check_before_play, time.monotonic() + countdown_s)

    def _play(self, played_s: float = 0.0) -> None:
        self._require(self._plant.play())
        self._began_s = time.monotonic() - played_s
        self._controls.game_in_play = self._game.number
        rules = self._game.rules
        self._stage.show("playing", rules.max_steps * rules.step_s, played_s)

    def _require(self, reply: Reply) -> None:
        """A refusal is tried again, after a moment in which its cause can arrive and be shown."""
        if not reply.success:
            self._waiter.until(self._waiter.check_before_play, time.monotonic() + 0.5)
            print(f"coplay: trying again, after: {reply.message}", flush=True)
            raise Interrupted

    def _check_in_play(self) -> None:
        self._check_game_stands()
        pending = "space" if "space" in self._controls.pauses else None
        if self._game.rules.on_arm and pending != self._stage.screen.paused_by:
            self._stage.amend(paused_by=pending)
        if reason := self._controls.pause_in_play:
            # An arm cannot be frozen with its speed, so its game is played again.
            raise GameVoided(reason) if self._game.rules.on_arm else Interrupted()

    def _check_game_stands(self) -> None:
        controls = self._controls
        if (
            reason := controls.stop_reason
            or controls.void_reason
            or self._readiness.problem_in_play
        ):
            controls.void_reason = None
            raise GameVoided(reason)

    def _sit_out_pause(self) -> None:
        played_s = time.monotonic() - self._began_s
        self._plant.halt()
        self._waiter.until_clear(self._check_game_stands)
        try:
            self._play(played_s)
        except Interrupted as error:
            raise GameVoided("The game could not go on after its pause.") from error

    def _on_keys(self, keys: Any) -> None:
        if self._relays_second_axis:
            self._plant.act((keys.linear.y > 0) - (keys.linear.y < 0))
