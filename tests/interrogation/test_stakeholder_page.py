import pytest
from django.utils import timezone

from interrogation_app.models import StakeholderLink
from tests.interrogation.pages import (
    NIGHTLY,
    REAL_TIME,
    Stakeholder,
    answered_well,
    meant_for,
    stored_answers,
    text_of,
)

WORDS = "Business customers and their accountants."


@pytest.fixture
def talk(start):
    return start(config={"questionsPerRound": 14})


@pytest.fixture
def priya(talk):
    return Stakeholder(talk, "pm", label="Priya")


@pytest.fixture
def dan(talk):
    return Stakeholder(talk, "dev", label="Dan")


@pytest.mark.parametrize("role", ["pm", "dev"])
def test_each_role_is_shown_its_own_questions(talk, role):
    page = text_of(Stakeholder(talk, role).read())
    shown = [q for q in talk.questions if q["question"] in page]
    assert shown == meant_for(talk, role, "both") != talk.questions
    assert all(option in page for q in shown for option in q["suggestedAnswers"])


def test_some_answers_may_be_left_for_later(talk, priya):
    first, second = meant_for(talk, "pm")[:2]
    page = text_of(priya.answer(first, WORDS, name="Mallory", **{f"answer-{second['id']}": " "}))
    assert "answers are saved" in page
    assert f"answer-{second['id']}" in page
    assert [(a["answer"], a["answeredBy"]) for a in stored_answers(talk)] == [(WORDS, "Priya")]


def test_a_suggested_answer_can_be_picked_and_added_to(talk, dan):
    question = next(q for q in meant_for(talk, "dev", "both") if len(q["suggestedAnswers"]) > 1)
    dan.answer(question, "For 30 days.", **{f"choice-{question['id']}": "1"})
    assert stored_answers(talk)[0]["answer"] == f"{question['suggestedAnswers'][1]} For 30 days."


def test_a_link_with_no_label_asks_for_a_name_and_remembers_it(talk):
    someone, question = Stakeholder(talk, "pm"), meant_for(talk, "pm")[0]
    refused = someone.answer(question, WORDS)
    assert (refused.status_code, stored_answers(talk)) == (400, [])
    assert "Please give your name." in text_of(refused)
    assert WORDS in text_of(refused)

    taken = someone.answer(question, WORDS, name="Ann Lee")
    assert 'value="Ann Lee"' in text_of(taken)
    assert "Ann" not in taken.redirect_chain[0][0]
    assert all(words in text_of(someone.read()) for words in ('value="Ann Lee"', WORDS))


@pytest.mark.parametrize(
    ("typed", "choice", "problem"),
    [
        ("word " * 2001, "", "can hold 10,000"),
        ("Next year.", "skip", "not both"),
        ("Next\0year.", "", "Null characters"),
        ("Next year.", "99", "valid choice"),
    ],
    ids=["long", "skipped too", "NUL", "no such option"],
)
def test_an_error_saves_nothing_and_loses_nothing(talk, priya, typed, choice, problem):
    good, bad = meant_for(talk, "pm")[:2]
    reply = priya.answer(
        good, WORDS, **{f"answer-{bad['id']}": typed, f"choice-{bad['id']}": choice}
    )
    assert (reply.status_code, stored_answers(talk)) == (400, [])
    assert all(words in text_of(reply) for words in (WORDS, typed, problem))


def test_an_empty_form_says_so(priya):
    assert "Nothing was sent" in text_of(priya.send({}))


def test_a_vague_answer_is_handed_back_to_improve(talk, priya):
    question = talk.question("Which measurable")
    page = text_of(priya.answer(question, "It should be good and fast."))
    assert "This answer is vague." in page
    assert "It should be good and fast.</textarea>" in page
    seen = {f"seen-{question['id']}": stored_answers(talk)[0]["id"]}
    assert "Nothing was sent" in text_of(
        priya.answer(question, "It should be good and fast.", **seen)
    )
    page = text_of(priya.answer(question, "Support tickets fall by 50% within 3 months.", **seen))
    assert "is vague" not in page
    assert f"answer-{question['id']}" not in page


def test_a_conflict_between_two_people_names_both_to_both(talk, priya, dan):
    priya.answer(meant_for(talk, "pm")[0], REAL_TIME)
    for reply in (dan.answer(meant_for(talk, "dev")[0], NIGHTLY), priya.read()):
        conflict = text_of(reply).partition("statements conflict")[2].partition("</section>")[0]
        assert all(words in conflict for words in ("Priya", "Dan", REAL_TIME, NIGHTLY))
    assert NIGHTLY not in text_of(Stakeholder(talk, "pm", label="Ann").read())


def test_two_peoples_answers_to_one_question_both_stand_as_a_conflict(talk, priya, dan):
    shared = meant_for(talk, "both")[0]
    priya.answer(shared, "Files are at most 10 MB.")
    assert dan.answer(shared, "Files are at most 25 MB.").status_code == 200
    assert [answer["superseded"] for answer in stored_answers(talk)] == [False, False]
    [found] = talk.resume()["contradictions"]
    assert all(words in found["description"] for words in ("Priya", "Dan", "10 MB", "25 MB"))

    seen = {f"seen-{shared['id']}": stored_answers(talk)[1]["id"]}
    dan.answer(shared, "Files are at most 10 MB.", **seen)
    assert [answer["superseded"] for answer in stored_answers(talk)] == [False, True, False]
    assert talk.resume()["contradictions"] == []


