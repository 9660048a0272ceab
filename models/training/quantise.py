"""Turn the embedder and the expression network into 8-bit integers, for speed and size. Run after `export`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from fanlight.core.models import FOLDER
from fanlight.expression import framing
from training import embedder_views
from training.export import WEIGHTS
from training.expression_views import at_a_door
from training.loop import load_weights
from training.networks import Embedder, Expression
from training.tflite import OP, TYPES, Graph, convert
from training.train_embedder import on_device
from training.views import Albums

FACES = 256
CLIPPED = 0.1  # the share of faces whose most extreme value in a layer may lie beyond its range
WEIGHTED = {OP.CONV_2D: 0, OP.DEPTHWISE_CONV_2D: 3, OP.FULLY_CONNECTED: 0}  # and the kernel's axis of outputs


def embedder_samples(work: Path) -> np.ndarray:
    torch.manual_seed(0)
    faces, chances = embedder_views.aligned_faces(Albums(work))
    chosen = np.random.default_rng(0).choice(len(faces), FACES, p=chances / chances.sum())
    people, things = on_device(faces[chosen]) / 255, on_device(embedder_views.drawn_covers()[:FACES]) / 255
    return (embedder_views.hard_views(embedder_views.new_people(people), things, 0.3) * 255).movedim(1, 3).cpu().numpy()


def expression_samples(work: Path) -> np.ndarray:
    faces, rng = np.load(work / "expressions.npz")["faces"], np.random.default_rng(0)
    return np.stack([framing.network_input(at_a_door(face, 0.5, rng)[0]) for face in rng.choice(faces, FACES)])


class Rewriter(Graph):
    """A graph that begins as a TFLite file's."""

    def __init__(self, content: bytes) -> None:
        super().__init__()
        model = schema.ModelT.InitFromPackedBuf(content)
        self.subgraph, self.buffers = model.subgraphs[0], model.buffers
        self.codes = [code.builtinCode for code in model.operatorCodes]

    def real(self, index: int) -> np.ndarray:
        """The numbers that a constant's integers stand for. Its last axis is that of the outputs."""
        tensor = self.subgraph.tensors[index]
        whole = self.buffers[tensor.buffer].data.view({code: name for name, code in TYPES.items()}[tensor.type])
        return whole.reshape(tensor.shape) * np.array(tensor.quantization.scale, np.float32)

    def drop_unused_weights(self) -> None:
        used = {each for step in self.subgraph.operators for each in step.inputs}
        for index, tensor in enumerate(self.subgraph.tensors):
            if tensor.buffer and index not in used:
                self.buffers[tensor.buffer], tensor.buffer, tensor.shape = schema.BufferT(), 0, []
                tensor.quantization = None


def with_quick_pooling(content: bytes) -> bytes:
    """Write the last depthwise convolution, which covers its whole input, as a product and a sum.

    XNNPACK has no depthwise kernel above 5 x 5, and its general one spends megabytes on this layer.
    """
    graph = Rewriter(content)
    steps = graph.subgraph.operators
    at = max(at for at, step in enumerate(steps) if graph.codes[step.opcodeIndex] == OP.DEPTHWISE_CONV_2D)
    (entry, kernel, bias), (leaving,) = steps[at].inputs, steps[at].outputs
    whole, pooled, graph.subgraph.operators = graph.shape(entry), graph.shape(leaving), steps[:at]
    x = graph.apply("DEQUANTIZE", [entry], whole)
    x = graph.apply("MUL", [x, graph.constant(graph.real(kernel))], whole, schema.MulOptionsT())
    x = graph.apply("SUM", [x, graph.constant([1, 2], np.int32)], pooled, schema.ReducerOptionsT(keepDims=True))
    activation = schema.AddOptionsT(fusedActivationFunction=steps[at].builtinOptions.fusedActivationFunction)
    x = graph.apply("ADD", [x, graph.constant(graph.real(bias))], pooled, activation)
    graph.apply("QUANTIZE", [x], pooled)
    graph.subgraph.operators[-1].outputs = [leaving]
    graph.subgraph.operators += steps[at + 1 :]
    graph.drop_unused_weights()
    return graph.to_bytes()


