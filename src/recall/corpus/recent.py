"""Notes in the order of their own dates."""

from recall.corpus.context import Context
from recall.records import Excerpt, Results
from recall.store import notes


def recent(context: Context, top: int) -> Results[Excerpt]:
    hidden = context.lifecycle.hidden
    newest = notes.newest(context.index, context.selection, top + len(hidden))
    shown = [note for note in newest if note not in hidden][:top]
    passages = {note: notes.leading_passage(context.index, note, context.selection).passage for note in shown}
    return context.results([Excerpt(**context.cite(note, passages[note], [])) for note in shown], newest[:top])
