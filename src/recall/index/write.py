"""Carries out an ingest's plan: reads the changed files and writes the changes, a batch to a transaction."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from recall.config import Config
from recall.errors import UnusableFileError
from recall.index.append import growth_of
from recall.index.plan import UNSETTLED, Job, MissingNotes, plan_missing, plan_reading
from recall.index.read import Reading, read
from recall.reporting import Notices, Progress
from recall.results import FileWarning, IngestReport
from recall.sources.discover import Listing, unreadable
from recall.sources.git import last_commits
from recall.store import append, documents, notes
from recall.store.documents import Entry, FileState, Problem
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.system.parallel import mapped
from recall.text.dates import today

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


def update(
    index: Index,
    config: Config,
    listing: Listing,
    recipe: str,
    fingerprint: str,
    prune: bool,
    anew: bool,
    progress: Progress,
    notices: Notices,
) -> IngestReport:
    last_run = index.meta("synced") or {}
    known = documents.file_states(index)
    problems = documents.problems(index)
    missing_notes = plan_missing(listing, known, problems, last_run.get("pruned", []), prune)
    if not last_run and config.outside_sources:
        listed = ", ".join(config.outside_sources)
        notices.add("outside_sources", f"{config.origin} was only found, and names notes outside its folder: {listed}.")
    if config.redact and (last_run.get("redact") is False or index.meta("unmasked")):
        missing_notes = _masking_anew(index, missing_notes)
    elif not config.redact:
        with index.writing():
            index.set_meta("unmasked", True)
    if anew and missing_notes.kept:
        message = "The index was only updated: a rebuild would lose the notes that are out of reach. --prune allows it."
        notices.add("not_rebuilt", message)
    elif anew:
        _empty(index)
        known, problems = {}, {}
    jobs, unchanged = plan_reading(listing, known, problems, recipe, partial(documents.is_dated_by_file, index))

    report = IngestReport(unchanged=unchanged + len(missing_notes.kept), missing_sources=missing_notes.missing_sources)
    usage = UsageStore(config.index_path)
    grown = _grow(index, usage, config, [job for job in jobs if job.path not in problems], known)
    jobs = [job for job in jobs if job.path not in grown]
    report.updated += len(grown)
    is_settled = all(state.stamp != UNSETTLED for state in grown.values())
    with progress.task("Indexing", len(jobs), "notes") as advance:
        for changes in _all_changes(config, listing, missing_notes, jobs, known, advance):
            changes.problems = {path: new for path, new in changes.problems.items() if new != problems.get(path)}
            _write(index, usage, changes, known, today())
            _count(report, changes, problems)
            is_settled &= changes.is_settled

    this_run = {
        "fingerprint": fingerprint if is_settled else None,
        "notes": report.added + report.updated + report.unchanged,
        "missing": missing_notes.missing_sources,
        "pruned": missing_notes.pruned_sources,
        "redact": config.redact,
    }
    _erase_purged(index, usage, config)
    with index.writing():
        documents.sweep(index)
    if index.meta("must_scrub"):
        documents.compact(index)
    with index.writing():
        index.set_meta("synced", this_run)
        index.set_meta("must_scrub", False)
        index.set_meta("unmasked", not config.redact)
    return report


def _erase_purged(index: Index, usage: UsageStore, config: Config) -> None:
    purged = index.meta("purged") or []
    indexed = {path for path, _ in notes.digests(index, purged)}
    if gone := [path for path in purged if path not in indexed and not os.path.lexists(path)]:
        usage.erase(gone)
        config.index_path.with_name(f"{config.index_path.name}.damaged").unlink(missing_ok=True)
        with index.writing():
            index.set_meta("purged", [path for path in purged if path not in gone])
            index.set_meta("must_scrub", True)


def _masking_anew(index: Index, missing_notes: MissingNotes) -> MissingNotes:
    """Notes that are out of reach cannot be read again with masking, so they go, and come back with their source."""
    with index.writing():
        index.set_meta("must_scrub", True)
    return missing_notes._replace(dropped=[*missing_notes.dropped, *missing_notes.kept], kept=set())


def _all_changes(
    config: Config,
    listing: Listing,
    missing_notes: MissingNotes,
    jobs: list[Job],
    known: Mapping[str, FileState],
    advance: Callable[[int], None],
) -> Iterator[Changes]:
    unlisted = Changes(dropped=missing_notes.dropped, problems=dict.fromkeys(missing_notes.settled_problems))
    unlisted.problems |= {path: Problem(UNSETTLED, message) for path, message in listing.problems.items()}
    if unlisted.dropped or unlisted.problems:
        yield unlisted
    commits = last_commits(job.path for job in jobs)
    with mapped(partial(read, config=config, commits=commits), jobs) as outcomes:
        for batch in in_batches(zip(jobs, outcomes, strict=True)):
            yield changes_from(batch, known)
            advance(len(batch))


def _empty(index: Index) -> None:
    with index.writing():
        documents.clear(index)
        index.set_meta("synced", None)
    documents.compact(index)


def _write(index: Index, usage: UsageStore, changes: Changes, known: Mapping[str, FileState], day: date) -> None:
    digests = {entry.parsed.note.path: entry.state.digest for entry in changes.entries}
    # Usage goes first: it is harmless to repeat after a crash, and could not be made up for later.
    if changes.dropped:
        usage.record_gone(changes.dropped, day)
    if digests:
        usage.record_indexed(list(digests.items()), day)
    with index.writing():
        _unsettle(index)
        rewritten = [path for path in digests if path in known]
        documents.remove(index, [*changes.dropped, *rewritten])
        documents.add(index, changes.entries)
        documents.restamp(index, changes.stamps)
        documents.set_problems(index, changes.problems)


def _grow(
    index: Index, usage: UsageStore, config: Config, jobs: list[Job], known: Mapping[str, FileState]
) -> dict[str, FileState]:
    """Write the long notes that were only appended to."""
    grown = {}
    for job in jobs:
        if job.path in known and (growth := growth_of(index, job, known[job.path], config)):
            grown[job.path] = growth.entry.state
            usage.record_indexed([(job.path, growth.entry.state.digest)], today())
            with index.writing():
                _unsettle(index)
                append.grow(index, growth)
    return grown


def _unsettle(index: Index) -> None:
    """Until the run is over, the index no longer matches the last listing."""
    if last_run := index.meta("synced"):
        index.set_meta("synced", last_run | {"fingerprint": None})


def _count(report: IngestReport, changes: Changes, earlier: Mapping[str, Problem]) -> None:
    report.added += changes.added
    report.updated += changes.updated
    report.unchanged += changes.unchanged
    report.removed += len(changes.dropped)
    for path, problem in changes.problems.items():
        # A warning is given once, and again only if it changes.
        if problem and (path not in earlier or earlier[path].message != problem.message):
            report.warnings.append(FileWarning(path, problem.message))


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
