"""Removes a note that recall wrote, for good."""

import os
from contextlib import suppress
from pathlib import Path

from recall.corpus import Corpus
from recall.errors import UsageError
from recall.index import sync
from recall.index.workspace import Access, Budget, Workspace, open_index
from recall.memory.folder import MemoryFolder, id_in_name, is_ours, read_note
from recall.memory.importer import drop_from_seen
from recall.memory.session_notes import blocks_in
from recall.notes.resolve import required_note
from recall.store.notes import paths_in_order


def forget(workspace: Workspace, ref: str) -> list[str]:
    """Remove a note, and return the files that went. Each step can be repeated after a crash."""
    folder = MemoryFolder(workspace.config)

    def look_up(corpus: Corpus) -> Path:
        return Path(paths_in_order(corpus.index, [required_note(corpus, ref)])[0])

    note = workspace.read(look_up, Access(refresh=True))
    if not _is_own_note(folder, note):
        advice = "To hide it, add it to `exclude`."
        raise UsageError(f"recall did not write {note}, and never removes such a note. {advice}")
    with folder.locked("import"), folder.locked():
        is_session = "\nsource_jsonl: " in read_note(note).partition("\n---")[0]
        notes = _forget_session(folder, note) if is_session else [note]
        paths = [str(each) for each in notes]
        drop_from_seen(folder, {os.path.relpath(each, folder.path) for each in notes})
        with open_index(workspace.config, may_write=True) as index:
            sync.purge(index, paths)
            for each in notes:
                each.unlink()
            sync.purge(index, paths)  # another process may have read them again meanwhile
    workspace.ingest(Budget(embed_seconds=0))
    return paths


def _forget_session(folder: MemoryFolder, note: Path) -> list[Path]:
    """Bar a conversation from later imports, and list its notes: a very long one has several."""
    note_id = id_in_name(note.name) or ""
    with_same_id = folder.notes_by_id().get(note_id, [])
    notes = [note, *(each for each in with_same_id if each != note and _is_own_note(folder, each))]
    # Digests of the messages tell a fork of the conversation, and do not say what it held.
    messages = [block.digest for each in notes for block in blocks_in(read_note(each))]
    folder.add_forgotten([note_id, *messages])
    return notes


def _is_own_note(folder: MemoryFolder, note: Path) -> bool:
    with suppress(OSError):
        return folder.holds(note) and id_in_name(note.name) is not None and is_ours(read_note(note))
    return False
