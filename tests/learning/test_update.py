"""The losses of discrete SAC in torch autograd, and the compiled update held to them."""

import copy
import math
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import coplay.learning
from coplay.learning.sac import Sac
from coplay.learning.settings import SacSettings
from tests.support.transitions import buffer_of, random_transitions

torch.set_num_threads(1)


class AutogradSac(torch.nn.Module):
    def __init__(self, sac):
        super().__init__()
        self.settings = settings = sac.settings
        self.actor, self.critics = copy.deepcopy(sac.actor), copy.deepcopy(sac.critics)
        self.targets = copy.deepcopy(sac.critics).requires_grad_(False)
        self.log_temperature = torch.nn.Parameter(
            torch.tensor(math.log(settings.initial_temperature))
        )
        self.double()
        self.adam = torch.optim.Adam(
            [
                {"params": self.actor.parameters(), "lr": settings.actor_learning_rate},
                {"params": self.critics.parameters(), "lr": settings.critic_learning_rate},
                {"params": [self.log_temperature], "lr": settings.temperature_learning_rate},
            ],
            eps=settings.adam_epsilon,
        )

    def soft_value(self, observations, critics):
        log_policy = self.actor(observations).log_softmax(1)
        q = torch.minimum(*(critic(observations) for critic in critics)).detach()
        return (log_policy.exp() * (q - self.log_temperature.exp().detach() * log_policy)).sum(1)

    def update(self, observations, actions, rewards, next_observations, terminals):
        with torch.no_grad():
            future = (1 - terminals) * self.soft_value(next_observations, self.targets)
            y = rewards + self.settings.discount * future
            entropy = torch.distributions.Categorical(logits=self.actor(observations)).entropy()
        taken = torch.arange(len(actions)), actions.long()
        critic_loss = sum(
            ((critic(observations)[taken] - y) ** 2).mean() for critic in self.critics
        )
        actor_loss = -self.soft_value(observations, self.critics).mean()
        excess_entropy = entropy.mean() - self.settings.target_entropy_nats

        self.adam.zero_grad()
        (critic_loss + actor_loss + self.log_temperature * excess_entropy).backward()
        self.adam.step()
        for target, weights in zip(
            self.targets.parameters(), self.critics.parameters(), strict=True
        ):
            target.lerp_(weights.detach(), self.settings.target_rate)
        return critic_loss.item() / 2, actor_loss.item(), entropy.mean().item()

    def is_at_a_kink(self, observations):
        """Whether a unit's input is so near 0 that rounding decides if its gradient counts."""
        for network in self.actor, *self.critics:
            first = network.first(observations)
            if torch.cat([first, network.second(first.relu())], 1).abs().min() < 1e-6:
                return True
        return False

    def state(self):
        state = self.state_dict()
        for name, parameter in self.named_parameters():
            if parameter.requires_grad:
                adam = self.adam.state[parameter]
                state[f"moments.{name}"] = adam["exp_avg"]
                state[f"squared_moments.{name}"] = adam["exp_avg_sq"]
                state["step"] = adam["step"]
        return {name: tensor.numpy() for name, tensor in state.items()}


def draw_batch(own, demonstrations, demonstrated, draws):
    def take(field, part):
        return field[(part * len(field)).astype(int)]

    return [
        torch.tensor(
            np.concatenate([take(shown, draws[:demonstrated]), take(lived, draws[demonstrated:])]),
            dtype=torch.float64,
        )
        for lived, shown in zip(own, demonstrations, strict=True)
    ]


UNUSUAL = {
    "discount": 0.8,
    "target_rate": 0.1,
    "actor_learning_rate": 2e-3,
    "critic_learning_rate": 1e-3,
    "temperature_learning_rate": 1e-2,
    "initial_temperature": 0.3,
    "target_entropy_nats": 1.0,
    "adam_epsilon": 1e-3,
}


