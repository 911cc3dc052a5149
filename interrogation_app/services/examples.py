"""The examples that `seed_fixtures` loads."""

from uuid import NAMESPACE_URL, UUID, uuid5

from core.accounts import Caller
from interrogation_app.services.answers import AnswerInput, submit_answers
from interrogation_app.services.contributions import add_question
from interrogation_app.services.epics import create_epic, list_epics
from interrogation_app.services.sessions import advance_session

ONE_LINE = "Let customers export their order history as a CSV file."
DASHBOARD = """\
# Live order dashboard

Warehouse managers refresh a spreadsheet to learn which orders are late, and find out hours after
the courier has left.

## Goals

- Warehouse managers learn of a late order before the courier leaves.

## Requirements

- The dashboard shows each open order with real-time status updates.
- Managers can filter the orders by warehouse and by courier.
- A late order sends a notification to the manager on duty.

## Out of scope

- Editing or cancelling an order
"""
# A colleague's questions, so that the example does not depend on which the first round picks.
DASHBOARD_ANSWERS = {
    "How often is the order status updated?": (
        "Engineering",
        "The dashboard's order status is updated nightly.",
    ),
    "Which devices do the managers use?": ("Product", "The usual stuff."),
}


def derive_example_id(account_name: str, title: str) -> UUID:
    """Known in advance, so that the manual's commands work as they are typed."""
    return uuid5(NAMESPACE_URL, f"soundings:{account_name}:{title}")


def seed_examples(caller: Caller) -> None:
    for title, content in (("Order history export", ONE_LINE), ("Live order dashboard", DASHBOARD)):
        id = derive_example_id(caller.account.username, title)
        if not list_epics(caller.account).filter(pk=id).exists():
            create_epic(caller=caller, content=content, title=title, id=id)
            if content == DASHBOARD:
                _seed_session(caller, id)


def _seed_session(caller: Caller, epic_id: UUID) -> None:
    session_id = advance_session(caller=caller, epic_id=epic_id, model="off").session.pk
    for text, (speaker, answer) in DASHBOARD_ANSWERS.items():
        result = add_question(
            caller=caller, session_id=session_id, question=text, asked_by="Design", model="off"
        )
        question = next(each for each in result.next_questions if each.text == text)
        submit_answers(
            caller=caller,
            session_id=session_id,
            answers=[AnswerInput(question.pk, answer)],
            answered_by=speaker,
            model="off",
        )
