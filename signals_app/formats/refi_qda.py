"""REFI-QDA, the exchange format of NVivo, ATLAS.ti, MAXQDA and QualCoder.

A code is a signal, a selection of plain text a fragment, a coding a link, a case a contributor.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from pathlib import PureWindowsPath
from typing import IO
from xml.etree.ElementTree import Element, ParseError
from zipfile import ZipFile

from defusedxml import DefusedXmlException, ElementTree

from core.errors import InvalidRequest, TooLarge
from core.files import open_validated_zip
from core.nlp.spans import Span
from signals_app.formats.offsets import detect_offsets
from signals_app.formats.rows import ParseState
from signals_app.fuzzy_matching import fold
from signals_app.models import MAX_CONTENT_LENGTH

# Each selection is stored whole, so a tiny project could otherwise fill the database.
MAX_OVERLAP_RATIO = 20
OVERLAP_CHARACTER_ALLOWANCE = 2_000_000
RELATION_VARIABLES = ("relation", "relationship", "contributor_relation")
UNSUPPORTED_ELEMENTS = {
    "PDFSelection": "selections of an area of a PDF",
    "PictureSelection": "selections of a picture",
    "AudioSelection": "selections of audio",
    "VideoSelection": "selections of video",
    "TranscriptSelection": "selections of a timed transcript",
    "Note": "notes",
    "Link": "links between items",
    "Set": "sets",
    "Graph": "graphs",
}


def read_codebook(file: IO[bytes], state: ParseState) -> None:
    _read_codes(_parse(file, "CodeBook"), state)


def read_project(file: IO[bytes], state: ParseState) -> None:
    with open_validated_zip(file) as archive:
        # macOS adds a "._" metadata file for each file in a zip.
        names = [n for n in archive.namelist() if not PureWindowsPath(n).name.startswith("._")]
        projects = [name for name in names if name.lower().endswith(".qde")]
        if len(projects) != 1:
            raise InvalidRequest(
                f"A .qdpx must hold one .qde file, and this holds {len(projects)}. Export the "
                "project again as REFI-QDA."
            )
        with archive.open(projects[0]) as project:
            _Project(_parse(project, "Project"), archive, names, state).read()


def _parse(file: IO[bytes], expected: str) -> Element:
    try:
        root: Element = ElementTree.fromstring(file.read())
    except DefusedXmlException:
        raise InvalidRequest("The XML declares entities, which REFI-QDA does not use.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InvalidRequest(f"The XML cannot be read: {error}.") from None
    # Programs disagree about the namespace, so it is dropped.
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != expected:
        raise InvalidRequest(f"This is not REFI-QDA: its root is <{root.tag}>, not <{expected}>.")
    return root


def _read_guid(element: Element, attribute: str = "guid") -> str:
    return element.get(attribute, "").strip("{} ").lower()


def _list_target_guids(element: Element, path: str) -> list[str]:
    return [_read_guid(reference, "targetGUID") for reference in element.iterfind(path)]


def _read_codes(root: Element, state: ParseState) -> dict[str, str]:
    """Add a row for each code, and return their labels by GUID."""
    used = set(_list_target_guids(root, ".//Coding/CodeRef"))
    parents = {child: code for code in root.iter("Code") for child in code.iterfind("Code")}
    codes = []
    for code in root.iter("Code"):
        name = code.get("name", "").strip()
        if not name:
            state.skipped.append("a code that has no name")
        elif code.get("isCodable") in ("false", "0") and _read_guid(code) not in used:
            state.skipped.append(f"the code {name!r}, which is a heading that nothing is coded to")
        else:
            codes.append((code, name))
    name_counts = Counter(fold(name) for _, name in codes)
    labels: dict[str, str] = {}
    label_counts: Counter[str] = Counter()
    for code, name in codes:
        # Two codes of one name must not become one signal.
        label = name
        if name_counts[fold(name)] > 1 and code in parents:
            label = f"{parents[code].get('name', '')}: {name}"
        label_counts[fold(label)] += 1
        if label_counts[fold(label)] > 1:
            label = f"{label} ({label_counts[fold(label)]})"
        labels[_read_guid(code)] = label
        definition = code.findtext("Description", "")
        cells = {"signal": label, "signal_definition": definition, "signal_status": "active"}
        state.add(f"the code {name[:40]!r}", cells)
    return labels


class _Project:
    def __init__(
        self, root: Element, archive: ZipFile, names: list[str], state: ParseState
    ) -> None:
        self.root, self.archive = root, archive
        self.files = {PureWindowsPath(name).name.lower(): name for name in names}
        self.state = state
        self.overlap_budget = OVERLAP_CHARACTER_ALLOWANCE
        self.skipped_counts: Counter[str] = Counter()
        self.labels = _read_codes(root, self.state)
        self.relation_variables = {
            _read_guid(variable)
            for variable in root.iter("Variable")
            if fold(variable.get("name", "")) in RELATION_VARIABLES
        }
        self.contributors = {case: self._read_case(case) for case in root.iter("Case")}
        # By the GUID of a source or selection.
        self.cases: dict[str, list[Element]] = defaultdict(list)
        for case in root.iter("Case"):
            for target in {
                *_list_target_guids(case, "SourceRef"),
                *_list_target_guids(case, "SelectionRef"),
            }:
                self.cases[target].append(case)

    def read(self) -> None:
        for source in self.root.iterfind("Sources/*"):
            self.skipped_counts["codings of a whole source"] += len(source.findall("Coding"))
            # A PDF or picture may carry its text in an element of its own.
            for container in (source, *source):
                if selections := container.findall("PlainTextSelection"):
                    self._read_selections(source, container, selections)
        as_text = {_read_guid(selection) for selection in self.root.iter("PlainTextSelection")}
        for tag, description in UNSUPPORTED_ELEMENTS.items():
            self.skipped_counts[description] += sum(
                _read_guid(item) not in as_text for item in self.root.iter(tag)
            )
        self.state.skipped += [
            f"{description} ({n})" for description, n in self.skipped_counts.items() if n
        ]

    def _read_selections(
        self, source: Element, container: Element, selections: list[Element]
    ) -> None:
        source_label = f"the source {source.get('name') or _read_guid(source)!r}"
        try:
            text = self._read_text(container)
        except ValueError as error:
            self.state.skipped.append(
                f"the selections in {source_label} ({len(selections)}): {error}"
            )
            return
        self.state.consume_budget(len(text))
        self.overlap_budget += MAX_OVERLAP_RATIO * len(text)
        offsets = detect_offsets(text, self.root.get("origin", ""), selections)
        line_ends = [match.start() for match in re.finditer(r"\r\n?|\n", text)]
        for number, selection in enumerate(selections, 1):
            location = f"selection {number} of {source_label}"
            try:
                start, content = _extract_selection(offsets.convert_selection(selection), text)
            except ValueError as error:
                self.state.skipped.append(f"{location}: {error}")
                continue
            self.overlap_budget -= len(content)
            if self.overlap_budget < 0:
                raise TooLarge(
                    f"The selections overlap past the limit of {MAX_OVERLAP_RATIO} times "
                    f"their text, in {source_label}. Export fewer codes at a time. "
                    "Nothing was imported."
                )
            cells = {"content": content, **self._find_contributor(selection, source)}
            if name := source.get("name"):
                cells |= {"source": name, "line": str(bisect_left(line_ends, start) + 1)}
            codes = _list_target_guids(selection, "Coding/CodeRef")
            labels = [self.labels[code] for code in codes if code in self.labels]
            self.skipped_counts["codings to a code that is missing"] += len(codes) - len(labels)
            self.skipped_counts["comments on selections"] += bool(selection.findtext("Description"))
            for label in labels or [""]:
                self.state.add(location, cells | {"signal": label})

    def _read_text(self, container: Element) -> str:
        if inline := container.findtext("PlainTextContent"):
            return inline
        name = PureWindowsPath(container.get("plainTextPath", "").rpartition("://")[2]).name
        if not name or name.lower() not in self.files:
            raise ValueError(
                f"its text file {name or '(unnamed)'} is missing from the project. Export it again "
                "with its sources included"
            )
        try:
            # From bytes, because offsets count the source's own line endings.
            return self.archive.read(self.files[name.lower()]).decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(f"its text file {name} is not UTF-8, as REFI-QDA requires") from None

    def _find_contributor(self, selection: Element, source: Element) -> dict[str, str]:
        cases = self.cases.get(_read_guid(selection)) or self.cases.get(_read_guid(source), [])
        if len(cases) != 1:
            # Choosing one case could misattribute the text.
            self.skipped_counts["contributors of selections that belong to several cases"] += bool(
                cases
            )
            return {}
        return self.contributors[cases[0]]

    def _read_case(self, case: Element) -> dict[str, str]:
        relations = (
            value.findtext("TextValue", "")
            for value in case.iterfind("VariableValue")
            if self.relation_variables.intersection(_list_target_guids(value, "VariableRef"))
        )
        return {
            "contributor_name": case.get("name", ""),
            "contributor_relation": next(relations, ""),
        }


def _extract_selection(span: tuple[int, int], text: str) -> tuple[int, str]:
    start, end = span
    if not 0 <= start <= end <= len(text):
        raise ValueError(f"{start} to {end} is not within the text's {len(text):,} characters")
    if end - start > MAX_CONTENT_LENGTH:
        raise ValueError(f"it is past the limit of {MAX_CONTENT_LENGTH:,} characters")
    first, _, words = Span.from_offsets(text, start, end)
    if not words:
        raise ValueError("it is empty")
    return first, words
