"""The project that a folder belongs to."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from recall.system.escaping import encodable, printable


def repository_of(folder: str) -> Path | None:
    """A home folder that is kept in git is no project."""
    with suppress(OSError, ValueError):
        for above in (Path(folder), *Path(folder).parents):
            if (
                str(above) != os.path.expanduser("~")
                and os.path.isabs(above)
                and (above / ".git").exists()
            ):
                return above
    return None


@lru_cache(maxsize=256)
def project_of(folder: str) -> str | None:
    """The name of its repository, which all work trees share; else its own name."""
    folder = re.sub(r"/\.claude/worktrees/.*", "", os.path.normpath(folder.replace("\\", "/")))
    if root := repository_of(folder):
        with suppress(OSError):
            main = re.match(
                r"gitdir: (.+)/\.git/worktrees/", (root / ".git").read_text(errors="replace")
            )
            root = Path(main[1]) if main else root
        folder = str(root)
    name = printable(os.path.basename(folder))[:100]
    return name if name.strip(".") and folder != os.path.expanduser("~") else None


def is_ignored(folder: str, ignored: Sequence[str]) -> bool:
    """Tell whether a working directory is in one of those projects, each a name or a folder."""
    if not folder:
        return False
    name = (project_of(folder) or "").casefold()
    for entry in ignored:
        if not os.path.isabs(entry):
            if entry.casefold() == name:
                return True
        elif Path(os.path.realpath(encodable(folder))).is_relative_to(os.path.realpath(entry)):
            return True
    return False
