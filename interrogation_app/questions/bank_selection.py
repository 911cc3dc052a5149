"""Selection of bank questions for an epic, each with the sentence that triggers it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from core.nlp.words import is_negation, is_stopword
from interrogation_app import text_utils
from interrogation_app.epics.epic import PLANNED
from interrogation_app.epics.roles import Role
from interrogation_app.interview import WEIGHTS, Interview
from interrogation_app.questions import clarity
from interrogation_app.questions.banks import (
    VAGUE_WORDS,
    Bank,
    Banks,
    Candidate,
    Entry,
    ShippedBank,
    ShippedEntry,
    quote_sentence,
)

# Below this share of an epic's lines, a domain is only mentioned, and just its questions with a
# trigger of their own are asked.
CENTRAL_SHARE = 0.15
MAX_ROLE_COUNT = 12
_UNCHANGED = re.compile(
    r"\bas (?:(?:\w+ ){2})?(?:today|now|before)\b|\b(?:stays?|remains?) (?:unchanged|the same|as )",
    re.I,
)
# The number of words before a match in which a negation applies to it.
NEGATION_WINDOW = 2
# A longer sentence is too long to quote, and triggers no built-in question.
MAX_QUOTE_LENGTH = 500
_UNDECIDED: frozenset[Role] = frozenset({"open-point", "problem", "aside"})


@dataclass(frozen=True)
class Mention:
    """A sentence of the epic or of an answer, and the position of a pattern's match in it."""

    text: str = ""
    roles: frozenset[Role] = frozenset()
    id: str = ""
    is_answer: bool = False
    term: str = ""
    start: int = 0
    end: int = 0

    @property
    def is_excluded(self) -> bool:
        """Whether the match is negated ("no mobile app"), or is part of a file name."""
        preceding = self.text[: self.start].rpartition(",")[2].lower().split()[-NEGATION_WINDOW:]
        is_file_name = re.match(r"\S*\.(?:html?|md|txt|pdf|png|docx)\b", self.text[self.end :])
        return bool(is_file_name) or not {"no", "without"}.isdisjoint(preceding)

    @property
    def next_word(self) -> str:
        """The content word directly after the match, which the match may only qualify."""
        word = re.match(r" (\w+)|", self.text[self.end :])
        return word[1] if word and word[1] and not is_stopword(word[1]) else ""


def find_mentions(pattern: re.Pattern[str], passages: list[Mention]) -> Iterator[Mention]:
    for passage in passages:
        # The role and the benefit of a story are not part of what it asks for.
        story = text_utils.parse_story(passage.text)
        start = passage.text.find(story.want) if story else 0
        if match := pattern.search(
            passage.text, start, start + len(story.want if story else passage.text)
        ):
            term = (match.groupdict().get("term") or match[0]).strip()
            yield replace(passage, term=term, start=match.start(), end=match.end())