class Quantiser(Rewriter):
    """Copies a float graph, with all from its first convolution to its last weights in integers."""

    def __init__(self, content: bytes, pictures: np.ndarray) -> None:
        super().__init__(content)
        self._floats = Interpreter(
            model_content=content,
            experimental_preserve_all_tensors=True,
            experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        )
        self._floats.allocate_tensors()
        steps = [step for step in self.subgraph.operators if self.codes[step.opcodeIndex] != OP.DEQUANTIZE]
        first, *_, last = (at for at, step in enumerate(steps) if self.codes[step.opcodeIndex] in WEIGHTED)
        first += pictures.shape[3] == 1  # XNNPACK pads a lone channel to eight in integers, so floats are quicker
        self._ranges = self._measure([*self.subgraph.inputs, *(step.outputs[0] for step in steps)], pictures)

        needed = {tensor for step in steps[:first] for tensor in step.inputs}  # with weights that are stored in halves
        self.subgraph.operators = [
            step for step in self.subgraph.operators if step in steps[:first] or step.outputs[0] in needed
        ]
        entry, leaving = steps[first].inputs[0], steps[last].outputs[0]
        steps[first].inputs = [self.apply("QUANTIZE", [entry], self.shape(entry)), *steps[first].inputs[1:]]
        self._span(steps[first].inputs[0], *self._ranges[entry])
        for step in steps[first : last + 1]:
            self._copy(step)
        floats = self.apply("DEQUANTIZE", [leaving], self.shape(leaving))
        if steps[last + 1 :]:
            steps[last + 1].inputs = [floats, *steps[last + 1].inputs[1:]]
        else:
            self.subgraph.outputs = [floats]
        self.subgraph.operators += steps[last + 1 :]
        self.drop_unused_weights()

    def _measure(self, tensors: list[int], pictures: np.ndarray) -> dict[int, tuple[float, float]]:
        extremes = []
        for picture in pictures:
            self._floats.set_tensor(self.subgraph.inputs[0], picture[None])
            self._floats.invoke()
            extremes.append([(-values.min(), values.max()) for values in map(self._floats.get_tensor, tensors)])
        reaches = np.maximum(np.quantile(extremes, 1 - CLIPPED, axis=0), 0)
        return {tensor: (-below, above) for tensor, (below, above) in zip(tensors, reaches, strict=True)}

    def _span(self, index: int, low: float, high: float) -> None:
        tensor, scale = self.subgraph.tensors[index], (high - low) / 255
        tensor.type = schema.TensorType.INT8
        tensor.quantization = schema.QuantizationParametersT(scale=[scale], zeroPoint=[round(-128 - low / scale)])

    def _store(self, index: int, steps: np.ndarray, kind: str) -> None:
        """Store a tensor as integers. `steps` holds the size of one step for each output, along that axis."""
        tensor, whole = self.subgraph.tensors[index], np.rint(self._floats.get_tensor(index) / steps).astype(kind)
        tensor.type, tensor.buffer = TYPES[kind], tensor.buffer or len(self.buffers)
        self.buffers[tensor.buffer : tensor.buffer + 1] = [schema.BufferT(data=whole.ravel().view(np.uint8))]
        tensor.quantization = schema.QuantizationParametersT(
            scale=steps.ravel().tolist(), zeroPoint=[0] * steps.size, quantizedDimension=int(np.argmax(steps.shape))
        )

    def _copy(self, step: schema.OperatorT) -> None:
        self.subgraph.operators.append(step)
        code, given = self.codes[step.opcodeIndex], self.subgraph.tensors[step.inputs[0]].quantization
        self._span(step.outputs[0], *self._ranges[step.outputs[0]])
        if code == OP.PAD:
            self.subgraph.tensors[step.outputs[0]].quantization = given
        elif code in WEIGHTED:
            kernel = np.abs(self._floats.get_tensor(step.inputs[1]))
            others = tuple(axis for axis in range(kernel.ndim) if axis != WEIGHTED[code])
            steps = np.maximum(kernel.max(others, keepdims=True), kernel.max() / 1000) / 127
            self._store(step.inputs[1], steps, "int8")
            self._store(step.inputs[2], steps.ravel() * given.scale[0], "int32")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    work = parser.parse_args().work
    for name, network, views in (
        ("embedder", Embedder(), embedder_samples),
        ("expression", Expression(), expression_samples),
    ):
        pictures = views(work)
        floats = convert(load_weights(network, WEIGHTS / f"{name}.npz"), *pictures.shape[2:])
        (FOLDER / f"{name}.tflite").write_bytes(with_quick_pooling(Quantiser(floats, pictures).to_bytes()))


if __name__ == "__main__":
    main()
