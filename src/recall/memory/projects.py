"""The project that a folder belongs to."""

import os
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from recall.system.escaping import printable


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
