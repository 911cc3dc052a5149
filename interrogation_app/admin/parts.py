"""What belongs to a session: listed across sessions, and opened on the session's page."""

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Min, Prefetch, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator, capfirst

from core.admin.accounts import filter_selected_accounts
from core.admin.base import ScopedAdmin
from core.admin.display import build_list_filter, render_badge
from core.admin.routes import model_route, record_route
from core.links.admin import LinkAdmin
from interrogation_app.admin.base import LARGE_EPIC_FIELDS, to_session
from interrogation_app.models import (
    Answer,
    Citation,
    Contradiction,
    Epic,
    Question,
    Round,
    StakeholderLink,
)
from interrogation_app.services import review_queues
from interrogation_app.services.ratings import compute_question_statistics

EXCERPT_LENGTH = 200
TITLE_SHOWN = 40
SEVERITY_TONES = {"definite": "bad", "likely": "warning"}


class PartAdmin[M: Round | Answer | Contradiction | Question](ScopedAdmin[M]):
    disabled_permissions = ["add", "delete"]
    prefetch_fields = ["session__epic"]
    account_field = "session__account"
    list_display = ["__str__", "epic"]

    @record_route("change", "view")
    def show(self, request: HttpRequest, record: M) -> HttpResponse:
        return to_session(record.session_id, f"{self.opts.model_name}-{record.pk}")

    def epic(self, record: M) -> str:
        return Truncator(record.session.epic.title).chars(TITLE_SHOWN)


admin.site.register([Round, Answer], PartAdmin, is_listed=False)


@admin.register(Citation)
class CitationAdmin(ScopedAdmin[Citation]):
    is_listed = False
    disabled_permissions = ["add", "delete"]
    account_field = "question__session__account"

    @record_route("change", "view")
    def show(self, request: HttpRequest, record: Citation) -> HttpResponse:
        return to_session(record.question.session_id, f"question-{record.question_id}")


StateFilter = build_list_filter(
    "state",
    "state",
    {
        "open": ("Open", review_queues.filter_serious),
        "potential": (
            "Open, but only potential",
            lambda records: review_queues.filter_unresolved(records).filter(severity="potential"),
        ),
        "done": ("Resolved", ~Q(resolution="")),
    },
)


@admin.register(Contradiction)
class ContradictionAdmin(PartAdmin[Contradiction]):
    list_display = ["statements", "gravity", "epic"]
    list_filter = [StateFilter, "severity"]
    search_fields = ["description"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Contradiction]:
        return super().get_queryset(request).filter(is_moot=False)

    def statements(self, contradiction: Contradiction) -> str:
        return Truncator(capfirst(contradiction.description)).chars(EXCERPT_LENGTH)

    @admin.display(description="state")
    def gravity(self, contradiction: Contradiction) -> str:
        if contradiction.resolution:
            return render_badge("resolved", "good")
        return render_badge(contradiction.severity, SEVERITY_TONES.get(contradiction.severity, ""))


@admin.register(Question)
class QuestionAdmin(PartAdmin[Question]):
    list_display = ["question", "epic", "source", "gain", "rating"]
    list_filter = ["useful", "source", "target_audience"]
    search_fields = ["text"]
    change_list_template = "admin/interrogation/question_list.html"

    def question(self, question: Question) -> str:
        return Truncator(question.text).chars(EXCERPT_LENGTH)

    @admin.display(ordering="clarity_gained")
    def gain(self, question: Question) -> int | None:
        return question.clarity_gained

    def rating(self, question: Question) -> str:
        if question.useful is None:
            return ""
        return (
            render_badge("useful", "good") if question.useful else render_badge("not useful", "bad")
        )

    @model_route("statistics", "view")
    def statistics(self, request: HttpRequest) -> HttpResponse:
        accounts = filter_selected_accounts(request)
        paginator = Paginator(compute_question_statistics(accounts, "bank_key"), self.list_per_page)
        page = paginator.get_page(request.GET.get("page"))
        shown = self.get_queryset(request).filter(bank_key__in=[row.name for row in page])
        wordings = dict(shown.order_by().values_list("bank_key").annotate(Min("text")))
        return self.render_page(
            request,
            "admin/interrogation/statistics.html",
            "Which questions are worth asking",
            sources=compute_question_statistics(accounts, "source"),
            questions=[(row, wordings.get(row.name, "")) for row in page],
            page=page,
        )


@admin.register(StakeholderLink)
class StakeholderLinkAdmin(LinkAdmin):
    target = "session"
    account_field = "session__account"

    prefetch_fields = [Prefetch("session__epic", Epic.objects.defer(*LARGE_EPIC_FIELDS))]
