"""Decides what an ingest has to do, from the listing and what the index holds. It reads and writes nothing."""

import os
from collections.abc import Callable, Collection, Mapping
from hashlib import blake2b
from typing import NamedTuple

from recall.config import Source
from recall.sources.discover import Listing, Stamp
from recall.store.documents import FileState, Problem

UNSETTLED = ""  # a stamp that matches nothing, so that the file is looked at again


class Job(NamedTuple):
    """A file to read."""

    path: str
    source: Source
    recipe: str
    stamp: Stamp  # as listed
    known_digest: bytes | None  # with this content it need not be parsed again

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


def stamp_text(stamp: Stamp) -> str:
    return f"{stamp[0]} {stamp[1]} {stamp[2]}"


def source_recipe(recipe: str, source: Source) -> str:
    return blake2b(repr((recipe, source)).encode(), digest_size=6).hexdigest()


def plan_reading(
    listing: Listing,
    known: Mapping[str, FileState],
    problems: Mapping[str, Problem],
    recipe: str,
    is_dated_by_file: Callable[[str], bool],
) -> tuple[list[Job], int]:
    """The files to read, in an order that does not depend on the file system, and how many need no reading."""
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
