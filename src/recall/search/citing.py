"""A result that is to be shown becomes a hit."""

from typing import Any

from recall.analysis.snippets import Snippet, snippet_between, without_blank_lines
from recall.corpus.excerpts import excerpt_fields
from recall.corpus.standing import Standing
from recall.records import Hit
from recall.search.options import Options
from recall.search.routes.candidates import ENTITY, FULLTEXT, RERANK, VECTOR
from recall.search.showing import Shown
from recall.search.windows.window import Window
from recall.store.index import Index


def cite(index: Index, standing: Standing, shown: Shown, options: Options, explain: dict[str, Any] | None) -> Hit:
    result, window = shown.result, shown.windows[0]
    routes = [FULLTEXT, VECTOR, ENTITY]
    if options.rerank:
        routes.append(RERANK)
    breakdown = {route: round(result.score * result.shares.get(route, 0) / result.value, 4) for route in routes}
    return Hit(
        **excerpt_fields(index, standing, result.note_id, window.passage, snippet_at(window), result.replaces),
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
