"""Setting a corpus up, and keeping its index current."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from recall.api.agents import AgentMemory
from recall.api.opened import Location
from recall.results import IngestReport
from recall.system.variables import as_written

if TYPE_CHECKING:
    from recall.index.status import Status
    from recall.results import Finding


class Upkeep(AgentMemory):
    @staticmethod
    def init(folders: Sequence[Location], config: Location | None = None, *, corpus: str | None = None) -> Path:
        """Write a commented config for the folders, and return its path. An existing file is never replaced."""
        from recall.config import edit

        return edit.init(folders, config, corpus)

    @staticmethod
    def add_sources(
        folders: Sequence[Location], config: Location | None = None, *, corpus: str | None = None
    ) -> tuple[Path, list[Path]]:
        """Add folders to a config, keeping its comments. Returns its path, and the folders that were new to it."""
        from recall.config import edit

        return edit.add(folders, config, corpus)

    @staticmethod
    def trust(config: Location | None = None) -> tuple[Path, list[str]]:
        """Accept a config that is only found. Returns its path, and the keys that this allows."""
        from recall.config import edit

        return edit.accept(config)

    @staticmethod
    def stop() -> int:
        """Stop this user's background model processes, and return how many there were."""
        from recall.models import warm

        locks = [lock for lock, _, _ in warm.running()]
        for lock in locks:
            warm.stop(lock)
        return len(locks)

    def ingest(self, *, embed: bool = True, rebuild: bool = False, prune: bool = False) -> IngestReport:
        """Bring the index up to date: keywords first, then vectors. Installed agents' conversations come first."""
        warnings = []
        if self.memory and (self._config.home / "agents.json").exists():
            from recall.agents.install import installed

            folders = [
                folder for listed in installed(self._config).values() for folder in listed if os.path.isdir(folder)
            ]
            warnings = self._import(folders, with_zips=False).warnings
        report = self._workspace.ingest(embed, rebuild, prune)
        report.warnings[:0] = warnings
        return report

    def watch(self, *, embed: bool = True, stop: threading.Event | None = None) -> Iterator[IngestReport]:
        """Ingest, and again after each change, until `stop` is set. Yields the first report and those with news."""
        return self._workspace.watch(embed, stop or threading.Event())

    def status(self, *, refresh: bool = False) -> Status:
        """What is indexed and pending. Without `refresh`, it changes nothing."""
        from recall.index.status import status

        if refresh:
            self._workspace.read(lambda index, notices: None, "vectors", None, False)
        config = self._workspace.current_config()
        with self._workspace.open_or_empty() as index, index.snapshot():
            return status(index, config)

    def doctor(self) -> list[Finding]:
        """Check the sources, SQLite, the model and the index. Each finding that is not ok has a remedy."""
        from dataclasses import replace

        from recall.agents.install import check_agents
        from recall.index.doctor import doctor

        findings = [*doctor(self._workspace), *check_agents(self._config)]
        return [replace(finding, message=as_written(finding.message)) for finding in findings]
