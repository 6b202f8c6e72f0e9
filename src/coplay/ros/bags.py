"""A session's bags: one for each time that the recorder started."""

from pathlib import Path

import rosbag

from coplay.errors import UserError

UNFINISHED = ".active"
"""rosbag's suffix for a bag that is being written, or whose recorder was killed."""


def next_bag(folder: Path) -> Path:
    numbers = (int(path.name[8:11]) for path in folder.glob("session-[0-9][0-9][0-9].bag*"))
    return folder / f"session-{max(numbers, default=0) + 1:03}.bag"


def repair(path: Path) -> Path:
    """Give a bag that was cut short its index and its proper name. A whole bag is left alone."""
    try:
        try:
            rosbag.Bag(str(path)).close()
        except rosbag.ROSBagException:
            with rosbag.Bag(str(path), "a", allow_unindexed=True) as bag:
                for _ in bag.reindex():
                    pass
    except (rosbag.ROSBagException, OSError, ValueError) as error:
        raise UserError(f"{path} is not a bag that can be repaired: {error}") from error
    if path.suffix == UNFINISHED and not path.with_suffix("").exists():
        return path.rename(path.with_suffix(""))
    return path
