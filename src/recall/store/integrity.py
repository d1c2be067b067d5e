"""Checks that the tables of an index agree with one another."""

from collections import Counter, defaultdict

import apsw

from recall.errors import DamagedIndexError, UnwritableIndexError
from recall.store.documents import Entry, note_rows, passage_rows
from recall.store.index import Index
from recall.store.vectors import checksum

# Each names rows that must not exist.
_BAD_ROWS = {
    "notes with no file record": "notes WHERE id NOT IN (SELECT note_id FROM files)",
    "files with no note": "files WHERE note_id NOT IN (SELECT id FROM notes JOIN note_details USING (id))",
    "notes with missing passages": "notes n WHERE passages != (SELECT count(*) FROM passages WHERE note_id = n.id)",
    "passages with no note": "passages WHERE note_id NOT IN (SELECT id FROM notes)",
    "passages with no content": "passages WHERE id NOT IN (SELECT id FROM contents)",
    "passages with no text to embed": "passages WHERE text_id AND text_id NOT IN (SELECT id FROM texts)",
    "passages with no keyword row": "passages WHERE id NOT IN (SELECT id FROM fulltext_docsize)",
    "keyword rows with no passage": "fulltext_docsize WHERE id NOT IN (SELECT id FROM passages)",
    "wrong totals": "(SELECT total(passages) AS n FROM totals) WHERE n != (SELECT count(*) FROM passages)",
    "orphan vectors": """(SELECT id FROM vectors UNION SELECT id FROM signs UNION SELECT id FROM texts)
        WHERE id NOT IN (SELECT text_id FROM passages) AND id NOT IN (SELECT id FROM released)""",
    "texts that are neither embedded nor pending": """texts
        WHERE (id IN (SELECT id FROM vectors JOIN signs USING (id))) = (id IN (SELECT id FROM pending))""",
    "wrong lengths": "(SELECT total(length) AS n FROM totals) WHERE n != (SELECT total(length) FROM passages)",
    "altered vectors": "vectors JOIN signs USING (id) WHERE checksum != vector_checksum(vector, bits)",
    "altered English vectors": """english_vectors JOIN english_signs USING (id)
        WHERE checksum != vector_checksum(vector, bits)""",
    "vectors of another size": "vectors WHERE length(vector) != (SELECT length(vector) FROM vectors LIMIT 1)",
}


def sqlite_version() -> str:
    return apsw.sqlite_lib_version()


def has_fts5() -> bool:
    return "ENABLE_FTS5" in apsw.compile_options


def extension_version(index: Index) -> str:
    index.load_vector_extension()
    return str(index.value("SELECT vec_version()"))


def inconsistencies(index: Index) -> list[str]:
    index.define(
        "vector_checksum", lambda *blobs: checksum(*blobs) if {*map(type, blobs)} == {bytes} else -1
    )
    with index.snapshot():
        found = [line for line in index.column("PRAGMA integrity_check(3)") if line != "ok"]
        counts = {
            what: index.value(f"SELECT count(*) FROM {rows}") for what, rows in _BAD_ROWS.items()
        }
        found += [f"{count:,} {what}" for what, count in counts.items() if count]
        spelled = Counter(
            word
            for words in index.column("SELECT words FROM note_details")
            for word in str(words).split()
        )
        if spelled != dict(index.run("SELECT word, notes FROM words")):
            found.append("the spelling list does not match the notes")
    try:
        # Worded as an insert, but it only compares the keyword index with the passages.
        index.run("INSERT INTO fulltext (fulltext, rank) VALUES ('integrity-check', 1)")
    except DamagedIndexError:
        found.append("the keyword index does not match the passages")
    except UnwritableIndexError:
        pass
    return found


def holds(index: Index, note_id: int, entry: Entry) -> bool:
    """Whether the note's rows are what the entry would write."""
    ids = sorted(index.column("SELECT id FROM passages WHERE note_id = ?", (note_id,)))
    texts = "SELECT digest, t.id FROM passages p JOIN texts t ON t.id = p.text_id WHERE note_id = ?"
    text_ids: dict[bytes, int] = defaultdict(int, index.run(texts, (note_id,)))
    if len(ids) != len(entry.passages):
        return False

    expected = note_rows(note_id, entry) | passage_rows(note_id, entry.passages, ids, text_ids)
    del expected["files"]
    for table, rows in expected.items():
        owner = "note_id = ?" if "note_id" in rows[0] else "id = ?"
        if table == "contents":
            owner = "id IN (SELECT id FROM passages WHERE note_id = ?)"
        if table == "marked":
            owner = "passage_id IN (SELECT id FROM passages WHERE note_id = ?)"
        # The order of the words varies; the spelling list checks them.
        columns = [column for column in rows[0] if column != "words"]
        stored = index.run(f"SELECT {', '.join(columns)} FROM {table} WHERE {owner}", (note_id,))
        if set(stored) != {tuple(row[column] for column in columns) for row in rows}:
            return False
    return True
