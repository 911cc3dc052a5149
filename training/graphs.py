"""Export each model's ONNX graph without weights: `python -m training.graphs`."""

import io

import onnx
import torch
from transformers import AutoModelForQuestionAnswering, AutoModelForSequenceClassification

from core.nlp.models import catalogue
from core.nlp.models.catalogue import LocalModel


def load_pretrained(model: LocalModel) -> torch.nn.Module:
    is_extractive = model is catalogue.SPAN_EXTRACTION
    model_class = (
        AutoModelForQuestionAnswering if is_extractive else AutoModelForSequenceClassification
    )
    return model_class.from_pretrained(
        model.repository, revision=model.revision, dtype=torch.float32, attn_implementation="eager"
    ).eval()


class SinglePairModel(torch.nn.Module):
    """Run one unpadded pair per forward pass, so that results do not depend on batching."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, token_type_ids: torch.Tensor) -> torch.Tensor:
        output = self.model(input_ids=input_ids, token_type_ids=token_type_ids)
        return output.logits if "logits" in output else torch.cat(output[:2])


def export_graph(model: LocalModel) -> onnx.ModelProto:
    ids, names, file = torch.arange(5, 25)[None], ["input_ids", "token_type_ids"], io.BytesIO()
    torch.onnx.export(
        SinglePairModel(load_pretrained(model)).eval(),
        (ids, torch.zeros_like(ids)),
        file,
        input_names=names,
        output_names=["logits"],
        dynamic_axes={name: {1: "tokens"} for name in names},
        export_params=False,
        do_constant_folding=False,
        dynamo=False,
        opset_version=17,
    )
    exported = onnx.load_from_string(file.getvalue())
    # Name the weight inputs as in the checkpoint. Node doc strings contain local paths.
    for value in exported.graph.input:
        value.name = value.name.removeprefix("model.")
    for node in exported.graph.node:
        node.input[:] = [name.removeprefix("model.") for name in node.input]
        node.doc_string = ""
    return exported


if __name__ == "__main__":
    for local_model in catalogue.ALL_MODELS:
        if local_model.graph:
            onnx.save(export_graph(local_model), local_model.graph)
