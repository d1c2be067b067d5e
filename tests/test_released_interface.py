"""A program written against release 1.0. It stays as it is: a later release adds a program of its own."""

import asyncio
import json
import os
import shutil
import signal
import threading
from contextlib import contextmanager
from dataclasses import asdict

import httpx
import pytest
from conftest import RECALL, ROOT, Corpus, names
from mcp import Client, StdioServerParameters

import recall

CITED = "path line end_line citation title section date date_source kind scope status tags snippet decay_state"
EXCERPT = f"{CITED} slug time highlights frontmatter"
HIT = f"{EXCERPT} score weak score_breakdown ranks"
DOCUMENT = """path line end_line total_lines body_line slug title date date_source kind scope status tags frontmatter
    text replaces superseded_by backlinks"""
STATUS = "notes passages pending model index index_bytes config sources kinds languages warm advice"
REPORT = "added updated removed unchanged embedded pending failed warnings missing_sources notices"
CURRENT = "2026-01-12-phone-tickets.md"
FILTERS = {
    "scope": "pier",
    "kind": "decision",
    "tag": "tickets",
    "project": "pier",
    "path": "decisions",
    "where": "owner=Ines",
    "since": "2026-01",
    "until": "2026-01-15",
}
FILTER_FLAGS = [word for name, value in FILTERS.items() for word in (f"--{name}", value)]
FILTER_FLAGS += ["--type", "decision", "--include-superseded", "--include-forgotten"]
FILTER_ARGUMENTS = FILTERS | {"include_superseded": True, "include_forgotten": True}
EVERY_KEY = """
sources: [{paths: [notes], source_type: null}]
exclude: [drafts/]
model: english
language: english
rerank: false
refresh: true
decay: {session: 90}
date_order: dmy
synonyms: {pass: [ticket]}
weights: {fulltext: 1, vector: 1, entity: 1}
redact: true
keep_warm: 0
index: named.db
provider: null
"""


@pytest.fixture
def pier(home):
    shutil.copytree(ROOT / "tests/released/notes", home / "notes")
    return Corpus(home)


def has(record, fields):
    assert set(fields.split()) - set(record) == set()


def is_graph(graph):
    has(graph["nodes"][0], "id name type path")
    has(graph["edges"][0], "source target relation weight")


def test_search(pier):
    hit = pier.json("search", "paper", "ticket", "--top", "1", "--semantic", "--no-rerank")[0]
    has(hit, f"{HIT} replaces")
    has(hit["ranks"], "fulltext vector entity")
    has(hit["score_breakdown"], "fulltext vector entity")
    assert hit["citation"] == f"{hit['path']}:{hit['line']}"
    has(pier.json("search", "paper", "--include-superseded", "--rerank", "-n", "1")[0], "superseded_by")
    for mode in ("hybrid", "keyword", "vector", "literal"):
        assert names(pier.json("search", "phone", "--mode", mode, "--limit", "5", *FILTER_FLAGS)) == [CURRENT]
    strict = ["--low-score-threshold", "1.1", "--min-score", "0.1", "--no-dedupe", "--no-refresh", "--read-only"]
    assert {hit["weak"] for hit in pier.json("search", '"noon crossing" -walrus', *strict)} == {True}
    assert pier.run("search", "dolphins", "-n", "1", "--format", "paths").stdout == pier.path("log.md") + "\n"
    assert "Dolphins" in pier.run("search", "dolphins", "--format", "markdown").stdout
    arrays = pier.run("search", "-", "--format", "json", stdin="fog\n\nwinch\n").stdout.splitlines()
    assert [names(json.loads(line))[:1] for line in arrays] == [["log.md"], [], ["gangway.md"]]
    assert json.loads(pier.run("search", "-", "--format", "jsonl", "-n", "1", stdin="fog").stdout)["query"] == "fog"


