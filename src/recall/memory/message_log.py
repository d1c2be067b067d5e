"""Digests of the messages that were imported from a conversation.

They tell what a note held before the user edited it. A line has a message's digest, and its digest
with the conversation's start.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from recall.memory.folder import MemoryFolder
from recall.memory.forgotten import digest_with_start
from recall.memory.session_notes import Block
from recall.system.files import make_private_folder


class MessageLog:
    def __init__(self, folder: MemoryFolder, note_id: str) -> None:
        self._file = folder.state_folder / "messages" / note_id
        self._lines: list[tuple[str, str]] = []
        self._new: list[str] = []
        with suppress(OSError):
            pairs = map(str.split, self._file.read_text(errors="replace").splitlines())
            self._lines = [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]

    def counts(self) -> Counter[str]:
        return Counter(plain for plain, _ in self._lines)

    def digests_with_start(self) -> list[str]:
        return [with_start for _, with_start in self._lines]

    def noting(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Pass the messages on, and note those that the log lacks."""
        logged = self.counts()
        start: datetime | None = None
        for block in blocks:
            start = start or block.plausible_time
            logged[block.digest] -= 1
            if logged[block.digest] < 0:
                with_start = digest_with_start(block, start) if start else block.digest
                self._new.append(f"{block.digest} {with_start}\n")
            yield block

    def save(self) -> None:
        """Append what was noted. The notes are written first, so the log is never ahead of them."""
        if self._new:
            make_private_folder(self._file.parent)
            with open(
                os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600), "w"
            ) as file:
                file.writelines(self._new)

    def remove(self) -> None:
        self._file.unlink(missing_ok=True)
