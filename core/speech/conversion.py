"""Convert Whisper safetensors to CTranslate2's format: `conversion.py SOURCE TARGET`.

CTranslate2's own converter needs PyTorch, which is larger than all the rest of Soundings.
"""

import json
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

if TYPE_CHECKING:
    from ctranslate2.specs import LayerSpec


class Weights:
    def __init__(self, path: Path) -> None:
        self.tensors = load_file(path)

    def __getitem__(self, name: str) -> np.ndarray:
        return self.tensors[f"model.{name}"].astype(np.float32, copy=False)

    def set_layer_norm(self, spec: LayerSpec, name: str) -> None:
        spec.gamma, spec.beta = self[f"{name}.weight"], self[f"{name}.bias"]

    def set_linear(self, spec: LayerSpec, *names: str) -> None:
        """Concatenate the layers `names` into `spec`. Key projections have no bias."""
        weights = [self[f"{name}.weight"] for name in names]
        biases = [
            np.zeros(len(weight), np.float32) if name.endswith("k_proj") else self[f"{name}.bias"]
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(biases)

    def set_attention(self, spec: LayerSpec, name: str, *projection_groups: str) -> None:
        self.set_layer_norm(spec.layer_norm, f"{name}_layer_norm")
        for linear, group in zip(spec.linear, [*projection_groups, "out"], strict=True):
            self.set_linear(linear, *(f"{name}.{part}_proj" for part in group.split()))

    def set_layers(self, spec: LayerSpec, name: str) -> None:
        spec.position_encodings.encodings = self[f"{name}.embed_positions.weight"]
        self.set_layer_norm(spec.layer_norm, f"{name}.layer_norm")
        for index, layer in enumerate(spec.layer):
            prefix = f"{name}.layers.{index}"
            self.set_attention(layer.self_attention, f"{prefix}.self_attn", "q k v")
            if name == "decoder":
                self.set_attention(layer.attention, f"{prefix}.encoder_attn", "q", "k v")
            self.set_layer_norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            self.set_linear(layer.ffn.linear_0, f"{prefix}.fc1")
            self.set_linear(layer.ffn.linear_1, f"{prefix}.fc2")


def convert_model(source: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    config, generation = (
        json.loads((source / name).read_bytes())
        for name in ("config.json", "generation_config.json")
    )
    sizes = ("layers", "attention_heads")
    spec = WhisperSpec(*(config[f"{a}_{b}"] for a in ("encoder", "decoder") for b in sizes))
    weights = Weights(source / "model.safetensors")
    weights.set_layers(spec.encoder, "encoder")
    weights.set_layers(spec.decoder, "decoder")
    weights.set_linear(spec.encoder.conv1, "encoder.conv1")
    weights.set_linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]

    token_ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(token_ids, key=token_ids.__getitem__)[: config["vocab_size"]]
    timestamp_tokens = [
        f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))
    ]
    spec.register_vocabulary(tokens + timestamp_tokens)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization="int8")

    staging_directory = target.with_suffix(".draft")
    staging_directory.mkdir(exist_ok=True)
    spec.save(str(staging_directory))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, staging_directory / name)
    staging_directory.rename(target)


if __name__ == "__main__":
    # CTranslate2 would otherwise spend seconds on an unused import of PyTorch.
    sys.modules["torch"] = None  # type: ignore[assignment]
    convert_model(*map(Path, sys.argv[1:]))
