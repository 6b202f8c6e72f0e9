"""/rl_control: the runner, against the live world."""

import json
import signal
import sys
import time
from pathlib import Path

import rosgraph
import rospy
from coplay_ros.msg import SessionStatus

from coplay.display.screen import Screen
from coplay.errors import UserError
from coplay.ros import graph
from coplay.ros.controls import Controls
from coplay.ros.live_world import LiveWorld
from coplay.ros.plant_link import PlantLink
from coplay.ros.readiness import Readiness
from coplay.ros.stage import Stage
from coplay.ros.waiting import SessionStopped, Waiter
from coplay.study.runner import Runner
from coplay.study.session import code_version, stored_condition
from coplay.study.store import Store, exclusive

STATUS_PERIOD_S = 0.25
MASTER_CHECK_PERIOD_S = 1.0
MASTER_SILENCE_LIMIT_S = 5.0
SIMULATED_ARMING_LIMIT_S = 60


class GameLoop:
    def __init__(self, store: Store) -> None:
        self._store = store
        condition = stored_condition(store.info)
        self._simulated_arm = rospy.get_param("/coplay/robot") == "sim" and condition.task.on_arm
        table = condition.display.table
        real_arm = condition.task.on_arm and not self._simulated_arm
        self._stage = Stage(
            Screen(
                stage="waiting",
                task=condition.task,
                presentation=condition.display,
                show_table=table == "shown" or (table == "auto" and not real_arm),
                simulated_partner=store.info.simulated,
            )
        )
        self._plant = PlantLink(agent_has_both_axes=condition.protocol.players == "agent")
        needs_focus = rospy.get_param("/coplay/partner") == "keyboard"
        self.controls = Controls(store.folder, self._plant.halt, needs_focus, condition.task.on_arm)
        readiness = Readiness(store.folder, self._plant, self._stage)
        self._waiter = Waiter(self.controls, readiness, self._stage, real_arm)
        self._world = LiveWorld(
            condition, self._plant, self._stage, self.controls, readiness, self._waiter
        )
        self._master_heard_s = time.monotonic()
        self._status = graph.publisher(graph.SESSION_STATUS, SessionStatus, latch=True)
        self._progress: dict[str, object] = {}
        self._note_progress("Starting")
        graph.repeat(self._publish_status, STATUS_PERIOD_S)
        graph.repeat(self._ping_master, MASTER_CHECK_PERIOD_S)
        graph.repeat(self._watch_master, MASTER_CHECK_PERIOD_S)

    def run(self) -> None:
        self.controls.record("launch", f"coplay {code_version()}")
        runner = Runner(self._store, self._world)
        graph.start_heartbeat()
        if self._simulated_arm:
            self._arm()
        for activity in runner.activities():
            self._note_progress(str(activity))
        self._note_progress("Finished")
        self._world.say_goodbye()

    def _arm(self) -> None:
        """Only the simulated arm, and only once: after a fault, arming is the operator's."""
        waiter, deadline_s = self._waiter, time.monotonic() + SIMULATED_ARMING_LIMIT_S
        while not self._plant.arm_if_simulated() and time.monotonic() < deadline_s:
            waiter.until(waiter.check_stop, time.monotonic() + 0.1)

    def _note_progress(self, activity: str) -> None:
        info = self._store.info
        self._progress = {
            "study": info.study,
            "participant": info.participant,
            "simulated": info.simulated,
            "activity": activity,
            "game_count": info.game_count,
            "outcomes": self._store.outcome_counts(),
        }

    def _publish_status(self) -> None:
        status = self._progress | {
            "stage": self._stage.screen.stage,
            "problem": self._waiter.problem or self.controls.pause_in_play,
            "worst_lateness_s": self._world.worst_lateness_s,
        }
        graph.publish(self._status, SessionStatus(json=json.dumps(status)))

    def _ping_master(self) -> None:
        """This blocks if the master is frozen, so another thread judges the silence."""
        if rosgraph.is_master_online():
            self._master_heard_s = time.monotonic()

    def _watch_master(self) -> None:
        if time.monotonic() - self._master_heard_s > MASTER_SILENCE_LIMIT_S:
            self.controls.stop("The ROS master is gone, and the operator's commands with it.")


def main() -> None:
    # Signals are ours, so that a game in play is recorded as void before the node goes.
    rospy.init_node("rl_control", disable_signals=True)
    folder = Path(rospy.get_param("/coplay/session"))
    try:
        with exclusive(folder), Store(folder) as store:
            _play(store)
    except UserError as error:
        sys.exit(f"coplay: {error}")
    finally:
        rospy.signal_shutdown("The session is over")


def _play(store: Store) -> None:
    participant, arguments = store.info.participant, rospy.get_param("/coplay/arguments")
    loop = GameLoop(store)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: loop.controls.stop("The launch was stopped."))
    verb = "goes on" if store.position else "begins"
    print(f"coplay: {participant} {verb}, in {store.folder}", flush=True)
    try:
        loop.run()
    except SessionStopped as stopped:
        print(f"coplay: {stopped}", flush=True)
    finally:
        ending = (
            f"{participant} has finished. Next: coplay report '{store.folder.parent}' --out DIR"
            if store.finished
            else f"To go on: roslaunch coplay_ros experiment.launch {arguments}"
        )
        print(
            f"coplay: {ending}\ncoplay: roslaunch now stops the other nodes, and says so in red.",
            flush=True,
        )
