"""A session's bags: one for each time that the recorder started."""

import shutil
from pathlib import Path

import rosbag

from coplay.errors import UserError

UNFINISHED = ".active"
"""rosbag's suffix for a bag that is being written, or whose recorder was killed."""


def next_bag(folder: Path) -> Path:
    numbers = (int(path.name[8:11]) for path in folder.glob("session-[0-9][0-9][0-9].bag*"))
    return folder / f"session-{max(numbers, default=0) + 1:03}.bag"


def repair(path: Path) -> Path:
    """The bag itself if it is whole, or else an indexed copy: it may still be being written."""
    unfinished = path.suffix == UNFINISHED
    repaired = path.with_suffix("" if unfinished else ".repaired.bag")
    draft = path.with_name(f".{path.name}.draft")
    try:
        if not unfinished and _is_whole(path):
            return path
        if not repaired.exists() or repaired.stat().st_mtime < path.stat().st_mtime:
            shutil.copyfile(path, draft)
            with rosbag.Bag(str(draft), "a", allow_unindexed=True) as bag:
                for _ in bag.reindex():
                    pass
            draft.replace(repaired)
    except (rosbag.ROSBagException, OSError, ValueError) as error:
        draft.unlink(missing_ok=True)
        raise UserError(f"{path} is not a bag that can be repaired: {error}") from error
    return repaired


def _is_whole(path: Path) -> bool:
    try:
        rosbag.Bag(str(path)).close()
    except rosbag.ROSBagException:
        return False
    return True
