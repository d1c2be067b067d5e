"""The layout of the index. A new one goes through every migration, so old and new cannot differ."""

from recall.store.database import Format

_FORMAT_1 = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Paths are blobs because a file name need not be UTF-8. A moment is a date and time as the number YYYYMMDDhhmmss.
CREATE TABLE files (
    path BLOB PRIMARY KEY, note_id INTEGER NOT NULL, source BLOB NOT NULL,
    stamp TEXT NOT NULL, digest BLOB NOT NULL, recipe TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE problems (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, message TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path BLOB NOT NULL, passages INTEGER NOT NULL,
    first_moment INTEGER NOT NULL, moment INTEGER NOT NULL, status TEXT NOT NULL, kind TEXT NOT NULL
);
CREATE INDEX retired_notes ON notes (status) WHERE status IN ('superseded', 'deprecated');
CREATE TABLE note_details (id INTEGER PRIMARY KEY, record TEXT NOT NULL, words TEXT NOT NULL);
CREATE TABLE facets (key TEXT, value TEXT, note_id INTEGER, PRIMARY KEY (key, value, note_id)) WITHOUT ROWID;
CREATE INDEX facets_by_note ON facets (note_id);
CREATE TABLE names (key TEXT, note_id INTEGER, how TEXT, name TEXT, PRIMARY KEY (key, note_id, how)) WITHOUT ROWID;
CREATE INDEX names_by_note ON names (note_id);
CREATE TABLE mentions (
    key TEXT, note_id INTEGER, how TEXT, name TEXT, PRIMARY KEY (key, note_id, how, name)
) WITHOUT ROWID;
CREATE INDEX mentions_by_note ON mentions (note_id);
CREATE INDEX successions ON mentions (how) WHERE how IN ('supersedes', 'superseded_by');

-- What ranking reads for thousands of passages is kept apart from what it reads for a few.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, note_id INTEGER NOT NULL, text_id INTEGER NOT NULL, moment INTEGER NOT NULL,
    length INTEGER NOT NULL, note_length INTEGER NOT NULL
);
CREATE INDEX passages_by_note ON passages (note_id, text_id, moment);
CREATE INDEX passages_by_text ON passages (text_id);
CREATE TABLE contents (
    id INTEGER PRIMARY KEY, line INTEGER NOT NULL, section TEXT NOT NULL, date TEXT NOT NULL, time TEXT,
    date_source TEXT NOT NULL, is_properties INTEGER NOT NULL, language TEXT NOT NULL,
    text TEXT NOT NULL, head TEXT NOT NULL, body TEXT NOT NULL
);
-- head and body hold terms that are already analyzed, so the tokenizer only splits at spaces.
CREATE VIRTUAL TABLE fulltext USING fts5 (
    head, body, content = contents, content_rowid = id, tokenize = "ascii tokenchars '-._+#'"
);
CREATE VIRTUAL TABLE occurrences USING fts5vocab (fulltext, instance);
CREATE TABLE words (word TEXT PRIMARY KEY, notes INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE totals (language TEXT PRIMARY KEY, passages INTEGER NOT NULL, length INTEGER NOT NULL) WITHOUT ROWID;

-- One row for each distinct text to embed. It is either pending or has a vector and its signs.
CREATE TABLE texts (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE, size INTEGER NOT NULL);
CREATE TABLE pending (id INTEGER PRIMARY KEY, moment INTEGER NOT NULL);
CREATE INDEX pending_by_moment ON pending (moment);
CREATE TABLE vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE signs (id INTEGER PRIMARY KEY, bits BLOB NOT NULL);
-- Texts that lost a passage. They are swept after the run, by when a moved note has claimed its own again.
CREATE TABLE released (id INTEGER PRIMARY KEY)
"""

_TO_FORMAT_2 = """
-- The end of a week, a month or a quarter; NULL for what dates from one day.
ALTER TABLE notes ADD COLUMN last_moment INTEGER;
ALTER TABLE passages ADD COLUMN last_moment INTEGER;
ALTER TABLE contents ADD COLUMN date_end TEXT;

DROP INDEX successions;
CREATE INDEX successions ON mentions (how) WHERE how IN ('supersedes', 'superseded_by', 'amends', 'amended_by');

-- Of the vector and its signs, by which `doctor` notices flipped bytes; NULL for those of format 1.
ALTER TABLE vectors ADD COLUMN checksum INTEGER;

-- Beside a multilingual model's vectors, the English passages may have the English model's.
CREATE TABLE english_pending (id INTEGER PRIMARY KEY, moment INTEGER NOT NULL);
CREATE INDEX english_pending_by_moment ON english_pending (moment);
CREATE TABLE english_vectors (id INTEGER PRIMARY KEY, vector BLOB NOT NULL, checksum INTEGER);
CREATE TABLE english_signs (id INTEGER PRIMARY KEY, bits BLOB NOT NULL)
"""

_TO_FORMAT_3 = """
ALTER TABLE contents ADD COLUMN role TEXT NOT NULL DEFAULT '';

-- The decisions and tasks that notes mark. The line counts from 0 at the top of the passage.
CREATE TABLE marked (
    passage_id INTEGER NOT NULL, line INTEGER NOT NULL, list TEXT NOT NULL, text TEXT NOT NULL,
    context TEXT NOT NULL, owner TEXT, due TEXT
);
CREATE INDEX marked_by_passage ON marked (passage_id);

-- The text of a PDF or Word file, which is slow to extract.
CREATE TABLE extracted (id INTEGER PRIMARY KEY, text TEXT NOT NULL)
"""

INDEX_FORMAT = Format(
    application_id=int.from_bytes(b"rcli", "big"),
    version=3,
    schema=f"{_FORMAT_1}; {_TO_FORMAT_2}; {_TO_FORMAT_3}",
    migrations={1: _TO_FORMAT_2, 2: _TO_FORMAT_3},
)
