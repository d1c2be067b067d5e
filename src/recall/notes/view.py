"""The corpus as one set of filters shows it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

from recall.corpus import Corpus
from recall.notes.excerpts import Snippet, note_fields, snippet_of
from recall.notes.filters import read_filters
from recall.notes.visibility import ALIVE, read_visibility
from recall.parsing.records import Passage
from recall.results import NO_FILTERS, Excerpt, Filters
from recall.store import notes
from recall.store.selection import Selection, select


class View:
    """Knows which passages the filters select and which notes are hidden, and cites them."""

    def __init__(self, corpus: Corpus, filters: Filters = NO_FILTERS) -> None:
        self.corpus = corpus
        self.index = corpus.index
        self.notices = corpus.notices
        self.criteria = read_filters(corpus, filters)
        self.visibility = read_visibility(corpus, filters)

    @cached_property
    def selection(self) -> Selection:
        return select(self.index, self.criteria, self.index.totals())

    def is_hidden(self, note_id: int) -> bool:
        return note_id in self.visibility.hidden

    def report_hidden(self, note_ids: Iterable[int]) -> None:
        """Tell the user how many of these notes are hidden, and why."""
        self.notices.add_hidden(self.visibility.count_hidden(note_ids))

    def leading_passage(self, note_id: int) -> Passage:
        """Return the selected passage that stands for the note."""
        return notes.leading_passage(self.index, note_id, self.selection).passage

    def excerpt(
        self,
        note_id: int,
        passage: Passage,
        snippet: Snippet | None = None,
        replaces: Iterable[int] = (),
    ) -> Excerpt:
        """Cite a note at a snippet of the passage, by default its start."""
        snippet = snippet or snippet_of(passage, [])
        of_note = note_fields(self.index, self.visibility.supersession, note_id, replaces)
        of_passage: dict[str, Any] = {
            "line": passage.line + snippet.first_line,
            "end_line": passage.line + snippet.last_line,
            "column": snippet.column,
            "section": passage.section,
            "date": passage.date,
            "time": passage.time,
            "date_end": passage.date_end,
            "date_source": passage.date_source,
            "snippet": snippet.text,
            "highlights": snippet.highlights,
            "decay_state": self.visibility.faded.get(note_id, ALIVE),
        }
        return Excerpt(**(of_note | of_passage))
