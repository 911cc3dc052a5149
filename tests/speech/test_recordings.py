import re

import numpy as np
import pytest
from django.core.management import CommandError

from core.hooks import iter_app_hooks
from core.jobs import execution, worker, worker_locks
from core.jobs.foreground import run_in_foreground
from core.jobs.models import Job
from core.operations.account_data import erase_account
from core.speech import Word
from core.speech.alignment import align_transcript
from signals_app.formats.transcripts.timing import compute_exclusive_spans
from signals_app.formats.transcripts.turns import Turn
from signals_app.models import Fragment, Recording, RecordingPiece, Source
from signals_app.services.recordings import run_recording_import
from tests.speech.conftest import (
    INTERVIEW,
    SENTENCES,
    build_upload,
    decode_samples,
    encode_audio,
    is_near_match,
)
from tests.support.forms import extract_form_data

TRANSCRIPT = f"BOB: {SENTENCES[0]}\n\nANN: {SENTENCES[1]}\n\n{SENTENCES[2]}\n"
CAPTIONS = (
    f"WEBVTT\n\n00:00.400 --> 00:02.500\n<v BOB>{SENTENCES[0]}\n\n00:03.600 --> 00:07.200\n"
    f"<v ANN>{SENTENCES[1]}\n\n00:08.200 --> 00:12.000\n<v CAT>{SENTENCES[2]}\n"
)


def wait_for_job(api, response):
    assert response.status_code == 202, response.json()
    worker.run_ready_jobs()
    return api.get(response["Location"]).json()


def upload_recording(api, path="/api/sources", content=None, **fields):
    return wait_for_job(
        api, api.post(path, {"file": build_upload(content), **fields}, format="multipart")
    )


def write_file(api, name, content):
    body = {"name": name, "content": content, "interviewers": ["BOB"]}
    return api.post("/api/sources", body).json()["id"]


def find_fragment(word):
    return Fragment.objects.get(content__contains=word)


def test_import_creates_pending_fragments_with_separate_clips(api, archive, run, tiny_model):
    output = run("import_sources", INTERVIEW, "--contributor=Ann", "--status=published")
    assert "pending" in output
    listed = archive.list("fragments")[::-1]
    assert (
        list(map(is_near_match, [item["content"] for item in listed], SENTENCES, strict=True))
        == [True] * 3
    )
    attributes = {(f["status"], f["machine_transcribed"], f["contributor_name"]) for f in listed}
    assert attributes == {("pending", True, "Ann")}
    audio_data = api.get(f"/api/fragments/{listed[1]['id']}/audio").content
    again = api.post("/api/transcriptions", {"file": build_upload(audio_data)}, format="multipart")
    assert is_near_match(again.json()["text"], SENTENCES[1])
    assert "already there" in run("import_sources", INTERVIEW)


def test_rest_import_job_resumes_from_checkpoint(api, fake_model, monkeypatch):
    report, stops = execution.JobContext.report_progress, [7]

    def interrupt_once(self, done, total=None):
        if done in stops:
            stops.clear()
            raise execution.JobPausedError
        report(self, done, total)

    monkeypatch.setattr(execution.JobContext, "report_progress", interrupt_once)
    job = upload_recording(api)
    assert (job["state"], job["done"], job["total"]) == ("done", 13, 13)
    assert (fake_model, job["result"]["fragments_added"]) == ([0, 7], 3)
    assert list(Recording.objects.values_list("heard", flat=True)) == [[]]


