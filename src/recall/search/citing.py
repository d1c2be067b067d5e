"""A result that is to be shown becomes a hit."""

from typing import Any

from recall.corpus.excerpts import excerpt_fields
from recall.corpus.standing import Standing
from recall.records import Hit
from recall.search.options import Options
from recall.search.routes.candidates import ENTITY, FULLTEXT, RERANK, VECTOR
from recall.search.showing import Shown
from recall.store.index import Index


def cite(index: Index, standing: Standing, shown: Shown, options: Options, explain: dict[str, Any] | None) -> Hit:
    result = shown.result
    routes = [FULLTEXT, VECTOR, ENTITY]
    if options.rerank:
        routes.append(RERANK)
    breakdown = {route: round(result.score * result.shares.get(route, 0) / result.value, 4) for route in routes}
    return Hit(
        **excerpt_fields(index, standing, result.note_id, shown.stored.passage, shown.snippet, result.replaces),
        score=result.score,
        weak=result.score < options.low_score_threshold,
        score_breakdown=breakdown,
        ranks={route: result.ranks.get(route) for route in routes},
        explain=explain,
    )
