"""What every question to the index starts from, and how its answers are cited."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, TypeVar

from recall.analysis.dates import today
from recall.analysis.languages import ENGLISH, stemming_language
from recall.analysis.snippets import Match, cut_snippet, without_blank_lines
from recall.config import Config
from recall.corpus.decay import ALIVE, Lifecycle, hidden_notices
from recall.corpus.filters import read_filters
from recall.records import Excerpt, Filters, Passage, Results
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection, select
from recall.store.usage import UsageStore

Cited = TypeVar("Cited", bound=Excerpt)


class Context:
    def __init__(self, index: Index, config: Config, filters: Filters) -> None:
        self.index, self.config, self.filters = index, config, filters
        self.today = today()
        self.totals = index.totals()
        # A short query has no language to detect, so it is stemmed in every language that the notes are.
        self.languages = list(dict.fromkeys(map(stemming_language, self.totals.languages))) or [ENGLISH]
        self.criteria, self.notices = read_filters(filters, config, index, self.today)

    @cached_property
    def lifecycle(self) -> Lifecycle:
        return Lifecycle(self.index, self.config, self.filters, self.today)

    @cached_property
    def selection(self) -> Selection:
        return select(self.index, self.criteria, self.totals)

    def cite(
        self, note_id: int, passage: Passage, matches: list[Match], replaces: Iterable[int] = ()
    ) -> dict[str, Any]:
        """The fields of an excerpt."""
        snippet = cut_snippet(passage.text, matches, keep_blank_tail=passage.is_properties)
        snippet = without_blank_lines(snippet) if passage.is_properties else snippet
        successor = self.lifecycle.supersession.successor(note_id)
        fields = notes.notes(self.index, [note_id])[note_id]._asdict()
        return fields | {
            "status": "superseded" if successor and fields["status"] != "deprecated" else fields["status"],
            "line": passage.line + snippet.first_line,
            "end_line": passage.line + snippet.last_line,
            "section": passage.section,
            "date": passage.date,
            "time": passage.time,
            "date_source": passage.date_source,
            "snippet": snippet.text,
            "highlights": snippet.highlights,
            "decay_state": self.lifecycle.faded.get(note_id, ALIVE),
            "replaces": self.paths(replaces),
            "superseded_by": self.paths([successor])[0] if successor else None,
        }

    def paths(self, note_ids: Iterable[int]) -> list[str]:
        ids = list(note_ids)
        found = notes.paths(self.index, ids) if ids else {}
        return [found[note_id] for note_id in ids]

    def by_age(self, note_ids: Collection[int]) -> list[int]:
        """Oldest first."""
        moments, paths = notes.moments(self.index, note_ids), notes.paths(self.index, note_ids)
        return sorted(moments, key=lambda note: (moments[note], paths[note]))

    def record_recalls(self, paths: list[str]) -> None:
        if paths:
            UsageStore(self.config.index_path).record_recalls(
                notes.digests(self.index, dict.fromkeys(paths)), self.today
            )

    def results(self, items: Iterable[Cited], would_have_ranked: Iterable[int] = ()) -> Results[Cited]:
        results = Results(items, self.notices)
        results.hidden = self.lifecycle.count_hidden(would_have_ranked)
        results.notices += hidden_notices(results.hidden)
        return results
