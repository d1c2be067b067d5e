"""The tags in use."""

from recall.analysis.words import fold
from recall.corpus.standing import Standing
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection, tag_counts
from recall.views import Tag


def tags(index: Index, selection: Selection, standing: Standing) -> list[Tag]:
    """Each as one of its notes spells it."""
    counts = tag_counts(index, selection, standing.hidden)
    spellings = {
        fold(tag): tag for note in notes.notes(index, {row[2] for row in counts}).values() for tag in note.tags
    }
    return [Tag(spellings.get(folded, folded), count) for folded, count, _ in counts]
