"""The reasons for which a cue outside a quotation may stand."""

from signals_app.lint.causes import Claim, compute_overlap, parse_claim
from signals_app.lint.evidence import Evidence, Passage
from signals_app.lint.lexicon import collect_class_concepts
from signals_app.lint.sentences import Cue, Sentence
from signals_app.lint.tokens import STOP

# The share of a statement's content that one fragment must hold to be its source. A named
# speaker makes paraphrase more credible, so less is asked.
MIN_OVERLAP = 0.6
MIN_ATTRIBUTED_OVERLAP = 0.34
MAX_LABEL_WORDS = 4


def is_exempt(cue: Cue, sentence: Sentence, evidence: Evidence, mode: str) -> bool:
    if cue.kind == "never":
        credited = sentence.is_attributed or _is_name(cue, sentence)
        return credited and _is_reported(cue, sentence, evidence)
    if cue.start in sentence.disclaimed or _is_name(cue, sentence):
        return True
    if mode == "ask_position" and _is_interpretation(cue, sentence):
        return True
    if cue.kind == "contrast" and (sentence.is_attributed or sentence.has_setting(cue)):
        return True
    if cue.kind in ("hint", "unsupported"):
        return not _is_invented(cue, sentence, evidence)
    if cue.category == "causal":
        return _is_stated_cause(cue, sentence, evidence)
    return _is_reported(cue, sentence, evidence)


def _is_name(cue: Cue, sentence: Sentence) -> bool:
    """Grace, Rich, May and the Angel."""
    return cue.category in ("romanticizing", "hedging") and all(
        sentence.is_name(at) for at in range(cue.start, cue.end)
    )


def _is_interpretation(cue: Cue, sentence: Sentence) -> bool:
    """A position is asked to say, conditionally, what a pattern costs and what it protects."""
    if cue.kind in ("conditional", "hint", "unsupported"):
        return True
    return sentence.is_conditional and cue.kind.startswith(("loose_cause", "contrast"))


def _is_invented(cue: Cue, sentence: Sentence, evidence: Evidence) -> bool:
    """A hint counts when its topic, and most of what is said around it, is in no fragment."""
    if sentence.is_attributed or (cue.category == "averaging" and sentence.has_setting(cue)):
        return False
    concepts = sentence.extract_concepts(cue.start, cue.end) | sentence.extract_context(cue)
    if compute_overlap(concepts, evidence.filter_known(concepts)) >= MIN_OVERLAP:
        return False
    if cue.kind == "unsupported":
        # Summing up the fragments, or naming a register, calls for words that none of them uses.
        is_summary = sentence.is_about_sources and cue.category in ("causal", "averaging")
        is_label = len(sentence.tokens) - 2 <= MAX_LABEL_WORDS and cue.category == "causal"
        return not (
            is_summary
            or is_label
            or evidence.filter_known(sentence.extract_concepts(cue.start, cue.end))
        )
    return any(
        not evidence.filter_known(sentence.extract_concepts(at, at + 1)) for at in cue.topics
    )


def _is_reported(cue: Cue, sentence: Sentence, evidence: Evidence) -> bool:
    """Whether a fragment makes this remark, about this same thing."""
    own, context = sentence.extract_concepts(cue.start, cue.end), sentence.extract_context(cue)
    needed = MIN_ATTRIBUTED_OVERLAP if sentence.is_attributed else MIN_OVERLAP
    for passage in evidence.find_nearest_passages(own | context):
        same_words = bool(own) and own <= passage.content
        same_remark = cue.category in passage.categories and cue.kind != "contrast"
        if (
            same_words
            and sentence.is_attributed
            and not evidence.filter_known(context - passage.content)
        ):
            return True
        if same_words and (
            not context or compute_overlap(own | context, passage.content) >= needed
        ):
            return bool(context) or _is_verbatim(cue, sentence, evidence)
        if compute_overlap(context, passage.content) < needed:
            continue
        if same_remark and (sentence.is_attributed or not own):
            return True
        if cue.kind == "loose" and compute_overlap(own | context, passage.content) >= MIN_OVERLAP:
            return True
    return sentence.is_attributed and _is_verbatim(cue, sentence, evidence)


def _is_verbatim(cue: Cue, sentence: Sentence, evidence: Evidence) -> bool:
    start, end = sentence.find_clause(cue)
    if (concepts := sentence.extract_concepts(start, end)) != evidence.filter_known(concepts):
        return False
    words = [token for token in sentence.tokens[start:end] if STOP not in token.keys]
    return len(words) > 2 and evidence.contains_text(sentence.text[words[0].start : words[-1].end])


def _is_stated_cause(cue: Cue, sentence: Sentence, evidence: Evidence) -> bool:
    claim = parse_claim(cue, sentence)
    motives = claim.cause & collect_class_concepts("motive")
    if motives - evidence.filter_known(motives) and not sentence.is_attributed:
        return False  # However much else agrees, this motive has been made up.
    concepts = claim.cause | claim.effect
    for passage in evidence.find_nearest_passages(concepts):
        if cue.kind.startswith("loose") and _is_restatement(passage, concepts, sentence, cue):
            return True
        if any(_is_same_claim(claim, its, passage, sentence, evidence) for its in passage.claims):
            return True
    return _is_verbatim(cue, sentence, evidence)


def _is_restatement(passage: Passage, concepts: set[str], sentence: Sentence, cue: Cue) -> bool:
    """A loose cue amid a fragment's own words is most often literal: "drove her to the station"."""
    return (
        compute_overlap(concepts | sentence.extract_concepts(cue.start, cue.end), passage.content)
        > 0.7
    )


def _is_same_claim(
    claim: Claim, stated: Claim, passage: Passage, sentence: Sentence, evidence: Evidence
) -> bool:
    needed = 0.3 if sentence.is_attributed else 0.5
    # Words that only repeat the effect say nothing about whether the causes agree.
    cause = claim.cause - stated.effect or claim.cause
    if compute_overlap(cause, stated.cause) < needed and compute_overlap(stated.cause, cause) < 1:
        return False
    # "Because of his fear of the boss" is more than "because the boss asked".
    if (cause - passage.content) & collect_class_concepts("motive") and stated.cause - cause:
        return False
    effect = claim.effect - claim.cause
    if not effect or not effect.isdisjoint(passage.content - (stated.cause & cause)):
        return True
    # The effect is in other words. That is credible unless they come from another fragment.
    return sentence.is_attributed and not evidence.filter_known(effect)