def test_a_skip_leaves_another_persons_answer_standing(talk, priya, dan):
    shared = meant_for(talk, "both")[0]
    priya.answer(shared, WORDS)
    assert dan.send({f"choice-{shared['id']}": "skip"}).status_code == 200
    assert [(a["answer"], a["superseded"]) for a in stored_answers(talk)] == [(WORDS, False)]


@pytest.mark.parametrize("stale", ["ruling", "kept", "rejected"])
def test_a_page_opened_before_a_ruling_cannot_overturn_it(talk, priya, dan, stale):
    hers, his = meant_for(talk, "pm")[0], meant_for(talk, "dev")[0]
    priya.answer(hers, "Files are kept for 30 days.")
    dan.answer(his, "Files are kept for 90 days.")
    [found] = talk.resume(forceNewRound=True)["contradictions"]
    ruling = talk.question("Which holds?")
    talk.post(f"{talk.url}/contradictions/{found['id']}/resolve", {"resolution": "keep_first"})
    before = stored_answers(talk)
    person, question, seen = {
        "ruling": (dan, ruling, ""),
        "kept": (priya, hers, before[0]["id"]),
        "rejected": (dan, his, before[1]["id"]),
    }[stale]
    text = "B" if stale == "ruling" else "We keep files for 90 days."
    reply = person.answer(question, text, **{f"seen-{question['id']}": seen})
    assert (reply.status_code, stored_answers(talk)) == (409, before)
    assert "the decision stands" in text_of(reply)
    assert talk.resume()["contradictions"][0]["resolution"] == "keep_first"


def test_a_statement_and_a_question_can_be_added_from_the_page(talk, priya):
    said, asked = "Every export is written to the audit log.", "Do refunds appear as rows?"
    fields = {"add-text": said, "add-question": asked, "add-target_audience": "dev"}
    assert said in text_of(priya.send(fields))
    assert [(a["answer"], a["answeredBy"]) for a in stored_answers(talk)] == [(said, "Priya")]
    talk.resume()
    assert (talk.question(asked)["askedBy"], talk.question(asked)["isOpen"]) == ("Priya", True)


def test_an_answer_is_taken_after_the_round_has_moved_on(talk, priya):
    question = meant_for(talk, "pm")[0]
    assert talk.skip_all()["session"]["round"] == 2
    assert priya.answer(question, WORDS).status_code == 200
    assert stored_answers(talk)[-1]["answer"] == WORDS


def test_sending_twice_adds_one_answer(talk, priya):
    responses = [priya.answer(meant_for(talk, "pm")[0], WORDS) for _ in range(2)]
    assert [reply.status_code for reply in responses] == [200, 200]
    assert len(stored_answers(talk)) == 1


def test_a_question_of_another_role_or_session_cannot_be_answered(talk, priya, start):
    other, own = start(), {f"answer-{meant_for(talk, 'pm')[0]['id']}": WORDS}
    for question in (meant_for(talk, "dev")[0], meant_for(other, "pm")[0], {"id": "odd"}):
        reply = priya.answer(question, "Next year.", **own)
        assert reply.status_code == 403
        assert WORDS in text_of(reply)
    assert stored_answers(talk) == stored_answers(other) == []


def test_a_calm_page_when_only_others_have_questions(talk, dan):
    skips = {f"choice-{q['id']}": "skip" for q in meant_for(talk, "dev", "both")}
    page = text_of(dan.send(skips))
    assert "Nothing for you right now" in page
    assert "<form" not in page


def test_stakeholders_can_bring_a_session_to_its_end(talk, priya, dan):
    while not talk.resume()["readyForSpec"]:
        person, role = (priya, "pm") if meant_for(talk, "pm", "both") else (dan, "dev")
        fields = answered_well(meant_for(talk, role, "both"))
        last = person.send(fields)
    for reply in (last, person.send(fields)):
        assert reply.status_code == 200
        assert "This session is over" in text_of(reply)


@pytest.mark.parametrize("end", [lambda t: t.post(f"{t.url}/abandon"), lambda t: t.finish()])
def test_an_answer_that_comes_after_the_end_is_handed_back(talk, priya, end):
    question = meant_for(talk, "pm")[0]
    end(talk)
    before = stored_answers(talk)
    reply = priya.answer(question, "Too late.")
    assert (reply.status_code, stored_answers(talk)) == (409, before)
    assert all(words in text_of(reply) for words in ("This session is over", "Too late."))


def test_an_expired_link_says_so_and_hands_the_text_back(talk, priya):
    StakeholderLink.objects.update(expires_at=timezone.now())
    reply = priya.answer(meant_for(talk, "pm")[0], WORDS)
    assert (reply.status_code, stored_answers(talk)) == (410, [])
    assert all(words in text_of(reply) for words in ("has expired", WORDS))
