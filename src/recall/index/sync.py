"""Finds out whether the index matches the files, and has the differences written."""

import os
from contextlib import closing, suppress
from importlib import import_module

from recall.config import Config
from recall.corpus import Corpus
from recall.index.plan import fingerprint_of, plan_reading, recipe
from recall.results import IngestReport
from recall.sources.discover import Listing
from recall.store import documents
from recall.store.index import EMBED_LOCK, KEYWORD_LOCK, Index, LastSync
from recall.store.schema import INDEX_FORMAT
from recall.system.processes import forkable_cores

_BYTES_PER_FILE = 2000  # what opening one costs
_EARLY_LISTING_FROM = 5_000_000  # bytes of index; a smaller corpus is listed sooner than forked


def is_ready(index: Index) -> bool:
    """Tell whether the keywords of a first index are complete."""
    return index.last_sync() is not None


def missing_sources(index: Index) -> list[str]:
    last = index.last_sync()
    return last.missing if last else []


def sync(
    corpus: Corpus,
    *,
    prune: bool = False,
    timeout: float | None = None,
    max_bytes: int | None = None,
    early: "EarlyListing | None" = None,
) -> IngestReport:
    """Bring the keywords up to date.

    Nothing is done if another writer outlasts `timeout`, or if there is over `max_bytes` to read.
    """
    index, config = corpus.index, corpus.config
    generation = index.generation()
    last = index.last_sync()
    listing = None
    if early and last:
        if early.matches(last):
            return IngestReport(unchanged=last.notes, missing_sources=last.missing)
        import_module("recall.index.write")  # needed below, and the child is still busy
        listing = early.take(last)
    if not listing:
        listing = Listing(config)
        if last and last.fingerprint == fingerprint_of(listing, config) and not prune:
            return IngestReport(unchanged=last.notes, missing_sources=last.missing)
    if max_bytes is not None and _bytes_to_read(corpus, listing) > max_bytes:
        message = "The index is behind the notes. `recall ingest` brings it up to date."
        corpus.notices.add("behind", message)
        return IngestReport(unchanged=last.notes if last else 0)
    if not last and max_bytes is None:
        timeout = None  # a first index is worth waiting for
    with index.lock(KEYWORD_LOCK, timeout) as is_held:
        if not is_held:
            message = "Another recall is updating the index; the latest edits may not show yet."
            corpus.notices.add("busy", message)
            return IngestReport(missing_sources=missing_sources(index))
        if index.generation() != generation:  # the listing may be older than what was written
            listing = Listing(config)
        from recall.index.write import update  # the parsers, which an unchanged corpus spares

        return update(corpus, listing, prune=prune)


def rebuild(corpus: Corpus, *, prune: bool) -> IngestReport:
    """Read every note anew."""
    from recall.index.write import update

    with corpus.index.lock(EMBED_LOCK), corpus.index.lock(KEYWORD_LOCK):
        return update(corpus, Listing(corpus.config), prune=prune, rebuild=True)


def purge(index: Index, paths: list[str]) -> None:
    """Take notes out. The first sync that finds their files gone leaves no trace of them."""
    with index.lock(KEYWORD_LOCK), index.writing():
        documents.remove(index, paths)
        index.set_meta("purged", sorted({*paths, *(index.meta("purged") or ())}))
        index.mark_out_of_sync()


def _bytes_to_read(corpus: Corpus, listing: Listing) -> int:
    known = documents.file_states(corpus.index)
    problems = documents.problems(corpus.index)
    jobs, _ = plan_reading(listing, known, problems, recipe(corpus.config), lambda path: True)
    return sum(job.size + _BYTES_PER_FILE for job in jobs)


class EarlyListing:
    """Lists the files in a child process, while a command is still importing its code."""

    def __init__(self, config: Config) -> None:
        reading, writing = os.pipe()
        self._child = os.fork()
        if not self._child:
            try:
                os.close(reading)
                _send_listing(config, writing)
            finally:
                os._exit(0)
        os.close(writing)
        self._pipe = os.fdopen(reading, "rb")

    @classmethod
    def start(cls, config: Config) -> "EarlyListing | None":
        """Start one, if the corpus is large and there is a core to spare."""
        with suppress(OSError):
            is_large = os.path.getsize(config.index_path) >= _EARLY_LISTING_FROM
            if is_large and forkable_cores() > 1:
                return cls(config)
        return None

    def matches(self, last: LastSync) -> bool:
        """Wait for the listing, and tell whether the index holds just that. It answers once."""
        return self._pipe.readline().decode().rstrip() == last.fingerprint

    def take(self, last: LastSync) -> Listing | None:
        """After a mismatch, return the listing, unless the index was written after it began."""
        import pickle

        with suppress(EOFError, pickle.UnpicklingError):
            sent: tuple[str, Listing] = pickle.load(self._pipe)  # by our own child
            fingerprint_before, listing = sent
            if last.fingerprint and last.fingerprint == fingerprint_before:
                return listing
        return None

    def close(self) -> None:
        self._pipe.close()
        with suppress(ChildProcessError):
            os.waitpid(self._child, 0)


def _send_listing(config: Config, descriptor: int) -> None:
    with closing(Index.open(config.index_path, INDEX_FORMAT, may_write=False)) as index:
        last = index.last_sync()
    listing = Listing(config)
    fingerprint = fingerprint_of(listing, config)
    with open(descriptor, "wb") as pipe:
        pipe.write(f"{fingerprint}\n".encode())
        pipe.flush()
        if last and last.fingerprint != fingerprint:
            import pickle

            pipe.write(pickle.dumps((last.fingerprint, listing)))
