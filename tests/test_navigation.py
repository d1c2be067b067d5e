"""From a hit to the line, the outline and the neighbours."""

import shlex
import sys
from pathlib import Path

from conftest import names, note

PLAN = "# Plan\n\nIntro.\n\n## Deck\n\nÉté: paint the walrus rail.\n\n### Colours\n\nBlue.\n\n## Engine\n\nOil.\n"


def test_vimgrep_gives_the_line_and_the_column_in_bytes(corpus):
    corpus.write({"plan.md": PLAN})
    out = corpus.run("search", "walrus", "--mode", "keyword", "--format", "vimgrep").stdout
    assert out == f"{corpus.path('plan.md')}:7:18:Été: paint the walrus rail.\n"


def test_open_starts_the_editor_with_no_shell(corpus, home):
    corpus.write({"a; $(b).md": PLAN})
    editor = shlex.join([sys.executable, "-c", "import sys; open('opened', 'w').write(repr(sys.argv[1:]))"])
    corpus.run("search", "walrus", "--mode", "keyword", "--open", VISUAL=editor)
    assert (home / "opened").read_text() == repr(["+7", corpus.path("a; $(b).md")])
    assert "EDITOR" in corpus.run("search", "walrus", "--open", status=2).stderr


def test_outline_and_one_section(corpus):
    corpus.write({"plan.md": PLAN})
    assert corpus.json("show", "plan", "--outline")[1:3] == [
        {"level": 2, "text": "Deck", "line": 5},
        {"level": 3, "text": "Colours", "line": 9},
    ]
    section = corpus.run("show", "plan#deck").stdout
    assert ("Blue." in section, "Oil." in section, "Intro." in section) == (True, False, False)


def test_regex(corpus):
    assert names(corpus.json("search", r"nine\w+ st", "--mode", "literal", "--regex")) == ["knitting.md"]
    assert "regular expression" in corpus.run("search", "(", "--mode", "literal", "--regex", status=2).stderr


def test_tags_and_the_filters_that_leave_out(corpus):
    corpus.write({"a/one.md": "walrus #sea", "two.md": "walrus #sea #ice", "three.md": note("walrus", kind="diary")})
    assert corpus.json("tags") == [{"name": "sea", "notes": 2}, {"name": "ice", "notes": 1}]
    assert sorted(names(corpus.keyword("walrus", not_path="a", not_kind="diary"))) == ["two.md"]
    assert names(corpus.keyword("walrus", not_tag="sea")) == ["three.md"]


def test_related_goes_by_meaning_and_by_links(corpus):
    corpus.write({"heat.md": "The heating system needs a service before winter. See [[knitting]]."})
    assert set(names(corpus.json("related", "heat"))[:2]) == {"boiler.md", "knitting.md"}


def test_a_named_corpus_and_a_source_added_to_it(corpus, home):
    (home / "more").mkdir()
    (home / "more/a.md").write_text("walrus")
    corpus.run("init", "notes", "--corpus", "work")
    config = Path(home / "config/recall/work.yaml")
    comments = [line for line in config.read_text().splitlines() if line.lstrip().startswith("#")]
    corpus.run("init", "--add", "more", "--corpus", "work")
    assert set(comments) <= set(config.read_text().splitlines())
    assert len(corpus.json("search", "walrus radiators", "--mode", "keyword", "--corpus", "work")) == 2


def test_a_flag_with_one_dash_gets_a_hint(corpus):
    with corpus.start("search", "boiler", "-json") as process:
        assert "--json" in process.communicate()[1]


def test_a_folder_without_notes_says_what_it_holds(corpus, home):
    (home / "chats").mkdir()
    (home / "chats/a.jsonl").write_text("{}")
    assert "recall import" in corpus.run("search", "anything", "--dir", "chats").stderr
