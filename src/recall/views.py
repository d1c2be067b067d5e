"""What the commands other than search return. Kept apart from records.py, which every search has to load."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from recall.records import Excerpt, FileWarning, Notice


class OutlineEntry(NamedTuple):
    level: int
    text: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Document:
    """A note, or some of its lines, as it is on disk now."""

    path: str
    line: int
    end_line: int
    total_lines: int
    body_line: int  # the first line after the frontmatter
    slug: str
    title: str
    date: str
    date_source: str
    kind: str
    scope: str | None
    status: str
    tags: list[str]
    frontmatter: dict[str, Any]
    text: str
    replaces: list[str]
    superseded_by: str | None
    backlinks: list[str]
    amended_by: list[str] = field(default_factory=list)
    date_end: str | None = None
    replaces_more: int = 0
    outline: list[OutlineEntry] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list, compare=False)

    def to_dict(self) -> dict[str, Any]:
        outline = [entry._asdict() for entry in self.outline]
        return asdict(self) | {"outline": outline, "notices": [notice._asdict() for notice in self.notices]}


class Quote(NamedTuple):
    """A passage of a context."""

    path: str
    line: int
    end_line: int
    title: str
    section: str
    date: str
    date_source: str
    status: str
    amended_by: list[str]
    text: str

    @classmethod
    def of(cls, excerpt: Excerpt) -> "Quote":
        return cls._make(excerpt.snippet if name == "text" else getattr(excerpt, name) for name in cls._fields)

    @property
    def citation(self) -> str:
        return f"{self.path}:{self.line}"


class Context(NamedTuple):
    text: str  # the passages as markdown
    passages: list[Quote]
    weak: bool
    notices: list[Notice] = []  # noqa: RUF012

    def to_dict(self) -> dict[str, Any]:
        passages = [quote._asdict() | {"citation": quote.citation} for quote in self.passages]
        return {"text": self.text, "passages": passages, "weak": self.weak}


@dataclass(frozen=True)
class Entity:
    name: str
    notes: int


@dataclass(frozen=True)
class Node:
    id: str
    name: str
    type: str  # entity or note
    path: str | None


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    relation: str
    weight: int = 1


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    edges: list[Edge]
    notices: list[Notice] = field(default_factory=list, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"notices": [notice._asdict() for notice in self.notices]}


@dataclass(frozen=True)
class SourceStatus:
    path: str
    source_type: str | None
    notes: int
    missing: bool


@dataclass(frozen=True)
class WarmProcess:
    pid: int
    model: str


@dataclass(frozen=True, kw_only=True)
class Status:
    notes: int
    passages: int
    pending: int
    model: str
    index: str
    index_bytes: int
    config: str | None
    sources: list[SourceStatus]
    kinds: dict[str, int]
    languages: dict[str, int]
    warm: list[WarmProcess]
    advice: list[str]
    memory: str | None = None


@dataclass(frozen=True)
class Finding:
    check: str
    level: str  # ok, warning or problem
    message: str
    remedy: str | None = None


@dataclass(kw_only=True)
class ImportReport:
    """Counts of conversations."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0  # forgotten, edited by the user, a subagent's, or with nothing said
    warnings: list[FileWarning] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"warnings": [warning._asdict() for warning in self.warnings]}


class Remembered(NamedTuple):
    path: str
    created: bool
    similar: list[str]


class Change(NamedTuple):
    """To one of an agent's files. None stands for no file."""

    path: str
    before: str | None
    after: str | None


class Installation(NamedTuple):
    agent: str
    changes: list[Change]
    remaining: list[str]  # what the person must still do


class Tag(NamedTuple):
    name: str
    notes: int
