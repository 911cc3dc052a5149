import pytest
from playwright.sync_api import expect

from tests.oi.staff import CHAINS, CONSENT, GENOMES, NODES, RECEIPTS
from tests.support.browser import (
    PHONE_VIEWPORT,
    find_accessibility_violations,
    has_horizontal_overflow,
    open_admin_page,
)


@pytest.mark.browser
@pytest.mark.template("seeded")
def test_browser_navigates_to_neighbor_and_stops_consent(instance, browser):
    page = open_admin_page(browser, instance.serve(workers=1), PHONE_VIEWPORT)

    def check_page():
        assert (find_accessibility_violations(page), has_horizontal_overflow(page)) == (
            [],
            False,
        ), page.url

    page.goto(NODES)
    check_page()
    page.get_by_role("link", name="Ask your documents").click()
    page.get_by_label("Question:", exact=True).fill("Explain neural networks")
    page.get_by_role("button", name="Ask").click()
    citation = page.get_by_role("link", name="Neural networks", exact=True).first
    expect(citation).to_be_visible()
    check_page()
    citation.click()
    page.go_back()
    citation.click()
    page.get_by_role("link", name="Machine learning").click()
    expect(page.get_by_role("heading", name="Machine learning")).to_be_visible()
    check_page()
    node = page.url

    page.goto(CONSENT)
    page.get_by_role("form", name="Consent of family").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("is now stopped")).to_be_visible()
    check_page()
    page.goto(node)
    expect(page.get_by_text("consent is stopped")).to_be_visible()
    assert "Machine learning" not in page.content()

    page.goto(RECEIPTS)
    page.get_by_role("button", name="Verify the chain").click()
    expect(page.get_by_text("Receipts verified")).to_be_visible(timeout=30_000)
    for address in (CHAINS, GENOMES, RECEIPTS):
        page.goto(address)
        check_page()
