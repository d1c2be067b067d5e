"""Notes in the order of their own dates."""

from recall.corpus.excerpts import excerpt_fields, snippet_of
from recall.corpus.standing import Standing
from recall.records import Excerpt
from recall.reporting import Notices
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection, at_moment


def recent(index: Index, selection: Selection, standing: Standing, top: int, notices: Notices) -> list[Excerpt]:
    newest = notes.newest(index, selection, top + len(standing.hidden))
    notices.notes_are_hidden(standing.count_hidden(newest[:top]))
    shown = [note for note in newest if note not in standing.hidden][:top]
    excerpts = []
    for note in shown:
        passage = notes.leading_passage(index, note, selection).passage
        excerpts.append(Excerpt(**excerpt_fields(index, standing, note, passage, snippet_of(passage, []))))
    return excerpts


def recent_entries(index: Index, selection: Selection, standing: Standing, top: int, notices: Notices) -> list[Excerpt]:
    """The same, but a running log is listed at each of its entries."""
    newest = notes.newest_entries(index, selection, top + notes.passage_count(index, standing.hidden))
    notices.notes_are_hidden(standing.count_hidden(note for note, _ in newest[:top]))
    excerpts = []
    for note, when in [entry for entry in newest if entry[0] not in standing.hidden][:top]:
        passage = notes.leading_passage(index, note, at_moment(selection, when)).passage
        excerpts.append(Excerpt(**excerpt_fields(index, standing, note, passage, snippet_of(passage, []))))
    return excerpts
