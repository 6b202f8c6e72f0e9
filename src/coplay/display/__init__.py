"""What the participant sees and hears."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
