"""A hook's slow part, which runs in a process of its own: import a transcript, then ingest."""

import os
import time

from recall.index.workspace import Budget, Workspace
from recall.memory.archive import TemporaryWarning
from recall.memory.folder import MemoryFolder, digest
from recall.memory.importer import import_paths
from recall.system.files import file_lock, make_private_folder

_LAG_SECONDS = 1.0  # a reply may reach the transcript after the event
_KEYWORDS = Budget(download_bytes=0, embed_seconds=0)
_VECTORS = Budget(download_bytes=0, embed_seconds=1800)


def capture(workspace: Workspace, transcript: str) -> list[str]:
    """Import and ingest, and return what went wrong.

    Of many events for one transcript, one works and one waits.
    """
    home = workspace.config.home
    make_private_folder(home)
    waiting_lock = home / f".capture-{digest(transcript)}"
    with file_lock(waiting_lock, timeout=0) as is_next:
        if not is_next:
            return []
        if transcript:
            time.sleep(_LAG_SECONDS)
        with file_lock(home / ".capture"):
            waiting_lock.unlink(missing_ok=True)  # from here on, a later event has more to read
            failures = _import(workspace, transcript)
            workspace.ingest(_KEYWORDS)
    workspace.ingest(_VECTORS)
    return failures


def _import(workspace: Workspace, transcript: str) -> list[str]:
    if not os.path.isfile(transcript):
        return []
    report = import_paths(MemoryFolder(workspace.config), [transcript], workspace.progress)
    lasting = [each for each in report.warnings if not isinstance(each, TemporaryWarning)]
    return [f"{path}: {message}" for path, message in lasting]
