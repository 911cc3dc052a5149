"""Train the conflict model's LoRA adapter: `python -m training.adapter --data DIR`."""

import argparse
import random
from collections.abc import Iterator
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer

from benchmarks.pair_cases import Case
from core.nlp.models import catalogue
from core.nlp.nli import CONTRADICTION, ENTAILMENT, NEUTRAL
from training.examples import build_examples
from training.graphs import load_pretrained

SEED = 7
RANK, SCALE = 12, 2.0
LAYERS = range(4, 12)
# Query and key are excluded: they also project relative positions, which slows backpropagation.
TARGET_MODULES = (
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)
BATCH_SIZE, MAX_TOKENS, LEARNING_RATE, WARMUP_FRACTION = 20, 112, 5e-4, 0.05
# The second epoch uses the highest-loss cases of the first, and a random sample of the rest.
HARD_FRACTION, RANDOM_FRACTION = 0.3, 0.2
# The correct NLI classes by label. Compatible statements may or may not entail each other.
ACCEPTED_CLASSES = {
    "conflict": [CONTRADICTION],
    "compatible": [ENTAILMENT, NEUTRAL],
    "unrelated": [NEUTRAL],
    "entailed": [ENTAILMENT],
    "unsupported": [NEUTRAL, CONTRADICTION],
}


class LoraLinear(torch.nn.Module):
    """A frozen linear layer plus a trainable low-rank update (LoRA)."""

    def __init__(self, frozen: torch.nn.Linear) -> None:
        super().__init__()
        self.frozen = frozen
        input_size = frozen.in_features
        self.down = torch.nn.Parameter(torch.randn(RANK, input_size) / (3 * input_size) ** 0.5)
        self.up = torch.nn.Parameter(torch.zeros(frozen.out_features, RANK))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.frozen(inputs) + (inputs @ self.down.T * SCALE) @ self.up.T


class Trainer:
    def __init__(self, rng: random.Random) -> None:
        base = catalogue.NLI
        self.rng = rng
        self.tokenizer = Tokenizer.from_pretrained(base.repository, revision=base.revision)
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.enable_padding()
        self.model = load_pretrained(base).requires_grad_(False)
        names = [f"deberta.encoder.layer.{n}.{module}" for n in LAYERS for module in TARGET_MODULES]
        self.lora_layers = {
            name: LoraLinear(self.model.get_submodule(name)) for name in [*names, "pooler.dense"]
        }
        for name, layer in self.lora_layers.items():
            self.model.set_submodule(name, layer)
        self.parameters = [p for layer in self.lora_layers.values() for p in (layer.down, layer.up)]
        self.optimizer = torch.optim.AdamW(self.parameters, weight_decay=0.01)

    def train(self, cases: list[Case], start: float, end: float) -> dict[Case, float]:
        """Train one epoch over the schedule fractions `start` to `end`. Return per-case losses."""
        batches = list(self._iter_batches(cases))
        losses: dict[Case, float] = {}
        for step, batch in enumerate(batches):
            progress = start + (end - start) * (step + 1) / (len(batches) + 1)
            self.optimizer.param_groups[0]["lr"] = LEARNING_RATE * min(
                progress / WARMUP_FRACTION, 1 - progress
            )
            loss = self._compute_loss(batch)
            loss.mean().backward()
            torch.nn.utils.clip_grad_norm_(self.parameters, 1.0)
            self.optimizer.step()
            self.optimizer.zero_grad()
            losses |= dict(zip(batch, loss.tolist(), strict=True))
            if step % 20 == 19:
                recent = list(losses.values())[-20 * BATCH_SIZE :]
                print(f"{progress:.0%}: loss {sum(recent) / len(recent):.3f}", flush=True)
        return losses

    def load(self, path: Path) -> None:
        tensors = load_file(path)
        for name, layer in self.lora_layers.items():
            layer.down.data = tensors[f"{name}.weight.down"].float()
            layer.up.data = tensors[f"{name}.weight.up"].float() / SCALE

    def save(self, path: Path) -> None:
        tensors = {}
        for name, layer in self.lora_layers.items():
            tensors[f"{name}.weight.down"] = layer.down.detach().half()
            tensors[f"{name}.weight.up"] = (layer.up.detach() * SCALE).half()
        save_file(tensors, path)

    def _iter_batches(self, cases: list[Case]) -> Iterator[list[Case]]:
        # Bucket by length, because a batch is padded to its longest sequence.
        lengths = {case: len(self.tokenizer.encode(case.first, case.second)) for case in cases}
        ordered = sorted(cases, key=lambda case: lengths[case] + 3 * self.rng.random())
        starts = list(range(0, len(ordered), BATCH_SIZE))
        self.rng.shuffle(starts)
        return (ordered[start : start + BATCH_SIZE] for start in starts)

    def _compute_loss(self, batch: list[Case]) -> torch.Tensor:
        encoded = self.tokenizer.encode_batch([self._swap_randomly(case) for case in batch])
        logits = self.model(
            input_ids=torch.tensor([encoding.ids for encoding in encoded]),
            attention_mask=torch.tensor([encoding.attention_mask for encoding in encoded]),
        ).logits
        target_mask = torch.tensor(
            [[index in ACCEPTED_CLASSES[case.label] for index in range(3)] for case in batch]
        )
        return -logits.log_softmax(1).masked_fill(~target_mask, -torch.inf).logsumexp(1)

    def _swap_randomly(self, case: Case) -> tuple[str, str]:
        keep_order = case.label in {"entailed", "unsupported"} or self.rng.random() < 0.5
        return (case.first, case.second) if keep_order else (case.second, case.first)


def train_from_scratch(trainer: Trainer, cases: list[Case], output_path: Path) -> None:
    first_fraction = 1 / (1 + HARD_FRACTION + RANDOM_FRACTION)
    losses = trainer.train(cases, 0, first_fraction)
    trainer.save(output_path)
    ranked = sorted(losses, key=lambda case: -losses[case])
    hard_count = int(HARD_FRACTION * len(cases))
    others = trainer.rng.sample(ranked[hard_count:], int(RANDOM_FRACTION * len(cases)))
    trainer.train(ranked[:hard_count] + others, first_fraction, 1)


def train_incrementally(trainer: Trainer, cases: list[Case], domains: list[str]) -> None:
    """Train on 3 copies of the `domains` cases and twice as many replayed cases."""
    new_cases = 3 * [case for case in cases if case.domain in domains]
    trainer.train(new_cases + trainer.rng.sample(cases, 2 * len(new_cases)), 0.6, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds specs/ and transcripts/")
    parser.add_argument(
        "--out", type=Path, default=catalogue.GRAPH_DIRECTORY / "conflict.safetensors"
    )
    parser.add_argument("--start", type=Path, help="an adapter to train further")
    parser.add_argument("--top-up", nargs="+", metavar="DOMAIN", help="a short run on these files")
    options = parser.parse_args()
    rng = random.Random(SEED)
    torch.manual_seed(SEED)
    cases = build_examples(options.data, rng)
    print(f"{len(cases)} pairs", flush=True)

    trainer = Trainer(rng)
    if options.start:
        trainer.load(options.start)
    if options.top_up:
        train_incrementally(trainer, cases, options.top_up)
    else:
        train_from_scratch(trainer, cases, options.out)
    trainer.save(options.out)


if __name__ == "__main__":
    main()
