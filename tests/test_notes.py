"""How a file becomes a note."""

import pytest
from conftest import note

from recall.config import Source
from recall.parsing.note import parse_note
from recall.parsing.passages import BUDGET
from recall.parsing.records import NoteFile


def parse(text, name="a.md", kind=None, order=None):
    return parse_note(NoteFile(f"/n/{name}", Source("/n", "/n", None, kind), text, 1_700_000_000), order)


def test_passages_follow_headings_with_exact_lines():
    text = note(
        "# Plan\n\nIntro.\n\n## Decision\n### Why\n\nBecause.\n\n```sh\n# no heading\n```\n\nEnd\n---\nDone.", id=1
    )
    parsed = parse(text)
    assert parsed.note.title == "Plan"
    assert [(passage.section, passage.line) for passage in parsed.passages] == [
        ("", 4),
        ("Decision > Why", 8),
        ("End", 17),
    ]


def test_blocks_that_fit_stay_whole():
    fence = "```py\n" + "print(1)\n\n" * 60 + "```"
    table = "| a | b |\n|---|---|\n" + "| one | two |\n" * 45
    bullets = "- an item of the list\n" * 30
    passages = [passage.text for passage in parse("\n\n".join(["Words. " * 90, fence, table, bullets])).passages]
    for block in (fence, table, bullets):
        assert any(block.strip() in passage for passage in passages)


@pytest.mark.parametrize("text", ["word " * 3000, "文字" * 3000, "- a\n" + "  - nested item\n" * 900, "x.\n" * 3000])
def test_long_blocks_are_cut_to_the_budget(text):
    sizes = [len(passage.text.encode()) for passage in parse(text).passages]
    assert len(sizes) > 5
    assert max(sizes) <= BUDGET * 1.2


def test_an_insertion_leaves_most_passages_of_a_long_section_alone():
    text = "".join(f"Paragraph {number} says {'something ' * (number * 7 % 23)}.\n\n" for number in range(400))
    before = {passage.text for passage in parse(text).passages}
    after = {passage.text for passage in parse("A new opening. " * 25 + "\n\n" + text).passages}
    assert len(after - before) <= 6 < len(before) / 8


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        (note("x", Created="March 4th, 2026"), "2025-01-01.md", ("2026-03-04", None, "frontmatter")),
        (note("x", started_at="2026-03-04T09:30:00Z"), "a.md", ("2026-03-04", "09:30:00", "frontmatter")),
        (note("x", updated_at="2020-01-01"), "2026_03_04.md", ("2026-03-04", None, "filename")),
        ("x", "raw/web/2026-03-04/090000_x.md", ("2026-03-04", "09:00:00", "folder")),
        ("x", "2026/03/04/standup.md", ("2026-03-04", None, "folder")),
        (note("x", updated_at="2026-03-04"), "a.md", ("2026-03-04", None, "frontmatter")),
        (note("x", date="{{date}}"), "2026-03-04.md", ("2026-03-04", None, "filename")),
        ("## 2030-01-01\n\na\n\n## 2030-02-02\n\nb", "2026-03-04.md", ("2026-03-04", None, "filename")),
    ],
)
def test_dates(text, name, expected):
    parsed = parse(text, name)
    assert parsed.passages[-1][3:6] == expected
    assert parsed.warnings == []


def test_running_log_dates_each_entry():
    parsed = parse("# Log\n\n## 2026-02-01\n\na\n\n### Due 2030-01-01\n\nb\n\n## 9 April 2026 14:30\n\nc")
    assert [passage.date for passage in parsed.passages] == ["2026-02-01", "2026-02-01", "2026-04-09"]
    assert (parsed.note.date, parsed.note.time) == ("2026-04-09", "14:30:00")
    assert parse("## Due 2030-01-01\n\nOne dated heading is no log.").note.date_source == "mtime"


def test_unclear_date_gets_a_warning():
    assert "date_order" in parse(note("x", date="03/04/2026")).warnings[0]
    assert parse(note("x", date="03/04/2026"), order="dmy").note.date == "2026-04-03"


