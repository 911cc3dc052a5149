"""A session's page, and everything that staff do from it."""

from collections.abc import Callable, Mapping
from datetime import date

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.http import url_has_allowed_host_and_scheme

from core.accounts import Caller, get_record
from core.admin.base import ScopedAdmin, get_staff_caller
from core.admin.display import build_list_filter, render_badge
from core.admin.forms import get_form_data
from core.admin.routes import record_route
from core.errors import InvalidRequest, SoundingsError
from core.http.forms import MultilineCharField, capture_form_errors, format_form_error
from interrogation_app.admin import drafts
from interrogation_app.admin.base import LARGE_EPIC_FIELDS, to_session
from interrogation_app.admin.contribution_forms import StaffQuestionForm, StaffStatementForm
from interrogation_app.admin.settings_form import SettingsForm
from interrogation_app.forms import bind_answer_forms, bind_unsaved_forms, list_answer_forms
from interrogation_app.limits import NAME_LENGTH
from interrogation_app.models import Epic, Session
from interrogation_app.services import review_queues, sessions
from interrogation_app.services.contradictions import resolve_contradiction
from interrogation_app.services.contributions import add_question, add_statement, find_requirement
from interrogation_app.services.ratings import record_rating
from interrogation_app.services.specifications import create_specification
from interrogation_app.services.stakeholders import submit_page_answers
from interrogation_app.services.transcripts import Transcript

STATUS_TONES = {"complete": "good", "waiting": "warning", "in-progress": "warning"}


StalledFilter = build_list_filter(
    "activity",
    "stalled",
    {"yes": (f"Stalled for {review_queues.STALLED_DAYS} days", review_queues.filter_stalled)},
)


class AuthorForm(forms.Form):
    name = forms.CharField(
        label="Answered by",
        help_text="Change it if you are writing down someone else's answers.",
        max_length=NAME_LENGTH,
    )


def get_staff_name(request: HttpRequest) -> str:
    assert isinstance(request.user, User)
    return (request.user.get_full_name() or request.user.get_username())[:NAME_LENGTH]