class BankQuestions:
    def __init__(self, interview: Interview, banks: Banks) -> None:
        self.interview, self.epic, self.banks = interview, interview.epic, banks
        self.asked = {exchange.question.key for exchange in interview.exchanges}
        self.topics = {exchange.question.frame.topic for exchange in interview.exchanges}

    @cached_property
    def planned(self) -> list[Mention]:
        """Where a question may be called for."""
        planned = (passage for passage in self._passages if passage.roles & PLANNED)
        return [passage for passage in planned if not _UNCHANGED.search(passage.text)]

    @cached_property
    def settled_areas(self) -> set[str]:
        return set(+clarity.measure(self.interview).earned) - {"details"}

    def iter_candidates(self, name: str) -> Iterator[Candidate]:
        bank, found = self.banks[name], self.interview.found
        about = list(self._find_mentions(name, bank.about, self.planned)) if bank.about else []
        meant = [] if about else [p for p in self.planned if p.id == found.get(f"meant:{name}")]
        if bank.about and not about and not meant:
            return
        share = self._compute_domain_share(bank, about)
        of_bank = next(iter(about or meant), None) if share >= CENTRAL_SHARE else None
        for entry in bank.questions:
            key = f"{name}.{entry.key}" + ("#code" if entry.in_code else "")
            if key in self.asked or not self._is_applicable(entry):
                continue
            mention, bonus = self._find_trigger(name, entry, of_bank)
            if meant and entry is bank.questions[0]:
                mention = meant[0]
            if mention and not (entry.settled_by and entry.settled_by.search(self._known)):
                relevance = bonus + min(2.0, 4 * share) - mention.is_answer
                yield self._build_candidate(name, key, entry, mention, relevance)

    def _find_mentions(
        self, name: str, pattern: re.Pattern[str] | None, passages: list[Mention], key: str = ""
    ) -> Iterator[Mention]:
        """A deployment's own bank fires wherever its pattern matches."""
        bank = self.banks[name]
        for mention in find_mentions(pattern, passages) if pattern else passages:
            is_shipped = isinstance(bank, ShippedBank) and pattern and name != VAGUE_WORDS
            if not is_shipped or self._is_meant(name if bank.about else f"{name}.{key}", mention):
                yield mention

    def _is_meant(self, name: str, mention: Mention) -> bool:
        is_misread = f"misread:{name}/{mention.id}" in self.interview.found
        return not (is_misread or mention.is_excluded or len(mention.text) > MAX_QUOTE_LENGTH)

    @cached_property
    def _passages(self) -> list[Mention]:
        standing = [x for x in self.epic.lines if x.id not in self.interview.overruled]
        lines = [
            Mention(sentence, line.roles, line.id)
            for line in standing
            if not line.is_row
            for sentence in text_utils.split_sentence_texts(line.text)
        ]
        # Only the answer on scope names features. Others mention things in passing.
        answers = [
            Mention(text, frozenset({"requirement"}), exchange.answer.id, is_answer=True)
            for exchange, text, roles in self.interview.remarks
            if exchange.answer
            and exchange.question.frame.area == "scope"
            and "out-of-scope" not in roles
            if not any(map(is_negation, text.split()))
        ]
        # The title stands or falls with the first line.
        titles = [Mention(self.epic.title, frozenset({"goal"}), x.id) for x in standing[:1]]
        # A question preferably quotes a requirement, and the title last.
        lines.sort(key=lambda p: ("requirement" not in p.roles, "problem" in p.roles))
        return lines + [title for title in titles if title.text] + answers

    @cached_property
    def _known(self) -> str:
        """Everything that has been decided, a statement a line."""
        lines = (f"{x.question} {x.in_full}" for x in self.epic.lines if x.roles - _UNDECIDED)
        return "\n".join([*lines, *(exchange.answer_text for exchange in self.interview.good)])

    def _find_trigger(
        self, name: str, entry: Entry, of_bank: Mention | None
    ) -> tuple[Mention | None, float]:
        """What calls for the question, if anything does, and how strongly."""
        if entry.trigger or entry.trigger_role:
            role = entry.trigger_role
            passages = [p for p in self._passages if role in p.roles] if role else self.planned
            return next(self._find_mentions(name, entry.trigger, passages, entry.key), None), 1.0
        if self.banks[name].about:
            return of_bank, 0.0
        return Mention(), 2.0 if entry.min_requirements or entry.min_story_roles else -1.5

    def _compute_domain_share(self, bank: Bank, about: list[Mention]) -> float:
        """How much of the epic is about the bank's domain. What an answer adds counts for less."""
        if bank.about is None:
            return 0.0
        if any(mention.text == self.epic.title for mention in about):
            return 1.0
        own = sum(not passage.is_answer for passage in self.planned)
        hits = sum(not mention.is_answer for mention in about)
        return hits / own if hits else CENTRAL_SHARE

    def _is_applicable(self, entry: Entry) -> bool:
        requirement_count = len(self.epic.filter_lines("requirement"))
        return (
            entry.area not in self.settled_areas
            and (entry.area != "details" or entry.topic not in self.topics)
            and entry.min_story_roles <= len(self.epic.story_roles)
            and entry.min_requirements
            <= requirement_count
            <= (entry.max_requirements or requirement_count)
            and (not entry.in_code or self._find_technology(entry) is not None)
        )

    def _find_technology(self, entry: Entry) -> dict[str, str] | None:
        found = (self.interview.codebase or {}).get("technologies", [])
        return next((each for each in found if each["name"] in entry.in_code), None)

    def _build_candidate(
        self, name: str, key: str, entry: Entry, mention: Mention, relevance: float
    ) -> Candidate:
        quote = text_utils.strip_terminator(mention.text)
        terms = {"subject": self.epic.subject, "term": mention.term, "quote": quote}
        terms["roles"] = ", ".join(self.epic.story_roles[:MAX_ROLE_COUNT])
        if used := self._find_technology(entry):
            terms |= {"technology": used["name"], "place": f"{used['file']}:{used['line']}"}
        draft = entry.render_question(key, terms)
        if quote:
            draft = quote_sentence(draft, mention.text, is_answer=mention.is_answer)
        shipped = entry if isinstance(entry, ShippedEntry) else None
        return Candidate(
            replace(draft, generated_from=mention.id if mention.is_answer else None),
            worth=1.5 * WEIGHTS[draft.priority] + relevance,
            groups=(name, mention.text) if quote else (name,),
            probe=shipped.render_probe(terms) if shipped else "",
            expects=shipped.expects if shipped else "",
            occasion=mention.text,
        )
