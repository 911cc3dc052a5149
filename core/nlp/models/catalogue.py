"""The pretrained models, each pinned to one revision."""

from dataclasses import dataclass
from pathlib import Path

GRAPH_DIRECTORY = Path(__file__).parent / "graphs"
TOKENIZER_FILE = "tokenizer.json"


@dataclass(frozen=True)
class LocalModel:
    repository: str
    revision: str
    weights: str = "model.safetensors"
    # For a repository with no ONNX file: a graph without weights, and an optional LoRA adapter.
    graph: Path | None = None
    adapter: Path | None = None
    # The hub's ETag for each of `files`.
    checksums: tuple[str, ...] = ()

    @property
    def files(self) -> tuple[str, str]:
        return TOKENIZER_FILE, self.weights

    @property
    def name(self) -> str:
        """The identifier to store with the model's outputs."""
        return f"{self.repository}@{self.revision[:12]}"


EMBEDDING = LocalModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    checksums=(
        "c17ed520ed8438736732a54957a69306b8822215",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    weights="onnx/model_quantized.onnx",
)
RERANKING = LocalModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    checksums=(
        "688882a79f44442ddc1f60d70334a7ff5df0fb47",
        "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
    ),
    graph=GRAPH_DIRECTORY / "relevance.onnx",
)
NLI = LocalModel(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    checksums=(
        "f9bbf3fa0b51e2c1d9c2bf284e3de29c542720c7",
        "06d6fd89edd4f97816831626daafbdb0b029cf63bae8edc0bccab1d64e2e7707",
    ),
    graph=GRAPH_DIRECTORY / "inference.onnx",
    adapter=GRAPH_DIRECTORY / "conflict.safetensors",
)
SPAN_EXTRACTION = LocalModel(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    checksums=(
        "75801df688e89a96f642b98cbdd97288f5207518",
        "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80",
    ),
    graph=GRAPH_DIRECTORY / "answering.onnx",
)
ALL_MODELS = (EMBEDDING, RERANKING, NLI, SPAN_EXTRACTION)
