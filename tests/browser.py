"""A real Chromium, which scripts/install-system-package chromium installs."""

import shutil
from urllib.parse import urlsplit

import pytest

LOOPBACK = ("127.0.0.1", "localhost", "::1")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


# Playwright keeps an event loop running in this thread. Kept for a session, it would break asyncio.run in later files.
@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "Chromium is not on PATH. Run scripts/install-system-package chromium."
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=OFFLINE) as browser:
        yield browser


@pytest.fixture
def complaints():
    """What went wrong in the page. A test that provokes a complaint, such as a 404, checks this list and clears it."""
    return []


@pytest.fixture
def page(browser, complaints):
    """Fails its test on a console error, an uncaught exception, a dialog, or a request that would leave loopback."""

    def leaves(url):
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and parts.hostname not in LOOPBACK

    def refuse(route):
        complaints.append(f"request to {route.request.url}")
        route.abort()

    def dismiss(dialog):
        complaints.append(f"dialog: {dialog.message}")
        dialog.dismiss()

    with browser.new_context(viewport={"width": 1280, "height": 800}, locale="en-US") as context:
        context.route(leaves, refuse)
        context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        context.on("weberror", lambda failure: complaints.append(str(failure.error)))
        context.on("dialog", dismiss)
        yield context.new_page()
    assert not complaints
