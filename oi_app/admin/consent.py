"""Each account's consent."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from core.admin.accounts import get_visible_accounts
from core.admin.routes import model_route
from oi_app.admin.base import PerAccountAdmin, run_operation
from oi_app.models import Consent
from oi_app.services.consent import update_consent


@admin.register(Consent)
class ConsentAdmin(PerAccountAdmin[Consent]):
    disabled_permissions = ["add", "delete"]

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        accounts = self.paginate_accounts(request, get_visible_accounts(request))
        consents = Consent.objects.in_bulk([account.pk for account in accounts])
        rows = [(account, consents.get(account.pk)) for account in accounts]
        return self.render_page(
            request, "admin/oi/consent.html", "Consent", accounts=accounts, rows=rows
        )

    @model_route("signal", "change")
    def submit_signal(self, request: HttpRequest) -> HttpResponse:
        account = self.get_posted_account(request)
        reply = run_operation(
            update_consent, request, account, {"signal": request.POST.get("signal")}
        )
        state = reply.body["state"]
        self.log_change(request, Consent(account=account), f"Now {state}.")
        self.message_user(request, f"The consent of {account} is now {state}.", "success")
        return redirect(f"{self.get_admin_url('changelist')}?{request.GET.urlencode()}")
