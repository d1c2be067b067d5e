"""Removes a note that recall wrote, for good."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recall import limits
from recall.corpus import Corpus
from recall.errors import NotFoundError, UsageError
from recall.index import sync
from recall.index.workspace import Access, Budget, Workspace
from recall.memory import forgotten, items
from recall.memory.distilled import DistilledLog
from recall.memory.failures import drop_failures_naming
from recall.memory.folder import (
    MemoryFolder,
    frontmatter,
    id_of,
    is_ours,
    properties_of,
    read_note,
    without_digest,
)
from recall.memory.importer import drop_from_seen
from recall.memory.items import Item
from recall.memory.message_log import MessageLog
from recall.notes.resolve import required_note
from recall.parsing.session import is_imported
from recall.results import Filters, Notice, Results
from recall.search.options import Options, without_syntax
from recall.search.pipeline import search
from recall.store.notes import paths_in_order
from recall.system.escaping import encodable

_HELD_OPEN = Notice(
    "held_open",
    "Another program is reading the index, so the text may still be in its file. "
    "Close that program, and run `recall ingest`.",
)


def forget(workspace: Workspace, ref: str) -> Results[str]:
    """Remove a note, and return the files that went."""
    folder = MemoryFolder(workspace.config)
    note = _find(workspace, folder, ref)
    if not _is_own_note(folder, note):
        advice = "To hide it, add it to `exclude`."
        raise UsageError(f"recall did not write {note}, and never removes such a note. {advice}")
    return _remove(workspace, folder, [note])


def forget_project(workspace: Workspace, name: str, *, dry_run: bool) -> Results[str]:
    """Remove the notes that recall wrote for a project, and return them."""
    folder = MemoryFolder(workspace.config)
    notes = [
        note
        for listed in folder.notes_by_id().values()
        for note in listed
        if _is_own_note(folder, note)
        and name.casefold() in map(str.casefold, properties_of(read_note(note)).all("project"))
    ]
    if not notes:
        advice = "`recall recent --kind session` shows the projects' names."
        raise UsageError(f"recall has written no note for the project {name!r}. {advice}")
    return Results(map(str, notes)) if dry_run else _remove(workspace, folder, notes)


def _remove(workspace: Workspace, folder: MemoryFolder, named: list[Path]) -> Results[str]:
    """Each step can be repeated after a crash."""
    workspace.ingest(Budget(embed_seconds=0))  # a note may be indexed under a name that it had
    with folder.locked("import"), folder.locked():
        sessions = [note for note in named if is_imported(properties_of(read_note(note)))]
        sessions = _forget_sessions(folder, sessions)
        _forget_evidence(folder, named)
        taught, notices = _drop_from_items(folder, sessions, named)
        notes = list(dict.fromkeys([*named, *sessions, *taught]))
        notices += _forks(folder, sessions) if sessions else []
        paths = [str(each) for each in notes]
        drop_from_seen(folder, {os.path.relpath(each, folder.path) for each in notes})
        _drop_from_successors(folder, notes)
        workspace.write(lambda corpus: sync.purge(corpus.index, paths))
        for each in notes:
            each.unlink()
        # Another process may have read them again meanwhile.
        workspace.write(lambda corpus: sync.purge(corpus.index, paths))
    workspace.ingest(Budget(embed_seconds=0))
    # An index that was found damaged on the way is set aside with the text in it.
    Path(f"{workspace.config.index_path}.damaged").unlink(missing_ok=True)
    drop_failures_naming(note.name for note in notes)
    with workspace.inspect() as corpus:
        if corpus.index.meta("must_scrub"):
            notices.append(_HELD_OPEN)
    return Results(paths, notices)


def _find(workspace: Workspace, folder: MemoryFolder, ref: str) -> Path:
    """Find a note by its path, which serves for an excluded one too, or else through the index."""
    with suppress(ValueError):
        path = Path(os.path.abspath(os.path.expanduser(ref)))
        if path.is_relative_to(folder.path) and _is_own_note(folder, path):
            return path

    def look_up(corpus: Corpus) -> Path:
        return Path(paths_in_order(corpus.index, [required_note(corpus, ref)])[0])

    try:
        return workspace.read(look_up, Access(refresh=True))
    except NotFoundError as error:
        return _by_its_words(workspace, folder, ref, error)


def _by_its_words(
    workspace: Workspace, folder: MemoryFolder, text: str, error: NotFoundError
) -> Path:
    """Find the one note that says just this. If there is none, name those that come near."""
    query = without_syntax(encodable(text)[: limits.QUERY_CHARS]) or "?"
    filters = Filters(path=f"{folder.path}/", include_superseded=True, include_forgotten=True)
    found = search(workspace, query, filters, Options(mode="keyword", top=5), Access(refresh=False))
    near = [Path(each.hit.path) for each in found.results if not each.hit.weak]
    near = [note for note in near if _is_own_note(folder, note)]
    same = [
        note for note in near if Item.read(note).says.rstrip(".。") == text.strip().rstrip(".。")
    ]
    if len(same) == 1:
        return same[0]
    if near:
        raise NotFoundError(f"{error} These come near: {', '.join(map(str, same or near))}")
    raise error


def _forget_sessions(folder: MemoryFolder, named: list[Path]) -> list[Path]:
    """Bar conversations from later imports, and list their notes: each may have several.

    One that the user both renamed and edited may be a copy that became their own, and stays.
    """
    if not named:
        return []
    ids = set(filter(None, map(id_of, named)))
    notes = list(named)
    for note_id, listed in folder.notes_by_id().items():
        for other in listed if note_id in ids else ():
            if other in named or not _is_own_note(folder, other):
                continue
            if note_id in other.name or without_digest(read_note(other)) is not None:
                notes.append(other)
    logs = [MessageLog(folder, note_id) for note_id in ids]
    messages = [message for note in notes for message in forgotten.digests_of(read_note(note))]
    messages += [message for log in logs for message in log.digests_with_start()]
    folder.add_forgotten([*ids, *messages])
    for note_id in ids:
        MessageLog(folder, note_id).remove()
        DistilledLog(folder, note_id).remove()
    return notes


def _forget_evidence(folder: MemoryFolder, notes: list[Path]) -> None:
    """Bar the messages that these items rest on from being distilled again."""
    if messages := [message for note in notes for message in Item.read(note).message_ids]:
        folder.add_forgotten(messages)


def _drop_from_items(
    folder: MemoryFolder, sessions: list[Path], named: list[Path]
) -> tuple[list[Path], list[Notice]]:
    """Take the sessions' words out of items. Returns those that rest on nothing else."""
    ids = set(filter(None, map(id_of, sessions)))
    emptied, notices = [], []
    for item in items.resting_on(folder, ids) if ids else ():
        if item.path in named:
            continue
        if not item.may_change:
            message = f"{item.path} quotes it, and stays since you edited it. Forget that too."
            notices.append(Notice("edited_item", message))
        elif not items.drop_evidence(folder, item, ids):
            emptied.append(item.path)
    return emptied, notices


