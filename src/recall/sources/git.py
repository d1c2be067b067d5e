"""Asks git, chiefly when it last recorded a file: one call for each work tree."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

from recall.formats import FILE_TYPES, extensions_of
from recall.system.processes import users_environment

_TIMEOUT_SECONDS = 20
_MAX_NAMED = 100  # with more files, git is asked about every note
_QUICK_SECONDS = 1  # a hook waits for these calls
# A cloned repository's settings must run no program, and a partial clone must fetch nothing.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-c", "log.follow=false")
_LOG = (
    "log", "-z", "--raw", "-c", "--root", "--no-abbrev", "--no-renames", "--no-show-signature",
    "--full-diff", "--no-ext-diff", "--no-color", "--encoding=UTF-8", "--format=%aI %D",
)  # fmt: skip


class Commit(NamedTuple):
    when: str  # ISO, in the author's own zone
    blob: str  # the id of the content that it recorded
    is_move: bool = False  # it only gave the file another name


class _Change(NamedTuple):
    name: str
    status: str  # A for added, D for deleted
    old_blob: str
    commit: Commit


def git_output(tree: os.PathLike[str], *arguments: str) -> str:
    """Run a quick command. If git is missing, fails or is slow, the output is empty."""
    import subprocess

    with suppress(OSError, subprocess.SubprocessError):
        output = subprocess.check_output(
            [*_GIT, *arguments],
            cwd=tree,
            env=_environment(),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_QUICK_SECONDS,
        )
        return os.fsdecode(output).strip()
    return ""


def _environment() -> dict[str, str]:
    inherited = users_environment().items()
    kept = {name: value for name, value in inherited if not name.startswith("GIT_")}
    return kept | {"GIT_NO_LAZY_FETCH": "1"}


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


def _ask_git(tree: str, names: set[str]) -> dict[str, Commit]:
    """Ask about a few files by name, which is quicker. Their earlier names need the whole log."""
    commits: dict[str, Commit] = {}
    if len(names) <= _MAX_NAMED:
        commits = _read_log(tree, names, [f":(literal){name}" for name in names])
        names = {name for name, commit in commits.items() if commit.is_move}
    every_note = [f":(icase)*{extension}" for extension in extensions_of(FILE_TYPES)]
    return commits | (_read_log(tree, names, every_note) if names else {})


def _read_log(tree: str, names: set[str], patterns: list[str]) -> dict[str, Commit]:
    import subprocess
    import threading

    with subprocess.Popen(
        [*_GIT, *_LOG, "--", *patterns],
        cwd=tree,
        env=_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as git:
        assert git.stdout
        watchdog = threading.Timer(_TIMEOUT_SECONDS, git.kill)
        watchdog.start()
        try:
            commits = _dating_commits(_changes(git.stdout), names)
        finally:
            watchdog.cancel()
            watchdog.join()
            git.kill()
    return commits


def _dating_commits(history: Iterable[list[_Change]], names: set[str]) -> dict[str, Commit]:
    """Find the commit that last changed each file's content. One that only moved it is passed."""
    waiting = {name: name for name in names}  # by the name that each had at this point
    commits = {}
    for changes in history:
        removed = {change.old_blob: change.name for change in changes if change.status == "D"}
        for change in changes:
            if name := waiting.pop(change.name, None):
                is_move = change.status == "A" and change.commit.blob in removed
                commits[name] = change.commit._replace(is_move=is_move)
                if is_move:
                    waiting[removed[change.commit.blob]] = name
        if not waiting:
            break
    return commits


def _changes(log: IO[bytes]) -> Iterator[list[_Change]]:
    """Yield each commit's changes, newest first.

    The oldest commit of a shallow clone seems to add every file, and so dates none.
    """
    when = ""
    changes: list[_Change] = []
    fields = _fields(log)
    for field in map(str.strip, fields):
        if field.startswith(":"):
            name = next(fields, "")
            *_, old_blob, blob, status = field.split()
            if when:
                changes.append(_Change(name, status, old_blob, Commit(when, blob)))
        elif field:
            yield changes
            changes = []
            moment, *marks = field.replace(",", "").split()
            when = "" if "grafted" in marks else moment
    yield changes


def _fields(log: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := os.read(log.fileno(), 1 << 16):
        *whole, rest = (rest + chunk).split(b"\0")
        yield from map(os.fsdecode, whole)
