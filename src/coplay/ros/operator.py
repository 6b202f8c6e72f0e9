"""The operator's end of a running session, from another terminal."""

import json
import socket
import time
from typing import Any

import rosgraph
import rospy
from coplay_ros.msg import MotionStatus, SessionStatus
from coplay_ros.srv import Text
from rich.console import RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text as Words
from std_srvs.srv import Trigger

from coplay.errors import UserError
from coplay.ros import graph

ANSWER_TIMEOUT_S = 5
REFRESH_S = 0.25
STALE_S = 3.0
FAULTS_SHOWN = 5


def require_master() -> None:
    socket.setdefaulttimeout(ANSWER_TIMEOUT_S)
    if not rosgraph.is_master_online():
        raise UserError(f"Nothing is running: no ROS master answers at {rosgraph.get_master_uri()}")


def join_graph() -> None:
    require_master()
    rospy.init_node("coplay", anonymous=True, disable_signals=True, disable_rosout=True, argv=[])


def ask(service: str, text: str | None = None) -> str:
    """Call one of the session's services, and give its answer."""
    require_master()
    service_type, request = (Trigger, ()) if text is None else (Text, (text,))
    try:
        response = rospy.ServiceProxy(service, service_type)(*request)
    except (rospy.ServiceException, rospy.ROSException) as error:
        raise UserError(f"Nothing that is running answers {service}") from error
    if not response.success:
        raise UserError(response.message)
    return str(response.message)


class StatusView:
    def __init__(self) -> None:
        self._session: dict[str, Any] = {}
        self._motion = MotionStatus()
        self._heard_s = time.monotonic()
        self._faults: list[str] = []
        graph.subscribe(graph.SESSION_STATUS, SessionStatus, self._on_session)
        graph.subscribe(graph.MOTION_STATUS, MotionStatus, self._on_motion)

    @property
    def has_heard(self) -> bool:
        return bool(self._session and self._motion.mode)

    @property
    def silent(self) -> bool:
        return time.monotonic() - self._heard_s > STALE_S

    def __rich__(self) -> RenderableType:
        session, motion = self._session, self._motion
        table = Table.grid(padding=(0, 2))
        table.add_column(style="bold", no_wrap=True)

        def row(name: str, text: str, style: str = "") -> None:
            table.add_row(name, Words(text, style))

        if not session:
            return "Waiting for a session."
        wins, losses, voids = (session["outcomes"][name] for name in ("win", "loss", "void"))
        simulated = " (simulated partner)" if session["simulated"] else ""
        row("Session", f"{session['participant']} in {session['study']}{simulated}")
        row("Now", f"{session['activity']} [{session['stage']}]")
        table.add_row("Progress", ProgressBar(session["game_count"], wins + losses, width=40))
        played = f"{wins + losses} of {session['game_count']}"
        row("Games", f"{played}: {wins} won, {losses} lost, {voids} void")
        row("Motion", f"{motion.mode} {motion.reason}")
        row("Timing", self._timing())
        for fault in self._faults[-FAULTS_SHOWN:]:
            row("Fault", fault, "red")
        if problem := session["problem"]:
            row("Held up", problem, "bold yellow")
        return table

    def _timing(self) -> str:
        motion = self._motion
        lines = [
            f"worst step: {self._session['worst_lateness_s'] * 1e3:.0f} ms late",
        ]
        if motion.period_p99_s:
            p99_ms, longest_ms = motion.period_p99_s * 1e3, motion.period_max_s * 1e3
            lines.append(f"control period: p99 {p99_ms:.1f} ms, longest {longest_ms:.1f} ms")
        gaps = zip(motion.peers, motion.worst_gaps_s, motion.gap_limits_s, strict=True)
        lines += [
            f"longest silence of {peer}: {gap_s * 1e3:.0f} of {limit_s * 1e3:.0f} ms allowed"
            for peer, gap_s, limit_s in gaps
        ]
        return "\n".join(lines)

    def _on_session(self, message: Any) -> None:
        self._session, self._heard_s = json.loads(message.json), time.monotonic()

    def _on_motion(self, message: Any) -> None:
        if message.mode == MotionStatus.FAULT != self._motion.mode:
            self._faults.append(f"{time.strftime('%X')} {message.reason}")
        self._motion = message


def watch(once: bool) -> None:
    join_graph()
    view = StatusView()
    with Live(view, refresh_per_second=1 / REFRESH_S):
        while not view.silent and not (once and view.has_heard):
            time.sleep(0.02)
    if view.silent:  # The next launch may have another master, which this process cannot join.
        print("No session answers now. Run this again when the next has begun.")
