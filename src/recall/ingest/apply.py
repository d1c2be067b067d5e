"""Reads the files that changed and writes their keywords."""

import os
import time
from hashlib import blake2b

from recall.config import Config, Source
from recall.errors import UnusableFileError
from recall.ingest.prepare import prepare
from recall.notes.discover import Listing, Stamp, stamp_of
from recall.notes.files import content_digest, read_bytes, to_text
from recall.notes.parse import parse_note
from recall.records import FileWarning, IngestReport, Notice
from recall.reporting import Progress
from recall.store import documents
from recall.store.documents import Entry, FileState
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.text.dates import today

_BATCH_NOTES = 1000
_BATCH_BYTES = 4_000_000
_UNSETTLED = ""  # a stamp that matches nothing, so that the file is looked at again


def _stamp_text(stamp: Stamp) -> str:
    return f"{stamp[0]} {stamp[1]} {stamp[2]}"


def _could_change_unseen(status: os.stat_result) -> bool:
    """A second write within one tick of the file system's clock would leave the same stamp."""
    tick = 20_000_000 if status.st_ctime_ns % 1_000_000_000 else 2_000_000_000
    return 0 <= time.time_ns() - status.st_ctime_ns < tick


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
            self._note_problem(path, _UNSETTLED, message)
        changed = self._changed_files()
        with progress.task("Indexing", len(changed), "notes") as advance:
            for path, source, recipe in changed:
                self._read(path, source, recipe)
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
        self.dropped = [path for path in unlisted if path not in kept]
        self.report.removed = len(self.dropped)
        for path in self.problems.keys() - listed - kept - self.listing.problems.keys():
            self.problem_changes[path] = None

    def _came_from(self, path: str, source: Source) -> bool:
        return self.known[path].source == source.path or path.startswith(source.path + os.sep)

    def _changed_files(self) -> list[tuple[str, Source, str]]:
        changed = []
        for source, stamps in self.listing.files.items():
            recipe = blake2b(repr((self.recipe, source)).encode(), digest_size=6).hexdigest()
            for path, stamp in stamps.items():
                state = self.known.get(path)
                if state and state.recipe == recipe and state.stamp == _stamp_text(stamp):
                    self.report.unchanged += 1
                elif state or self.problems.get(path, ("", ""))[0] != f"{recipe} {_stamp_text(stamp)}":
                    changed.append((path, source, recipe))
        return sorted(changed)  # in an order that does not depend on the file system

    def _read(self, path: str, source: Source, recipe: str) -> None:
        try:
            self._take(path, source, recipe)
        except FileNotFoundError:  # it went since it was listed; the next listing settles it
            self.is_settled = False
        except OSError as error:
            self.is_settled = False
            message = f"cannot be read ({error.strerror}); what was indexed from it stays. Check its permissions."
            self._note_problem(path, _UNSETTLED, message)
        except UnusableFileError as error:
            self._note_problem(path, f"{recipe} {_stamp_text(self.listing.files[source][path])}", str(error))
            if path in self.known:
                self.dropped.append(path)
                self.report.removed += 1

    def _take(self, path: str, source: Source, recipe: str) -> None:
        data, status = read_bytes(path)
        is_settled = stamp_of(status) == self.listing.files[source][path] and not _could_change_unseen(status)
        self.is_settled &= is_settled
        stamp = _stamp_text(stamp_of(status)) if is_settled else _UNSETTLED
        state = FileState(source.path, stamp, content_digest(data), recipe)
        old = self.known.get(path)
        is_same = old is not None and (old.digest, old.recipe) == (state.digest, recipe)
        if is_same and path not in self.problems and not documents.is_dated_by_mtime(self.index, path):
            self.stamps[path] = stamp
        else:
            self.entries.append(self._parse(path, source, data, status.st_mtime, state))
            self.batch_bytes += len(data)
        self.report.unchanged += is_same
        self.report.updated += bool(old and not is_same)
        self.report.added += not old

    def _parse(self, path: str, source: Source, data: bytes, mtime: float, state: FileState) -> Entry:
        try:
            parsed = parse_note(path, source, to_text(data, self.config.redact), mtime, self.config.date_order)
            entry = prepare(parsed, state, self.config.language)
        except UnusableFileError:
            raise
        except Exception as error:  # one file that trips a reader must not stop the rest
            raise UnusableFileError(f"could not be parsed ({error!r:.100}); skipped. Please report this.") from error
        if parsed.warnings:
            self._note_problem(path, _UNSETTLED, " ".join(dict.fromkeys(parsed.warnings)))
        elif path in self.problems:
            self.problem_changes[path] = None
        return entry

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
