"""The dashboard, over HTTP and in a real browser."""

import signal

import httpx
import pytest
from conftest import note
from playwright.sync_api import expect

HOSTILE = """# Walrus <img src=x onerror="window.owned=1">

<script>window.owned=1</script> [click](javascript:window.owned=1) ![pixel](http://127.0.0.1:9/p.png)
[[Solid"><b onclick="window.owned=1">]] [data](data:text/html,x)
"""


@pytest.fixture
def url(sample):
    with sample.start("web", "--port", "0") as process:
        yield process.stdout.readline().strip()
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 130


def test_only_the_person_who_started_it_gets_in(sample, url):
    base, _, token = url.partition("/?token=")
    assert base.startswith("http://127.0.0.1:")

    def get(path, headers=None, **query):
        return httpx.get(base + path, params={"token": token} | query, headers=headers, trust_env=False)

    assert "default-src 'none'" in get("/").headers["content-security-policy"]
    assert get("/api/note", ref="Solid").json()["title"] == "Solid"
    refused = [get("/", token=""), get("/api/status", token="é"), get("/api/status", {"Host": "example.test"}),
               get("/api/status", {"Origin": "http://example.test"})]  # fmt: skip
    assert [response.status_code for response in refused] == [403] * 4
    assert get("/api/note", ref=str(sample.config)).status_code == 404
    assert get("/static/%2e%2e/server.py").status_code == 404
    assert get("/api/search", q="x", top="many").status_code == 400


def test_search_read_and_follow_by_keyboard(page):
    page.keyboard.type("sold the crossing twice")
    first = page.locator(".card").first
    expect(page.locator("mark", has_text="twice").first).to_be_visible()
    page.locator("[name=kind]").select_option("decision")
    expect(first).to_contain_text("Move bookings to Postgres")
    assert first.locator(".bar i").count() >= 2
    page.locator("#q").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#reader .cited").first).to_contain_text("harbour kiosk")
    page.reload()
    expect(page.locator("#q")).to_have_value("sold the crossing twice")
    page.locator("#reader").locator(".message a").click()
    expect(page.locator("#reader")).to_contain_text("Replaced by")
    page.locator(".prose").get_by_text("Marta Ruiz").click()
    expect(page.locator(".backlinks")).to_contain_text("Move bookings to Postgres")
    page.keyboard.press("Escape")
    expect(page.locator("#reader")).to_be_hidden()


def test_timeline_graph_and_status_in_a_narrow_window(page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".dot")).not_to_have_count(0)
    assert page.evaluate("document.querySelector('#pane').scrollWidth") <= 380
    page.keyboard.press("3")
    page.locator(".node.entity", has_text="Postgres").locator("circle").click()
    expect(page.locator(".node.centre text")).to_have_text("Postgres")
    page.keyboard.press("4")
    expect(page.locator(".figures")).to_contain_text("16notes")


def test_html_and_script_links_in_notes_stay_text(sample, page):
    sample.write({"evil.md": HOSTILE})
    page.locator("#q").fill("walrus script")
    expect(page.locator(".card").first).to_contain_text("Walrus")
    page.keyboard.press("Enter")
    expect(page.locator(".prose")).to_contain_text("<script>window.owned=1</script> [click](javascript:")
    assert page.locator("main :is(script, img, b, a[href^='javascript'], a[href^='data'])").count() == 0
    assert page.evaluate("window.owned") is None


def test_typing_is_no_recall_and_opening_is(sample, page):
    sample.write({"sessions/a.md": note("The heron logo.", decay_state="dim")})

    def state():
        return sample.search("heron", mode="keyword", read_only=True)[0].decay_state

    page.locator("#q").fill("heron logo")
    expect(page.locator(".card mark").first).to_have_text("heron")
    assert state() == "dim"
    page.locator(".card").first.click()
    expect(page.locator(".prose")).to_contain_text("heron")
    assert state() == "alive"
