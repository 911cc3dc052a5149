"""A session as plain values: what the rules read, and the questions that they return."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from interrogation_app import text_utils
from interrogation_app.choices import Aggressiveness, Audience, Origin, Priority, QuestionType
from interrogation_app.epics import roles
from interrogation_app.epics.epic import ParsedEpic
from interrogation_app.epics.roles import Role
from interrogation_app.epics.stack import StackConflict
from interrogation_app.statements import Statement, iter_statements
from interrogation_app.validation import is_vague

Area = Literal[
    "goal", "users", "scope", "exclusions", "success", "constraints", "risks", "timeline", "details"
]
AnswerStatus = Literal[
    "open", "skipped", "unjudged", "good", "vague", "off-point", "incoherent", "pasted"
]

WEIGHTS: dict[Priority, int] = {"critical": 3, "important": 2, "nice-to-have": 1}
# The roles of the statements that settle each area, so that its question need not be asked.
SETTLING_ROLES: dict[Area, tuple[Role, ...]] = {
    "goal": ("goal", "problem"),
    "users": ("stakeholder",),
    "exclusions": ("out-of-scope", "future"),
    "success": ("success", "acceptance"),
    "constraints": ("constraint",),
    "risks": ("risk",),
    "timeline": ("timeline",),
}
SURELY_VAGUE = 0.75
YES = re.compile(r"(?:yes|yep|yeah|y|correct|true|of course|definitely)\b[\s.,!:;–—-]*", re.I)
NO = re.compile(r"(?:no|nope|n|false)(?:\s*$|\s*[.,!:;–—-][\s.,!:;–—-]*)", re.I)
NOTHING = re.compile(r"(?:none|nothing|nobody|no one|there (?:is|are) none|no)\W*", re.I)


@dataclass(frozen=True)
class Config:
    max_rounds: int = 10
    escape_threshold: int = 80
    aggressiveness: Aggressiveness = "high"
    questions_per_round: int = 7
    challenge_mode: bool = False


@dataclass(frozen=True)
class OptionCriterion:
    """The acceptance criterion of one option: three clauses without their keywords."""

    given: str
    when: str
    then: str


@dataclass(frozen=True)
class QuestionFrame:
    """What a question is about, which its follow-ups share and its answer is worded with."""

    # The key of the question that first raised it.
    root: str
    topic: str
    area: Area = "details"
    when: str = ""
    if_yes: str = ""
    if_no: str = ""
    is_assumption: bool = False
    # The contradiction that the question asks someone to settle.
    clash: str = ""
    # In a follow-up, the question as it was first put.
    question: str = ""
    # For a volunteered statement: its `Filing`, and the answer or line that it corrects.
    filed_as: str = ""
    replaces: str = ""
    # The answer or line that a remembered decision, which is the first option, conflicts with.
    contests: str = ""
    # The situation in which `when` happens.
    given: str = ""
    # Whether it offers something more, so that a "no" puts that out of scope.
    proposes: bool = False
    # The whole sentence of the epic or of an answer that the question and its options refer to.
    quote: str = ""
    # Empty, or parallel to `QuestionDraft.options`, with None for an option without a criterion.
    criteria: tuple[OptionCriterion | None, ...] = ()


@dataclass(frozen=True)
class QuestionDraft:
    # Unique within a session. Up to any "#", it is the same in every session.
    key: str
    text: str
    context: str
    type: QuestionType
    priority: Priority
    audience: Audience
    frame: QuestionFrame
    options: tuple[str, ...] = ()
    source: Origin = "template"
    generated_from: str | None = None
    confidence: float | None = None

    @property
    def bare(self) -> str:
        """The question as first put, without the quotation that leads into it."""
        lead_in = r"^(?:(?:The epic|An answer) says “.*?”|The epic leaves this open)\. "
        return re.sub(lead_in, "", self.frame.question or self.text)

    def get_criterion(self, option: str) -> OptionCriterion | None:
        """Return the criterion stored for the option with the text `option`, if there is one."""
        return dict(zip(self.options, self.frame.criteria, strict=False)).get(option)


@dataclass(frozen=True)
class AnswerState:
    id: str
    # The full text, without its statements that are not current if others are.
    text: str
    by: str
    at: datetime
    position: int = 0
    skipped: bool = False
    # The fields of the validator's `Validation`, once it has spoken.
    validation: dict[str, Any] | None = None
    # The chosen options, and the addition to them or else the whole answer, as first stored.
    options: tuple[str, ...] = ()
    free_text: str = ""
    chatter_ids: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        """Whether it is a skip or an answer such as "TBD", which cannot contradict anything."""
        validation = self.validation
        is_open = validation and validation["is_vague"] and not validation["is_complete"]
        return bool(self.skipped or (is_open and not self.options))

    @property
    def fault(self) -> AnswerStatus | None:
        if self.skipped:
            return "skipped"
        if self.validation is None:
            return "unjudged"
        if self.validation["is_vague"]:
            return "vague"
        if not self.validation["is_complete"]:
            return "off-point"
        return None if self.validation["is_coherent"] else "incoherent"

    @property
    def is_in_doubt(self) -> bool:
        """Narrowly called vague, though none of its words can be pointed to."""
        if not self.validation or self.fault != "vague" or not self.validation["is_coherent"]:
            return False
        is_narrow = self.validation["vagueness_score"] < SURELY_VAGUE
        return (
            is_narrow
            and len(text_utils.extract_content_words(self.text)) > 1
            and not is_vague(self.text)
        )

    @property
    def follow_up(self) -> str:
        return (self.validation or {}).get("suggested_follow_up") or ""


@dataclass(frozen=True)
class Exchange:
    """A question and a standing answer. Answers given side by side make one each."""

    id: str
    round: int
    question: QuestionDraft
    answer: AnswerState | None = None

    @property
    def answer_text(self) -> str:
        return self.answer.text if self.answer else ""

    @property
    def chosen_options(self) -> tuple[str, ...]:
        return self.answer.options if self.answer else ()

    @property
    def is_option_only(self) -> bool:
        """Whether the answer consists of options alone."""
        return bool(self.answer and self.answer.options and not self.answer.free_text)

    @property
    def is_ruling(self) -> bool:
        """Whether the answer resolves a contradiction, and so contains no statement."""
        if self.question.frame.contests and self.question.options[0] in self.chosen_options:
            return False
        return bool(
            self.chosen_options and (self.question.frame.clash or self.question.frame.contests)
        )


@dataclass(frozen=True)
class ContradictionState:
    id: str
    # Statement IDs. The ID of an answer or an epic line stands for all of its statements.
    first_id: str
    second_id: str
    description: str
    severity: str
    resolution: str = ""

    @property
    def winner_id(self) -> str:
        return {"keep_first": self.first_id, "keep_second": self.second_id}.get(self.resolution, "")

    @property
    def loser_id(self) -> str:
        return {"keep_first": self.second_id, "keep_second": self.first_id}.get(self.resolution, "")

    @property
    def is_alarm(self) -> bool:
        return not self.resolution and self.severity != "potential"


@dataclass(frozen=True)
class Interview:
    epic: ParsedEpic
    config: Config
    round: int = 0
    exchanges: tuple[Exchange, ...] = ()
    # Every stored contradiction, including those whose statements are no longer current.
    contradictions: tuple[ContradictionState, ...] = ()
    # The superseded answers.
    history: tuple[Exchange, ...] = ()
    # The codebase's summary, and the technologies in it that the epic names a rival of.
    codebase: dict[str, Any] | None = None
    stack_conflicts: tuple[StackConflict, ...] = ()
    # What the local models have found, as `questions/survey.py` describes.
    surveyed: Mapping[str, str] = field(default_factory=dict)

    def get_status(self, exchange: Exchange) -> AnswerStatus:
        if exchange.answer is None:
            return "open"
        return exchange.answer.fault or ("pasted" if exchange.id in self._pasted else "good")

    @cached_property
    def statements(self) -> list[Statement]:
        return list(iter_statements(self))

    @cached_property
    def statements_by_source(self) -> dict[str, list[Statement]]:
        groups = defaultdict(list)
        for statement in self.statements:
            groups[statement.source_id].append(statement)
        return dict(groups)

    @cached_property
    def current_ids(self) -> set[str]:
        """The IDs of the current statements, and of the answers and lines that contain one."""
        return {id for s in self.statements if s.status == "current" for id in (s.id, s.source_id)}

    @cached_property
    def overruled(self) -> set[str]:
        """The IDs of the answers and epic lines that have no current statement left."""
        return self.statements_by_source.keys() - self.current_ids

    @cached_property
    def active_contradictions(self) -> list[ContradictionState]:
        """The resolved contradictions, and the open ones between two current statements."""
        return [
            c
            for c in self.contradictions
            if c.resolution or {c.first_id, c.second_id} <= self.current_ids
        ]

    @cached_property
    def good(self) -> list[Exchange]:
        return [e for e in self._sound if e.answer and e.answer.id in self.current_ids]

    @cached_property
    def outdated(self) -> set[str]:
        """Good answers whose point was answered again later, under a follow-up or before one."""
        sound = sorted(
            ((e.answer, e) for e in self._sound if e.answer), key=lambda s: s[0].position
        )
        last = {e.question.frame.root: e.id for _, e in sound}
        return {answer.id for answer, e in sound if last[e.question.frame.root] != e.id}

    @cached_property
    def asked(self) -> list[Exchange]:
        """Each question once, without the statements that people volunteered."""
        return list(
            {e.id: e for e in self.exchanges if e.question.source != "volunteered"}.values()
        )

    @cached_property
    def _sound(self) -> list[Exchange]:
        return [e for e in self.exchanges if self.get_status(e) == "good" and not e.is_ruling]

    @cached_property
    def usable(self) -> list[Exchange]:
        """The good answers, and the last word on each unsettled point if it is only in doubt.

        The validator is sometimes wrong, and a real decision must not vanish for it.
        """
        texts = ([e for e in chain if e.answer_text] for chain in self.unsettled)
        doubted = [e[-1] for e in texts if e and e[-1].answer and e[-1].answer.is_in_doubt]
        kept = {
            e.answer.id for e in (*self.good, *doubted) if e.answer and e.id not in self._pasted
        }
        kept -= self.overruled
        return [e for e in self.exchanges if e.answer and e.answer.id in kept]

    @cached_property
    def unjudged(self) -> list[Exchange]:
        return [e for e in self.exchanges if self.get_status(e) == "unjudged"]

    @cached_property
    def settled_roots(self) -> set[str]:
        disputed = {clash.id for clash in self.active_contradictions if not clash.resolution}
        moot = {
            e.question.frame.root
            for e in self.exchanges
            if e.question.frame.clash and e.question.frame.clash not in disputed
        }
        for e in self.exchanges:
            contested, is_out = (
                e.question.frame.contests,
                e.answer and e.answer.id in self.overruled,
            )
            if is_out or (contested and (e.is_ruling or contested not in self.current_ids)):
                moot.add(e.question.frame.root)
        return moot | {e.question.frame.root for e in self._sound}

    @cached_property
    def open(self) -> list[Exchange]:
        """Unanswered questions, less those whose point has been settled since they were asked."""
        return [
            e
            for e in self.exchanges
            if not e.answer and e.question.frame.root not in self.settled_roots
        ]

    @cached_property
    def unsettled(self) -> list[list[Exchange]]:
        """Each point that was raised and is not settled: its question, then its follow-ups."""
        chains = defaultdict(list)
        for exchange in self.exchanges:
            if exchange.question.frame.root not in self.settled_roots:
                chains[exchange.question.frame.root].append(exchange)
        return list(chains.values())

    @cached_property
    def remarks(self) -> list[tuple[Exchange, str, set[Role]]]:
        """Each sentence of a good answer, with the roles that it claims by its own words."""
        return [
            (exchange, text, roles.classify_sentence(text))
            for exchange in self.good
            for text in text_utils.split_sentence_texts(exchange.answer_text)
        ]

    @cached_property
    def found(self) -> dict[str, str]:
        """What was surveyed, as far as the lines and answers that it rests on still stand."""
        standing = {line.id for line in self.epic.lines} | {
            e.answer.id for e in self.good if e.answer
        }
        return {key: id for key, id in self.surveyed.items() if id in standing - self.overruled}

    @cached_property
    def exclusions(self) -> list[tuple[str, str]]:
        """Each thing that is out of scope, after the id of the line or answer that says so."""
        texts = [(line.id, line.text) for line in self.epic.filter_lines("out-of-scope", "future")]
        texts += [
            (exchange.answer.id, text)
            for exchange, text, claimed in self.remarks
            if exchange.answer
            if exchange.question.frame.area == "exclusions" or "out-of-scope" in claimed
        ]
        standing = [(id, text) for id, text in texts if id not in self.overruled]
        return [(id, item) for id, text in standing for item in roles.extract_exclusions(text)]

    @property
    def blockers(self) -> list[ContradictionState]:
        return [c for c in self.active_contradictions if c.is_alarm and c.severity == "definite"]

    @cached_property
    def _pasted(self) -> set[str]:
        """A sentence counts once. Put under three kinds of question, it answers none of them.

        A paragraph that states a goal, a risk and a deadline may really answer a question with
        each of its sentences.
        """
        same = defaultdict(list)
        for e in self.exchanges:
            is_closed = any(pattern.fullmatch(e.answer_text) for pattern in (YES, NO, NOTHING))
            if e.answer_text and not e.is_option_only and not is_closed:
                same[text_utils.normalize_text(e.answer_text)].append(e)
        pasted: set[str] = set()
        for text, group in same.items():
            accepted = [e.id for e in group if e.answer and not e.answer.fault]
            sentences = (
                text_utils.split_sentence_texts(group[0].answer_text) if len(group) > 1 else []
            )
            if sum(bool(roles.classify_sentence(sentence)) for sentence in sentences) > 1:
                pasted.update(accepted[len(sentences) :])
            elif len({e.question.type for e in group}) >= 3:
                pasted.update(e.id for e in group)
            elif len(text.split()) > 4:
                pasted.update(accepted[1:])
        return pasted
