"""A study file for this lab's table, from three places that the operator jogs the arm to."""

import math
from pathlib import Path
from typing import Any

import rospy
import yaml
from coplay_ros.msg import State

from coplay.errors import UserError
from coplay.ros import graph
from coplay.ros.operator import ANSWER_TIMEOUT_S, join_graph
from coplay.study.study_file import load_study, shipped_studies

START_INSET_M = 0.01
STILL_M_S = 0.002
LEVEL_WITHIN_M = 0.005
DECIMALS = 4


def calibrate(study: str, out: Path) -> None:
    if out.exists():
        raise UserError(f"{out} exists. Choose another name.")
    if not all(condition.task.on_arm for condition in load_study(study).conditions.values()):
        raise UserError(f"{study} does not use the arm")
    join_graph()
    goal = _jog_to("the goal, at the height for playing")
    corners = [_jog_to("a corner of the workspace"), _jog_to("the opposite corner")]
    if any(abs(corner.z - goal.z) > LEVEL_WITHIN_M for corner in corners):
        print("The corners were at another height than the goal. The goal's is used.")
    base = study if study in shipped_studies() else str(Path(study).absolute())
    settings = {"extends": base, "task": _task_settings(goal, corners)}
    out.write_text(yaml.safe_dump(settings, sort_keys=False, default_flow_style=None))
    try:
        load_study(out)
    except UserError as error:
        out.unlink()
        raise UserError(f"Those places make no game, so nothing is saved. {error}") from error
    print(f"Wrote {out}. Launch it with study:={out}")


def _jog_to(place: str) -> Any:
    while True:
        input(f"Jog the dot to {place}, then press Enter. ")
        try:
            state = rospy.wait_for_message(graph.STATE, State, ANSWER_TIMEOUT_S)
        except rospy.ROSException as error:
            raise UserError(
                f"Nothing publishes {graph.STATE}. Launch the experiment, and leave it disarmed."
            ) from error
        velocity, position = state.velocity, state.position
        if math.hypot(velocity.x, velocity.y, velocity.z) <= STILL_M_S:
            print(f"  x {position.x:.4f}, y {position.y:.4f}, z {position.z:.4f} m")
            return position
        print("  The arm is still moving.")


def _task_settings(goal: Any, corners: list[Any]) -> dict[str, Any]:
    x_min, x_max = sorted(round(corner.x, DECIMALS) for corner in corners)
    y_min, y_max = sorted(round(corner.y, DECIMALS) for corner in corners)
    return {
        "workspace": {
            "x_min_m": x_min,
            "x_max_m": x_max,
            "y_min_m": y_min,
            "y_max_m": y_max,
            "height_m": round(goal.z, DECIMALS),
        },
        "goal_m": [round(goal.x, DECIMALS), round(goal.y, DECIMALS)],
        "starts_m": [
            [round(x, DECIMALS), round(y, DECIMALS)]
            for x in (x_min + START_INSET_M, x_max - START_INSET_M)
            for y in (y_min + START_INSET_M, y_max - START_INSET_M)
        ],
    }
