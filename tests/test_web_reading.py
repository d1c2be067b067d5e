"""The dashboard in ordinary use."""

import base64
import re

import pytest
import transcripts
from conftest import note
from playwright.sync_api import expect

PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
LONG = "".join(f"## Part {number}\n\nWords of part {number}. ^block{number}\n\n" for number in range(40))


def search(page, query):
    page.locator("#q").fill(query)
    expect(page).to_have_title(f"{query} · recall")
    expect(page.locator("#view")).not_to_have_attribute("aria-busy", "true")


def open_note(page, title):
    search(page, title)
    page.locator(".card", has=page.locator("h3", has_text=title)).first.click()
    expect(page.locator("#reader h1").first).to_have_text(title)


def test_an_edit_shows_in_the_search_the_reader_and_the_status(sample, page):
    sample.write({"Walrus.md": "He is called Wally."})
    open_note(page, "Walrus")
    sample.write({"Walrus.md": "He is called Oscar."})
    page.locator("#q").press("Enter")
    expect(page.locator(".card").first).to_contain_text("Oscar")
    expect(page.locator(".prose")).to_contain_text("Oscar")
    sample.write({"Seal.md": "New."})
    page.get_by_role("link", name="Status").click()
    expect(page.locator(".figures")).to_contain_text("18notes")


def test_a_narrow_window_keeps_the_controls_and_the_warning(page):
    page.set_viewport_size({"width": 420, "height": 700})
    search(page, "quantum chromodynamics")
    page.locator(".card").first.click()
    expect(page.locator(".prose")).to_be_visible()
    for part in ("#q", "nav", ".verdict"):
        expect(page.locator(part)).to_be_in_viewport()
    assert "--" not in page.locator(".verdict").inner_text()


def test_a_new_search_starts_at_the_top(page):
    search(page, "bookings")
    page.locator(".card").last.scroll_into_view_if_needed()
    assert page.evaluate("pane.scrollTop") > 0
    search(page, "the kiosk")
    assert page.evaluate("pane.scrollTop") == 0


def test_each_kind_of_link_leads_to_its_place(sample, page):
    places = {
        "[[#Own|1]]": ("Links", "Own"),
        "[[Target#Part 30|2]]": ("Target", "Part 30"),
        "[[Target#^block20|3]]": ("Target", "Words of part 20."),
        "[[Target.md|4]]": ("Target", None),
        "[5](/deep/Target.md)": ("Target", None),
        "[[Feb 14th, 2026|6]]": (re.compile("14"), None),
    }
    text = " ".join(places) + "\n\n## Own\n\nText."
    sample.write({"Links.md": note(text, see='"[[Solid]]"'), "deep/Target.md": LONG})
    open_note(page, "Links")
    for number, (title, cited) in enumerate(places.values(), 1):
        page.locator(".prose").get_by_role("link", name=str(number)).click()
        expect(page.locator("#reader h1").first).to_have_text(title)
        if cited:
            expect(page.locator(".cited")).to_have_text([cited])
            expect(page.locator(".cited")).to_be_in_viewport()
        page.go_back()
        expect(page.locator("#reader h1").first).to_have_text("Links")
    page.locator("#reader dd a").click()
    expect(page.locator("#reader h1").first).to_have_text("Solid")


def test_the_reader_shows_lists_images_the_outline_and_neighbours(sample, page):
    outliner = "- ## Top\n\t\t- child\n\t\t\t- grandchild\n\n![dot](../assets/dot.gif) ![[dot.gif]]\n\n"
    sample.write({"pages/Walrus.md": outliner + LONG, "assets/dot.gif": PIXEL})
    sample.write({"x1.md": "# Sightings\n\nIntro.\n\nWe saw a [[Walrus]] on the ramp."})
    open_note(page, "Walrus")
    expect(page.locator(".prose li li li")).to_have_text("grandchild")
    assert page.locator(".prose pre").count() == 0
    for image in page.locator(".prose img").all():
        expect(image).to_have_js_property("naturalWidth", 1)
    assert page.locator(".prose img").count() == 2
    expect(page.locator(".backlinks li")).to_have_text("SightingsWe saw a Walrus on the ramp.")
    expect(page.locator(".related")).to_contain_text("Sightings")
    page.get_by_text("Outline").click()
    page.locator(".outline").get_by_text("Part 33").click()
    expect(page.locator(".prose h2", has_text="Part 33")).to_be_in_viewport()


def test_a_middle_click_opens_a_new_tab(page):
    open_note(page, "Move bookings to Postgres")
    for link, title in ((".card.open", "Move bookings to Postgres"), (".prose a:text('Postgres')", "Postgres")):
        with page.context.expect_page() as opened:
            page.locator(link).first.click(button="middle")
        expect(opened.value.locator("#reader h1").first).to_have_text(title)


