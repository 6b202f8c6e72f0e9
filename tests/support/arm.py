"""The thesis's arm settings, and the programs that catkin builds."""

import functools
import subprocess
from pathlib import Path

import yaml
from catkin.find_in_workspaces import find_in_workspaces

ROOT = Path(__file__).parents[2]
SAFETY = yaml.safe_load((ROOT / "config/safety.yaml").read_text())
KINEMATICS = yaml.safe_load((ROOT / "config/ur3_kinematics.yaml").read_text())["kinematics"]
RULES = {
    "x_min_m": -0.359,
    "x_max_m": -0.179,
    "y_min_m": 0.16,
    "y_max_m": 0.34,
    "human_acceleration_m_s2": 0.1,
    "agent_acceleration_m_s2": 0.2,
    "max_speed_m_s": 0.2,
    "lag_s": 0.03,
}
ARM = RULES | {
    "height_m": 0.173,
    "reset_gain_per_s": 1.0,
    "reset_tolerance_m": 0.0005,
    "goal_x_m": -0.264,
    "goal_y_m": 0.242,
    "goal_radius_m": 0.01,
}
# The hardest accelerations that a study may ask for.
AGILE = {"human_acceleration_m_s2": 1.0, "agent_acceleration_m_s2": 1.0}


@functools.cache
def program(name, package="coplay_ros"):
    return find_in_workspaces(["libexec"], package, name, first_match_only=True)[0]


def probe(command, arm=None, kinematics=KINEMATICS, **values):
    """Run tests/motion/probe.cpp and return its figures. A refusal or latch raises RuntimeError."""
    arm = ARM | (arm or {})
    groups = {"arm": arm, "safety": SAFETY}
    groups |= {f"kinematics/{key}": origin for key, origin in kinematics.items() if key != "hash"}
    values = {"true_lag_s": arm["lag_s"], "seed": 0} | values
    values |= {f"{group}/{key}": value for group in groups for key, value in groups[group].items()}
    arguments = [f"{name}={value}" for name, value in values.items()]
    result = subprocess.run(
        [program("motion_probe"), command, *arguments], capture_output=True, text=True
    )
    if result.returncode:
        raise RuntimeError(result.stderr)
    return {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}
