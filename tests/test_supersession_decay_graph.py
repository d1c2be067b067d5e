"""Supersession, decay, recent, show and the knowledge graph."""

from pathlib import Path

import apsw
import pytest
from conftest import codes, names, note

from recall import Filters, NotFoundError, UsageError


@pytest.mark.parametrize("reference", ["old", "old.md", '"[[Old]]"', "[[old]]", "[gone, old]", "../a/old.md", "a/old"])
def test_a_question_about_the_old_decision_gets_the_new_one(corpus, reference):
    corpus.write(
        {"a/old.md": "Parcels go by barge.", "b/new.md": note("Everything goes by rail.", supersedes=reference)}
    )
    hits = corpus.keyword("barge")
    assert (names(hits), hits[0].replaces, hits.hidden) == (["new.md"], [corpus.path("a/old.md")], {"superseded": 1})
    assert corpus.keyword("barge", include_superseded=True)[0].superseded_by == corpus.path("b/new.md")
    assert corpus.keyword("barge", path="a") == []


def test_chains_cycles_and_namesakes(corpus):
    corpus.write({
        "1.md": note("barge", date="2026-01-01", supersedes=3), "2.md": note("truck", date="2026-02-01", supersedes=1),
        "3.md": note("rail", date="2026-03-01", supersedes="[2, 3]"),
        "x/plan.md": "kayak", "y/plan.md": "kayak", "y/plan2.md": note("canoe", supersedes="plan"),
    })  # fmt: skip
    assert names(corpus.keyword("barge")) == ["3.md"]
    assert names(corpus.api.evolution("truck")) == ["1.md", "2.md", "3.md"]
    assert {hit.path for hit in corpus.keyword("kayak")} == {corpus.path("x/plan.md"), corpus.path("y/plan2.md")}


def test_hidden_notes_do_not_crowd_out_the_rest(corpus):
    corpus.write({f"{n}.md": note("rota rota", status="Deprecated") for n in range(150)})
    corpus.write({"live.md": "Among many other things, the rota."})
    assert names(corpus.search("rota"))[0] == "live.md"


@pytest.fixture
def on(corpus, monkeypatch):
    """The decay state of the note that matches on that day, without recalling it."""

    def state(day, query="heron", **filters):
        monkeypatch.setenv("RECALL_NOW", day)
        hits = corpus.search(query, filters, mode="keyword", record=False)
        return hits[0].decay_state if hits else codes(hits)[0]

    return state


def test_sessions_written_for_decay_fade_and_a_recall_revives_them(corpus, on):
    corpus.write({"sessions/a.md": note("heron", scope_hash="ab", date="2001-01-01"), "sessions/b.md": "otter"})
    assert [on(day) for day in ("2026-01-01", "2026-03-31", "2026-04-01", "2026-05-01")] == [
        "alive",
        "alive",
        "dim",
        "hidden_forgotten",
    ]
    assert on("2026-05-01", "otter") == "alive"
    assert on("2026-05-01", since="2000-01-01") == "soft-forgotten"
    corpus.api.show("a")
    assert on("2026-07-01") == "alive"


def test_only_a_strong_hit_is_a_recall(corpus, on):
    corpus.configure("decay: {note: 10}")
    corpus.write({"a.md": "heron"})
    assert [on("2026-01-01"), on("2026-01-15")] == ["alive", "dim"]
    assert corpus.keyword("heron satellite insurance premium")[0].weak
    corpus.search("heron", read_only=True)
    assert on("2026-01-15") == "dim"
    corpus.keyword("heron")
    assert on("2026-01-15") == "alive"


def test_the_clock_survives_a_move_a_rebuild_and_a_lost_index(corpus, on):
    corpus.write({"sessions/a.md": note("heron", ttl_days=5)})
    on("2026-01-01")
    (corpus.notes / "sessions/a.md").rename(corpus.notes / "sessions/b.md")
    assert on("2026-01-07") == "dim"
    (corpus.notes / "sessions/b.md").unlink()
    corpus.write({"sessions/old/b.md": note("heron, moved and edited", ttl_days=5)})
    corpus.api.ingest(embed=False, rebuild=True)
    assert on("2026-01-07") == "dim"
    Path(corpus.api.status().index).unlink()
    assert on("2026-01-07") == "dim"


def test_a_declared_state_holds_until_a_recall(corpus, on):
    corpus.write({"sessions/a.md": note("heron", decay_state="soft-forgotten")})
    assert on("2026-01-01") == "hidden_forgotten"
    corpus.keyword("heron", include_forgotten=True)
    assert on("2026-01-01") == "alive"
    corpus.configure("decay: false")
    assert on("2030-01-01") == "alive"


def test_a_locked_or_broken_usage_store_fails_no_search(corpus):
    corpus.api.ingest(embed=False)
    usage = Path(corpus.api.status().index).with_name("index.usage.db")
    holder = apsw.Connection(str(usage))
    holder.execute("BEGIN IMMEDIATE")
    assert names(corpus.keyword("scarf")) == ["knitting.md"]
    holder.close()
    usage.write_text("junk" * 100)
    assert names(corpus.keyword("scarf")) == ["knitting.md"]


