"""The training loop that every recipe shares: Muon for a fixed time, with checkpoints."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

WARM_UP_STEPS = 150
DECAY_SHARE = 0.7  # the rate falls to nothing over this last part of the run
CHECKPOINT_SECONDS = 120


def orthogonalised(gradients: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz steps that bring every singular value of each matrix near to 1."""
    tall = gradients.shape[1] > gradients.shape[2]
    wide = gradients.mT if tall else gradients
    wide = wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-9)
    for _ in range(5):
        gram = wide @ wide.mT
        wide = 3.4445 * wide + (2.0315 * gram @ gram - 4.775 * gram) @ wide
    return wide.mT if tall else wide


class Muon:
    """Orthogonalised momentum for weight matrices, AdamW for the rest. torch's own takes no convolutions."""

    def __init__(self, network: nn.Module) -> None:
        self.alike: dict[torch.Size, list] = defaultdict(list)  # stepped together, in fewer calls to the GPU
        rest: list[nn.Parameter] = []
        for weight in network.parameters():
            is_matrix = weight.ndim > 1 and min(weight.shape[:2]) > 15
            (self.alike[weight.shape] if is_matrix else rest).append(weight)
        self.momenta = [torch.zeros_like(torch.stack(weights)).flatten(2) for weights in self.alike.values()]
        self.adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for weights, momenta in zip(self.alike.values(), self.momenta, strict=True):
            gradients = torch.stack([weight.grad for weight in weights]).flatten(2)
            momenta.lerp_(gradients, 0.05)
            updates = orthogonalised(gradients.lerp(momenta, 0.95)) * (0.2 * max(momenta.shape[1:]) ** 0.5)
            for weight, update in zip(weights, updates, strict=True):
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
        history.append(torch.stack(list(parts.values())).detach())  # left on the GPU, which must not wait
        if time.monotonic() - saved > CHECKPOINT_SECONDS:
            means = dict(zip(parts, torch.stack(history).mean(0).double().round(decimals=4).tolist(), strict=True))
            print(f"{done:.0%}, step {step}: {means}", flush=True)
            save_weights(network, checkpoint)
            saved, history = time.monotonic(), []
    print(f"done after {step} steps", flush=True)
    save_weights(network, checkpoint)
