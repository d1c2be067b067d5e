"""Keeps a note for each conversation, which only grows at its end.

Once a note is full, or the user has edited it, the conversation goes on in a further one.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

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
    properties_of,
    read_note,
    slug,
    without_digest,
)
from recall.memory.held import HeldMessages
from recall.memory.message_log import MessageLog
from recall.memory.session_notes import Block, Heading
from recall.reporting import counted
from recall.results import FileWarning
from recall.sources.projects import is_ignored, project_of
from recall.system.escaping import printable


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

    def warn(self, path: str, message: str) -> None:
        self.warnings.append(FileWarning(path, message))

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"warnings": [warning._asdict() for warning in self.warnings]}


class _Source(NamedTuple):
    file: str
    modified: float
    note_id: str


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
        unknown: Counter[str] = Counter()
        try:
            for conversation in conversations(Path(file), warn):
                try:
                    outcome, its_notes = self._take(conversation, file, modified)
                except UnwritableNoteError as error:
                    warn(f"was not imported, and will be tried again. {error}")
                    is_done = False
                    continue
                unknown += conversation.unknown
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
        if unknown:
            kinds = ", ".join(printable(kind[:40]) for kind, _ in unknown.most_common(3))
            warn(
                f"holds {counted(unknown.total(), 'record')} of a kind that recall cannot read "
                f"({kinds}); the rest was imported. Keep the file, and update recall."
            )
        return notes if is_done else None

    def _take(
        self, conversation: Conversation, file: str, modified: float
    ) -> tuple[str, list[Path]]:
        """Add what a conversation's notes lack. Returns the count that it adds to, and its notes."""
        note_id = digest(f"{conversation.agent} {conversation.key}")
        if note_id in self._forgotten:
            return "skipped", []
        source = _Source(file, modified, note_id)
        listed = self._notes.get(note_id, [])
        notes = sorted(filter(has_content, listed), key=_part_number)
        self._notes[note_id] = notes
        outcome = "unchanged" if notes else "skipped"
        log = MessageLog(self.folder, note_id)
        held = HeldMessages(notes, log.counts())
        for blocks in held.new_among(log.noting(self._blocks(conversation))):
            if is_ignored(conversation.folder, self.folder.ignored_projects):
                return "skipped", []
            if not notes and all(block.is_call or block.is_rewind for block in blocks):
                continue
            if outcome != "added":
                outcome = "updated" if notes else "added"
            with self.folder.locked():
                if not (notes and self._extend(notes[-1], blocks)):
                    notes.append(self._create(conversation, blocks, source))
        whole = held.replacement()
        if whole and not is_ignored(conversation.folder, self.folder.ignored_projects):
            outcome = "updated"
            with self.folder.locked():
                self._rewrite(notes[0], conversation, whole, source)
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

    def _create(self, conversation: Conversation, blocks: list[Block], source: _Source) -> Path:
        heading = _heading(conversation, blocks, source)
        project = session_notes.cleaned(heading.project.name or "")
        directory = self.folder.path / "sessions" / (slug(project) or slug(conversation.agent))
        stem = _stem(heading)
        if namesake := self._namesakes.get(directory / stem):
            heading = _apart_from(namesake, heading, conversation, blocks)
        number = max(map(_part_number, self._notes[source.note_id]), default=0) + 1
        part = f"-{number}" if number > 1 else ""
        note = directory / f"{_stem(heading)}-{source.note_id}{part}.md"
        self.folder.write(note, session_notes.appended(heading.text(conversation), blocks))
        self._namesakes.setdefault(directory / stem, note)
        return note

    @cached_property
    def _namesakes(self) -> dict[Path, Path]:
        """A note for each folder, date and title."""
        return {
            note.parent / note.name.partition(f"-{note_id}")[0]: note
            for note_id, notes in self._notes.items()
            for note in notes[:1]
        }

    def _extend(self, note: Path, blocks: list[Block]) -> bool:
        """Append to a note, unless it is full or the user has edited it."""
        as_written = without_digest(read_note(note))
        if as_written is None or note.stat().st_size >= limits.SESSION_NOTE_BYTES:
            return False
        self.folder.write(note, session_notes.appended(as_written, blocks))
        return True

    def _rewrite(
        self, note: Path, conversation: Conversation, blocks: list[Block], source: _Source
    ) -> None:
        as_written = without_digest(read_note(note))
        if as_written is None:
            return
        top = session_notes.heading_in(as_written)
        if session_notes.is_of_first_form(as_written):
            heading = _heading(conversation, blocks, source)
            # The folder that named the project may be gone by now.
            properties = properties_of(as_written)
            name = properties.first("project") or heading.project.name
            top = heading._replace(project=heading.project._replace(name=name)).text(conversation)
            if summary := properties.first("summary"):
                top = session_notes.with_summary(top, properties.first("title") or "", summary)
        self.folder.write(note, session_notes.appended(top, blocks))


def _heading(conversation: Conversation, blocks: list[Block], source: _Source) -> Heading:
    times = filter(None, (block.plausible_time for block in blocks))
    return Heading(
        title=session_notes.title_of(conversation, blocks),
        started=next(times, datetime.fromtimestamp(source.modified)),
        project=project_of(conversation.folder, conversation.origin),
        source=source.file,
        note_id=source.note_id,
    )


def _stem(heading: Heading) -> str:
    return f"{heading.started.date()}-{slug(heading.title) or 'session'}"


def _apart_from(
    other: Path, heading: Heading, conversation: Conversation, blocks: list[Block]
) -> Heading:
    """Name a fork by its own first prompt, and not by the one that it shares with that note."""
    text = read_note(other) if has_content(other) else ""
    if heading.started.isoformat(timespec="seconds") not in session_notes.heading_in(text):
        return heading
    shared = {block.digest for block in session_notes.blocks_in(text)}
    own = [block for block in blocks if block.is_prompt and block.digest not in shared]
    return heading._replace(title=session_notes.title_of(conversation, own)) if own else heading


def _part_number(note: Path) -> int:
    numbered = re.search(r"-[0-9a-f]{12}-(\d+)\b", note.name)
    return int(numbered[1]) if numbered else 1
