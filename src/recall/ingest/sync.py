"""Compares the files with the index, and has the differences written."""

import marshal
import zlib

from recall.analysis import words
from recall.config import Config, Source
from recall.records import IngestReport
from recall.reporting import Notices, Progress
from recall.sources.discover import Listing
from recall.store.index import EMBED_LOCK, KEYWORD_LOCK, Index

READER_VERSION = 2  # raise it when the same file would be parsed or cut differently


def recipe(config: Config) -> str:
    """The settings and code that decide how a file is read. A change re-reads the notes and keeps their vectors."""
    return f"{READER_VERSION} {words.VERSION} {config.language} {config.date_order} {config.redact}"


def is_ready(index: Index) -> bool:
    """Whether the keywords of a first index are complete."""
    return index.meta("synced") is not None


def last_missing(index: Index) -> list[str]:
    return list((index.meta("synced") or {}).get("missing", []))


def sync(
    index: Index,
    config: Config,
    progress: Progress,
    notices: Notices,
    prune: bool = False,
    patience: float | None = None,
) -> IngestReport:
    """Bring the keywords up to date. If another writer outlasts `patience`, the index is left to it."""
    generation = index.generation()
    listing = Listing(config)
    last = index.meta("synced")
    if last and last["fingerprint"] == _fingerprint(listing, config) and not prune:
        return IngestReport(unchanged=last["notes"], missing_sources=last["missing"])
    with index.lock(KEYWORD_LOCK, patience if last else None) as is_held:
        if not is_held:
            notices.add("busy", "Another recall is updating the index; the latest edits may not show yet.")
            return IngestReport(missing_sources=last["missing"])
        if index.generation() != generation:  # the listing may be older than what was written meanwhile
            listing = Listing(config)
        return _update(index, config, listing, progress, notices, prune, anew=False)


def rebuild(index: Index, config: Config, progress: Progress, notices: Notices, prune: bool) -> IngestReport:
    with index.lock(EMBED_LOCK), index.lock(KEYWORD_LOCK):
        return _update(index, config, Listing(config), progress, notices, prune, anew=True)


def _update(
    index: Index, config: Config, listing: Listing, progress: Progress, notices: Notices, prune: bool, anew: bool
) -> IngestReport:
    from recall.ingest.apply import update  # the parsers, which an unchanged corpus does without

    fingerprint = _fingerprint(listing, config)
    return update(index, config, listing, recipe(config), fingerprint, prune, anew, progress, notices)


def _fingerprint(listing: Listing, config: Config) -> str:
    """One value for the whole listing, so that an unchanged corpus costs no reading of the index."""
    files = [(tuple(source), stamps) for source, stamps in listing.files.items()]
    absent: list[Source] = [*listing.missing, *listing.empty]
    state = (recipe(config), files, listing.problems, [source.path for source in absent], len(listing.missing))
    data = marshal.dumps(state, 2)  # later formats depend on object identity
    return f"{len(data)} {zlib.crc32(data)} {zlib.adler32(data)}"
