"""A reviewer takes an epic through to its specification."""

import io
import zipfile
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from interrogation_app import exports
from interrogation_app.models import Contradiction, Epic, Session
from interrogation_app.questions.follow_ups import RULINGS
from tests.interrogation.conftest import FEATURE
from tests.interrogation.pages import (
    ADMIN,
    NIGHTLY,
    REAL_TIME,
    answered_well,
    disagree,
    stored_answers,
    text_of,
)
from tests.support.forms import extract_form_data


@pytest.fixture
def talk(start):
    return start()


@pytest.fixture
def press(reviewer, talk):
    def press(button, fields=None, **query):
        address = f"{ADMIN}/session/{talk.id}/{button}/"
        return text_of(reviewer.post(address, fields, follow=True, query_params=query))

    return press


def test_an_epic_is_added_edited_and_deleted(reviewer, root, account):
    reviewer.post(f"{ADMIN}/epic/add/", {"account": account.pk, "content": FEATURE})
    address = f"{ADMIN}/epic/{Epic.objects.get().pk}"
    edited = "\r\n# Exports\r\n\r\n## Goals\r\n- Halve support tickets."
    page = text_of(reviewer.post(f"{address}/change/", {"content": edited}, follow=True))
    assert "<li>Halve support tickets" in page
    assert Epic.objects.values_list("title", "content").get() == (
        "Exports",
        edited.replace("\r", ""),
    )
    assert reviewer.post(f"{address}/delete/", {"post": "yes"}).status_code == 403
    root.post(f"{address}/delete/", {"post": "yes"})
    assert not Epic.objects.exists()


def test_a_codebase_is_attached(reviewer, talk):
    def attach(content):
        file, address = SimpleUploadedFile("code.zip", content), f"epic/{talk.epic['id']}/codebase"
        return text_of(reviewer.post(f"{ADMIN}/{address}/", {"file": file}, follow=True))

    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("requirements.txt", "pymongo\n")
    assert "not a zip" in attach(b"plain text")
    assert "MongoDB" in attach(buffer.getvalue())


def test_a_session_starts_with_the_chosen_settings(reviewer, talk):
    address = f"{ADMIN}/epic/{talk.epic['id']}/start/"
    fields = reviewer.get(address).context["form"].initial | {"questions_per_round": 3}
    assert "Open questions (3)" in text_of(reviewer.post(address, fields, follow=True))


def test_the_transcript_marks_vague_answers_and_keeps_superseded_ones(talk, press):
    id = talk.question("Which measurable")["id"]
    page = press("answer", {"name": "Ann", f"answer-{id}": "It should be good and fast."})
    assert ">vague</span>" in page
    seen = stored_answers(talk)[0]["id"]
    better = {"name": "Ann", f"answer-{id}": "Tickets fall by 50% in 3 months.", f"seen-{id}": seen}
    page = press("answer", better)
    assert all(words in page for words in ("good and fast", "superseded", "fall by 50%"))
    assert ">vague</span>" not in page


def test_staff_do_not_replace_an_answer_that_they_have_not_seen(talk, press):
    talk.answer("Which measurable", "Accountants.", answeredBy="Priya")
    page = press(
        "answer", {"name": "Ann", f"answer-{talk.question('Which measurable')['id']}": "Auditors."}
    )
    assert all(words in page for words in ("Priya answered this first", "Auditors."))
    assert len(stored_answers(talk)) == 1


def test_a_contradiction_is_resolved_from_the_home_page(reviewer, talk, press):
    found = disagree(talk)
    assert "<b>1</b> open contradictions" in text_of(reviewer.get("/admin/"))
    assert found["id"] in text_of(reviewer.get(f"{ADMIN}/contradiction/?state=open"))
    page = text_of(reviewer.get(f"{ADMIN}/contradiction/{found['id']}/change/", follow=True))
    sides = page.split('class="side"')
    assert all(words in sides[1] for words in ("Priya", REAL_TIME))
    assert all(words in sides[2] for words in ("Dan", NIGHTLY))

    ruling = {"resolution": "keep_first", f"note-{found['id']}": "Agreed today."}
    assert "overruled" in press("resolve", ruling, contradiction=found["id"])
    stored = Contradiction.objects.values_list("resolution", "note", "resolved_by")
    assert stored.get() == ("keep_first", "Agreed today.", "reviewer")
    assert "<b>0</b> open contradictions" in text_of(reviewer.get("/admin/"))


def test_no_button_loses_what_was_typed(talk, press):
    found = disagree(talk)["id"]
    id = talk.questions[-1]["id"]
    typed = {"name": "Priya Rao", f"answer-{id}": "Half a thought", f"note-{found}": "Ask Dan"}
    pages = [
        press("rate", typed | {"useful": id}),
        press("advance", typed | {"to": "round"}),
        press("specify", typed),
        press("resolve", typed | {"resolution": "neither"}, contradiction=found),
        press("resolve", typed | {"resolution": "keep_first"}, contradiction=found),
    ]
    assert all(words in page for page in pages for words in typed.values())
    assert "Save or clear the answers" in pages[1]
    assert "Decided by reviewer" in pages[-1]
    assert (Session.objects.get().round, len(stored_answers(talk))) == (1, 2)


