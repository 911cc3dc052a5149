"""The main flows in a browser, on a production-like deployment.

It uses PostgreSQL, two workers, nginx with TLS, the local models and a mock Anthropic API.
"""

import pytest
from playwright.sync_api import expect

from signals_app.services.examples import derive_example_signal_id
from tests.interrogation.test_enhancer import NOVEL, replying, suggestion
from tests.support import workflows
from tests.support.browser import PHONE_VIEWPORT, open_admin_page, seed_examples
from tests.support.proxy import run_tls_proxy

pytestmark = pytest.mark.browser

CONTRIBUTION = "She tossed a coin for the house, and then ignored it."
# The certificate is self-signed.
TLS_OPTIONS = {"ignore_https_errors": True}
SEND_TWICE = """button => {
    const body = new URLSearchParams(new FormData(button.form, button));
    const address = button.getAttribute("formaction") ?? button.form.getAttribute("action") ?? "";
    const send = () => fetch(address, {method: "POST", body}).then(reply => reply.text());
    return Promise.all([send(), send()]);
}"""


@pytest.fixture
def public_url(on_postgresql, local_models, claude, instance, tmp_path):
    with run_tls_proxy(tmp_path / "nginx", instance) as url:
        instance.env |= {
            "SOUNDINGS_PUBLIC_URL": url,
            "SOUNDINGS_LOCAL_MODELS": "auto",
            "ANTHROPIC_API_KEY": "stand-in-key",
            "ANTHROPIC_BASE_URL": claude.url,
        }
        claude.set_responses(replying(suggestion(NOVEL)))
        yield url


def test_the_main_flows_behind_a_proxy(public_url, instance, browser):
    seed_examples(instance)
    instance.serve(workers=2)
    staff = open_admin_page(browser, instance, base_url=public_url, **TLS_OPTIONS)
    assert all(cookie["secure"] for cookie in staff.context.cookies())
    phone = browser.new_page(viewport=PHONE_VIEWPORT, java_script_enabled=False, **TLS_OPTIONS)
    for page in (staff, phone):
        page.set_default_timeout(120_000)  # Each worker loads its models lazily.

    api = check_key_deduplication(staff, instance)
    check_semantic_search(staff, api)
    check_contribution_flow(staff, phone, public_url)
    check_specification_flow(staff, phone, api)
    assert '"status": 5' not in instance.log.read_text()


def check_key_deduplication(staff, instance):
    staff.goto("/admin/core/key/add/")
    staff.get_by_label("Name").fill("laptop")
    first, second = staff.get_by_role("button", name="Issue key").evaluate(SEND_TWICE)
    assert first == second
    staff.goto("/admin/core/key/add/")
    staff.get_by_label("Name").fill("desk")
    staff.get_by_role("button", name="Issue key").dblclick()
    api = instance.create_client(staff.get_by_label("Copy the key now").input_value())
    api.headers["X-Forwarded-Proto"] = "https"

    staff.set_viewport_size(PHONE_VIEWPORT)
    staff.goto("/admin/core/key/")
    expect(staff.locator("#result_list tbody tr")).to_have_count(2)
    expect(staff.locator("td.field-usable").first).to_be_in_viewport(ratio=1)
    return api


def check_semantic_search(staff, api):
    workflows.post(
        api, "/memory/nodes", workflows.make_node("clinic", "The physician examined the patient")
    )
    staff.goto("/admin/oi_app/node/")
    staff.get_by_role("link", name="Ask your documents").click()
    staff.get_by_label("Question:", exact=True).fill("doctor")
    staff.locator("form summary").click()
    staff.get_by_label("Match by").select_option("hybrid")
    staff.get_by_role("button", name="Ask").click()
    staff.get_by_role("link", name="clinic").first.wait_for()


def issue_link(staff, record, button, role):
    staff.goto(record)
    staff.get_by_role("link", name=button).or_(staff.get_by_role("button", name=button)).click()
    staff.get_by_label("Role").select_option(role)
    staff.get_by_label("For:").fill("Priya")
    staff.get_by_role("button", name="Issue link").dblclick()
    return staff.get_by_label("Send this address").input_value()


def check_contribution_flow(staff, phone, public_url):
    signal = f"/admin/signals_app/signal/{derive_example_signal_id('family')}/change/"
    reader_url = issue_link(staff, signal, "Share a link", "reader")
    assert reader_url.startswith(public_url)
    phone.goto(issue_link(staff, signal, "Share a link", "contributor"))
    phone.get_by_label("What do you remember?").fill(CONTRIBUTION)
    phone.get_by_label("This differs from what others saw").check()
    phone.get_by_role("button", name="Send").dblclick()
    phone.get_by_text("Thank you").wait_for()

    staff.goto("/admin/")
    staff.get_by_role("link", name="1 pending fragment").click()
    staff.get_by_role("button", name="Publish").dblclick()
    staff.get_by_text("Published: 1.").wait_for()
    phone.goto(reader_url)
    assert CONTRIBUTION in phone.content()


def check_specification_flow(staff, phone, api):
    staff.goto("/admin/interrogation_app/epic/")
    staff.get_by_role("link", name="Order history export").click()
    staff.get_by_role("link", name="Start a session").click()
    staff.get_by_label("Clarity threshold").fill("0")
    session_count = len(workflows.fetch_all_pages(api, "/api/sessions"))
    staff.get_by_role("button", name="Start").dblclick()
    staff.wait_for_url("**/session/*/change/")
    assert len(workflows.fetch_all_pages(api, "/api/sessions")) == session_count + 1
    session = staff.url

    phone.goto(issue_link(staff, session, "Invite a stakeholder", "pm"))
    answer = "Refunded orders appear with a negative total in the export."
    phone.get_by_role("group", name=NOVEL).get_by_label("Your answer").fill(answer)
    phone.get_by_role("button", name="Send my answers").dblclick()
    phone.get_by_text("answers are saved").wait_for()

    staff.goto(session)
    staff.get_by_role("button", name="Declare it ready").click()
    staff.get_by_role("button", name="Make the specification").click()
    with staff.expect_download() as download:
        staff.get_by_role("link", name="Markdown").click()
    assert "negative total" in download.value.path().read_text()
