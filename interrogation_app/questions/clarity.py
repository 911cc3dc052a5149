"""Clarity, from 0 to 100, as a list of credits that add up to it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from interrogation_app import text_utils
from interrogation_app.epics.epic import PLANNED, Line, ParsedEpic
from interrogation_app.interview import (
    SETTLING_ROLES,
    WEIGHTS,
    Area,
    Exchange,
    Interview,
)

AREAS: dict[Area, int] = {
    "goal": 10,
    "users": 7,
    "scope": 10,
    "exclusions": 7,
    "success": 10,
    "constraints": 7,
    "risks": 7,
    "timeline": 4,
    "details": 38,
}
# A fully stated edit has no goal, audience or timeline worth asking about.
EDIT_AREAS: dict[Area, int] = {"scope": 80, "details": 20}
ANSWER_POINTS = {"critical": 10, "important": 7, "nice-to-have": 4}
LINE_POINTS = 2
# However long the epic, the rest of the details must come from answers.
DETAILED_LINES = 5
# With this many requirements, one answer settles half as much of the details.
LARGE_EPIC = 20
LINES_FOR_SCOPE = 3
# A question that the epic puts and answers itself, or that it is found to answer unasked.
ANSWERED_POINTS, FOUND_POINTS = 7, 4
CLASH_POINTS = {"likely": 3, "definite": 6}
FAULTS = {
    "skipped": "was skipped",
    "unjudged": "has not been judged yet",
    "vague": "is vague",
    "off-point": "does not answer the question",
    "incoherent": "disagrees with itself",
    "pasted": "repeats the answer to another question",
}


@dataclass(frozen=True)
class Credit:
    area: str
    points: int
    reason: str
    line: int | None = None
    question_id: str | None = None
    answer_id: str | None = None


@dataclass(frozen=True)
class Clarity:
    credits: list[Credit]
    possible: dict[Area, int]
    earned: Counter[str]

    @property
    def score(self) -> int:
        return sum(credit.points for credit in self.credits)

    @property
    def completeness(self) -> int:
        """The share of the areas about which anything specific is known."""
        return round(
            100 * sum(self.earned[area] > 0 for area in self.possible) / len(self.possible)
        )

    @property
    def gaps(self) -> list[Area]:
        return [area for area, maximum in self.possible.items() if self.earned[area] < maximum]


def measure(interview: Interview) -> Clarity:
    possible = EDIT_AREAS if interview.epic.is_small_edit else AREAS
    earned: Counter[str] = Counter()
    credits = []
    claims = _score_epic(interview.epic, possible), _score_answers(interview, possible)
    for claim in chain(*claims, _score_settled_questions(interview, possible)):
        room = possible[claim.area] - earned[claim.area]  # type: ignore[index]
        if claim.points > room:
            claim = replace(claim, points=room, reason=f"{claim.reason} This area is now full.")
        earned[claim.area] += claim.points
        credits.append(claim)
    for claim in _score_incidental_areas(interview, possible):
        if not earned[claim.area]:
            earned[claim.area] = claim.points
            credits.append(claim)
    score = earned.total()
    for loss in _compute_penalties(interview):
        credits.append(replace(loss, points=max(loss.points, -score)))
        score += credits[-1].points
    return Clarity(credits, possible, earned)


def _score_epic(epic: ParsedEpic, possible: dict[Area, int]) -> Iterator[Credit]:
    def build_credit(area: Area, points: int, line: Line) -> Credit:
        return Credit(
            area, points, f"The epic says “{text_utils.extract_excerpt(line.text)}”.", line.number
        )

    demands = epic.filter_lines("requirement")
    if epic.small_edit:
        yield build_credit("scope", possible["scope"], epic.small_edit)
        return
    settled = set()
    for area, roles in SETTLING_ROLES.items():
        lines = epic.aims if area == "goal" else epic.filter_lines(*roles)
        if line := next((line for line in lines if line.is_specific), None):
            settled.add(area)
            yield build_credit(area, possible[area], line)
    named = [name for name in epic.stakeholders if name.lower() not in ("user", "users")]
    if named and "users" not in settled:
        yield Credit("users", possible["users"], f"The epic names {', '.join(named[:5])}.")
    detailed = [line for line in demands[:200] if len(line.text.split()) >= 5 and line.is_specific]
    if len(scope := detailed + [x for x in demands if x.question]) >= LINES_FOR_SCOPE:
        yield build_credit("scope", possible["scope"], scope[0])
    answers = {x.question: x for x in reversed(demands[:200]) if x.question and x.is_specific}
    yield from (
        build_credit("details", ANSWERED_POINTS, line) for line in reversed(answers.values())
    )
    stated = [line for line in detailed if not line.question]
    yield from (build_credit("details", LINE_POINTS, line) for line in stated[:DETAILED_LINES])


def _score_settled_questions(interview: Interview, possible: dict[Area, int]) -> Iterator[Credit]:
    lines = {line.id: line for line in interview.epic.lines}
    for key, id in interview.found.items():
        bank, _, name = key.partition(".") if ":" not in key.partition(".")[0] else ("", "", "")
        area = next((area for area in possible if (bank, name) == ("general", area)), None)
        line = lines.get(id)
        if area and not line:
            yield Credit(area, possible[area], f"An answer also settles the {area}.", answer_id=id)
        elif line and name and (area or (line.roles & PLANNED and not line.question)):
            reason = (
                f"The epic answers a question unasked: “{text_utils.extract_excerpt(line.text)}”."
            )
            points = possible[area] if area else FOUND_POINTS
            yield Credit(area or "details", points, reason, line.number)


def _score_answers(interview: Interview, possible: dict[Area, int]) -> Iterator[Credit]:
    counted = set()
    is_large = len(interview.epic.filter_lines("requirement")) >= LARGE_EPIC
    for exchange in interview.good:
        frame = exchange.question.frame
        if frame.root not in counted:
            counted.add(frame.root)
            area = frame.area if frame.area in possible else "details"
            points = ANSWER_POINTS[exchange.question.priority]
            basis: str = exchange.question.priority
            if is_large and area == "details":
                points, basis = points // 2, f"{basis}, halved in a large epic"
            yield _build_answer_credit(exchange, area, points, f"is specific ({basis})")


def _score_incidental_areas(interview: Interview, possible: dict[Area, int]) -> Iterator[Credit]:
    """An answer may settle an area that its question was not about."""
    for exchange, _, roles in interview.remarks:
        for area, settling in SETTLING_ROLES.items():
            if area in possible and not roles.isdisjoint(settling) and not exchange.is_option_only:
                yield _build_answer_credit(
                    exchange, area, possible[area], f"also settles the {area}"
                )


def _compute_penalties(interview: Interview) -> Iterator[Credit]:
    for asked in interview.unsettled:
        answered = [exchange for exchange in asked if exchange.answer]
        vague = [exchange for exchange in answered if interview.get_status(exchange) == "vague"]
        # A point costs its weight once, however often it is dodged.
        for exchange in (vague or answered)[-1:]:
            points = -WEIGHTS[exchange.question.priority] if vague else 0
            fault = FAULTS[interview.get_status(exchange)]
            yield _build_answer_credit(
                exchange, "vague answers" if vague else exchange.question.frame.area, points, fault
            )
    for clash in interview.active_contradictions:
        if clash.is_alarm:
            reason = f"A {clash.severity} contradiction is open: {clash.description}"
            yield Credit("contradictions", -CLASH_POINTS[clash.severity], reason)


def _build_answer_credit(exchange: Exchange, area: str, points: int, verdict: str) -> Credit:
    reason = f"The answer on “{exchange.question.frame.topic}” {verdict}."
    answer_id = exchange.answer.id if exchange.answer else None
    return Credit(area, points, reason, question_id=exchange.id, answer_id=answer_id)
