"""Carries out an ingest's plan: reads the changed files and writes the changes, a batch to a transaction."""

import os
from collections.abc import Callable, Iterator, Mapping
from datetime import date
from functools import partial

from recall.analysis.dates import today
from recall.config import Config
from recall.ingest.appending import growth_of
from recall.ingest.changes import Changes, changes_from, in_batches
from recall.ingest.parallel import mapped
from recall.ingest.plan import UNSETTLED, Absence, Job, plan_absence, plan_reading
from recall.ingest.reading import read
from recall.records import FileWarning, IngestReport
from recall.reporting import Notices, Progress
from recall.sources.discover import Listing
from recall.sources.git import last_commits
from recall.store import documents, growing, notes
from recall.store.documents import FileState, Problem
from recall.store.index import Index
from recall.store.usage import UsageStore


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
    absence = plan_absence(listing, known, problems, last_run.get("pruned", []), prune)
    if not last_run and config.outside_sources:
        listed = ", ".join(config.outside_sources)
        notices.add("outside_sources", f"{config.origin} was only found, and names notes outside its folder: {listed}.")
    if config.redact and (last_run.get("redact") is False or index.meta("unmasked")):
        absence = _masking_anew(index, absence)
    elif not config.redact:
        with index.writing():
            index.set_meta("unmasked", True)
    if anew and absence.kept:
        message = "The index was only updated: a rebuild would lose the notes that are out of reach. --prune allows it."
        notices.add("not_rebuilt", message)
    elif anew:
        _empty(index)
        known, problems = {}, {}
    jobs, unchanged = plan_reading(listing, known, problems, recipe, partial(documents.is_dated_by_file, index))

    report = IngestReport(unchanged=unchanged + len(absence.kept), missing_sources=absence.missing_sources)
    usage = UsageStore(config.index_path)
    grown = _grow(index, usage, config, [job for job in jobs if job.path not in problems], known)
    jobs = [job for job in jobs if job.path not in grown]
    report.updated += len(grown)
    is_settled = all(state.stamp != UNSETTLED for state in grown.values())
    with progress.task("Indexing", len(jobs), "notes") as advance:
        for changes in _all_changes(config, listing, absence, jobs, known, advance):
            changes.problems = {path: new for path, new in changes.problems.items() if new != problems.get(path)}
            _write(index, usage, changes, known, today())
            _count(report, changes, problems)
            is_settled &= changes.is_settled

    this_run = {
        "fingerprint": fingerprint if is_settled else None,
        "notes": report.added + report.updated + report.unchanged,
        "missing": absence.missing_sources,
        "pruned": absence.pruned_sources,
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


def _masking_anew(index: Index, absence: Absence) -> Absence:
    """Notes that are out of reach cannot be read again with masking, so they go, and come back with their source."""
    with index.writing():
        index.set_meta("must_scrub", True)
    return absence._replace(dropped=[*absence.dropped, *absence.kept], kept=set())


def _all_changes(
    config: Config,
    listing: Listing,
    absence: Absence,
    jobs: list[Job],
    known: Mapping[str, FileState],
    advance: Callable[[int], None],
) -> Iterator[Changes]:
    unlisted = Changes(dropped=absence.dropped, problems=dict.fromkeys(absence.settled_problems))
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
                growing.grow(index, growth)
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
