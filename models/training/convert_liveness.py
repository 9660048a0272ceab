"""Convert the two liveness networks from ONNX to the shipped TFLite files, and record what the originals compute.

The tests compare the shipped files with that record, so that they need no ONNX file.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import nn

from fanlight.core.models import FOLDER
from fanlight.demo import cast
from fanlight.harvest.liveness import REACH, SIDE
from training.tflite import Graph, Shape

RECORD = Path(__file__).parents[2] / "tests/models/liveness.npz"


class OnnxGraph(Graph):
    """A TFLite graph copied from an ONNX one. Only what MiniFASNet uses is known here."""

    def __init__(self, model: onnx.ModelProto) -> None:
        super().__init__()
        source = onnx.shape_inference.infer_shapes(model).graph
        self._values = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in source.initializer}
        shapes = {each.name: _channels_last(each) for each in (*source.input, *source.value_info, *source.output)}
        self._tensors = {source.input[0].name: self.tensor(shapes[source.input[0].name])}
        self.subgraph.inputs = list(self._tensors.values())
        for node in source.node:
            if node.op_type != "Constant":  # only the shape for Reshape
                self._tensors[node.output[0]] = self._copy(node, shapes[node.output[0]])
        self.subgraph.outputs = [self._tensors[source.output[0].name]]

    def _copy(self, node: onnx.NodeProto, shape: Shape) -> int:
        x, *others = (self._tensors[name] for name in node.input if name in self._tensors)
        values = [self._values[name] for name in node.input if name in self._values]
        given = {each.name: onnx.helper.get_attribute_value(each) for each in node.attribute}
        match node.op_type:
            case "Conv":
                outputs, inputs, side, _ = values[0].shape
                groups = given["group"]
                layer = nn.Conv2d(inputs * groups, outputs, side, given["strides"], given["pads"][0], groups=groups)
                layer.weight.data, layer.bias = values[0], nn.Parameter(values[1])
                return self.convolution(layer, x, shape)
            case "PRelu":
                return self.apply("PRELU", [x, self.constant(values[0].movedim(0, -1).numpy())], shape)
            case "Relu":
                return self.layer(nn.ReLU(), x, shape)
            case "Sigmoid":
                return self.apply("LOGISTIC", [x], shape)
            case "Add" | "Mul":
                return self._arithmetic(node.op_type, x, others[0], shape)
            case "GlobalAveragePool":
                axes = self.constant([1, 2], np.int32)
                return self.apply("MEAN", [x, axes], shape, schema.ReducerOptionsT(keepDims=True))
            case "Reshape":
                return self.layer(nn.Flatten(), x, shape)
            case "MatMul":
                inputs = [x, self.weights(values[0].T), self.constant(np.zeros(shape[1]))]
                return self.apply("FULLY_CONNECTED", inputs, shape, schema.FullyConnectedOptionsT())
            case "BatchNormalization":
                gain, bias, mean, variance = (value.numpy() for value in values)
                gain = gain / np.sqrt(variance + given["epsilon"])
                scaled = self._arithmetic("Mul", x, self.constant(gain), shape)
                return self._arithmetic("Add", scaled, self.constant(bias - mean * gain), shape)
        raise NotImplementedError(f"no TFLite form for {node.op_type}")

    def _arithmetic(self, name: str, x: int, y: int, shape: Shape) -> int:
        return self.apply(name.upper(), [x, y], shape, getattr(schema, f"{name}OptionsT")())


def _channels_last(tensor: onnx.ValueInfoProto) -> Shape:
    sizes = [dimension.dim_value for dimension in tensor.type.tensor_type.shape.dim]
    return (*sizes[:1], *sizes[2:], *sizes[1:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds near.onnx and wide.onnx")
    folder = parser.parse_args().folder
    picture = cv2.resize(cast.id_photo("green"), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    record = {"input": picture}
    for name in REACH:
        file = str(folder / f"{name}.onnx")
        (FOLDER / f"liveness-{name}.tflite").write_bytes(OnnxGraph(onnx.load(file)).to_bytes())
        original = cv2.dnn.readNetFromONNX(file)
        original.setInput(cv2.dnn.blobFromImage(picture))
        (record[name],) = original.forward()
    np.savez_compressed(RECORD, allow_pickle=False, **record)


if __name__ == "__main__":
    main()
