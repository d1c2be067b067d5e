"""Lists the newest notes, and the tags."""

from typing import NamedTuple

from recall.notes.view import View
from recall.results import Excerpt
from recall.store import notes
from recall.store.selection import at_moment, tag_counts
from recall.text.analyzer import fold


class Tag(NamedTuple):
    name: str
    notes: int


def recent(view: View, top: int) -> list[Excerpt]:
    """List notes, newest first."""
    newest = notes.newest(view.index, view.selection, top + len(view.visibility.hidden))
    view.report_hidden(newest[:top])
    shown = [note for note in newest if not view.is_hidden(note)][:top]
    return [view.excerpt(note, view.leading_passage(note)) for note in shown]


def recent_entries(view: View, top: int) -> list[Excerpt]:
    """List notes, newest first, with a running log at each of its entries."""
    spare = notes.passage_count(view.index, view.visibility.hidden)
    newest = notes.newest_entries(view.index, view.selection, top + spare)
    view.report_hidden(note for note, _ in newest[:top])
    shown = [(note, moment) for note, moment in newest if not view.is_hidden(note)][:top]
    excerpts = []
    for note, moment in shown:
        stored = notes.leading_passage(view.index, note, at_moment(view.selection, moment))
        excerpts.append(view.excerpt(note, stored.passage))
    return excerpts


def tags(view: View) -> list[Tag]:
    """List each tag as one of its notes spells it, the commonest first."""
    counts = tag_counts(view.index, view.selection, view.visibility.hidden)
    examples = notes.notes(view.index, {note for _, _, note in counts})
    spellings = {fold(tag): tag for note in examples.values() for tag in note.tags}
    return [Tag(spellings.get(folded, folded), count) for folded, count, _ in counts]
