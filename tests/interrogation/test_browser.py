import pytest

from tests.interrogation.pages import ADMIN, NIGHTLY, REAL_TIME
from tests.support.browser import (
    PHONE_VIEWPORT,
    find_accessibility_violations,
    has_horizontal_overflow,
    open_admin_page,
    open_phone_page_without_javascript,
)

pytestmark = [pytest.mark.browser, pytest.mark.template("seeded")]


def check(page):
    assert find_accessibility_violations(page) == []
    assert not has_horizontal_overflow(page)


def invite(staff, session, role, name):
    staff.goto(session)
    staff.get_by_role("button", name="Invite a stakeholder").click()
    staff.get_by_label("Role").select_option(role)
    staff.get_by_label("For:").fill(name)
    staff.get_by_role("button", name="Issue link").click()
    return staff.get_by_label("Send this address").input_value()


def test_a_contradiction_is_resolved(browser, instance):
    page = open_admin_page(browser, instance.serve(workers=1))
    page.get_by_role("link", name="1 open contradiction").click()
    page.get_by_role("link", name="updated nightly").click()
    first, second = (side.bounding_box() for side in page.locator(".side").all())
    assert first["y"] == second["y"]
    page.get_by_text("The session is ready at").click()
    assert page.get_by_role("img", name="Clarity by round").is_visible()
    check(page)

    page.get_by_label("Note on your decision").fill("Late orders cannot wait a night.")
    page.get_by_role("button", name="Keep the first").click()
    page.get_by_text("Resolved contradictions (1)").click()
    page.get_by_text("Decided by root").wait_for()
    page.set_viewport_size(PHONE_VIEWPORT)
    check(page)
    page.goto("/admin/")
    assert page.get_by_role("link", name="0 open contradiction").is_visible()
    page.goto(f"{ADMIN}/question/statistics/")
    check(page)


def test_two_stakeholders_answer_at_once_and_the_specification_is_made(browser, instance):
    staff = open_admin_page(browser, instance.serve(workers=1))
    staff.goto(f"{ADMIN}/epic/")
    staff.get_by_role("link", name="Order history export").click()
    check(staff)
    staff.get_by_role("link", name="Start a session").click()
    staff.get_by_label("Clarity threshold").fill("0")
    staff.get_by_role("button", name="Start").click()
    staff.wait_for_url("**/session/*/change/")
    session = staff.url

    priya, dan = (
        open_phone_page_without_javascript(browser),
        browser.new_page(viewport=PHONE_VIEWPORT),
    )
    priya.goto(invite(staff, session, "pm", "Priya"))
    dan.goto(invite(staff, session, "dev", ""))
    priya.get_by_label("Your answer").first.fill(REAL_TIME)
    dan.get_by_label("Your name").fill("Dan")
    dan.get_by_label("Your answer").last.fill(NIGHTLY)
    for person in (priya, dan):
        person.get_by_role("button", name="Send my answers").click()
        person.get_by_text("answers are saved").wait_for()
    assert dan.locator(".dispute b").all_inner_texts() == ["Priya", "Dan"]
    check(dan)

    staff.goto(session)
    staff.get_by_label("Your answer").last.fill("Half a thought")
    staff.get_by_role("button", name="Keep the second").click()
    staff.get_by_text("The contradiction is resolved.").wait_for()
    assert staff.get_by_label("Your answer").first.input_value() == "Half a thought"
    staff.get_by_label("Your answer").first.clear()
    staff.get_by_role("button", name="Declare it ready").click()
    staff.get_by_role("button", name="Make the specification").click()
    with staff.expect_download() as started:
        staff.get_by_role("link", name="Markdown").click()
    assert "# Order history export" in started.value.path().read_text()
    check(staff)
    priya.reload()
    assert priya.get_by_text("This session is over").is_visible()
