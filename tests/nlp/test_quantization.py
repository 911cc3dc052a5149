import numpy as np
import onnx
import onnxruntime
from onnx import helper
from safetensors.numpy import save_file

from core.nlp.models.quantization import merge_adapter, prepare_model


def test_merge_adapter_updates_only_named_weights():
    weights = {"a": np.eye(2), "b": np.eye(2)}
    merged = merge_adapter(weights, {"a.up": np.array([[1], [2]]), "a.down": np.array([[3, 4]])})
    assert merged["a"].tolist() == [[4, 4], [6, 9]]
    assert merged["b"].tolist() == [[1, 0], [0, 1]]


def test_activation_outlier_does_not_degrade_other_tokens(tmp_path):
    rng = np.random.default_rng(0)
    weight, activations = (rng.normal(size=(n, 128)).astype(np.float32) for n in (128, 8))
    activations[0, 5], activations[1] = 1000, 0
    shapes = {"x": ["tokens", 128], "w": [128, 128], "y": ["tokens", 128]}
    x, w, y = (
        helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, s) for n, s in shapes.items()
    )
    graph = helper.make_graph([helper.make_node("MatMul", "xw", "y", "layer")], "g", [x, w], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, tmp_path / "graph")
    save_file({"w": weight}, tmp_path / "weights")

    prepare_model(
        tmp_path / "graph", tmp_path / "weights", None, quantized := tmp_path / "small.onnx"
    )

    [result] = onnxruntime.InferenceSession(quantized).run(None, {"x": activations})
    error, size = (
        np.linalg.norm(rows, axis=1)
        for rows in (result - activations @ weight, activations @ weight)
    )
    assert (error <= 0.05 * size + 1e-6).all()
    assert "MatMulInteger" in {node.op_type for node in onnx.load(quantized).graph.node}
