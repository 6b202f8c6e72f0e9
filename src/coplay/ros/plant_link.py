"""The game loop's end of the motion node or the physics node. Both have the same interface."""

import contextlib
import math
import threading
import time
from collections import deque
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

import rospy
from coplay_ros.msg import MotionStatus, State
from coplay_ros.srv import Reset
from geometry_msgs.msg import Twist, Vector3
from std_msgs.msg import Bool, Float64
from std_srvs.srv import SetBool, Trigger

from coplay.ros import graph

SILENCE_LIMIT_S = 1.0
REPLY_LIMIT_S = 3.0
HALT_LIMIT_S = 0.5


class Reply(NamedTuple):
    success: bool
    message: str


class Reading(NamedTuple):
    received_s: float
    message: Any


class PlantLink:
    def __init__(self, agent_has_both_axes: bool) -> None:
        self.state = Reading(-math.inf, State())
        self.status = Reading(-math.inf, MotionStatus())
        self._readings: deque[Any] = deque(maxlen=10_000)
        self._travel: Future[Reply] | None = None
        self._held_by_topic = False
        self._agent_action = graph.publisher(graph.AGENT_ACTION, Float64)
        self._train = graph.publisher(graph.TRAIN, Bool, latch=True)
        self._inputs = [self._agent_action]
        if agent_has_both_axes:
            self._human_action = graph.publisher(graph.HUMAN_ACTION, Twist)
            self._inputs.append(self._human_action)
        self.set_training(False)
        graph.subscribe(graph.STATE, State, self._on_state)
        graph.subscribe(graph.MOTION_STATUS, MotionStatus, self._on_status)

    @property
    def problem(self) -> str | None:
        """Why nothing can move now."""
        now_s, status, state = time.monotonic(), self.status, self.state
        if now_s - status.received_s > SILENCE_LIMIT_S:
            return f"Waiting for {graph.MOTION_STATUS}."
        if status.message.mode == MotionStatus.FAULT:
            return f"Fault: {status.message.reason}. When it is safe, run `coplay arm`."
        if status.message.mode == MotionStatus.DISARMED:
            return f"Disarmed: {status.message.reason or 'run `coplay arm` when it is safe'}."
        if now_s - state.received_s > SILENCE_LIMIT_S:
            return f"Waiting for {graph.STATE}."
        plant_node = status.message._connection_header["callerid"]
        if not all(topic.impl.has_connection(plant_node) for topic in self._inputs):
            return f"Waiting for {plant_node} to connect."
        return None

    def arm_if_simulated(self) -> bool:
        """Only the simulated arm has this service, so a real one is never armed from here."""
        try:
            rospy.wait_for_service("/ur_hardware_interface/inject_fault", REPLY_LIMIT_S)
        except rospy.ROSException:
            return False
        return _await(_call("/arm", Trigger)).success

    def reset(self, start: tuple[float, ...]) -> Future[Reply]:
        if self._held_by_topic:
            self.set_training(False)
        self._travel = _call("/reset", Reset, start)
        return self._travel

    def play(self) -> Reply:
        if self._held_by_topic:
            self.set_training(False)
        return _await(_call("/play", SetBool, True))

    def halt(self) -> None:
        """End a game or a travel, even one whose request is still on its way."""
        while _await(_call("/play", SetBool, False), HALT_LIMIT_S).success:
            if self._travel is None or wait([self._travel], timeout=0.05).done:
                return
        # A service needs the master, which may be gone. This topic is connected already.
        self.set_training(True)

    def act(self, agent: int | None, human: int | None = None) -> None:
        if agent is not None:
            graph.publish(self._agent_action, Float64(agent))
        if human is not None:
            graph.publish(self._human_action, Twist(linear=Vector3(x=human)))

    def set_training(self, training: bool) -> None:
        self._held_by_topic = training
        graph.publish(self._train, Bool(training))

    def take_readings(self) -> list[Any]:
        """The states of play that have arrived since the last call."""
        return [self._readings.popleft() for _ in range(len(self._readings))]

    def _on_state(self, message: Any) -> None:
        self.state = Reading(time.monotonic(), message)
        if message.playing:
            self._readings.append(message)

    def _on_status(self, message: Any) -> None:
        self.status = Reading(time.monotonic(), message)


def _call(service: str, service_type: Any, *request: Any) -> Future[Reply]:
    """In a thread of its own, as a rospy call to a frozen node never returns."""
    reply: Future[Reply] = Future()

    def call() -> None:
        try:
            response = rospy.ServiceProxy(service, service_type)(*request)
            reply.set_result(Reply(response.success, response.message))
        except (rospy.ServiceException, rospy.ROSException, OSError) as error:
            reply.set_result(Reply(False, f"{service} failed: {error}"))

    threading.Thread(target=call, daemon=True).start()
    return reply


def _await(reply: Future[Reply], limit_s: float = REPLY_LIMIT_S) -> Reply:
    with contextlib.suppress(TimeoutError):
        return reply.result(limit_s)
    return Reply(False, f"no answer in {limit_s:g} s")
