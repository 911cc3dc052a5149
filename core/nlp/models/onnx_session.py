"""CPU inference with a quantized model, and the one cache of model outputs."""

import hashlib
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from core.nlp.models import blocking, heap
from core.nlp.models.hub import ModelFiles

if TYPE_CHECKING:
    from tokenizers import Encoding

Floats = NDArray[np.float32]

THREAD_COUNT = os.process_cpu_count() or 1
# Input is cut to this many characters per token, because the tokenizer truncates only at the end.
MAX_CHARACTERS_PER_TOKEN = 16
# Per model. The overhead is an entry's key, array header and dictionary slots.
CACHE_BYTES, CACHE_ENTRY_OVERHEAD = 16 * 2**20, 400

# Each concurrent pass allocates its own working memory, so there is at most one per core.
_inference_semaphore = threading.BoundedSemaphore(THREAD_COUNT)


class OnnxSession:
    """Runs one input per pass: int8 scales are per batch, so batching would change the outputs.

    Outputs are reduced by `pool`, then cached by a digest of the tokens. No text is retained.
    """

    def __init__(
        self, files: ModelFiles, max_tokens: int, pool: Callable[[Floats], Floats] = np.copy
    ) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(str(files.tokenizer))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(max_tokens)
        self._max_length = max_tokens * MAX_CHARACTERS_PER_TOKEN
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        # The arena retains memory for the longest input, and memory patterns a plan per length.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            files.onnx_file, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._pool = pool
        cache = LRUCache[bytes, Floats](CACHE_BYTES, lambda row: row.nbytes + CACHE_ENTRY_OVERHEAD)
        self.run = cached(cache, key=_compute_digest, lock=threading.Lock())(self._run_uncached)

    def encode(self, text: str, pair: str | None = None) -> Encoding:
        return self.tokenizer.encode(text[: self._max_length], pair and pair[: self._max_length])

    def _run_uncached(self, encoded: Encoding) -> Floats:
        features = {
            "input_ids": encoded.ids,
            "attention_mask": encoded.attention_mask,
            "token_type_ids": encoded.type_ids,
        }
        inputs = {name: np.array([features[name]], dtype=np.int64) for name in self._inputs}
        blocking.release_resources()
        with _inference_semaphore:
            output = self._pool(self._session.run(None, inputs)[0])
        output.flags.writeable = False
        return output

    def compute_logits(self, pairs: Sequence[tuple[str, str]]) -> list[Floats]:
        rows = map_in_parallel(lambda pair: self.run(self.encode(*pair))[0], pairs)
        heap.trim_heap()
        return rows


def _compute_digest(encoded: Encoding) -> bytes:
    return hashlib.blake2b(np.array([encoded.ids, encoded.type_ids]).data, digest_size=16).digest()


def map_in_parallel[T, R](function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    if len(items) < 2 or THREAD_COUNT < 2:
        return [function(item) for item in items]
    blocking.release_resources()
    with ThreadPoolExecutor(THREAD_COUNT) as pool:
        return list(pool.map(function, items))
