"""The public types that searches and lists take and return."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar

Item = TypeVar("Item")
Mode = Literal["hybrid", "keyword", "vector", "literal"]
Span = tuple[int, int]  # character offsets
Values = str | tuple[str, ...] | list[str]
DATE_LABELS = {"mtime": "modified ", "git": "committed "}  # of the dates that a note does not state
PAGE_HEADING = "Page "  # with its number, above each page of a PDF
_ONLY_WHERE_THEY_APPLY = (
    "page",
    "date_end",
    "replaces",
    "replaces_more",
    "superseded_by",
    "amended_by",
    "explain",
    "reply",
)


def page_of(path: str, section: str) -> int | None:
    number = section.removeprefix(PAGE_HEADING)
    return int(number) if path.lower().endswith(".pdf") and number.isdecimal() else None


def cite(path: str, line: int, section: str) -> str:
    """Name a place as `recall show` takes it: by its line, or in a PDF by its page."""
    page = page_of(path, section)
    return f"{path}#page={page}" if page else f"{path}:{line}"


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Within a field any value may match; all fields must hold."""

    scope: Values = ()
    kind: Values = ()
    tag: Values = ()
    project: Values = ()
    path: Values = ()
    where: Values = ()
    not_path: Values = ()
    not_tag: Values = ()
    not_kind: Values = ()
    since: str | None = None
    until: str | None = None
    include_superseded: bool = False
    include_forgotten: bool = False


NO_FILTERS = Filters()


@dataclass(frozen=True, kw_only=True)
class Excerpt:
    """A note, cited at some of its lines."""

    path: str
    line: int
    end_line: int
    slug: str
    title: str
    section: str
    date: str
    time: str | None
    date_source: str
    kind: str
    scope: str | None
    status: str
    tags: list[str]
    snippet: str
    highlights: list[Span]
    frontmatter: dict[str, Any]
    decay_state: str = "alive"
    replaces: list[str] = field(default_factory=list)
    superseded_by: str | None = None
    amended_by: list[str] = field(default_factory=list)
    date_end: str | None = None
    replaces_more: int = 0  # beyond those listed
    column: int = 1  # at which the snippet starts, in bytes

    @property
    def page(self) -> int | None:
        return page_of(self.path, self.section)

    @property
    def citation(self) -> str:
        return cite(self.path, self.line, self.section)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form. Some fields appear only where they apply."""
        fields = {**vars(self), "citation": self.citation, "page": self.page}
        return {
            key: value
            for key, value in fields.items()
            if value or key not in _ONLY_WHERE_THEY_APPLY
        }


@dataclass(frozen=True, kw_only=True)
class Hit(Excerpt):
    """An excerpt that a search found, with its score."""

    score: float
    weak: bool
    score_breakdown: dict[str, float]
    ranks: dict[str, int | None]
    explain: dict[str, Any] | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict.fromkeys(("score", "weak", "score_breakdown", "ranks")) | super().to_dict()


@dataclass(frozen=True, kw_only=True)
class Answer(Hit):
    """A hit that a model has read."""

    answer: str | None = None  # the note's exact words
    answers: bool | None = None  # None where recall cannot tell
    reply: str | None = None  # on the first hit: the language model's words, where [n] is hit n

    @property
    def answer_line(self) -> int:
        return self.line + self.snippet.count("\n", 0, max(self.snippet.find(self.answer or ""), 0))


class Notice(NamedTuple):
    """Something that the user should know beside the answer.

    `code` is stable; `message` is for people.
    """

    code: str
    message: str


class Results(list[Item]):
    """A list that also carries what the command line would print on stderr."""

    def __init__(self, items: Iterable[Item] = (), notices: Iterable[Notice] = ()) -> None:
        super().__init__(items)
        self.notices = list(notices)
        # Notes that would have ranked, by reason: superseded, forgotten.
        self.hidden: dict[str, int] = {}
        self.pending = 0  # passages with no vector yet
        self.missing_sources: list[str] = []
        self.matching = 0  # notes in which a search found some of the query's words


class FileWarning(NamedTuple):
    path: str
    message: str


@dataclass(kw_only=True)
class IngestReport:
    """What an ingest did, in notes and passages."""

    added: int = 0
    updated: int = 0
    removed: int = 0
    unchanged: int = 0
    embedded: int = 0
    pending: int = 0
    failed: bool = False  # a source is missing, or the model that was asked for cannot be used
    warnings: list[FileWarning] = field(default_factory=list)
    missing_sources: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)

    @property
    def has_news(self) -> bool:
        return bool(self.added or self.updated or self.removed or self.embedded or self.warnings)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "warnings": [warning._asdict() for warning in self.warnings],
            "notices": [notice._asdict() for notice in self.notices],
        }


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
    project: str | None = None
    said_in: str | None = None  # the project where a note that holds everywhere was made

    @classmethod
    def of(cls, excerpt: Excerpt) -> "Quote":
        said_in = excerpt.frontmatter.get("said_in")
        return cls(
            path=excerpt.path,
            line=excerpt.line,
            end_line=excerpt.end_line,
            title=excerpt.title,
            section=excerpt.section,
            date=excerpt.date,
            date_source=excerpt.date_source,
            status=excerpt.status,
            amended_by=excerpt.amended_by,
            text=excerpt.snippet,
            project=excerpt.scope,
            said_in=said_in if isinstance(said_in, str) else None,
        )

    @property
    def citation(self) -> str:
        return cite(self.path, self.line, self.section)


class Context(NamedTuple):
    text: str  # the passages as markdown
    passages: list[Quote]
    weak: bool
    notices: list[Notice] = []  # noqa: RUF012

    def to_dict(self) -> dict[str, Any]:
        passages = [quote._asdict() | {"citation": quote.citation} for quote in self.passages]
        return {"text": self.text, "passages": passages, "weak": self.weak}


@dataclass(frozen=True)
class Finding:
    """One line of `recall doctor`."""

    check: str
    level: str  # ok, warning or problem
    message: str
    remedy: str | None = None