def test_browsing(pier):
    assert names(pier.json("recent", "--days", "3", "--until", "2026-02-10", RECALL_NOW="2026-02-10")) == ["log.md"]
    unchanged = ["--no-refresh", "--read-only"]
    for command in (["recent"], ["kg", "memories-about", "Scanner"]):
        (listed,) = pier.json(*command, "--top", "5", *FILTER_FLAGS, *unchanged)
        has(listed, EXCERPT)
    has(pier.json("kg", "evolution", "Scanner", "--top", "5", *FILTER_FLAGS, *unchanged)[0], EXCERPT)
    assert {"name": "Scanner", "notes": 1} in pier.json("kg", "entities", "--top", "9", *FILTER_FLAGS, *unchanged)
    is_graph(json.loads(pier.run("kg", "subgraph", "Scanner", "--depth", "2", *unchanged).stdout))
    assert pier.run("kg", "subgraph", "Scanner", "--format", "mermaid").stdout.startswith("graph LR")
    page = pier.json("show", "gate reader", *unchanged)
    has(page, DOCUMENT)
    assert page["backlinks"] == [pier.path(f"decisions/{CURRENT}")]
    assert pier.json("show", "log.md:5")["text"] == "## 2026-02-02\n\nFog kept the boat in harbour."
    assert pier.run("show", "log.md:1-1").stdout == "# Log\n"


def test_upkeep(pier, home):
    pier.config.write_text(EVERY_KEY)
    report = pier.json("ingest", "--no-embed", "--prune", "--query", "fog")
    has(report, f"{REPORT} hits")
    assert (report["added"], (home / "named.db").exists()) == (6, True)
    assert pier.run("ingest", "--rebuild", "--quiet", "-q").stdout == ""
    status = pier.json("status", "--config", "corpus.yaml")
    has(status, STATUS)
    has(status["sources"][0], "path source_type notes missing")
    has(pier.json("doctor")[0], "check level message remedy")
    with pier.start("ingest", "--watch", "--json", "--dir", "notes", "--db", "other.db") as watcher:
        assert json.loads(watcher.stdout.readline())["added"] == 6
        watcher.send_signal(signal.SIGINT)
        assert watcher.wait(20) == 130
    pier.run("init", "notes", "--config", "new.yaml")
    assert pier.json("status", RECALL_CONFIG="new.yaml")["config"] == str(home / "new.yaml")
    assert pier.json("status", MEMORIES_DIR="notes", MEMORIES_EMBEDDING_MODEL="none")["model"] == "none"
    pier.run("skill", "--install", "skills/recall")
    assert (home / "skills/recall/SKILL.md").read_text() == pier.run("skill").stdout
    assert pier.run("--version").stdout.startswith("recall ")
    assert "--show-completion" in pier.run("-h").stdout
    pier.run("stop")
    pier.run("show", "nothing", status=1)
    pier.run("search", "fog", "--top", "0", status=2)


def test_mcp_tools(pier):
    async def converse():
        arguments = ["mcp", "--config", str(pier.config)]
        async with Client(StdioServerParameters(command=RECALL, args=arguments, env=dict(os.environ))) as client:

            async def call(tool, **given):
                return (await client.call_tool(tool, given)).structured_content

            common = "notices hidden pending missing_sources"
            options = {"top": 3, "mode": "hybrid", "dedupe": True, "rerank": False, "min_score": 0}
            found = await call("mem_search_memory", query="phone", **options, **FILTER_ARGUMENTS)
            has(found, f"{common} weak hint hits")
            has(found["hits"][0], f"{CITED} score weak replaces superseded_by")
            listed = await call("mem_recent", top=3, **FILTER_ARGUMENTS | {"kind": ["decision"]})
            has(listed, f"{common} notes")
            assert names(found["hits"]) == names(listed["notes"]) == [CURRENT]
            assert (await call("mem_recent", days=36500))["notes"]
            shown = {"include_superseded": True, "include_forgotten": True}
            has((await call("mem_about", name="Scanner", top=3, history=True, **shown))["notes"][0], CITED)
            page = await call("mem_get", ref=CURRENT, max_chars=200)
            has(page, "citation path line end_line total_lines title date kind status superseded_by replaces text")
            assert page["truncated"]
            assert "jams" in (await call("mem_get", ref=page["next_ref"], max_chars=100_000))["text"]
            has(await call("mem_status"), STATUS)

    asyncio.run(converse())


