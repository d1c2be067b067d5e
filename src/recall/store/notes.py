"""Reads notes and passages back."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from recall.parsing.inline import has_no_words
from recall.parsing.records import UNDATED, Note, Passage
from recall.store.database import AMONG, Row, from_json, id_list
from recall.store.index import Index
from recall.store.selection import Selection

_PASSAGE = """SELECT p.id, p.note_id, p.moment, c.language, c.text, c.line, c.section, c.date, c.time, c.date_source,
              c.date_end, c.is_properties, c.role FROM passages p JOIN contents c USING (id)"""


class StoredPassage(NamedTuple):
    id: int
    note_id: int
    moment: int
    language: str
    passage: Passage


def notes(index: Index, ids: Iterable[int]) -> dict[int, Note]:
    sql = f"SELECT id, path, record FROM notes JOIN note_details USING (id) WHERE id {AMONG}"
    return {
        id_: Note(os.fsdecode(path), *from_json(record))
        for id_, path, record in index.run(sql, (id_list(ids),))
    }


def paths(index: Index, ids: Iterable[int]) -> dict[int, str]:
    rows = index.run(f"SELECT id, path FROM notes WHERE id {AMONG}", (id_list(ids),))
    return {id_: os.fsdecode(path) for id_, path in rows}


def moments(index: Index, ids: Iterable[int]) -> dict[int, int]:
    return dict(index.run(f"SELECT id, moment FROM notes WHERE id {AMONG}", (id_list(ids),)))


def paths_in_order(index: Index, ids: Iterable[int]) -> list[str]:
    listed = list(ids)
    found = paths(index, listed) if listed else {}
    return [found[note_id] for note_id in listed]


def ages(index: Index, ids: Iterable[int]) -> dict[int, tuple[int, str]]:
    """Each note's moment, with its path to settle ties."""
    rows = index.run(f"SELECT id, moment, path FROM notes WHERE id {AMONG}", (id_list(ids),))
    return {id_: (moment, os.fsdecode(path)) for id_, moment, path in rows}


def oldest_first(index: Index, ids: Iterable[int]) -> list[int]:
    by_note = ages(index, ids)
    return sorted(by_note, key=by_note.__getitem__)


def passage_count(index: Index, ids: Iterable[int]) -> int:
    return int(index.value(f"SELECT total(passages) FROM notes WHERE id {AMONG}", (id_list(ids),)))


def passage_ids(index: Index, note_id: int) -> list[int]:
    return index.column("SELECT id FROM passages WHERE note_id = ?", (note_id,))


def by_path(index: Index, path: str) -> int | None:
    note_id: int | None = index.value(
        "SELECT note_id FROM files WHERE path = ?", (os.fsencode(path),)
    )
    return note_id


def digests(index: Index, note_paths: Iterable[str]) -> list[tuple[str, bytes]]:
    sql = "SELECT digest FROM files WHERE path = ?"
    return [
        (path, digest) for path in note_paths for digest in index.column(sql, (os.fsencode(path),))
    ]


def extracted_text(index: Index, path: str, digest: bytes) -> str | None:
    """Return the text that was kept of a document, if the file still has that digest."""
    sql = "SELECT text FROM files JOIN extracted ON id = note_id WHERE path = ? AND digest = ?"
    text: str | None = index.value(sql, (os.fsencode(path), digest))
    return text


def passages(index: Index, ids: Iterable[int]) -> dict[int, StoredPassage]:
    found = _passages(index, f"WHERE p.id {AMONG}", id_list(ids))
    return {stored.id: stored for stored in found}


def leading_passage(index: Index, note_id: int, selection: Selection) -> StoredPassage:
    """The passage that stands for a note: the start of its newest entry, a selected one if there is
    any.
    """
    unselected = f"CASE WHEN {selection.condition} THEN 0 ELSE 1 END"
    order = f"{unselected}, c.date_source != 'heading', c.is_properties, p.moment DESC, p.id"
    found = _passages(index, f"WHERE p.note_id = ? ORDER BY {order} LIMIT 12", note_id)
    of_that_entry = (each for each in found if each.moment == found[0].moment)
    return next((each for each in of_that_entry if not has_no_words(each.passage.text)), found[0])


