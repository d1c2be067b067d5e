"""A hook's slow part, which runs in a process of its own: import a transcript, then ingest."""

import os
import time
from contextlib import suppress
from pathlib import Path

from recall import limits
from recall.index.workspace import Budget, Workspace
from recall.memory.archive import TemporaryWarning
from recall.memory.distill import Distiller
from recall.memory.folder import MemoryFolder, digest
from recall.memory.importer import import_paths
from recall.results import NO_FILTERS
from recall.system.files import file_lock, make_private_folder, write_private_file
from recall.text.dates import today

_LAG_SECONDS = 1.0  # a reply may reach the transcript after the event
_KEYWORDS = Budget(download_bytes=0, embed_seconds=0)
_VECTORS = Budget(download_bytes=0, embed_seconds=1800)


def capture(workspace: Workspace, transcript: str, *, has_ended: bool) -> list[str]:
    """Import, ingest and perhaps distil, and return what went wrong.

    Of many events for one transcript, one works and one waits.
    """
    home = workspace.config.home
    make_private_folder(home)
    waiting_lock = home / f".capture-{digest(f'{transcript} {has_ended}')}"
    with file_lock(waiting_lock, timeout=0) as is_next:
        if not is_next:
            return []
        if transcript:
            time.sleep(_LAG_SECONDS)
        with file_lock(home / ".capture"):
            waiting_lock.unlink(missing_ok=True)  # from here on, a later event has more to read
            failures = _import(workspace, transcript)
            workspace.ingest(_KEYWORDS)
    if has_ended and workspace.config.distill and workspace.config.llm:
        failures += _distill(workspace)
    workspace.ingest(_VECTORS)
    return failures


def _import(workspace: Workspace, transcript: str) -> list[str]:
    if not os.path.isfile(transcript):
        return []
    report = import_paths(MemoryFolder(workspace.config), [transcript], workspace.progress)
    lasting = [each for each in report.warnings if not isinstance(each, TemporaryWarning)]
    return [f"{path}: {message}" for path, message in lasting]


def _distill(workspace: Workspace) -> list[str]:
    """Distil within what is left of today's tokens. A run under way takes up this session too."""
    home = workspace.config.home
    spent = _SpentToday(home / "distilled-today")
    with file_lock(home / ".distill", timeout=0) as is_alone:
        while is_alone and (left := limits.DISTILL_TOKENS - spent.tokens()) > 0:
            report = Distiller(workspace, left, spent.add).run(NO_FILTERS)
            if report.failure:
                return [report.failure]
            if report.remaining or not report.sessions:
                break
    return []


class _SpentToday:
    def __init__(self, file: Path) -> None:
        self._file = file

    def tokens(self) -> int:
        with suppress(OSError, ValueError):
            day, tokens = self._file.read_text().split()
            return int(tokens) if day == str(today()) else 0
        return 0

    def add(self, tokens: int) -> None:
        write_private_file(self._file, f"{today()} {self.tokens() + tokens}\n".encode())
