"""Works out which files changed, and writes what was read from them."""

import os
from functools import partial
from hashlib import blake2b

from recall.analysis.dates import today
from recall.config import Config, Source
from recall.errors import UnusableFileError
from recall.ingest.parallel import mapped
from recall.ingest.reading import UNSETTLED, Job, Reading, read, stamp_text
from recall.records import FileWarning, IngestReport, Notice
from recall.reporting import Progress
from recall.sources.discover import Listing, unreadable
from recall.store import documents
from recall.store.documents import Entry
from recall.store.index import Index
from recall.store.usage import UsageStore

_BATCH_NOTES = 500
_BATCH_BYTES = 4_000_000


class Update:
    """One pass over the differences between a listing and the index."""

    def __init__(self, index: Index, config: Config, listing: Listing, recipe: str) -> None:
        self.index, self.config, self.listing, self.recipe = index, config, listing, recipe
        self.report = IngestReport()
        self.known = documents.file_states(index)
        self.problems = documents.problems(index)
        self.usage = UsageStore(config.index_path)
        self.today = today()
        self.is_settled = True
        self.pruned: list[str] = []
        self.kept: set[str] = set()  # notes that are not to be seen, but not known to be gone
        self._start_batch()

    def _start_batch(self) -> None:
        self.entries: list[Entry] = []
        self.dropped: list[str] = []
        self.stamps: dict[str, str] = {}
        self.problem_changes: dict[str, tuple[str, str] | None] = {}
        self.batch_bytes = 0

    def forget_the_rest(self) -> None:
        """Empty the index, unless it holds notes that could not be read again."""
        if self.kept:
            message = (
                "The index was only updated: a rebuild would lose the notes that are out of reach. --prune allows it."
            )
            self.report.notices.append(Notice("not_rebuilt", message))
            return
        self._commit()
        with self.index.writing():
            documents.clear(self.index)
            self.index.set_meta("synced", None)
        documents.compact(self.index)
        self.known, self.problems = {}, {}

    def read_changes(self, progress: Progress) -> None:
        for path, message in self.listing.problems.items():
            self._note_problem(path, UNSETTLED, message)
        jobs = self._changed_files()
        with (
            mapped(partial(read, config=self.config), jobs) as readings,
            progress.task("Indexing", len(jobs), "notes") as advance,
        ):
            for job, reading in zip(jobs, readings, strict=True):
                if isinstance(reading, Reading):
                    self._take(job, reading)
                else:
                    self._skip(job, reading)
                advance(1)
                if len(self.entries) >= _BATCH_NOTES or self.batch_bytes >= _BATCH_BYTES:
                    self._commit()
        self._commit()

    def finish(self, fingerprint: str) -> None:
        last = self.index.meta("synced") or {}
        with self.index.writing():
            documents.sweep(self.index)
            state = {
                "fingerprint": fingerprint if self.is_settled else None,
                "notes": self.report.added + self.report.updated + self.report.unchanged,
                "missing": self.report.missing_sources,
                "pruned": self.pruned,
                "redact": self.config.redact,
            }
            self.index.set_meta("synced", state)
        if self.config.redact and last.get("redact") is False:
            documents.compact(self.index)

    def drop_what_is_gone(self, prune: bool) -> None:
        listed = {path for stamps in self.listing.files.values() for path in stamps}
        unlisted = [path for path in self.known if path not in listed]
        kept = set() if prune else {path for path in unlisted if path.startswith(tuple(self.listing.unreachable))}
        pruned_before = (self.index.meta("synced") or {}).get("pruned", [])
        for source in (*self.listing.missing, *self.listing.empty):
            theirs = [path for path in unlisted if self._came_from(path, source)]
            if prune or (source.path in pruned_before and not theirs):
                self.pruned.append(source.path)
            elif theirs or source in self.listing.missing:
                self.report.missing_sources.append(source.path)
                kept.update(theirs)
        self.kept = kept
        self.report.unchanged += len(kept)
        self.dropped = [path for path in unlisted if path not in kept]
        self.report.removed = len(self.dropped)
        for path in self.problems.keys() - listed - kept - self.listing.problems.keys():
            self.problem_changes[path] = None

    def _came_from(self, path: str, source: Source) -> bool:
        return self.known[path].source == source.path or path.startswith(source.path + os.sep)

    def _changed_files(self) -> list[Job]:
        jobs = []
        for source, stamps in self.listing.files.items():
            recipe = blake2b(repr((self.recipe, source)).encode(), digest_size=6).hexdigest()
            for path, stamp in stamps.items():
                old = self.known.get(path)
                if old and old.recipe == recipe and old.stamp == stamp_text(stamp):
                    self.report.unchanged += 1
                elif old:
                    is_stale = (
                        old.recipe != recipe or path in self.problems or documents.is_dated_by_mtime(self.index, path)
                    )
                    jobs.append(Job(path, source, recipe, stamp, None if is_stale else old.digest))
                elif self.problems.get(path, ("", ""))[0] != f"{recipe} {stamp_text(stamp)}":
                    jobs.append(Job(path, source, recipe, stamp, None))
        return sorted(jobs, key=lambda job: job.path)  # an order that does not depend on the file system

    def _take(self, job: Job, reading: Reading) -> None:
        state, entry = reading
        old = self.known.get(job.path)
        is_same = old is not None and (old.digest, old.recipe) == (state.digest, state.recipe)
        self.report.unchanged += is_same
        self.report.updated += bool(old and not is_same)
        self.report.added += not old
        self.is_settled &= state.stamp != UNSETTLED
        if not entry:
            self.stamps[job.path] = state.stamp
            return
        self.entries.append(entry)
        self.batch_bytes += job.stamp[0]
        if entry.parsed.warnings:
            self._note_problem(job.path, UNSETTLED, " ".join(dict.fromkeys(entry.parsed.warnings)))
        elif job.path in self.problems:
            self.problem_changes[job.path] = None

    def _skip(self, job: Job, error: OSError | UnusableFileError) -> None:
        if isinstance(error, UnusableFileError):
            self._note_problem(job.path, f"{job.recipe} {stamp_text(job.stamp)}", str(error))
            if job.path in self.known:
                self.dropped.append(job.path)
                self.report.removed += 1
            return
        self.is_settled = False
        if not isinstance(error, FileNotFoundError):  # if it went since it was listed, the next listing settles it
            self._note_problem(job.path, UNSETTLED, unreadable(error))

    def _note_problem(self, path: str, stamp: str, message: str) -> None:
        """A warning is given once, and again only if it changes."""
        if self.problems.get(path) != (stamp, message):
            self.problem_changes[path] = (stamp, message)
        if self.problems.get(path, ("", ""))[1] != message:
            self.report.warnings.append(FileWarning(path, message))

    def _commit(self) -> None:
        paths = [entry.parsed.note.path for entry in self.entries]
        # Usage goes first: it is harmless to repeat after a crash, and could not be made up for later.
        if self.dropped:
            self.usage.record_gone(self.dropped, self.today)
        if self.entries:
            self.usage.record_indexed(
                [(entry.parsed.note.path, entry.state.digest) for entry in self.entries], self.today
            )
        with self.index.writing():
            # Until the run is over, the index no longer matches the last listing.
            if last := self.index.meta("synced"):
                self.index.set_meta("synced", last | {"fingerprint": None})
            documents.remove(self.index, [*self.dropped, *(path for path in paths if path in self.known)])
            documents.add(self.index, self.entries)
            documents.restamp(self.index, self.stamps)
            documents.set_problems(self.index, self.problem_changes)
        self._start_batch()
