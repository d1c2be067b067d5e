"""Turns a ranked note into a cited hit."""

import copy
from functools import cached_property
from typing import Any, NamedTuple

from recall.results import Hit
from recall.search.scoring import NOTE_MODEL
from recall.search.snippets.choose import windows_of
from recall.search.snippets.features import SENTENCE_MODEL
from recall.search.snippets.windows import Window
from recall.search.state import ENTITY, FULLTEXT, RERANK, VECTOR, Ranked, Search
from recall.store import notes

_WINDOWS_LISTED = 5


class SearchResult(NamedTuple):
    """A hit, with the other places in its note that might answer."""

    hit: Hit
    windows: list[Window]  # the best first, which is the hit's snippet
    log_odds: float  # that it is the note wanted
    confidence: float  # its own, where its score may be shared
    is_by_date: bool  # it was placed by its date, not by its match
    digest: bytes  # of its file, for the record of recalls

    @property
    def passage_id(self) -> int:
        return self.windows[0].best_sentence.stored.id


class LazyResult:
    """A ranked note that is cited only when asked, since choosing a snippet is the slow part."""

    def __init__(self, search: Search, ranked: Ranked) -> None:
        self.ranked = ranked
        self._search = copy.copy(search)  # at its present page

    @cached_property
    def result(self) -> SearchResult:
        return _cite(self._search, self.ranked)

    @property
    def key(self) -> int:
        """The id of its note, or without dedupe of the passage that it is shown at."""
        return self.ranked.note_id if self._search.options.dedupe else self.result.passage_id


def _cite(search: Search, ranked: Ranked) -> SearchResult:
    """Choose the snippet, and put the hit together."""
    options = search.options
    windows = windows_of(search, ranked)
    best = windows[0]
    excerpt = search.view.excerpt(ranked.note_id, best.passage, best.snippet(), ranked.replaces)
    retrievers = [FULLTEXT, VECTOR, ENTITY]
    if options.rerank:
        retrievers.append(RERANK)
    breakdown = {
        name: round(ranked.score * ranked.shares.get(name, 0) / ranked.fused, 4)
        for name in retrievers
    }
    hit = Hit(
        **vars(excerpt),
        score=ranked.score,
        weak=ranked.score < options.low_score_threshold,
        score_breakdown=breakdown,
        ranks={name: ranked.ranks.get(name) for name in retrievers},
        explain=_rounded(_explanation(search, ranked, windows)) if options.explain else None,
    )
    ((_, digest),) = notes.digests(search.index, [hit.path])
    return SearchResult(hit, windows, ranked.log_odds, ranked.confidence, ranked.is_by_date, digest)


def _explanation(search: Search, ranked: Ranked, windows: list[Window]) -> dict[str, Any]:
    """Say what each stage contributed, as plain data."""
    terms = [
        {"word": term.word, "passages": term.frequency, "weight": term.weight * term.idf}
        for term in search.terms.all
    ]
    retrievers = {
        name: {
            "rank": ranked.ranks[name],
            "score": found.score,
            "weight": search.weight(name),
        }
        for name, found in ranked.candidates.items()
    }
    places = [{"line": each.line, "probability": each.probability} for each in windows]
    return {
        "terms": terms,
        "signals": NOTE_MODEL.explained(ranked.features),
        "routes": retrievers,
        "stages": [{"stage": stage, "value": value} for stage, value in ranked.steps],
        "passages": places[:_WINDOWS_LISTED],
        "window": SENTENCE_MODEL.explained(windows[0].best_sentence.features),
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 3) if isinstance(value, float) else value
