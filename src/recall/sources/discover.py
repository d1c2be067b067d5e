"""Lists the notes under the configured sources, without reading them."""

import os
import re
import stat
import unicodedata
from collections.abc import Callable
from operator import attrgetter

from recall.config import Config, Source
from recall.formats import extensions_of
from recall.system.globs import glob_regex

_SIDE_FILES = ("~$", "._", ".#")
_SKIPPED_FOLDERS = ("trashbox", "node_modules")

Stamp = tuple[int, int, int]  # size, mtime and ctime


stamp_of: Callable[[os.stat_result], Stamp] = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")


def is_note_name(name: str, source: Source) -> bool:
    """Tell whether the source reads files of that name."""
    # ._x.md and .#x.md are the side files of macOS and Emacs, and ~$x.docx is Word's.
    return name.lower().endswith(extensions_of(source.types)) and not name.startswith(_SIDE_FILES)


def unreadable(error: OSError) -> str:
    return (
        f"cannot be read ({error.strerror}); what was indexed from it stays. Check its permissions."
    )


def _composed(path: str) -> str:
    """macOS stores é as two characters."""
    return unicodedata.normalize("NFC", path)


class Listing:
    """What is on disk now. Each file is listed once, however many sources or links lead to it."""

    def __init__(self, config: Config, also: tuple[str, ...] = ()) -> None:
        """`also` names extensions to list beside those of the sources' types."""
        self._also = also
        self.files: dict[Source, dict[str, Stamp]] = {}
        self.problems: dict[str, str] = {}  # path to what is wrong with it
        self.unreachable: list[str] = []  # paths whose notes cannot be seen, but may well be there
        self.missing: list[Source] = []
        self.empty: list[Source] = []
        self._base = f"{config.base}{os.sep}"
        # A rule with a folder in it, such as notes/drafts/, may start at the source or at the
        # config's folder.
        self._rules = [
            (re.compile(regex).match, excludes, is_anchored)
            for regex, excludes, is_anchored in reversed(config.exclude)
        ]
        self._taken: dict[str, set[str]] = {}  # names, by the real path of their folder
        # A source that names a kind is more specific than one that merely contains the same files.
        for source in sorted(
            config.sources, key=lambda source: -len(source.path) if source.kind else 0
        ):
            self._scan(source)

    def _scan(self, source: Source) -> None:
        self.files[source] = {}
        self._saw_notes = False
        start = source.root if source.pattern else source.path
        if not os.path.exists(start):
            self.missing.append(source)
            return
        self._wanted = re.compile(glob_regex(source.pattern)).match if source.pattern else None
        self._visited: set[str] = set()
        # Links come last, so that a note is listed under its own path where it has one.
        self._links = [start]
        while self._links:
            self._follow(self._links.pop(0), source)
        if not self._saw_notes and not source.is_optional:
            self.empty.append(source)

    def _follow(self, path: str, source: Source) -> None:
        try:
            status = os.stat(path)
        except OSError as error:
            # It may lead to a folder on a volume that is not mounted.
            self.unreachable.append(path + os.sep)
            if is_note_name(os.path.basename(path), source) or not os.path.splitext(path)[1]:
                self.problems[path] = (
                    f"is a link that leads nowhere ({error.strerror}). Mend or remove it."
                )
            return
        if stat.S_ISDIR(status.st_mode):
            if self._enters(path, source):
                self._walk(path, source)
        elif path == source.path or (
            is_note_name(os.path.basename(path), source) and self._is_wanted(path, source)
        ):
            self._add(path, status, source)

    def _walk(self, top: str, source: Source) -> None:
        stack = [(top, os.path.realpath(top))]
        while stack:
            folder, real = stack.pop()
            if real not in self._visited:
                self._visited.add(real)
                below = self._list_folder(folder.rstrip(os.sep) + os.sep, real, source)
                stack += [
                    (path, os.path.join(real, os.path.basename(path))) for path in sorted(below)
                ]
        self._links.sort()

    def _list_folder(self, prefix: str, real: str, source: Source) -> list[str]:
        """Take the folder's notes and return its folders.

        Every search runs this over every note.
        """
        folders = []
        extensions = extensions_of(source.types) + self._also
        taken = self._taken.setdefault(real, set())
        try:
            # With a descriptor, the kernel need not resolve the whole path again for each file.
            descriptor = os.open(prefix, os.O_RDONLY | os.O_DIRECTORY)
            try:
                notes = []
                for entry in list(os.scandir(descriptor)):
                    if not entry.is_file(follow_symlinks=False):
                        folders += self._list_other(entry, prefix + entry.name, source)
                    elif entry.name.lower().endswith(extensions) and not entry.name.startswith(
                        _SIDE_FILES
                    ):
                        notes.append(entry)
                if self._rules or self._wanted:
                    notes = [
                        entry for entry in notes if self._is_wanted(prefix + entry.name, source)
                    ]
                self._saw_notes = self._saw_notes or bool(notes)
                notes = [entry for entry in notes if entry.name not in taken] if taken else notes
                self._take(notes, prefix, self.files[source])
                taken.update(entry.name for entry in notes)
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            pass
        except OSError as error:
            self._cannot_read(prefix.rstrip(os.sep), prefix, error)
        return folders

    def _take(self, notes: list[os.DirEntry[str]], prefix: str, files: dict[str, Stamp]) -> None:
        for entry in notes:
            path = prefix + entry.name
            try:
                files[path] = stamp_of(entry.stat())
            except FileNotFoundError:
                pass
            except OSError as error:
                self._cannot_read(path, path, error)

    def _list_other(self, entry: os.DirEntry[str], path: str, source: Source) -> list[str]:
        """A folder to enter, if it is one. Links and special files are looked at after the walk."""
        if entry.is_dir(follow_symlinks=False):
            return [path] if self._enters(path, source) else []
        if self._may_follow(path, source):
            self._links.append(path)
        return []

    def _cannot_read(self, path: str, covers: str, error: OSError) -> None:
        self._saw_notes = True
        self.unreachable.append(covers)
        self.problems[path] = unreadable(error)

    def _add(self, path: str, status: os.stat_result, source: Source) -> None:
        self._saw_notes = True
        folder, name = os.path.split(os.path.realpath(path))
        if not stat.S_ISREG(status.st_mode):
            self.problems[path] = (
                "is not a regular file; skipped. Rename it or add it to `exclude`."
            )
        elif name not in self._taken.setdefault(folder, set()):
            self._taken[folder].add(name)
            self.files[source][path] = stamp_of(status)

    def _may_follow(self, path: str, source: Source) -> bool:
        return (
            not self._is_excluded(path, source)
            if is_note_name(os.path.basename(path), source)
            else self._enters(path, source)
        )

    def _is_wanted(self, path: str, source: Source) -> bool:
        if self._wanted and not self._wanted(path[len(source.root) :].lstrip(os.sep)):
            return False
        return not self._is_excluded(path, source)

    def _enters(self, folder: str, source: Source) -> bool:
        if folder in (source.root, source.path):
            return True
        pattern = source.pattern.split("/") if source.pattern else ["**"]
        name = os.path.basename(folder)
        if name.startswith(".") or name in _SKIPPED_FOLDERS:
            named = (part for part in pattern if part[0] == name[0])
            if not any(re.match(glob_regex(part), name) for part in named):
                return False
        if source.pattern:
            # Walk no further than the glob can reach.
            for part, step in zip(
                pattern, os.path.relpath(folder, source.root).split(os.sep), strict=False
            ):
                if "**" in part:
                    break
                if not re.match(glob_regex(part), step):
                    return False
        return not self._is_excluded(folder + os.sep, source)

    def _is_excluded(self, path: str, source: Source) -> bool:
        """As in git, the last rule that matches decides."""
        inside = _composed(path[len(source.root) :].lstrip(os.sep))
        from_base = (
            _composed(path.removeprefix(self._base)) if path.startswith(self._base) else inside
        )
        for matches, excludes, reads_from_base in self._rules:
            if matches(inside) or (reads_from_base and matches(from_base)):
                self._saw_notes = self._saw_notes or excludes  # left out on purpose, not gone
                return excludes
        return False
