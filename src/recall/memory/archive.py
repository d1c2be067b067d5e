"""Keeps one note for each conversation.

A note only ever grows at its end, so its lines and its vectors stay.
"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from recall import limits
from recall.agents.conversation import Conversation, Warn
from recall.agents.transcripts import conversations
from recall.errors import RecallError, UnusableFileError
from recall.memory import session_notes
from recall.memory.folder import MemoryFolder, digest, read_note, slug, without_digest
from recall.memory.projects import project_of
from recall.memory.session_notes import Block
from recall.parsing.inline import TOOL_CALL
from recall.results import FileWarning

_DISTINCTIVE = 60  # characters; a shorter message, such as "yes", may well be said again elsewhere


class TemporaryWarning(FileWarning):
    """A fault that ends by itself, when the agent has written on."""


@dataclass(kw_only=True)
class ImportReport:
    """Counts of conversations."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0  # forgotten, edited by the user, a subagent's, or with nothing said
    warnings: list[FileWarning] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"warnings": [warning._asdict() for warning in self.warnings]}


class Archive:
    def __init__(self, folder: MemoryFolder) -> None:
        self.folder = folder
        self._forgotten = folder.forgotten()
        self._notes = folder.notes_by_id()

    def take_file(self, file: str, modified: float, report: ImportReport) -> list[str] | None:
        """The notes that it has, inside the memory folder; None if it has to be tried again."""

        def warn(message: str, *, is_temporary: bool = False) -> None:
            kind = TemporaryWarning if is_temporary else FileWarning
            report.warnings.append(kind(file, message))

        notes = []
        try:
            for conversation in conversations(Path(file), warn):
                outcome, note = self._take(
                    conversation, file, datetime.fromtimestamp(modified), warn
                )
                setattr(report, outcome, getattr(report, outcome) + 1)
                if note:
                    notes.append(os.path.relpath(note, self.folder.path))
        except UnusableFileError as error:
            warn(str(error))
        except RecallError:
            raise
        except OSError as error:
            warn(f"cannot be read ({error.strerror or error}); skipped. Check its permissions.")
            return None
        # One file that trips a reader or a decompressor must not stop the rest.
        except Exception as error:
            warn(
                f"is damaged or of an unknown form ({type(error).__name__}); what could be read was imported."
            )
        return notes

    def _take(
        self, conversation: Conversation, file: str, modified: datetime, warn: Warn
    ) -> tuple[str, Path | None]:
        """The name of the count that it adds to, and its note."""
        note_id = digest(f"{conversation.agent} {conversation.key}")
        if note_id in self._forgotten:
            return "skipped", None
        outcomes = []
        first_note = None
        for number, blocks in enumerate(self._in_parts(conversation), 1):
            ending = f"-{note_id}.md" if number == 1 else f"-{note_id}-{number}.md"
            note = next(
                (path for path in self._notes.get(note_id, ()) if path.name.endswith(ending)), None
            )
            with self.folder.locked():
                if note and note.exists():
                    outcomes.append(self._extend(note, blocks, warn))
                else:
                    note = self._create(conversation, blocks, ending, file, modified)
                    self._notes.setdefault(note_id, []).insert(0, note)
                    outcomes.append("added" if number == 1 else "updated")
            first_note = first_note or note
        outcome = next(
            (each for each in ("added", "updated", "skipped", "unchanged") if each in outcomes),
            "skipped",
        )
        return outcome, None if outcome == "skipped" else first_note

    def _in_parts(self, conversation: Conversation) -> Iterator[list[Block]]:
        """Without what was forgotten, which a fork repeats."""
        part: list[Block] = []
        size = 0
        is_opening, is_fork = True, False
        for turn in conversation.turns:
            block = session_notes.message_block(turn, conversation.agent)
            if not block or (
                part and block.text == part[-1].text and block.text.startswith(TOOL_CALL)
            ):
                continue
            is_distinctive = is_opening or (
                len(block.text) >= _DISTINCTIVE and not block.text.startswith(TOOL_CALL)
            )
            if self._forgotten and is_distinctive and block.digest in self._forgotten:
                is_fork = True
                continue
            is_opening = False
            part.append(block)
            size += len(block.text.encode())
            if size >= limits.SESSION_NOTE_BYTES:
                yield part
                part, size = [], 0
        if is_fork:
            conversation.title = ""  # it would sum up what was forgotten
        if any(not block.text.startswith(TOOL_CALL) for block in part):
            yield part

    def _create(
        self,
        conversation: Conversation,
        blocks: list[Block],
        ending: str,
        file: str,
        modified: datetime,
    ) -> Path:
        started = next(
            (block.when for block in blocks if block.when and 1970 < block.when.year < 2200),
            modified,
        )
        title = session_notes.title_of(conversation, blocks)
        project = (
            slug(session_notes.cleaned(project_of(conversation.folder) or ""))
            if conversation.folder
            else ""
        )
        name = f"{started.date()}-{slug(title) or 'session'}{ending}"
        note = self.folder.path / "sessions" / (project or slug(conversation.agent)) / name
        self.folder.write(
            note,
            session_notes.appended(
                session_notes.heading(conversation, title, started, file), blocks
            ),
        )
        return note

    def _extend(self, note: Path, blocks: list[Block], warn: Warn) -> str:
        """A transcript may also shrink or branch.

        What the note holds stays, and what it lacks is added.
        """
        text = read_note(note)
        held = Counter(block.text for block in session_notes.blocks_in(text))
        new = []
        for block in blocks:
            held[block.text] -= 1
            if held[block.text] < 0:
                new.append(block)
        if not new:
            return "unchanged"
        as_written = without_digest(text)
        if as_written is None:
            warn(
                f"its note {note} has been edited, and was left as it is. Delete that note to import this anew."
            )
            return "skipped"
        self.folder.write(note, session_notes.appended(as_written, new))
        return "updated"
