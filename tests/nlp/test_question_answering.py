import pytest

from core.nlp.question_answering import Context, PassageSet, answer_question, classify_polarity

pytestmark = pytest.mark.usefixtures("local_models")

QUESTION = "Where does Eli live?"
TEXTS = {
    "ann-1": "Eli lives in Leeds.",
    "ann-2": "Eli lives in a flat in Leeds, near the station.",
    "bob-1": "Eli lives in York.",
    "cat-1": "The kettle is broken.",
}
PASSAGES = PassageSet({key: Context(text) for key, text in TEXTS.items()}, read_count=4)


def test_answer_question_returns_best_answer_of_each_group():
    ungrouped = answer_question(QUESTION, PASSAGES)
    assert {answer.source for answer in ungrouped} == {"ann-1", "ann-2", "bob-1"}
    best = next(answer for answer in ungrouped if answer.source.startswith("ann"))
    grouped = answer_question(QUESTION, PASSAGES, get_group=lambda key: key[:3])
    assert {answer.source for answer in grouped} == {best.source, "bob-1"}


def test_refine_drops_answer_by_returning_none():
    answers = answer_question(
        QUESTION, PASSAGES, refine=lambda a: a if a.phrase == "York" else None
    )
    assert [answer.source for answer in answers] == ["bob-1"]


def test_verification_lowers_support_unless_premise_entails_answer():
    before, after = (
        {a.source: a.support for a in answer_question(QUESTION, PASSAGES, min_support=0, **options)}
        for options in ({}, {"get_premise": lambda key: TEXTS["bob-1"]})
    )
    assert after["bob-1"] > before["bob-1"]
    assert after["ann-1"] < before["ann-1"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [("He drank every night.", True), ("He never drank.", False), ("The barn was red.", None)],
)
def test_classify_polarity(text, expected):
    assert classify_polarity("Did he drink?", text) is expected
