"""/physics: runs the plant of a task that has no arm, with the motion node's interface."""

import math
import sys
import threading
import time
from typing import Any

import rospy
from coplay_ros.msg import MotionStatus, State
from coplay_ros.srv import Reset
from geometry_msgs.msg import Point, Twist, Vector3
from pydantic import TypeAdapter, ValidationError
from std_msgs.msg import Bool, Float64, Header
from std_srvs.srv import SetBool

from coplay.ros import graph
from coplay.study.condition import AnyTask
from coplay.tasks.task import Task

TASK_PARAMETER = "/coplay/task"
STATUS_PERIOD_S = 0.1
PATIENCE_S = 1.0
"""A request can overtake the end of training that was sent before it, so it waits this long."""

Reply = tuple[bool, str]
TRAINING: Reply = False, f"{graph.TRAIN} is true"


class Physics:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._plant = task.plant()
        self._state = task.at_rest(task.starts[0])
        self._was_reset = self._playing = self._training = False
        self._agent = self._human = 0
        self._next_tick_s = time.monotonic()
        self._changed = threading.Condition()
        self._states = graph.publisher(graph.STATE, State)
        self._statuses = graph.publisher(graph.MOTION_STATUS, MotionStatus, latch=True)

    def run(self) -> None:
        graph.subscribe(graph.HUMAN_ACTION, Twist, self._on_human_action)
        graph.subscribe(graph.AGENT_ACTION, Float64, self._on_agent_action)
        graph.subscribe(graph.TRAIN, Bool, self._on_train)
        rospy.Service("/reset", Reset, self._reset)
        rospy.Service("/play", SetBool, self._play)
        graph.repeat(self._publish_status, STATUS_PERIOD_S)
        while not rospy.is_shutdown():
            with self._changed:
                late_s = time.monotonic() - self._next_tick_s
                if late_s < 0:
                    self._changed.wait(-late_s)
                elif late_s > self._task.step_s:
                    # Catching up would play a whole step that nobody saw. The game is void.
                    self._next_tick_s += late_s
                    self._set_playing(False)
                    self._was_reset = False
                else:
                    self._tick()

    def _tick(self) -> None:
        self._next_tick_s += self._task.tick_s
        if self._playing:
            self._state = self._plant.advance(1, self._agent, self._human)
        self._publish_state()

    def _on_human_action(self, twist: Any) -> None:
        with self._changed:
            self._human = _sign(twist.linear.x) if self._playing else 0

    def _on_agent_action(self, action: Any) -> None:
        with self._changed:
            self._agent = _sign(action.data) if self._playing else 0

    def _on_train(self, training: Any) -> None:
        with self._changed:
            self._training = training.data
            if self._training:
                self._set_playing(False)
            self._changed.notify_all()

    def _reset(self, request: Any) -> Reply:
        start, names = tuple(request.start), self._task.state_names
        if len(start) != len(names) or not all(map(math.isfinite, start)):
            return False, f"a start is {len(names)} finite numbers: {', '.join(names)}"
        with self._changed:
            if not self._training_has_ended():
                return TRAINING
            try:
                self._plant.reset(start)
            except ValueError as error:
                return False, str(error)
            self._state, self._was_reset = start, True
            self._set_playing(False)
        return True, ""

    def _play(self, request: Any) -> Reply:
        with self._changed:
            if request.data:
                if not self._training_has_ended():
                    return TRAINING
                if not self._was_reset:
                    return False, "there is no game to go on with; call /reset first"
                # Steps then end midway between two ticks, so each has the same number of them.
                self._next_tick_s = time.monotonic() + self._task.tick_s / 2
                self._changed.notify_all()
            self._set_playing(request.data)
        return True, ""

    def _training_has_ended(self) -> bool:
        return self._changed.wait_for(lambda: not self._training, PATIENCE_S)

    def _set_playing(self, playing: bool) -> None:
        self._playing, self._agent, self._human = playing, 0, 0
        self._publish_status()
        if not playing:
            self._publish_state()

    def _publish_state(self) -> None:
        x, y, vx, vy, *extra = self._state
        state = State(
            header=Header(stamp=rospy.Time.now()),
            position=Point(x=x, y=y),
            velocity=Vector3(x=vx, y=vy),
            extra=extra,
            human_action=self._human,
            agent_action=self._agent,
            playing=self._playing,
        )
        graph.publish(self._states, state)

    def _publish_status(self) -> None:
        with self._changed:
            status = MotionStatus(
                header=Header(stamp=rospy.Time.now()),
                mode=MotionStatus.PLAY if self._playing else MotionStatus.HOLD,
                speed_scaling=1,
                lowest_speed_scaling=1,
            )
            graph.publish(self._statuses, status)


def _sign(value: float) -> int:
    return (value > 0) - (value < 0)


def main() -> None:
    rospy.init_node("physics")
    try:
        task: Task = TypeAdapter(AnyTask).validate_json(rospy.get_param(TASK_PARAMETER))
    except KeyError:
        sys.exit(f"coplay: {TASK_PARAMETER} is not set; experiment.launch sets it")
    except ValidationError as error:
        sys.exit(f"coplay: {TASK_PARAMETER} does not describe a task: {error}")
    if task.on_arm:
        sys.exit(f"coplay: the {task.kind} task is played on the arm, not in the physics node")
    Physics(task).run()
