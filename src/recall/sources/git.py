"""When git last recorded a file, from one call for each work tree."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from recall.formats import FILE_TYPES, extensions_of

_TIMEOUT_SECONDS = 20
_MAX_NAMED = 100  # with more files, git is asked about every note
# A cloned repository's settings must run no program, and a partial clone must fetch nothing.
_LOG = (
    "git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-c", "log.follow=false", "log", "-z", "--raw",
    "-c", "--root", "--no-abbrev", "--no-renames", "--no-show-signature", "--no-ext-diff", "--no-color",
    "--format=%aI %D",
)  # fmt: skip


class Commit(NamedTuple):
    when: str  # ISO, in the author's own zone
    blob: str  # the id of the content that it recorded


def commit_date(commit: Commit | None, content: bytes) -> str | None:
    """None if the file has changed since. Git may have been told to store other line ends."""
    if not commit:
        return None
    algorithm = "sha1" if len(commit.blob) == 40 else "sha256"
    for stored in (content, content.replace(b"\r\n", b"\n")):
        if (
            hashlib.new(algorithm, b"blob %d\0%b" % (len(stored), stored)).hexdigest()
            == commit.blob
        ):
            return commit.when
    return None


def last_commits(paths: Iterable[str]) -> dict[str, Commit]:
    """For those of the files that git knows. With no git, there are none."""
    places: dict[str, tuple[str, str] | None] = {}
    by_tree: dict[str, dict[str, str]] = defaultdict(dict)
    for path in paths:
        folder, _, name = path.rpartition(os.sep)
        if folder not in places:
            places[folder] = _place_in_work_tree(os.path.realpath(folder or os.sep))
        if place := places[folder]:
            by_tree[place[0]][place[1] + name] = path
    commits: dict[str, Commit] = {}
    for tree, wanted in by_tree.items():
        with suppress(OSError):
            commits |= {
                wanted[name]: commit for name, commit in _ask_git(tree, set(wanted)).items()
            }
    return commits


def _place_in_work_tree(folder: str) -> tuple[str, str] | None:
    """The work tree, and the way from there to the folder."""
    inside = ""
    while not os.path.exists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return None
        inside = f"{name}/{inside}"
    return folder, inside


def _ask_git(tree: str, waiting: set[str]) -> dict[str, Commit]:
    import subprocess
    import threading

    if len(waiting) <= _MAX_NAMED:
        patterns = [f":(literal){name}" for name in waiting]
    else:
        patterns = [f":(icase)*{extension}" for extension in extensions_of(FILE_TYPES)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    commits = {}
    with subprocess.Popen(
        [*_LOG, "--encoding=UTF-8", "--", *patterns],
        cwd=tree,
        env=environment | {"GIT_NO_LAZY_FETCH": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as git:
        assert git.stdout
        watchdog = threading.Timer(_TIMEOUT_SECONDS, git.kill)
        watchdog.start()
        try:
            for name, commit in _changes(git.stdout):
                if name in waiting:
                    waiting.remove(name)
                    commits[name] = commit
                if not waiting:
                    break
        finally:
            watchdog.cancel()
            watchdog.join()
            git.kill()
    return commits


def _changes(log: IO[bytes]) -> Iterator[tuple[str, Commit]]:
    """Newest first.

    The oldest commit of a shallow clone seems to add every file, and so dates none.
    """
    when = ""
    fields = _fields(log)
    for field in map(str.strip, fields):
        if field.startswith(":"):
            name = next(fields, "")
            if when:
                yield name, Commit(when, field.split()[-2])
        elif field:
            moment, *marks = field.replace(",", "").split()
            when = "" if "grafted" in marks else moment


def _fields(log: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := os.read(log.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from map(os.fsdecode, whole)
