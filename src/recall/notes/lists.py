"""Lists the newest notes, and the tags."""

from typing import NamedTuple

from recall.notes.excerpts import excerpt_fields, snippet_of
from recall.notes.visibility import Visibility
from recall.reporting import Notices
from recall.results import Excerpt
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection, at_moment, tag_counts
from recall.text.analyzer import fold


class Tag(NamedTuple):
    name: str
    notes: int


def recent(index: Index, selection: Selection, visibility: Visibility, top: int, notices: Notices) -> list[Excerpt]:
    newest = notes.newest(index, selection, top + len(visibility.hidden))
    notices.add_hidden(visibility.count_hidden(newest[:top]))
    shown = [note for note in newest if note not in visibility.hidden][:top]
    excerpts = []
    for note in shown:
        passage = notes.leading_passage(index, note, selection).passage
        excerpts.append(Excerpt(**excerpt_fields(index, visibility, note, passage, snippet_of(passage, []))))
    return excerpts


def recent_entries(
    index: Index, selection: Selection, visibility: Visibility, top: int, notices: Notices
) -> list[Excerpt]:
    """The same, but a running log is listed at each of its entries."""
    newest = notes.newest_entries(index, selection, top + notes.passage_count(index, visibility.hidden))
    notices.add_hidden(visibility.count_hidden(note for note, _ in newest[:top]))
    excerpts = []
    for note, when in [entry for entry in newest if entry[0] not in visibility.hidden][:top]:
        passage = notes.leading_passage(index, note, at_moment(selection, when)).passage
        excerpts.append(Excerpt(**excerpt_fields(index, visibility, note, passage, snippet_of(passage, []))))
    return excerpts


def tags(index: Index, selection: Selection, visibility: Visibility) -> list[Tag]:
    """Each as one of its notes spells it."""
    counts = tag_counts(index, selection, visibility.hidden)
    spellings = {
        fold(tag): tag for note in notes.notes(index, {row[2] for row in counts}).values() for tag in note.tags
    }
    return [Tag(spellings.get(folded, folded), count) for folded, count, _ in counts]
