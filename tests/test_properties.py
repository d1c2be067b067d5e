"""What must hold for any input."""

import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from conftest import Corpus, problems
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from recall import Filters, Recall, UsageError, limits
from recall.config import Source
from recall.errors import UnusableFileError
from recall.index.read import prepare
from recall.parsing.note import parse_note
from recall.parsing.records import NoteFile
from recall.sources.files import to_text
from recall.store.documents import FileState

WORDS = ["kiln", "glaze", "Porto", "reunión", "予算", "OPS-7", "clay", "the", "wheel"]
MARKUP = [
    "\n",
    "\n\n",
    "\n# ",
    "\n## ",
    "\n- ",
    "\n\t- ",
    "\n```\n",
    "\n> ",
    "\n| a |\n|---|\n| ",
    "\n===\n",
    " ",
    ". ",
]
SYNTAX = ['"', " -", "---\n", "+++\n", ": ", ":: ", "[[", "]]", "{{", "&a ", "*a", "#", "2026-03-04", "tags",
          "date", "\0", "relations", "supersedes", "\r", "AND", "NEAR(", "*", "last week",
          "3月", "\ud800", "'", "[", "%ff"]  # fmt: skip

markdown = st.lists(st.sampled_from([*(f"{word} " for word in WORDS), "clay pot " * 60, *MARKUP]), max_size=60).map(
    "".join
)
anything = st.lists(st.sampled_from(WORDS + MARKUP + SYNTAX) | st.text(max_size=4), max_size=25).map("".join)
SOURCE = Source("/n", "/n", None, None)


@settings(max_examples=400)
@given(st.binary(max_size=200) | anything.map(lambda text: text.encode("utf-8", "surrogatepass")))
def test_no_file_bytes_raise(data):
    with suppress(UnusableFileError):
        parsed = parse_note(NoteFile("/n/a.md", SOURCE, to_text("a.md", data, redact=True), 0), None)
        assert prepare(parsed, FileState("", "", b"", ""), None).passages


@settings(max_examples=200)
@given(markdown)
def test_every_word_is_in_a_passage_at_its_own_line(text):
    passages = parse_note(NoteFile("/n/a.md", SOURCE, text, 0), None).passages
    assert " ".join(passage.text for passage in passages).split() == text.split()
    lines = text.split("\n")
    for passage in passages:
        assert passage.text in "\n".join(lines[passage.line - 1 : passage.line + passage.text.count("\n")])


def test_no_query_raises(sample):
    recall = sample.api

    @settings(max_examples=150)
    @given(anything, st.sampled_from(["hybrid", "keyword", "literal"]))
    def check(text, mode):
        with suppress(UsageError):
            assert all(0 <= hit.score <= 1 for hit in recall.search(text, mode=mode))
        with suppress(UsageError):
            assert len(recall.memories_about(text, Filters(tag=text, path=text))) <= 16

    check()


def test_cited_lines_hold_the_snippet(corpus):
    recall = corpus.api

    @settings(max_examples=60)
    @given(markdown, st.sampled_from(WORDS), st.sampled_from(["keyword", "literal"]))
    def check(text, word, mode):
        corpus.write({"a.md": f"---\ndate: 2026-01-01\n---\n{text}\n\n{word}".replace("\n", "\r\n")})
        hits = recall.search(word, mode=mode, dedupe=False)
        assert hits
        for hit in hits:
            lines = re.split(r"\r?\n", Path(hit.path).read_bytes().decode())
            assert hit.snippet in "\n".join(lines[hit.line - 1 : hit.end_line])
            assert len(hit.snippet) <= limits.SNIPPET_CHARS

    check()


def test_any_history_of_edits_equals_a_fresh_index(home):
    name = st.sampled_from(["a.md", "b.md", "wiki/a.md", "diary/2026-01-05.md", "Porto.md"])
    head = st.sampled_from(
        ["", "---\nsupersedes: b\n---\n", "---\naliases: [clay]\n---\n", "[[Porto]] #kiln\n", "\0" * 50 + "\1" * 50]
    )

    def answers(recall):
        found = [recall.search(query, top=50) for query in ("kiln glaze", "Porto", "予算 whele")]
        hits = [sorted(repr((hit.citation, hit.snippet, hit.date, hit.replaces)) for hit in each) for each in found]
        scores = [[hit.score for hit in recall.search(query, mode="keyword")] for query in ("kiln", "reunion clay")]
        return hits, scores, recall.entities(), recall.recent(top=50), recall.status().passages

    class Edits(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.corpus = Corpus(Path(tempfile.mkdtemp(dir=home)))
            self.corpus.write({"always.md": "A source that became empty would keep its notes."})
            self.recall = self.corpus.api
            self.names = set()

        @rule(name=name, head=head, text=markdown)
        def write(self, name, head, text):
            self.corpus.write({name: head + text[:1500]})
            self.names.add(name)

        @precondition(lambda self: self.names)
        @rule(data=st.data(), new=name | st.none())
        def rename_or_delete(self, data, new):
            old = data.draw(st.sampled_from(sorted(self.names)))
            target = self.corpus.notes / (new or "../deleted")
            target.parent.mkdir(exist_ok=True)
            (self.corpus.notes / old).replace(target)
            self.names = (self.names - {old}) | ({new} - {None})

        @invariant()
        def stays_searchable(self):
            assert self.recall.search("source")

        def teardown(self):
            assert answers(self.recall) == answers(Recall(self.corpus.config, db=self.corpus.home / "fresh.db"))
            assert problems(self.recall) == []
            shutil.rmtree(self.corpus.home)

    run_state_machine_as_test(Edits, settings=settings(max_examples=12, stateful_step_count=10))
