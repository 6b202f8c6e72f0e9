"""The arm's three nodes on a private master, with stand-ins for the rest of the graph."""

import io
import signal
import socket
import struct
import subprocess
import sys
import threading
import xmlrpc.client
from contextlib import contextmanager, suppress
from urllib.parse import urlparse

from coplay_ros.msg import MotionStatus, State
from coplay_ros.srv import Reset, Text
from rosgraph.network import read_ros_handshake_header, write_ros_handshake_header
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import SetBool, Trigger

from tests.support.arm import ARM, KINEMATICS, ROOT, SAFETY, program
from tests.support.master import private_master, wait_until

MOTION, WATCHDOG, DRIVER = "robot_movement_generation", "watchdog", "ur_hardware_interface"
COMMAND_TOPIC = "/joint_group_vel_controller/command"
PEERS = ["rl_control", "teleop_keyboard", "score_visualization"]
NODES = [*PEERS, DRIVER, WATCHDOG, MOTION]
# Time-outs that a loaded machine will not meet by chance.
PATIENT = {
    "motion_timeout_s": 1.0,
    "joint_state_timeout_s": 1.0,
    "watchdog_timeout_s": 1.0,
    "holding_timeout_s": 3.0,
}
SERVICES = {"/reset": Reset, "/play": SetBool, f"/{DRIVER}/inject_fault": Text}


class Link:
    """One TCPROS connection. rospy is tied to one master for life, and tests need many."""

    def __init__(self, host, port, **header):
        self.socket = socket.create_connection((host, port))
        write_ros_handshake_header(self.socket, {"callerid": "/test"} | header)
        # A buffer of one byte reads nothing past the header.
        reply = read_ros_handshake_header(self.socket, io.BytesIO(), 1)
        if "error" in reply:
            self.socket.close()
            raise ConnectionError(reply["error"])
        self.stream = self.socket.makefile("rb")

    def read(self):
        prefix = self.stream.read(4)
        if len(prefix) < 4:
            raise ConnectionError("The other end has gone")
        return self.stream.read(*struct.unpack("<I", prefix))

    def close(self):
        self.stream.close()
        self.socket.close()


class Client:
    """Calls services and listens to topics on a master's graph."""

    def __init__(self, master):
        self.master = master
        self._addresses = {}

    def call(self, service, *arguments):
        kind = SERVICES.get(service, Trigger)
        with suppress(OSError):  # Without a master, the last address still works.
            self._addresses[service] = urlparse(self.master.call("lookupService", service))
        address = self._addresses[service]
        link = Link(address.hostname, address.port, service=service, md5sum=kind._md5sum)
        try:
            request = io.BytesIO()
            kind._request_class(*arguments).serialize(request)
            link.socket.sendall(struct.pack("<I", request.tell()) + request.getvalue())
            link.stream.read(1)
            return kind._response_class().deserialize(link.read())
        finally:
            link.close()

    def ask(self, node, method, *arguments):
        with xmlrpc.client.ServerProxy(self.master.call("lookupNode", f"/{node}")) as proxy:
            return getattr(proxy, method)("/test", *arguments)[2]

    def listen(self, node, topic, kind):
        """Return a list that fills with one node's messages, until that node ends."""

        def connect():
            with suppress(LookupError, OSError):
                offer = self.ask(node, "requestTopic", topic, [["TCPROS"]])
                return offer and Link(*offer[1:], topic=topic, md5sum="*", tcp_nodelay="1")

        def receive():
            with suppress(OSError):
                while True:
                    messages.append(kind().deserialize(link.read()))
            link.close()

        link = wait_until(connect, f"{topic} from /{node}")
        messages = []
        threading.Thread(target=receive, daemon=True).start()
        return messages