def _forks(folder: MemoryFolder, gone: list[Path]) -> Iterator[Notice]:
    """Name the other notes that hold its messages. They stay, since either may be the original."""
    texts = [read_note(note) for note in gone]
    messages = {message for text in texts for message in forgotten.digests_of(text)}
    ids = set(map(id_of, gone))
    days = tuple(day for text in texts for day in re.findall(r"(?m)^date: (.*)", text)[:1])
    for note in (each for notes in folder.notes_by_id().values() for each in notes):
        is_of_another_day = note.name[:4].isdigit() and not note.name.startswith(days)
        if note in gone or is_of_another_day or not _is_own_note(folder, note):
            continue
        is_its_copy = id_of(note) in ids
        if is_its_copy or messages.intersection(forgotten.digests_of(read_note(note))[:1]):
            yield Notice(
                "fork", f"{note} shares messages with it. Forget that too, to remove them."
            )


def _drop_from_successors(folder: MemoryFolder, gone: list[Path]) -> None:
    """Take the notes out of the `supersedes` that recall wrote: a name can spell out a fact.

    What a forgotten note replaced stays replaced, if a newer one is left.
    """
    replaced_by_gone = {note.name: _replaced_by(note) for note in gone}
    for note in (each for notes in folder.notes_by_id().values() for each in notes):
        if note.is_relative_to(folder.path / "sessions") or not _is_own_note(folder, note):
            continue
        head, rule, body = (without_digest(read_note(note)) or "").partition("\n---\n")
        line = re.search(r"\nsupersedes: (\[.*\])", head)
        targets = json.loads(line[1]) if line else []
        kept = [
            each for target in targets for each in _standing(note.parent, target, replaced_by_gone)
        ]
        if line and kept != targets:
            new_line = f"\n{frontmatter({'supersedes': kept})}".removesuffix("\n")
            folder.write(note, head.replace(line[0], new_line) + rule + body)


def _replaced_by(note: Path) -> list[Path]:
    targets = properties_of(read_note(note)).all("supersedes")
    return [Path(os.path.normpath(note.parent / target)) for target in targets]


def _standing(folder: Path, target: str, replaced_by_gone: dict[str, list[Path]]) -> list[str]:
    """Return the target, or for a forgotten one the notes that it replaced."""
    name = os.path.basename(target)
    if name not in replaced_by_gone:
        return [target]
    others = {other: paths for other, paths in replaced_by_gone.items() if other != name}
    return [
        each
        for path in replaced_by_gone[name]
        for each in _standing(folder, os.path.relpath(path, folder), others)
    ]


def _is_own_note(folder: MemoryFolder, note: Path) -> bool:
    with suppress(OSError):
        if folder.holds(note) and note.is_file():
            text = read_note(note)
            # A note of the user's that began as a copy has the digest, but no id and other words.
            return is_ours(text) and (id_of(note) is not None or without_digest(text) is not None)
    return False
