"""Each extension point in docs/architecture.md, tried with a toy."""

import json
import sys
import zlib
from types import SimpleNamespace

import pytest
from conftest import codes, names, said

from recall import Recall, formats
from recall.agents import registry
from recall.agents.agent import Agent, Event, SettingsFiles
from recall.agents.conversation import ASSISTANT, PERSON, Conversation, Turn
from recall.config import Config, values
from recall.config.keys import Key
from recall.config.load import load_config
from recall.models import registry as model_registry
from recall.models.protocols import AnswerSpan


def test_a_file_type_is_one_module(corpus, monkeypatch):
    def to_markdown(data):
        return zlib.decompress(data).decode()

    monkeypatch.setitem(sys.modules, "toy_format", SimpleNamespace(to_markdown=to_markdown))
    monkeypatch.setitem(formats.FILE_TYPES, "toy", formats.FileType((".toy",), "toy_format"))
    corpus.write({"2026-03-04-pier.toy": zlib.compress(b"# Pier\n\nThe gangway is painted in May.\n")})
    assert corpus.keyword("gangway") == []

    corpus.config.write_text("sources: [{paths: [notes], types: [md, toy]}]\nmodel: none\n")
    (hit,) = corpus.keyword("gangway")
    assert (hit.title, hit.date, hit.line) == ("Pier", "2026-03-04", 3)
    assert "painted in May" in corpus.api.show(hit.citation).text
    assert names(corpus.search("gangway is", mode="literal")) == ["2026-03-04-pier.toy"]


def test_an_agent_is_one_module(remembering, home, monkeypatch):
    def read(records, first, path):
        turns = (Turn(PERSON if each["toy"] == "me" else ASSISTANT, each["says"], None) for each in records)
        return Conversation("toy", path.stem, path.stem, turns=turns)

    folder = home / "toy"
    agent = Agent(
        name="toy",
        speaker="Toy",
        file_forms=("jsonl",),
        recognises=lambda record: "toy" in record,
        read=read,
        transcript_folders=lambda: [folder / "chats"],
        settings_files=lambda: SettingsFiles(folder / "hooks.json", folder / "mcp.json", folder / "SKILL.md"),
        events={"Wake": Event("start", timeout=7)},
        after_install="Wind it up.",
    )
    (folder / "chats").mkdir(parents=True)
    records = [{"toy": "me", "says": "Who paints the gangway?"}, {"toy": "it", "says": "The boatyard does."}]
    (folder / "chats/one.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    monkeypatch.setattr(registry, "AGENTS", [*registry.AGENTS, agent])
    recall = remembering.api

    assert recall.import_conversations().added == 1
    assert "**Toy:** The boatyard does." in recall.show(remembering.keyword("boatyard")[0].path).text
    assert recall.install("toy").remaining[0] == "Wind it up."
    assert list(json.loads((folder / "hooks.json").read_text())["hooks"]) == ["Wake"]
    recall.remember("Paint only in dry weather.", kind="preference")
    assert "dry weather" in recall.hook({"hook_event_name": "Wake", "session_id": "s"})
    assert {change.after for change in Recall.uninstall("toy").changes} == {None}


class ToyModel:
    """An embedder, a reranker and a reader that know one word."""

    def embed(self, texts, as_query):
        return [[1.0, 0.1] if "scarf" in text or "muffler" in text else [0.1, 1.0] for text in texts]

    def score(self, texts, query):
        return [9.0 if "scarf" in text else -9.0 for text in texts]

    def read(self, passages, question):
        starts = [text.find("ninety") for _, text in passages]
        return [AnswerSpan(start, start + 6, 20) if start >= 0 else AnswerSpan(0, 0, -20) for start in starts]


@pytest.fixture
def toy_backend(monkeypatch):
    backend = SimpleNamespace(load=lambda kind, name, options: ToyModel())
    monkeypatch.setitem(sys.modules, "toy_backend", backend)
    monkeypatch.setitem(model_registry.BACKENDS, "toy", "toy_backend")


def test_an_embedder_needs_only_its_protocol(corpus, toy_backend):
    corpus.configure(model="toy:one")
    assert corpus.api.ingest().embedded == 3
    assert names(corpus.search("muffler", mode="vector"))[0] == "knitting.md"


def test_a_reranker_needs_only_its_protocol(corpus, toy_backend):
    corpus.configure("rerank: toy:one")
    reranked = {hit.title: hit.ranks["rerank"] for hit in corpus.search("radiators, eggs or wool")}
    assert reranked["Knitting"] == 1


def test_a_reader_needs_only_its_protocol(corpus, toy_backend):
    corpus.configure("rerank: toy:one\nreader: toy:one")
    assert corpus.api.ask("how many stitches for the scarf")[0].answer == "ninety"


def test_a_config_key_is_one_row_and_needs_trust(corpus, monkeypatch):
    monkeypatch.setattr(Config, "bell", Key(values.text, "silent"), raising=False)
    monkeypatch.setattr(Config, "colour", Key(values.text, "grey", harmless=True), raising=False)
    assert load_config().bell == "silent"

    corpus.configure("bell: loud\ncolour: red")
    assert (load_config().bell, load_config().colour) == ("silent", "red")
    found = Recall().search("boiler", mode="keyword")
    assert "config" in codes(found)
    assert "`bell`" in said(found)
    assert Recall.trust()[1] == ["bell"]
    assert load_config().bell == "loud"
