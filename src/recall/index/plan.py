"""Decides what an ingest has to do, from the listing and what the index holds.

It reads and writes nothing.
"""

import marshal
import os
import zlib
from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from recall.config import Config, Source
from recall.formats import FILE_TYPES
from recall.sources.discover import Listing, Stamp
from recall.store.documents import FileState, Problem
from recall.text import analyzer

READER_VERSION = 5  # raise it when the same markdown would be parsed or cut differently
UNSETTLED = ""  # a stamp that matches nothing, so that the file is looked at again


class Job(NamedTuple):
    """A file to read."""

    path: str
    source: Source
    recipe: str
    stamp: Stamp  # as listed
    known_digest: bytes | None  # with this content it need not be parsed again

    @property
    def size(self) -> int:
        return self.stamp[0]

    @property
    def attempt(self) -> str:
        """A file that was unusable is tried again only when this differs."""
        return f"{self.recipe} {stamp_text(self.stamp)}"


class MissingNotes(NamedTuple):
    """What becomes of the indexed notes that the listing lacks."""

    dropped: list[str]
    kept: set[str]  # not to be seen, but not known to be gone
    missing_sources: list[str]
    pruned_sources: list[str]
    settled_problems: list[str]


def recipe(config: Config) -> str:
    """Name the settings and code that decide how a file is read.

    A change re-reads the notes, and keeps their vectors.
    """
    types = sorted({name for source in config.sources for name in source.types})
    converters = [f"{name}/{FILE_TYPES[name].version}" for name in types]
    settings = (config.language, config.date_order, config.redact)
    return repr((READER_VERSION, analyzer.VERSION, converters, settings))


def fingerprint_of(listing: Listing, config: Config) -> str:
    """Digest the whole listing, so that an unchanged corpus costs no reading of the index."""
    files = [(tuple(source), stamps) for source, stamps in listing.files.items()]
    absent = [source.path for source in (*listing.missing, *listing.empty)]
    state = (recipe(config), files, listing.problems, absent, len(listing.missing))
    data = marshal.dumps(state, 2)  # later formats depend on object identity
    return f"{len(data)} {zlib.crc32(data)} {zlib.adler32(data)}"


def stamp_text(stamp: Stamp) -> str:
    return f"{stamp[0]} {stamp[1]} {stamp[2]}"


def source_recipe(recipe: str, source: Source) -> str:
    """Digest all that decides how the source's files are read."""
    from hashlib import blake2b

    return blake2b(repr((recipe, source)).encode(), digest_size=6).hexdigest()


def plan_reading(
    listing: Listing,
    known: Mapping[str, FileState],
    problems: Mapping[str, Problem],
    recipe: str,
    is_dated_by_file: Callable[[str], bool],
) -> tuple[list[Job], int]:
    """The files to read, in an order that does not depend on the file system, and how many need no
    reading.
    """
    jobs = []
    unchanged = 0
    for source, stamps in listing.files.items():
        its_recipe = source_recipe(recipe, source)
        for path, stamp in stamps.items():
            old = known.get(path)
            is_read_alike = old is not None and old.recipe == its_recipe
            if old and is_read_alike and old.stamp == stamp_text(stamp):
                unchanged += 1
                continue
            job = Job(path, source, its_recipe, stamp, None)
            if old and is_read_alike and path not in problems and not is_dated_by_file(path):
                jobs.append(job._replace(known_digest=old.digest))
            elif old or path not in problems or problems[path].stamp != job.attempt:
                jobs.append(job)
    return sorted(jobs, key=lambda job: job.path), unchanged


def plan_missing(
    listing: Listing,
    known: Mapping[str, FileState],
    problems: Collection[str],
    pruned_before: Collection[str],
    *,
    prune: bool,
) -> MissingNotes:
    listed = {path for stamps in listing.files.values() for path in stamps}
    unlisted = [path for path in known if path not in listed]
    unreachable = () if prune else tuple(listing.unreachable)
    kept = {path for path in unlisted if path.startswith(unreachable)}
    missing_sources = []
    pruned_sources = []
    for source in (*listing.missing, *listing.empty):
        its_notes = [path for path in unlisted if _came_from(source, path, known[path])]
        if prune or (source.path in pruned_before and not its_notes):
            pruned_sources.append(source.path)
        elif its_notes or (source in listing.missing and not source.is_optional):
            missing_sources.append(source.path)
            kept.update(its_notes)
    dropped = [path for path in unlisted if path not in kept]
    settled = set(problems) - listed - kept - listing.problems.keys()
    return MissingNotes(dropped, kept, missing_sources, pruned_sources, sorted(settled))


def _came_from(source: Source, path: str, state: FileState) -> bool:
    return state.source == source.path or path.startswith(source.path + os.sep)
