"""What the tools return. An agent never sees stderr, so each result carries its own warnings."""

from typing import Any, Self

from pydantic import BaseModel, Field

from recall.plumbing.printable import printable
from recall.records import Excerpt, Hit, Results

_MOST_TAGS = 12


def safe(value: Any) -> Any:
    """Names that are not UTF-8 cannot go into JSON. mem_get reads their escaped form."""
    if isinstance(value, str):
        return printable(value, keep="\n\t")
    if isinstance(value, dict):
        return {key: safe(item) for key, item in value.items()}
    return [safe(item) for item in value] if isinstance(value, list) else value


class Cited(BaseModel):
    citation: str = Field(description="path:line. Quote it in your answer, and pass it to mem_get to read more.")
    path: str
    line: int
    end_line: int
    title: str
    section: str
    date: str
    date_source: str = Field(description="mtime means that the note states no date, and this is its last change.")
    kind: str
    scope: str | None
    status: str
    tags: list[str]
    snippet: str
    decay_state: str
    replaces: list[str] = Field(description="Superseded notes that matched; this is the current one.")
    superseded_by: str | None
    amended_by: list[str]
    date_end: str | None

    @classmethod
    def of(cls, excerpt: Excerpt) -> Self:
        return cls.model_validate(
            safe(vars(excerpt) | {"citation": excerpt.citation, "tags": excerpt.tags[:_MOST_TAGS]})
        )


class Scored(Cited):
    score: float = Field(description="0 to 1. High means on topic, not that the answer is there.")
    weak: bool


class Answer(BaseModel):
    notices: list[str] = Field(description="Warnings and hints about this result.")
    hidden: dict[str, int] = Field(description="Notes left out, by reason: superseded or forgotten.")
    pending: int = Field(description="Passages with no vector yet, which only keywords can find.")
    missing_sources: list[str] = Field(description="Sources that are not on disk now; their notes may be stale.")


class NoteList(Answer):
    notes: list[Cited]

    @classmethod
    def of(cls, found: Results[Excerpt]) -> Self:
        return cls(notes=[Cited.of(excerpt) for excerpt in found], **_common(found))


class SearchResult(Answer):
    weak: bool = Field(description="True if nothing matched well: the answer is probably not in the notes.")
    hint: str | None = Field(description="What to try, when the result is weak.")
    hits: list[Scored]

    @classmethod
    def of(cls, found: Results[Hit]) -> Self:
        hints = (safe(_for_tools(notice.message)) for notice in found.notices if notice.code in ("weak", "no_results"))
        hits = [Scored.of(hit) for hit in found]
        return cls(weak=not hits or hits[0].weak, hint=next(hints, None), hits=hits, **_common(found))


class NoteText(BaseModel):
    citation: str
    path: str
    line: int
    end_line: int
    total_lines: int
    title: str
    date: str
    kind: str
    status: str
    superseded_by: str | None
    amended_by: list[str]
    replaces: list[str]
    text: str
    notices: list[str]
    truncated: bool
    next_ref: str | None = Field(description="Pass it to mem_get for the lines that did not fit.")


def _common(found: Results[Any]) -> dict[str, Any]:
    notices = [_for_tools(notice.message) for notice in found.notices]
    fields = {"notices": notices, "hidden": found.hidden, "pending": found.pending}
    return dict(safe(fields | {"missing_sources": found.missing_sources}))


def _for_tools(message: str) -> str:
    """Name the tools and their parameters, not the commands and flags."""
    names = {
        "--include-superseded": "include_superseded", "--include-forgotten": "include_forgotten",
        "--mode hybrid": "mode hybrid", "--min-score": "min_score", "--top": "top", "`recall recent`": "mem_recent",
    }  # fmt: skip
    for flag, parameter in names.items():
        message = message.replace(flag, parameter)
    return message
