"""Merges a graph, pretrained weights and an adapter, and quantizes the result to int8.

It runs as a subprocess, so that its 4 GB of memory are released on exit.
"""

import argparse
import logging
import tempfile
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

Weights = dict[str, NDArray[np.float32]]

BLOCK_SIZE = 64
# A Hadamard matrix, which is its own inverse, and spreads one large value over a whole block.
HADAMARD_MATRIX = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / BLOCK_SIZE**0.5).astype(
    np.float32
)


def merge_adapter(weights: Weights, adapter: Weights) -> Weights:
    """An adapter holds `NAME.up` and `NAME.down`, whose product is added to the weight NAME."""
    updated = {
        name: weights[name] + adapter[f"{name}.up"] @ adapter[f"{name}.down"]
        for name in weights
        if f"{name}.up" in adapter
    }
    return weights | updated


def _load_weights(path: Path) -> Weights:
    return {name: value.astype(np.float32) for name, value in load_file(path).items()}


def _attach_weights(graph: Path, weights: Weights, target: Path) -> None:
    model = onnx.load(graph)
    for value in [value for value in model.graph.input if value.name in weights]:
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(weights.pop(value.name), value.name)
        )
        model.graph.input.remove(value)
    onnx.save(model, target)


def _fold_constants(merged: Path, target: Path) -> None:
    # Folding turns each transposed weight into a constant, which is what the quantisers look for.
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(merged, options, providers=["CPUExecutionProvider"])


class _GraphRewriter:
    """Re-emits a graph's nodes in order, inserting new nodes between them."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.graph = graph
        self.weights = {each.name: each for each in graph.initializer}
        self.nodes = [onnx.NodeProto.FromString(node.SerializeToString()) for node in graph.node]
        self.output_nodes: list[onnx.NodeProto] = []
        self._names: dict[str, str] = {}

    def add_node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node unless it exists; return its output name. Inputs are names or constants."""
        names = [each if isinstance(each, str) else self._add_constant(each) for each in inputs]
        if (key := repr((operator, names, attributes))) not in self._names:
            name = self._names[key] = f"step-{len(self._names)}"
            self.output_nodes.append(
                onnx.helper.make_node(operator, names, [name], name, **attributes)
            )
        return self._names[key]

    def _add_constant(self, value: Any) -> str:
        array = np.asarray(value)
        if (key := f"{array.dtype} {array.tobytes().hex()}") not in self._names:
            name = self._names[key] = f"constant-{len(self._names)}"
            self.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
        return self._names[key]

    def finish(self) -> None:
        del self.graph.node[:], self.graph.value_info[:]
        self.graph.node.extend(self.output_nodes)


def _smooth_activations(node: onnx.NodeProto, graph: _GraphRewriter) -> None:
    """Rewrite a MatMul into an equivalent form that stays accurate in int8.

    Dynamic quantization uses one scale for all activations, which include outliers. So both
    operands are rotated, and each token's row is normalized, then rescaled after the product.
    """
    activations, weight, result = node.input[0], graph.weights[node.input[1]], node.output[0]
    blocks = onnx.numpy_helper.to_array(weight).reshape(-1, BLOCK_SIZE, weight.dims[1])
    transformed = (HADAMARD_MATRIX @ blocks).reshape(weight.dims)
    weight.CopyFrom(onnx.numpy_helper.from_array(transformed, weight.name))
    rotated = graph.add_node(
        "MatMul", graph.add_node("Reshape", activations, [-1, BLOCK_SIZE]), HADAMARD_MATRIX
    )
    rows = graph.add_node("Reshape", rotated, graph.add_node("Shape", activations))
    maxima = graph.add_node("ReduceMax", graph.add_node("Abs", rows), axes=[-1])
    scales = graph.add_node("Add", maxima, np.float32(1e-12))
    node.input[0], node.output[0] = graph.add_node("Div", rows, scales), f"{result}-evened"
    graph.output_nodes += [node, onnx.helper.make_node("Mul", [node.output[0], scales], [result])]


def _prune_relative_positions(graph: _GraphRewriter) -> None:
    """Score only the relative positions that occur, instead of all 512 in DeBERTa's table."""
    source = {name: node for node in graph.nodes for name in node.output}
    lookups = (node for node in graph.nodes if node.op_type == "GatherElements")
    products = {node.input[0]: source[node.input[0]] for node in lookups}
    transposes = {name: source[product.input[1]] for name, product in products.items()}
    # The position table is tiled per batch item, which is unnecessary at batch size 1.
    tables = {each.input[0]: source[each.input[0]].input[0] for each in transposes.values()}
    replaced = {*products, *tables, *(each.output[0] for each in transposes.values())}
    for node in (node for node in graph.nodes if node.output[0] not in replaced):
        node.input[:] = [tables.get(name, name) for name in node.input]
        if node.op_type == "GatherElements":
            scores, indices = node.input
            first, last = (
                graph.add_node(op, indices, keepdims=0) for op in ("ReduceMin", "ReduceMax")
            )
            ends = graph.add_node("Reshape", first, [1]), graph.add_node("Add", last, [1])
            sliced = graph.add_node("Slice", tables[transposes[scores].input[0]], *ends, [1])
            transformed = graph.add_node("Transpose", sliced, perm=[0, 2, 1])
            node.input[0] = graph.add_node("MatMul", products[scores].input[0], transformed)
            node.input[1] = graph.add_node("Sub", indices, first)
        graph.output_nodes.append(node)
    graph.nodes, graph.output_nodes = graph.output_nodes, []


def optimize_graph(file: Path) -> list[str]:
    """Apply equivalent rewrites to `file`, and return the names of the nodes to quantize."""
    model = onnx.load(file)
    rewriter, quantizable = _GraphRewriter(model.graph), []
    _prune_relative_positions(rewriter)
    for node in rewriter.nodes:
        weight = rewriter.weights.get(node.input[1]) if node.op_type == "MatMul" else None
        # The output layer has two or three units, and stays in float32.
        if weight is not None and weight.dims[-1] >= BLOCK_SIZE:
            _smooth_activations(node, rewriter)
            quantizable.append(node.name)
        else:
            rewriter.output_nodes.append(node)
            quantizable += [node.name] if node.op_type == "Gather" else []
    rewriter.finish()
    onnx.save(model, file)
    return quantizable


def prepare_model(graph: Path, weights: Path, adapter: Path | None, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as temporary_directory:
        # Stages communicate through files, so only one copy of the weights is in memory.
        merged, folded, quantized = (
            Path(temporary_directory, f"{stage}.onnx") for stage in range(3)
        )
        _attach_weights(
            graph,
            merge_adapter(_load_weights(weights), _load_weights(adapter) if adapter else {}),
            merged,
        )
        _fold_constants(merged, folded)
        merged.unlink()
        quantizable = optimize_graph(folded)
        quantize_dynamic(
            folded,
            quantized,
            op_types_to_quantize=["Gather", "MatMul"],
            nodes_to_quantize=quantizable,
            per_channel=True,
            # Without it, sums overflow on processors that have only AVX2.
            reduce_range=True,
            extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
        )
        quantized.replace(target)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("graph", "weights", "target", "--adapter"):
        parser.add_argument(name, type=Path)
    prepare_model(**vars(parser.parse_args()))
