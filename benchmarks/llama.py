"""A real llama.cpp server with a SmolLM2 model, converted from its publisher's own weights."""

import contextlib
import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import httpx
import numpy as np
import platformdirs
from filelock import FileLock
from huggingface_hub import hf_hub_download
from safetensors import deserialize

from tests.support.instance import find_free_port

REVISIONS = {
    "SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
}
Q8 = gguf.GGMLQuantizationType.Q8_0


def _download_file(model: str, name: str) -> Path:
    return Path(hf_hub_download(f"HuggingFaceTB/{model}", name, revision=REVISIONS[model]))


def _download_json(model: str, name: str) -> Any:
    return json.loads(_download_file(model, name).read_bytes())


def convert_to_gguf(model: str) -> Path:
    """Convert `model` to 8-bit GGUF and cache it. conda-forge's llama.cpp has no converter."""
    target = platformdirs.user_cache_path("soundings-tests", ensure_exists=True) / f"{model}.gguf"
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            writer = gguf.GGUFWriter(target.with_suffix(".part"), "llama")
            config = _download_json(model, "config.json")
            _add_hyperparameters(writer, config)
            _add_tokenizer(writer, model, config)
            _add_weights(writer, model, config)
            writer.write_header_to_file()
            writer.write_kv_data_to_file()
            writer.write_tensors_to_file()
            writer.close()
            target.with_suffix(".part").rename(target)
    return target


def _add_hyperparameters(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, model: str, config: dict[str, Any]) -> None:
    tokenizer = _download_json(model, "tokenizer.json")
    vocabulary = tokenizer["model"]["vocab"]
    tokens = sorted(vocabulary, key=vocabulary.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    token_types = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [token_types.CONTROL if token in special else token_types.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(_download_json(model, "tokenizer_config.json")["chat_template"])


def _add_weights(writer: gguf.GGUFWriter, model: str, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, tensor in deserialize(_download_file(model, "model.safetensors").read_bytes()):
        # A bfloat16 is the upper half of a float32.
        upper_bits = np.frombuffer(tensor["data"], np.uint16).reshape(tensor["shape"])
        weights = (upper_bits.astype(np.uint32) << 16).view(np.float32)
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where the publisher rotates a head's two halves.
            by_head = weights.reshape(count, 2, -1, weights.shape[-1])
            weights = by_head.swapaxes(1, 2).reshape(weights.shape)
        gguf_name = str(names.get_name(name, try_suffixes=(".weight",)))
        if weights.ndim == 2:
            writer.add_tensor(gguf_name, gguf.quantize(weights, Q8), raw_dtype=Q8)
        else:
            writer.add_tensor(gguf_name, weights)


@contextlib.contextmanager
def serve_model(model: str, *options: str) -> Iterator[str]:
    """Run llama-server and yield the value for SOUNDINGS_LLM_URL."""
    port = find_free_port()
    command = [
        "llama-server",
        "--model",
        str(convert_to_gguf(model)),
        "--port",
        str(port),
        *options,
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise RuntimeError(f"llama-server exited: {' '.join(command)}")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port: int) -> bool:
    with contextlib.suppress(httpx.TransportError):
        health_url = f"http://127.0.0.1:{port}/health"
        return httpx.get(health_url, trust_env=False, verify=False).is_success
    return False
