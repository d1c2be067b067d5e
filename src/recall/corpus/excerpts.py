"""How a note is cited."""

from collections.abc import Iterable
from typing import Any

from recall import limits
from recall.analysis.snippets import Match, Snippet, cut_snippet, without_blank_lines
from recall.corpus.decay import ALIVE
from recall.corpus.standing import Standing
from recall.corpus.supersession import Supersession
from recall.records import Passage
from recall.store import notes
from recall.store.index import Index


def snippet_of(passage: Passage, matches: list[Match]) -> Snippet:
    snippet = cut_snippet(passage.text, matches, keep_blank_tail=passage.is_properties)
    return without_blank_lines(snippet) if passage.is_properties else snippet


def note_fields(index: Index, supersession: Supersession, note_id: int, replaces: Iterable[int]) -> dict[str, Any]:
    """What is said of a note wherever it is cited or shown."""
    note = notes.notes(index, [note_id])[note_id]
    successor = supersession.successor(note_id)
    replaced = list(replaces)
    return note._asdict() | {
        "status": supersession.status(note_id, note.status),
        "replaces": notes.paths_in_order(index, replaced[: limits.REPLACES_LISTED]),
        "replaces_more": max(len(replaced) - limits.REPLACES_LISTED, 0),
        "amended_by": notes.paths_in_order(index, supersession.amendments(note_id)),
        "superseded_by": notes.paths_in_order(index, [successor])[0] if successor else None,
    }


def excerpt_fields(
    index: Index, standing: Standing, note_id: int, passage: Passage, snippet: Snippet, replaces: Iterable[int] = ()
) -> dict[str, Any]:
    return note_fields(index, standing.supersession, note_id, replaces) | {
        "line": passage.line + snippet.first_line,
        "end_line": passage.line + snippet.last_line,
        "section": passage.section,
        "date": passage.date,
        "time": passage.time,
        "date_end": passage.date_end,
        "date_source": passage.date_source,
        "column": snippet.column,
        "snippet": snippet.text,
        "highlights": snippet.highlights,
        "decay_state": standing.faded.get(note_id, ALIVE),
    }
