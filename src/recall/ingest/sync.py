"""Compares the files with the index, and has the differences written."""

import marshal
import zlib

from recall.analysis import words as analysis
from recall.config import Config, Source
from recall.records import IngestReport, Notice
from recall.reporting import Progress
from recall.sources.discover import Listing
from recall.store.index import EMBED_LOCK, KEYWORD_LOCK, Index

READER_VERSION = 1  # raise it when the same file would be parsed or cut differently


def recipe(config: Config) -> str:
    """The settings and code that decide how a file is read. A change re-reads the notes and keeps their vectors."""
    return f"{READER_VERSION} {analysis.VERSION} {config.language} {config.date_order} {config.redact}"


def is_ready(index: Index) -> bool:
    """Whether the keywords of a first index are complete."""
    return index.meta("synced") is not None


def last_missing(index: Index) -> list[str]:
    return list((index.meta("synced") or {}).get("missing", []))


def sync(
    index: Index, config: Config, progress: Progress, prune: bool = False, patience: float | None = None
) -> IngestReport:
    """Bring the keywords up to date. If another writer outlasts `patience`, the index is left to it."""
    generation = index.generation()
    listing = Listing(config)
    last = index.meta("synced")
    if last and last["fingerprint"] == _fingerprint(listing, config) and not prune:
        return IngestReport(unchanged=last["notes"], missing_sources=last["missing"])
    with index.lock(KEYWORD_LOCK, patience if last else None) as is_held:
        if not is_held:
            notice = Notice("busy", "Another recall is updating the index; the latest edits may not show yet.")
            return IngestReport(missing_sources=last["missing"], notices=[notice])
        if index.generation() != generation:  # the listing may be older than what was written meanwhile
            listing = Listing(config)
        return _write_changes(index, config, listing, progress, prune, anew=False)


def rebuild(index: Index, config: Config, progress: Progress, prune: bool) -> IngestReport:
    with index.lock(EMBED_LOCK), index.lock(KEYWORD_LOCK):
        return _write_changes(index, config, Listing(config), progress, prune, anew=True)


def _write_changes(
    index: Index, config: Config, listing: Listing, progress: Progress, prune: bool, anew: bool
) -> IngestReport:
    from recall.ingest.apply import Update  # the parsers, which an unchanged corpus does without

    update = Update(index, config, listing, recipe(config))
    update.drop_what_is_gone(prune)
    if anew:
        update.forget_the_rest()
    update.read_changes(progress)
    update.finish(_fingerprint(listing, config))
    return update.report


def missing_notice(path: str) -> Notice:
    return Notice(
        "missing_source",
        f"The source {path} is missing or empty; any notes indexed from it are kept. "
        "Mount it or mend the path, or drop them with `recall ingest --prune`.",
    )


def _fingerprint(listing: Listing, config: Config) -> str:
    """One value for the whole listing, so that an unchanged corpus costs no reading of the index."""
    files = [(tuple(source), stamps) for source, stamps in listing.files.items()]
    absent: list[Source] = [*listing.missing, *listing.empty]
    state = (recipe(config), files, listing.problems, [source.path for source in absent], len(listing.missing))
    data = marshal.dumps(state, 2)  # later formats depend on object identity
    return f"{len(data)} {zlib.crc32(data)} {zlib.adler32(data)}"
