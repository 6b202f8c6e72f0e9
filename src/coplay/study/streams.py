"""Random streams.

Each is made anew from the seed, its name and its place in the plan. So a resumed session draws
what an unbroken one would, and conditions stay paired however many draws each of them makes.
"""

import zlib
from dataclasses import dataclass
from typing import get_args

import numpy as np

from coplay.study.condition import Condition, Stream


def participant_seed(study_seed: int, participant: str) -> int:
    entropy = [study_seed, zlib.crc32(participant.encode())]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0])


@dataclass(frozen=True)
class Streams:
    condition: Condition
    seed: int

    def __call__(self, stream: Stream, *place: int) -> np.random.Generator:
        seed = self.condition.seed if stream in self.condition.shared_streams else self.seed
        spawn_key = (get_args(Stream).index(stream), *place)
        return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=spawn_key))
