"""How well the simulated arm, fed the lab's logged actions, predicts each next logged state.

It needs the lab's logs in $COPLAY_LAB_DATA.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from coplay.analysis.lab_logs.importer import find_logs
from coplay.analysis.lab_logs.team_session import read_team_session
from coplay.study.records import Step
from coplay.tasks.reach import Reach

CLEARANCE_M = 0.015
SPEED_CLEARANCE_M_S = 0.01


def prediction_errors(task: Reach, earlier: Step, step: Step) -> np.ndarray:
    """In x, y, vx and vy. A key that changed is taken to have changed in mid-step."""
    plant, ticks = task.plant(), task.ticks_per_step
    # The earlier step's commands are still on their way to the arm, so it is played first.
    plant.reset(earlier.state)
    before = plant.advance(ticks, earlier.agent_action, earlier.human_action)
    plant.advance(ticks // 2, step.agent_action, earlier.human_action)
    after = plant.advance(ticks - ticks // 2, step.agent_action, step.human_action)
    errors = np.subtract(after, before) - np.subtract(step.next_state, step.state)
    errors[:2] += np.subtract(step.state[2:], before[2:]) * task.step_s
    return errors


def rms_errors(sessions: Iterable[Path]) -> dict[str, tuple[int, float, float]]:
    """By case: how many steps, and the error in mm and in mm/s."""
    errors = defaultdict(list)
    for session in sessions:
        log = read_team_session(session)
        task = log.setup.condition.task
        margin = [CLEARANCE_M] * 2 + [SPEED_CLEARANCE_M_S] * 2
        low, high = np.add(task.bounds[0], margin), np.subtract(task.bounds[1], margin)
        for game in log.games:
            for earlier, step in zip(game.steps, game.steps[1:], strict=False):
                states = np.array([earlier.state, step.state, step.next_state])
                if not ((low < states) & (states < high)).all():
                    continue
                x, y, vx, vy = prediction_errors(task, earlier, step)
                held = step.human_action == earlier.human_action
                errors["The agent's axis"].append((x, vx))
                errors[f"The person's axis, key {'held' if held else 'changed'}"].append((y, vy))
                errors["Both axes, every step"] += [(x, vx), (y, vy)]
    return {
        case: (len(pairs), *(1000 * np.sqrt(np.mean(np.square(pairs), axis=0))))
        for case, pairs in sorted(errors.items())
    }


def main() -> None:
    if "COPLAY_LAB_DATA" not in os.environ:
        print("Skipped: this needs the lab's logs in $COPLAY_LAB_DATA.")
        return
    sessions = filter(Path.is_dir, find_logs([Path(os.environ["COPLAY_LAB_DATA"])]))
    print("| Away from the walls | Predictions | RMS, mm | RMS, mm/s |\n| --- | --- | --- | --- |")
    for case, (count, position_mm, speed_mm_s) in rms_errors(sessions).items():
        print(f"| {case} | {count:,} | {position_mm:.2f} | {speed_mm_s:.1f} |")


if __name__ == "__main__":
    main()
