"""/recorder: `rosbag record`, into a new bag in the session's folder."""

import os
import sys
from pathlib import Path

import rosgraph
import roslib.packages

from coplay.errors import UserError
from coplay.ros import bags, graph

# Not the driver's command topic, nor the heartbeats: playing the bag must never move an arm.
TOPICS = (
    graph.SCREEN,
    graph.STATE,
    graph.SCORE,
    graph.TRAIN,
    graph.HUMAN_ACTION,
    graph.AGENT_ACTION,
    graph.MOTION_STATUS,
    "/joint_states",
    "/recorded/joint_command",
    "/workspace_markers",
)


def main() -> None:
    folder = Path(rosgraph.Master("/recorder").getParam("/coplay/session"))
    for unfinished in folder.glob(f"*.bag{bags.UNFINISHED}"):
        try:
            if bags.repair(unfinished) != unfinished:
                unfinished.unlink()
        except UserError as error:
            print(error, file=sys.stderr)
    record = roslib.packages.find_node("rosbag", "record")[0]
    # Small chunks lose little in a crash. The bag stops well before the store runs out of room.
    options = ["--lz4", "--chunksize=64", "--min-space=200M", "--tcpnodelay", "--quiet"]
    out = f"--output-name={bags.next_bag(folder)}"
    os.execv(record, [record, *options, out, *TOPICS, *sys.argv[1:]])
