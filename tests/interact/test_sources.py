import io
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from hypothesis import given
from hypothesis import strategies as st

from core.operations.account_data import export_account, get_owned_models
from signals_app.formats.transcripts.alignment import align_turns
from signals_app.formats.transcripts.speakers import extract_speakers
from signals_app.formats.transcripts.turns import Turn
from signals_app.models import Fragment
from tests.support.forms import extract_form_data

ADMIN = "/admin/signals_app/source"
SENSITIVE_TEXT = "She took money from the church box, and everybody in the street knew it."
INTERVIEW = f"""Recorded in Leeds.

Mr. PRICE. Did she sing?

Mrs. LEE. Yes, always.

Mr. PRICE. Where was that?

Mrs. LEE. In the car mostly, with the windows wound right down.

Mr. PRICE. Mm-hmm.

Mrs. LEE. {SENSITIVE_TEXT}

Mr. PRICE. Did she cook?

Mrs. LEE. Yes, always.
"""


@pytest.fixture
def send(api):
    def send(content=INTERVIEW, expect=(200, 201), **fields):
        reply = api.post("/api/sources", {"name": "lee.txt", "content": content, **fields})
        assert reply.status_code in expect, reply.json()
        return reply.json()

    return send


@pytest.fixture
def source(send):
    return send(interviewers=["price"])["id"]


def list_fragments(*fields, **which):
    found = Fragment.objects.filter(**which).order_by("line", "created_at")
    return list(found.values_list(*fields, flat=len(fields) == 1))


def get_fragment_url(start):
    return f"/api/fragments/{list_fragments('pk', content__startswith=start)[0]}"


def dump_database():
    return str([list(model._base_manager.values()) for model in get_owned_models()])


def test_import_stores_answers_as_fragments_and_questions_as_prompts(archive, source):
    assert list_fragments("contributor_name", "prompt", "content") == [
        ("Mrs. Lee", "Did she sing?", "Yes, always."),
        ("Mrs. Lee", "Where was that?", "In the car mostly, with the windows wound right down."),
        ("Mrs. Lee", "Where was that? … Mm-hmm.", SENSITIVE_TEXT),
        ("Mrs. Lee", "Did she cook?", "Yes, always."),
    ]
    location = {"page": None, "line": 5, "start_seconds": None, "end_seconds": None}
    first = archive.list("fragments", source_id=source)[-1]
    assert (first["source"], first["status"]) == (
        {"id": source, "name": "lee.txt"} | location,
        "published",
    )


def test_interviewer_is_suggested_and_can_be_named_later(send):
    first = send()
    assert (first["suggested_interviewers"], first["fragments_added"]) == (["Mr. Price"], 8)
    assert "Mr. Price seems to ask" in send(interviewer="Pryce", expect=[400])["message"]
    again = send(interviewer="Alan Price")
    assert (again["id"], again["fragments_removed"], again["suggested_interviewers"]) == (
        first["id"],
        4,
        [],
    )
    assert list_fragments("prompt")[0] == "Did she sing?"


def test_long_turn_is_split_at_sentence_boundaries(send):
    story = " ".join(f"On day {n} she walked to the mill and back." for n in range(60))
    send(f"Q: And then?\nAnn: {story}\nQ: Really?\nAnn: Yes.", interviewer="Q")
    *pieces, _ = list_fragments("content")
    assert " ".join(pieces) == story
    assert all(400 < len(piece) <= 800 and piece.endswith(".") for piece in pieces)


