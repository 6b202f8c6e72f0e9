"""/replay/player: `rosbag play` of only what is shown, and only ever under /replay.

replay.launch first runs it with `--player ARGUMENTS` and `--arm BAG`, in the user's own folder,
to refuse a bad launch or print the parameters.
"""

import os
import sys
from pathlib import Path
from typing import Any

import rosbag
import rosgraph
import roslib.packages
import yaml
from pydantic import Field, ValidationError

from coplay.display.screen import Screen
from coplay.errors import UserError
from coplay.ros import bags, graph
from coplay.ros.launch_arguments import read_arguments
from coplay.settings import Settings, typed_path
from coplay.tasks.reach import Reach
from coplay.tasks.task import Task

NAMESPACE = "/replay"
JOINT_STATES = "/joint_states"


class Arguments(Settings):
    bag: Path
    rate: float = Field(ge=0.01, le=100)
    rviz: bool


def main() -> None:
    try:
        match sys.argv[1:]:
            case ["--player", *words]:
                print(yaml.safe_dump(player_parameters(read_arguments(Arguments, words))))
            case ["--arm", bag]:
                print(yaml.safe_dump(arm_parameters(Path(bag))))
            case _:
                _play(**rosgraph.Master("/replay_bag").getParam(f"{NAMESPACE}/player"))
    except (UserError, OSError) as error:
        sys.exit(f"\ncoplay: {error}\n")


def player_parameters(arguments: Arguments) -> dict[str, Any]:
    bag, _ = _open(arguments.bag)
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"))):
        raise UserError("There is no display. `coplay replay` makes a GIF of a game without one.")
    topics = [graph.SCREEN, graph.STATE, *([JOINT_STATES] if arguments.rviz else [])]
    return {"bag": str(bag), "rate": arguments.rate, "topics": topics}


def arm_parameters(bag: Path) -> dict[str, float]:
    _, task = _open(bag)
    if not isinstance(task, Reach):
        raise UserError(f"The {task.kind} task uses no arm, so leave rviz:= out")
    return task.arm_parameters()


def _open(given: Path) -> tuple[Path, Task]:
    """A bag that can be played, by its full path, and the task that it shows."""
    path = typed_path(given)
    if not path.is_file():
        nearby = sorted((path if path.is_dir() else path.parent).glob("*.bag*"))[:10]
        raise UserError(f"{path} is not a file." + "".join(f"\nTry bag:={b}" for b in nearby))
    whole = bags.repair(path)
    with rosbag.Bag(str(whole)) as bag:
        first = next(bag.read_messages(graph.SCREEN), None)
    if first is None:
        raise UserError(f"{path} has no message on {graph.SCREEN}, so it shows no coplay session")
    try:
        return whole, Screen.model_validate_json(first.message.json).task
    except ValidationError as error:
        raise UserError(f"{path} cannot be shown: {error.errors()[0]['msg']}") from error


def _play(bag: str, rate: float, topics: list[str]) -> None:
    play = roslib.packages.find_node("rosbag", "play")[0]
    options = [f"--prefix={NAMESPACE}", f"--rate={rate}", "--wait-for-subscribers", "--quiet"]
    print("coplay: when the bag ends, roslaunch stops its nodes, and says so in red.", flush=True)
    os.execv(play, [play, *options, bag, "--topics", *topics, *sys.argv[1:]])
