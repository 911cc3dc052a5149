"""The open points of a session, which a specification lists as known ambiguities."""

from collections.abc import Iterator

from interrogation_app.choices import Priority
from interrogation_app.interview import Exchange, Interview, QuestionDraft
from interrogation_app.questions.banks import Banks
from interrogation_app.questions.clarity import FAULTS, Clarity
from interrogation_app.questions.scaffold import Scaffold
from interrogation_app.questions.stack_choices import list_overridden_lines
from interrogation_app.specification.document import Impact, KnownAmbiguity

IMPACTS: dict[Priority, Impact] = {"critical": "high", "important": "medium", "nice-to-have": "low"}
DECIDERS = {"pm": "the product owner", "dev": "the developers", "both": "the team"}

# Area, description, impact and recommendation.
type Row = tuple[str, str, Impact, str]


def list_known_ambiguities(
    interview: Interview, banks: Banks, clarity: Clarity
) -> list[KnownAmbiguity]:
    rows = list(_iter_open_points(interview, Scaffold(interview, banks)))
    is_below_threshold = clarity.score < interview.config.escape_threshold
    listed_areas = {row[0] for row in rows}
    for area in clarity.gaps:
        if area not in listed_areas and (is_below_threshold or not clarity.earned[area]):
            amount = "Too little" if clarity.earned[area] else "Nothing"
            impact: Impact = "medium" if is_below_threshold else "low"
            recommendation = f"Agree on the {area} before work starts."
            rows.append((area, f"{amount} has been said about the {area}.", impact, recommendation))
    return [
        KnownAmbiguity(area=a, description=d, impact=i, recommendation=r) for a, d, i, r in rows
    ]


def _iter_open_points(interview: Interview, scaffold: Scaffold) -> Iterator[Row]:
    for conflict in interview.active_contradictions:
        if conflict.is_alarm:
            impact: Impact = "high" if conflict.severity == "definite" else "medium"
            yield "contradictions", conflict.description, impact, "Decide which statement holds."
    for chain in interview.unsettled:
        if not chain[0].question.frame.clash:
            yield _build_row(chain[0].question, _describe_outcome(interview, chain))
    list_open_points = scaffold.list_open_points()
    for question in list_open_points:
        yield "details", question.text, "high", "Ask the epic's author to decide."
    for question in scaffold.list_unasked():
        if question.frame.area == "details" and question not in list_open_points:
            yield _build_row(question, "The session ended before this was asked.")
    for text in list_overridden_lines(interview):
        yield "constraints", text, "medium", "Use the chosen technology, and update the epic."


def _describe_outcome(interview: Interview, chain: list[Exchange]) -> str:
    """Describe the last answer in `chain`, which is a question and its follow-ups."""
    if not (last := next((exchange for exchange in reversed(chain) if exchange.answer_text), None)):
        return "Nobody answered."
    answer = f"The answer “{last.answer_text.rstrip('. ')}”"
    if last in interview.usable:
        return f"{answer} is used as it stands, but may not be exact enough."
    return f"{answer} {FAULTS[interview.get_status(last)]}."


def _build_row(question: QuestionDraft, outcome: str) -> Row:
    advice = f"Have {DECIDERS[question.audience]} decide before this part is built."
    return question.frame.area, f"{question.text} {outcome}", IMPACTS[question.priority], advice
