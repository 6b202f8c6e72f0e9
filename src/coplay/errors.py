"""The error that is meant for the person at the terminal."""


class UserError(Exception):
    """Something the user can mend. Its message names the cause, and needs no traceback."""
