"""Fixtures for the dashboard."""

import os
import shutil
import signal

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
# Without these, each test also starts processes for a toolbar and a spare tab.
UNUSED = "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PaintHolding"
LEAN = ["--disable-gpu", f"--disable-features={UNUSED}"]


@pytest.fixture
def url(sample):
    with sample.start("web", "--port", "0") as process:
        yield process.stdout.readline().strip()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """One for a module, since it is slow to start. Its event loop would disturb other modules."""
    if not CHROMIUM:
        pytest.skip("the browser tests need Chromium on the PATH, or its path in CHROMIUM")
    environment = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=LEAN, env=environment)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, url):
    with browser.new_context() as context:
        page = context.new_page()
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        expect.set_options(timeout=20_000)
        page.goto(url)
        yield page
    assert [error for error in errors if "status of 400" not in str(error)] == []  # the page shows those
    assert all(each.startswith(url.partition("?")[0]) for each in requests)
