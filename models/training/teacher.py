"""Espressif's face network, from which the embedder is distilled. See the embedder's card."""

import json
from pathlib import Path

import numpy as np
import torch
from torch import nn


def _layer(node: dict, weights: dict[str, torch.Tensor]) -> nn.Module:
    layer: nn.Module = nn.Identity()
    if node["op"] == "Conv":
        cout, cin, *size = weights["weight"].shape
        layer = nn.Conv2d(
            cin * node["group"], cout, (size[0], size[1]), node["stride"], node["pad"], groups=node["group"]
        )
    elif node["op"] == "PRelu":
        layer = nn.PReLU(len(weights["weight"]))
    elif node["op"] == "Gemm":
        cout, cin = weights["weight"].shape
        layer = nn.Linear(cin, cout)
    layer.load_state_dict(weights)
    return layer


class Teacher(nn.Module):
    """An aligned 112 x 112 RGB face, 0 to 255 -> 512 numbers.

    The file lists the graph's nodes in order: value 0 is the input, and value i + 1 is the output of node i.
    """

    def __init__(self, path: Path) -> None:
        super().__init__()
        stored = np.load(path)
        self.nodes = json.loads(str(stored["graph"]))
        self.layers = nn.ModuleList(
            _layer(
                node,
                {
                    part: torch.from_numpy(stored[key])
                    for part in ("weight", "bias")
                    if (key := f"{index}.{part}") in stored
                },
            )
            for index, node in enumerate(self.nodes)
        )
        self._last_use = {value: index for index, node in enumerate(self.nodes) for value in node["in"]}
        self.eval().requires_grad_(False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        values = {0: x / 127.5 - 1}
        for index, (node, layer) in enumerate(zip(self.nodes, self.layers, strict=True)):
            inputs = [values[value] for value in node["in"]]
            match node["op"]:
                case "Add":
                    x = inputs[0] + inputs[1]
                case "Concat":
                    x = torch.cat(inputs, 1)
                case "Gemm":
                    x = layer(inputs[0].flatten(1))
                case _:
                    x = layer(inputs[0])
            values = {value: held for value, held in values.items() if self._last_use[value] > index} | {index + 1: x}
        return x.flatten(1)
