import pytest

from signals_app.services.examples import derive_example_signal_id
from tests.support.browser import (
    PHONE_VIEWPORT,
    find_accessibility_violations,
    has_horizontal_overflow,
    open_admin_page,
    open_phone_page_without_javascript,
)

pytestmark = [pytest.mark.browser, pytest.mark.template("seeded")]

SIGNAL = f"/admin/signals_app/signal/{derive_example_signal_id('family')}"
WORDS = "She tossed a coin for the house, and then ignored it."


def share(staff, role):
    staff.goto(f"{SIGNAL}/change/")
    staff.get_by_role("link", name="Share a link").click()
    staff.get_by_label("Role").select_option(role)
    staff.get_by_role("button", name="Issue link").click()
    return staff.get_by_label("Send this address").input_value()


def test_flagged_syntheses_are_reviewed_in_turn(browser, instance):
    page = open_admin_page(browser, instance.serve(workers=1))
    page.get_by_role("link", name="4 flagged syntheses").click()
    page.get_by_role("link", name="Start reviewing").click()
    assert "because" in page.locator("mark").inner_text()
    assert find_accessibility_violations(page) == []

    page.get_by_label("Note").fill("No one gave this cause.")
    page.get_by_role("button", name="Reject").click()
    page.get_by_text("3 in the queue").wait_for()
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("link", name="2 in the queue").click()
    page.get_by_label("Select all objects").check()
    page.get_by_label("Action:").select_option("reject")
    page.get_by_role("button", name="Run").click()
    page.get_by_label("Note").fill("Verdicts.")
    page.get_by_role("button", name="Reject").click()
    page.get_by_text("Rejected: 2.").wait_for()
    page.goto("/admin/")
    assert page.get_by_role("link", name="0 flagged syntheses").is_visible()


def test_a_contribution_is_published_and_read(browser, instance):
    staff = open_admin_page(browser, instance.serve(workers=1))
    contributing, reading = share(staff, "contributor"), share(staff, "reader")
    phone = open_phone_page_without_javascript(browser)
    phone.goto(contributing)
    phone.get_by_label("What do you remember?").fill(WORDS)
    phone.get_by_label("This differs from what others saw").check()
    phone.get_by_label("Your name").fill("Ann")
    phone.get_by_role("button", name="Send").click()
    phone.get_by_text("Thank you").wait_for()
    phone.goto(reading)
    assert "coin" not in phone.content()

    staff.goto("/admin/")
    staff.get_by_role("link", name="1 pending fragment").click()
    staff.set_viewport_size(PHONE_VIEWPORT)
    publish = staff.get_by_role("button", name="Publish")
    box = publish.bounding_box()
    assert box["x"] + box["width"] <= PHONE_VIEWPORT["width"]
    publish.click()
    staff.get_by_text("Published: 1.").wait_for()
    phone.reload()
    phone.get_by_role("link", name=WORDS).first.click()
    assert phone.locator("figcaption").inner_text() == "Ann"

    ours = [contributing, reading, f"{reading}?mode=ask_position", phone.url, f"{SIGNAL}/ask/"]
    ours += [f"{SIGNAL}/merge/", "/admin/signals_app/fragment/add/"]
    ours += ["/admin/signals_app/sharedlink/add/"]
    for address in [
        *ours,
        "/admin/signals_app/synthesis/queue/",
        "/admin/signals_app/fragment/import/",
    ]:
        staff.goto(address)
        assert (find_accessibility_violations(staff), has_horizontal_overflow(staff)) == (
            [],
            False,
        ), address