def test_command_import_job_resumes_after_interruption(api, run, fake_model, monkeypatch):
    report, seen = execution.JobContext.report_progress, []

    def interrupt_once(self, done, total=None):
        if done == 7 and not seen:
            worker.run_ready_jobs()
            seen.append(Job.objects.values_list("state", "total").get())
            raise KeyboardInterrupt
        report(self, done, total)

    monkeypatch.setattr(execution, "PROGRESS_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(execution.JobContext, "report_progress", interrupt_once)
    with pytest.raises((KeyboardInterrupt, CommandError, SystemExit)):
        run("import_sources", INTERVIEW)
    assert seen == [("running", 13)]
    assert Job.objects.get().error["error"] == "JOB_INTERRUPTED"
    assert "added 3 fragments" in run("import_sources", INTERVIEW)
    job = api.get(f"/api/jobs/{Job.objects.get(state='done').pk}").json()
    assert (fake_model, job["kind"], job["done"]) == ([0, 7], "take_in_recording", 13)
    assert job["result"]["id"] == str(Source.objects.get().pk)


def test_job_of_killed_command_does_not_stay_running(caller, monkeypatch):
    with run_in_foreground(run_recording_import, caller) as context:
        list_workers, dead_workers = worker_locks.list_live_workers, {context.job.worker_id}
        monkeypatch.setattr(
            worker_locks, "list_live_workers", lambda: list_workers() - dead_workers
        )
        worker.run_ready_jobs()
        assert Job.objects.get().error["error"] == "JOB_INTERRUPTED"


def test_recording_without_speech_creates_no_source(api, tiny_model):
    job = upload_recording(api, content=encode_audio(np.zeros(32_000, np.float32)))
    assert job["error"]["error"] == "NO_SPEECH"
    assert not (Source.objects.exists() or RecordingPiece.objects.exists())


def test_dry_run_writes_nothing_and_transcript_is_not_overwritten(api, run):
    assert "would be transcribed" in run("import_sources", INTERVIEW, "--dry-run")
    write_file(api, "Ann", TRANSCRIPT)
    with pytest.raises(CommandError, match="--attach-to"):
        run("import_sources", INTERVIEW, "--name=Ann")
    assert not Recording.objects.exists()


def test_untimed_transcript_is_aligned_to_recording(api, run, fake_model):
    write_file(api, "Ann", TRANSCRIPT)
    assert "2 of 2" in run("import_sources", INTERVIEW, "--attach-to=Ann")
    audio_data = decode_samples(
        api.get(f"/api/fragments/{find_fragment('piano').pk}/audio").content
    )
    assert len(audio_data) / 16_000 == pytest.approx(3.2, abs=0.1)


def test_mismatched_recording_is_rejected(api, fake_model):
    source = write_file(api, "Tom", "BOB: Where did he work?\n\nTOM: Down at those docks, mostly.")
    job = upload_recording(api, f"/api/sources/{source}/recording")
    assert job["error"]["error"] == "RECORDING_DIFFERS"
    assert not Recording.objects.exists()


@pytest.mark.parametrize(
    ("times", "spans"),
    [
        ([(0, 10), (9, 20), (20, None)], {"0": (0, 9), "1": (10, 20), "2": (20, 30)}),
        ([(0, 60), (0, 60)], {}),
        ([(0, None), (None, None), (20, 25)], {"2": (20, 25)}),
        ([(0, 10), (10, 20), (0, 5)], {}),
    ],
    ids=["shared seconds", "by the minute", "gaps", "a second tape"],
)
def test_clip_covers_only_passage_time_range(times, spans):
    turns = [
        Turn(start_seconds=a, end_seconds=b, fragment=str(n)) for n, (a, b) in enumerate(times)
    ]
    assert compute_exclusive_spans(turns, 30) == spans


@pytest.fixture
def reader_link(api, archive):
    """Import captions with their recording, without a model, and create a reader link."""
    source = write_file(api, "ann.vtt", CAPTIONS)
    assert upload_recording(api, f"/api/sources/{source}/recording")["state"] == "done"
    signal = archive.signal("home")
    for word in ("piano", "roses"):
        api.patch(f"/api/fragments/{find_fragment(word).pk}", {"links": [{"signal_id": signal}]})
    return archive.share(signal, "reader")


def test_reader_page_serves_quotation_audio(client, reader_link):
    page_url = f"{reader_link}/fragments/{find_fragment('piano').pk}/audio"
    for page in (page_url.removesuffix("/audio"), reader_link):
        players = re.findall(r'<audio [^>]*src="([^"]+)"', client.get(page).text)
        assert any(map(page_url.endswith, players)), page
    whole = client.get(page_url)
    assert (whole["Content-Type"], whole["Cache-Control"]) == ("audio/mpeg", "no-store")
    assert len(decode_samples(whole.content)) / 16_000 == pytest.approx(3.6, abs=0.1)
    part = client.get(page_url, headers={"Range": "bytes=2-5"})
    assert (part.status_code, part.content) == (206, whole.content[2:6])


@pytest.mark.parametrize(
    ("edit", "masked", "is_audible_to_staff"),
    [
        ({"status": "pending"}, None, True),
        ({"status": "private"}, None, False),
        ({}, "Cat", True),
        ({}, "Robert", True),
        ({"content": "Her brother kept a garden full of yellow roses."}, "Robert", True),
        ({"content": "Her brother Robert kept roses."}, None, True),
        ({"content": "Her brother kept a garden full of yellow roses."}, None, True),
    ],
    ids=["pending", "withdrawn", "speaker", "named", "named before an edit", "cut", "name removed"],
)
def test_restricted_audio_is_not_served_to_readers(
    api, client, client_for, reader_link, edit, masked, is_audible_to_staff
):
    pk, other = find_fragment("roses").pk, find_fragment("piano").pk
    assert api.patch(f"/api/fragments/{pk}", edit).status_code == 200
    if masked:
        assert api.post("/api/pseudonyms", {"name": masked, "pseudonym": "Sam"}).status_code == 201
    assert client.get(f"{reader_link}/fragments/{pk}/audio").status_code == 404
    assert f"{pk}/audio" not in client.get(reader_link).text
    assert client_for("family", ["read"]).get(f"/api/fragments/{pk}/audio").status_code == 404
    assert (api.get(f"/api/fragments/{pk}/audio").status_code == 200) == is_audible_to_staff
    assert client.get(f"{reader_link}/fragments/{other}/audio").status_code == 200


def test_other_account_cannot_access_audio(stranger, reader_link):
    source = f"/api/sources/{Source.objects.get().pk}/recording"
    responses = [
        stranger.get(f"/api/fragments/{find_fragment('piano').pk}/audio"),
        stranger.post(source, {"file": build_upload()}, format="multipart"),
        stranger.delete(source),
    ]
    assert [response.status_code for response in responses] == [404] * 3


@pytest.fixture
def measure_export(account, tmp_path):
    """Return a function that reports whether an export has audio for each sentence."""

    def measure():
        for hooks in iter_app_hooks():
            hooks.export_account(account, tmp_path) if "Interact" in repr(hooks) else None
        audio_data = abs(decode_samples(next(tmp_path.glob("recording-*.mp3")).read_bytes()))
        return [audio_data[start * 16_000 : (start + 3) * 16_000].max() > 0.01 for start in (4, 9)]

    return measure


def test_export_silences_withdrawn_passage(api, reader_link, measure_export):
    for status, expected in (("private", [False, True]), ("published", [True, True])):
        api.patch(f"/api/fragments/{find_fragment('piano').pk}", {"status": status})
        assert measure_export() == expected


QUESTION = f"[00:00:00] BOB: {SENTENCES[0]}\n\n[00:00:03] ANN: {SENTENCES[1]}"


@pytest.mark.parametrize(
    ("status", "corrected", "is_audible"),
    [
        ("published", QUESTION, False),
        ("private", QUESTION, False),
        ("published", f"{QUESTION} {SENTENCES[2]}", True),
    ],
    ids=["left out", "withdrawn and left out", "joined"],
)
def test_clip_excludes_passage_removed_from_transcript(api, status, corrected, is_audible):
    source = write_file(api, "Ann", f"{QUESTION}\n\n[00:00:08] CAT: {SENTENCES[2]}")
    upload_recording(api, f"/api/sources/{source}/recording")
    api.patch(f"/api/fragments/{find_fragment('roses').pk}", {"status": status})
    assert write_file(api, "Ann", corrected) == source
    assert upload_recording(api, f"/api/sources/{source}/recording")["state"] == "done"
    audio_data = abs(
        decode_samples(api.get(f"/api/fragments/{find_fragment('piano').pk}/audio").content)
    )
    assert audio_data[: 4 * 16_000].max() > 0.01
    assert (audio_data[6 * 16_000 :].max() > 0.01) == is_audible


def test_last_clip_does_not_extend_to_end_of_recording(api, fake_model):
    longer = encode_audio(np.tile(decode_samples(INTERVIEW.read_bytes()), 3))
    upload_recording(api, f"/api/sources/{write_file(api, 'Ann', QUESTION)}/recording", longer)
    audio_data = decode_samples(
        api.get(f"/api/fragments/{find_fragment('piano').pk}/audio").content
    )
    assert len(audio_data) / 16_000 == pytest.approx(3.2, abs=0.1)


def test_passage_deleted_before_attachment_is_silenced(api, fake_model, measure_export):
    source = write_file(api, "Ann", TRANSCRIPT)
    api.delete(f"/api/fragments/{find_fragment('piano').pk}")
    upload_recording(api, f"/api/sources/{source}/recording")
    assert measure_export() == [False, True]


@pytest.mark.parametrize(
    ("utterance", "span"),
    [
        ("the debts were his a garden was full of roses", (5, 10)),
        ("the garden was full of noses he stole those roses", (0, 5)),
    ],
)
def test_outlier_word_does_not_extend_alignment_into_omission(utterance, span):
    words = [Word(word, index, index + 1) for index, word in enumerate(utterance.split())]
    assert align_transcript(["The garden was full of roses."], words) == [span]


def test_deleting_fragment_erases_its_audio(api, reader_link, measure_export):
    assert measure_export() == [True, True]
    api.delete(f"/api/fragments/{find_fragment('piano').pk}")
    assert measure_export() == [False, True]
    assert (
        upload_recording(api, f"/api/sources/{Source.objects.get().pk}/recording")["state"]
        == "done"
    )
    assert measure_export() == [False, True]


@pytest.mark.parametrize("what", ["recording", "source", "account"])
def test_erasure_deletes_audio(api, caller, reader_link, what):
    source = f"/api/sources/{Source.objects.get().pk}"
    assert api.get(f"{source}/recording").json()["playable_fragments"] == 2
    if what == "account":
        erase_account(caller.account)
    else:
        api.delete(source if what == "source" else f"{source}/recording")
    assert not RecordingPiece.objects.exists()
    assert Fragment.objects.exists() == (what == "recording")


def test_admin_imports_and_reviews_recording(root, account, fake_model):
    start = "/admin/signals_app/source/"
    preview = root.post(f"{start}import/", {"account": account.pk, "file": build_upload()})
    sent = root.post(f"{start}confirm/", extract_form_data(preview) | {"contributor": "Ann"})
    worker.run_ready_jobs()
    job_page = root.get(sent["Location"]).text
    page_url = f"/admin/signals_app/recording/{Recording.objects.get().pk}/check/"
    assert "Fragments added: 3" in job_page
    assert page_url in job_page and f"Read “{Source.objects.get().name}”" in job_page
    assert page_url in root.get(f"{start}{Source.objects.get().pk}/change/").text
    change_page = root.get(f"/admin/signals_app/fragment/{find_fragment('piano').pk}/change/").text
    assert page_url in change_page and "<audio" in change_page
    page = root.get(page_url)
    players = re.findall(r'<audio [^>]*src="([^"]+)"', page.text)
    assert [root.get(item)["Content-Type"] for item in players] == ["audio/mpeg"] * 3
    question_id, answer_id = find_fragment("remember").pk, find_fragment("piano").pk
    verdicts = {f"verdict_{question_id}": "question", f"verdict_{answer_id}": "published"}
    root.post(
        page_url,
        extract_form_data(page) | verdicts | {f"content_{answer_id}": "She played the piano."},
    )
    found = Fragment.objects.order_by("start_seconds").values_list("status", "content", "prompt")
    assert list(found) == [
        ("published", "She played the piano.", SENTENCES[0]),
        ("pending", SENTENCES[2], SENTENCES[0]),
    ]


def test_role_round_trip_keeps_audio_alignment(api, fake_model):
    source_url = f"/api/sources/{write_file(api, 'ann.txt', TRANSCRIPT)}"
    upload_recording(api, f"{source_url}/recording")
    urls = [
        f"/api/fragments/{item['id']}/audio" for item in api.get("/api/fragments").json()["results"]
    ]
    expected = [(200, api.get(url).content) for url in urls]
    for role in ("interviewer", "narrator"):
        api.patch(source_url, {"speakers": [{"label": "ANN", "role": role}]})
    assert urls
    assert [(api.get(url).status_code, api.get(url).content) for url in urls] == expected


def test_attach_recording_link_preselects_its_source(root, account):
    source = Source.objects.create(account=account, name="lee.txt")
    url = f"/admin/signals_app/source/import/?account={account.pk}&source={source.pk}"
    preview = root.post(url, {"account": account.pk, "file": build_upload()})
    assert extract_form_data(preview)["attach_to"] == [str(source.pk)]
