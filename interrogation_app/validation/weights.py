"""Logistic models, whose weights `python -m training.validator` fits and writes."""

import json
import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from core.nlp.embeddings import Vectors

DATA = Path(__file__).parents[1] / "data" / "validator"

Features = dict[str, float]


@dataclass(frozen=True)
class Weights:
    bias: float
    named: Features
    # For a model's output, where there is one.
    vector: Vectors

    def predict(self, features: Features, vector: Vectors | None = None) -> float:
        total = self.bias + math.fsum(self.named.get(name, 0) * x for name, x in features.items())
        total += 0 if vector is None else float(self.vector @ vector)
        return (1 + math.tanh(total / 2)) / 2


@cache
def load_weights(name: str) -> Weights:
    stored = json.loads(DATA.joinpath("weights", f"{name}.json").read_text("utf-8"))
    return Weights(stored["bias"], stored["named"], np.array(stored["vector"], dtype=np.float32))
