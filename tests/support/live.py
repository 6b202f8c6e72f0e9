"""The real launch file on a private master, driven as an operator would drive it."""

import contextlib
import os
import re
import signal
import subprocess
import xmlrpc.client

import psutil
import yaml

from coplay.study.store import STORE_NAME, Store
from tests.support.master import private_master, wait_until

PATIENCE_S = 120
NO_DISPLAY = {"DISPLAY": "", "SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
# An ordinary user's lot. Root passes over the limit unless it also gives up the capability.
NO_REAL_TIME = ["prlimit", "--rtprio=0"] + (
    [] if os.geteuid() else ["setpriv", "--bounding-set=-sys_nice", "--inh-caps=-sys_nice"]
)


def write_study(folder, task=None, protocol=None, **sections):
    """A study of short games with hardly any waiting between them."""
    task = task or {}
    if task.get("kind", "reach") == "reach":
        task = {"kind": "reach", "reset_gain_per_s": 5, "reset_tolerance_m": 0.002} | task
    study = {
        "task": {"max_steps": 5} | task,
        "protocol": {"training_games": 1, "test_games": 1} | (protocol or {}),
        "display": {"countdown_s": 0.3, "result_s": 0.1},
    }
    path = folder / "short.yaml"
    path.write_text(yaml.safe_dump(study | sections))
    return path


class Launch:
    def __init__(self, master, folder, env, arguments, real_time=True):
        self.master = master
        self.env = master.env | env | {"PYTHONUNBUFFERED": "1"}
        self.session = folder / "data" / arguments["participant"]
        self._log = folder / f"launch-{len(list(folder.glob('launch-*.log')))}.log"
        self._screens = self._log.with_suffix(".screens")
        words = [f"{name}:={value}" for name, value in arguments.items()]
        command = ["roslaunch", "--skip-log-check", "coplay_ros", "experiment.launch", "out:=data"]
        if not real_time:
            command = NO_REAL_TIME + command
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command + words, env=self.env, cwd=folder, stdout=log, stderr=subprocess.STDOUT
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, condition, what):
        def met():
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, f"The launch ended before {what}:\n{self.output}"
            return value

        try:
            return wait_until(met, what, PATIENCE_S)
        except TimeoutError as error:
            raise TimeoutError(f"{error}:\n{self.output}") from None

    def wait_for_output(self, words, times=1):
        self.wait_for(lambda: self.output.count(words) >= times, repr(words))

    def stage(self):
        """What the participant's window was last told to show."""
        stages = re.findall(r'"stage":"(\w+)"', self._screens.read_text().replace("\\", ""))
        return stages[-1] if stages else None

    def wait_for_stage(self, stage):
        self.wait_for(lambda: self.stage() == stage, f"the stage {stage}")

    @contextlib.contextmanager
    def beside(self, *command, stdout=subprocess.DEVNULL):
        """Run another program on the same graph."""
        with subprocess.Popen(command, env=self.env, stdout=stdout) as process:
            try:
                yield
            finally:
                process.kill()

    @contextlib.contextmanager
    def watching_the_screen(self):
        echo = ("rostopic", "echo", "-p", "/screen/json")
        with self._screens.open("w") as screens, self.beside(*echo, stdout=screens):
            yield

    def wait_for_end(self):
        self.wait_for(lambda: self.process.poll() is not None, "its end")

    def coplay(self, *words, check=True, typed=None):
        command = ["coplay", *map(str, words)]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, input=typed)
        assert done.returncode == 0 or not check, done.stdout + done.stderr
        return done

    def arm(self):
        """Nodes that were just respawned refuse until they have found each other."""
        self.wait_for(lambda: self.coplay("arm", check=False).returncode == 0, "arming")

    def node(self, name):
        with xmlrpc.client.ServerProxy(self.master.call("lookupNode", name)) as node:
            process = psutil.Process(node.getPid("/test")[2])
        assert self.process.pid in [parent.pid for parent in process.parents()]
        return process

    def games(self):
        if not (self.session / STORE_NAME).exists():
            return []
        with Store(self.session) as store:
            return list(store.games().values())

    def outcomes(self):
        return [(game.game, game.outcome == "void") for game in self.games()]

    def end(self):
        if self.process.poll() is not None:
            return
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.process.kill()
        for child in children:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()


@contextlib.contextmanager
def launched(folder, master=None, desktop=None, real_time=True, **arguments):
    """With a desktop the keyboard plays, and without one the simulated partner."""
    defaults = {"participant": "P1", "partner": "keyboard" if desktop else "simulated"}
    with contextlib.ExitStack() as stack:
        master = master or stack.enter_context(private_master(folder / "ros"))
        launch = Launch(
            master, folder, desktop.env if desktop else NO_DISPLAY, defaults | arguments, real_time
        )
        stack.callback(launch.end)
        stack.enter_context(launch.watching_the_screen())
        yield launch