def test_answer_to_another_narrator_has_no_prompt(send):
    talk = "Q: Did she sing?\nAnn: Yes.\nTom: Badly. She hated dogs, didn't she?\nAnn: Always."
    send(talk, interviewer="Q")
    assert list_fragments("prompt") == ["Did she sing?", "Did she sing?", ""]


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["AL", "Ann Lee", "ANN", "Lee", "A. Lee", "Lee, Ann", "A.L."], ["Ann Lee"]),
        (["Ann Lee", "Tom Lee", "Lee", "TL"], ["Ann Lee", "Tom Lee", "Lee"]),
        (["Ann Lee", "Al Smith", "AL"], ["Ann Lee", "Al Smith", "AL"]),
        (["Mr. EVANS", "Mrs. EVANS", "EVANS"], ["Mr. Evans", "Mrs. Evans", "Evans"]),
        (["Ann Lee", "Mr. Lee", "A"], ["Ann Lee", "Mr. Lee", "A"]),
        (["Tom Lee", "Tom Lee, Jr.", "McDONALD"], ["Tom Lee", "Tom Lee, Jr.", "McDonald"]),
        (
            ["Speaker 1", "Speaker 2", "王明", "王小明"],
            ["Speaker 1", "Speaker 2", "王明", "王小明"],
        ),
    ],
    ids=str,
)
def test_speaker_labels_merge_only_if_unambiguous(labels, names):
    found = extract_speakers([Turn(label, "Words.") for label in labels])
    assert list(dict.fromkeys(speaker.name for speaker in found)) == names


def test_labels_in_dialogue_are_not_merged():
    found = extract_speakers([Turn("Ann", "Did you sing, Gran?"), Turn("Ann Lee", "I did.")])
    assert [speaker.name for speaker in found] == ["Ann", "Ann Lee"]


@given(st.lists(st.text(max_size=12), max_size=8), st.lists(st.text("ab ", max_size=9)))
def test_arbitrary_labels_and_corrections_parse(labels, texts):
    assert {s.label for s in extract_speakers([Turn(label, "a") for label in labels])} == set(
        labels
    )
    old, new = ([Turn(text=t, digest=t) for t in each] for each in (texts, texts[::-1] + labels))
    assert sorted(align_turns(old, new).values()) == list(range(len(old)))


def test_command_imports_directory_and_reports_unreadable_files(run, tmp_path):
    (tmp_path / "lee.txt").write_text(INTERVIEW)
    (tmp_path / "letter.txt").write_bytes("Dear Zoë,\r\n\r\nMother sang today.".encode("cp1252"))
    printed = run("import_sources", tmp_path, "--dry-run")
    assert "lee.txt: would add 8 fragments, published." in printed
    assert ('--interviewer "Mr. Price"' in printed, User.objects.exists()) == (True, False)
    (tmp_path / "empty.txt").touch()
    with pytest.raises(CommandError, match=r"^empty\.txt: The file has no text"):
        run(
            "import_sources",
            tmp_path,
            "--interviewer=Price",
            "--contributor=Tom",
            "--status=pending",
        )
    assert list_fragments("contributor_name", "content")[0] == (
        "Tom",
        "Dear Zoë,\nMother sang today.",
    )
    assert list_fragments("contributor_name", "status")[1:] == [("Mrs. Lee", "pending")] * 4


def test_file_can_be_uploaded(api):
    file = SimpleUploadedFile("lee.txt", INTERVIEW.encode("utf-16"))
    reply = api.post("/api/sources", {"file": file, "interviewer": "Price"}, format="multipart")
    assert (reply.status_code, reply.json()["fragments_added"]) == (201, 4)
    assert api.post("/api/sources", {"name": "lee.txt"}).status_code == 400


def test_source_requires_write_key_of_its_account(api, client_for, stranger, source):
    reader, path = client_for("family", ["read"]), f"/api/sources/{source}"
    assert [reader.get(each).status_code for each in (path, "/api/sources")] == [403, 403]
    assert [call(path).status_code for call in (stranger.get, stranger.delete)] == [404, 404]
    assert [(p["role"], p["text"]) for p in api.get(path).json()["passages"][:3]] == [
        ("left_out", "Recorded in Leeds."),
        ("interviewer", "Did she sing?"),
        ("narrator", "Yes, always."),
    ]


