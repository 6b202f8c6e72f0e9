"""Putting a session that was made elsewhere into its folder."""

import os
from pathlib import Path

from coplay.study.store import STORE_NAME, StoreUnwritable


def deliver(content: bytes, folder: Path) -> None:
    """The store appears whole or not at all."""
    draft = folder / f".{os.getpid()}.draft"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(folder / STORE_NAME)
    except OSError as error:
        raise StoreUnwritable(f"Cannot write to {folder}: {error.strerror}") from error