def test_routes(pier):
    with pier.start("web", "--port", "0") as server:
        try:
            address = httpx.URL(server.stdout.readline().strip())

            def get(route, **given):
                return httpx.get(address.copy_with(path=f"/api/{route}").copy_merge_params(given), trust_env=False)

            for route, fields in (("search", HIT), ("recent", EXCERPT)):
                listed = get(route, q="phone", mode="keyword", top=5, hidden=1, **FILTERS).json()
                has(listed, "items notices hidden")
                has(listed["items"][0], f"{fields} ref")
                assert names(listed["items"]) == [CURRENT]
            has(get("note", ref="Scanner").json(), f"{DOCUMENT} html")
            has(get("entities", top=3).json()[0], "name notes")
            is_graph(get("graph", name="Scanner", depth=1).json())
            has(get("status").json(), STATUS)
            missing = get("note", ref="nothing")
            assert (missing.status_code, list(missing.json())) == (404, ["error"])
        finally:
            server.send_signal(signal.SIGINT)


def test_python_api(pier, home):
    class Counting(recall.Progress):
        labels = ()

        @contextmanager
        def task(self, label, total, unit):
            self.labels += (label,)
            yield lambda amount: None

    progress = Counting()
    filters = recall.Filters(**FILTER_ARGUMENTS)
    how = {"refresh": False, "read_only": True}
    with recall.Recall(None, dir="notes", db="api.db", keep_warm=False, progress=progress) as notes:
        report = notes.ingest(embed=True, rebuild=False, prune=False)
        assert isinstance(report, recall.IngestReport)
        has(report.to_dict(), REPORT)
        assert (notes.corpus, bool(progress.labels)) == (pier.notes, True)
        options = {"mode": "hybrid", "dedupe": True, "rerank": False, "low_score_threshold": 0.3, "min_score": 0}
        hits = notes.search("phone", filters, top=3, record=False, **options, **how)
        assert (type(hits), type(hits[0])) == (recall.Results, recall.Hit)
        has(hits[0].to_dict(), HIT)
        has(vars(hits), "notices hidden pending missing_sources")
        assert recall.Notice("weak", "").code in [notice.code for notice in notes.search("walrus").notices]
        assert isinstance(notes.recent(recall.Filters(), top=3, days=36500, **how)[0], recall.Excerpt)
        assert isinstance(notes.show("Scanner", **how), recall.Document)
        assert isinstance(notes.entities(filters, top=3, **how)[0], recall.Entity)
        assert names(notes.memories_about("Scanner", filters, top=3, **how)) == [CURRENT]
        assert names(notes.evolution("Scanner", filters, top=3, **how))[-1] == CURRENT
        graph = notes.subgraph("Scanner", depth=1, **how)
        assert isinstance(graph, recall.Graph)
        is_graph(asdict(graph))
        assert isinstance(notes.status(), recall.Status)
        assert isinstance(notes.doctor()[0], recall.Finding)
        assert next(notes.watch(embed=False, stop=threading.Event())).unchanged == 6
        with pytest.raises(recall.NotFoundError):
            notes.show("nothing")
    assert recall.Recall.init([pier.notes], home / "new.yaml") == home / "new.yaml"
    assert recall.Recall.stop() == 0
    assert issubclass(recall.ConfigError, recall.UsageError)
    for error in (recall.UsageError, recall.NotFoundError, recall.StoreError, recall.ModelError):
        assert issubclass(error, recall.RecallError)
    assert recall.__version__
