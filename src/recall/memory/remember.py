"""Writes one note of a fact, a decision or a preference."""

import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from recall import limits
from recall.corpus import Corpus
from recall.errors import UsageError
from recall.index.workspace import Access, Workspace
from recall.memory.folder import Fields, MemoryFolder, digest, frontmatter, read_note, slug
from recall.memory.session_notes import cleaned, one_line
from recall.notes.resolve import required_note
from recall.notes.supersession import read_supersession
from recall.parsing.paths import kind_of_folder
from recall.results import Filters
from recall.search.options import Options, without_syntax
from recall.search.pipeline import search
from recall.sources.projects import Project, project_of, work_tree_of
from recall.store import notes
from recall.text.dates import today

_LONGEST_TITLE = 70
_SIMILAR_FROM = 0.35
_MAX_SIMILAR = 5
_COMPARED_CHARS = 600


class Remembered(NamedTuple):
    path: str
    created: bool
    similar: list[str]


class Memory(NamedTuple):
    text: str
    kind: str
    title: str
    project: str | None
    tags: list[str]
    said_in: Project


def checked_memory(
    text: str, kind: str, title: str | None, project: str | None, tags: Sequence[str]
) -> Memory:
    if len(text) > limits.REMEMBERED_CHARS:
        raise UsageError(
            f"The text is over the limit of {limits.REMEMBERED_CHARS:,} characters. Save it as a note instead."
        )
    if not (text := cleaned(text)):
        raise UsageError(
            'There is nothing to remember. Give the text, as in: recall remember "Deploys go out on Tuesdays"'
        )
    if not (name := slug(cleaned(kind))):
        raise UsageError("--kind needs a word, such as fact, decision, preference or warning.")
    opening = text.partition("\n")[0].lstrip("#-*> ").partition(". ")[0].rstrip(".")
    return Memory(
        text=text,
        kind=kind_of_folder(name) or name,
        title=one_line(title, limits.NAME_CHARS) if title else one_line(opening, _LONGEST_TITLE),
        project=one_line(project or "", 100) or None,
        tags=[
            one_line(tag, 100).lstrip("#")
            for given in tags
            for tag in given.split(",")
            if tag.strip("# ")
        ],
        said_in=project_of(os.getcwd()) if work_tree_of(os.getcwd()) else Project(None),
    )


def remember(workspace: Workspace, memory: Memory, supersedes: Sequence[str]) -> Remembered:
    """Write the note, index it, and name the notes that it resembles."""
    folder = MemoryFolder(workspace.config)

    def look_up(corpus: Corpus) -> tuple[list[str], set[str]]:
        index = corpus.index
        targets = [required_note(corpus, ref) for ref in supersedes]
        superseded = notes.paths(index, read_supersession(index).superseded)
        return notes.paths_in_order(index, targets), set(superseded.values())

    targets, superseded = workspace.read(look_up, Access(refresh=True))
    similar = _similar(workspace, memory.text)
    note, is_new = write_memory(folder, memory, targets, superseded.__contains__)
    workspace.refresh(Access(refresh=True, needs_vectors=True))
    others = [path for path in similar if path != str(note) and path not in targets]
    return Remembered(str(note), is_new, others)


def _similar(workspace: Workspace, text: str) -> list[str]:
    """List notes that the caller may want to supersede, which a session is not."""
    query = without_syntax(text[:_COMPARED_CHARS]) or "?"
    options = Options(top=_MAX_SIMILAR, min_score=_SIMILAR_FROM, is_statement=True)
    found = search(workspace, query, Filters(not_kind="session"), options, Access(refresh=True))
    return [result.hit.path for result in found.results]


def write_memory(
    folder: MemoryFolder,
    memory: Memory,
    supersedes: list[str],
    is_superseded: Callable[[str], bool],
) -> tuple[Path, bool]:
    """Its note, and whether that is new. What was superseded can be said again."""
    note_id = digest(" ".join(memory.text.casefold().split()))
    directory = folder.path / (
        memory.kind if memory.kind.endswith(("s", "y")) else f"{memory.kind}s"
    )
    # A relative path still holds when the memory folder moves.
    targets = [
        os.path.relpath(path, directory) if folder.holds(Path(path)) else path
        for path in supersedes
    ]
    with folder.locked():
        alike = folder.notes_by_id().get(note_id, [])
        for note in alike:
            if str(note) in supersedes or (
                _says_as_much(read_note(note), memory, targets) and not is_superseded(str(note))
            ):
                return note, False
        stem = f"{today()}-{slug(memory.title) or 'note'}-{note_id}"
        names = (
            f"{stem}-{number}.md" if number > 1 else f"{stem}.md"
            for number in range(1, len(alike) + 2)
        )
        note = next(directory / name for name in names if not os.path.lexists(directory / name))
        fields: Fields = {
            "kind": memory.kind,
            "title": memory.title,
            "date": str(today()),
            "created_at": f"{today()}T{datetime.now():%H:%M:%S}",
            **_project_fields(memory),
            "tags": memory.tags,
            "supersedes": targets,
        }
        folder.write(note, f"---\n{frontmatter(fields)}---\n\n{memory.text}\n")
    return note, True


def _project_fields(memory: Memory) -> Fields:
    if not memory.project:
        return {"said_in": memory.said_in.name}
    is_here = Project(memory.project).is_same_as(memory.said_in)
    repository = memory.said_in.repository if is_here else ()
    return {"project": memory.project, "repository": [cleaned(each) for each in repository]}


def _says_as_much(note: str, memory: Memory, targets: list[str]) -> bool:
    """Tell whether a note still holds these words, for this project or all. Any kind is a fact."""
    head, _, body = note.partition("\n---\n")
    head += "\n"
    own_project = frontmatter({"project": memory.project})
    holds_here = "\nproject: " not in head or (own_project != "" and own_project in head)
    return (
        holds_here
        and body.split() == memory.text.split()
        and (memory.kind == "fact" or frontmatter({"kind": memory.kind}) in head)
        and all(os.path.basename(target) in head for target in targets)
    )
