"""What each stage contributed to a hit, as plain data."""

from collections.abc import Mapping
from typing import Any

from recall.search.query.terms import Terms
from recall.search.routes.retrieve import Signals
from recall.search.showing import Shown

_WINDOWS_LISTED = 5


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
