"""`coplay doctor`: what would spoil a participant's hour, found before they arrive."""

import importlib.util
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from coplay.errors import UserError
from coplay.study.enrolment import default_folder
from coplay.study.session import Setup
from coplay.study.study_file import Study, load_study
from coplay.tasks.task import Task

MIN_FREE_BYTES = 2_000_000_000


class NotChecked(Exception):
    """The check does not apply, or cannot be made now."""


def examine(study_name: str, out: Path | None, try_keys: bool) -> bool:
    """Print a line for each check, and say whether none failed."""
    from coplay.display import self_test
    from coplay.simulation.rehearsal import check_training_time

    study = load_study(study_name)
    conditions = list(study.conditions.values())
    on_arm = any(condition.task.on_arm for condition in conditions)
    checks: dict[str, Callable[[], str]] = {
        "ROS": _check_ros,
        "State rate": lambda: _check_arm("state_rate", on_arm),
        "Pose": lambda: _check_arm("pose", on_arm),
        "Keys": lambda: _check_keys(conditions[0].task, try_keys),
        "Sound": lambda: self_test.check_sound(conditions),
        "Text": lambda: self_test.check_text(conditions),
        "Disk": lambda: _check_disk(out or default_folder(study.name)),
        "Expert": lambda: _check_transfer(study),
        "Updates": lambda: check_training_time(study),
    }
    return all([_run(name, check) for name, check in checks.items()])  # noqa: C419  # Run them all.


def _run(name: str, check: Callable[[], str]) -> bool:
    try:
        verdict, words = "ok", check()
    except NotChecked as reason:
        verdict, words = "skip", str(reason)
    except UserError as problem:
        verdict, words = "FAIL", str(problem)
    print(f"{verdict:<5}{name:<12}{words}", flush=True)
    return verdict != "FAIL"


def _check_ros() -> str:
    if not (shutil.which("roslaunch") and importlib.util.find_spec("coplay_ros")):
        raise UserError("ROS or coplay_ros is missing. In a checkout: scripts/env coplay doctor")
    import rosgraph

    state = "answers" if rosgraph.is_master_online() else "is not running; a launch will start one"
    return f"The master at {rosgraph.get_master_uri()} {state}."


def _check_arm(check: str, on_arm: bool) -> str:
    if not on_arm:
        raise NotChecked("This study uses no arm.")
    if not importlib.util.find_spec("coplay_ros"):
        raise NotChecked("It needs ROS.")
    from coplay.ros import arm_checks

    if not arm_checks.is_published("/joint_states"):
        raise NotChecked("No arm is running. Check again while the study is launched.")
    return arm_checks.check_pose() if check == "pose" else arm_checks.check_state_rate()


def _check_keys(task: Task, by_hand: bool) -> str:
    from coplay.display import self_test

    if importlib.util.find_spec("coplay_ros"):
        from coplay.ros import arm_checks, graph

        if arm_checks.is_published(graph.KEY_EVENTS):
            raise NotChecked("A second window would take the focus from the running session's.")
    return self_test.check_keys(task, by_hand)


def _check_disk(folder: Path) -> str:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise UserError(
            f"Cannot write in {existing}: {error.strerror}. Use another out:="
        ) from error
    free_gb = shutil.disk_usage(existing).free / 1e9
    if free_gb * 1e9 < MIN_FREE_BYTES:
        raise UserError(f"Only {free_gb:.1f} GB is free in {existing}. Make room, or use out:=")
    return f"{free_gb:.0f} GB is free for {folder} (--out names another)."


def _check_transfer(study: Study) -> str:
    names = [name for name, condition in study.conditions.items() if condition.transfer]
    if not names:
        raise NotChecked("This study uses no transfer.")
    for name in names:
        try:
            Setup.load(study, name)
        except UserError as error:
            raise UserError(f"{error}. Mend the path, or make one with `coplay expert`.") from error
    return f"All that transfer needs loads, for: {', '.join(names)}."
