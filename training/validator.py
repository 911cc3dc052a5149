"""Fit the validator's vagueness and relevance weights: `python -m training.validator --data DIR`.

DIR/specs contains real specifications, whose recorded answers are the negative examples. No held-
out data is read, and the result is deterministic.
"""

import argparse
import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks import validator_cases
from benchmarks.validator_cases import load_cases, load_interviews
from core.nlp.embeddings import Vectors
from interrogation_app.epics import document
from interrogation_app.validation import Statement, completeness, vagueness
from interrogation_app.validation.claims import extract_question_sentence
from interrogation_app.validation.validator import Embed
from interrogation_app.validation.weights import DATA, Features, Weights, load_weights

# The indicator phrases were chosen on the tuning cases, so recall is lower on new ones. Each case
# is repeated with those features masked, at this weight, so that the other features are learned.
MASKED_EXAMPLE_WEIGHT = 0.17
# A false negative inflates clarity, whereas a false positive costs one follow-up question.
VAGUE_WEIGHT = 1.7


@dataclass(frozen=True)
class Example:
    label: bool
    features: Features
    vector: Vectors | None = None
    weight: float = 1


def fit_weights(
    examples: Sequence[Example], penalty: float = 1, vector_scale: float = 1
) -> Weights:
    """Fit ridge logistic regression by Newton's method.

    A larger `vector_scale` weakens the penalty on the embedding weights.
    """
    feature_counts = Counter(name for example in examples for name in example.features)
    names = sorted(
        name for name, count in feature_counts.items() if count >= 12 or "word: " not in name
    )
    x = np.array([[1, *(e.features.get(name, 0) for name in names)] for e in examples], dtype=float)
    if examples[0].vector is not None:
        x = np.hstack([x, vector_scale * np.array([example.vector for example in examples])])
    y, weight = np.array([(e.label, e.weight) for e in examples], dtype=float).T
    ridge = np.diag([0.01] + [penalty] * (x.shape[1] - 1))
    w = np.zeros(x.shape[1])
    for _ in range(12):
        p = (1 + np.tanh(x @ w / 2)) / 2
        hessian = (x.T * (weight * p * (1 - p))) @ x + ridge
        w -= np.linalg.solve(hessian, x.T @ (weight * (p - y)) + ridge @ w)
    named = dict(zip(names, w[1:].tolist(), strict=False))
    return Weights(float(w[0]), named, (vector_scale * w[1 + len(names) :]).astype(np.float32))


def save_weights(name: str, model: Weights) -> None:
    stored = {
        "bias": round(model.bias, 3),
        "named": {feature: round(w, 3) for feature, w in model.named.items()},
        "vector": [round(w, 4) for w in model.vector.tolist()],
    }
    path = DATA / "weights" / f"{name}.json"
    path.write_text(json.dumps(stored, ensure_ascii=False) + "\n", "utf-8")
    load_weights.cache_clear()
    print(f"{name}: {len(model.named) + len(model.vector)} weights")


def build_vagueness_examples(real: Sequence[Statement], embed: Embed | None) -> list[Example]:
    cases = [case for case in load_cases("tuning", "answers") if case.label != "off"]
    labelled = [(case.label == "vague", case.statements[0]) for case in cases]
    examples = []
    for label, statement in [*labelled, *((False, item) for item in real)]:
        vector = embed([statement.answer])[0] if embed else None
        full, _ = vagueness.extract_features(statement)
        answer_only, _ = vagueness.extract_features(replace(statement, question=""))
        masked = {name: x for name, x in answer_only.items() if "sign" not in name} | {"no sign": 1}
        weight = VAGUE_WEIGHT if label and embed else 1
        for features, fraction in (
            (full, 0.5),
            (answer_only, 0.5),
            (masked, MASKED_EXAMPLE_WEIGHT),
        ):
            examples.append(Example(label, features, vector, weight * fraction))
    return examples


def build_relevance_examples(real: Sequence[Statement], embed: Embed) -> list[Example]:
    """Label real answers as relevant, and small talk and shuffled answers as off-topic."""
    answers = load_cases("tuning", "answers")
    exact = [case.statements[0] for case in answers if case.label == "exact"]
    exact = [item for item in (*exact, *real) if item.question]
    off_topic = [case for case in answers if case.label == "off"]
    small_talk = [case.statements[0] for case in off_topic if case.section == "Small talk"]
    choose = random.Random(0).choice
    labelled = [(False, item, 1.0) for item in exact] + [
        (True, c.statements[0], 1.0) for c in off_topic
    ]
    labelled += [(True, replace(choose(exact), answer=s.answer), 0.7) for s in small_talk * 2]
    labelled += [(True, replace(item, answer=choose(exact).answer), 0.3) for item in exact]
    examples = []
    for label, item, weight in labelled:
        vectors = embed([item.answer, extract_question_sentence(item.question)])
        examples.append(
            Example(label, completeness.extract_features(item, vectors), vectors[0], weight)
        )
    return examples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    validator_cases.add_cache_option(parser)
    options = parser.parse_args()
    embed = validator_cases.load_models(options.cache).embed
    assert embed
    specifications = validator_cases.load_specifications(options.data, "tuning").values()
    groups = [
        *load_interviews("tuning"),
        *map(validator_cases.extract_recorded_answers, specifications),
    ]
    real = [item for group in groups for item in group]
    # Add real requirements, or technical prose would be out of distribution for the exact class.
    requirements = [
        s.text
        for text in specifications
        for s in document.read_statements(text)
        if "MUST" in s.text
    ]
    exact = real + [
        Statement("", text)
        for text in requirements[::3]
        if not vagueness.extract_features(Statement("", text))[1]
    ]
    save_weights("vagueness", fit_weights(build_vagueness_examples(exact, None)))
    save_weights(
        "vagueness-embeddings", fit_weights(build_vagueness_examples(exact, embed), vector_scale=3)
    )
    save_weights(
        "relevance-embeddings", fit_weights(build_relevance_examples(real, embed), vector_scale=1.5)
    )


if __name__ == "__main__":
    main()
