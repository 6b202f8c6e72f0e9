"""Named arrays to bytes and back, without pickles."""

import hashlib
import io

import numpy as np

from coplay.errors import UserError
from coplay.learning.agent import Arrays
from coplay.study.store import Packed


def content_hash(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def pack(arrays: Arrays) -> Packed:
    npz = io.BytesIO()
    np.savez(npz, allow_pickle=False, **arrays)
    return Packed(content_hash(arrays), npz.getvalue())


def unpack(packed: Packed) -> Arrays:
    with np.load(io.BytesIO(packed.npz), allow_pickle=False) as npz:
        arrays = dict(npz)
    if content_hash(arrays) != packed.hash:
        raise UserError(f"The saved arrays {packed.hash[:12]} are damaged: their hash has changed")
    return arrays
