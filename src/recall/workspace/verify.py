"""SQLite cannot see a flipped byte inside a value. The notes can: each is read again and compared with its rows."""

from contextlib import suppress
from datetime import datetime

from recall.config import Config
from recall.errors import UnusableFileError
from recall.formats import NoteFile, format_of
from recall.ingest import sync
from recall.ingest.plan import source_recipe
from recall.ingest.prepare import prepare
from recall.sources.files import content_digest, read_bytes, to_text
from recall.store import documents, integrity, notes
from recall.store.index import Index


def altered_notes(index: Index, config: Config) -> list[str]:
    """Of those whose files are as they were indexed."""
    sources = {source_recipe(sync.recipe(config), source): source for source in config.sources}
    altered = []
    for path, state in documents.file_states(index).items():
        note_id = notes.by_path(index, path)
        with suppress(OSError, UnusableFileError):
            data, status = read_bytes(path)
            if note_id and state.recipe in sources and content_digest(data) == state.digest:
                file = NoteFile(
                    path, sources[state.recipe], to_text(data, config.redact), status.st_mtime, masks=config.redact
                )
                parsed = format_of(path).parse_note(_dated_as_indexed(file, index, note_id), config.date_order)
                if not integrity.holds(index, note_id, prepare(parsed, state, config.language)):
                    altered.append(path)
    return altered


def _dated_as_indexed(file: NoteFile, index: Index, note_id: int) -> NoteFile:
    """A later commit, or another time zone, is no damage."""
    with suppress(LookupError, TypeError, ValueError):
        note = notes.notes(index, [note_id])[note_id]
        when = f"{note.date}T{note.time}"
        if note.date_source == "git":
            return file._replace(committed=when)
        if note.date_source == "mtime":
            return file._replace(mtime=datetime.fromisoformat(when).timestamp())
    return file
