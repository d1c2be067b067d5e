"""Writes notes into the index and takes them out.

Callers hold a transaction, so each file's update is atomic.
"""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from recall.parsing.records import SUCCESSIONS, Marked, ParsedNote, Passage
from recall.store.database import AMONG, id_list
from recall.store.index import Index, moment
from recall.text.analyzer import name_key
from recall.text.languages import ENGLISH

Rows = dict[str, list[dict[str, Any]]]  # by table
NOT_EMBEDDED = b""  # in place of a text's digest; its id is 0


class FileState(NamedTuple):
    source: str
    stamp: str  # size, mtime and ctime
    digest: bytes
    recipe: str  # the settings and the code that it was read with


class Problem(NamedTuple):
    stamp: str  # of the attempt that met it
    message: str


class Analyzed(NamedTuple):
    passage: Passage
    language: str
    head: str  # the terms of its title and headings
    body: str
    text_digest: bytes  # of what the model is to read
    marked: Sequence[Marked] = ()

    @property
    def length(self) -> int:
        return self.body.count(" ") + 1


class Entry(NamedTuple):
    """A note, ready to be written."""

    state: FileState
    parsed: ParsedNote
    passages: list[Analyzed]
    words: str  # for spelling, with spaces between


def unanalyzed(parsed: ParsedNote, source: str, digest: bytes) -> Entry:
    """An entry that filters and citations can use, but that no retriever will find."""
    passages = [Analyzed(passage, "", "", "", NOT_EMBEDDED) for passage in parsed.passages]
    return Entry(FileState(source, "", digest, ""), parsed, passages, "")


def file_states(index: Index) -> dict[str, FileState]:
    """Read what is known of every indexed file. A search after any edit waits for this."""
    rows = index.run("SELECT path, source, stamp, digest, recipe FROM files")
    sources = {source: os.fsdecode(source) for source in {row[1] for row in rows}}
    return {
        os.fsdecode(path): FileState(sources[source], stamp, digest, recipe)
        for path, source, stamp, digest, recipe in rows
    }


def restamp(index: Index, stamps: dict[str, str]) -> None:
    index.run_many(
        "UPDATE files SET stamp = ? WHERE path = ?",
        [(s, os.fsencode(path)) for path, s in stamps.items()],
    )


def is_dated_by_file(index: Index, path: str) -> bool:
    sql = """SELECT 1 FROM files f JOIN passages p USING (note_id) JOIN contents c ON c.id = p.id
             WHERE f.path = ? AND c.date_source = 'mtime' LIMIT 1"""
    return bool(index.value(sql, (os.fsencode(path),)))


def problems(index: Index) -> dict[str, Problem]:
    rows = index.run("SELECT path, stamp, message FROM problems")
    return {os.fsdecode(path): Problem(stamp, message) for path, stamp, message in rows}


def set_problems(index: Index, changes: dict[str, Problem | None]) -> None:
    for path, problem in changes.items():
        index.run("DELETE FROM problems WHERE path = ?", (os.fsencode(path),))
        if problem:
            index.run(
                "INSERT INTO problems (path, stamp, message) VALUES (?, ?, ?)",
                (os.fsencode(path), *problem),
            )


def remove(index: Index, paths: Iterable[str]) -> None:
    sql = "DELETE FROM files WHERE path = ? RETURNING note_id"
    note_ids = [note_id for path in paths for note_id in index.column(sql, (os.fsencode(path),))]
    if not note_ids:
        return
    notes = (id_list(note_ids),)
    words = Counter(
        " ".join(index.column(f"SELECT words FROM note_details WHERE id {AMONG}", notes)).split()
    )
    index.run_many(
        "UPDATE words SET notes = notes - ? WHERE word = ?",
        [(n, word) for word, n in words.items()],
    )
    index.run(f"DELETE FROM words WHERE notes <= 0 AND word {AMONG}", (id_list(words),))

    remove_passages(index, f"p.note_id {AMONG}", *notes)
    for table in ("facets", "names", "mentions"):
        index.run(f"DELETE FROM {table} WHERE note_id {AMONG}", notes)
    for table in ("notes", "note_details", "extracted"):
        index.run(f"DELETE FROM {table} WHERE id {AMONG}", notes)


