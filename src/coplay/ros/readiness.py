"""Whether everything that a game needs is there."""

import math
import shutil
import time
from functools import partial
from pathlib import Path
from typing import Any

import rospy
from coplay_ros.msg import MotionStatus
from geometry_msgs.msg import Twist
from std_msgs.msg import Empty

from coplay.ros import graph
from coplay.ros.plant_link import PlantLink
from coplay.ros.stage import Stage

SILENCE_LIMIT_S = 2.0
MIN_FREE_BYTES = 20_000_000


class Readiness:
    def __init__(self, folder: Path, plant: PlantLink, stage: Stage) -> None:
        self._folder, self._plant, self._stage = folder, plant, stage
        self._records_bag = rospy.get_param("/coplay/bag")
        peers = set(rospy.get_param("/coplay/heartbeats")) - {"rl_control"}
        self._heard_s = dict.fromkeys(sorted(peers), -math.inf)
        for peer in peers:
            graph.subscribe(f"/heartbeat/{peer}", Empty, partial(self._on_heartbeat, peer))
        self._keys = graph.subscribe(graph.HUMAN_ACTION, Twist, lambda _: None)

    @property
    def needs_arming(self) -> bool:
        return self._plant.status.message.mode in (MotionStatus.FAULT, MotionStatus.DISARMED)

    @property
    def problem_in_play(self) -> str | None:
        if problem := self._plant.problem:
            return problem
        for peer, heard_s in self._heard_s.items():
            if time.monotonic() - heard_s > SILENCE_LIMIT_S:
                return f"Waiting for /{peer}."
        if not self._keys.get_num_connections():
            return f"Waiting for a publisher of {graph.HUMAN_ACTION}."
        if not self._stage.reaches("/score_visualization"):
            return "Waiting for /score_visualization."
        return None

    @property
    def problem_before_play(self) -> str | None:
        if shutil.disk_usage(self._folder).free < MIN_FREE_BYTES:
            return f"The disk of {self._folder} is full. Make room."
        if self._records_bag and not self._stage.reaches("/recorder"):
            return "Waiting for /recorder."
        return self.problem_in_play

    def _on_heartbeat(self, peer: str, _: Any) -> None:
        self._heard_s[peer] = time.monotonic()