class ArmGraph(Client):
    def __init__(self, master):
        super().__init__(master)
        self.processes = {}
        self._started = []

    def spawn(self, name, *command, **options):
        process = subprocess.Popen(command, env=self.master.env, cwd=ROOT, text=True, **options)
        self._started.append(process)
        self.processes[name] = process
        return process

    def start(self, *names, remap=()):
        for name in names:
            if name in (MOTION, WATCHDOG, DRIVER):
                self.spawn(name, program("simulated_arm" if name == DRIVER else name), *remap)
            else:
                stand_in = (sys.executable, "-m", "tests.support.stand_in", name)
                self.spawn(name, *stand_in, stdin=subprocess.PIPE)
        self.follow(*names)

    def follow(self, *names):
        """Listen to these nodes afresh, as is needed after each start."""
        if MOTION in names:
            self.statuses = self.listen(MOTION, "/motion_status", MotionStatus)
            self.states = self.listen(MOTION, "/ee_state", State)
            self.commands = self.listen(MOTION, "/recorded/joint_command", Float64MultiArray)
            wait_until(lambda: self.statuses, "a status")
        if DRIVER in names:
            self.joints = self.listen(DRIVER, "/joint_states", JointState)
            self.next(self.joints, 1)  # Its service is up by then.

    def restore(self):
        """Send strangers away, restart what died, and leave the arm unarmed in the middle."""
        for name in set(self.processes) - set(NODES):
            self.signal(name)
            self.processes.pop(name).wait()
        for name in NODES:
            self.signal(name, signal.SIGCONT)
            if self.processes[name].poll() is not None:
                self.start(name)
        self.call("/disarm")
        self.wait_for_mode("fault")
        self.inject("clear")
        self.wait_for_rest()
        self.inject("start_pose")
        wait_until(lambda: abs(self.next_states(1)[0].position.x + 0.269) < 1e-5, "the start pose")
        self.arm()  # Only a whole graph can be armed.
        self.call("/disarm")
        self.wait_for_mode("fault")

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()

    def signal(self, name, number=signal.SIGKILL):
        self.processes[name].send_signal(number)
        if number not in (signal.SIGSTOP, signal.SIGCONT):
            self.processes[name].wait()

    def publish(self, node, topic, *values, repeat=1):
        """Have a stand-in publish a message."""
        print(topic, repeat, *values, file=self.processes[node].stdin, flush=True)

    def play_bag(self, path):
        # The `rosbag` command would leave its child behind when killed.
        self.spawn("player", program("play", "rosbag"), "--quiet", "--loop", str(path))

    def inject(self, fault):
        assert self.call(f"/{DRIVER}/inject_fault", fault).success

    def arm(self):
        wait_until(lambda: self.call("/arm").success, "the arm to accept arming")
        self.wait_for_mode("hold")

    def act(self, *, agent, human):
        def in_force():
            self.publish("rl_control", "/agent_action_topic", agent)
            self.publish("teleop_keyboard", "/human_action_topic", human)
            state = self.next_states(2)[-1]
            return (state.agent_action, state.human_action) == (agent, human)

        wait_until(in_force, "the actions")

    def cruise(self):
        """Start a game, and return with the arm drifting, seconds away from any wall."""
        self.arm()
        assert self.call("/play", True).success
        self.wait_for_mode("play")
        self.act(agent=1, human=0)
        wait_until(lambda: self.states[-1].velocity.x > 0.01, "the arm to move")
        self.act(agent=0, human=0)

    def next_states(self, count):
        return self.next(self.states, count)

    @staticmethod
    def next(messages, count):
        first = len(messages)
        wait_until(lambda: len(messages) >= first + count, f"{count} messages")
        return messages[first : first + count]

    def wait_for_mode(self, mode):
        wait_until(lambda: self.statuses[-1].mode == mode, f"the mode '{mode}'")
        return self.statuses[-1]

    def wait_for_rest(self):
        def resting():  # For longer than the lag.
            return not any(any(joints.velocity) for joints in self.next(self.joints, 8))

        wait_until(resting, "the joints to rest")


@contextmanager
def arm_graph(home, *, arm=None, heartbeats=PEERS, nodes=NODES):
    with private_master(home) as master:
        master.call("setParam", "/coplay", {"arm": ARM | (arm or {}), "heartbeats": heartbeats})
        master.call("setParam", "/motion/safety", SAFETY | PATIENT)
        master.call("setParam", "/motion/kinematics", KINEMATICS)
        graph = ArmGraph(master)
        try:
            graph.start(*nodes)
            yield graph
        finally:
            graph.close()
