"""Reading an epic: its lines and their roles, its people, and whether it is one small edit."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from core.nlp.dictionary import is_dictionary_word
from core.nlp.words import is_stopword
from interrogation_app import text_utils
from interrogation_app.epics import document, roles, small_edits, stakeholders
from interrogation_app.epics.questionnaires import attach_questions
from interrogation_app.epics.roles import Role
from interrogation_app.text_utils import Story
from interrogation_app.validation import is_vague

# Lines that say what is to be built, as opposed to what is, what is not, or what might be.
PLANNED: frozenset[Role] = frozenset({"goal", "requirement", "acceptance", "constraint"})
_SET_APART: frozenset[Role] = frozenset({"out-of-scope", "future", "aside"})
_NOT_BEHAVIOUR: frozenset[Role] = frozenset(
    {"problem", "success", "timeline", "risk", "assumption", "open-point"}
)

_PLACEHOLDER_TITLE = re.compile(r"(?:(?:spec|epic|feature) )?(?:title|name)|untitled|epic", re.I)
_TITLE_LABEL = re.compile(r"(?:title|epic): (.{1,120})", re.I)
# What `gh issue view` prints above an issue.
_ISSUE_HEADER = re.compile(r"\Atitle:[ \t]+(.+)\n(?:[\w-]+:.*\n){2,20}--(?=\s|\Z)")
_LABEL = re.compile(r"([\w ()'’-]{2,30})[:;] +(.+)")
_COMMENTARY = re.compile(
    r"(?:here (?:is|are)|there (?:is|are) (?:no|\d)|for example|see |note\b|an obvious|https?://"
    r"|more information|this can be \w+ed by)",
    re.I,
)
_ANNOUNCES_LIST = re.compile(r"\b(?:following|(?:[2-9]|two|three|four|five) \w+s)\W*$", re.I)
_CONCLUDES = re.compile(r"(?:therefore|so|hence|for now|for this reason),? we\b", re.I)
# A section that explains a choice is often the only place that states it.
_REASONS = re.compile(r"(?:how|why) we (?:chose|picked|decided)", re.I)
_DECIDES = re.compile(r"\b(?:must|shall|will|would)\b")
_REQUEST = re.compile(r"\b(?:we|I)(?: want| need| would like|['’]d like)\b|^the idea is", re.I)
# A request makes background of at most this many sentences before it.
MAX_BACKGROUND_COUNT = 5
MAX_NAME_LENGTH, MAX_SUBJECT_LENGTH = 120, 70
# A shorter answer to one of the epic's own questions is shown together with that question.
MIN_STANDALONE_WORD_COUNT = 8
_CARRIES_ON = re.compile(r"(?:also|further\w*|additionally|however|moreover|while)\b", re.I)


@dataclass(frozen=True)
class Line:
    text: str
    number: int
    roles: frozenset[Role]
    story: Story | None = None
    # What introduces a list item that means little alone.
    lead_in: str = ""
    is_row: bool = False
    # The original text, if `text` has been amended.
    written: str = ""
    # What the line answers, where the epic is written as questions and answers.
    question: str = ""
    # Whether a heading or a label gave it its role.
    is_filed: bool = False

    @cached_property
    def id(self) -> str:
        """The same for as long as the words are, wherever edits move them."""
        words = f"{self.lead_in} {self.written or self.text}".encode(errors="replace")
        return "epic-" + hashlib.sha256(words).hexdigest()[:16]

    @cached_property
    def is_specific(self) -> bool:
        return not is_vague(self.text)

    @property
    def gist(self) -> str:
        return text_utils.extract_story_action(self.story) if self.story else self.text

    @property
    def in_full(self) -> str:
        is_short = len(self.text.split()) < MIN_STANDALONE_WORD_COUNT
        if self.question and self.roles & PLANNED and is_short:
            return f"{self.question} {self.text}"
        if not self.lead_in or self.lead_in == self.question:
            return self.text
        return f"{text_utils.strip_terminator(self.lead_in)}: {self.text}"


@dataclass(frozen=True, eq=False)
class ParsedEpic:
    title: str
    lines: tuple[Line, ...]
    stakeholders: tuple[str, ...]
    small_edit: Line | None

    def filter_lines(self, *line_roles: Role) -> list[Line]:
        return [line for line in self.lines if not line.roles.isdisjoint(line_roles)]

    @property
    def is_small_edit(self) -> bool:
        return self.small_edit is not None

    @cached_property
    def is_backlog(self) -> bool:
        """Each of many stories has its own reason, and none says what the whole is for."""
        return sum(line.story is not None for line in self.lines) > 3

    @cached_property
    def aims(self) -> list[Line]:
        """The lines that say why the whole is wanted."""
        return [
            line
            for line in self.filter_lines("goal", "problem")
            if not line.story or (line.story.benefit and not self.is_backlog)
        ]

    @cached_property
    def subject(self) -> str:
        """A noun phrase for the whole epic. It quotes a title or a sentence only if whole."""
        noun = "change" if self.is_small_edit else "feature"
        if self.title:
            return f"the {noun} “{self.title}”"
        if self.is_backlog:
            return "this product"
        is_quotable = 0 < len(self.opening) <= MAX_SUBJECT_LENGTH and not _REQUEST.match(
            self.opening
        )
        return f"the {noun} “{self.opening}”" if is_quotable else f"this {noun}"

    @property
    def name(self) -> str:
        if self.title or self.is_backlog:
            return self.title or "Backlog of user stories"
        return text_utils.extract_excerpt(self.opening, MAX_NAME_LENGTH) or "Untitled epic"

    @cached_property
    def opening(self) -> str:
        """The first sentence that asks for something, without its full stop."""
        requests = self.filter_lines("goal", "requirement")
        lines = [line for line in requests if "problem" not in line.roles] or requests or self.lines
        sentences = text_utils.split_sentence_texts(lines[0].text) if lines else []
        return text_utils.strip_terminator(sentences[0]) if sentences else ""

    @cached_property
    def story_roles(self) -> list[str]:
        """Commonest first."""
        story_roles = Counter(line.story.role.lower() for line in self.lines if line.story)
        return [role for role, _ in story_roles.most_common()]

    @property
    def goals(self) -> list[str]:
        stated = self.filter_lines("goal") or self.filter_lines("requirement")[:1]
        return [line.in_full for line in stated]

    def list_texts(self, *line_roles: Role) -> list[str]:
        return [line.in_full for line in self.filter_lines(*line_roles)]


@lru_cache(maxsize=32)
def read(content: str, title: str = "") -> ParsedEpic:
    content = _ISSUE_HEADER.sub(lambda head: f"# {head[1]}" + "\n" * head[0].count("\n"), content)
    statements, own_title = (
        list(attach_questions(document.read_statements(content))),
        _find_title(content),
    )
    if not own_title and (own_title := _find_plain_text_title(statements)):
        # "Add dark mode" is the title, and may also be the only place that asks for it.
        kept = [replace(statements[0], text=own_title)] if _is_imperative(own_title) else []
        statements = kept + statements[1:]
    title = title or own_title
    found = [_build_line(statement, title) for statement in _attach_lead_ins(statements)]
    found = list(_mark_background(found))
    if not found and title:
        found = [Line(title, 1, frozenset({"requirement"}))]
    distinct: dict[str, Line] = {}
    for line in _merge_dependent_lines(found):
        distinct.setdefault(line.id, line)
    lines = tuple(distinct.values())
    return ParsedEpic(title, lines, _extract_stakeholders(lines), _find_small_edit(title, lines))


def _find_title(content: str) -> str:
    title = document.find_title(content)
    is_section = roles.classify_heading(title) or title.endswith("?")
    return "" if _PLACEHOLDER_TITLE.fullmatch(title) or is_section else title


def _find_plain_text_title(statements: list[document.Statement]) -> str:
    """Plain text has no headings: its title is a short first line that stands apart."""
    if len(statements) < 2 or statements[0].headings or statements[0].kind != "sentence":
        return ""
    text = statements[0].text
    if labelled := _TITLE_LABEL.fullmatch(text):
        return labelled[1]
    stands_apart = statements[1].line > statements[0].line + 1
    is_name = len(text.split()) <= 8 and not re.search(r"[.:?!]$|: ", text)
    is_rule = roles.is_normative(text) or text_utils.parse_story(text)
    return text if stands_apart and is_name and not is_rule else ""


def _is_imperative(text: str) -> bool:
    first, _, rest = text.lower().partition(" ")
    is_base_form = not first.endswith(("s", "ing", "ed")) and not is_stopword(first)
    return bool(rest) and is_base_form and is_dictionary_word(first, "VERB")


def _mark_background(lines: list[Line]) -> Iterator[Line]:
    """Give the role "problem" to opening prose that describes the present state."""
    is_opening = True
    for index, line in enumerate(lines):
        following = lines[index + 1 : index + 1 + MAX_BACKGROUND_COUNT]
        is_prose = line.roles & PLANNED and not (line.is_filed or line.story or line.lead_in)
        if is_opening and following and is_prose and _is_background(line.text, following):
            line = replace(line, roles=frozenset({"problem"}))
        is_opening = is_opening and "requirement" not in line.roles
        yield line


def _is_background(text: str, following: list[Line]) -> bool:
    is_aim = roles.classify_sentence(text) & {"goal", "acceptance", "success"}
    if is_aim or roles.is_wish(text) or ": " in text:
        return False
    if roles.is_by_hand(text) or "our" in text.lower().split()[:3]:
        return not _is_imperative(text)
    return not _is_imperative(text) and any(
        _REQUEST.search(line.text) and not line.story for line in following
    )


def _attach_lead_ins(found: list[document.Statement]) -> Iterator[document.Statement]:
    """A sentence that ends "in two ways." introduces its list as much as one with a colon."""
    lead_in = ""
    for statement, following in zip(found, [*found[1:], None], strict=False):
        if statement.kind == "item":
            yield replace(statement, lead_in=statement.lead_in or lead_in)
            continue
        heads_list = following and following.kind == "item"
        heads_list = heads_list and following and following.headings == statement.headings
        announces = _ANNOUNCES_LIST.search(statement.text[-40:])
        is_rule = roles.is_binding(statement.text)
        lead_in = (
            f"{text_utils.strip_terminator(statement.text)}:"
            if heads_list and announces and not is_rule
            else ""
        )
        yield replace(statement, text=lead_in or statement.text)


def _merge_dependent_lines(lines: list[Line]) -> Iterator[Line]:
    """A sentence that opens with "This" cannot be quoted without the one before it."""
    held = None
    for line in lines:
        if held and "open-point" in held.roles and _CONCLUDES.match(line.text):
            # The author has raised the point only to settle it.
            held = replace(held, roles=frozenset({"aside"}))
        is_next = held and held.roles == line.roles and line.number - held.number <= 1
        leans = line.text.startswith(("This ", "That ", "These ")) and not roles.is_binding(
            line.text
        )
        if held and is_next and leans and held.text.endswith(".") and len(held.text) < 400:
            held = replace(held, text=f"{held.text} {line.text}")
            continue
        if held:
            yield held
        held = line
    if held:
        yield held


def _build_line(statement: document.Statement, title: str) -> Line:
    text = statement.text
    named = (
        roles.classify_heading(name)
        for name in (*statement.headings, statement.lead_in, statement.question)
    )
    section = next((role for role in reversed(list(named)) if role), None)
    if (label := _LABEL.fullmatch(text)) and (role := roles.classify_heading(label[1])):
        section, text = role, label[2]
    story = text_utils.parse_story(text)
    if statement.question and section in ("open-point", "aside"):
        section = None
    found = _classify_roles(text, section, statement.kind, story)
    heading = statement.headings[-1] if statement.headings else ""
    if found == {"aside"} and _REASONS.match(heading) and _DECIDES.search(text):
        found, text = {"requirement"}, re.sub(r"^For example, ", "", text)
    if (
        section == "goal"
        and statement.kind == "item"
        and re.search("summary|overview", heading, re.I)
    ):
        found = found - {"goal"} | {"requirement"}
    lead_in = statement.lead_in or (
        heading if statement.kind != "sentence" and heading != title else ""
    )
    is_whole = story or (roles.is_normative(text) and len(text.split()) > 8)
    if roles.classify_heading(lead_in) or (is_whole and statement.kind != "row"):
        lead_in = ""
    question = statement.question[:300]
    is_recorded = question and question != heading
    return Line(
        text=text,
        number=statement.line,
        roles=frozenset(found),
        story=story,
        lead_in=question if is_recorded else lead_in[:300],
        is_row=statement.kind == "row",
        question=question,
        is_filed=bool(question) or section not in (None, "goal") or statement.kind != "sentence",
    )


def _classify_roles(
    text: str, section: Role | None, kind: document.Kind, story: Story | None
) -> set[Role]:
    if section in _SET_APART:
        return {section}
    cued = roles.classify_sentence(text)
    if roles.has_limit(text) and cued.isdisjoint({"success", "timeline", "problem"}):
        cued.add("constraint")
    if story:
        story_roles: set[Role] = {"requirement", "goal"}
        return story_roles.union(role for role in cued if role == "constraint")
    if "open-point" in cued or (text.endswith("?") and section in (None, "open-point", "goal")):
        return {"open-point"}
    if section == "open-point":
        return {"aside" if kind == "sentence" else "open-point"}
    if text.endswith((":", "?")) or (_COMMENTARY.match(text) and not roles.is_binding(text)):
        return {"aside"}
    if "out-of-scope" in cued:
        return {"out-of-scope"}
    if section in (None, "requirement"):
        if cued.isdisjoint(_NOT_BEHAVIOUR) or roles.is_binding(text):
            cued.add("requirement")
        return cued
    return _classify_section_roles(section, cued, text)


def _classify_section_roles(section: Role, cued: set[Role], text: str) -> set[Role]:
    if section == "problem":
        return {section, *(role for role in cued if role in ("goal", "success", "timeline"))}
    if section == "stakeholder" and _CARRIES_ON.match(text):
        return {"aside"}
    if section not in ("goal", "acceptance", "constraint"):
        return {section}
    found = {section, *cued} - {"problem"}
    if section == "acceptance" or roles.is_binding(text):
        found.add("requirement")
    return found


def _extract_stakeholders(lines: tuple[Line, ...]) -> tuple[str, ...]:
    named = [line.story.role for line in lines if line.story]
    for line in lines:
        if "stakeholder" in line.roles and len(line.text.split()) <= 12:
            if line.is_specific:
                named += re.split(r"[,;] (?:and )?", text_utils.strip_terminator(line.text))
        elif not line.story and line.roles.isdisjoint(_SET_APART):
            named += stakeholders.find_role_nouns(line.text)
    distinct: dict[str, str] = {}
    for name in filter(str.strip, named):
        key = stakeholders.get_singular(name.strip())
        # A later "foreman" is one of the "site foremen".
        if not any(known.endswith(f" {key}") for known in distinct):
            distinct.setdefault(key, name)
    return tuple(distinct.values())


def _find_small_edit(title: str, lines: tuple[Line, ...]) -> Line | None:
    """The line that states the one small edit, if that is all that the epic asks for."""
    asks = [line for line in lines if line.roles & {"requirement", "goal"}]
    if (
        len(lines) > 8
        or len(asks) > 4
        or any(small_edits.has_extra_work(line.gist) for line in asks)
    ):
        return None
    titled = Line(title, 1, frozenset({"requirement"}))
    # One edit among a feature's requirements does not make the feature small.
    leading = [*asks[:1], titled, *(asks[1:] if len(asks) == 2 else [])]
    return next((line for line in leading if small_edits.is_small(line.gist)), None)
