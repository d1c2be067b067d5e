"""Keeps the index up to date while notes change."""

import os
import threading
import time
from collections.abc import Iterator

import watchfiles

from recall.config import Config
from recall.errors import UnwritableIndexError
from recall.index.workspace import Budget, Workspace
from recall.results import IngestReport, Notice
from recall.store.usage import UsageStore

_QUIET_MS = 60  # a burst, or an editor's write-and-rename, is over after this long without an event
_LONGEST_BURST_MS = 700
# Network shares and linked folders send no events, and a lost source may come back: looking costs
# little.
_POLL_MS = 1000
_EMBEDDING_SECONDS = 0.7  # between two looks at the notes, so that a backlog holds up no edit
_RETRY_MODEL_SECONDS = 60


def watch(workspace: Workspace, stop: threading.Event, *, embed: bool) -> Iterator[IngestReport]:
    """Ingest after each change. Yields the first report, and each that has news."""
    changes = _changes(workspace.config, stop)
    last: IngestReport | None = None
    embed_again_at = 0.0
    while not stop.is_set():
        may_embed = embed and time.monotonic() >= embed_again_at
        report = _ingest(workspace, _EMBEDDING_SECONDS if may_embed else 0)
        if any(notice.code == "no_model" for notice in report.notices):
            embed_again_at = time.monotonic() + _RETRY_MODEL_SECONDS
        if not last or report.has_news or _complaints(report) != _complaints(last):
            yield report
        last = report
        if not (report.embedded and report.pending):
            next(changes, None)


def _ingest(workspace: Workspace, embed_seconds: float) -> IngestReport:
    try:
        return workspace.ingest(Budget(embed_seconds=embed_seconds))
    except UnwritableIndexError as error:  # a full disk may have room again later
        return IngestReport(failed=True, notices=[Notice("unwritable", f"{error} Still watching.")])


def _complaints(report: IngestReport) -> list[Notice]:
    return [
        notice
        for notice in report.notices
        if notice.code in ("missing_source", "config", "unwritable")
    ]


def _changes(config: Config, stop: threading.Event) -> Iterator[None]:
    """Yield whenever it is worth looking for changes, until `stop` is set."""
    roots = sorted({source.root for source in config.sources if os.path.isdir(source.root)})
    index = config.index_path
    own_files = (
        str(index),
        str(UsageStore(index).path),
        str(index.with_name(f".{index.name}")),
        str(config.home),
    )
    try:
        if roots:
            events = watchfiles.watch(
                *roots,
                watch_filter=lambda _, path: (
                    "/.git/" not in path and not path.startswith(own_files)
                ),
                debounce=_LONGEST_BURST_MS,
                step=_QUIET_MS,
                rust_timeout=_POLL_MS,
                yield_on_timeout=True,
                stop_event=stop,
                ignore_permission_denied=True,
            )
            yield from (None for _ in events)
    except (OSError, RuntimeError) as error:  # out of inotify watches, say, or a name not in UTF-8
        # Python 3.11 wraps a Ctrl-C that arrives while watchfiles is importing a class.
        if isinstance(error.__cause__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
    while not stop.wait(_POLL_MS / 1000):
        yield None
