"""An answer does not depend on which command or option led to it, nor on trouble that is over."""

import threading
import time
from functools import partial

import pytest
from conftest import codes, names, note

from recall import ModelError
from recall.errors import UnwritableIndexError
from recall.models import warm
from recall.models.local import LocalEmbedder
from recall.models.warm_server import _Server
from recall.store.database import Database


@pytest.mark.parametrize("mode", ["hybrid", "keyword", "vector", "literal"])
@pytest.mark.parametrize("dedupe", [True, False])
def test_a_short_list_is_the_start_of_a_long_one(corpus, mode, dedupe):
    corpus.write({f"{n}.md": f"Errand {n}: the ferry{' again' * (n % 7)} and item {n * n}." for n in range(130)})
    corpus.write({"new.md": note("Ferry ferry.", supersedes="old"), "old.md": "A ferry, among a good many things."})
    recall = corpus.api
    search = partial(recall.search, "ferry", mode=mode, dedupe=dedupe, refresh=False)
    longest = search(top=500)
    assert len(longest) >= 131
    for top in (1, 3, 20, 21, 90):
        assert search(top=top) == longest[:top]


def test_every_command_knows_what_is_superseded(corpus):
    corpus.write({"a.md": note("Use port 8471.", superseded_by="b"), "b.md": "Use the socket."})
    corpus.write({"c.md": "Use port 8472.", "d.md": note("Use the pipe.", supersedes="c")})
    assert sorted(names(corpus.search("847", mode="literal"))) == ["b.md", "d.md"]
    assert {hit.status for hit in corpus.search("847", {"include_superseded": True}, mode="literal")} == {"superseded"}
    assert [corpus.api.show(name).status for name in "abcd"] == ["superseded", "active"] * 2


def test_literal_mode_names_a_missing_source(corpus, home):
    corpus.config.write_text("sources: [notes, away]")
    assert corpus.search("scarf", mode="literal").missing_sources == [str(home / "away")]


def test_show_and_subgraph_pass_warnings_on(corpus):
    corpus.write({"a.md": note("Text.", date="soon")})
    assert "is not a date" in corpus.run("show", "boiler").stderr
    corpus.write({"b.md": note("Text.", date="later")})
    assert codes(corpus.api.subgraph("Boiler")) == ["file_warning"]


def test_punctuation_changes_nothing(sample):
    shown = [sample.keyword(f"lock postgres why{mark}")[0].section for mark in ("", "?", "!", "？")]
    assert shown == ["Why"] * 4


def test_a_server_gives_up_its_temporary_index(corpus, monkeypatch):
    def full_disk(*arguments, **options):
        raise UnwritableIndexError("The disk is full.")

    recall = corpus.api
    with monkeypatch.context() as while_full:
        while_full.setattr(Database, "open", full_disk)
        assert ["temporary_index" in codes(recall.search("scarf")) for _ in range(2)] == [True, True]
    assert "temporary_index" not in codes(recall.search("scarf"))
    assert recall.status().notes == 3


def test_the_warm_process_forgets_a_failure(monkeypatch):

    def fussy(self, texts, as_query, real=LocalEmbedder.embed):
        if texts == ["bad"]:
            raise ModelError("out of memory")
        return real(self, texts, as_query)

    monkeypatch.setattr(LocalEmbedder, "embed", fussy)
    path = warm.address("embedder", "english")
    server = threading.Thread(target=_Server("embedder", "english", 60).listen, args=(path,))
    server.start()
    while not path.exists():
        time.sleep(0.05)
    time.sleep(0.05)
    try:
        assert warm.ask(path, "embed", [["bad"], False], 60) is None
        assert len(warm.ask(path, "embed", [["good"], False], 60)[0]) == 384
    finally:
        path.unlink()
        server.join()


def test_explain_accounts_for_a_hit(sample):
    hit = sample.json("search", "nightly copy to the office NAS", "--explain")[0]
    stages = {step["stage"]: step for step in hit["explain"]["stages"]}
    assert list(stages) == ["features", "supersession"]
    assert stages["features"]["value"] == pytest.approx(sum(hit["explain"]["signals"].values()), abs=0.01)
    assert "fulltext      rank 1" in sample.run("search", "office NAS", "--explain").stdout
    assert "explain" not in sample.json("search", "office NAS")[0]