def passage_at(index: Index, note_id: int, line: int) -> Passage | None:
    """The last that starts on or above the line."""
    found = _passages(
        index, f"WHERE p.note_id = ? AND c.line <= {line} ORDER BY c.line DESC LIMIT 1", note_id
    )
    return found[0].passage if found else None


def passages_of(
    index: Index, note_id: int, selection: Selection, limit: int = -1
) -> list[StoredPassage]:
    return _passages(
        index, f"WHERE p.note_id = ? AND {selection.test} ORDER BY p.id LIMIT {limit}", note_id
    )


def passages_among(
    index: Index, note_id: int, selection: Selection, ids: Iterable[int]
) -> list[StoredPassage]:
    return _passages(
        index, f"WHERE p.id {AMONG} AND +p.note_id = {note_id} AND {selection.test}", id_list(ids)
    )


def newest_entries(index: Index, selection: Selection, count: int) -> list[Row]:
    """(note, moment) for each entry of a running log, and for each other note."""
    sql = f"""SELECT p.note_id, p.moment FROM passages p JOIN notes n ON n.id = p.note_id WHERE {selection.condition}
              AND (p.moment = n.moment OR n.kind = 'session'
                   OR (SELECT date_source FROM contents WHERE id = p.id) = 'heading')
              GROUP BY 1, 2 ORDER BY p.moment DESC, n.path DESC LIMIT ?"""
    return index.run(sql, (count,))


def months(index: Index, selection: Selection, without_notes: Iterable[int]) -> list[Row]:
    """Count notes by month, as YYYYMM, and kind. A running log counts in each of its months."""
    sql = f"""SELECT p.moment / 100000000, n.kind, count(DISTINCT n.id)
              FROM passages p JOIN notes n ON n.id = p.note_id
              WHERE {selection.condition} AND n.id NOT {AMONG} GROUP BY 1, 2 ORDER BY 1, 2"""
    return index.run(sql, (id_list(without_notes),))


def newest(
    index: Index, selection: Selection, count: int, *, dated_first: bool = False
) -> list[int]:
    """List notes by their newest selected passage."""
    is_undated = f"p.note_id IN (SELECT note_id FROM facets WHERE key = '{UNDATED[0]}'), "
    sql = f"""SELECT p.note_id FROM passages p JOIN notes n ON n.id = p.note_id
              WHERE {selection.condition} GROUP BY p.note_id
              ORDER BY {is_undated * dated_first}max(p.moment) DESC, n.path DESC LIMIT ?"""
    return index.column(sql, (count,))


def newest_passages(index: Index, selection: Selection, count: int, per_note: bool) -> list[Row]:
    """(passage, note, moment); with `per_note`, of each note's newest passage."""
    sql = f"""SELECT p.id, p.note_id, max(p.moment) FROM passages p WHERE {selection.condition}
              GROUP BY {"p.note_id" if per_note else "p.id"} ORDER BY 3 DESC, 1 LIMIT ?"""
    return index.run(sql, (count,))


def kinds_of(index: Index, ids: Iterable[int]) -> dict[int, str]:
    return dict(index.run(f"SELECT id, kind FROM notes WHERE id {AMONG}", (id_list(ids),)))


def kinds(index: Index) -> dict[str, int]:
    return dict(index.run("SELECT kind, count(*) FROM notes GROUP BY 1 ORDER BY 2 DESC, 1"))


def per_source(index: Index) -> dict[str, int]:
    return {
        os.fsdecode(source): count
        for source, count in index.run("SELECT source, count(*) FROM files GROUP BY 1")
    }


def _passages(index: Index, clause: str, parameter: object) -> list[StoredPassage]:
    rows = index.run(f"{_PASSAGE} {clause}", (parameter,))
    return [StoredPassage(row[0], row[1], row[2], row[3], Passage(*row[4:])) for row in rows]
