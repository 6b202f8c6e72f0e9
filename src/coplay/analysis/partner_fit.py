"""Fitting a population of partners to recorded people, by maximum likelihood."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coplay.analysis.output import with_progress
from coplay.analysis.partner_fit_data import Person, read_person
from coplay.errors import UserError
from coplay.simulation.partner import Population
from coplay.simulation.reach_habits import HOLD, Habits
from coplay.study.enrolment import standing
from coplay.study.session import stored_condition
from coplay.study.store import Store, find_sessions
from coplay.tasks.reach import Reach

MIN_KEY_CHANGES = 500
MIN_TEAM_PLAY_S = 60
TRAITS = 4
HIDDEN_UNITS = 32
UPDATES = 6000
BATCH_SIZE = 512
LEARNING_RATE = 0.02
DIGITS = 4


class Sample(NamedTuple):
    people: list[Person]
    simulated: bool
    left_out: dict[str, int]
    """How many sessions, by the reason."""


def gather(folder: Path) -> Sample:
    """The people under a folder. Simulated ones count only where there are no real ones."""
    if not (sessions := find_sessions(folder)):
        raise UserError(f"There are no sessions under {folder}. Older logs need `coplay import`.")
    simulated: list[Path] = []
    left_out: dict[str, int] = {}

    def leave_out(reason: str, count: int = 1) -> None:
        left_out[reason] = left_out.get(reason, 0) + count

    def read(folders: Sequence[Path]) -> Iterable[Person]:
        for person in map(read_person, with_progress(folders, "Reading")):
            if len(person.choices):
                yield person
            else:
                leave_out("without steps or keys")

    recorded = []
    for session in sessions:
        with Store(session) as store:
            if not isinstance(stored_condition(store.info).task, Reach):
                leave_out("of another task than reach, the only one with fitted partners")
            elif standing(session).status == "excluded":
                leave_out("excluded")
            else:
                (simulated if store.info.simulated else recorded).append(session)
    real = list(read(recorded))
    if real and simulated:
        leave_out("simulated", len(simulated))
    return Sample(real or list(read(simulated)), not real, left_out)


def fit_population(people: Sequence[Person], source: str, updates: int = UPDATES) -> Population:
    """Those who played only alone inform the habits, but no partner is modelled on them."""
    changes = sum(int((person.choices != HOLD).sum()) for person in people)
    models = [i for i, person in enumerate(people) if person.team_play_s >= MIN_TEAM_PLAY_S]
    if changes < MIN_KEY_CHANGES or not models:
        raise UserError(
            f"Too little play to fit: that takes {MIN_KEY_CHANGES} key changes (about 7 minutes), "
            f"and someone with {MIN_TEAM_PLAY_S} s beside the agent. These sessions have {changes} "
            f"changes, and {len(models)} such people."
        )
    layers, traits = _maximise_likelihood(people, updates)
    habits = {
        "format": 1,
        "partner": Reach.partner,
        "source": source,
        "last_game": max(person.last_game for person in people),
        # Sorted, so that their order does not tell whose they are.
        "traits": sorted(traits[i] for i in models),
        "layers": layers,
    }
    return Habits.of(habits).model_dump(mode="json")


def _maximise_likelihood(
    people: Sequence[Person], updates: int
) -> tuple[list[dict[str, object]], list[list[float]]]:
    import torch
    from torch import nn

    inputs = torch.from_numpy(np.concatenate([person.inputs for person in people]))
    choices = torch.from_numpy(np.concatenate([person.choices for person in people]))
    whose = torch.arange(len(people)).repeat_interleave(
        torch.tensor([len(person.choices) for person in people])
    )
    torch.set_num_threads(1)  # Quicker at this size, and the same on any number of cores.
    with torch.random.fork_rng():
        torch.manual_seed(0)
        first = nn.Linear(inputs.shape[1] + TRAITS, HIDDEN_UNITS)
        layers = [first, nn.Linear(HIDDEN_UNITS, HIDDEN_UNITS), nn.Linear(HIDDEN_UNITS, HOLD + 1)]
        network = nn.Sequential(first, nn.Tanh(), layers[1], nn.Tanh(), layers[2])
        traits = nn.Parameter(torch.zeros(len(people), TRAITS))
        # What the sessions never show, such as playing alone, must have no effect.
        first.weight.data[:, : inputs.shape[1]] *= inputs.any(dim=0)

        parameters = [*network.parameters(), traits]
        optimiser = torch.optim.Adam(parameters, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, updates)
        for _ in with_progress(range(updates), "Fitting"):
            batch = torch.randint(len(choices), (BATCH_SIZE,))
            odds = network(torch.cat([inputs[batch], traits[whose[batch]]], dim=1))
            # A standard normal prior on weights and traits, which counts for less as data grow.
            prior = sum(p.square().sum() for p in (traits, *(each.weight for each in layers))) / 2
            loss = nn.functional.cross_entropy(odds, choices[batch]) + prior / len(choices)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()

    def listed(values: torch.Tensor) -> list[list[float]]:
        return values.detach().double().round(decimals=DIGITS).tolist()

    fitted: list[dict[str, object]] = [
        {"weights": listed(layer.weight), "biases": listed(layer.bias)} for layer in layers
    ]
    return fitted, listed(traits)
