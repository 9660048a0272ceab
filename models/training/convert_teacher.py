"""Write the teacher as the TFLite file that ships, and record what PyTorch computes with it.

Its weights are integers, but the values between layers stay in floating point: LiteRT has no quick PReLU in integers.
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import nn

from fanlight.core.images import from_jpeg
from fanlight.core.models import FOLDER
from fanlight.demo import cast
from fanlight.harvest.align import SIDE, align
from training.export import RECORD
from training.loop import as_batch
from training.teacher import Teacher
from training.tflite import Graph

MIN_CHANNELS = 4  # integers save no time in the first convolution, nor in a depthwise one


class TeacherGraph(Graph):
    """The teacher's graph. LiteRT turns a layer's input into integers as it runs, if the layer's weights are."""

    def __init__(self, teacher: Teacher) -> None:
        super().__init__()
        self.subgraph.inputs = [x := self.tensor(shape := (1, SIDE, SIDE, 3))]
        x = self.apply("DIV", [x, self.constant(127.5)], shape, schema.DivOptionsT())
        values = [self.apply("SUB", [x, self.constant(1)], shape, schema.SubOptionsT())]
        for node, layer in zip(teacher.nodes, teacher.layers, strict=True):
            values.append(self._node(layer, [values[each] for each in node["in"]]))
        self.subgraph.outputs = values[-1:]

    def _node(self, layer: nn.Module, inputs: list[int]) -> int:
        _, height, width, channels = shape = self.shape(x := inputs[0])
        match layer:
            case nn.Conv2d(stride=(stride, _)):
                return self.convolution(layer, x, (1, height // stride, width // stride, layer.out_channels))
            case nn.PReLU():
                return self.apply("PRELU", [x, self.constant(layer.weight.numpy()[None, None])], shape)
            case nn.Linear():  # PyTorch flattens with the channels first
                layer.weight.data = layer.weight.unflatten(1, (channels, -1)).transpose(1, 2).flatten(1)
                return self.layer(layer, x, (1, layer.out_features))
        return self.apply("ADD", inputs, shape, schema.AddOptionsT())

    def weights(self, value: torch.Tensor) -> int:
        if min(value.shape[0], value.shape[-1]) < MIN_CHANNELS:
            return super().weights(value)
        # The publisher's weights are integers times a power of two, so such steps lose next to nothing.
        steps = 2 ** torch.log2(value.abs().flatten(1).amax(1).clamp(min=1e-6) / 127).ceil()
        if value.ndim == 2:  # tflite-runtime 2.14 miscomputes a linear layer that has a step for each output
            steps = steps.max()[None]
        index = self.constant((value.movedim(0, -1) / steps).movedim(-1, 0).round().numpy(), np.int8)
        self.subgraph.tensors[index].quantization = schema.QuantizationParametersT(
            scale=steps.tolist(), zeroPoint=[0] * len(steps), quantizedDimension=0
        )
        return index


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", type=Path)
    teacher = Teacher(parser.parse_args().teacher)
    crop = align(from_jpeg((cast.FOLDER / "green.jpg").read_bytes()), cast.FACE_POINTS)
    output = teacher(as_batch([crop[..., ::-1]]).float())[0].numpy()
    np.savez_compressed(RECORD.with_name("teacher.npz"), allow_pickle=False, crop=crop, output=output)
    (FOLDER / "teacher.tflite").write_bytes(TeacherGraph(teacher).to_bytes())


if __name__ == "__main__":
    main()
