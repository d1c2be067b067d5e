"""Carries out an ingest's plan: reads the changed files and writes them, a batch at a time."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from recall.corpus import Corpus
from recall.errors import UnusableFileError
from recall.index.append import growth_of
from recall.index.plan import (
    UNSETTLED,
    Job,
    MissingNotes,
    fingerprint_of,
    plan_missing,
    plan_reading,
    recipe,
)
from recall.index.read import Outcome, ReadFile, read
from recall.results import FileWarning, IngestReport
from recall.sources.discover import Listing, unreadable
from recall.sources.git import last_commits
from recall.store import append, documents, notes
from recall.store.documents import Entry, FileState, Problem
from recall.store.index import Index, LastSync
from recall.system.parallel import mapped
from recall.text.dates import today


class _Size(NamedTuple):
    notes: int
    bytes: int


_CHUNK = _Size(100, 400_000)  # read in one go
_BATCH = _Size(1000, 4_000_000)  # written in one transaction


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


def update(corpus: Corpus, listing: Listing, *, prune: bool, rebuild: bool = False) -> IngestReport:
    """Make the index match the listing. The caller holds the keyword lock."""
    index, config = corpus.index, corpus.config
    last = index.last_sync()
    known = documents.file_states(index)
    problems = documents.problems(index)
    missing = plan_missing(listing, known, problems, last.pruned if last else [], prune=prune)
    missing = _apply_masking_change(corpus, missing)
    if not last and config.outside_sources:
        listed = ", ".join(config.outside_sources)
        message = f"{config.origin} was only found, and names notes outside its folder: {listed}."
        corpus.notices.add("outside_sources", message)
    if rebuild and _try_to_empty(corpus, missing):
        known, problems = {}, {}

    is_dated_by_file = partial(documents.is_dated_by_file, index)
    jobs, unchanged = plan_reading(listing, known, problems, recipe(config), is_dated_by_file)
    report = IngestReport(
        unchanged=unchanged + len(missing.kept),
        missing_sources=missing.missing_sources,
    )
    grown = _append_to_grown(corpus, [job for job in jobs if job.path not in problems], known)
    report.updated += len(grown)
    is_settled = all(state.stamp != UNSETTLED for state in grown.values())

    jobs = [job for job in jobs if job.path not in grown]
    for changes in _read_changes(corpus, jobs, known, _unlisted(listing, missing)):
        _write(corpus, changes, known, problems)
        _count(report, changes, problems)
        is_settled &= changes.is_settled

    this_sync = LastSync(
        fingerprint=fingerprint_of(listing, config) if is_settled else None,
        notes=report.added + report.updated + report.unchanged,
        missing=missing.missing_sources,
        pruned=missing.pruned_sources,
        redact=config.redact,
    )
    _erase_purged(corpus)
    _finish(index, this_sync)
    return report


def _apply_masking_change(corpus: Corpus, missing: MissingNotes) -> MissingNotes:
    """When masking is turned on again, drop the notes that cannot be read anew with it."""
    index = corpus.index
    last = index.last_sync()
    if not corpus.config.redact:
        with index.writing():
            index.set_meta("unmasked", True)
    elif index.meta("unmasked") or (last and last.redact is False):
        with index.writing():
            index.set_meta("must_scrub", True)
        return missing._replace(dropped=[*missing.dropped, *missing.kept], kept=set())
    return missing


def _try_to_empty(corpus: Corpus, missing: MissingNotes) -> bool:
    if missing.kept:
        corpus.notices.add(
            "not_rebuilt",
            "The index was only updated: a rebuild would lose the notes that are out of reach. --prune allows it.",
        )
        return False
    with corpus.index.writing():
        documents.clear(corpus.index)
        corpus.index.set_last_sync(None)
    documents.compact(corpus.index)
    return True


def _append_to_grown(
    corpus: Corpus, jobs: list[Job], known: Mapping[str, FileState]
) -> dict[str, FileState]:
    """Write the long notes that were only appended to, and return their new states."""
    index = corpus.index
    grown = {}
    for job in jobs:
        if job.path not in known:
            continue
        growth = growth_of(index, job, known[job.path], corpus.config)
        if growth:
            grown[job.path] = growth.entry.state
            corpus.usage.record_indexed([(job.path, growth.entry.state.digest)], today())
            with index.writing():
                index.mark_out_of_sync()
                append.grow(index, growth)
    return grown


def _unlisted(listing: Listing, missing: MissingNotes) -> Changes:
    """Gather the changes that need no reading: what went, and what could not be listed."""
    changes = Changes(dropped=missing.dropped, problems=dict.fromkeys(missing.settled_problems))
    for path, message in listing.problems.items():
        changes.problems[path] = Problem(UNSETTLED, message)
    return changes


def _read_changes(
    corpus: Corpus, jobs: list[Job], known: Mapping[str, FileState], unlisted: Changes
) -> Iterator[Changes]:
    with corpus.progress.task("Indexing", len(jobs), "notes") as advance:
        if unlisted.dropped or unlisted.problems:
            yield unlisted
        commits = last_commits(job.path for job in jobs)
        work = partial(read, config=corpus.config, commits=commits)
        with mapped(work, list(_split(jobs, _CHUNK))) as chunks:
            outcomes = chain.from_iterable(chunks)
            for batch in _split(jobs, _BATCH):
                yield _changes_from(zip(batch, islice(outcomes, len(batch)), strict=True), known)
                advance(len(batch))


def _split(jobs: list[Job], most: _Size) -> Iterator[list[Job]]:
    part = []
    size = 0
    for job in jobs:
        part.append(job)
        size += job.size
        if len(part) >= most.notes or size >= most.bytes:
            yield part
            part, size = [], 0
    if part:
        yield part


def _changes_from(batch: Iterable[tuple[Job, Outcome]], known: Mapping[str, FileState]) -> Changes:
    changes = Changes()
    for job, outcome in batch:
        if isinstance(outcome, ReadFile):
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


def _take(changes: Changes, path: str, read_file: ReadFile, old: FileState | None) -> None:
    state, entry = read_file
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


def _write(
    corpus: Corpus,
    changes: Changes,
    known: Mapping[str, FileState],
    earlier: Mapping[str, Problem],
) -> None:
    index = corpus.index
    digests = {entry.parsed.note.path: entry.state.digest for entry in changes.entries}
    rewritten = [path for path in digests if path in known]
    problems = {path: new for path, new in changes.problems.items() if new != earlier.get(path)}
    # Usage goes first: it is harmless to repeat after a crash, and could not be made up for later.
    if changes.dropped:
        corpus.usage.record_gone(changes.dropped, today())
    if digests:
        corpus.usage.record_indexed(list(digests.items()), today())
    with index.writing():
        index.mark_out_of_sync()
        documents.remove(index, [*changes.dropped, *rewritten])
        documents.add(index, changes.entries)
        documents.restamp(index, changes.stamps)
        documents.set_problems(index, problems)


def _count(report: IngestReport, changes: Changes, earlier: Mapping[str, Problem]) -> None:
    report.added += changes.added
    report.updated += changes.updated
    report.unchanged += changes.unchanged
    report.removed += len(changes.dropped)
    for path, problem in changes.problems.items():
        # A warning is given once, and again only if it changes.
        if problem and (path not in earlier or earlier[path].message != problem.message):
            report.warnings.append(FileWarning(path, problem.message))


def _erase_purged(corpus: Corpus) -> None:
    """Remove the last traces of forgotten notes whose files are gone."""
    index = corpus.index
    purged = index.meta("purged") or []
    indexed = {path for path, _ in notes.digests(index, purged)}
    gone = [path for path in purged if path not in indexed and not os.path.lexists(path)]
    if not gone:
        return
    corpus.usage.erase(gone)
    path = corpus.config.index_path
    path.with_name(f"{path.name}.damaged").unlink(missing_ok=True)
    with index.writing():
        index.set_meta("purged", sorted(set(purged) - set(gone)))
        index.set_meta("must_scrub", True)


def _finish(index: Index, this_sync: LastSync) -> None:
    with index.writing():
        documents.sweep(index)
    is_scrubbed = not index.meta("must_scrub") or documents.compact(index)
    with index.writing():
        index.set_last_sync(this_sync)
        index.set_meta("must_scrub", not is_scrubbed)
        index.set_meta("unmasked", not this_sync.redact)
