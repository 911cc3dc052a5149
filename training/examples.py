"""Build the adapter's training pairs from labelled cases and real documents.

A finished specification or a single narrator is rarely self-contradictory, so its most similar
sentences are hard negatives. Negating a sentence or changing a number gives a positive; without
these the model would learn that real prose never conflicts.
"""

import html
import random
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.pair_cases import CASES, HELD_OUT, Case, load_pair_cases
from core.nlp.embeddings import embedder
from core.nlp.sentences import split_sentences

# The other projects, and the other narrators, are held out.
PROJECTS = ("deacon", "juggerhub", "kalamdb")
NARRATIVES = ("ohms-legacy-hanford.xml", "warren-myrtle-evans.txt")

LINE_WRAP = re.compile(r"\n +(?![-* ]|\d+\. )")
LIST_ITEM = re.compile(r"(?m)^\s*(?:[-*]|\d+\.) +(?:\**[A-Z]+-\d+.*?:\** *)?(.+)")
OBLIGATION = re.compile(r"\bMUST( NOT)?\b")
NUMBER = re.compile(r"(?<![\w.-])\d{1,4}(?=%|ms\b| [a-zA-Z]{2})")
# Above this cosine similarity, a pair may be one requirement duplicated with an error.
DUPLICATE_THRESHOLD = 0.97


def build_examples(data_directory: Path, rng: random.Random) -> list[Case]:
    examples = [case for kind in HELD_OUT for case in load_pair_cases(kind, held_out=False)]
    examples += _sample_unrelated_pairs(examples, rng)
    for interview in (CASES / "interviews.txt").read_text("utf-8").split("# ")[1:]:
        examples += sample_neighbor_pairs(interview.strip().splitlines()[1:], 35, rng)
    for project in PROJECTS:
        for file in sorted((data_directory / "specs").glob(f"{project}-*.md")):
            statements, answers = parse_specification(file.read_text("utf-8"))
            examples += sample_neighbor_pairs(statements, 42, rng)
            examples += sample_neighbor_pairs(answers, 10, rng)
            examples += _generate_perturbations(statements, rng)
    for name in NARRATIVES:
        text = (data_directory / "transcripts" / name).read_text("utf-8")
        examples += sample_neighbor_pairs(_extract_narrative_sentences(text), 110, rng)
    return examples


def _sample_unrelated_pairs(cases: list[Case], rng: random.Random) -> list[Case]:
    """Sample easy negatives, because most pairs at inference time are unrelated."""
    pairs = [rng.sample(cases, 2) for _ in range(20_000)]
    return [
        Case(left.first, right.first, "unrelated")
        for left, right in pairs
        if left.domain == right.domain != "assorted" and left.first != right.first
    ][:300]


def parse_specification(markdown: str) -> tuple[list[str], list[str]]:
    markdown = LINE_WRAP.sub(" ", markdown)
    items = [re.sub(r"[*`]", "", item) for item in LIST_ITEM.findall(markdown)]
    answers = [re.sub(r"^Q: |→ A: ", "", item) for item in items if item.startswith("Q: ")]
    statements = [item for item in items if 6 <= len(item.split()) <= 42 and "→ A" not in item]
    return statements, [" ".join(answer.split()[:45]) for answer in answers]


def _extract_narrative_sentences(text: str) -> list[str]:
    text = html.unescape(html.unescape(text))
    text = re.sub(r"<[^>]*>|\[+[^\]]*\]+|(?:Mrs?\. )?\b[A-Z]{4,}[.:]", " ", text)
    sentences = (span.text for span in split_sentences(" ".join(text.split())))
    return [
        sentence
        for sentence in sentences
        if 7 <= len(sentence.split()) <= 32 and sentence.endswith(".")
    ]


def sample_neighbor_pairs(texts: list[str], count: int, rng: random.Random) -> list[Case]:
    """Sample `count` 3-nearest-neighbor pairs. Half are the most similar, favoring negations."""
    if len(texts) < 2:
        return []
    vectors = embedder.get().embed(texts)
    similarities = vectors @ vectors.T
    similarities[similarities > DUPLICATE_THRESHOLD] = -1
    nearest = np.argsort(-similarities, axis=1)[:, : min(3, len(texts) - 1)]
    pairs = sorted({(min(a, b), max(a, b)) for a, row in enumerate(nearest) for b in row if a != b})
    has_negation = [
        bool(re.search(r"(?i)\b(not?|never|only|without)\b|n't|\d", text)) for text in texts
    ]
    pairs.sort(
        key=lambda pair: (
            -similarities[pair] - 0.2 * (has_negation[pair[0]] or has_negation[pair[1]])
        )
    )
    hardest, rest = pairs[: count // 2], pairs[count // 2 :]
    chosen = hardest + rng.sample(rest, min(len(rest), count - len(hardest)))
    return [Case(texts[a], texts[b], "compatible") for a, b in chosen]


def _generate_perturbations(statements: list[str], rng: random.Random) -> Iterator[Case]:
    obligations = [text for text in statements if len(OBLIGATION.findall(text)) == 1]
    for index, statement in enumerate(rng.sample(obligations, min(18, len(obligations)))):
        keeps_polarity = index % 3 == 0
        is_prohibition = ("MUST NOT" in statement) == keeps_polarity
        modals = (
            ("MUST NOT", "will never", "shall not") if is_prohibition else ("shall", "will", "must")
        )
        reworded = _truncate_statement(OBLIGATION.sub(rng.choice(modals), statement), rng)
        yield Case(statement, reworded, "compatible" if keeps_polarity else "conflict")
    # A scenario with a different number is a different scenario, not a conflict.
    numeric = [text for text in statements if NUMBER.search(text) and "Given" not in text]
    for statement in rng.sample(numeric, min(9, len(numeric))):
        number = rng.choice(list(NUMBER.finditer(statement)))
        value = int(number[0])
        other = value * rng.choice((2, 3, 5)) if 0 < value < 20 else value // 2 + 1
        changed = f"{statement[: number.start()]}{other}{statement[number.end() :]}"
        yield Case(statement, changed, "conflict")


def _truncate_statement(statement: str, rng: random.Random) -> str:
    """Imitate a paraphrase by dropping parentheticals and, usually, the last clause."""
    statement = re.sub(r" \([^)]*\)", "", statement)
    boundary = re.compile(r"[,;:] | — | so | and ").search(statement, len(statement) * 2 // 3)
    return f"{statement[: boundary.start()]}." if boundary and rng.random() < 0.7 else statement
