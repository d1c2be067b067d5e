"""Replaces the end of a note that has grown. Callers hold a transaction."""

import json
import os
from typing import NamedTuple

from recall.parsing.records import Passage
from recall.store import documents, notes
from recall.store.database import AMONG, id_list
from recall.store.documents import Entry
from recall.store.index import Index, moment
from recall.store.notes import StoredPassage


class Growth(NamedTuple):
    note_id: int
    entry: Entry  # with the new passages only; its names and words are added to the note's
    replaced: list[int]  # passages
    redated: dict[int, Passage]


def outer_passages(
    index: Index, note_id: int, top: int, end: int
) -> tuple[list[StoredPassage], list[StoredPassage]]:
    ids = sorted(index.column("SELECT id FROM passages WHERE note_id = ?", (note_id,)))
    found = notes.passages(index, ids[:top] + ids[-end:])
    return [found[each] for each in ids[:top]], [found[each] for each in ids[-end:]]


def passages_dated(index: Index, note_id: int, date: str) -> list[int]:
    return index.column(
        "SELECT id FROM passages WHERE note_id = ? AND moment = ?", (note_id, moment(date, None))
    )


def grow(index: Index, growth: Growth) -> None:
    note_id, entry, replaced, redated = growth
    documents.remove_passages(index, f"p.id {AMONG}", id_list(replaced))
    documents.add_passages(index, {note_id: entry.passages})
    for passage_id, passage in redated.items():
        index.run("UPDATE contents SET date = ? WHERE id = ?", (passage.date, passage_id))
        index.run(
            "UPDATE passages SET moment = ? WHERE id = ?",
            (moment(passage.date, passage.time), passage_id),
        )

    totals = "SELECT count(*), min(moment), max(moment), max(last_moment) FROM passages WHERE note_id = ?1"
    index.run(
        f"UPDATE notes SET (passages, first_moment, moment, last_moment) = ({totals}) WHERE id = ?1",
        (note_id,),
    )
    length = index.value("SELECT sum(length) FROM passages WHERE note_id = ?", (note_id,))
    index.run("UPDATE passages SET note_length = ? WHERE note_id = ?", (length, note_id))

    known_words = index.value("SELECT words FROM note_details WHERE id = ?", (note_id,)).split()
    new_words = set(entry.words.split()).difference(known_words)
    documents.count_words(index, dict.fromkeys(new_words, 1))
    details = (json.dumps(entry.parsed.note[1:]), " ".join([*known_words, *new_words]), note_id)
    index.run("UPDATE note_details SET record = ?, words = ? WHERE id = ?", details)

    rows = documents.note_rows(note_id, entry)
    for table in ("facets", "mentions"):
        for row in rows[table]:
            index.run(
                f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES (?{', ?' * (len(row) - 1)})",
                [*row.values()],
            )
    state = (entry.state.stamp, entry.state.digest, os.fsencode(entry.parsed.note.path))
    index.run("UPDATE files SET stamp = ?, digest = ? WHERE path = ?", state)
