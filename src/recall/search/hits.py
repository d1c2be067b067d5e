"""A result that is to be shown becomes a hit."""

from collections.abc import Mapping
from typing import Any

from recall.notes.excerpts import Snippet, excerpt_fields, snippet_between, without_blank_lines
from recall.notes.visibility import Visibility
from recall.results import Hit
from recall.search.options import Options
from recall.search.retrieve import Signals
from recall.search.retrievers.candidates import ENTITY, FULLTEXT, RERANK, VECTOR
from recall.search.snippets.choose import Shown
from recall.search.snippets.windows import Window
from recall.search.terms import Terms
from recall.store.index import Index

_WINDOWS_LISTED = 5


def cite(index: Index, visibility: Visibility, shown: Shown, options: Options, explain: dict[str, Any] | None) -> Hit:
    result, window = shown.result, shown.windows[0]
    routes = [FULLTEXT, VECTOR, ENTITY]
    if options.rerank:
        routes.append(RERANK)
    breakdown = {route: round(result.score * result.shares.get(route, 0) / result.value, 4) for route in routes}
    return Hit(
        **excerpt_fields(index, visibility, result.note_id, window.passage, snippet_at(window), result.replaces),
        score=result.score,
        weak=result.score < options.low_score_threshold,
        score_breakdown=breakdown,
        ranks={route: result.ranks.get(route) for route in routes},
        explain=explain,
    )


def snippet_at(window: Window) -> Snippet:
    passage = window.passage
    snippet = snippet_between(passage.text, window.start, window.end, window.reading.matches, passage.is_properties)
    return without_blank_lines(snippet) if passage.is_properties else snippet


def explanation(shown: Shown, terms: Terms, signals: Signals, weights: Mapping[str, float]) -> dict[str, Any]:
    result = shown.result
    routes = {
        route: {"rank": result.ranks[route], "score": candidate.score, "weight": weights[route]}
        for route, candidate in result.candidates.items()
    }
    explained = {
        "terms": [
            {"word": term.word, "passages": term.frequency, "weight": term.weight * term.idf} for term in terms.all
        ],
        "signals": signals._asdict(),
        "routes": routes,
        "stages": [{"stage": step.stage, "value": step.value, **step.details} for step in result.steps],
        "passages": [{"line": window.line, "appeal": window.appeal} for window in shown.windows[:_WINDOWS_LISTED]],
        "window": {
            name: float(value) for name, value in shown.windows[0].likeliest.features._asdict().items() if value
        },
    }
    return dict(_rounded(explained))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_rounded(item) for item in value]
    return round(value, 3) if isinstance(value, float) else value
