"""Fitting a population of partners to recorded people, by maximum likelihood."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from coplay.analysis.partner_fit_data import Person
from coplay.errors import UserError
from coplay.progress import with_progress
from coplay.simulation.partner import Population
from coplay.simulation.reach_habits import HOLD, PRACTICE_SIZE, SIGHT_SIZE, Habits
from coplay.tasks.reach import Reach

MIN_KEY_CHANGES = 500
MIN_TEAM_PLAY_S = 60
TRAITS = 4
HIDDEN_UNITS = 32
UPDATES = 6000
BATCH_SIZE = 512
LEARNING_RATE = 0.02
SOLO_WEIGHT = 6
"""Familiarisation is a fiftieth of a session's steps, and would be drowned out by the rest."""
DIGITS = 4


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
    torch.set_num_threads(1)  # Quicker at this size, and the same on any number of cores.
    with torch.random.fork_rng():
        torch.manual_seed(0)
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
    inputs = torch.from_numpy(np.concatenate([person.inputs for person in people]))
    choices = torch.from_numpy(np.concatenate([person.choices for person in people]))
    counts = torch.tensor([len(person.choices) for person in people])
    whose = torch.arange(len(people)).repeat_interleave(counts)
    alone = inputs[:, SIGHT_SIZE] > 0
    pool = torch.arange(len(choices)).repeat_interleave(torch.where(alone, SOLO_WEIGHT, 1))

    model = _Model(torch.tensor([person.team_play_s > 0 for person in people]))
    # What the sessions never show, such as playing alone, must have no effect.
    model.layers[0].weight.data[:, : inputs.shape[1]] *= inputs.any(dim=0)
    optimiser = torch.optim.Adam(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, updates)
    for _ in with_progress(range(updates), "Fitting"):
        batch = pool[torch.randint(len(pool), (BATCH_SIZE,))]
        loss = nn.functional.cross_entropy(model(inputs[batch], whose[batch]), choices[batch])
        optimiser.zero_grad()
        (loss + model.prior() / len(choices)).backward()
        optimiser.step()
        schedule.step()

    layers: list[dict[str, object]] = [
        {"weights": _listed(layer.weight), "biases": _listed(layer.bias)} for layer in model.layers
    ]
    return layers, _listed(model.traits())


class _Model(nn.Module):
    def __init__(self, played_with_agent: torch.Tensor) -> None:
        super().__init__()
        sizes = SIGHT_SIZE + PRACTICE_SIZE + TRAITS, HIDDEN_UNITS, HIDDEN_UNITS, HOLD + 1
        self.layers = [nn.Linear(*pair) for pair in itertools.pairwise(sizes)]
        first, second, head = self.layers
        self._network = nn.Sequential(first, nn.Tanh(), second, nn.Tanh(), head)
        self._free_traits = nn.Parameter(torch.zeros(len(played_with_agent), TRAITS))
        self._groups = nn.functional.one_hot(played_with_agent.long()).float()

    def traits(self) -> torch.Tensor:
        """Those who played only alone are alike on average to the others, so that what differs
        is put down to the game, and carries over to every partner."""
        sizes = self._groups.sum(dim=0).clamp(min=1)
        group_means = (self._groups / sizes).T @ self._free_traits
        traits: torch.Tensor = self._free_traits - self._groups @ group_means
        return traits

    def forward(self, inputs: torch.Tensor, whose: torch.Tensor) -> torch.Tensor:
        log_odds: torch.Tensor = self._network(torch.cat([inputs, self.traits()[whose]], dim=1))
        return log_odds

    def prior(self) -> torch.Tensor:
        """Minus the log of a standard normal prior on weights and traits."""
        parameters = self._free_traits, *(layer.weight for layer in self.layers)
        return torch.stack([values.square().sum() for values in parameters]).sum() / 2


def _listed(values: torch.Tensor) -> list[list[float]]:
    return values.detach().double().round(decimals=DIGITS).tolist()
