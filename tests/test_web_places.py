"""The dashboard keeps the reader's place, says how much there is, and cites as the commands do."""

import pytest
import transcripts
from conftest import note
from playwright.sync_api import expect
from test_web_reading import LONG, open_note, search

BLOCK = "6422a1b0-1111-4222-8333-444455556666"


def view(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator("body")).to_have_attribute("data-view", name.lower())
    expect(page.locator("#view")).not_to_have_attribute("aria-busy", "true")


def test_an_answer_is_marked_inside_a_code_block_and_cited_as_the_command_cites_it(sample, page):
    lines = [f"Entry {number} is routine." for number in range(200)]
    lines[150] = "The walrus is called Oscar."
    sample.write({"zoo.md": "# Zoo\n\n```\n" + "\n".join(lines) + "\n```\n"})
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.locator("#q").fill("what is the walrus called?")
    page.locator("#ask").click()
    expect(page.locator(".answer blockquote")).to_contain_text("Oscar", timeout=600_000)
    assert "download" not in page.locator("body").inner_text()
    page.locator(".answer .copy").click()
    expect(page.locator(".answer .copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == sample.path("zoo.md:154")
    page.locator(".answer a").click()
    expect(page.locator(".prose mark")).to_contain_text("Oscar")
    expect(page.locator(".prose mark")).to_be_in_viewport()


def test_logseqs_links_lead_to_their_place_and_a_missing_page_is_no_link(sample, page):
    links = f"[label]([[Target]]) (({BLOCK})) [[Other name]] [[Never written]]"
    sample.write({"Links.md": note(links, aliases="[Other name]"), "Target.md": f"{LONG}- The block\n  id:: {BLOCK}\n"})
    open_note(page, "Links")
    expect(page.locator(".prose .missing")).to_have_text("Never written")
    for label, title in (("label", "Target"), ("Other name", "Links"), ("The block", "Target")):
        open_note(page, "Links")
        page.locator(".prose").get_by_role("link", name=label).click()
        expect(page.locator("#reader h1").first).to_have_text(title)
    expect(page.locator(".cited")).to_be_in_viewport()


def test_a_click_after_typing_a_filter_opens_the_hit(page):
    search(page, "Move bookings to Postgres")
    page.locator("[name=since]").fill("2026")
    page.locator(".card").first.click(delay=300)
    expect(page.locator("#reader h1").first).to_have_text("Move bookings to Postgres")


def test_a_common_word_has_a_count_and_more_and_the_graph_says_what_it_leaves_out(sample, page):
    sample.write({f"log/{2000 + n}-05-01.md": f"[[Wally]] the walrus ate {n} fish." for n in range(25)})
    page.locator("[name=mode]").select_option("keyword")
    search(page, "walrus")
    expect(page.locator(".hit-count")).to_contain_text("20 notes of 25")
    page.locator("#more").click()
    expect(page.locator(".card")).to_have_count(25)
    view(page, "Graph")
    page.locator("#name").fill("Wally")
    page.keyboard.press("Enter")
    expect(page.locator("#view")).to_contain_text("20 of 25")
    expect(page.locator(".node .date", has_text="2024-05-01")).to_be_visible()


def test_back_and_a_return_to_the_window_keep_the_place(sample, page):
    sample.write({"Long.md": f"{LONG}See [[Solid]]."})
    open_note(page, "Long")
    link = page.locator(".prose").get_by_role("link", name="Solid")
    link.click()
    expect(page.locator("#reader h1").first).to_have_text("Solid")
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()
    page.evaluate("getSelection().selectAllChildren(document.activeElement)")
    with page.expect_response("**/api/note*"):
        page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#reader")).not_to_have_attribute("aria-busy", "true")
    expect(link).to_be_focused()
    assert page.evaluate("String(getSelection())") == "Solid"


def test_closing_a_note_in_a_narrow_window_returns_to_its_card(page):
    page.set_viewport_size({"width": 420, "height": 700})
    search(page, "bookings")
    card = page.locator(".card").last
    card.click()
    page.get_by_role("button", name="Close the note").click()
    expect(card).to_be_focused()
    expect(card).to_be_in_viewport()


@pytest.fixture
def two_days(sample, home):
    sample.configure("memory: memory")
    sample.run("trust")
    talk = [("user", "Is a*b*c the volume?", "2025-05-28T12:00:00Z"), ("assistant", "Yes.", "2025-06-02T12:00:00Z")]
    sample.api.import_conversations([transcripts.claude(home / "in", talk)])


def test_a_conversation_is_found_on_each_of_its_days_and_reads_as_it_was_typed(two_days, page):
    view(page, "Timeline")
    page.get_by_role("link", name="May 2025").click()
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".card .meta")).to_contain_text("2025-05-28claudeferry")
    expect(page.get_by_role("link", name="June 2025")).to_be_visible()
    page.locator(".card").click()
    expect(page.locator(".turn").first).to_contain_text("Is a*b*c the volume?")
    expect(page.locator(".turn time")).to_have_count(2)


def test_status_gives_doctors_warnings_and_its_kinds_drop_the_filters(sample, page):
    sample.write({"picture.md": b"\x89PNG\r\n\x1a\n" + bytes(range(256))})
    view(page, "Timeline")
    page.locator("[name=until]").fill("1999")
    page.keyboard.press("Enter")
    expect(page.locator("#view")).to_contain_text("No notes")
    view(page, "Status")
    expect(page.locator(".warn", has_text="picture.md")).to_be_visible()
    page.locator(".lanes").get_by_role("link", name="decision").click()
    expect(page.locator(".card").first).to_be_visible()


def test_the_graph_has_arrows_and_survives_a_name_that_is_none(page):
    view(page, "Graph")
    page.locator("#name").fill("SQLite")
    page.keyboard.press("Enter")
    expect(page.locator(".node.centre text")).to_have_text("SQLite")
    expect(page.locator(".edge", has_text="supersedes").locator("[marker-end]").first).to_be_attached()
    page.locator("#name").fill("#")
    page.keyboard.press("Enter")
    expect(page.locator(".finder .warn")).to_be_visible()
    expect(page.locator("#name")).to_be_visible()


def test_what_is_typed_while_a_view_loads_is_kept(page):
    view(page, "Graph")
    held = []
    page.route("**/api/graph?name=SQLite*", lambda route: held.append(route))
    page.locator("#name").fill("SQLite")
    with page.expect_request("**/api/graph?name=SQLite*"):
        page.keyboard.press("Enter")
    page.locator("#name").press_sequentially("Postg")
    held[0].continue_()
    expect(page.locator(".node.centre text")).to_have_text("SQLite")
    page.keyboard.type("res")
    expect(page.locator("#name")).to_have_value("Postgres")


def test_decisions_and_tasks_have_views(sample, page):
    sample.write({"2031-01-05.md": "Decision: adopt a walrus.\n\n- [ ] Buy fish @ana\n- [x] Dig a pool\n"})
    view(page, "Decisions")
    page.locator(".card", has_text="adopt a walrus").click()
    expect(page.locator(".cited")).to_contain_text("adopt a walrus")
    view(page, "Tasks")
    expect(page.locator(".card").first).to_contain_text("Buy fish")
    page.locator("#done").check()
    expect(page.locator(".card").first).to_contain_text("Dig a pool")
