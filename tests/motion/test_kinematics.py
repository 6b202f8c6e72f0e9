"""Whole games through the kinematics, the joints' limits and the lag, without ROS."""

import copy
import xml.etree.ElementTree as ElementTree

import pytest

from tests.support.arm import AGILE, KINEMATICS, ROOT, probe


def test_the_home_pose_points_down_at_the_goal():
    pose = probe("pose")
    assert (pose["x"], pose["y"], pose["z"]) == pytest.approx((-0.264, 0.242, 0.173), abs=5e-5)
    assert pose["pointing_z"] == pytest.approx(-1)


def test_the_far_corner_is_as_hard_as_published():
    pose = probe("pose", x=-0.359, y=0.34, z=0.173)
    assert pose["singular_value"] == pytest.approx(0.08, abs=0.001)
    assert pose["elbow_rad_s"] == pytest.approx(2.78, abs=0.01)


def test_the_reach_ends_34_mm_past_the_far_corner():
    assert probe("pose", x=-0.359 - 0.033, y=0.34 + 0.033, z=0.173)["singular_value"] < 0.02
    with pytest.raises(RuntimeError):
        probe("pose", x=-0.359 - 0.035, y=0.34 + 0.035, z=0.173)


@pytest.mark.parametrize("entry", ["x", "y", "z", "roll", "pitch", "yaw"])
def test_each_kind_of_calibration_entry_moves_the_flange(entry):
    calibration = copy.deepcopy(KINEMATICS)
    calibration["forearm"][entry] += 0.005
    nominal, calibrated = probe("pose"), probe("pose", kinematics=calibration)
    assert 3e-4 < max(abs(calibrated[axis] - nominal[axis]) for axis in "xyz") <= 0.005


def test_the_urdf_is_the_same_arm():
    joints = ElementTree.parse(ROOT / "urdf/ur3.urdf").findall("joint[@type='continuous']/origin")
    origins = copy.deepcopy([entry for key, entry in KINEMATICS.items() if key != "hash"])
    origins[0]["yaw"] += 3.141592654
    for joint, origin in zip(joints, origins, strict=True):
        numbers = [float(n) for n in f"{joint.get('xyz')} {joint.get('rpy')}".split()]
        assert numbers == pytest.approx(list(origin.values()))


@pytest.mark.parametrize(
    ("games", "arm"),
    [
        (157, {}),
        (60, AGILE),
        (40, AGILE | {"lag_s": 0}),
        (40, AGILE | {"lag_s": 0.2}),
        (40, AGILE | {"agent_acceleration_m_s2": -1.0, "max_speed_m_s": 0.25}),
    ],
)
def test_games_keep_to_the_workspace_the_height_and_the_joints_limits(games, arm):
    worst = probe("games", arm, games=games)
    assert worst["ticks_at_a_wall"] > 1000 * games
    assert worst["speed_m_s"] > 0.2
    assert worst["outside_m"] < 0.002
    assert worst["height_error_m"] < 0.001
    assert worst["tilt_rad"] < 0.001
    assert worst["joint_speed_share"] < 1
    assert worst["reset_error_m"] <= 0.0005


@pytest.mark.parametrize("true_lag_s", [0.02, 0.04])
def test_errors_do_not_add_up_when_the_lag_is_misjudged(true_lag_s):
    worst = probe("games", AGILE, games=40, true_lag_s=true_lag_s)
    assert worst["outside_m"] < 0.002
    assert worst["height_error_m"] < 0.001


def test_joints_slow_down_together_at_their_speed_limit():
    stretched = AGILE | {"x_min_m": -0.377, "y_max_m": 0.358, "max_speed_m_s": 0.25}
    worst = probe("games", stretched, games=40)
    assert worst["joint_speed_share"] == pytest.approx(0.95)
    assert worst["outside_m"] < 0.002


@pytest.mark.parametrize(
    ("arm", "why"),
    [
        ({"x_min_m": -0.45}, "out of reach or near a singularity"),
        ({"max_speed_m_s": 0.3}, "above speed_cap_m_s"),
        ({"reset_tolerance_m": 0}, "reset_tolerance_m must be positive"),
    ],
)
def test_an_unplayable_study_is_refused_before_anything_moves(arm, why):
    with pytest.raises(RuntimeError, match=why):
        probe("games", arm, games=1)


def test_a_wildly_misjudged_lag_latches():
    with pytest.raises(RuntimeError, match="left the workspace"):
        probe("games", AGILE | {"lag_s": 0.2}, games=40, true_lag_s=0)


def test_a_reset_that_cannot_arrive_times_out():
    with pytest.raises(RuntimeError, match="did not arrive in time"):
        probe("games", {"reset_tolerance_m": 1e-30}, games=4)
