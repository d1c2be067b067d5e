"""Lists the notes under the configured sources, without reading them."""

import os
import re
import stat
from operator import attrgetter

from recall.config import Config, Source
from recall.text.globs import glob_regex

EXTENSIONS = (".md", ".markdown", ".mdx")
_SKIPPED_FOLDERS = ("trashbox", "node_modules")

Stamp = tuple[int, int, int]  # size, mtime and ctime


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_note_name(name: str) -> bool:
    # ._x.md and .#x.md are the side files of macOS and Emacs.
    return name.lower().endswith(EXTENSIONS) and not name.startswith(("._", ".#"))


class Listing:
    """What is on disk now. Each file is listed once, however many sources or links lead to it."""

    def __init__(self, config: Config) -> None:
        self.files: dict[Source, dict[str, Stamp]] = {}
        self.problems: dict[str, str] = {}  # path to what is wrong with it
        self.unreachable: list[str] = []  # paths whose notes cannot be seen, but may well be there
        self.missing: list[Source] = []
        self.empty: list[Source] = []
        self.folders: list[str] = []
        self._base = f"{config.base}{os.sep}"
        # A rule with a folder in it, such as notes/drafts/, may start at the source or at the config's folder.
        self._rules = [
            (re.compile(regex).match, excludes, not regex.startswith("^(?:.+/)?"))
            for regex, excludes in reversed(config.exclude)
        ]
        self._taken: set[str] = set()  # real paths
        # A source that names a kind is more specific than one that merely contains the same files.
        for source in sorted(config.sources, key=lambda source: -len(source.path) if source.kind else 0):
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
        if not self._saw_notes:
            self.empty.append(source)

    def _follow(self, path: str, source: Source) -> None:
        try:
            status = os.stat(path)
        except OSError as error:
            self.unreachable.append(path + os.sep)  # it may lead to a folder on a volume that is not mounted
            if is_note_name(os.path.basename(path)) or not os.path.splitext(path)[1]:
                self.problems[path] = f"is a link that leads nowhere ({error.strerror}). Mend or remove it."
            return
        if stat.S_ISDIR(status.st_mode):
            if self._enters(path, source):
                self._walk(path, source)
        elif path == source.path or (is_note_name(os.path.basename(path)) and self._is_wanted(path, source)):
            self._add(path, os.path.realpath(path), status, source)

    def _walk(self, top: str, source: Source) -> None:
        stack = [(top, os.path.realpath(top))]
        is_filtered = bool(self._rules or self._wanted)
        while stack:
            folder, real = stack.pop()
            if real in self._visited:
                continue
            self._visited.add(real)
            self.folders.append(folder)
            prefix, real_prefix = folder.rstrip(os.sep) + os.sep, real.rstrip(os.sep) + os.sep
            for entry in self._entries(folder):
                name = entry.name
                path = prefix + name
                if entry.is_symlink():
                    if self._may_follow(path, source):
                        self._links.append(path)
                elif entry.is_dir():
                    if self._enters(path, source):
                        stack.append((path, real_prefix + name))
                elif is_note_name(name) and (not is_filtered or self._is_wanted(path, source)):
                    try:
                        self._add(path, real_prefix + name, entry.stat(), source)
                    except FileNotFoundError:
                        pass
                    except OSError as error:
                        self._cannot_read(path, path, error)

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=attrgetter("name"))
        except FileNotFoundError:
            return []
        except OSError as error:
            self._cannot_read(folder, folder + os.sep, error)
            return []

    def _cannot_read(self, path: str, covers: str, error: OSError) -> None:
        self._saw_notes = True
        self.unreachable.append(covers)
        self.problems[path] = (
            f"cannot be read ({error.strerror}); what was indexed from it stays. Check its permissions."
        )

    def _add(self, path: str, real: str, status: os.stat_result, source: Source) -> None:
        self._saw_notes = True
        if not stat.S_ISREG(status.st_mode):
            self.problems[path] = "is not a regular file; skipped. Rename it or add it to `exclude`."
        elif real not in self._taken:
            self._taken.add(real)
            self.files[source][path] = stamp_of(status)

    def _may_follow(self, path: str, source: Source) -> bool:
        return (
            not self._is_excluded(path, source) if is_note_name(os.path.basename(path)) else self._enters(path, source)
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
            for part, step in zip(pattern, os.path.relpath(folder, source.root).split(os.sep), strict=False):
                if "**" in part:
                    break
                if not re.match(glob_regex(part), step):
                    return False
        return not self._is_excluded(folder + os.sep, source)

    def _is_excluded(self, path: str, source: Source) -> bool:
        """As in git, the last rule that matches decides."""
        inside = path[len(source.root) :].lstrip(os.sep)
        for matches, excludes, reads_from_base in self._rules:
            if matches(inside) or (reads_from_base and matches(path.removeprefix(self._base))):
                self._saw_notes = self._saw_notes or excludes  # left out on purpose, not gone
                return excludes
        return False
