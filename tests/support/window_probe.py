"""The window's and the keyboard's nodes on a private graph and desktop, without the game loop.

Run as a module, this is the game loop's stand-in: it publishes each line of its input as a screen,
and prints what it hears, one JSON list a line.
"""

import contextlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

from tests.support.master import wait_until

ROOT = Path(__file__).parents[2]


class Probe:
    def __init__(self, process):
        self._process = process
        self.heard = []
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        for line in self._process.stdout:
            self.heard.append(json.loads(line))

    def show(self, screen):
        print(screen.model_dump_json(), file=self._process.stdin, flush=True)

    def of(self, kind):
        return [tuple(rest) for heard_kind, *rest in list(self.heard) if heard_kind == kind]

    def wait_for(self, kind, *value):
        wait_until(lambda: value in self.of(kind), f"{kind} {value}")


@contextlib.contextmanager
def running(*command, env, **options):
    with subprocess.Popen(command, env=env, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def node(name, env, *arguments, **options):
    code = f"from coplay.ros.{name} import main; main()"
    options = {"stdin": subprocess.DEVNULL} | options
    return running(sys.executable, "-c", code, *arguments, env=env, **options)


@contextlib.contextmanager
def probe_on(master):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with running(sys.executable, "-m", __name__, env=master.env, cwd=ROOT, **pipes) as process:
        yield Probe(process)


def main():
    import rospy
    from coplay_ros import msg, srv
    from geometry_msgs.msg import Twist
    from std_msgs.msg import Empty

    from coplay.ros import graph

    def tell(*heard):
        os.write(1, f"{json.dumps(heard)}\n".encode())
        return True, ""

    rospy.init_node("probe", disable_rosout=True)
    graph.subscribe(graph.KEY_EVENTS, msg.KeyEvent, lambda e: tell("key", e.key, e.pressed))
    graph.subscribe(graph.HUMAN_ACTION, Twist, lambda t: tell("action", t.linear.x, t.linear.y))
    for name in ("score_visualization", "teleop_keyboard"):
        graph.subscribe(f"/heartbeat/{name}", Empty, lambda _, name=name: tell("beat", name))
    rospy.Service("/answer", srv.Text, lambda request: tell("answer", json.loads(request.text)))
    screens = graph.publisher(graph.SCREEN, msg.Screen, latch=True)
    for line in sys.stdin:
        screens.publish(json=line)


if __name__ == "__main__":
    main()
