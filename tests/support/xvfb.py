"""A private X server, with real key presses, clicks and screenshots."""

import ctypes
import os
import struct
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
        search = ("xdotool", "search", "--onlyvisible", "--class", "^coplay$")
        return wait_until(lambda: self.run(*search, check=False).split(), "the window")[0]

    def close(self, window):
        """Ask a window to close, as its close button does. Debian 12's xdotool cannot."""
        xlib, client_message = ctypes.CDLL("libX11.so.6"), 33
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(self.name.encode()))
        protocols, delete = (
            xlib.XInternAtom(display, name, False)
            for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")
        )
        fields = client_message, 0, True, 0, int(window), protocols, 32, delete
        event = ctypes.create_string_buffer(struct.pack("iLiPLLil", *fields), 192)
        xlib.XSendEvent(display, ctypes.c_ulong(int(window)), False, ctypes.c_long(0), event)
        xlib.XCloseDisplay(display)

    @contextmanager
    def keyboard(self):
        """Give a function that taps a keycode at once, where xdotool must first start."""
        xlib, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        xlib.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(xlib.XOpenDisplay(self.name.encode()))

        def tap(keycode):
            for down in (True, False):
                xtest.XTestFakeKeyEvent(display, keycode, down, ctypes.c_ulong(0))
            xlib.XFlush(display)

        yield tap
        xlib.XCloseDisplay(display)

    def screenshot(self):
        """The whole desktop, as a Pillow image."""
        return ImageGrab.grab(xdisplay=self.name)

    def area_of(self, colour):
        """How many pixels of the desktop have exactly this colour."""
        counts = self.screenshot().getcolors(1 << 24)
        return next((count for count, found in counts if found == colour), 0)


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
