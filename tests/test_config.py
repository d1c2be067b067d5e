"""Finding the corpus, and reading corpus.yaml."""

import shutil

import pytest
from conftest import names

from recall import ConfigError, Recall


def test_order_of_finding_the_corpus(corpus, home, monkeypatch, tmp_path_factory):
    user = home / "config/recall/corpus.yaml"
    user.parent.mkdir(parents=True)
    shutil.copy(corpus.config, user)
    monkeypatch.chdir(corpus.notes / "home")
    assert Recall().corpus == corpus.config
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert Recall().corpus == user
    monkeypatch.setenv("MEMORIES_DIR", str(corpus.notes))
    assert Recall().corpus == corpus.notes
    monkeypatch.setenv("RECALL_CONFIG", str(corpus.config))
    assert Recall().corpus == corpus.config
    assert Recall(dir=corpus.notes / "home").corpus == corpus.notes / "home"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("sources: [notes]\nmodle: none", "Did you mean 'model'"),
        ("sources:\n  - path: [notes]", "Did you mean 'paths'"),
        ("model: none", "`sources` is missing"),
        ("sources: [$NOWHERE/notes]", "NOWHERE"),
        ("sources: [a]\nsources: [b]", "twice"),
        ("sources: [*.md]", "quotes"),
        ("sources: [notes]\nrefresh: sometimes", "true or false"),
        ("sources: [notes]\nlanguage: klingon", "spanish"),
        ("sources: [notes]\ndecay: {session: soon}", "decay.session"),
        ("sources: [notes]\nprovider: {model: m, url: 'http://me:secret@localhost'}", "OPENAI_API_KEY"),
        ("sources: [notes]\nmodel: englsh", "Did you mean 'english'"),
        ("sources: [notes]\nweights: {fulltext: 0, vector: 0}", "Raise one"),
        ("- a list", "key: value"),
    ],
)
def test_mistakes_name_their_remedy(corpus, text, advice):
    corpus.config.write_text(text)
    with pytest.raises(ConfigError, match=advice) as caught:
        Recall(corpus.config)
    assert "secret" not in str(caught.value)


def test_config_as_windows_saves_it(corpus):
    corpus.config.write_bytes("Sources:\r\n\t- paths: notes\r\nRefresh: Yes\r\n".encode("utf-16"))
    assert names(corpus.keyword("scarf")) == ["knitting.md"]


def test_config_with_tabs_and_pasted_spaces(corpus):
    corpus.config.write_text("sources:\n\t- source_type:\u00a0craft\n\t\tpaths: [notes]\n")
    assert corpus.keyword("scarf")[0].kind == "craft"


def test_globs_excludes_and_skipped_folders(corpus, monkeypatch):
    files = "p/a/brief.md p/a/b/brief.md p/a/other.md d/x.MDX d/Templates/t.md d/keep.tmp.md d/a.tmp.md d/old/o.md"
    skipped = "d/.git/g.md d/node_modules/n.md d/trashbox/t.md d/x.txt .named/in.md"
    corpus.write(dict.fromkeys(f"{files} {skipped}".split(), "walrus"))
    monkeypatch.setenv("WHERE", str(corpus.notes))
    corpus.config.write_text(
        "sources:\n  - paths: [notes/d, $WHERE/.named]\n  - {source_type: brief, paths: ['notes/p/*/brief.md']}\n"
        "exclude: [Templates/, '*.tmp.md', '!keep.tmp.md', notes/d/old/]"
    )
    found = {hit.path.removeprefix(f"{corpus.notes}/"): hit.kind for hit in corpus.keyword("walrus")}
    assert found == {"p/a/brief.md": "brief", "d/x.MDX": "note", "d/keep.tmp.md": "note", ".named/in.md": "note"}


def test_a_typed_source_wins_over_the_folder_around_it(corpus):
    corpus.config.write_text("sources:\n  - paths: [notes]\n  - {source_type: recipe, paths: [notes/home/pancakes.md]}")
    assert [hit.kind for hit in corpus.keyword("batter")] == ["recipe"]


def test_init_writes_a_config_that_works_and_never_overwrites(corpus, home):
    corpus.write({"Templates/daily.md": "scarf"})
    corpus.config.unlink()
    printed = corpus.run("init", "notes").stdout
    written = home / "config/recall/corpus.yaml"
    assert f"ingest --quiet --config {written}" in printed
    assert names(corpus.json("search", "scarf", "--mode", "keyword")) == ["knitting.md"]
    before = written.read_text()
    assert "exists" in corpus.run("init", ".", status=1).stderr
    assert written.read_text() == before
