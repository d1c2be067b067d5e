"""Words, tags, links and names as a reader sees them."""

import pytest
from conftest import names, note, parsed


@pytest.mark.parametrize(
    ("text", "found", "not_found"),
    [
        ("cr&ecirc;perie&nbsp;here", "crêperie", "nbsp"),
        ("`&nbsp;` is a space", "nbsp", "crêperie"),
        (r"max\_pool\_size", '"max_pool_size"', "maxim"),
        ("**K**eep<b>s</b>ake and 2*3*4", "keepsake", "234"),
        ('<img alt="x" style="font: Helvetica"> run <branch>', "branch", "helvetica"),
        ('```html\n<p class="sidebar">\n```\n\n<style>\np { font: serif }\n</style>', "sidebar", "serif"),
        ('- card\n\n%% kanban:settings\n```\n{"lane": "wide"}\n```\n%%', "card", "lane"),
        ("shed ^a1b2c3d4\n\n%%\n## Drawing\n```compressed-json\nN4Kz\n```\n%%", "shed", "a1b2c3d4"),
        ("wifi is slow", "Wi-Fi", "wife"),
        ("cuesta 18.400, not 12, 300", "18400", "12300"),
        ("Søren in Łódź", "soren lodz", "lods"),
        ("well done 👍🏽", "👍", "🐛"),
        ("明天去图书馆", '"圖書館"', "公园"),
    ],
)
def test_words(corpus, text, found, not_found):
    corpus.write({"a.md": text})
    assert [(names([hit]), hit.weak) for hit in corpus.keyword(found)] == [(["a.md"], False)]
    assert all(hit.weak for hit in corpus.keyword(not_found))


@pytest.mark.parametrize(
    ("above", "title"),
    [("<!-- a\nb -->", "Guide"), ("import {A} from './a';", "Guide"), ("%% x %%", "Guide"), ("Some prose.", "a")],
)
def test_a_title_below_a_preamble(above, title):
    assert parsed(f"{above}\n\n# Guide\n\nx").note.title == title


def test_tags():
    text = '#b2b #🔥hot #a/b #_x #12 #ff00aa [x](#no) <a href="#no2"> a#no3 \\#no4 [[P#no5]] `#no6`'
    assert parsed(text).note.tags == ["b2b", "🔥hot", "a/b", "_x"]


@pytest.mark.parametrize(
    ("link", "meant"),
    [
        ("[[plan]]", "kiln/plan.md"),
        ("[[plan#Costs|x]]", "kiln/plan.md"),
        ("[[loom/plan]]", "deep/loom/plan.md"),
        ("[x](../deep/loom/plan)", "deep/loom/plan.md"),
        ("[x][p]\n\n[p]: </deep/loom/plan.md>", "deep/loom/plan.md"),
        ("[[C#]]", "C#.md"),
        ("[unused]: plan.md", None),
        ("[x](https://example.org/plan) [y](plan.pdf)", None),
    ],
)
def test_links(corpus, link, meant):
    targets = ("kiln/plan.md", "deep/loom/plan.md", "C#.md")
    corpus.write(dict.fromkeys(targets, "x") | {"kiln/a.md": link})
    assert [name for name in targets if corpus.api.show(corpus.path(name)).backlinks] == ([meant] if meant else [])


@pytest.mark.parametrize("copy", ["kiln (Ana's conflicted copy 2026-03-04).md", "kiln_conflict-20260304-101500.md"])
def test_a_conflict_copy_is_a_hit_only_for_its_own_words(corpus, copy):
    corpus.write({"kiln.md": "Fire the stoneware.", copy: "Fire the stoneware. Buy feldspar."})
    assert copy not in names(corpus.search("stoneware"))
    assert names(corpus.keyword("stoneware feldspar")) == ["kiln.md", copy]
    assert names(corpus.keyword("feldspar")) == [copy]


def test_an_alias_or_a_folder_finds_the_note(corpus):
    corpus.write({f"{n}.md": "go live, go live, go live" for n in range(30)})
    corpus.write({"Zanzibar/a.md": note("Tag the build.", aliases="[Go Live]")})
    assert names(corpus.search("go live"))[0] == "a.md"
    assert names(corpus.keyword("zanzibar")) == ["a.md"]


def test_an_empty_note_is_found_by_name_but_answers_nothing(corpus):
    corpus.write({"Passport.md": "# Passport\n"})
    assert not corpus.search("passport")[0].weak
    assert corpus.search("where is my passport")[0].weak


def test_the_graph_of_minutes_has_people_and_no_boilerplate(corpus):
    minutes = "# Sync\n\nAttendees: Ana Ruiz (chair), bo_k\n\n## Action Items\n\nSee the Agenda. Lo hizo, Para Redis."
    corpus.write({"a.md": minutes, "b.md": minutes})
    assert {entity.name for entity in corpus.api.entities()} == {"Ana Ruiz", "bo_k", "Redis"}
