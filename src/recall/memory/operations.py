"""The memory commands, each on a workspace."""

import os
from collections.abc import Sequence
from dataclasses import replace

from recall.index.workspace import Workspace
from recall.memory.folder import MemoryFolder
from recall.memory.projects import project_of, repository_of
from recall.memory.remember import Remembered
from recall.notes.filters import read_filters
from recall.notes.resolve import required_note
from recall.notes.supersession import read_supersession
from recall.notes.visibility import read_visibility
from recall.reporting import Notices
from recall.results import Context, Filters
from recall.store import notes
from recall.store.index import Index

_SIMILAR_FROM = 0.35
_MAX_SIMILAR = 5
_COMPARED_CHARS = 600


def brief(
    workspace: Workspace,
    filters: Filters,
    budget: int,
    refresh: bool | None,
    read_only: bool,
    folder: str = "",
    session_id: str | None = None,
) -> Context:
    """For the filters' project, else for that of the folder, else for that of the working directory."""
    from recall.memory.briefing import Scope, briefing

    config = workspace.current_config()
    projects = [filters.project] if isinstance(filters.project, str) else list(filters.project)
    folders = [str(config.memory)] if config.memory else []
    if not any(projects):
        folder = folder or os.getcwd()
        projects = list(filter(None, [project_of(folder)]))
        folders += [str(repository_of(folder) or folder)] if projects else []

    def question(index: Index, notices: Notices) -> Context:
        criteria = read_filters(index, config, replace(filters, project=()), notices)
        where = Scope(projects, folders, session_id)
        text, quotes = briefing(index, criteria, read_visibility(index, config, filters), where, budget)
        nothing = f"Nothing is recorded{' for ' + projects[0] if projects else ''} yet."
        return Context(text or nothing, quotes, not quotes, list(notices))

    return workspace.read(question, "keywords", refresh, read_only)


def remember(
    workspace: Workspace,
    text: str,
    kind: str,
    title: str | None,
    project: str | None,
    tags: Sequence[str],
    supersedes: Sequence[str],
) -> Remembered:
    from recall.memory.remember import checked_memory, write_memory

    folder = MemoryFolder(workspace.current_config())
    memory = checked_memory(text, kind, title, project, tags)

    def look_up(index: Index, notices: Notices) -> tuple[list[str], set[str]]:
        targets = [required_note(index, workspace.config, reference) for reference in supersedes]
        return notes.paths_in_order(index, targets), set(
            notes.paths(index, read_supersession(index).superseded).values()
        )

    targets, superseded = workspace.read(look_up, "keywords", True, False)
    similar = _similar(workspace, memory.text)
    note, is_new = write_memory(folder, memory, targets, superseded.__contains__)
    workspace.read(lambda index, notices: None, "vectors", True, False)
    return Remembered(str(note), is_new, [path for path in similar if path != str(note) and path not in targets])


def _similar(workspace: Workspace, text: str) -> list[str]:
    """Notes that the caller may want to supersede, which a session is not."""
    from recall.search.options import Options
    from recall.search.pipeline import Found
    from recall.search.searching import searching

    def finish(found: list[Found], notices: Notices) -> tuple[list[str], list[str]]:
        return [each.hit.path for each in found], []

    words = " ".join(word.lstrip("-") for word in text[:_COMPARED_CHARS].replace('"', " ").split())
    options = Options(top=_MAX_SIMILAR, min_score=_SIMILAR_FROM, is_statement=True)
    return searching(workspace, words or "?", Filters(not_kind="session"), options, False, True, False, finish)


def forget(workspace: Workspace, reference: str) -> list[str]:
    from recall.memory.forget import forget

    folder = MemoryFolder(workspace.current_config())

    def look_up(index: Index, notices: Notices) -> str:
        return notes.paths_in_order(index, [required_note(index, workspace.config, reference)])[0]

    return forget(workspace, folder, workspace.read(look_up, "keywords", True, False))
