"""Removes a note that recall wrote, for good."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recall.corpus import Corpus
from recall.errors import UsageError
from recall.index import sync
from recall.index.workspace import Access, Budget, Workspace
from recall.memory import forgotten
from recall.memory.folder import (
    MemoryFolder,
    frontmatter,
    id_of,
    is_ours,
    read_note,
    without_digest,
)
from recall.memory.importer import drop_from_seen
from recall.memory.message_log import MessageLog
from recall.notes.resolve import required_note
from recall.results import Notice, Results
from recall.store.notes import paths_in_order


def forget(workspace: Workspace, ref: str) -> Results[str]:
    """Remove a note, and return the files that went. Each step can be repeated after a crash."""
    folder = MemoryFolder(workspace.config)
    note = _find(workspace, folder, ref)
    if not _is_own_note(folder, note):
        advice = "To hide it, add it to `exclude`."
        raise UsageError(f"recall did not write {note}, and never removes such a note. {advice}")
    with folder.locked("import"), folder.locked():
        is_session = "\nsource_jsonl: " in read_note(note).partition("\n---")[0]
        notes = _forget_session(folder, note) if is_session else [note]
        forks = list(_forks(folder, notes)) if is_session else []
        paths = [str(each) for each in notes]
        drop_from_seen(folder, {os.path.relpath(each, folder.path) for each in notes})
        _drop_from_successors(folder, notes)
        workspace.write(lambda corpus: sync.purge(corpus.index, paths))
        for each in notes:
            each.unlink()
        # Another process may have read them again meanwhile.
        workspace.write(lambda corpus: sync.purge(corpus.index, paths))
    workspace.ingest(Budget(embed_seconds=0))
    # An index that was found damaged on the way is set aside with the text in it.
    Path(f"{workspace.config.index_path}.damaged").unlink(missing_ok=True)
    return Results(paths, forks)


def _find(workspace: Workspace, folder: MemoryFolder, ref: str) -> Path:
    """Find a note by its path, which serves for an excluded one too, or else through the index."""
    with suppress(ValueError):
        path = Path(os.path.abspath(os.path.expanduser(ref)))
        if path.is_relative_to(folder.path) and _is_own_note(folder, path):
            return path

    def look_up(corpus: Corpus) -> Path:
        return Path(paths_in_order(corpus.index, [required_note(corpus, ref)])[0])

    return workspace.read(look_up, Access(refresh=True))


def _forget_session(folder: MemoryFolder, note: Path) -> list[Path]:
    """Bar a conversation from later imports, and list its notes: it may have several.

    One that the user both renamed and edited may be a copy that became their own, and stays.
    """
    note_id = id_of(note) or ""
    notes = [note]
    for other in folder.notes_by_id().get(note_id, []):
        if other == note or not _is_own_note(folder, other):
            continue
        if note_id in other.name or without_digest(read_note(other)) is not None:
            notes.append(other)
    log = MessageLog(folder, note_id)
    messages = [message for each in notes for message in forgotten.digests_of(read_note(each))]
    folder.add_forgotten([note_id, *messages, *log.digests_with_start()])
    if note_id:
        log.remove()
    return notes


def _forks(folder: MemoryFolder, gone: list[Path]) -> Iterator[Notice]:
    """Name the other notes that hold its messages. They stay, since either may be the original."""
    texts = [read_note(note) for note in gone]
    messages = {message for text in texts for message in forgotten.digests_of(text)}
    days = tuple(day for text in texts for day in re.findall(r"(?m)^date: (.*)", text)[:1])
    for note in (each for notes in folder.notes_by_id().values() for each in notes):
        is_of_another_day = note.name[:4].isdigit() and not note.name.startswith(days)
        if note in gone or is_of_another_day or not _is_own_note(folder, note):
            continue
        is_its_copy = id_of(note) == id_of(gone[0])
        if is_its_copy or messages.intersection(forgotten.digests_of(read_note(note))[:1]):
            yield Notice(
                "fork", f"{note} shares messages with it. Forget that too, to remove them."
            )


def _drop_from_successors(folder: MemoryFolder, gone: list[Path]) -> None:
    """Take the notes out of the `supersedes` that recall wrote: a name can spell out a fact."""
    names = {note.name for note in gone}
    for note in (each for notes in folder.notes_by_id().values() for each in notes):
        if note.is_relative_to(folder.path / "sessions") or not _is_own_note(folder, note):
            continue
        head, rule, body = (without_digest(read_note(note)) or "").partition("\n---\n")
        line = re.search(r"\nsupersedes: (\[.*\])", head)
        targets = json.loads(line[1]) if line else []
        kept = [target for target in targets if os.path.basename(target) not in names]
        if line and kept != targets:
            new_line = f"\n{frontmatter({'supersedes': kept})}".removesuffix("\n")
            folder.write(note, head.replace(line[0], new_line) + rule + body)


def _is_own_note(folder: MemoryFolder, note: Path) -> bool:
    with suppress(OSError):
        if folder.holds(note) and note.is_file():
            text = read_note(note)
            # A note of the user's that began as a copy has the digest, but no id and other words.
            return is_ours(text) and (id_of(note) is not None or without_digest(text) is not None)
    return False