@admin.register(Session)
class SessionAdmin(ScopedAdmin[Session]):
    disabled_permissions = ["add", "delete"]
    prefetch_fields = [Prefetch("epic", Epic.objects.defer(*LARGE_EPIC_FIELDS))]
    deferred_fields = ["clarity_breakdown"]
    list_display = ["subject", "state", "progress", "clarity", "account", "last_active"]
    list_filter = ["status", StalledFilter]
    search_fields = ["epic__title"]
    empty_message = "Start a session from an epic's page."

    @admin.display(description="epic")
    def subject(self, session: Session) -> str:
        return session.epic.title

    @admin.display(description="status", ordering="status")
    def state(self, session: Session) -> str:
        return render_badge(session.status, STATUS_TONES.get(session.status, ""))

    @admin.display(description="round", ordering="round")
    def progress(self, session: Session) -> str:
        return f"{session.round} of {session.max_rounds}"

    @admin.display(ordering="clarity_score")
    def clarity(self, session: Session) -> str:
        return f"{session.clarity_score}%"

    @admin.display(ordering="updated_at")
    def last_active(self, session: Session) -> date:
        return session.updated_at.date()

    def get_urls(self) -> list[URLPattern]:
        buttons = [self.answer, self.leave, self.resolve, self.rate, self.advance]
        return [
            *(self._build_button_route(action, "change") for action in buttons),
            self._build_button_route(self.specify, "interrogation_app.add_specification"),
            *super().get_urls(),
        ]

    def _build_button_route(
        self, action: Callable[[HttpRequest, Session, Caller], HttpResponse], permission: str
    ) -> URLPattern:
        """The page is one form, so each button also posts the unsaved text, which is kept."""

        def view(request: HttpRequest, session: Session) -> HttpResponse:
            if request.method == "POST":
                drafts.save_draft(request, session)
                try:
                    return action(request, session, get_staff_caller(request, session.account))
                except SoundingsError as error:
                    messages.error(request, format_form_error(error))
            return to_session(session.pk)

        pattern = self.build_route(record_route(action.__name__, permission), view)
        pattern.callback = drafts.save_draft_before_login(pattern.callback)
        return pattern

    @record_route("change", "view")
    def show(
        self,
        request: HttpRequest,
        session: Session,
        author_form: AuthorForm | None = None,
        error_codes: Mapping[object, str] | None = None,
    ) -> HttpResponse:
        transcript, draft = Transcript(session), drafts.pop_draft(request, session)
        unsaved = bind_unsaved_forms(transcript.entries, draft, error_codes)
        revised_id = request.GET.get("revise", "")
        can_change = self.has_change_permission(request) and session.status != "abandoned"
        disputes = [
            (each, draft.get(f"note-{each.contradiction.pk}", each.contradiction.note))
            for each in transcript.disputes
        ]
        return self.render_page(
            request,
            "admin/interrogation/session.html",
            session.epic.title,
            session=session,
            state=self.state(session),
            transcript=transcript,
            can_change=can_change,
            draft_key=drafts.get_draft_key(request, session),
            author_form=author_form
            or AuthorForm(initial={"name": draft.get("name", get_staff_name(request))}),
            unsaved=unsaved,
            # A contradiction has its own card, which replaces the forms for its question and sides.
            forms=[
                form
                for form in list_answer_forms(transcript.entries, unsaved, revised_id)
                if form.is_bound
                or str(form.question.pk) == revised_id
                or not (form.question.frame["clash"] or (form.standing and not form.standing.fault))
            ],
            unresolved=[pair for pair in disputes if not pair[0].contradiction.resolution],
            resolved=[pair for pair in disputes if pair[0].contradiction.resolution],
            specifications=session.specifications.defer("document").order_by("-version"),
            links=session.links.order_by("-created_at"),
        )

    def answer(self, request: HttpRequest, session: Session, caller: Caller) -> HttpResponse:
        if not (filled := bind_answer_forms(Transcript(session).entries, request.POST.dict())):
            raise InvalidRequest("Nothing was saved. Choose or write at least one answer.")
        author_form, error_codes = AuthorForm(request.POST), None
        if all(form.is_valid() for form in (author_form, *filled)):
            with capture_form_errors(author_form):
                answers, author = [f.get_input() for f in filled], author_form.cleaned_data["name"]
                error_codes = submit_page_answers(caller, session.pk, answers, author)
        if error_codes is not None and (saved_count := len(filled) - len(error_codes)):
            response = self.finish_change(request, session, f"Answers saved: {saved_count}.")
            if not error_codes:
                drafts.save_draft(request, session, prefixes=("note-",))
                return response
        session = sessions.get_session(session.account, session.pk)
        return self.show(request, session, author_form, error_codes)

    def leave(self, request: HttpRequest, session: Session, caller: Caller) -> HttpResponse:
        """Redirect to `next`. The draft is restored when the session's page is next shown."""
        url = request.POST.get("next", "")
        is_local = url.startswith("/") and url_has_allowed_host_and_scheme(url, None)
        return redirect(url) if is_local else to_session(session.pk)

    def resolve(self, request: HttpRequest, session: Session, caller: Caller) -> HttpResponse:
        id = request.GET.get("contradiction", "")
        resolve_contradiction(
            caller=caller,
            session_id=session.pk,
            contradiction_id=id,
            resolution=request.POST.get("resolution", ""),
            note=MultilineCharField().to_python(request.POST.get(f"note-{id}", "")),
            resolved_by=get_staff_name(request),
            expected_resolution=request.POST.get(f"expected-{id}", ""),
        )
        return self.finish_change(request, session, "The contradiction is resolved.")

    def rate(self, request: HttpRequest, session: Session, caller: Caller) -> HttpResponse:
        useful = "useful" in request.POST
        id = request.POST.get("useful" if useful else "not_useful", "")
        question = get_record(session.questions.all(), id)
        record_rating(caller=caller, question_id=question.pk, useful=useful)
        return to_session(session.pk, f"question-{question.pk}")

    def advance(self, request: HttpRequest, session: Session, caller: Caller) -> HttpResponse:
        _require_no_unsaved_answers(request, session)
        target = request.POST.get("to")
        updated = sessions.advance_session(
            caller=caller,
            session_id=session.pk,
            force_new_round=target == "round",
            force_ready=target == "ready",
        ).session
        if updated.round > session.round:
            return self.finish_change(request, session, f"Round {updated.round} has begun.")
        if target == "round":
            messages.warning(request, "This is the last round. Its settings can allow more.")
        elif updated.ready_for_spec:
            self.finish_change(request, session, "The session is ready for its specification.")
        elif target == "ready":
            needs = f"clarity of {updated.escape_threshold}% and no definite contradiction open"
            messages.warning(request, f"The session is not ready. That takes {needs}.")
        return to_session(session.pk)

    def specify(self, request: HttpRequest, session: Session, caller: Caller) -> HttpResponse:
        _require_no_unsaved_answers(request, session)
        specification = create_specification(caller=caller, session_id=session.pk)
        self.log_addition(request, specification)
        return redirect("admin:interrogation_app_specification_change", specification.pk)

    @record_route("statement", "change")
    def add_statement(self, request: HttpRequest, session: Session) -> HttpResponse:
        id = request.GET.get("replaces", "")
        text = (find_requirement(session, id) or {}).get("text")
        initial = {"replaces": id, "text": text, "stated_by": get_staff_name(request)}
        form = StaffStatementForm(get_form_data(request), initial=initial)
        return self._run_form(
            request, session, form, add_statement, "Add or correct a statement", "Save"
        )

    @record_route("question", "change")
    def add_question(self, request: HttpRequest, session: Session) -> HttpResponse:
        initial = {"asked_by": get_staff_name(request)}
        form = StaffQuestionForm(get_form_data(request), initial=initial)
        return self._run_form(request, session, form, add_question, "Add a question", "Add")

    @record_route("settings", "change")
    def configure(self, request: HttpRequest, session: Session) -> HttpResponse:
        initial = {name: getattr(session, name) for name in SettingsForm.base_fields}
        form = SettingsForm(get_form_data(request), initial=initial)
        return self._run_form(request, session, form, sessions.advance_session, "Settings", "Save")

    @record_route("abandon", "change")
    def abandon(self, request: HttpRequest, session: Session) -> HttpResponse:
        lead = "It keeps its transcript and specifications, but can never take more answers."
        form, service = forms.Form(get_form_data(request)), sessions.abandon_session
        return self._run_form(
            request, session, form, service, "Abandon the session", "Abandon", lead
        )

    def _run_form(
        self,
        request: HttpRequest,
        session: Session,
        form: forms.Form,
        service: Callable[..., object],
        title: str,
        submit: str,
        lead: str = "",
    ) -> HttpResponse:
        """Call `service` with the data of a valid `form`. Otherwise, render `form`."""
        if form.is_valid():
            caller = get_staff_caller(request, session.account)
            arguments = form.arguments if isinstance(form, SettingsForm) else form.cleaned_data
            with capture_form_errors(form):
                service(caller=caller, session_id=session.pk, **arguments)
                return self.finish_change(request, session, f"{title}: done.")
        return self.render_form_page(request, f"{title}: {session.epic}", form, submit, lead=lead)


def _require_no_unsaved_answers(request: HttpRequest, session: Session) -> None:
    if bind_answer_forms(Transcript(session).entries, request.POST.dict()):
        raise InvalidRequest("Save or clear the answers that you have written first.")
