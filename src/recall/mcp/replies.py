"""What a tool returns: text that is mostly the notes' own words, and the same as fields.

An agent never sees stderr, so each reply carries its own warnings.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from recall.results import DATE_LABELS, Excerpt, Hit, Notice, Results
from recall.system.escaping import block_quote, code_span, escape_markdown

_MAX_TAGS = 12
_FIELDS = """citation path page line end_line title section date date_end date_source kind scope
    status snippet decay_state replaces superseded_by amended_by score weak answer answers"""
_AS_ARGUMENTS = {
    "--include-superseded": "include_superseded", "--include-forgotten": "include_forgotten",
    "--mode hybrid": "mode hybrid", "--min-score": "min_score", "--top": "top", "`recall recent`": "mem_recent",
}  # fmt: skip


class Reply(NamedTuple):
    text: str
    fields: dict[str, Any]


def messages(notices: Iterable[Notice]) -> list[str]:
    """They name the tools and their arguments, not the commands and flags."""
    texts = [notice.message for notice in notices]
    for flag, argument in _AS_ARGUMENTS.items():
        texts = [text.replace(flag, argument) for text in texts]
    return texts


def with_notices(text: str, notices: Iterable[Notice]) -> str:
    return "\n\n".join([text, *map(escape_markdown, messages(notices))]).strip()


def notes_reply(found: Results[Any], key: str = "notes", lead: str = "") -> Reply:
    text = with_notices(lead + "\n\n".join(map(_quoted, found)) or "No notes.", found.notices)
    fields = {
        key: [_fields(excerpt) for excerpt in found],
        "notices": messages(found.notices),
        "hidden": found.hidden,
        "pending": found.pending,
        "missing_sources": found.missing_sources,
    }
    return Reply(text, fields)


def listed_reply(found: Results[Any], key: str) -> Reply:
    items = [item.to_dict() for item in found]
    lines = []
    for item in items:
        details = [f"{name} {item[name]}" for name in ("status", "owner", "due") if item.get(name)]
        labels = escape_markdown(
            " · ".join(filter(None, [item["date"], item["title"], item["section"], *details]))
        )
        lines.append(f"{code_span(item['citation'])} · {labels}\n{block_quote(item['text'])}")
    text = with_notices("\n\n".join(lines) or f"No {key}.", found.notices)
    return Reply(text, {key: items, "notices": messages(found.notices)})


def hits_reply(found: Results[Any], lead: str = "") -> Reply:
    hints = messages(
        notice
        for notice in found.notices
        if notice.code in ("weak", "no_results", "unread_language")
    )
    text, fields = notes_reply(found, "hits", lead)
    return Reply(
        text, fields | {"weak": not found or found[0].weak, "hint": next(iter(hints), None)}
    )


def _fields(excerpt: Excerpt) -> dict[str, Any]:
    fields = {name: getattr(excerpt, name) for name in _FIELDS.split() if hasattr(excerpt, name)}
    return fields | {"tags": excerpt.tags[:_MAX_TAGS]}


def _quoted(excerpt: Excerpt) -> str:
    labels = [code_span(excerpt.citation), DATE_LABELS.get(excerpt.date_source, "") + excerpt.date]
    if excerpt.status != "active":
        labels.append(escape_markdown(excerpt.status))
    if isinstance(excerpt, Hit) and excerpt.weak:
        labels.append("weak")
    successors: Sequence[str] = (
        [excerpt.superseded_by] if excerpt.superseded_by else excerpt.amended_by[-1:]
    )
    labels += [
        f"{'superseded' if excerpt.superseded_by else 'amended'} by {code_span(path)}"
        for path in successors
    ]
    if excerpt.replaces:
        labels.append("replaces an older note")
    return f"{' · '.join(labels)}\n{block_quote(excerpt.snippet or excerpt.title)}"
