"""Compares the files with the index, and has the differences written."""

import marshal
import os
import zlib
from collections.abc import Callable
from contextlib import suppress

from recall.config import Config, Source
from recall.reporting import Notices, Progress
from recall.results import IngestReport
from recall.sources.discover import Listing
from recall.store import documents
from recall.store.index import EMBED_LOCK, KEYWORD_LOCK, Index
from recall.system.processes import forkable_cores
from recall.text import analyzer

_BYTES_PER_FILE = 2000  # what opening one costs
READER_VERSION = 2  # raise it when the same file would be parsed or cut differently

_WORTH_IT_FROM = 5_000_000  # bytes of index; a smaller corpus is listed in less time than a fork takes

Fingerprint = Callable[[], str | None]


def recipe(config: Config) -> str:
    """The settings and code that decide how a file is read. A change re-reads the notes and keeps their vectors."""
    return f"{READER_VERSION} {analyzer.VERSION} {config.language} {config.date_order} {config.redact}"


def is_ready(index: Index) -> bool:
    """Whether the keywords of a first index are complete."""
    return index.meta("synced") is not None


def last_missing(index: Index) -> list[str]:
    return list((index.meta("synced") or {}).get("missing", []))


def is_current(index: Index, fingerprint: str | None) -> bool:
    return bool(fingerprint) and (index.meta("synced") or {}).get("fingerprint") == fingerprint


def sync(
    index: Index,
    config: Config,
    progress: Progress,
    notices: Notices,
    prune: bool = False,
    timeout: float | None = None,
    max_bytes: int | None = None,
) -> IngestReport:
    """Bring the keywords up to date. If another writer outlasts `timeout`, the index is left to it.

    With more than `max_bytes` to read, nothing is done.
    """
    generation = index.generation()
    listing = Listing(config)
    last = index.meta("synced")
    if last and last["fingerprint"] == fingerprint_of(listing, config) and not prune:
        return IngestReport(unchanged=last["notes"], missing_sources=last["missing"])
    if max_bytes is not None and _bytes_to_read(index, config, listing) > max_bytes:
        notices.add("behind", "The index is behind the notes. `recall ingest` brings it up to date.")
        return IngestReport()
    with index.lock(KEYWORD_LOCK, timeout if last or max_bytes else None) as is_held:
        if not is_held:
            notices.add("busy", "Another recall is updating the index; the latest edits may not show yet.")
            return IngestReport(missing_sources=last_missing(index))
        if index.generation() != generation:  # the listing may be older than what was written meanwhile
            listing = Listing(config)
        return _update(index, config, listing, progress, notices, prune, anew=False)


def _bytes_to_read(index: Index, config: Config, listing: Listing) -> int:
    from recall.index.plan import plan_reading

    jobs, _ = plan_reading(listing, documents.file_states(index), documents.problems(index), recipe(config), bool)
    return sum(job.stamp[0] + _BYTES_PER_FILE for job in jobs)


def purge(index: Index, paths: list[str]) -> None:
    """Take the notes out. The first sync that finds their files gone leaves no trace of them, whoever runs it."""
    with index.lock(KEYWORD_LOCK), index.writing():
        documents.remove(index, paths)
        index.set_meta("purged", sorted({*paths, *(index.meta("purged") or ())}))
        if last := index.meta("synced"):
            index.set_meta("synced", last | {"fingerprint": None})


def rebuild(index: Index, config: Config, progress: Progress, notices: Notices, prune: bool) -> IngestReport:
    with index.lock(EMBED_LOCK), index.lock(KEYWORD_LOCK):
        return _update(index, config, Listing(config), progress, notices, prune, anew=True)


def _update(
    index: Index, config: Config, listing: Listing, progress: Progress, notices: Notices, prune: bool, anew: bool
) -> IngestReport:
    from recall.index.write import update  # the parsers, which an unchanged corpus does without

    fingerprint = fingerprint_of(listing, config)
    return update(index, config, listing, recipe(config), fingerprint, prune, anew, progress, notices)


def fingerprint_of(listing: Listing, config: Config) -> str:
    """One value for the whole listing, so that an unchanged corpus costs no reading of the index."""
    files = [(tuple(source), stamps) for source, stamps in listing.files.items()]
    absent: list[Source] = [*listing.missing, *listing.empty]
    state = (recipe(config), files, listing.problems, [source.path for source in absent], len(listing.missing))
    data = marshal.dumps(state, 2)  # later formats depend on object identity
    return f"{len(data)} {zlib.crc32(data)} {zlib.adler32(data)}"


def start_listing(config: Config) -> Fingerprint | None:
    """What waits for the listing's fingerprint. That gives None if the child failed."""
    try:
        if os.path.getsize(config.index_path) < _WORTH_IT_FROM or forkable_cores() < 2:
            return None
        reading, writing = os.pipe()
        child = os.fork()
    except OSError:
        return None
    if not child:
        try:
            os.write(writing, fingerprint_of(Listing(config), config).encode())
        finally:
            os._exit(0)
    os.close(writing)

    def wait() -> str | None:
        with open(reading, "rb") as pipe:
            fingerprint = pipe.read().decode()
        with suppress(ChildProcessError):
            os.waitpid(child, 0)
        return fingerprint or None

    return wait