def test_recent(sample, monkeypatch):
    monkeypatch.setenv("RECALL_NOW", "2026-06-16")
    found = sample.api.recent(Filters(until="2026-06-30"), days=20)
    assert [(each.date, each.time) for each in found] == [
        ("2026-06-15", None),
        ("2026-06-03", "09:10:00"),
        ("2026-06-01", None),
    ]
    assert "Dogs travel" in found[-1].snippet
    assert "Holds bookings" in next(each for each in sample.api.recent(top=20) if each.slug == "Postgres").snippet


def test_show_opens_every_citation_and_nothing_else(sample, home):
    recall = sample.api
    for hit in recall.search("Marta seat bookings", dedupe=False, top=30):
        shown = recall.show(hit.citation)
        assert shown.line <= hit.line <= shown.end_line
    assert recall.show("small-decisions:9").text.startswith("## 2026-04-09 Refunds")
    assert "Dogs" not in recall.show("small-decisions:9").text
    assert recall.show("wiki/Solid.md:6-6").text == "# Solid"
    assert recall.show("[[SolidJS]]").backlinks == [sample.path("decisions/2026-05-15-solid.md")]
    (home / "private.md").write_text("not in the corpus")
    for outside in (str(home / "private.md"), "../private.md", str(sample.config), "a\0b"):
        with pytest.raises(NotFoundError):
            recall.show(outside)
    for unclear in ("090000_weekly", "Solid:99"):
        with pytest.raises(UsageError):
            recall.show(unclear)


def test_mentions_count_whichever_note_came_first(corpus):
    corpus.write(
        {"plain.md": "Rust compiles slowly.", "zh.md": "我们决定用Rust重写。", "no.md": "Some rust on the gate."}
    )
    corpus.write({"alias.md": "The rustlang forum.", "link.md": "See [the page](lang/Rust.md)."})
    corpus.api.ingest(embed=False)
    corpus.write({"lang/Rust.md": note("A language.", aliases="[RustLang]")})
    for name in ("Rust", "rust", "[[RustLang]]"):
        found = names(corpus.api.memories_about(name))
        assert (found[0], sorted(found[1:])) == ("Rust.md", ["alias.md", "link.md", "plain.md", "zh.md"])
    assert [(entity.name, entity.notes) for entity in corpus.api.entities()] == [("Rust", 5)]
    assert next(hit for hit in corpus.search("Rust") if hit.slug == "alias").score_breakdown["entity"] > 0


def test_a_name_that_nothing_declares_is_looked_up(corpus):
    assert names(corpus.api.memories_about("Pressure Gauge")) == ["boiler.md"]
    assert codes(corpus.api.memories_about("Nobody")) == ["no_results"]


def test_subgraph(sample):
    def edges(name):
        graph = sample.api.subgraph(name)
        label = {node.id: node.name for node in graph.nodes}
        return {(label[edge.source], edge.relation, label[edge.target]) for edge in graph.edges}

    assert edges("Marta") >= {
        ("Keep bookings in SQLite", "links to", "Marta Ruiz"),
        ("Refund emails going to spam", "mentions", "Marta Ruiz"),
        ("Marta Ruiz", "appears with", "Kenji Mori"),
        ("Move bookings to Postgres", "supersedes", "Keep bookings in SQLite"),
    }
    assert ("Rewrite the seat map in Solid", "replaces", "React") in edges("Solid")
    assert len(sample.api.subgraph("Solid", depth=2).nodes) > len(sample.api.subgraph("Solid").nodes)


@pytest.mark.parametrize("status", ["Superseded by adr-7", "superseded by [[adr-7]]", "Superseded by [7](adr-7.md)."])
def test_a_status_may_name_the_successor(corpus, status):
    corpus.write({"adr-3.md": note("Jobs queue in RabbitMQ.", status=status), "adr-7.md": "Kafka from now on."})
    assert names(corpus.keyword("RabbitMQ")) == ["adr-7.md"]


def test_doctor_finds_names_that_lead_nowhere(corpus):
    corpus.configure("decay: {sesion: 90}")
    corpus.write({"a.md": note("a", supersedes="bioler"), "b.md": note("b", supersedes="boiler, pancakes")})
    corpus.api.ingest()
    undated, first, second = (finding.message for finding in corpus.api.doctor() if finding.level != "ok")
    assert ("no date" in undated, "bioler" in first, "sesion" in second) == (True, True, True)


def test_dates_and_property_keys_are_no_entities(corpus):
    corpus.write({"a.md": "#genre [[2026-03-04]]", "b.md": note("Seen on [[2026-03-04]].", genre="horror")})
    assert [(entity.name, entity.notes) for entity in corpus.api.entities()] == [("genre", 1)]
