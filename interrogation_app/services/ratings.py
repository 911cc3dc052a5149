"""Which questions people find useful, and which earn clarity."""

from dataclasses import dataclass
from typing import Literal

from django.contrib.auth.models import User
from django.db.models import Avg, Count, Q, QuerySet

from core.accounts import Caller, get_record
from interrogation_app.models import Question


@dataclass(frozen=True)
class QuestionStatistics:
    name: str
    asked: int
    answered: int
    rated_useful: int
    rated_not_useful: int
    mean_clarity_gained: float | None


def record_rating(*, caller: Caller, question_id: object, useful: bool) -> Question:
    """A later rating replaces an earlier one."""
    question = get_record(Question.objects.filter(session__account=caller.account), question_id)
    question.useful = useful
    Question.objects.filter(pk=question.pk).update(useful=useful)
    return question


def compute_question_statistics(
    accounts: QuerySet[User], by: Literal["bank_key", "source"]
) -> list[QuestionStatistics]:
    rows = (
        Question.objects.filter(session__account__in=accounts)
        .values_list(by)
        .annotate(
            asked=Count("pk"),
            answered=Count("clarity_gained"),
            rated_useful=Count("pk", filter=Q(useful=True)),
            rated_not_useful=Count("pk", filter=Q(useful=False)),
            mean_clarity_gained=Avg("clarity_gained"),
        )
        .order_by("-asked", by)
    )
    return [QuestionStatistics(*row) for row in rows]
