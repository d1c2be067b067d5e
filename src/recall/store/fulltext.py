"""Looks terms up in the FTS5 index."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from recall.store.database import AMONG, Row, id_list
from recall.store.index import Index
from recall.store.selection import Selection


class PassageTerms(NamedTuple):
    id: int
    note_id: int
    moment: int
    length: int
    note_length: int
    head: str
    body: str


class PassageText(NamedTuple):
    id: int
    note_id: int
    moment: int
    text: str
    is_properties: bool


def any_of(terms: Iterable[str]) -> str:
    """An FTS5 expression. Terms are quoted, so nothing in a query is ever syntax."""
    return "(" + " OR ".join(map(_quoted, terms)) + ")"


def near(terms: Sequence[str]) -> str:
    return f"NEAR({' '.join(map(_quoted, dict.fromkeys(terms)))}, {6 * len(terms)})"


def _quoted(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'


def frequency(index: Index, forms: Sequence[str], exact_up_to: int) -> int:
    """How many passages hold one of the forms.

    Past the bound it is extrapolated, so it takes bounded time.
    """
    sql = "SELECT count(*), max(rowid) FROM (SELECT rowid FROM fulltext WHERE fulltext MATCH ? LIMIT ?)"
    found, reached = index.run(sql, (any_of(forms), exact_up_to))[0]
    if found < exact_up_to:
        return int(found)
    first, last = index.run(
        "SELECT (SELECT min(id) FROM passages), (SELECT max(id) FROM passages)"
    )[0]
    return int(found * (last - first + 1) / (reached - first + 1))


def postings(index: Index, forms: Sequence[str], selection: Selection) -> list[Row]:
    """(passage, note, moment, length, note length, count in the head, count in the body) for each
    passage.
    """
    counts = (
        "SELECT doc, sum(col = 'head') AS head, sum(col = 'body') AS body "
        "FROM occurrences WHERE term = ? GROUP BY 1"
    )
    if len(forms) > 1:  # two stems of one word stand side by side, and are not to count twice
        each = " UNION ALL ".join([counts] * len(forms))
        counts = f"SELECT doc, max(head) AS head, max(body) AS body FROM ({each}) GROUP BY 1"
    sql = f"""SELECT p.id, p.note_id, p.moment, p.length, p.note_length, o.head, o.body
              FROM ({counts}) o CROSS JOIN passages p ON p.id = o.doc WHERE {selection.test}"""
    return index.run(sql, forms)


def best_matches(
    index: Index, expression: str, selection: Selection, count: int, per_note: bool
) -> list[int]:
    """Passage ids by FTS5's own BM25, for terms too common to fetch every posting of."""
    matches = f"""SELECT p.id, p.note_id, p.moment, bm25(fulltext, 2, 1) AS score
                  FROM fulltext CROSS JOIN passages p ON p.id = fulltext.rowid
                  WHERE fulltext MATCH ? AND {selection.test}"""
    if per_note:
        matches = (
            f"WITH m AS MATERIALIZED ({matches}) "
            f"SELECT id, note_id, moment, min(score) AS score FROM m GROUP BY 2"
        )
    return index.column(f"{matches} ORDER BY score, moment DESC LIMIT ?", (expression, count))


def terms_of(index: Index, passage_ids: Iterable[int]) -> list[PassageTerms]:
    sql = """SELECT id, note_id, moment, length, note_length, head, body FROM passages JOIN contents USING (id)
             WHERE id IN (SELECT value FROM json_each(?))"""
    return [PassageTerms(*row) for row in index.run(sql, (id_list(passage_ids),))]


def texts_matching(
    index: Index, expression: str, selection: Selection, limit: int = -1
) -> list[PassageText]:
    """Return the text of each passage that matches."""
    sql = f"""SELECT p.id, p.note_id, p.moment, c.text, c.is_properties
              FROM fulltext CROSS JOIN passages p ON p.id = fulltext.rowid CROSS JOIN contents c ON c.id = p.id
              WHERE fulltext MATCH ? AND {selection.test} LIMIT ?"""
    return [PassageText(*row) for row in index.run(sql, (expression, limit))]


def notes_matching(index: Index, expression: str) -> list[int]:
    sql = "SELECT DISTINCT note_id FROM fulltext CROSS JOIN passages p ON p.id = fulltext.rowid WHERE fulltext MATCH ?"
    return index.column(sql, (expression,))


def words_starting(index: Index, prefix: str, shortest: int, longest: int) -> dict[str, int]:
    """Words as they are spelled in the notes, each with the number of notes that use it."""
    sql = (
        "SELECT word, notes FROM words WHERE word >= ?1 AND word < ?1 || char(1114111) "
        "AND length(word) BETWEEN ? AND ?"
    )
    return dict(index.run(sql, (prefix, shortest, longest)))


def words_among(index: Index, words: Iterable[str]) -> dict[str, int]:
    return dict(index.run(f"SELECT word, notes FROM words WHERE word {AMONG}", (id_list(words),)))
