import io
import zipfile

import pytest
from django.core.management import CommandError

TEXT = "Q: 👩‍🔬 Tell me.\r\nA: 🙂 She sang\r\nall day. 𝄞\r\nQ: And?\r\nA: She never sang."
SANG, NEVER = "🙂 She sang\r\nall day. 𝄞", "She never sang."


def build_guid(number):
    return f"abcdef00-0000-0000-0000-{number:012}"


def build_selection(number, start, end, *codes):
    codings = "".join(
        f'<Coding guid="{build_guid(number * 100 + code)}">'
        f'<CodeRef targetGUID="{{{build_guid(code).upper()}}}"/></Coding>'
        for code in codes
    )
    positions = f'startPosition="{start}" endPosition="{end}"'
    guid = build_guid(number)
    return f'<PlainTextSelection guid="{guid}" {positions}>{codings}</PlainTextSelection>'


def build_span(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


CODES = f"""<Codes>
  <Code guid="{build_guid(1)}" name="Home" isCodable="false">
    <Code guid="{build_guid(2)}" name="singing" isCodable="true">
      <Description>Songs.</Description></Code>
    <Code guid="{build_guid(3)}" name="other" isCodable="true"/>
  </Code>
  <Code guid="{build_guid(4)}" name="Other" isCodable="true"/>
</Codes>"""
PROJECT = f"""<?xml version="1.0" encoding="utf-8"?>
<Project xmlns="urn:QDA-XML:project:1.0" name="Ruth">
  <CodeBook>{CODES}</CodeBook>
  <Variables><Variable guid="{build_guid(5)}" name="Relation" typeOfVariable="Text"/></Variables>
  <Cases>
    <Case guid="{build_guid(6)}" name="Ann">
      <VariableValue>
        <VariableRef targetGUID="{build_guid(5)}"/><TextValue>niece</TextValue>
      </VariableValue>
      <SourceRef targetGUID="{build_guid(10).upper()}"/>
    </Case>
    <Case guid="{build_guid(7)}" name="Tom"><SelectionRef targetGUID="{build_guid(12)}"/></Case>
  </Cases>
  <Sources>
    <TextSource guid="{build_guid(10)}" name="Interview"
      plainTextPath="internal://{build_guid(10)}.txt">
      {build_selection(11, *build_span(SANG), 2, 3)}
      {build_selection(12, *build_span(NEVER), 2)}
      {build_selection(13, 5, 999, 2)}
    </TextSource>
    <TextSource guid="{build_guid(20)}" name="Letter">
      <PlainTextContent>🙂&#13;\nShe hummed. Yes.</PlainTextContent>{build_selection(21, 3, 14)}
    </TextSource>
    <TextSource guid="{build_guid(30)}" name="Lost" plainTextPath="internal://lost.txt">
      {build_selection(31, 0, 4, 2)}
    </TextSource>
    <AudioSource guid="{build_guid(40)}">
      <AudioSelection guid="{build_guid(41)}" begin="0" end="9"/>
    </AudioSource>
  </Sources>
</Project>"""


def build_zip(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def list_fragments(archive):
    return [
        (f["content"], f["contributor_name"], [link["signal"] for link in f["links"]])
        for f in archive.whole()[1]
    ]


@pytest.mark.parametrize(("directory", "mark"), [("sources", ""), ("Sources", "\ufeff")])
def test_project_imports_with_exact_offsets(archive, load, directory, mark):
    files = {"Project.QDE": PROJECT, f"{directory}/{build_guid(10).upper()}.txt": mark + TEXT}
    printed = load(build_zip(files), name="ruth.qdpx")
    assert list_fragments(archive) == [
        (SANG, "Ann", ["singing", "Home: other"]),
        (NEVER, "Tom", ["singing"]),
        ("She hummed.", "", []),
    ]
    assert archive.whole()[1][0]["contributor_relation"] == "niece"
    for skipped in ("code 'Home'", "5 to 999 is not within", "lost.txt is missing", "audio (1)"):
        assert skipped in printed
    assert "Added 0 fragments, 0 signals and 0 links." in load(build_zip(files), name="ruth.qdpx")


def build_project(origin, text, selections):
    xml = f"""<Project origin="{origin}"><Sources>
      <TextSource guid="1" name="Ann, 2019" plainTextPath="internal://1.txt">{selections}
    </TextSource></Sources></Project>"""
    return build_zip({"project.qde": xml, "sources/1.txt": text})


@pytest.mark.parametrize(
    ("origin", "start", "name"),
    [
        ("NVivo 14 for Windows", 12, ""),
        ("ATLAS.ti 23.2", 8, ""),
        ("MAXQDA 2022 (Release 22.4.0)", 8, ""),
        ("MAXQDA 2022 (Release 22.4.0)", 10, ""),
        ("QualCoder 3.5", 10, ""),
        ("NVivo 14 for Mac", 8, "Never sang anyw…"),
    ],
)
def test_offsets_follow_origin_convention(archive, load, origin, start, name):
    text = "👍👍 ok\r\n\r\n Never sang anywhere else."
    positions = f'startPosition="{start}" endPosition="{start + 19}" name="{name}"'
    load(build_project(origin, text, f"<PlainTextSelection {positions}/>"), name="p.qdpx")
    [fragment] = archive.list("fragments")
    assert fragment["content"] == "Never sang anywhere"
    assert (fragment["source"]["name"], fragment["source"]["line"]) == ("Ann, 2019", 3)


def test_overlapping_selections_are_limited(load):
    overlapping = "".join(build_selection(n, n, n + 9000) for n in range(1000))
    with pytest.raises(CommandError, match="overlap past the limit"):
        load(build_project("", "word " * 2000, overlapping), name="p.qdpx")


def test_codebook_imports_even_where_it_breaks_the_schema(archive, load):
    load(f'<CodeBook xmlns="urn:QDA-XML:codebook:1.0">{CODES}<Sets/></CodeBook>', name="c.qdc")
    definitions = {signal["label"]: signal["definition"] for signal in archive.list("signals")}
    assert definitions == {"singing": "Songs.", "Home: other": "", "Other": ""}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"sources/a.txt": "a"}, "must hold one .qde file"),
        ({"p.qde": "<Project"}, "XML cannot be read"),
        ({"p.qde": "<html/>"}, "not REFI-QDA"),
        ({"p.qde": '<!DOCTYPE p [<!ENTITY a "b">]><Project>&a;</Project>'}, "entities"),
        ({"p.qde": PROJECT, "../a.txt": "a"}, "outside its root"),
    ],
)
def test_invalid_project_reports_error(load, files, message):
    with pytest.raises(CommandError, match=message):
        load(build_zip(files), name="broken.qdpx")


def test_taguette_highlights_then_their_codebook(archive, load):
    load("id,document,tag,content\n1,Ann,voice,She sang.\n1,Ann,joy,She sang.\n2,Tom,,She sang.\n")
    assert list_fragments(archive) == [
        ("She sang.", "Ann", ["voice", "joy"]),
        ("She sang.", "Tom", []),
    ]
    load("tag,description,number of highlights\nvoice,Her singing.,1\nunused,,0\n")
    definitions = {signal["label"]: signal["definition"] for signal in archive.list("signals")}
    assert definitions == {"voice": "Her singing.", "joy": "", "unused": ""}
