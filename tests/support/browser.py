"""Real Chromium on a real, seeded instance. Mark tests that use it with `browser`."""

import contextlib
import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright

PHONE_VIEWPORT = {"width": 375, "height": 740}
DESKTOP_VIEWPORT = {"width": 1280, "height": 900}
PASSWORD = "a-password-for-tests"


@contextlib.contextmanager
def launch_chromium(*flags):
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH.")
    offline_flags = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=[*offline_flags, *flags])


def seed_examples(instance):
    """Seeds the account "family" and creates the superuser "root"."""
    instance.run("seed_fixtures", "--account=family")
    instance.env["DJANGO_SUPERUSER_PASSWORD"] = PASSWORD
    instance.run("createsuperuser", "--no-input", "--username=root", "--email=root@example.com")


def open_admin_page(browser, instance, viewport=DESKTOP_VIEWPORT, **options):
    page = browser.new_page(**{"base_url": instance.url, "viewport": viewport} | options)
    page.goto("/admin/")
    page.get_by_label("Username").fill("root")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url("**/admin/")
    return page


def open_phone_page_without_javascript(browser):
    return browser.new_page(viewport=PHONE_VIEWPORT, java_script_enabled=False)


def find_accessibility_violations(page):
    """Return the axe violations with serious or critical impact. Requires JavaScript."""
    return [
        (violation["id"], [node["html"][:150] for node in violation["nodes"][:3]])
        for violation in Axe().run(page).response["violations"]
        if violation["impact"] in {"serious", "critical"}
    ]


def has_horizontal_overflow(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")