def remove_passages(index: Index, condition: str, parameter: object) -> None:
    """`condition` is SQL about the passages `p`."""
    theirs = f"FROM passages p JOIN contents c USING (id) WHERE {condition}"
    _add_totals(
        index,
        index.run(f"SELECT language, -count(*), -sum(length) {theirs} GROUP BY 1", (parameter,)),
    )
    for sql in (
        f"INSERT OR IGNORE INTO released SELECT text_id FROM passages p WHERE {condition}",
        f"INSERT INTO fulltext (fulltext, rowid, head, body) SELECT 'delete', id, head, body {theirs}",
        f"DELETE FROM marked WHERE passage_id IN (SELECT id FROM passages p WHERE {condition})",
        f"DELETE FROM contents WHERE id IN (SELECT id FROM passages p WHERE {condition})",
        f"DELETE FROM passages AS p WHERE {condition}",
    ):
        index.run(sql, (parameter,))


def add(index: Index, entries: Sequence[Entry]) -> None:
    """Write notes that the index does not hold, a table at a time."""
    by_id = dict(enumerate(entries, index.value("SELECT coalesce(max(id), 0) + 1 FROM notes")))
    _insert(index, (note_rows(note_id, entry) for note_id, entry in by_id.items()))
    count_words(index, Counter(" ".join(entry.words for entry in entries).split()))
    add_passages(index, {note_id: entry.passages for note_id, entry in by_id.items()})


def add_passages(index: Index, by_note: Mapping[int, list[Analyzed]]) -> None:
    first = index.value("SELECT coalesce(max(id), 0) + 1 FROM passages")
    ids = count(first)
    text_ids = _text_ids(index, [passage for passages in by_note.values() for passage in passages])
    _insert(
        index,
        (passage_rows(note_id, passages, ids, text_ids) for note_id, passages in by_note.items()),
    )

    new = "FROM passages JOIN contents USING (id) WHERE id >= ?"
    _add_totals(
        index, index.run(f"SELECT language, count(*), sum(length) {new} GROUP BY 1", (first,))
    )
    index.run(f"INSERT INTO fulltext (rowid, head, body) SELECT id, head, body {new}", (first,))


def count_words(index: Index, notes_by_word: Mapping[str, int]) -> None:
    sql = "INSERT INTO words (word, notes) VALUES (?, ?) ON CONFLICT DO UPDATE SET notes = notes + excluded.notes"
    index.run_many(sql, notes_by_word.items())


def _insert(index: Index, of_each_note: Iterable[Rows]) -> None:
    gathered: Rows = defaultdict(list)
    for rows in of_each_note:
        for table, values in rows.items():
            gathered[table] += values
    for table, values in gathered.items():
        index.insert(table, values)


def note_rows(note_id: int, entry: Entry) -> Rows:
    rows: Rows = defaultdict(list)
    state, parsed, passages, words = entry
    note = parsed.note
    path = os.fsencode(note.path)
    moments = [moment(each.passage.date, each.passage.time) for each in passages]
    rows["files"].append(
        state._asdict() | {"path": path, "note_id": note_id, "source": os.fsencode(state.source)}
    )
    rows["notes"].append(
        {
            "id": note_id,
            "path": path,
            "passages": len(passages),
            "first_moment": min(moments),
            "moment": max(moments),
            "last_moment": max(
                filter(None, (_last_moment(each.passage) for each in passages)), default=None
            ),
            "status": note.status,
            "kind": note.kind,
        }
    )
    rows["note_details"].append({"id": note_id, "record": json.dumps(note[1:]), "words": words})
    if parsed.extracted is not None:
        rows["extracted"].append({"id": note_id, "text": parsed.extracted})
    for key, value in parsed.facets:
        rows["facets"].append({"key": key, "value": value, "note_id": note_id})
    names = {(name_key(name), how): name for name, how in parsed.names}
    for (key, how), name in names.items():
        rows["names"].append({"key": key, "note_id": note_id, "how": how, "name": name})
    for name, how in parsed.mentions:
        rows["mentions"].append(
            {"key": mention_key(name, how), "note_id": note_id, "how": how, "name": name}
        )
    return rows