@pytest.mark.parametrize("status", ["private", "pending", None])
def test_withdrawal_applies_to_source_and_persists_across_imports(
    api, reviewer, send, source, status
):
    path = get_fragment_url("She took")
    api.patch(path, {"status": status}) if status else api.delete(path)
    for content, name in [
        (INTERVIEW, "lee.txt"),
        (INTERVIEW, "lee (copy).txt"),
        (INTERVIEW.replace("money", "coins"), "lee.txt"),
        (INTERVIEW.replace(SENSITIVE_TEXT, "Everyone knew of the church box."), "lee.txt"),
    ]:
        send(content, name=name, interviewer="Price", keep_both=True)
        assert list_fragments("content", content__contains="church", status="published") == []
        assert "church" not in api.get(f"/api/sources/{source}").text
        assert "church" not in reviewer.get(f"{ADMIN}/{source}/change/").text
    api.patch(f"/api/sources/{source}", {"speakers": [{"label": "Lee", "role": "interviewer"}]})
    assert "church" not in api.get(f"/api/sources/{source}").text
    assert status or "church" not in dump_database()


def test_withdrawn_text_stays_private_when_moved(api, send, source):
    api.patch(get_fragment_url("She took"), {"status": "private"})
    reply = send(INTERVIEW.replace("down.", "down. And everybody in the street knew it."))
    assert "may repeat words that were withdrawn" in str(reply["notes"])
    assert list_fragments("content", status="published") == ["Yes, always."] * 2


def test_corrected_file_keeps_links_edits_and_speakers(api, archive, send, source):
    signal, car, last = (
        archive.signal("singing"),
        get_fragment_url("In the car"),
        list_fragments("pk")[-1],
    )
    for path in (car, f"/api/fragments/{last}"):
        api.patch(path, {"links": [{"signal_id": signal}]})
    api.patch(
        get_fragment_url("She took"),
        {"content": "She borrowed money from the church box, and everybody knew it."},
    )
    named = {"label": "Mrs. LEE", "name": "Ann Lee", "relation": "daughter"}
    api.patch(f"/api/sources/{source}", {"name": "Ann, 1998", "speakers": [named]})
    synthesis = archive.ask(signal)
    corrected = INTERVIEW.replace("Mr. PRICE. Did she sing?\n\nMrs. LEE. Yes, always.\n\n", "")
    corrected = corrected.replace("the car", "the van").replace("street", "road")

    reply = send(corrected + "\nMr. PRICE. What?\n\nMrs. LEE. Leeks.")

    counts = [reply[f"fragments_{what}"] for what in ("added", "changed", "removed")]
    assert (reply["id"], reply["name"], counts) == (source, "Ann, 1998", [1, 1, 1])
    assert [text[:12] for text in list_fragments("content")] == [
        "In the van m",
        "She borrowed",
        "Yes, always.",
        "Leeks.",
    ]
    assert set(list_fragments("contributor_name", "contributor_relation")) == {
        ("Ann Lee", "daughter")
    }
    assert list_fragments("prompt", links__signal=signal) == ["Where was that?", "Did she cook?"]
    assert (api.get(car).json()["source"]["line"], archive.stored(synthesis)["stale"]) == (5, True)


def test_correcting_a_pending_source_publishes_nothing(send):
    send(status="pending", interviewer="Price")
    assert send(INTERVIEW + "\nMr. PRICE. What?\n\nMrs. LEE. Leeks.")["status"] == "pending"
    assert set(list_fragments("status")) == {"pending"}


def test_different_interview_of_same_name_requires_confirmation(send, source):
    other = "Tom: He drove a lorry.\nBob: It was a tanker."
    assert send(other, expect=[409])["error"] == "SOURCE_DIFFERS"
    assert send(other, replace=True)["fragments_removed"] == 4


def test_deleting_source_erases_text_and_allows_reimport(api, archive, send, source):
    signal = archive.signal("singing")
    api.patch(get_fragment_url("In the car"), {"links": [{"signal_id": signal}]})
    api.patch(get_fragment_url("She took"), {"status": "private"})
    archive.ask(signal)
    assert api.delete(f"/api/sources/{source}").status_code == 204
    assert "windows" not in dump_database()
    assert send(interviewer="Price")["fragments_added"] == 3


