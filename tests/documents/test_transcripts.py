import json
from datetime import UTC, datetime

import pytest

from core.documents import chunk_passages, read_document
from tests.documents.builders import build_docx, build_paragraphs


def read_turns(name, text):
    actual = read_document(name, text.encode() if isinstance(text, str) else text).passages
    return [(p.speaker, p.text, p.start_seconds) for p in actual if p.kind == "turn"]


QUESTION, ANSWER = "Did she sing?", "She sang in the car."


@pytest.mark.parametrize(
    ("text", "interviewer", "narrator"),
    [
        (f"BOB: {QUESTION}\nANN: {ANSWER}", "BOB", "ANN"),
        (
            f"Bob Ng: {QUESTION}\n\nAnn de la Cruz: She sang\nin the car.",
            "Bob Ng",
            "Ann de la Cruz",
        ),
        (f"BOB: {QUESTION} ANN: {ANSWER}", "BOB", "ANN"),
        (f"Bob: {QUESTION} Ann: {ANSWER}", "Bob", "Ann"),
        (f"Mr. NG. {QUESTION}\r\n\r\nMrs. NG. {ANSWER}", "Mr. NG", "Mrs. NG"),
        (f"Mr. NG. {QUESTION} Mrs. NG. {ANSWER}", "Mr. NG", "Mrs. NG"),
        (f"The CHAIRMAN. {QUESTION}\n\nDr. O'DEA. {ANSWER}", "The CHAIRMAN", "Dr. O'DEA"),
        (f"Q. {QUESTION}\nA. {ANSWER}", "Q", "A"),
        (f"Speaker 1:\n{QUESTION}\n\nSPEAKER_02:\n{ANSWER}", "Speaker 1", "SPEAKER_02"),
        (f"Zoë:\t{QUESTION}\nÉmile Ødegård:\t{ANSWER}", "Zoë", "Émile Ødegård"),
        (
            f"Interviewer: Bob Ng\nDate: 1 May\n\nInterviewer: {QUESTION}\nAnn: {ANSWER}",
            "Interviewer",
            "Ann",
        ),
    ],
)
def test_untimed_turns_are_parsed(text, interviewer, narrator):
    assert read_turns("a.txt", text) == [(interviewer, QUESTION, None), (narrator, ANSWER, None)]


@pytest.mark.parametrize(
    "template",
    [
        "[00:{time}] {name}: {words}\n",
        "[00:{time}] {name}: {words} ",
        "[00:{time}]\n{name}: {words}\n\n",
        "00:{time}\n\n{name}: {words}\n\n",
        "{time} {name}: {words}\n",
        "#00:{time}.000# {name}: {words}\n\n",
        "#00:{time}-0# {name}: {words}\n",
        "{name} [{time}]: {words}\n",
        "{name}: [00:{time}] {words}\n",
        "{name} ({time}):\n{words}\n\n",
        "{name}  {time}\n{words}\n\n",
        "{name}   {time}\n\n{words}\n\n",
        "[{name}] 00:{time}\n{words}\n\n",
        "0:{time}.0 --> 0:9:9.0\n{name}\n{words}\n",
    ],
)
def test_timed_turns_are_parsed_in_text_and_docx(template):
    text = template.format(time="00:04", name="Bob Ng", words=QUESTION)
    text += template.format(time="01:09", name="Ann Lee", words=ANSWER)
    expected = [("Bob Ng", QUESTION, 4), ("Ann Lee", ANSWER, 69)]
    assert read_turns("a.txt", text) == expected
    assert (
        read_turns("a.docx", build_docx(build_paragraphs(*text.replace(">", "&gt;").split("\n"))))
        == expected
    )


@pytest.mark.parametrize(
    ("template", "interviewer", "narrator"),
    [
        ("{name}: {words}\n\n", "Bob Ng", "Ann Story"),
        ("{name}: {words}\n", "PAGE", "FRIDAY"),
        ("{name}: {words}\n", "me", "grandma"),
        ("{name}  \n{words}\n\n", "Bob Ng", "Ann Lee"),
        ("00:00:03 {name}\n{words}\n", "Speaker 1", "Speaker 2"),
        ("{name} - {words}\n", "Bob", "Ann"),
        ("[{name}]: {words}\n", "SPEAKER_00", "SPEAKER_01"),
        ("[{name}] {words}\n\n", "Price", "Nora"),
    ],
)
def test_ambiguous_label_is_speaker_in_dialogue(template, interviewer, narrator):
    utterances = [
        (interviewer, QUESTION),
        (narrator, ANSWER),
        (interviewer, "Where did you hear her?"),
        (narrator, "At home."),
    ]
    text = "".join(template.format(name=name, words=words) for name, words in utterances)
    for name, content in [
        ("a.txt", text),
        ("a.docx", build_docx(build_paragraphs(*text.split("\n")))),
    ]:
        assert [turn[:2] for turn in read_turns(name, content)] == utterances