def passage_rows(
    note_id: int, passages: list[Analyzed], ids: Iterable[int], text_ids: Mapping[bytes, int]
) -> Rows:
    rows: Rows = defaultdict(list)
    note_length = sum(each.length for each in passages)
    for each, passage_id in zip(passages, ids, strict=False):
        rows["passages"].append(
            {
                "id": passage_id,
                "note_id": note_id,
                "text_id": text_ids[each.text_digest],
                "moment": moment(each.passage.date, each.passage.time),
                "last_moment": _last_moment(each.passage),
                "length": each.length,
                "note_length": note_length,
            }
        )
        terms = {"language": each.language, "head": each.head, "body": each.body}
        rows["contents"].append({"id": passage_id, **each.passage._asdict(), **terms})
        for marked in each.marked:
            rows["marked"].append({"passage_id": passage_id, **marked._asdict()})
    return rows


def _last_moment(passage: Passage) -> int | None:
    return moment(passage.date_end, "23:59:59") if passage.date_end else None


def mention_key(name: str, how: str) -> str:
    """A succession may name its note by a path, whose last part is what the note answers to."""
    return name_key(name.rpartition("/")[2] if how in SUCCESSIONS else name)


def _text_ids(index: Index, passages: list[Analyzed]) -> dict[bytes, int]:
    """The id of each passage's text. A text that is new becomes pending."""
    sql = "SELECT digest, id FROM texts WHERE digest = ?"
    ids = {NOT_EMBEDDED: 0} | dict(index.run_many(sql, [(each.text_digest,) for each in passages]))
    new = []
    last = index.value("SELECT coalesce(max(id), 0) FROM texts")
    for each in passages:
        if each.text_digest not in ids:
            new.append(each)
            ids[each.text_digest] = last + len(new)
    sized = [
        (ids[each.text_digest], each.text_digest, len(each.passage.text.encode())) for each in new
    ]
    index.run_many("INSERT INTO texts (id, digest, size) VALUES (?, ?, ?)", sized)
    dated = [(ids[each.text_digest], moment(each.passage.date, each.passage.time)) for each in new]
    index.run_many("INSERT INTO pending (id, moment) VALUES (?, ?)", dated)
    if index.meta("english_model"):
        in_english = [row for row, each in zip(dated, new, strict=True) if each.language == ENGLISH]
        index.run_many("INSERT INTO english_pending (id, moment) VALUES (?, ?)", in_english)
    return ids


def _add_totals(index: Index, rows: Iterable[Sequence[Any]]) -> None:
    sql = """INSERT INTO totals (language, passages, length) VALUES (?, ?, ?)
             ON CONFLICT DO UPDATE SET passages = passages + excluded.passages, length = length + excluded.length"""
    index.run_many(sql, rows)


def sweep(index: Index) -> None:
    """Drop the texts and vectors that no passage uses any more."""
    index.run(
        "DELETE FROM released WHERE EXISTS (SELECT 1 FROM passages WHERE text_id = released.id)"
    )
    for table in (
        "texts",
        "pending",
        "vectors",
        "signs",
        "english_pending",
        "english_vectors",
        "english_signs",
    ):
        index.run(f"DELETE FROM {table} WHERE id IN (SELECT id FROM released)")
    index.run("DELETE FROM released")


def clear(index: Index) -> None:
    """Empty everything but `meta`."""
    index.run("INSERT INTO fulltext (fulltext) VALUES ('delete-all')")
    sql = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*'"
    for table in index.column(sql):
        if table != "meta":
            index.run(f"DELETE FROM {table}")


def compact(index: Index) -> bool:
    """Rewrite the file, so that nothing of removed text is left in it.

    Returns False if another reader kept the old pages in the write-ahead log.
    """
    index.run("INSERT INTO fulltext (fulltext) VALUES ('optimize')")
    index.run("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")
    is_busy = index.value("PRAGMA wal_checkpoint(TRUNCATE)")
    return not is_busy
