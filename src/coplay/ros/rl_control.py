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
from coplay.ros.waiting import SessionStopped
from coplay.study.runner import Runner
from coplay.study.session import code_version, stored_condition
from coplay.study.store import Store, exclusive

STATUS_PERIOD_S = 0.25
MASTER_CHECK_PERIOD_S = 1.0
SIMULATED_ARMING_LIMIT_S = 60


class GameLoop:
    def __init__(self, store: Store) -> None:
        self._store = store
        condition = stored_condition(store.info)
        self._simulated_arm = rospy.get_param("/coplay/robot") == "sim" and condition.task.on_arm
        table = condition.display.table
        laser_shows_it = condition.task.on_arm and not self._simulated_arm
        self._stage = Stage(
            Screen(
                stage="waiting",
                task=condition.task,
                presentation=condition.display,
                show_table=table == "shown" or (table == "auto" and not laser_shows_it),
                simulated_partner=store.info.simulated,
            )
        )
        self._plant = PlantLink(agent_has_both_axes=condition.protocol.players == "agent")
        needs_focus = rospy.get_param("/coplay/partner") == "keyboard"
        self.controls = Controls(store.folder, self._plant.halt, needs_focus)
        readiness = Readiness(store.folder, self._plant, self._stage)
        self.world = LiveWorld(condition, self._plant, self._stage, self.controls, readiness)
        self._status = graph.publisher(graph.SESSION_STATUS, SessionStatus, latch=True)
        self._progress: dict[str, object] = {}
        self._note_progress("Starting")
        graph.repeat(self._publish_status, STATUS_PERIOD_S)
        graph.repeat(self._watch_master, MASTER_CHECK_PERIOD_S)

    def run(self) -> None:
        self.controls.record("launch", f"coplay {code_version()}")
        runner = Runner(self._store, self.world)
        graph.start_heartbeat()
        if self._simulated_arm:
            self._arm()
        for activity in runner.activities():
            self._note_progress(str(activity))
        self._note_progress("Finished")
        self.world.say_goodbye()

    def _arm(self) -> None:
        """Only the simulated arm, and only once: after a fault, arming is the operator's."""
        waiter, deadline_s = self.world.waiter, time.monotonic() + SIMULATED_ARMING_LIMIT_S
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
            "problem": self.world.waiter.problem or self.world.waiter.pause_reason,
            "worst_lateness_s": self.world.worst_lateness_s,
        }
        graph.publish(self._status, SessionStatus(json=json.dumps(status)))

    def _watch_master(self) -> None:
        if not rosgraph.is_master_online():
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
    participant = store.info.participant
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
            else f"To go on, launch the same study with participant:={participant}"
        )
        print(f"coplay: {ending}", flush=True)
