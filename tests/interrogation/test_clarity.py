"""Clarity is earned, and its breakdown accounts for all of it."""

import pytest

SENTENCE = "A customer must be able to export 12 months of their orders as one CSV file."


def points(talk):
    return sum(credit["points"] for credit in talk.session["clarityBreakdown"])


@pytest.mark.parametrize(
    "answer",
    ["stuff", "TBD", "decide later", "My cat is 4 years old and sleeps all day.", SENTENCE],
)
def test_one_answer_to_everything_earns_nothing(start, answer):
    talk = start()
    before = talk.session["clarityScore"]
    talk.answer_all(answer)
    assert talk.session["clarityScore"] <= before
    assert points(talk) == talk.session["clarityScore"]
    assert not talk.result["readyForSpec"]


def test_skipping_earns_nothing_and_costs_nothing(start):
    talk = start()
    before = talk.session["clarityScore"]
    assert talk.skip_all()["session"]["clarityScore"] == before
    assert "follow-up" not in {question["source"] for question in talk.questions}


def test_a_good_answer_earns_by_priority_and_is_named_in_the_breakdown(start):
    talk = start("Add order export", config={"questionsPerRound": 20})
    critical = talk.answer("measurable", "Tickets about orders fall by 50% within 3 months.")
    important = talk.answer("Who will use", "Accountants at our 400 business customers.")
    earned = {credit["answerId"]: credit["points"] for credit in talk.session["clarityBreakdown"]}
    assert earned == {critical: 10, important: 7}
    assert talk.session["clarityScore"] == talk.result["roundSummary"]["clarityDelta"] == 17


def test_a_vague_answer_costs_its_weight_until_its_follow_up_is_answered(start):
    talk = start()
    before = talk.session["clarityScore"]
    vague = talk.answer("measurable", "stuff")
    assert talk.session["clarityScore"] == before - 3
    assert talk.session["blockers"] == []
    talk.skip_all()
    (follow_up,) = (q for q in talk.questions if q["source"] == "follow-up")
    assert follow_up["generatedFrom"] == vague
    talk.send([{"questionId": follow_up["id"], "answer": "Tickets fall by 50% within 3 months."}])
    assert talk.session["clarityScore"] == points(talk) == before + 10


def test_headings_over_empty_words_earn_nothing(start):
    epic = "## Goals\nTBD\n## Users\nstuff\n## Constraints\netc.\n## Risks\nVarious things\n"
    assert start(epic).session["clarityScore"] == 0


def test_a_paragraph_sent_to_every_question_earns_for_the_points_that_it_makes(start):
    rich, idle = start("Add login"), start("Add login")
    rich.answer_all(
        "The goal is to cut tickets by 40%. It must run on PostgreSQL 16. Apps are out of scope. "
        "The main risk is a lock-out. The deadline is 31 March 2027."
    )
    idle.answer_all("Lunch is at 12. It costs 4 euros. My cat is 4. Paris is in France.")
    assert idle.session["clarityScore"] == 0
    assert rich.session["clarityScore"] >= 35
