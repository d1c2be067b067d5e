"""Checks that the tables of an index agree with one another."""

import apsw

from recall.errors import DamagedIndexError, UnwritableIndexError
from recall.store.index import Index

_MUST_BE_ZERO = {
    "notes with no file record": "SELECT count(*) FROM notes WHERE id NOT IN (SELECT note_id FROM files)",
    "files with no note": "SELECT count(*) FROM files WHERE note_id NOT IN (SELECT id FROM notes JOIN note_details USING (id))",
    "notes with missing passages": "SELECT count(*) FROM notes n WHERE passages != (SELECT count(*) FROM passages WHERE note_id = n.id)",
    "passages with no note": "SELECT count(*) FROM passages WHERE note_id NOT IN (SELECT id FROM notes)",
    "passages with no text": "SELECT count(*) FROM passages WHERE id NOT IN (SELECT id FROM contents) OR text_id NOT IN (SELECT id FROM texts)",
    "passages with no keyword row": "SELECT count(*) FROM passages WHERE id NOT IN (SELECT id FROM fulltext_docsize)",
    "keyword rows with no passage": "SELECT count(*) FROM fulltext_docsize WHERE id NOT IN (SELECT id FROM passages)",
    "miscounted passages": "SELECT abs((SELECT count(*) FROM passages) - (SELECT coalesce(sum(passages), 0) FROM totals))",
    "orphan vectors": """SELECT count(*) FROM (SELECT id FROM vectors UNION SELECT id FROM signs UNION SELECT id FROM texts)
                         WHERE id NOT IN (SELECT text_id FROM passages) AND id NOT IN (SELECT id FROM released)""",
    "texts that are neither embedded nor pending": """SELECT count(*) FROM texts
        WHERE (id IN (SELECT id FROM vectors JOIN signs USING (id))) = (id IN (SELECT id FROM pending))""",
    "vector sizes beyond the first": "SELECT max(count(DISTINCT length(vector)) - 1, 0) FROM vectors",
}  # fmt: skip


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
        found += [f"{count:,} {what}" for what, sql in _MUST_BE_ZERO.items() if (count := index.value(sql))]
    try:
        # Worded as an insert, but it only compares the keyword index with the passages.
        index.run("INSERT INTO fulltext (fulltext, rank) VALUES ('integrity-check', 1)")
    except DamagedIndexError:
        found.append("the keyword index does not match the passages")
    except UnwritableIndexError:
        pass
    return found
