"""The part of a session that a link holder sees, and submitting a page's answers."""

from collections.abc import Sequence
from dataclasses import replace
from uuid import UUID

from core.accounts import Caller
from core.errors import Conflict
from interrogation_app.models import StakeholderLink
from interrogation_app.services.answers import AnswerInput, submit_answers
from interrogation_app.services.transcripts import AnswerView, Dispute, Entry, Transcript


def list_link_entries(
    transcript: Transcript, link: StakeholderLink, name: str | None
) -> list[Entry]:
    """Return the questions that `link` may answer, with only the answers of the person `name`.

    If `name` is None, they have the answers of everyone who has used the link.
    """

    def is_own(view: AnswerView) -> bool:
        if name is None and view.answer.link_id == link.pk:
            return True
        return view.answer.is_by(link.label.strip() if name is None else name, link)

    withheld = _find_withheld_questions(transcript)
    return [
        replace(
            entry,
            standing=list(filter(is_own, entry.standing)),
            superseded=list(filter(is_own, entry.superseded)),
            previous=entry.previous if entry.previous and is_own(entry.previous) else None,
        )
        for entry in transcript.entries
        if entry.question.target_audience in (link.role, "both")
        and entry.question.pk not in withheld
        and (entry.question.source != "volunteered" or any(map(is_own, entry.standing)))
    ]


def list_disputes(transcript: Transcript, entries: Sequence[Entry]) -> list[Dispute]:
    own = {str(view.answer.pk) for entry in entries for view in entry.standing}
    withheld = _find_withheld_questions(transcript)
    return [
        dispute
        for dispute in transcript.disputes
        if dispute.is_alarm
        and own & {dispute.contradiction.first_id, str(dispute.contradiction.second_id)}
        and not any(
            side.question and side.question.pk in withheld for side in dispute.sides.values()
        )
    ]


def submit_page_answers(
    caller: Caller,
    session_id: object,
    answers: Sequence[AnswerInput],
    author: str,
    link: StakeholderLink | None = None,
) -> dict[object, str]:
    """Submit all `answers` but the stale ones. Return an error code for each, by question ID."""
    error_codes: dict[object, str] = {}
    while pending := [each for each in answers if each.question_id not in error_codes]:
        try:
            submit_answers(
                caller=caller, session_id=session_id, answers=pending, answered_by=author, link=link
            )
            break
        except Conflict as error:
            if error.code not in ("ALREADY_ANSWERED", "ALREADY_DECIDED"):
                raise
            error_codes[error.details["question_id"]] = error.code
    return error_codes


def _find_withheld_questions(transcript: Transcript) -> set[UUID]:
    return set() if transcript.session.share_memory else transcript.from_memory
