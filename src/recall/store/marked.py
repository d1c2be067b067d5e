"""Reads the decisions and tasks that notes mark."""

from typing import NamedTuple

from recall.parsing.records import Marked
from recall.store.index import Index
from recall.store.selection import Selection


class StoredMarked(NamedTuple):
    note_id: int
    passage_id: int
    language: str
    section: str
    date: str
    date_source: str
    marked: Marked  # with its line in the file


def newest(index: Index, name: str, selection: Selection) -> list[StoredMarked]:
    """List all of one list, the newest first, and within one note or entry in their order."""
    sql = f"""SELECT p.note_id, p.id, c.language, c.section, c.date, c.date_source,
                     c.line + m.line, m.list, m.text, m.context, m.owner, m.due
              FROM marked m CROSS JOIN passages p ON p.id = m.passage_id
              CROSS JOIN contents c ON c.id = p.id CROSS JOIN notes n ON n.id = p.note_id
              WHERE m.list = ? AND {selection.test}
              ORDER BY c.date_source = 'mtime', p.moment DESC, n.path DESC, p.id, m.line"""
    return [StoredMarked._make([*row[:6], Marked(*row[6:])]) for row in index.run(sql, (name,))]


def first_in(index: Index, name: str, note_id: int, moment: int) -> tuple[int, int] | None:
    """Find the first of a list in one entry of a note: its passage, and its line in that."""
    sql = """SELECT p.id, m.line FROM passages p CROSS JOIN marked m ON m.passage_id = p.id
             WHERE p.note_id = ? AND p.moment = ? AND m.list = ? ORDER BY p.id, m.line LIMIT 1"""
    rows = index.run(sql, (note_id, moment, name))
    return (rows[0][0], rows[0][1]) if rows else None