@pytest.mark.parametrize("name", ["Tom Lee", "Lee", "Tom"])
def test_single_label_among_uppercase_labels_keeps_its_text(name):
    text = f"BOB: Did she?\nANN LEE: Yes.\nBOB: Often?\n{name}: Never.\nANN LEE: She did."
    assert read_turns("a.txt", text)[3] == (name, "Never.", None)


def test_participant_number_can_have_three_digits():
    text = f"[00:10] ASKER: Tell me.\nParticipant 104: {ANSWER}\n" * 3
    assert [speaker_name for speaker_name, *_ in read_turns("a.txt", text)] == [
        "ASKER",
        "Participant 104",
    ] * 3


def test_annotation_in_table_has_no_speaker():
    table = "speaker,words\nAnn,She sang.\n,[END OF INTERVIEW]"
    assert read_turns("a.csv", table) == [("Ann", "She sang.", None)]


def test_turn_extends_to_next_label_and_excludes_annotations():
    document = read_document(
        "a.txt",
        b"Taken in Leeds.\n\nBOB: Did she sing?\n\nANN: She did. She told us this.\nRemember: be "
        b"loud.\n\n(Off the record.)\n\nWe were.\n\nBOB: Where?\n\nANN: Anywhere.\n\n[END OF TAPE]",
    )
    assert [(p.speaker, p.text, p.line) for p in document.passages] == [
        (None, "Taken in Leeds.", 1),
        ("BOB", "Did she sing?", 3),
        ("ANN", "She did. She told us this. Remember: be loud.", 5),
        (None, "(Off the record.)", 8),
        ("ANN", "We were.", 10),
        ("BOB", "Where?", 12),
        ("ANN", "Anywhere.", 14),
        (None, "[END OF TAPE]", 16),
    ]
    assert document.interviewers == ("BOB",)


def test_answer_resembling_label_is_not_speaker():
    utterances = [
        "Where?",
        "The YMCA.",
        "Who with?",
        "A. Lincoln, my friend.",
        "Why?",
        "Dad: he made us.",
    ]
    names = ["bob (guest)", "Lee, Ann"] * 3
    text = "".join(f"{names[n]}  0:0{n}\n{words}\n\n" for n, words in enumerate(utterances))
    assert read_turns("a.txt", text) == list(zip(names, utterances, range(6), strict=True))


def test_inline_label_is_trimmed_to_known_name():
    utterances = read_turns(
        "a.txt", "BOB: Did you? ANN: So did I. BOB: Where? ANN: At IBM BOB: Thanks."
    )
    assert [words for _, words, _ in utterances] == [
        "Did you?",
        "So did I.",
        "Where?",
        "At IBM",
        "Thanks.",
    ]


def test_turn_ends_at_next_start_unless_timestamps_restart():
    text = b"[00:10] ANN: One. [00:20] Two.\n[00:30] BOB: Why?\n[00:01] ANN: Three."
    actual = read_document("a.txt", text).passages
    assert [(p.text, p.start_seconds, p.end_seconds) for p in actual] == [
        ("One. Two.", 10, 30),
        ("Why?", 30, None),
        ("Three.", 1, None),
    ]
    assert actual[0].slice(5).start_seconds == 20


@pytest.mark.parametrize(
    "text",
    [
        "Note: You must sign in.\n\nWarning: We keep your data.\n\nNote: You may leave.",
        "**ID**: R1\n\n**Priority**: High\n\nIt logs.\n\n**ID**: R2\n\n**Priority**: Low",
        "R1: We log every call.\n\nR2: We keep logs a year.\n\nR3: You can export them.",
        "Cache: A store of results.\n\nQueue: A line of jobs.",
        "Colour: red\nSize: large\n\nColour: blue\nSize: small",
        "From: Ann\nTo: Bob\nSubject: Mother\n\nShe sang in the car, and you know it.",
        "09:00 Welcome\n\n09:30 Coffee\n\nRoom 4 10:00",
        "# Use\n\nAnn: Can you?\n\nBob: Yes.\n\nAnn: Do.\n\n# More\n\n" + "It has settings. " * 50,
        "Monday 10:00\nWe met them.\n\nTuesday 11:00\nWe left.",
        "User Story: We log in.\n\nNote: Can you?\n\nUser Story: We log out.\n\nNote: You may.",
        "Setup\n\nYou install it.\n\nUse\n\nYou run it. Why?\n\nSetup\n\nWe do.\n\nUse\n\nWe do.",
        "Dear Bob:\n\nShe sang in the car. I remember it well.",
        "Q: How do I sign in?\nA: Use your key.\n\nQ: Can I export my data?\nA: Yes, you can.",
        "# FAQ\n\nQ. What is it?\n\nA. A tool.\n\nQ. Is it free?\n\nA. Yes.",
        "Maintainer: Ann Lee\nSource: the web\n\nFiles: all\nLicense: MIT\n\nYou may copy it.",
    ],
)
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_ordinary_document_is_not_transcript(name, text):
    assert read_document(name, text.encode()).speakers == ()


