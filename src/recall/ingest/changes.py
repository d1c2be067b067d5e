"""Turns what was read from the files into changes for the writer, in batches. It reads and writes nothing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from recall.errors import UnusableFileError
from recall.ingest.plan import UNSETTLED, Job
from recall.ingest.reading import Reading
from recall.sources.discover import unreadable
from recall.store.documents import Entry, FileState, Problem

Outcome = Reading | OSError | UnusableFileError
_BATCH_NOTES = 500
_BATCH_BYTES = 4_000_000


@dataclass
class Changes:
    """What one transaction writes."""

    entries: list[Entry] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    stamps: dict[str, str] = field(default_factory=dict)  # of files that were only touched
    problems: dict[str, Problem | None] = field(default_factory=dict)  # None: it has none any more
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    is_settled: bool = True  # False if a file has to be looked at again


def in_batches(outcomes: Iterable[tuple[Job, Outcome]]) -> Iterator[list[tuple[Job, Outcome]]]:
    batch = []
    size = 0
    for job, outcome in outcomes:
        batch.append((job, outcome))
        size += job.stamp[0]
        if len(batch) >= _BATCH_NOTES or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def changes_from(batch: list[tuple[Job, Outcome]], known: Mapping[str, FileState]) -> Changes:
    changes = Changes()
    for job, outcome in batch:
        if isinstance(outcome, Reading):
            _take(changes, job.path, outcome, known.get(job.path))
        elif isinstance(outcome, UnusableFileError):
            changes.problems[job.path] = Problem(job.attempt, str(outcome))
            if job.path in known:
                changes.dropped.append(job.path)
        else:
            changes.is_settled = False
            # If it went since it was listed, the next listing settles it.
            if not isinstance(outcome, FileNotFoundError):
                changes.problems[job.path] = Problem(UNSETTLED, unreadable(outcome))
    return changes


def _take(changes: Changes, path: str, reading: Reading, old: FileState | None) -> None:
    state, entry = reading
    if not old:
        changes.added += 1
    elif (old.digest, old.recipe) == (state.digest, state.recipe):
        changes.unchanged += 1
    else:
        changes.updated += 1
    if state.stamp == UNSETTLED:
        changes.is_settled = False
    if entry:
        changes.entries.append(entry)
        warning = " ".join(dict.fromkeys(entry.parsed.warnings))
        changes.problems[path] = Problem(UNSETTLED, warning) if warning else None
    else:
        changes.stamps[path] = state.stamp