def test_words_beside_a_ruling_become_its_note(talk, press):
    disagree(talk)
    talk.resume(forceNewRound=True)
    id = next(q["id"] for q in talk.questions if q["suggestedAnswers"] == list(RULINGS))
    press("answer", {"name": "Ann", f"choice-{id}": "1", f"answer-{id}": "It is cheaper."})
    stored = Contradiction.objects.values_list("resolution", "note")
    assert stored.get() == ("keep_second", "It is cheaper.")


def test_rounds_and_readiness_are_forced_within_the_rules(talk, press):
    assert "Round 2 has begun" in press("advance", {"to": "round"})
    assert "not ready. That takes clarity of 80%" in press("advance", {"to": "ready"})
    assert "not ready for a specification" in press("specify")
    talk.resume(config={"escapeThreshold": 0})
    assert "ready for its specification" in press("advance", {"to": "ready"})


def test_the_plot_and_the_breakdown_agree_with_the_score(reviewer, talk):
    before = talk.session["clarityScore"]
    after = talk.answer_well()["session"]["clarityScore"]
    page = reviewer.get(f"{ADMIN}/session/{talk.id}/change/")
    assert f"{before}% at the start, {after}% after round 1" in text_of(page)
    transcript = page.context["transcript"]
    assert sum(area.points for area in transcript.breakdown) == after
    start, first = transcript.plot.points[:2]
    assert start.x < first.x
    assert start.y > first.y


def test_stalled_sessions_are_counted_until_they_are_abandoned(reviewer, talk, press, start):
    disagree(talk)
    Session.objects.update(updated_at=timezone.now() - timedelta(days=4))
    fresh = start()
    assert "<b>1</b> stalled sessions" in text_of(reviewer.get("/admin/"))
    listed = text_of(reviewer.get(f"{ADMIN}/session/?stalled=yes"))
    assert (talk.id in listed, fresh.id in listed) == (True, False)

    assert "Save answers" not in press("abandon")
    home = text_of(reviewer.get("/admin/"))
    assert all(f"<b>0</b> {each}" in home for each in ("stalled sessions", "open contradictions"))


def test_ratings_reach_the_statistics(reviewer, talk, press):
    first, second = talk.questions[:2]
    press("rate", {"useful": first["id"]})
    assert press("rate", {"not_useful": second["id"]}).count('aria-pressed="true"') == 2
    page = reviewer.get(f"{ADMIN}/question/statistics/")
    [source] = page.context["sources"]
    assert (source.name, source.rated_useful, source.rated_not_useful) == ("template", 1, 1)
    assert [words for row, words in page.context["questions"] if row.rated_useful] == [
        first["question"]
    ]


def test_the_specification_is_made_read_and_downloaded(api, reviewer, talk, press):
    while not talk.resume()["readyForSpec"]:
        press("answer", {"name": "Ann"} | answered_well(talk.questions))
    page = press("specify")
    stored = Session.objects.get().specifications.get()
    assert stored.document["requirements"]
    assert all(each["text"] in page for each in stored.document["requirements"])
    for format in exports.FORMATS:
        address = f"{ADMIN}/specification/{stored.pk}/download/?format={format}"
        assert address in page
        expected = api.get(f"/api/specs/{stored.pk}/export/{format}").content
        assert reviewer.get(address).getvalue() == expected


def test_a_session_that_is_out_of_rounds_can_be_given_more(reviewer, talk, press):
    talk.resume(config={"maxRounds": 1})
    assert "This is the last round" in press("advance", {"to": "round"})
    settings = reviewer.get(f"{ADMIN}/session/{talk.id}/settings/").context["form"].initial
    assert "Round 1 of 3" in press("settings", settings | {"max_rounds": 3})
    assert "Round 2 has begun" in press("advance", {"to": "round"})


def test_changing_an_answer_hands_it_back_and_loses_nothing_on_an_error(talk, press):
    first, other = (question["id"] for question in talk.questions[:2])
    talk.send([{"questionId": first, "answer": "Support staff."}])
    page = press(
        "leave",
        {
            f"answer-{other}": "Half a thought",
            "next": f"{ADMIN}/session/{talk.id}/change/?revise={first}",
        },
    )
    assert all(f"{words}</textarea>" in page for words in ("Support staff.", "Half a thought"))
    seen = {f"seen-{first}": stored_answers(talk)[0]["id"]}
    refused = press("answer", {"name": "", f"answer-{first}": "Support staff in Leeds."} | seen)
    assert "Support staff in Leeds.</textarea>" in refused


def test_reloading_after_a_rating_shows_the_session(reviewer, talk):
    page = reviewer.get(f"{ADMIN}/session/{talk.id}/rate/", follow=True)
    assert (page.status_code, "Transcript" in text_of(page)) == (200, True)


def test_an_option_and_the_words_added_to_it_stay_apart(talk, press):
    body = {"question": "Which separator?", "suggestedAnswers": ["A comma"]}
    id = talk.post(f"{talk.url}/questions", body, 201)["id"]
    press("answer", {"name": "Ann", f"choice-{id}": "0", f"answer-{id}": "Cells are quoted."})
    assert stored_answers(talk)[0]["answer"] == "A comma. Cells are quoted."


def test_a_double_click_on_next_round_opens_one(reviewer, talk):
    page = reviewer.get(f"{ADMIN}/session/{talk.id}/change/")
    fields = {n: v for n, v in extract_form_data(page).items() if "choice-" not in n} | {
        "to": "round"
    }
    for _ in range(2):
        reviewer.post(f"{ADMIN}/session/{talk.id}/advance/", fields)
    assert Session.objects.get().round == 2
