"""The actor and the critics as torch modules, over the memory that the compiled update trains."""

from collections.abc import Mapping

import torch
from torch import nn

from coplay.learning.layout import LAYERS, Floats


class _Perceptron(nn.Module):
    first: nn.Linear
    second: nn.Linear
    head: nn.Linear

    def __init__(self, parameters: Mapping[str, Floats]) -> None:
        super().__init__()
        for name in LAYERS:
            outputs, inputs = parameters[f"{name}.weight"].shape
            self.add_module(name, nn.Linear(inputs, outputs, device="meta"))
        shared = {name: torch.from_numpy(array) for name, array in parameters.items()}
        self.load_state_dict(shared, assign=True)

    def outputs(self, observations: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.head(self.second(self.first(observations).relu()).relu())
        return outputs


class Actor(_Perceptron):
    """Observations in, each action's logit out."""

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return self.outputs(observations)


class Critic(_Perceptron):
    """Observations in, each action's Q out. The head gives each action's advantage, then V."""

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        outputs = self.outputs(observations)
        advantages, value = outputs[..., :-1], outputs[..., -1:]
        return value + advantages - advantages.mean(dim=-1, keepdim=True)
