"""Contradictions between answers, checked only where both are about the same person."""

from collections.abc import Sequence
from itertools import combinations

from core.nlp.claims import Claim
from core.nlp.contradictions import Budget, Pair, find_contradictions
from core.nlp.nli import NliClassifier
from signals_app.archive.answers import Answer
from signals_app.archive.people import (
    POSSESSIVES,
    THIRD_PERSON,
    Name,
    is_named,
    is_same_name,
    iter_person_names,
    split_words,
)
from signals_app.schemas.responses import Difference

BUDGET = Budget(max_pairs=6, max_characters=2_400)
MIN_PROBABILITY = 0.6


def find_differences(
    answers: Sequence[Answer],
    people: Sequence[Name],
    subjects: dict[str, set[str]],
    classifier: NliClassifier,
) -> list[Difference]:
    """`people` are those whom the question is about, and `subjects` is by fragment ID."""

    def is_about_speaker(answer: Answer) -> bool:
        words = set(split_words(f"{answer.question} {answer.excerpt}"))
        is_first_person = not words.isdisjoint({"i", "we"}) and words.isdisjoint(THIRD_PERSON)
        is_own = is_first_person and not is_named(people, answer.contributor_name)
        return is_own or not words.isdisjoint(POSSESSIVES)

    def is_same_person(first: Answer, second: Answer) -> bool:
        if people:
            return len(people) == 1
        names = [[name for name, _ in iter_person_names(a.excerpt)] for a in (first, second)]
        if all(names) and not is_same_name(names[0][0], names[1][0]):
            return False
        linked = [subjects.get(answer.fragment_id, set()) for answer in (first, second)]
        if all(linked):
            return not linked[0].isdisjoint(linked[1])
        # "He" in one interview is not "he" in another.
        return not (first.source and second.source) or first.source.id == second.source.id

    answers = [answer for answer in answers if not is_about_speaker(answer)]
    claims = [Claim(" ".join(answer.excerpt.split()), answer.question) for answer in answers]
    pairs = [
        Pair(claims[i], claims[j], i, j)
        for i, j in combinations(range(len(answers)), 2)
        if answers[i].speaker_key != answers[j].speaker_key
        and is_same_person(answers[i], answers[j])
    ]
    report = find_contradictions(
        pairs,
        classifier.predict_contradiction,
        BUDGET,
        min_probability=MIN_PROBABILITY,
        use_exact_checks=False,
    )
    opposed = [(answers[p.first_index], answers[p.second_index]) for p, *_ in report.conflicts]
    return [
        Difference(
            fragment_ids=[answer.fragment_id for answer in pair],
            contributors=[each.contributor_name or each.contributor_relation for each in pair],
        )
        for pair in opposed
    ]
