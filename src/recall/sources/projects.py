"""The project that a folder belongs to: its repository, under any name, clone or work tree."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from recall.parsing.properties import Properties
from recall.sources.git import git_output
from recall.system.escaping import encodable, printable

_LONGEST_NAME = 100


class Project(NamedTuple):
    name: str | None
    # Its origin and its first commit. Repositories that share either are one.
    repository: tuple[str, ...] = ()

    @classmethod
    def named_in(cls, frontmatter: dict[str, Any]) -> "Project":
        properties = Properties(frontmatter)
        return cls(properties.first("project"), tuple(properties.all("repository")))

    def is_same_as(self, other: "Project") -> bool:
        """Compare by repository where both are known, and else by name."""
        if self.repository and other.repository:
            return not set(self.repository).isdisjoint(other.repository)
        return (self.name or "").casefold() == (other.name or "").casefold()


def work_tree_of(folder: str) -> Path | None:
    """Find the top of the git work tree. A home folder that is kept in git is no project."""
    with suppress(OSError, ValueError):
        for above in (Path(folder), *Path(folder).parents):
            is_home = str(above) == os.path.expanduser("~")
            if above.is_absolute() and not is_home and (above / ".git").exists():
                return above
    return None


def project_of(folder: str, origin: str = "") -> Project:
    """Identify a folder's project. `origin` is its remote's address, for a folder that is gone."""
    if tree := work_tree_of(_main_folder(folder)):
        return Project(project_name(folder), _repository(tree))
    if address := _plain_address(origin):
        return Project(_as_name(address), (address,))
    return Project(project_name(folder))


@lru_cache(maxsize=256)
def project_name(folder: str) -> str | None:
    """Name a folder's repository, which all its work trees share; else the folder itself."""
    folder = _main_folder(folder)
    if tree := work_tree_of(folder):
        folder = str(tree)
        with suppress(OSError):
            link = (tree / ".git").read_text(errors="replace")
            # The repository is in shop/.git, or else bare, in shop/.bare or shop.git.
            if main := re.match(r"gitdir: (.+?)(?:/\.git|/\.bare|\.git)?/worktrees/[^/]+$", link):
                folder = os.path.normpath(tree / main[1])
    return None if folder == os.path.expanduser("~") else _as_name(folder)


def _main_folder(folder: str) -> str:
    """Claude Code's work trees lie inside the project, and are soon removed."""
    return re.sub(r"/\.claude/worktrees/.*", "", os.path.normpath(folder.replace("\\", "/")))


def _as_name(path: str) -> str | None:
    name = printable(os.path.basename(path))[:_LONGEST_NAME]
    return name if name.strip(".") else None


@lru_cache(maxsize=256)
def _repository(tree: Path) -> tuple[str, ...]:
    origin = _plain_address(git_output(tree, "config", "--get", "remote.origin.url"))
    roots = git_output(tree, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    return tuple(filter(None, (origin, roots[:12])))


def _plain_address(url: str) -> str:
    """Spell a remote the same for HTTPS and SSH, and without its credentials."""
    address = re.sub(r"^(?:\w+://)?(?:.*@)?", "", url.strip()[:1000])
    address = re.sub(r":(?:\d+/)?", "/", address, count=1)
    return printable(address).rstrip("/").removesuffix(".git").lower()


def is_ignored(folder: str, ignored: Sequence[str]) -> bool:
    """Tell whether a working directory is in one of those projects, each a name or a folder."""
    if not folder:
        return False
    name = (project_name(folder) or "").casefold()
    for entry in ignored:
        if not os.path.isabs(entry):
            if entry.casefold() == name:
                return True
        elif Path(os.path.realpath(encodable(folder))).is_relative_to(os.path.realpath(entry)):
            return True
    return False
