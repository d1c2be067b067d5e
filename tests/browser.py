"""Fixtures for the dashboard."""

import os
import shutil
import socket
import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from recall import Recall
from recall.web.server import build_app

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the quickest first
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)
# Without these, each test also starts processes for a toolbar and a spare tab.
UNUSED = "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PaintHolding"
LEAN = ["--disable-gpu", f"--disable-features={UNUSED}"]


@pytest.fixture
def url(sample):
    """Served by a thread, which has its models loaded. `test_web.py` starts `recall web` itself."""
    with socket.create_server(("127.0.0.1", 0)) as listener, Recall() as recall:
        port = listener.getsockname()[1]
        app = build_app(recall, port, "secret")
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{port}/?token=secret"
        server.should_exit = True
        thread.join()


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