def test_staff_preview_a_source_and_correct_its_speakers(reviewer, account):
    file = SimpleUploadedFile("lee.txt", INTERVIEW.encode())
    page = reviewer.post(f"{ADMIN}/import/", {"account": account.pk, "file": file, "_submit": ""})
    assert "8 published fragments" in page.text
    assert "Mr. Price seems to be the interviewer" in page.text
    chosen = extract_form_data(page) | {"role_1": "interviewer", "_preview": ""}
    page = reviewer.post(f"{ADMIN}/confirm/", chosen)
    assert ("Asked: Did she sing?" in page.text, list_fragments("pk")) == (True, [])
    reviewer.post(f"{ADMIN}/confirm/", extract_form_data(page))
    assert list_fragments("contributor_name") == ["Mrs. Lee"] * 4

    path = f"{ADMIN}/{list_fragments('source')[0]}/change/"
    reviewer.post(
        path, extract_form_data(reviewer.get(path)) | {"name_2": "Ann Lee", "role_1": "narrator"}
    )
    assert list_fragments("contributor_name", "prompt") == [("Mr. Price", ""), ("Ann Lee", "")] * 4
    listed = reviewer.get("/admin/signals_app/fragment/", {"source": list_fragments("source")[0]})
    assert "Ann Lee · lee.txt, line 5" in listed.text


def test_interviewer_option_without_speakers_adds_note(api):
    given = {"name": "ann.txt", "content": "Did she sing? Yes, always.", "interviewers": "Tom"}
    assert "No speakers were found" in api.post("/api/sources", given).json()["notes"][0]


def test_accounts_export_holds_its_sources_and_pseudonyms_and_no_others(api, stranger, account):
    for client, word in [(api, "Ours"), (stranger, "Theirs")]:
        talk = f"Q: Did she sing to {word}?\nANN: Yes, for {word}.\nQ: Where?\nANN: At home."
        client.post("/api/sources", {"name": f"{word}.txt", "content": talk, "interviewer": "Q"})
        client.post("/api/pseudonyms", {"name": f"Ann {word}", "pseudonym": "Rose"})
    export_account(account, saved := io.BytesIO())
    with zipfile.ZipFile(saved) as exported:
        files = {name: exported.read(name).decode() for name in exported.namelist()}
    for table in ("source", "transcript", "fragment", "pseudonym"):
        assert "Ours" in files[f"records/signals_app.{table}.jsonl"]
    assert "Theirs" not in str(files)


def test_correcting_a_long_source_takes_few_queries(api, django_assert_max_num_queries):
    def count_import_queries(text):
        body = {"name": "long.txt", "content": text, "replace": True}
        return api.post("/api/sources", body).json()

    turns = [f"{name}: We caught {n} fish.\n\n" for n in range(150) for name in ("Ann", "Tom")]
    count_import_queries("".join(turns))
    with django_assert_max_num_queries(100):
        done = count_import_queries("".join(turns[150:]).replace("fish", "fishes"))
    assert (done["fragments_changed"], done["fragments_removed"]) == (150, 150)
    assert Fragment.objects.filter(version=2, past_versions__version=1).count() == 150


def test_source_over_passage_limit_is_rejected(api, monkeypatch):
    monkeypatch.setattr("signals_app.services.sources.MAX_PASSAGE_COUNT", 3)
    reply = api.post("/api/sources", {"name": "a.txt", "content": "Ann: Who?\nTom: Me.\n" * 2})
    assert (reply.status_code, Fragment.objects.count()) == (413, 0)
    assert "3 passages" in reply.json()["message"]


def test_email_date_is_kept_without_setting_fragment_year(api):
    content = (
        "From: Mara Holt <mara@example.org>\nDate: Tue, 04 Jun 2024 11:15:00 +0000\n"
        "Subject: Mother\n\nShe sang in the car on the way to school."
    )
    source_id = api.post("/api/sources", {"name": "a.eml", "content": content}).json()["id"]
    passage = api.get(f"/api/sources/{source_id}").json()["passages"][-1]
    assert passage["said_at"] == "2024-06-04T11:15:00+00:00"
    assert api.get(f"/api/fragments/{passage['fragment_id']}").json()["year"] is None
