"""Being the memory of a person's agents."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recall.api.opened import Location, Opened
from recall.errors import UsageError
from recall.results import Values

if TYPE_CHECKING:
    from recall.agents.install import Installation
    from recall.memory.archive import ImportReport
    from recall.memory.remember import Remembered

_INDEXED_BYTES = 2_000_000
_INDEXED_BYTES_EACH = 100_000


class AgentMemory(Opened):
    def import_conversations(self, paths: Sequence[Location] = ()) -> ImportReport:
        """Turn transcripts and exports into notes in the memory folder. With no paths, the agents' own folders."""
        named = [os.path.abspath(os.path.expanduser(path)) for path in paths]
        if missing := [path for path in named if not os.path.exists(path)]:
            raise UsageError(f"There is no {missing[0]}. Give a transcript, an export or a folder of them.")
        report = self._import(named or list(map(str, self.transcript_folders())), with_zips=bool(named))
        if changed := report.added + report.updated:
            # Indexing is far slower than importing, so a giant conversation does not hold the import up.
            self._workspace.refresh_keywords(_INDEXED_BYTES + changed * _INDEXED_BYTES_EACH)
        return report

    def transcript_folders(self, agent: str | None = None) -> list[Path]:
        """Where that agent, or each of them, keeps its transcripts on this machine."""
        from recall.agents.transcripts import AGENTS, folders_of

        folders = (folder for name in ([agent] if agent else AGENTS) for folder in folders_of(name))
        return [Path(folder) for folder in folders if os.path.isdir(folder)]

    def remember(
        self,
        text: str,
        *,
        kind: str = "fact",
        title: str | None = None,
        project: str | None = None,
        tags: Values = (),
        supersedes: Values = (),
    ) -> Remembered:
        """Write one note in the memory folder, unless it holds that text already."""
        from recall.memory.operations import remember

        return remember(self._workspace, text, kind, title, project, _listed(tags), _listed(supersedes))

    def forget(self, ref: str) -> list[str]:
        """Remove a note that recall wrote, and every trace of it in the index. Returns the files that went."""
        from recall.memory.operations import forget

        return forget(self._workspace, ref)

    def hook(self, event: Mapping[str, Any]) -> str:
        """The context to add for an agent's hook event, if any. From then on this object downloads nothing."""
        from recall.hooks.events import answer_event

        return answer_event(self._workspace, event)

    def capture(self, transcript: str) -> list[str]:
        """What a hook leaves to a detached process: import that transcript, then ingest. Returns the failures."""
        from recall.hooks.events import capture

        return capture(self._workspace, transcript)

    def install(self, agent: str, *, dry_run: bool = False) -> Installation:
        """Register the MCP server, the skill and the hooks with claude, codex or gemini."""
        from recall.agents.install import install
        from recall.memory.folder import MemoryFolder

        MemoryFolder(self._config)  # the hooks need one
        return install(agent, self._config, dry_run)

    @staticmethod
    def preview_install(agent: str) -> Installation:
        """What `install` would change for a user who has no config yet."""
        from recall.agents.install import install
        from recall.config.edit import future_own_config

        return install(agent, future_own_config(), dry_run=True)

    @staticmethod
    def uninstall(agent: str, *, dry_run: bool = False) -> Installation:
        from recall.agents.install import install

        return install(agent, None, dry_run)

    def _import(self, paths: list[str], with_zips: bool) -> ImportReport:
        from recall.memory.folder import MemoryFolder
        from recall.memory.importer import import_paths

        return import_paths(MemoryFolder(self._workspace.current_config()), paths, with_zips, self._workspace.progress)


def _listed(values: Values) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
