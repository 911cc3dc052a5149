from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from core.documents import UnreadableDocument, read_document

BODY = "Dinner at the Café Zürich costs €35."


def build_message(body=BODY, **options):
    message = EmailMessage()
    message["From"] = "Zoë Holt <zoe@example.org>"
    message["Subject"] = "Réunion"
    message["Date"] = "Tue, 04 Jun 2024 11:15:00 +0200"
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize("name", ["a.eml", "a.txt"])
@pytest.mark.parametrize(
    "options",
    [
        {"cte": "base64"},
        {"cte": "quoted-printable", "charset": "cp1252"},
        {"cte": "8bit"},
        {"body": f"<p>{BODY}</p>", "subtype": "html"},
    ],
)
def test_body_is_decoded_with_sender_and_date(name, options):
    document = read_document(name, build_message(**options).as_bytes())
    assert document.title == "Réunion"
    assert [(p.speaker, p.text, p.said_at) for p in document.passages[1:]] == [
        ("Zoë Holt", BODY, datetime(2024, 6, 4, 9, 15, tzinfo=UTC))
    ]


def test_multipart_body_is_read_once_and_attachments_are_named():
    message = build_message()
    message.add_alternative(f"<p>{BODY}</p>", subtype="html")
    message.add_attachment(b"%PDF", "application", "pdf", filename="menu.pdf")
    document = read_document("a.eml", message.as_bytes())
    assert [passage.text for passage in document.passages] == ["Réunion", BODY]
    assert document.notes == ("Attachments were not read: menu.pdf.",)


@pytest.mark.parametrize(
    ("body", "subtype"),
    [
        ("On Monday, Ivo wrote:\n> Is it June?\nIt is July.", "plain"),
        ("It is July.\n\nFrom: Ivo\nSent: Monday\n\nIs it June?", "plain"),
        ("<blockquote>Is it June?</blockquote>It is July.", "html"),
        ("It is July.<blockquote><p>Is it June?</p></blockquote>", "html"),
    ],
)
def test_quoted_text_is_not_attributed_to_sender(body, subtype):
    passages = read_document("a.eml", build_message(body, subtype=subtype).as_bytes()).passages
    assert [passage.text for passage in passages if passage.speaker] == ["It is July."]
    assert "Is it June?" in [passage.text for passage in passages]


def test_raw_utf8_sender_and_invalid_date_are_read():
    (passage,) = read_document(
        "a.eml", "From: Zoë <z@example.org>\nDate: soon\n\nHello.".encode()
    ).passages
    assert (passage.speaker, passage.said_at) == ("Zoë", None)


def test_message_without_text_body_is_rejected():
    with pytest.raises(UnreadableDocument, match="no text/plain"):
        read_document("a.eml", build_message(b"GIF", maintype="image", subtype="gif").as_bytes())


def test_part_without_headers_is_read_as_plain_text():
    data = b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHello.\n--b--\n"
    assert [passage.text for passage in read_document("a.eml", data).passages] == ["Hello."]
