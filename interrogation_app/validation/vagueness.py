"""Whether a statement gives anything to build or test: signs of vagueness against specifics."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import yaml

from core.nlp import words
from core.nlp.dates import extract_time_expressions
from core.nlp.embeddings import Vectors
from core.nlp.quantities import extract_quantities
from interrogation_app.validation import claims
from interrogation_app.validation.findings import Statement
from interrogation_app.validation.weights import DATA, Features, load_weights

READ_LENGTH = 2000
MAX_TERSE_WORDS = 5
HIGH_CONFIDENCE = 0.9
MAX_PHRASE_WORDS = 6
# Set phrases that hold a sign but mean something exact.
EXACT_USES = re.compile(
    r"\b(?:at (?:the )?most|most recent\w*|how (?:many|much|often)|(?<!\ba )while|"
    r"as (?:soon|well|long) as(?! (?:possible|necessary|needed))|(?:the|maximum|total) number of|"
    r"(?:everything|anything) (?:else|over|under|older|above|below|except|to do with)|"
    r"(?<=\w )(?<!\bit )(?<!that )(?<!this )(?<!\ball )(?<!ly )depends on|"
    r"magic links?|high contrast|low stock|standard (?:output|input|error|library))",
    re.I,
)
NAME = re.compile(
    r"(?<=[\w,:] )[A-Z][\w+#.]+|\b[A-Z]{2,}\w*|\b\w[a-z]+[A-Z_]\w+|`[^`]+`|\B[/-]-?\w+"
)
NOT_NAMES = frozenset({"TBD", "TBC", "TBA", "ASAP", "IDK", "TODO", "AI", "UX", "UI", "OK", "IT"})
SETTLED = re.compile(
    r"(?:there (?:is|are) )?(?:none|nothing|nobody|never|neither|both|no \w+(?: \w+)?)\W*$|"
    r"on (?:demand|request)\W*$|"
    r"(?:it|they) (?:won['’]t|will not|is not|are not)(?: be)?(?:[;:]|\W*$)",
    re.I,
)
# A condition is a rule though it has no name or figure. It may be asked about, but is not dropped.
CONDITION, MAX_CONDITION_SCORE = (
    re.compile(r"(?:only )?(?:if|when|unless|once|after|until)\b", re.I),
    0.7,
)
LIST = re.compile(r"(?:\w+(?: \w+)?, ){2,}+\w+")
# Beside one of these, a name or a number is often only an example.
EVASIVE = {"deferral", "filler", "open_ended", "jargon"}
# A user story's reason may be as loose as it likes; what is wanted may not.
BENEFIT = re.compile(r",? so (?:that|i can|we can)\b.*", re.I)


@dataclass(frozen=True)
class Vagueness:
    score: float
    # By kind of sign, the phrases that were found.
    signs: dict[str, list[str]]
    has_content: bool

    @property
    def says_nothing(self) -> bool:
        return self.is_vague and (not self.has_content or "deferral" in self.signs)

    @property
    def is_vague(self) -> bool:
        return self.score >= 0.5


def score_vagueness(statement: Statement, vector: Vectors | None) -> Vagueness:
    features, signs = extract_features(statement)
    is_untestable = bool(signs.pop("untestable", None))
    score = 0.0
    if signs or not statement.in_document:
        model = load_weights("vagueness" if vector is None else "vagueness-embeddings")
        score = model.predict(features, vector)
    if not any(words.iter_words(statement.answer)):
        score = 1.0
    elif statement.in_document:
        # A document has many lines that only explain, so it takes surer evidence than a reply.
        score = max(score**2, 0.6 if is_untestable and not features["measure"] else 0)
    elif score < HIGH_CONFIDENCE and (
        features["names what is left out"] or (vector is None and not signs)
    ):
        # With no embedding and no listed phrase, an uncertain score counts as not vague.
        score = min(score, 0.4)
    elif not signs and CONDITION.match(statement.answer):
        score = min(score, MAX_CONDITION_SCORE)
    return Vagueness(score, signs, has_content=features["content"] > 0 or features["anchors"] > 0)


def extract_features(statement: Statement) -> tuple[Features, dict[str, list[str]]]:
    original_text = statement.answer[:READ_LENGTH].strip()
    text = EXACT_USES.sub("specified", BENEFIT.sub("", original_text))
    tokens = [word.text for word in words.iter_words(text)]
    signs = _find_vague_phrases(text)
    kinds = signs.keys() - {"untestable"}
    in_signs = {
        stem for kind in kinds for phrase in signs[kind] for stem in words.extract_stems(phrase)
    }
    content_stems = words.extract_content_stems(text)
    content = (
        {stem for stem in content_stems if not stem[0].isdigit()} - in_signs - _load_common_words()
    )
    question = claims.extract_question_sentence(statement.question)
    question_stems = set(words.extract_stems(question))
    anchors = _count_anchors(original_text, text)
    anchors["decision"] += (
        "or" in question_stems
        and "or" not in tokens
        and bool(content_stems)
        and set(content_stems) <= question_stems
    )
    # One loose word in a long, exact answer is no fault; in a short one it is the whole answer.
    dilution = math.sqrt(4 / (4 + len(content) + 3 * sum(anchors.values())))
    is_anchored = any(anchors.values())
    features = {f"sign: {kind}": 2 * min(len(signs[kind]), 2) ** 0.5 * dilution for kind in kinds}
    features |= {
        f"{name} beside a sign": 1.0 for name, n in anchors.items() if n and kinds & EVASIVE
    }
    features |= {name: min(count, 2) ** 0.5 for name, count in anchors.items()}
    features |= {
        "anchors": math.log1p(sum(anchors.values())),
        "signs": 2 * math.log1p(sum(len(signs[kind]) for kind in kinds)) * dilution,
        "one word": float(len(tokens) == 1 and not is_anchored),
        "anchored, with no sign": 2.0 * (is_anchored and not kinds) / (1 + len(tokens) / 8),
        # "By seniority." is too short to look like much, but it names something and hedges nothing.
        "terse, with no sign": 2.0
        * (len(tokens) <= MAX_TERSE_WORDS and bool(content - question_stems) and not kinds),
        "a list, with no sign": 2.0 * (bool(LIST.match(text)) and not kinds),
        "no sign": float(not kinds),
        "content": math.log1p(len(content)),
        "new content": math.log1p(len(content - question_stems)),
        "no content": float(not content - question_stems and not is_anchored),
        "share of content": 2 * len(content) / max(1, len(content_stems)),
        "share of signs": 2 * len(in_signs) / max(1, len(tokens)),
        # To name a thing is to exclude it exactly, however little is said about it.
        "names what is left out": float(
            bool(claims.LEAVING_OUT.search(question) or claims.LEAVING_OUT.search(text))
            and len(content - question_stems) > len(kinds)
        ),
    }
    features |= {f"word: {words.get_stem(word)}": 0.5 * dilution for word in tokens}
    return features, signs


def _count_anchors(original_text: str, text: str) -> dict[str, int]:
    """Count the testable details: measurements, numbers, names and decisions."""
    amounts = extract_quantities(text)
    names = set() if original_text.isupper() else set(NAME.findall(original_text)) - NOT_NAMES
    return {
        "measure": sum(q.dimension != "count" for q in amounts)
        + len(extract_time_expressions(text)),
        "number": sum(q.dimension == "count" and q.high != 1 for q in amounts),
        "name": len(names),
        "decision": int(any(form.match(text) for form in (claims.YES, claims.NO, SETTLED))),
    }


def _find_vague_phrases(text: str) -> dict[str, list[str]]:
    """Return the longest listed phrase at each word index, as written, grouped by kind."""
    spans = [span for span in words.iter_words(text) if span.text.lower() not in ("a", "an", "the")]
    folded = tuple(words.fold_word(span.text) for span in spans)
    features: dict[str, dict[str, None]] = defaultdict(dict)
    index = 0
    while index < len(spans):
        ends = range(min(len(spans), index + MAX_PHRASE_WORDS), index, -1)
        end = next((end for end in ends if folded[index:end] in _index_phrases()), index + 1)
        for kind in _index_phrases().get(folded[index:end], ()):
            features[kind][text[spans[index].start : spans[end - 1].end]] = None
        index = end
    return {kind: list(phrases) for kind, phrases in features.items()}


@cache
def _load_lexicon() -> dict[str, str]:
    return dict(yaml.safe_load(DATA.joinpath("vagueness.yaml").read_text("utf-8")))


@cache
def _index_phrases() -> dict[tuple[str, ...], list[str]]:
    kinds = defaultdict(list)
    for kind, phrases in _load_lexicon().items():
        for phrase in phrases.split(",") if kind != "commonplace" else ():
            *leading, last = phrase.split()
            for ending in ("", "s", "ly"):
                kinds[*leading, last + ending].append(kind)
    return dict(kinds)


@cache
def _load_common_words() -> frozenset[str]:
    return frozenset(words.extract_stems(_load_lexicon()["commonplace"]))
