"""Writes and changes the notes that `recall distill` keeps, one for each item."""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from recall.memory.folder import (
    Fields,
    MemoryFolder,
    digest,
    frontmatter,
    properties_of,
    read_note,
    slug,
    without_digest,
)
from recall.parsing import item
from recall.parsing.frontmatter import read_frontmatter
from recall.parsing.properties import Properties
from recall.parsing.records import YOU
from recall.sources.projects import Project
from recall.system.escaping import block_quote, plain_markdown, plain_with_code
from recall.text.analyzer import analyze, folded_words

KINDS = ("preference", "decision", "warning", "fact")


class Evidence(NamedTuple):
    """Words of a session."""

    words: str
    speaker: str
    date: str
    time: str
    session: Path
    line: int
    session_id: str
    message_id: str  # the same in a fork of the session

    @property
    def key(self) -> str:
        return f"{self.session_id} {self.message_id}"

    @property
    def moment(self) -> str:
        return f"{self.date} {self.time}".strip()


@dataclass(frozen=True)
class Item:
    """A note of one of the kinds. It may also be one that the person wrote or had remembered."""

    path: Path
    text: str
    properties: Properties
    says: str

    @classmethod
    def read(cls, path: Path) -> "Item":
        text = read_note(path)
        head = read_frontmatter(text)
        sentence = item.sentence_of(text.split("\n")[head.body_start :])
        return cls(path, text, Properties(head.values), sentence)

    @property
    def kind(self) -> str:
        return self.properties.first("kind") or "fact"

    @cached_property
    def project(self) -> Project:
        return Project.named_in(self.properties.written)

    @property
    def message_ids(self) -> list[str]:
        return [key.partition(" ")[2] for key in self.properties.all("evidence")]

    @property
    def may_change(self) -> bool:
        """Whether it was distilled, and nobody has edited it since."""
        return item.is_item(self.properties) and without_digest(self.text) is not None

    @property
    def sources(self) -> list["_Quotation"]:
        """The quotations of a note that may change, oldest first."""
        blocks = re.findall(r"(?m)^>.*\n(?:>.*\n)*\n(?!>).*", self.text.partition("\n---\n")[2])
        return list(map(_Quotation, self.properties.all("evidence"), blocks))

    @cached_property
    def sentence_ids(self) -> set[str]:
        """What it says, and what it said before the person edited it."""
        return {sentence_id(self.says), *self.properties.all("sentence_id")}

    @cached_property
    def terms(self) -> set[str]:
        return terms_of(self.says)


class _Quotation(NamedTuple):
    key: str
    block: str  # the words, and below them who said them, when and where

    @property
    def speaker(self) -> str:
        return self.block.rpartition("\n")[2].split(" · ")[0]

    @property
    def moment(self) -> str:
        return self.block.rpartition("\n")[2].split(" · ")[1]


def terms_of(text: str) -> set[str]:
    return set(analyze(text, "english").split())


def sentence_id(sentence: str) -> str:
    return digest(" ".join(folded_words(sentence)))


def may_replace(evidence: Evidence, old: Item) -> bool:
    """Only later words replace an item, and only the person's own replace theirs."""
    if not old.may_change:
        return False
    sources = old.sources
    is_persons = any(source.speaker == YOU for source in sources)
    is_later = evidence.moment >= sources[-1].moment
    return is_later and (evidence.speaker == YOU or not is_persons)


def create(
    folder: MemoryFolder,
    kind: str,
    says: str,
    evidence: Evidence,
    project: Project,
    replaces: Item | None,
) -> Item:
    """Write a new item. The caller holds the folder's lock, here and below."""
    note_id = digest(f"{says} {evidence.key}")
    path = folder.path / f"{kind}s" / f"{evidence.date}-{slug(says) or kind}-{note_id}.md"
    fields: Fields = {
        "kind": kind,
        "project": project.name,
        "repository": list(project.repository),
        "supersedes": [os.path.relpath(replaces.path, path.parent)] if replaces else [],
        "sentence_id": sentence_id(says),
        "recall_id": note_id,
    }
    if not os.path.lexists(path):
        _write(folder, path, fields, says, [_quotation(evidence, path)])
    return Item.read(path)


def add_evidence(folder: MemoryFolder, old: Item, evidence: Evidence) -> Item:
    if not old.may_change or evidence.message_id in old.message_ids:
        return old
    sources = [*old.sources, _quotation(evidence, old.path)]
    sources.sort(key=lambda source: source.moment)
    _write(folder, old.path, old.properties.written, old.says, sources)
    return Item.read(old.path)


def resting_on(folder: MemoryFolder, session_ids: Collection[str]) -> list[Item]:
    """List the items that quote any of these sessions."""
    notes = (note for listed in folder.notes_by_id().values() for note in listed)
    others = (note for note in notes if not note.is_relative_to(folder.path / "sessions"))
    return [
        Item.read(note)
        for note in others
        if folder.holds(note)
        and any(
            key.partition(" ")[0] in session_ids
            for key in properties_of(read_note(note)).all("evidence")
        )
    ]


def drop_evidence(folder: MemoryFolder, old: Item, session_ids: Collection[str]) -> bool:
    """Take out the quotations from these sessions. Returns False, with no change, if that is all."""
    kept = [source for source in old.sources if source.key.partition(" ")[0] not in session_ids]
    if kept:
        _write(folder, old.path, old.properties.written, old.says, kept)
    return bool(kept)


def _quotation(evidence: Evidence, note: Path) -> _Quotation:
    address = quote(os.fsencode(os.path.relpath(evidence.session, note.parent)))
    link = f"[line {evidence.line}]({address}#L{evidence.line})"
    source = " · ".join([plain_markdown(evidence.speaker), evidence.moment, link])
    return _Quotation(evidence.key, f"{block_quote(evidence.words)}\n\n{source}")


def _write(
    folder: MemoryFolder, path: Path, fields: Fields, says: str, sources: list[_Quotation]
) -> None:
    """Write an item, dated by its latest evidence."""
    dated: Fields = {
        **fields,
        "date": sources[-1].moment.partition(" ")[0],
        "evidence": [source.key for source in sources],
        "recall_digest": None,
    }
    body = "\n\n".join([plain_with_code(says), *(source.block for source in sources)])
    folder.write(path, f"---\n{frontmatter(dated)}---\n\n{body}\n")
