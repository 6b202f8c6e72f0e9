"""A private X server, with real key presses, clicks and screenshots."""

import os
import subprocess
from contextlib import contextmanager

from PIL import ImageGrab

from tests.support.master import wait_until


class Desktop:
    """Lay `env` over a process's environment to have its window open here, in silence."""

    def __init__(self, number):
        self.name = f":{number}"
        self.env = {"DISPLAY": self.name, "SDL_VIDEODRIVER": "x11", "SDL_AUDIODRIVER": "dummy"}

    def run(self, *command, check=True):
        env = os.environ | self.env | {"LC_ALL": "C.UTF-8"}
        words = [str(word) for word in command]
        return subprocess.run(words, env=env, check=check, capture_output=True, text=True).stdout

    def xdotool(self, *arguments):
        """As in `xdotool("key", "i", "comma")` or `xdotool("keydown", "Left")`."""
        return self.run("xdotool", *arguments)

    def window(self):
        """Wait for the participant's window, and return its id."""
        search = ("xdotool", "search", "--onlyvisible", "--name", "^coplay$")
        return wait_until(lambda: self.run(*search, check=False).split(), "the window")[0]

    def screenshot(self):
        """The whole desktop, as a Pillow image."""
        return ImageGrab.grab(xdisplay=self.name)


@contextmanager
def private_desktop(width=1280, height=800):
    """Run Xvfb, with no window manager, on a display number that it finds free."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{width}x{height}x24"]
    with subprocess.Popen(
        [*command, "-nolisten", "tcp", "-noreset"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:
        try:
            yield Desktop(int(server.stdout.readline()))
        finally:
            server.terminate()