def test_back_returns_through_each_state(page):
    open_note(page, "Move bookings to Postgres")
    page.locator(".prose").get_by_role("link", name="Postgres").click()
    expect(page.locator("#reader h1").first).to_have_text("Postgres")
    page.get_by_role("link", name="Status").click()
    expect(page.locator(".figures")).to_be_visible()
    for title in ("Postgres", "Move bookings to Postgres"):
        page.go_back()
        expect(page.locator("#reader h1").first).to_have_text(title)
        expect(page.locator("body")).to_have_attribute("data-view", "search")
    page.go_back()
    expect(page.locator("#reader")).to_be_hidden()
    page.go_back()
    expect(page.locator("#q")).to_have_value("")


def test_the_timeline_has_each_entry_of_a_log(sample, page):
    sample.write({"log.md": "## 2019-03-04\n\nSaw a walrus.\n\n## 2026-03-04\n\nSaw a seal.\n"})
    page.get_by_role("link", name="Timeline").click()
    expect(page.locator(".card", has_text="walrus")).to_contain_text("2019-03-04")


def test_the_focus_is_never_lost(page):
    open_note(page, "Move bookings to Postgres")
    page.locator(".prose").get_by_role("link", name="Postgres").press("Enter")
    expect(page.locator("#reader h1").first).to_have_text("Postgres")
    expect(page.locator("#reader")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".card").first).to_be_focused()


def test_the_graph_completes_names(page):
    page.get_by_role("link", name="Graph").click()
    page.locator("#name").press_sequentially("mor")
    expect(page.locator("#names option").first).to_have_attribute("value", "Kenji Mori")
    page.keyboard.press("Enter")
    expect(page.locator(".node.centre text")).to_have_text("Kenji Mori")


def test_the_filters_alone_and_together(sample, page):
    def written(kind="diary", tags="sea", project="zoo", date="2020-06-01"):
        return note("walrus", kind=kind, tags=tags, project=project, date=date)

    others = [{"kind": "wiki"}, {"tags": "ice"}, {"project": "ark"}, {"date": "2019-01-01"}, {"date": "2021-01-01"}]
    sample.write({f"in/{number}.md": written(**fields) for number, fields in enumerate([{}, *others])})
    sample.write({"out/a.md": written()})
    page.locator("[name=mode]").select_option("keyword")
    search(page, "walrus")
    page.locator("[name=kind]").select_option("diary")
    filters = {"tag": "sea", "project": "zoo", "path": "in", "since": "2020", "until": "2020"}
    for left, (name, value) in zip(range(6, 1, -1), filters.items(), strict=True):
        expect(page.locator(".card")).to_have_count(left)
        page.locator(f"[name={name}]").fill(value)
        page.keyboard.press("Enter")
    expect(page.locator(".card")).to_have_count(1)
    page.locator("#clear").click()
    expect(page.locator(".card")).to_have_count(7)


def test_ask_quotes_the_answer_or_says_that_there_is_none(page):
    page.locator("#q").fill("which crossing was sold twice?")
    page.locator("#ask").click()
    expect(page.locator(".answer blockquote")).to_contain_text("9:40", timeout=600_000)  # it may download the reader
    page.locator("#q").press("Enter")
    expect(page.locator("#reader .cited")).to_contain_text("9:40")
    expect(page.locator(".answer")).to_be_visible()
    page.locator("#q").fill("who designed the Eiffel tower?")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".verdict")).to_contain_text("No answer found")


@pytest.fixture
def imported(sample, home):
    sample.configure("memory: memory")
    sample.run("trust")
    sample.api.import_conversations([transcripts.chatgpt(home / "in")])


def test_a_session_reads_as_a_conversation(imported, page, home):
    open_note(page, "Queues")
    expect(page.locator(".turn .speaker")).to_contain_text(["You", "ChatGPT"])
    page.get_by_role("link", name="Status").click()
    expect(page.locator("#view")).to_contain_text(f"Memory folder{home / 'memory'}")


def test_ask_shows_the_models_reply_as_text_with_its_quotations(sample, command, request):
    sample.configure(command.key())
    sample.run("trust")
    quotes = ["we sold the 9:40 crossing twice"]
    command.play({"found": True, "reply": "<b>The</b> 9:40 [1] [7].", "quotes": quotes})
    page = request.getfixturevalue("page")
    page.locator("#q").fill("which crossing was sold twice?")
    page.locator("#ask").click()
    expect(page.locator(".reply")).to_have_text("<b>The</b> 9:40 [1].", timeout=60_000)
    expect(page.locator(".card h3")).to_have_text(["[1] Move bookings to Postgres"])
    page.locator(".reply a").click()
    expect(page.locator("#reader .cited")).to_contain_text("9:40")
