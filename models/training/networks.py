"""The networks that ship, in PyTorch."""

from collections import OrderedDict

import torch
from torch import nn


def conv(cin: int, cout: int, size: int = 1, stride: int = 1, groups: int = 1, relu: bool = True) -> nn.Sequential:
    padding = (size - stride + 1) // 2
    layers = [nn.Conv2d(cin, cout, size, stride, padding, groups=groups, bias=False), nn.BatchNorm2d(cout)]
    return nn.Sequential(*layers, *([nn.ReLU()] if relu else []))


class Residual(nn.Module):
    """Layers whose output is added to their input."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.body = nn.Sequential(*layers)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.body(x)


def plain(channels: int) -> Residual:
    # Full convolutions train twice as fast on a CPU as separable ones of the same cost at run time.
    return Residual(conv(channels, channels, 3))


class Detector(nn.Module):
    """A picture -> for each 8 x 8 cell: a face logit, then its centre, size and landmarks as `decode` reads them."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv(3, 16, 6, 4), plain(16), conv(16, 32, 3, 2), plain(32), plain(32))
        self.coarse = Residual(conv(32, 64, 3, 2), plain(64), plain(64), conv(64, 32), nn.Upsample(scale_factor=2))
        self.mix = conv(32, 32, 3)
        self.head = nn.Conv2d(32, 15, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.mix(self.coarse(self.fine(x))))


class Refiner(nn.Module):
    """A 64 x 64 crop around a proposal -> a face logit, then its centre, size and landmarks in the crop."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            conv(3, 24, 6, 4),
            plain(24),
            plain(24),
            conv(24, 48, 3, 2),
            plain(48),
            plain(48),
            conv(48, 80, 3, 2),
            plain(80),
        )
        self.pool = nn.Sequential(nn.Conv2d(80, 128, 4, bias=False), nn.BatchNorm2d(128), nn.ReLU())
        self.head = nn.Conv2d(128, 15, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.pool(self.trunk(x)))


def bottleneck(cin: int, inner: int, cout: int, stride: int) -> nn.Module:
    layers = [conv(cin, inner), conv(inner, inner, 3, stride, groups=inner), conv(inner, cout, relu=False)]
    return Residual(*layers) if stride == 1 else nn.Sequential(OrderedDict(body=nn.Sequential(*layers)))


class Embedder(nn.Module):
    """An aligned 96 x 96 RGB face, 0 to 255 -> 256 numbers. Their direction is who it is, their length how sure."""

    STAGES = ((64, 128, 3), (128, 256, 8), (192, 512, 4))  # channels out, channels inside, blocks

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = [conv(3, 32, 3, 2), conv(32, 32, 3, groups=32)]
        cin = 32
        for cout, inner, blocks in self.STAGES:
            layers += [bottleneck(cin, inner, cout, 2), *(bottleneck(cout, inner, cout, 1) for _ in range(blocks - 1))]
            cin = cout
        self.trunk = nn.Sequential(*layers, conv(cin, 768))
        self.head = nn.Sequential(
            nn.Conv2d(768, 768, 6, groups=768, bias=False), nn.BatchNorm2d(768), nn.Flatten(), nn.Linear(768, 256)
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.trunk(x / 127.5 - 1)) / 16


class Expression(nn.Module):
    """A standardised 48 x 48 grey face -> a logit for each expression, then for each of 8 x 8 cells being covered."""

    SHIPPED, LARGE = (16, 24, 56, 96, 384), (24, 48, 96, 160, 512)  # channels, stage by stage

    def __init__(self, widths: tuple[int, ...] = SHIPPED) -> None:
        super().__init__()
        first, fine, middle, coarse, inner = widths
        layers = [conv(1, first, 3), conv(first, fine, 3, 2), plain(fine)]
        for cin, cout in ((fine, middle), (middle, coarse)):
            layers += [conv(cin, cout, 3, 2), plain(cout), plain(cout)]
        self.trunk = nn.Sequential(*layers, conv(coarse, inner))
        self.pool = nn.Sequential(
            nn.Conv2d(inner, inner, 6, groups=inner, bias=False), nn.BatchNorm2d(inner), nn.ReLU()
        )
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(inner, 7 + 8 * 8))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.pool(self.trunk(x)))