def build_captions(*bodies):
    return "WEBVTT\n\nNOTE a remark\n\n" + "\n".join(
        f"cue-{n}\n00:0{n}.250 --> 00:0{n + 1}.000 align:start\n{body}\n"
        for n, body in enumerate(bodies)
    )


@pytest.mark.parametrize(
    ("bodies", "narrator"),
    [
        (("<v Ann>She <i>sang</i></v>", "in the car.", "<v.loud Bob>Never."), "Ann"),
        (("<v\xa0Ann\xa0Lee>She sang", "in the car.", "<v Bob>Never."), "Ann Lee"),
        (("Ann: She sang", "Ann: in the car.", "Bob: Never."), "Ann"),
        (("ann's iPhone: She sang", "ann's iPhone: in the car.", "Bob: Never."), "ann's iPhone"),
        (("Ann Lee:\nShe sang", "in the\ncar.", "&gt;&gt; Bob: Never."), "Ann Lee"),
    ],
)
def test_consecutive_cues_of_one_speaker_are_joined(bodies, narrator):
    assert read_turns("a.vtt", build_captions(*bodies)) == [
        (narrator, ANSWER, 0.25),
        ("Bob", "Never.", 2.25),
    ]


@pytest.mark.parametrize(
    ("bodies", "text"),
    [
        (
            (" \nshe<00:00.500><c> sang</c>", "she sang\n ", "she sang\nin the car"),
            "she sang in the car",
        ),
        (("she", "she sang", "she sang in the car"), "she sang in the car"),
        (("No.", "No.", "Not once."), "No. No. Not once."),
        (("It was", "1962", "[Music]"), "It was 1962"),
    ],
)
def test_rolling_captions_are_deduplicated_and_repetitions_kept(bodies, text):
    assert [p.text for p in read_document("a.vtt", build_captions(*bodies).encode()).passages] == [
        text
    ]


def test_each_chunk_of_long_turn_has_own_time_and_line():
    srt = "".join(
        f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\nThis is cue {n}.\n\n" for n in (1, 2, 3)
    )
    parts = chunk_passages(read_document("a.srt", srt.encode()).passages, max_length=20)
    assert [(p.line, p.start_seconds, p.end_seconds) for p in parts] == [
        (3, 1, 1.9),
        (7, 2, 2.9),
        (11, 3, 3.9),
    ]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_speaker_and_text_columns_become_turns(delimiter):
    rows = [
        "Speaker|words|timestamp",
        'AL:|"Well, so&#8212;yes."|[0:00]',
        "|More.|",
        "Bo|Oh.|[1:00:00]",
    ]
    assert read_turns("a.csv", "\n".join(rows).replace("|", delimiter)) == [
        ("AL", "Well, so—yes.", 0),
        ("AL", "More.", None),
        ("Bo", "Oh.", 3600),
    ]


DIALOGUE = [("Bob", QUESTION), ("Ann", ANSWER), ("Bob", "Where to?"), ("Ann", "We went to Leeds.")]


@pytest.mark.parametrize(
    "heading", [[], [("Name", "Text")], [("Ann’s war", ""), ("Who", "What was said?")]]
)
def test_dialogue_table_is_detected_without_known_header(heading):
    expected = [(speaker_name, words, None) for speaker_name, words in DIALOGUE]
    rows = heading + DIALOGUE
    cells = ("".join(f"<w:tc>{build_paragraphs(cell)}</w:tc>" for cell in row) for row in rows)
    grid = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    assert read_turns("a.csv", "\n".join(map(";".join, rows))) == expected
    assert read_turns("a.docx", build_docx(f"<w:tbl>{grid}</w:tbl>")) == expected


def test_dialogue_table_keeps_first_speaker_with_single_turn():
    rows = [("Mary", "We start with the war years"), *DIALOGUE]
    assert read_turns("a.csv", "\n".join(map(";".join, rows)))[0] == (*rows[0], None)


@pytest.mark.parametrize("row", ["0:0{n};{who};{words}", "{who};0:0{n};{words}"])
def test_dialogue_table_keeps_timestamps(row):
    rows = (
        row.format(n=n, who=speaker_name, words=words)
        for n, (speaker_name, words) in enumerate(DIALOGUE)
    )
    assert read_turns("a.csv", "\n".join(rows)) == [(*turn, n) for n, turn in enumerate(DIALOGUE)]


