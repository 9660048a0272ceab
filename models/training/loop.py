"""The training loop that every recipe shares: Muon for a fixed time, with checkpoints."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

WARM_UP_STEPS = 150
DECAY_SHARE = 0.7  # the rate falls to nothing over this last part of the run
CHECKPOINT_SECONDS = 120


def orthogonalised(gradient: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps that bring every singular value near to 1."""
    wide = gradient if gradient.shape[0] <= gradient.shape[1] else gradient.T
    wide = wide / (wide.norm() + 1e-9)
    for _ in range(5):
        gram = wide @ wide.T
        wide = 3.4445 * wide + (2.0315 * gram @ gram - 4.775 * gram) @ wide
    return wide if gradient.shape[0] <= gradient.shape[1] else wide.T


class Muon:
    """Orthogonalised momentum for weight matrices, AdamW for the rest. torch's own takes no convolutions."""

    def __init__(self, network: nn.Module) -> None:
        weights = list(network.parameters())
        self.momenta = {w: torch.zeros_like(w).flatten(1) for w in weights if w.ndim > 1 and min(w.shape[:2]) > 15}
        self.adam = torch.optim.AdamW(
            [w for w in weights if w not in self.momenta], betas=(0.9, 0.98), weight_decay=0.01
        )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for weight, momentum in self.momenta.items():
            assert weight.grad is not None
            gradient = weight.grad.flatten(1)
            momentum.lerp_(gradient, 0.05)
            update = orthogonalised(gradient.lerp(momentum, 0.95)) * (0.2 * max(momentum.shape) ** 0.5)
            weight.mul_(1 - rate * 0.05).sub_(update.reshape(weight.shape), alpha=rate)


def save_weights(network: nn.Module, path: Path) -> None:
    partial = path.with_suffix(".partial.npz")
    np.savez(partial, **{name: value.cpu().numpy() for name, value in network.state_dict().items()})
    partial.replace(path)


def load_weights(network: nn.Module, path: Path) -> nn.Module:
    network.load_state_dict({name: torch.from_numpy(value) for name, value in np.load(path).items()})
    return network.eval()


def as_batch(pictures: list[np.ndarray]) -> torch.Tensor:
    """Height x width x channel pictures as the channels-last batch that PyTorch runs fastest."""
    return torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2)


def train(
    network: nn.Module, losses: Callable[[], dict[str, torch.Tensor]], minutes: float, rate: float, checkpoint: Path
) -> None:
    """Minimise the sum of `losses()`, which draws a new batch at each call."""
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser, history = Muon(network), []
    start = saved = time.monotonic()
    step = 0
    while (done := (time.monotonic() - start) / (minutes * 60)) < 1:
        step += 1
        parts = losses()
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        optimiser.step(rate * min(1, step / WARM_UP_STEPS, (1 - done) / DECAY_SHARE))
        history.append([part.item() for part in parts.values()])
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            means = dict(zip(parts, np.mean(history, axis=0).round(4).tolist(), strict=True))
            print(f"{done:.0%}, step {step}: {means}", flush=True)
            save_weights(network, checkpoint)
            saved, history = time.monotonic(), []
    print(f"done after {step} steps", flush=True)
    save_weights(network, checkpoint)
