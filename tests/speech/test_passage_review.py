"""Splitting, trimming and attributing recorded passages in the admin."""

import numpy as np
import pytest

from core.nlp.sentences import split_sentences
from signals_app.models import Fragment, Recording
from tests.speech.conftest import (
    INTERVIEW,
    SENTENCES,
    TIMES,
    build_upload,
    decode_samples,
    encode_audio,
    is_near_match,
)
from tests.speech.test_recordings import find_fragment, upload_recording, write_file
from tests.support.forms import extract_form_data

QUESTION, PIANO, ROSES = SENTENCES


@pytest.fixture(params=["transcribed", "attached"])
def fragment(request, api, fake_model, monkeypatch):
    """Return one published fragment that has all three sentences."""
    if request.param == "attached":
        source_id = write_file(api, "Ann", " ".join(SENTENCES))
        upload_recording(api, f"/api/sources/{source_id}/recording")
    else:
        monkeypatch.setattr("signals_app.formats.transcripts.turns.MIN_PARAGRAPH_LENGTH", 200)
        upload_recording(api)
    api.patch(f"/api/fragments/{Fragment.objects.get().pk}", {"status": "published"})
    return Fragment.objects.get()


@pytest.fixture
def reader(client_for):
    return client_for("family", ["read"])


def get_admin_url(route):
    return f"/admin/signals_app/recording/{Recording.objects.get().pk}/{route}/"


def submit_review(root, **fields):
    """Each keyword is a field of the review form, with its values by fragment ID."""
    url = get_admin_url("check")
    values = {f"{name}_{pk}": v for name, by_id in fields.items() for pk, v in by_id.items()}
    return root.post(url, extract_form_data(root.get(url)) | values, follow=True)


def submit_split(root, fragment, first_words, seconds=""):
    url = f"{get_admin_url('split')}?fragment={fragment.pk}"
    return root.post(url, {"first_words": first_words, "seconds": seconds})


def measure_clip(client, fragment):
    response = client.get(f"/api/fragments/{fragment.pk}/audio")
    return len(decode_samples(response.content)) / 16_000 if response.status_code == 200 else None


def get_expected_duration(first, last):
    return pytest.approx(TIMES[last][1] - TIMES[first][0], abs=0.1)


def test_split_keeps_times_and_links(api, archive, root, reader, fragment):
    signal_id = archive.signal("home")
    api.patch(f"/api/fragments/{fragment.pk}", {"links": [{"signal_id": signal_id}]})
    assert f"split/?fragment={fragment.pk}" in root.get(get_admin_url("check")).text
    assert submit_split(root, fragment, "My mother").status_code == 302
    assert reader.get("/api/fragments").json()["results"] == []
    question, answer = find_fragment("remember"), find_fragment("piano")
    assert measure_clip(api, question) == get_expected_duration(0, 0)
    submit_review(root, verdict={question.pk: "question", answer.pk: "published"})
    [result] = reader.get("/api/fragments").json()["results"]
    assert (result["prompt"], result["content"].split()) == (QUESTION, f"{PIANO} {ROSES}".split())
    assert [link["signal_id"] for link in result["links"]] == [signal_id]
    assert measure_clip(reader, answer) == get_expected_duration(1, 2)
    submit_review(root, content={answer.pk: ROSES})
    assert measure_clip(reader, answer) == get_expected_duration(2, 2)


def test_split_within_sentence_requires_time(api, root, fragment):
    assert "occur 2 times" in submit_split(root, fragment, "mother").text
    for seconds in ("", 99):
        assert "between 0 and 11.3" in submit_split(root, fragment, "in the", seconds).text
    assert Fragment.objects.get().content == fragment.content
    submit_split(root, fragment, "in the", 5)
    durations = [measure_clip(api, find_fragment(word)) for word in ("piano", "kitchen")]
    assert durations == pytest.approx([5, 6.3], abs=0.1)


def test_split_does_not_expose_redacted_audio(root, reader, fragment):
    submit_review(root, content={fragment.pk: fragment.content.replace("Robert ", "")})
    submit_split(root, fragment, "Her brother")
    parts = find_fragment("piano"), find_fragment("roses")
    submit_review(root, verdict={part.pk: "published" for part in parts})
    assert [measure_clip(reader, part) for part in parts] == [get_expected_duration(0, 1), None]


@pytest.mark.parametrize(
    ("content", "sentence_range"),
    [
        (f"{PIANO} {ROSES}", (1, 2)),
        (f"{QUESTION} {PIANO}", (0, 1)),
        (PIANO.replace("piano", "pianos"), (1, 1)),
        (f"{QUESTION} {ROSES}", None),
        (f"{PIANO} {ROSES}".replace("Robert ", ""), None),
        ("My mother played the piano.", None),
    ],
)
def test_trimmed_passage_keeps_player_or_warns(root, reader, fragment, content, sentence_range):
    page = submit_review(root, content={fragment.pk: content})
    [message] = [str(each) for each in page.context["messages"] if "Readers" in str(each)]
    assert ("only the remaining sentences" if sentence_range else "no player") in message
    expected = sentence_range and get_expected_duration(*sentence_range)
    assert measure_clip(reader, fragment) == expected


def test_interviewer_mark_can_be_undone(api, archive, root, fake_model):
    upload_recording(api)
    question = find_fragment("remember")
    expected = archive.list("fragments"), measure_clip(api, question)
    submit_review(root, verdict={question.pk: "question"})
    assert [each["prompt"] for each in archive.list("fragments")] == [QUESTION] * 2
    submit_review(root, verdict={question.pk: "pending"})
    assert (archive.list("fragments"), measure_clip(api, question)) == expected


def test_admin_rejects_implausible_year_only_if_changed(api, root, fragment):
    api.patch(f"/api/fragments/{fragment.pk}", {"year": 74})
    url = f"/admin/signals_app/fragment/{fragment.pk}/change/"
    data = extract_form_data(root.get(url))
    assert "Give a year in full" in root.post(url, data | {"year": 2999}).text
    assert "remaining sentences" in root.post(url, data | {"content": PIANO}, follow=True).text


@pytest.mark.slow
def test_trimmed_clip_has_only_remaining_words(api, root, reader, tiny_model, monkeypatch):
    monkeypatch.setattr("signals_app.formats.transcripts.turns.MIN_PARAGRAPH_LENGTH", 200)
    samples = decode_samples(INTERVIEW.read_bytes())
    without_pauses = [samples[int(a * 16_000) : int((b + 0.1) * 16_000)] for a, b in TIMES]
    upload_recording(api, content=encode_audio(np.concatenate(without_pauses)))
    fragment = Fragment.objects.get()
    content = split_sentences(fragment.content)[1].text
    submit_review(root, content={fragment.pk: content}, verdict={fragment.pk: "published"})
    file = build_upload(reader.get(f"/api/fragments/{fragment.pk}/audio").content)
    text = api.post("/api/transcriptions", {"file": file}, format="multipart").json()["text"]
    assert is_near_match(text, PIANO)
    assert len(text.split()) == len(PIANO.split())
