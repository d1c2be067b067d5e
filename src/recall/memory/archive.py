"""Keeps a note for each conversation, which only grows at its end.

Once a note is full, or the user has edited it, the conversation goes on in a further one.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from recall import limits
from recall.agents.conversation import Conversation
from recall.agents.transcripts import conversations
from recall.errors import UnusableFileError
from recall.memory import forgotten, session_notes
from recall.memory.folder import (
    MemoryFolder,
    UnwritableNoteError,
    digest,
    has_content,
    read_note,
    slug,
    without_digest,
)
from recall.memory.held import HeldMessages
from recall.memory.message_log import MessageLog
from recall.memory.projects import is_ignored, project_of
from recall.memory.session_notes import Block
from recall.results import FileWarning


class TemporaryWarning(FileWarning):
    """A fault that ends by itself, when the agent has written on."""


@dataclass(kw_only=True)
class ImportReport:
    """Counts of conversations."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0  # forgotten, a subagent's, or with nothing said
    warnings: list[FileWarning] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"warnings": [warning._asdict() for warning in self.warnings]}


class Archive:
    def __init__(self, folder: MemoryFolder) -> None:
        self.folder = folder
        self._forgotten = folder.forgotten()
        self._notes = folder.notes_by_id()

    def take_file(self, file: str, modified: float, report: ImportReport) -> list[str] | None:
        """Import a file. Returns its notes, or None if it has to be tried again."""

        def warn(message: str, *, is_temporary: bool = False) -> None:
            kind = TemporaryWarning if is_temporary else FileWarning
            report.warnings.append(kind(file, message))

        notes: list[str] = []
        is_done = True
        try:
            for conversation in conversations(Path(file), warn):
                try:
                    outcome, its_notes = self._take(conversation, file, modified)
                except UnwritableNoteError as error:
                    warn(f"was not imported, and will be tried again. {error}")
                    is_done = False
                    continue
                setattr(report, outcome, getattr(report, outcome) + 1)
                notes += [os.path.relpath(note, self.folder.path) for note in its_notes[:1]]
        except UnusableFileError as error:
            warn(str(error))
        except MemoryError:
            warn("took more memory than there is, and will be tried again. Close other programs.")
            return None
        except OSError as error:
            warn(f"cannot be read ({error.strerror or error}); skipped. Check its permissions.")
            return None
        except Exception as error:  # one file that trips a reader must not stop the rest
            kind = type(error).__name__
            warn(f"is damaged or of an unknown form ({kind}); what could be read was imported.")
        return notes if is_done else None

    def _take(
        self, conversation: Conversation, file: str, modified: float
    ) -> tuple[str, list[Path]]:
        """Add what a conversation's notes lack. Returns the count that it adds to, and its notes."""
        note_id = digest(f"{conversation.agent} {conversation.key}")
        if note_id in self._forgotten:
            return "skipped", []
        listed = self._notes.get(note_id, [])
        notes = sorted(filter(has_content, listed), key=_part_number)
        self._notes[note_id] = notes
        outcome = "unchanged" if notes else "skipped"
        log = MessageLog(self.folder, note_id)
        held = HeldMessages(notes, log.counts())
        for blocks in held.new_among(log.noting(self._blocks(conversation))):
            if is_ignored(conversation.folder, self.folder.ignored_projects):
                return "skipped", []
            if not notes and all(block.is_call for block in blocks):
                continue
            if outcome != "added":
                outcome = "updated" if notes else "added"
            with self.folder.locked():
                if not (notes and self._extend(notes[-1], blocks)):
                    notes.append(self._create(conversation, blocks, note_id, file, modified))
        whole = held.replacement()
        if whole and not is_ignored(conversation.folder, self.folder.ignored_projects):
            outcome = "updated"
            with self.folder.locked():
                self._rewrite(notes[0], whole)
        if notes and not is_ignored(conversation.folder, self.folder.ignored_projects):
            with self.folder.locked():
                log.save()
        return outcome, notes

    def _blocks(self, conversation: Conversation) -> Iterator[Block]:
        """Yield a conversation's messages, without the forgotten ones that a fork repeats."""
        every = (
            session_notes.message_block(turn, conversation.agent) for turn in conversation.turns
        )
        previous = None
        is_fork = False
        for block, is_forgotten in forgotten.marked(filter(None, every), self._forgotten):
            is_fork |= is_forgotten
            if not is_forgotten and not (block.is_call and block.text == previous):
                previous = block.text
                yield block
        if is_fork:
            conversation.title = ""  # it would sum up what was forgotten

    def _create(
        self,
        conversation: Conversation,
        blocks: list[Block],
        note_id: str,
        file: str,
        modified: float,
    ) -> Path:
        times = filter(None, (block.plausible_time for block in blocks))
        started = next(times, datetime.fromtimestamp(modified))
        title = session_notes.title_of(conversation, blocks)
        project = project_of(conversation.folder) if conversation.folder else None
        directory = slug(session_notes.cleaned(project or "")) or slug(conversation.agent)
        number = max(map(_part_number, self._notes[note_id]), default=0) + 1
        part = f"-{number}" if number > 1 else ""
        name = f"{started.date()}-{slug(title) or 'session'}-{note_id}{part}.md"
        note = self.folder.path / "sessions" / directory / name
        heading = session_notes.heading(conversation, title, started, file, note_id)
        self.folder.write(note, session_notes.appended(heading, blocks))
        return note

    def _extend(self, note: Path, blocks: list[Block]) -> bool:
        """Append to a note, unless it is full or the user has edited it."""
        as_written = without_digest(read_note(note))
        if as_written is None or note.stat().st_size >= limits.SESSION_NOTE_BYTES:
            return False
        self.folder.write(note, session_notes.appended(as_written, blocks))
        return True

    def _rewrite(self, note: Path, blocks: list[Block]) -> None:
        as_written = without_digest(read_note(note))
        if as_written is not None:
            heading = session_notes.heading_in(as_written)
            self.folder.write(note, session_notes.appended(heading, blocks))


def _part_number(note: Path) -> int:
    numbered = re.search(r"-[0-9a-f]{12}-(\d+)\b", note.name)
    return int(numbered[1]) if numbered else 1
