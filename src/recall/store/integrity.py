"""Checks that the tables of an index agree with one another."""

import apsw

from recall.errors import DamagedIndexError, UnwritableIndexError
from recall.store.index import Index

# Each names rows that must not exist.
_STRAYS = {
    "notes with no file record": "notes WHERE id NOT IN (SELECT note_id FROM files)",
    "files with no note": "files WHERE note_id NOT IN (SELECT id FROM notes JOIN note_details USING (id))",
    "notes with missing passages": "notes n WHERE passages != (SELECT count(*) FROM passages WHERE note_id = n.id)",
    "passages with no note": "passages WHERE note_id NOT IN (SELECT id FROM notes)",
    "passages with no content": "passages WHERE id NOT IN (SELECT id FROM contents)",
    "passages with no text to embed": "passages WHERE text_id NOT IN (SELECT id FROM texts)",
    "passages with no keyword row": "passages WHERE id NOT IN (SELECT id FROM fulltext_docsize)",
    "keyword rows with no passage": "fulltext_docsize WHERE id NOT IN (SELECT id FROM passages)",
    "wrong totals": "(SELECT total(passages) AS n FROM totals) WHERE n != (SELECT count(*) FROM passages)",
    "orphan vectors": """(SELECT id FROM vectors UNION SELECT id FROM signs UNION SELECT id FROM texts)
        WHERE id NOT IN (SELECT text_id FROM passages) AND id NOT IN (SELECT id FROM released)""",
    "texts that are neither embedded nor pending": """texts
        WHERE (id IN (SELECT id FROM vectors JOIN signs USING (id))) = (id IN (SELECT id FROM pending))""",
    "vectors of another size": "vectors WHERE length(vector) != (SELECT length(vector) FROM vectors LIMIT 1)",
}


def sqlite_version() -> str:
    return apsw.sqlite_lib_version()


def has_fts5() -> bool:
    return "ENABLE_FTS5" in apsw.compile_options


def extension_version(index: Index) -> str:
    index.load_vector_extension()
    return str(index.value("SELECT vec_version()"))


def disagreements(index: Index) -> list[str]:
    with index.snapshot():
        found = [line for line in index.column("PRAGMA integrity_check(3)") if line != "ok"]
        counts = {what: index.value(f"SELECT count(*) FROM {rows}") for what, rows in _STRAYS.items()}
        found += [f"{count:,} {what}" for what, count in counts.items() if count]
    try:
        # Worded as an insert, but it only compares the keyword index with the passages.
        index.run("INSERT INTO fulltext (fulltext, rank) VALUES ('integrity-check', 1)")
    except DamagedIndexError:
        found.append("the keyword index does not match the passages")
    except UnwritableIndexError:
        pass
    return found
