"""What a release stored opens, whole, in this one. `released/record_index.py` wrote the files."""

import shutil
from contextlib import closing

import apsw
import pytest
from conftest import ROOT, Corpus, names, problems
from released import record_index as record

from recall import Filters, Recall

FORMATS = sorted((ROOT / "tests/released").glob("format-*"))
EVERYTHING = Filters(include_superseded=True, include_forgotten=True)
# No question shares a word with its note, so only the stored vector can find it.
BY_MEANING = {
    "2025-09-01-paper-tickets.md": "printed boarding passes at a kiosk",
    "2026-01-12-phone-tickets.md": "mobile QR boarding",
    "gangway.md": "replace a hoist's rope",
    "lifejackets.md": "flotation vests inventory",
    "Scanner.md": "where is a portable gadget's battery topped up",
    "log.md": "porpoises swimming beside us",
}
PATH_COLUMNS = {
    "index.db": [("files", "path"), ("files", "source"), ("notes", "path")],
    "index.usage.db": [("usage", "path")],
}


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def stored(request, home, monkeypatch):
    """The release's files as they are, with a config whose notes are out of reach."""
    monkeypatch.setenv("RECALL_NOW", "2026-06-10")
    for name in record.FILES:
        shutil.copyfile(request.param / name, home / name)
    (home / "released.yaml").write_text(f"sources: [{record.HOME / 'notes'}]\nindex: index.db\n")
    return Recall(home / "released.yaml")


@pytest.fixture
def beside_its_notes(stored, home):
    """The same files, as if they had been written for a copy of the notes in this test's home."""
    shutil.copytree(record.NOTES, home / "notes")
    for name, columns in PATH_COLUMNS.items():
        with closing(apsw.Connection(str(home / name))) as database:
            for table, column in columns:
                moved = f"CAST(replace(CAST({column} AS TEXT), ?, ?) AS BLOB)"
                database.execute(f"UPDATE {table} SET {column} = {moved}", (str(record.HOME), str(home)))
    corpus = Corpus(home)
    corpus.configure("index: index.db", model="auto")
    return corpus.api


def states(recall, **how):
    sessions = recall.recent(Filters(kind="session", include_forgotten=True), **how)
    return {note.slug: note.decay_state for note in sessions}


@pytest.mark.parametrize("read_only", [True, False])
def test_every_note_vector_and_recall_is_there(stored, read_only):
    assert sorted(names(stored.recent(EVERYTHING, read_only=read_only))) == sorted(BY_MEANING)
    assert states(stored, read_only=read_only) == {"gangway": "alive", "lifejackets": "soft-forgotten"}
    for name, question in BY_MEANING.items():
        hits = stored.search(question, EVERYTHING, mode="vector", read_only=read_only, record=False)
        assert names(hit for hit in hits if hit.ranks["vector"] == 1) == [name]
    hit = stored.search("dolphins", mode="keyword", read_only=read_only)[0]
    assert (hit.line, hit.date) == (9, "2026-02-09")
    assert stored.search("paper ticket", mode="keyword", read_only=read_only)[0].replaces
    status = stored.status()
    assert (status.notes, status.pending, status.model) == (6, 0, "english")


def test_looking_changes_no_byte(stored, home):
    before = [(home / name).read_bytes() for name in record.FILES]
    assert stored.status().notes == 6
    assert stored.search("dolphins", read_only=True)
    assert [(home / name).read_bytes() for name in record.FILES] == before


def test_an_ingest_keeps_the_vectors_and_the_recalls(beside_its_notes):
    report = beside_its_notes.ingest()
    assert (report.added, report.removed, report.embedded, report.pending) == (0, 0, 0, 0)
    assert states(beside_its_notes) == {"gangway": "alive", "lifejackets": "soft-forgotten"}
    assert problems(beside_its_notes) == []
