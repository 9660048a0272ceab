"""Write a PyTorch network as a TFLite file through LiteRT's own schema, which spares us TensorFlow.

Only what our networks use is known here. Weights are stored as float16 and computed on as float32.
"""

import operator
from typing import Any

import flatbuffers
import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch import fx, nn
from torch.fx.experimental.optimization import fuse
from torch.fx.passes.shape_prop import ShapeProp

OP, OPTIONS = schema.BuiltinOperator, schema.BuiltinOptions
TYPES = {name: getattr(schema.TensorType, name.upper()) for name in ("float32", "float16", "int32", "int8")}
ARITHMETIC = {operator.add: "ADD", operator.sub: "SUB", operator.truediv: "DIV"}
Shape = tuple[int, ...]


class Graph:
    """A TFLite graph under construction. Tensors are known by their index, and laid out channels last."""

    def __init__(self) -> None:
        self.subgraph = schema.SubGraphT(tensors=[], operators=[])
        self.buffers = [schema.BufferT()]
        self.codes: list[int] = []

    def tensor(self, shape: Shape, value: np.ndarray | None = None) -> int:
        tensor = schema.TensorT(shape=list(shape), name=f"t{len(self.subgraph.tensors)}")
        if value is not None:
            tensor.type, tensor.buffer = TYPES[value.dtype.name], len(self.buffers)
            self.buffers.append(schema.BufferT(data=np.frombuffer(value.tobytes(), np.uint8)))
        self.subgraph.tensors.append(tensor)
        return len(self.subgraph.tensors) - 1

    def constant(self, value: Any, dtype: type = np.float32) -> int:
        array: np.ndarray = np.array(value, dtype)
        return self.tensor(array.shape, array)

    def weights(self, value: torch.Tensor) -> int:
        return self.apply("DEQUANTIZE", [self.constant(value.detach().numpy(), np.float16)], tuple(value.shape))

    def apply(self, name: str, inputs: list[int], shape: Shape, options: Any = None) -> int:
        if (code := getattr(OP, name)) not in self.codes:
            self.codes.append(code)
        output = self.tensor(shape)
        step = schema.OperatorT(opcodeIndex=self.codes.index(code), inputs=inputs, outputs=[output])
        if options is not None:
            step.builtinOptions, step.builtinOptionsType = options, getattr(OPTIONS, type(options).__name__[:-1])
        self.subgraph.operators.append(step)
        return output

    def shape(self, tensor: int) -> Shape:
        return tuple(self.subgraph.tensors[tensor].shape)

    def convolution(self, layer: nn.Conv2d, x: int, shape: Shape) -> int:
        stride, margin = layer.stride[0], int(layer.padding[0])
        padding = schema.Padding.SAME if stride == 1 and margin else schema.Padding.VALID
        if stride > 1 and margin:  # TFLite's SAME would pad only the far sides
            batch, height, width, channels = self.shape(x)
            margins = self.constant([(0, 0), (margin, margin), (margin, margin), (0, 0)], np.int32)
            x = self.apply("PAD", [x, margins], (batch, height + 2 * margin, width + 2 * margin, channels))
        assert layer.bias is not None, "a batch norm gives a bias to each convolution without one"
        bias, common = (
            self.constant(layer.bias.detach().numpy()),
            {"padding": padding, "strideW": stride, "strideH": stride},
        )
        if layer.groups == 1:
            kernel = self.weights(layer.weight.permute(0, 2, 3, 1))
            return self.apply("CONV_2D", [x, kernel, bias], shape, schema.Conv2DOptionsT(**common))
        kernel = self.weights(layer.weight.permute(1, 2, 3, 0))
        options = schema.DepthwiseConv2DOptionsT(depthMultiplier=1, **common)
        return self.apply("DEPTHWISE_CONV_2D", [x, kernel, bias], shape, options)

    def layer(self, layer: nn.Module, x: int, shape: Shape) -> int:
        match layer:
            case nn.Conv2d():
                return self.convolution(layer, x, shape)
            case nn.ReLU():
                self.subgraph.operators[-1].builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.RELU
                return x
            case nn.Upsample():
                # Four copies of each channel, spread over 2 x 2 pixels: unlike a resize, this fits any input size.
                copies = (*self.shape(x)[:3], shape[3] * 4)
                x = self.apply("CONCATENATION", [x] * 4, copies, schema.ConcatenationOptionsT(axis=3))
                return self.apply("DEPTH_TO_SPACE", [x], shape, schema.DepthToSpaceOptionsT(blockSize=2))
            case nn.Flatten():
                return x  # only ever of a 1 x 1 map, before a linear layer, which flattens by itself
            case nn.Linear():
                inputs = [x, self.weights(layer.weight), self.constant(layer.bias.detach().numpy())]
                return self.apply("FULLY_CONNECTED", inputs, shape, schema.FullyConnectedOptionsT())
        raise NotImplementedError(f"no TFLite form for {layer}")

    def to_bytes(self) -> bytes:
        codes = [schema.OperatorCodeT(deprecatedBuiltinCode=code, builtinCode=code) for code in self.codes]
        builder = flatbuffers.Builder()
        model = schema.ModelT(version=3, operatorCodes=codes, subgraphs=[self.subgraph], buffers=self.buffers)
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def convert(network: nn.Module, side: int, colours: int) -> bytes:
    traced = fuse(network.eval())
    assert isinstance(traced, fx.GraphModule)
    ShapeProp(traced).propagate(torch.zeros(1, colours, side, side))
    graph, tensors = Graph(), dict[fx.Node, int]()
    for node in traced.graph.nodes:
        batch, channels, *sides = node.meta["tensor_meta"].shape
        shape = (batch, *sides, channels)
        inputs = [tensors[each] if isinstance(each, fx.Node) else graph.constant(each) for each in node.args]
        if node.op == "placeholder":
            tensors[node] = graph.tensor(shape)
            graph.subgraph.inputs = [tensors[node]]
        elif node.op == "call_module":
            tensors[node] = graph.layer(traced.get_submodule(str(node.target)), inputs[0], shape)
        elif node.op == "call_function":
            name = ARITHMETIC[node.target]
            tensors[node] = graph.apply(name, inputs, shape, getattr(schema, f"{name.title()}OptionsT")())
        else:
            graph.subgraph.outputs = inputs
    return graph.to_bytes()