@pytest.mark.parametrize(
    ("observation_size", "hidden_units", "action_count", "batch_size", "share", "changes"),
    [
        (4, (32, 32), 3, 256, 0, {}),
        (4, (32, 32), 3, 256, 0.7, UNUSUAL),
        (8, (17, 17), 9, 100, 0.25, UNUSUAL),
        (5, (64, 7), 4, 33, 1, {}),
        (2, (5, 6), 5, 67, 0, {}),
        (1, (1, 2), 2, 1, 0, UNUSUAL),
        (3, (256, 256), 3, 32, 0, {}),
        (6, (9, 30), 3, 1024, 0.1, {"temperature_learning_rate": 0}),
    ],
)
def test_agrees_with_autograd(
    observation_size, hidden_units, action_count, batch_size, share, changes
):
    settings = SacSettings(hidden_units=hidden_units, batch_size=batch_size, **changes)
    own = random_transitions(500, observation_size, action_count, seed=1)
    shown = random_transitions(70, observation_size, action_count, seed=2)
    sac = Sac(observation_size, action_count, settings, seed=3)
    reference = AutogradSac(sac)
    before = sac.state()

    for seed in range(20):
        draws = np.random.default_rng(seed).random(batch_size)
        batch = draw_batch(own, shown, round(share * batch_size), draws)
        if not reference.is_at_a_kink(batch[0]):
            rng = np.random.default_rng(seed)
            diagnostics = sac.update(buffer_of(own), 1, rng, buffer_of(shown), share)
            losses, temperature = reference.update(*batch), reference.log_temperature.exp().item()
            assert diagnostics == pytest.approx((*losses, temperature), rel=1e-4, abs=1e-6)

    actual, expected = sac.state(), reference.state()
    assert actual["step"] >= 10
    assert actual.keys() == expected.keys()
    for name, start in before.items():
        # Judge the change, which is far smaller than a weight, and allow for float32's rounding.
        tolerance = 2e-4 * np.abs(expected[name] - start).max() + 1e-6 * np.abs(start).max()
        np.testing.assert_allclose(actual[name], expected[name], 0, tolerance, err_msg=name)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 processors")
@pytest.mark.parametrize(("cpu", "features"), [("haswell", "+avx,+avx2,+fma"), ("generic", "")])
def test_narrower_registers_agree_with_autograd(cpu, features):
    variables = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
    command = [sys.executable, "-m", "pytest", "-q", f"{__file__}::test_agrees_with_autograd"]
    subprocess.run(command, env=os.environ | variables, check=True)


def test_the_cache_is_shared_by_simultaneous_starts_and_renewed_when_a_kernel_changes(tmp_path):
    package = shutil.copytree(
        Path(coplay.learning.__file__).parent,
        tmp_path / "learning",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    script = f"""
import numpy, coplay.learning
coplay.learning.__path__ = [{str(package)!r}]
# An editable install's finder would go past that path, to the checkout.
import importlib.machinery, sys; sys.meta_path.insert(0, importlib.machinery.PathFinder)
from coplay.learning.sac import Sac
from coplay.learning.settings import SacSettings
from tests.support.transitions import buffer_of, random_transitions
sac = Sac(4, 3, SacSettings(), seed=0)
print(sac.update(buffer_of(random_transitions(99)), 9, numpy.random.default_rng(0)))
"""
    variables = os.environ | {"NUMBA_DEBUG_CACHE": "1", "NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def start_at_once(count):
        command, root = [sys.executable, "-c", script], Path(__file__).parents[2]
        children = [
            subprocess.Popen(command, env=variables, cwd=root, stdout=subprocess.PIPE, text=True)
            for _ in range(count)
        ]
        outputs = [child.communicate()[0] for child in children]
        assert [child.returncode for child in children] == [0] * count
        return [("data loaded" in output, output.splitlines()[-1]) for output in outputs]

    (_, first), (_, second) = start_at_once(2)
    assert first == second
    assert start_at_once(1) == [(True, first)]

    kernels = package / "kernels.py"
    kernels.write_text(kernels.read_text().replace("0.9, 0.999", "0.5, 0.999"))
    [(loaded, changed)] = start_at_once(1)
    assert not loaded
    assert changed != first
