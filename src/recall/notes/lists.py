"""Lists the newest notes, and the tags."""

import re
from typing import NamedTuple

from recall import limits
from recall.notes.excerpts import snippet_between
from recall.notes.view import View
from recall.parsing.inline import has_no_words
from recall.parsing.labels import folded_label
from recall.parsing.records import DECISIONS
from recall.results import Excerpt
from recall.store import marked, notes
from recall.store.notes import StoredPassage
from recall.store.selection import at_moment, tag_counts
from recall.text.analyzer import fold
from recall.text.lang import ANY

_LOOKED_AT = 30  # passages of a note


class Tag(NamedTuple):
    name: str
    notes: int


class Month(NamedTuple):
    month: str  # as 2026-03
    kind: str
    notes: int


def recent(view: View, top: int) -> list[Excerpt]:
    """List notes, newest first. Those with no date of their own come last."""
    newest = notes.newest(
        view.index, view.selection, top + len(view.visibility.hidden), dated_first=True
    )
    view.report_hidden(newest[:top])
    shown = [note for note in newest if not view.is_hidden(note)][:top]
    return [
        _in_brief(view, notes.leading_passage(view.index, note, view.selection)) for note in shown
    ]


def recent_entries(view: View, top: int) -> list[Excerpt]:
    """List notes, newest first, with a running log at each of its entries."""
    spare = notes.passage_count(view.index, view.visibility.hidden)
    newest = notes.newest_entries(view.index, view.selection, top + spare)
    view.report_hidden(note for note, _ in newest[:top])
    shown = [(note, moment) for note, moment in newest if not view.is_hidden(note)][:top]
    excerpts = []
    for note, moment in shown:
        stored = notes.leading_passage(view.index, note, at_moment(view.selection, moment))
        excerpts.append(_in_brief(view, stored))
    return excerpts


def _in_brief(view: View, leading: StoredPassage) -> Excerpt:
    """Cite a note or an entry at its summary, or else at its decisions, or else at its start."""
    index, note_id = view.index, leading.note_id
    for stored in notes.passages_of(
        index, note_id, at_moment(view.selection, leading.moment), _LOOKED_AT
    ):
        passage = stored.passage
        heading = folded_label(passage.section.rpartition(" > ")[2])
        if passage.is_properties and (
            key := re.search(f"(?mi)^(?:{ANY.summary_heading}): (.+)", passage.text)
        ):
            end = min(key.end(), key.start(1) + limits.SNIPPET_CHARS)
            return view.excerpt(
                note_id, passage, snippet_between(passage.text, key.start(1), end, [])
            )
        if re.fullmatch(ANY.summary_heading, heading) and not has_no_words(passage.text):
            return view.excerpt(note_id, passage)
    if first := marked.first_in(index, DECISIONS, note_id, leading.moment):
        passage_id, line = first
        passage = notes.passages(index, [passage_id])[passage_id].passage
        rest = passage._replace(text=passage.text.split("\n", line)[-1], line=passage.line + line)
        if not has_no_words(rest.text):
            return view.excerpt(note_id, rest)
    return view.excerpt(note_id, leading.passage)


def tags(view: View) -> list[Tag]:
    """List each tag as one of its notes spells it, the commonest first."""
    counts = tag_counts(view.index, view.selection, view.visibility.hidden)
    examples = notes.notes(view.index, {note for _, _, note in counts})
    spellings = {fold(tag): tag for note in examples.values() for tag in note.tags}
    return [Tag(spellings.get(folded, folded), count) for folded, count, _ in counts]


def months(view: View) -> list[Month]:
    """Count the notes of each month and kind, the oldest first."""
    rows = notes.months(view.index, view.selection, view.visibility.hidden)
    return [
        Month(f"{month // 100:04}-{month % 100:02}", kind, count) for month, kind, count in rows
    ]
