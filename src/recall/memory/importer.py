"""Imports the transcripts that have changed.

What was seen is only a cache: without it, the result is the same.
"""

import json
import os
import stat
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress

from recall.agents.install import installed
from recall.agents.transcripts import files_under
from recall.corpus import Corpus
from recall.index import recalls
from recall.index.sync import sync
from recall.index.workspace import Workspace
from recall.memory.archive import Archive, ImportReport
from recall.memory.folder import (
    MemoryFolder,
    UnwritableNoteError,
    has_content,
    read_note,
    without_digest,
)
from recall.reporting import Progress
from recall.results import FileWarning
from recall.system import files

# By transcript: its stamp, its notes, and the conversations skipped.
Seen = dict[str, tuple[str, list[str], int]]
_READERS_VERSION = 3  # raise it when the same transcript would give another note
_SAVE_SECONDS = 5
# Indexing is far slower than importing, so more than this is left to the next refresh.
_INDEXED_BYTES = 2_000_000
_INDEXED_BYTES_EACH = 100_000  # for each conversation


def import_and_index(
    workspace: Workspace, paths: Iterable[str], *, are_named: bool
) -> ImportReport:
    """Import, and make the new notes searchable by keyword."""
    folder = MemoryFolder(workspace.config)
    report = import_paths(folder, paths, workspace.progress, are_named=are_named)
    if changed := report.added + report.updated:
        max_bytes = _INDEXED_BYTES + changed * _INDEXED_BYTES_EACH

        def index_keywords(corpus: Corpus) -> None:
            recalls.maintain(corpus, is_thorough=False)
            sync(corpus, max_bytes=max_bytes)

        workspace.write(index_keywords)
    return report


def import_installed(workspace: Workspace) -> ImportReport:
    """Import the conversations of the agents that serve this corpus."""
    config = workspace.config
    folders = [folder for listed in installed(config).values() for folder in listed]
    try:
        return import_paths(
            MemoryFolder(config), filter(os.path.isdir, folders), workspace.progress
        )
    except UnwritableNoteError as error:  # the notes are to be indexed all the same
        return ImportReport(warnings=[FileWarning(str(config.memory), str(error))])


def import_paths(
    folder: MemoryFolder, paths: Iterable[str], progress: Progress, *, are_named: bool = False
) -> ImportReport:
    report = ImportReport()
    with folder.locked("import"):
        _remove_forgotten(folder)
        seen = _read_seen(folder)
        changed = []
        listed = (file for path in paths for file in files_under(path, are_named, report.warn))
        for file in dict.fromkeys(listed):
            try:
                status = os.stat(file)
            except OSError as error:
                report.warn(file, f"cannot be read ({error.strerror}); skipped.")
                continue
            stamp, notes, skipped = seen.get(file, ("", [], 0))
            if stamp == _stamp(status, folder) and all(
                has_content(f"{folder.path}/{note}") for note in notes
            ):
                report.unchanged += len(notes)
                report.skipped += skipped
            elif stat.S_ISREG(status.st_mode):
                changed.append((file, status))
        if changed:
            _import_changed(
                Archive(folder),
                sorted(changed, key=lambda each: -each[1].st_mtime),
                seen,
                report,
                progress,
            )
    return report


def _import_changed(
    archive: Archive,
    changed: list[tuple[str, os.stat_result]],
    seen: Seen,
    report: ImportReport,
    progress: Progress,
) -> None:
    saved = time.monotonic()
    with progress.task(
        "Importing", sum(status.st_size for _, status in changed), "bytes"
    ) as advance:
        for file, status in changed:
            skipped_before = report.skipped
            notes = archive.take_file(file, status.st_mtime, report)
            if notes is not None:
                seen[file] = (
                    _stamp(status, archive.folder),
                    notes,
                    report.skipped - skipped_before,
                )
            advance(status.st_size)
            if time.monotonic() - saved > _SAVE_SECONDS:
                _write_seen(archive.folder, seen)
                saved = time.monotonic()
    _write_seen(
        archive.folder, {file: entry for file, entry in seen.items() if os.path.exists(file)}
    )


def _remove_forgotten(folder: MemoryFolder) -> None:
    """Remove the forgotten conversations that a sync tool brought back, unless they were edited."""
    forgotten = folder.forgotten()
    if not forgotten:
        return
    notes_by_id = folder.notes_by_id()
    for note_id in notes_by_id.keys() & forgotten:
        for note in notes_by_id[note_id]:
            with suppress(OSError):
                if folder.holds(note) and without_digest(read_note(note)) is not None:
                    note.unlink()


def _stamp(status: os.stat_result, folder: MemoryFolder) -> str:
    """Describe a transcript and how it was read. When this changes, it is read again."""
    ignored = zlib.crc32(ascii(folder.ignored_projects).encode())
    return f"{_READERS_VERSION} {ignored} {status.st_size} {status.st_mtime_ns}"


def _read_seen(folder: MemoryFolder) -> Seen:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        listed = json.loads((folder.state_folder / "imported.json").read_bytes())
        return {
            file: (stamp, list(notes), int(skipped))
            for file, (stamp, notes, skipped) in listed.items()
        }
    return {}


def _write_seen(folder: MemoryFolder, seen: Seen) -> None:
    file = folder.state_folder / "imported.json"
    files.write_private_file(file, json.dumps(seen).encode(), file.with_suffix(".draft"))


def drop_from_seen(folder: MemoryFolder, notes: set[str]) -> None:
    """A note's name may say what it was about. The caller holds the import lock."""
    seen = _read_seen(folder)
    if seen:
        _write_seen(
            folder, {file: entry for file, entry in seen.items() if notes.isdisjoint(entry[1])}
        )