def test_kind_and_scope():
    assert parse("x", "wiki/minutes/a.md").note.kind == "wiki"
    assert parse("x", "wiki/a.md", kind="brief").note.kind == "brief"
    assert parse(note("x", Type='"[[Films]]"'), "wiki/a.md", kind="brief").note.kind == "films"
    assert parse("x", "scopes/ab12/decisions/a.md").note[3:5] == ("decision", "ab12")
    assert parse(note("x", project="shop"), "scopes/ab12/a.md").note.scope == "shop"


@pytest.mark.parametrize("tags", ["[a, b]", "a, b", "a b", '"#a #b"', "\n  - a\n  - '#b'", "#a #b"])
def test_tags_as_a_list_or_a_string(tags):
    assert parse(note("x", Tags=tags)).note.tags == ["a", "b"]


def test_inline_tags():
    text = "#idea and #work/plans, #[[long tag]] but not #12, #fa0012, a#b, `#code` or\n```\n#include\n```"
    assert parse(text).note.tags == ["idea", "work/plans", "long tag"]


def test_values_are_not_coerced():
    values = parse(note("x", a="no", b="010", c="12:30", d="1.10", e=7, f="true", content="y")).note.frontmatter
    assert values == {"a": "no", "b": "010", "c": "12:30", "d": "1.10", "e": 7, "f": True, "content": "y"}


@pytest.mark.parametrize(
    "head",
    ["---\ntitle: Re: terms\nstatus: deprecated\n---", "---\nbad: [unclosed\nstatus: deprecated\n---",
     "---\nlist:\n\t- tabbed\nstatus: deprecated\n---", '+++\nstatus = "deprecated"\nbad = oops\n+++',
     "\n---  \nwhen: <% tp.date.now() %>\nstatus: deprecated\n...", "status:: deprecated",
     "---\nself: &a [*a]\nstatus: deprecated\n---", "---\ndeep: " + "[" * 9000 + "\nstatus: deprecated\n---"],
)  # fmt: skip
def test_odd_frontmatter_keeps_its_keys_and_the_body(head):
    parsed = parse(f"{head}\nthe body")
    assert (parsed.note.status, parsed.passages[-1].text) == ("deprecated", "the body")


@pytest.mark.parametrize("text", ["---\nnever closed", "---\njust prose\n\n---\nmore", "---\n# Heading\n---\nmore"])
def test_text_after_a_rule_is_not_frontmatter(text):
    assert " ".join(passage.text for passage in parse(text).passages).split() == text.split()


def test_alias_expansion_is_bounded():
    levels = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 12))
    parsed = parse(f"---\ntitle: Kept\nk0: &k0 x\n{levels}---\nbody")
    assert parsed.note.title == "Kept"
    assert "limit" in parsed.warnings[0]


def test_descriptive_properties_are_a_passage():
    passage = parse('---\ndate: 2026-01-01\ndirector:\n  - "[[Agnès Varda]]"\ntags: [film]\n---\n').passages[0]
    assert (passage.text, passage.line) == ("director: Agnès Varda\n", 3)


def test_logseq_page():
    text = "type:: [[Feature]]\nalias:: boards, canvas\n\n"
    text += "- ## Use\n  id:: 63bc5e11-24f1\n\t- Draw.\n\t-\n- ## Tips\n\t- Zoom."
    parsed = parse(text, "pages/Tool___Shape%3F.md")
    assert (parsed.note.title, parsed.note.kind) == ("Tool/Shape?", "feature")
    assert ("canvas", "alias") in parsed.names
    assert [(passage.section, passage.line) for passage in parsed.passages] == [("Use", 4), ("Tips", 8)]
    assert "63bc" not in parsed.passages[0].text


def test_names_in_text_are_not_sentence_openers():
    text = "**Ana:** Hey Ben! Thanks. Yesterday I flew to New York on Monday. Great trip, and I'm back."
    assert {mention.name for mention in parse(text).mentions} == {"Ben", "New York"}
