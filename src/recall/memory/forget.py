"""Removes a note that recall wrote, for good."""

import os
from contextlib import suppress
from pathlib import Path

from recall.errors import UsageError
from recall.index import sync
from recall.index.workspace import Workspace
from recall.memory.folder import MemoryFolder, id_in_name, is_ours, read_note
from recall.memory.importer import drop_from_seen
from recall.memory.session_notes import blocks_in


def forget(workspace: Workspace, folder: MemoryFolder, path: str) -> list[str]:
    """The notes that went: a very long conversation has several. Each step can be repeated after a crash."""
    note = Path(path)
    if not _is_own_note(folder, note):
        raise UsageError(
            f"recall did not write {path}, and never removes such a note. To hide it, add it to `exclude`."
        )
    with folder.locked("import"), folder.locked():
        notes = [note]
        mark = id_in_name(note.name)
        if "\nsource_jsonl: " in read_note(note).partition("\n---")[0]:
            notes += [
                each for each in folder.notes_by_id().get(mark or "", ()) if each != note and _is_own_note(folder, each)
            ]
            # Digests of the messages tell a fork of the conversation, and do not say what it held.
            messages = (block.digest for each in notes for block in blocks_in(read_note(each)))
            folder.add_forgotten([*filter(None, [mark]), *messages])
        paths = list(map(str, notes))
        drop_from_seen(folder, {os.path.relpath(each, folder.path) for each in notes})
        with workspace.open(may_write=True) as index:
            sync.purge(index, paths)
            for each in notes:
                each.unlink()
            sync.purge(index, paths)  # another process may have read them again meanwhile
    workspace.ingest(with_vectors=False)
    return paths


def _is_own_note(folder: MemoryFolder, note: Path) -> bool:
    with suppress(OSError):
        return folder.holds(note) and id_in_name(note.name) is not None and is_ours(read_note(note))
    return False
