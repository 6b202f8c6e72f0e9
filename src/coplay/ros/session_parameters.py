"""Run by experiment.launch before any node: refuses a bad launch, or prints the parameters."""

import contextlib
import hashlib
import os
import shlex
import socket
import sys
from pathlib import Path
from typing import Any, Literal
from xmlrpc.client import ServerProxy

import rosgraph
import yaml

from coplay.display.fonts import require_legible
from coplay.errors import UserError
from coplay.ros.launch_arguments import read_arguments
from coplay.settings import Settings, typed_path
from coplay.simulation.partner import draw_partner, read_population
from coplay.simulation.session import partner_details
from coplay.study.enrolment import default_folder
from coplay.study.live_session import find_seat, open_live_session
from coplay.study.session import Setup
from coplay.study.streams import Streams
from coplay.study.study_file import load_study
from coplay.tasks.reach import Reach
from coplay.tasks.task import Task

ANSWER_TIMEOUT_S = 3
USUAL = ("", "sim", "keyboard", True)
PARTNER_NODES = {
    "keyboard": ["teleop_keyboard"],
    "simulated": ["simulated_partner"],
    "external": [],
}


class Arguments(Settings):
    study: str
    condition: str
    participant: str
    out: str
    robot: Literal["sim", "ur3", "external"]
    robot_ip: str
    partner: Literal["keyboard", "simulated", "external"]
    kinematics_config: str
    partners: str
    bag: bool


def main() -> None:
    try:
        _check_spelling()
        print(yaml.safe_dump(session_parameters(read_arguments(Arguments, sys.argv[1:]))))
    except (UserError, OSError) as error:
        sys.exit(f"\ncoplay: {error}\n")


def session_parameters(arguments: Arguments) -> dict[str, Any]:
    study = load_study(arguments.study)
    study_folder = typed_path(arguments.out) if arguments.out else default_folder(study.name)
    seat = find_seat(study, study_folder, arguments.participant, arguments.condition)
    setup = Setup.load(study, seat.condition)
    task = setup.condition.task
    _check_equipment(arguments, task)
    _check_graph(arguments)
    require_legible(setup.condition)
    simulated = arguments.partner == "simulated"
    partners = arguments.partners and str(typed_path(arguments.partners))
    details = {}
    if simulated:
        population = read_population(Path(partners)) if partners else None
        draw_partner(Streams(setup.condition, seed=0), population)  # Refuses another task's file.
        details = partner_details(task, population)
    if arguments.kinematics_config:  # It moves the goal, so a session cannot go on with another.
        calibration = Path(arguments.kinematics_config).read_bytes()
        details["calibration"] = hashlib.sha256(calibration).hexdigest()[:16]
    open_live_session(setup, seat, arguments.robot, simulated, details)
    parameters = {
        "session": str(seat.folder),
        "arguments": _to_go_on(arguments, seat.folder.name),
        "robot": arguments.robot,
        "partner": arguments.partner,
        "partners": partners,
        "bag": arguments.bag,
        "plant": "arm" if task.on_arm else "physics",
        "task": task.model_dump_json(),
        "heartbeats": ["rl_control", "score_visualization", *PARTNER_NODES[arguments.partner]],
    }
    return parameters | ({"arm": task.arm_parameters()} if isinstance(task, Reach) else {})


def _check_spelling() -> None:
    """roslaunch ignores an argument that it does not know, and would play the demo or a guest."""
    typed = Path(f"/proc/{os.getppid()}/cmdline").read_text().split("\0")
    if not any(Path(word).name == "experiment.launch" for word in typed):
        return  # A launch file of the lab's own includes this one, and has its own arguments.
    known = [*Arguments.model_fields, "rviz"]
    for name, is_argument, _ in (word.partition(":=") for word in typed):
        if is_argument and name[:1].isalpha() and name not in known:
            raise UserError(f"There is no argument {name}. There are: {', '.join(known)}")


def _to_go_on(arguments: Arguments, participant: str) -> str:
    values = arguments.model_dump() | {"participant": participant}
    return shlex.join(f"{name}:={value}" for name, value in values.items() if value not in USUAL)


def _check_equipment(arguments: Arguments, task: Task) -> None:
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    if arguments.partner == "keyboard" and not has_display:
        raise UserError("There is no display for the participant. Try partner:=simulated.")
    if arguments.partners and arguments.partner != "simulated":
        raise UserError("partners:= describes simulated partners, so add partner:=simulated")
    if not task.on_arm and arguments.robot != "sim":
        raise UserError(f"The {task.kind} task uses no arm, so leave robot:= out")
    if bool(arguments.robot_ip) != (arguments.robot == "ur3"):
        raise UserError("robot:=ur3 and robot_ip:=ADDRESS go together")
    if arguments.robot == "ur3":
        import rospkg

        if "ur_robot_driver" not in rospkg.RosPack().list():
            raise UserError(
                "robot:=ur3 needs the ROS package ur_robot_driver, which is not in this workspace. "
                "Build and source it, or run it on another PC and use robot:=external. "
                "docs/real-arm.md shows both."
            )


def _check_graph(arguments: Arguments) -> None:
    """roslaunch would shut down any running node whose name it reuses, in mid-game."""
    socket.setdefaulttimeout(ANSWER_TIMEOUT_S)
    if any(map(_is_running, ("/rl_control", "/robot_movement_generation", "/physics"))):
        raise UserError("A session is already running on this ROS master. Stop it first.")
    drivers = {"/ur_hardware_interface", *_publishers("/joint_states")}
    if arguments.robot != "external" and any(map(_is_running, drivers)):
        raise UserError(
            f"An arm's driver is running, so robot:={arguments.robot} is refused. "
            "Use robot:=external, or stop the driver."
        )


def _publishers(topic: str) -> list[str]:
    if not rosgraph.is_master_online():
        return []
    return list(dict(rosgraph.Master("/coplay").getSystemState()[0]).get(topic, []))


def _is_running(node: str) -> bool:
    """The master still lists a node that was killed, so ask the node itself."""
    with contextlib.suppress(ConnectionError, rosgraph.MasterException):
        try:
            ServerProxy(rosgraph.Master("/coplay").lookupNode(node)).getPid("/coplay")
        except TimeoutError as error:
            raise UserError(f"{node} or the ROS master is frozen, or cannot be reached") from error
        return True
    return False
