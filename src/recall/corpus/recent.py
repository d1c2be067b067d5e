"""Notes in the order of their own dates."""

from recall.corpus.excerpts import excerpt_fields, snippet_of
from recall.corpus.standing import Standing
from recall.records import Excerpt
from recall.reporting import Notices
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection


def recent(index: Index, selection: Selection, standing: Standing, top: int, notices: Notices) -> list[Excerpt]:
    newest = notes.newest(index, selection, top + len(standing.hidden))
    notices.notes_are_hidden(standing.count_hidden(newest[:top]))
    shown = [note for note in newest if note not in standing.hidden][:top]
    excerpts = []
    for note in shown:
        passage = notes.leading_passage(index, note, selection).passage
        excerpts.append(Excerpt(**excerpt_fields(index, standing, note, passage, snippet_of(passage, []))))
    return excerpts
