"""What every part of the API stands on."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from recall import limits
from recall.config import Config, load_config
from recall.config.locate import named_config
from recall.errors import UsageError
from recall.index.workspace import Workspace
from recall.reporting import Progress
from recall.results import Filters

Location = str | os.PathLike[str]
NO_FILTERS = Filters()


class Opened:
    def __init__(
        self,
        config: Location | None = None,
        *,
        dir: Location | Sequence[Location] | None = None,
        db: Location | None = None,
        corpus: str | None = None,
        discover: bool = True,
        keep_warm: bool = False,
        progress: Progress | None = None,
    ) -> None:
        if corpus and (config or dir):
            raise UsageError("--corpus names the corpus, and so do --config and --dir. Give one of them.")
        folders = [dir] if isinstance(dir, str | os.PathLike) else list(dir or ())
        settings = load_config(named_config(corpus) if corpus else config, list(filter(None, folders)), db, discover)
        self._workspace = Workspace(settings, progress or Progress(), settings.keep_warm if keep_warm else 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def corpus(self) -> Path:
        """The config file, or the folder that is the whole corpus."""
        return self._workspace.config.origin

    @property
    def _config(self) -> Config:
        return self._workspace.config

    @property
    def memory(self) -> Path | None:
        """The folder that recall writes notes in, if the corpus has one."""
        return self._config.memory

    @property
    def masks_credentials(self) -> bool:
        return self._config.redact


def checked_top(top: int) -> int:
    if not 1 <= top <= limits.TOP:
        raise UsageError(f"--top must be between 1 and {limits.TOP:,}, not {top}.")
    return top