@pytest.mark.parametrize(
    "table",
    [
        "Priority;Need\nHigh;We must log in.\nLow;We may log out.\nHigh;We pay.\nLow;We tip.",
        "Name;Text\nsave;Save it?\nsaved;It is saved.\nquit;Leave now?\nleft;You have left.",
    ],
)
def test_ordinary_table_has_no_speakers(table):
    assert [passage.kind for passage in read_document("a.csv", table.encode()).passages] == [
        "row"
    ] * 4


def test_ohms_applies_sync_points_and_separates_footnotes():
    document = read_document(
        "a.xml",
        b'<ROOT xmlns="urn:ohms"><record><title>Ann</title><sync>1:|2(1)|4(1)</sync><transcript>'
        b"BOB: Did she?\n\nANN: She did [[footnote]]1[[/footnote]].\n\nBOB: When?\n\n"
        b"[[footnotes]][[note]]A book.[[/note]][[/footnotes]]</transcript></record></ROOT>",
    )
    assert document.title == "Ann"
    assert [(p.kind, p.text, p.start_seconds, p.end_seconds) for p in document.passages] == [
        ("turn", "Did she?", 0, 60),
        ("turn", "She did.", 60, 120),
        ("turn", "When?", 120, None),
        ("footnote", "A book.", None, None),
    ]
    captions = build_captions("<v ANN>Yes.")
    timed = f"<ROOT><record><vtt_transcript><![CDATA[{captions}]]></vtt_transcript>"
    assert read_turns("a.xml", timed + "</record></ROOT>") == [("ANN", "Yes.", 0.25)]


@pytest.mark.parametrize(
    "message",
    [
        {"speaker": "Ann", "text": ANSWER, "time": "2024-05-01T12:00:00+02:00"},
        {"role": "Ann", "content": [{"type": "text", "text": ANSWER}], "timestamp": 1714557600},
        {"role": "user", "name": "Ann", "content": ANSWER, "created_at": 1714557600000},
        {"author": {"role": "Ann"}, "content": {"parts": [ANSWER]}, "date": "2024-05-01 10:00"},
    ],
)
@pytest.mark.parametrize("wrapper", ["{}\n", "[{}]", '{{"title": "Songs", "messages": [{}]}}'])
def test_chat_log_keeps_speaker_and_timestamp(message, wrapper):
    passage = read_document("a.json", wrapper.format(json.dumps(message)).encode()).passages[-1]
    assert (passage.speaker, passage.text) == ("Ann", ANSWER)
    assert passage.said_at == datetime(2024, 5, 1, 10, tzinfo=UTC)


def test_invalid_timestamp_is_reported_in_notes():
    document = read_document("a.jsonl", b'\n{"role": "user", "content": "Hi", "time": "01/02/24"}')
    assert (document.passages[0].said_at, document.passages[0].line) == (None, 2)
    assert "01/02/24" in document.notes[0]


@pytest.mark.parametrize(("name", "prefix"), [("a.txt", ""), ("a.md", "## ")])
def test_turn_continues_past_heading_but_not_into_appendix(name, prefix):
    text = (
        f"BOB: Where?\n\nANN: In Leeds.\n\n{prefix}TAPE 2\n\nThe mill closed.\n\nBOB: And then?\n\n"
        f"ANN: He shouted.\n\n{prefix}LEAVE MY HOUSE\n\nSo we left.\n\n"
        f"{prefix}SECOND VISIT\n\nAnn was recorded at home.\n\nBOB: When?\n\nANN: In May.\n\n"
        f"{prefix}INDEX\n\nLeeds, mills."
    )
    assert [words for speaker, words, _ in read_turns(name, text) if speaker == "ANN"] == [
        "In Leeds.",
        "The mill closed.",
        "He shouted.",
        "LEAVE MY HOUSE",
        "So we left.",
        "In May.",
    ]


def test_segment_without_speaker_continues_turn():
    segments = [{"start": 1, "text": "By train.", "speaker": "A"}, {"start": 2, "text": "Alone."}]
    assert read_turns("a.json", json.dumps(segments)) == [("A", "By train.", 1), ("A", "Alone.", 2)]


def test_highlighted_captions_are_merged_and_real_repeats_kept():
    texts = ["<u>Go</u> on.", "Go on.", "Go <u>on.</u>", "<u>Go</u> on.", "Go <u>on.</u>"]
    source = build_captions(*(f"[SPEAKER_00]: {text}" for text in texts))
    (passage,) = read_document("a.vtt", source.encode()).passages
    assert (passage.speaker, passage.text, passage.end_seconds) == (
        "SPEAKER_00",
        "Go on. Go on.",
        5,
    )
