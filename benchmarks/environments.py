"""Steps a second on one core with random actions, resets and the simulated partner included."""

import time
from collections.abc import Callable

import gymnasium
import numpy as np

from coplay.simulation.environments import TwoPlayerEnv

STEPS, REPEATS = 30_000, 5


def alone(name: str) -> Callable[[list[int]], None]:
    env = gymnasium.make(name)
    env.reset(seed=0)

    def play(actions: list[int]) -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return play


def together(task: str) -> Callable[[list[int]], None]:
    env = TwoPlayerEnv(task)
    env.reset(seed=0)

    def play(actions: list[int]) -> None:
        for agent, human in zip(actions, reversed(actions), strict=True):
            env.step({"agent": agent, "human": human})
            if not env.agents:
                env.reset()

    return play


def main() -> None:
    actions = np.random.default_rng(0).integers(3, size=STEPS).tolist()
    cases = {
        "`coplay/Reach-v0`": alone("coplay/Reach-v0"),
        "`coplay/Maze-v0`": alone("coplay/Maze-v0"),
        '`TwoPlayerEnv("reach")`': together("reach"),
        '`TwoPlayerEnv("maze")`': together("maze"),
        "Gymnasium's `MountainCar-v0`, for scale": alone("MountainCar-v0"),
    }
    print("| Environment | Steps a second |\n| --- | --- |")
    for name, play in cases.items():
        times_s = []
        for _ in range(REPEATS):
            began_s = time.process_time()
            play(actions)
            times_s.append(time.process_time() - began_s)
        print(f"| {name} | {round(STEPS / np.median(times_s), -3):,.0f} |")


if __name__ == "__main__":
    main()
