"""A private ROS master, so that a test never meets another graph."""

import os
import socket
import subprocess
import time
import xmlrpc.client
from contextlib import contextmanager
from pathlib import Path


def wait_until(condition, what, timeout_s=30.0):
    """Return the condition's first true value. The time-out only ends a test that hangs."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}")
        time.sleep(0.005)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Master:
    """`env` is a whole environment for processes that join this master's graph."""

    def __init__(self, home):
        self.port = free_port()
        self.uri = f"http://127.0.0.1:{self.port}"
        self.env = os.environ | {
            "ROS_MASTER_URI": self.uri,
            "ROS_IP": "127.0.0.1",
            "ROS_HOSTNAME": "127.0.0.1",
            "ROS_HOME": str(home),
            "ROS_LOG_DIR": str(Path(home) / "log"),
        }
        self.process = None

    def start(self):
        command = ["rosmaster", "--core", "-p", str(self.port)]
        self.process = subprocess.Popen(command, env=self.env, stdout=subprocess.DEVNULL)
        wait_until(self._answers, "the ROS master")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def call(self, method, *arguments):
        """Call the master's API, as in `call("setParam", "/name", 1)`, and return the value."""
        with xmlrpc.client.ServerProxy(self.uri) as proxy:
            code, message, value = getattr(proxy, method)("/test", *arguments)
        if code != 1:
            raise LookupError(message)
        return value

    def _answers(self):
        try:
            return self.call("getPid") == self.process.pid
        except OSError:
            return False


@contextmanager
def private_master(home):
    """Run a master on a free loopback port, with `home` as its ROS_HOME."""
    Path(home).mkdir(parents=True, exist_ok=True)
    master = Master(home)
    try:
        master.start()
        yield master
    finally:
        if master.process:
            master.kill()
