"""Conflicts that need no model: quantities, dates, closed lists and plain negation.

Each `describe_*` function returns a sentence that explains the conflict, or "" if there is none.
"""

import re
from collections.abc import Sequence

from core.nlp import words
from core.nlp.claims import Claim
from core.nlp.dates import TimeExpression
from core.nlp.quantities import Quantity
from core.nlp.spans import Span

# One shared term does not establish that two claims have the same subject.
MIN_TERM_COUNT = 2
_ASSIGNED_VALUE = (
    r"(?:(?:is |(?:must |shall )?be )?(?:set|changed?s?|moves?) to |becomes |is |of "
    r"|(?:of (?:\w+ ){1,3})?to )?"
    r"\W?(\w+)(?:[\"”`]|\W{0,2}(?:$| (?:when|if|once|after)\b))"
)
_ASSIGNMENT = re.compile(r"\b(?:(?:sets?|changed?s?|moves?)(?: \S+){0,5}? to|becomes)\b", re.I)


def describe_minimal_pair(first: Claim, second: Claim) -> str:
    """Detect claims that are identical except for one figure or one negation."""
    if len(first.terms) < MIN_TERM_COUNT or first.skeleton != second.skeleton:
        return ""
    if first.conditions != second.conditions:
        return ""
    unmatched_count = _count_unmatched_figures(first, second)
    if first.negation_count == second.negation_count:
        # Two changed figures describe another case: "after 3 tries wait 1 s; after 5, 9 s".
        return describe_figure_conflict(first, second) if unmatched_count == 1 else ""
    is_negated = abs(first.negation_count - second.negation_count) == 1
    return "One denies what the other says." if is_negated and not unmatched_count else ""


def describe_same_subject_conflict(first: Claim, second: Claim) -> str:
    """Detect incompatible figures where one claim's terms are a subset of the other's."""
    fewer, more = sorted((first.terms, second.terms), key=len)
    is_same_subject = fewer and (fewer == more or (len(fewer) >= MIN_TERM_COUNT and fewer < more))
    if not is_same_subject or first.negation_count != second.negation_count:
        return ""
    return describe_figure_conflict(first, second) if first.conditions == second.conditions else ""


def describe_figure_conflict(first: Claim, second: Claim) -> str:
    """Detect figures that are incompatible, assuming that they measure the same thing."""
    spans = _find_incompatible_figures(first, second)
    return f"“{spans[0].text}” and “{spans[1].text}” cannot both hold." if spans else ""


def has_parallel_figures(first: Claim, second: Claim) -> bool:
    """Return whether the claims have incompatible measurements with the same kind of bound."""
    return any(
        one.dimension != "count" and one.bound == other.bound and one.is_incompatible_with(other)
        for one in first.quantities
        for other in second.quantities
    )


def substitute_figure(reference: Claim, claim: Claim) -> str:
    """Return `claim.full_text` with its incompatible figure replaced by that of `reference`."""
    if not (spans := _find_incompatible_figures(claim, reference)):
        return claim.full_text
    old, new = spans
    return f"{claim.question} {claim.text[: old.start]}{new.text}{claim.text[old.end :]}".strip()


def describe_invalid_assignment(first: Claim, second: Claim) -> str:
    """Detect an unlisted value that is assigned to the exact subject of the closed list."""
    for definition, usage in ((first, second), (second, first)):
        if definition.closed_list and _ASSIGNMENT.search(usage.text):
            subject = definition.terms - {"one", *words.extract_stems(definition.closed_list[1])}
            if len(subject) >= MIN_TERM_COUNT and subject <= usage.terms:
                return describe_unlisted_value(first, second)
    return ""


def describe_unlisted_value(first: Claim, second: Claim) -> str:
    """Detect a value in one claim that the other claim's closed list does not contain."""
    for definition, usage in ((first, second), (second, first)):
        name, values = definition.closed_list or ("", "")
        if name and not usage.negation_count:
            noun = rf"{re.escape(words.get_stem(name).removesuffix('i'))}\w{{0,3}}"
            pattern = rf"\b{noun} {_ASSIGNED_VALUE}"
            if usage.terms.isdisjoint(words.extract_stems(values)):
                pattern += rf"|\b(?:the|an?) (\w+) {noun}\b(?! to\b)"
            elif not _ASSIGNMENT.search(usage.text):
                continue
            for match in re.finditer(pattern, usage.text, re.I):
                value = match[1] or match[2]
                if not words.is_stopword(value) and words.get_stem(value) not in definition.terms:
                    return f"“{value}” is not among “{values}”."
    return ""


def align_figures(reference: Claim, claim: Claim) -> str:
    """Return `claim.full_text` with each compatible figure worded as in `reference`.

    The NLI model cannot convert units or test a range: it scores "an hour" against "60 minutes"
    as a contradiction.
    """
    replacements = []
    for quantity in claim.quantities:
        matches = [other for other in reference.quantities if other.is_comparable(quantity)]
        if (
            len(matches) == 1
            and not matches[0].is_incompatible_with(quantity)
            and not quantity.period_seconds
        ):
            if matches[0].is_equivalent(quantity):
                replacements.append((quantity.span, matches[0].span))
            else:
                replacements.append((quantity.phrase, matches[0].phrase))
    for time in claim.times:
        times = [other for other in reference.times if other.scale == time.scale]
        if len(times) == 1 and not times[0].is_incompatible_with(time):
            replacements.append((time.span, times[0].span))
    text = claim.text
    for old, new in sorted(replacements, reverse=True):
        text = f"{text[: old.start]}{new.text}{text[old.end :]}"
    return f"{claim.question} {text}".strip()


def _find_incompatible_figures(first: Claim, second: Claim) -> tuple[Span, Span] | None:
    if "today" in first.terms ^ second.terms:
        # One claim states the current value, and the other the target.
        return None
    for quantity in _list_unmatched_quantities(first, second):
        others = list(filter(quantity.is_comparable, _list_unmatched_quantities(second, first)))
        if _is_incompatible_with_all(quantity, others):
            return quantity.phrase, others[0].phrase
    for time in first.times:
        times = [other for other in second.times if other.scale == time.scale]
        if _is_incompatible_with_all(time, times):
            return time.span, times[0].span
    return None


def _is_incompatible_with_all[Figure: (Quantity, TimeExpression)](
    figure: Figure, others: Sequence[Figure]
) -> bool:
    return bool(others) and all(figure.is_incompatible_with(other) for other in others)


def _list_unmatched_quantities(claim: Claim, other: Claim) -> list[Quantity]:
    return [q for q in claim.quantities if not any(map(q.is_equivalent, other.quantities))]


def _count_unmatched_figures(first: Claim, second: Claim) -> int:
    """Count each claim's figures that the other lacks, and return the larger count."""
    return max(
        len(_list_unmatched_quantities(a, b))
        + len({(t.interval, t.years) for t in a.times} - {(t.interval, t.years) for t in b.times})
        for a, b in ((first, second), (second, first))
    )
