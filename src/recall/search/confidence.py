"""A score that means the same from one question to the next. Ranks cannot give that: something is always first."""

from collections.abc import Sequence

WEAK_BELOW = 0.3
COVERAGE_SHARE = 0.3
CUT = 0.6
KEYWORD_CUT = 0.4
_LOOKAHEAD = 3


def confidence(coverage: float, closeness: float | None, passages: int) -> float:
    """From the share of the question's words that a passage holds, and its closeness in meaning if that is known."""
    by_words = _rescaled(coverage, KEYWORD_CUT, 1)
    if closeness is None:
        return by_words
    blend = _rescaled(COVERAGE_SHARE * coverage + (1 - COVERAGE_SHARE) * closeness, CUT, 1.4)
    return max(blend, by_words * coverage**3 * 0.7)


def _rescaled(value: float, cut: float, certain: float) -> float:
    """Piecewise linear, with `cut` landing on the default threshold."""
    if value <= cut:
        return WEAK_BELOW * max(value, 0) / cut
    return min(WEAK_BELOW + (1 - WEAK_BELOW) * (value - cut) / (certain - cut), 1)


def scores(confidences: Sequence[float], values: Sequence[float]) -> list[float]:
    """Scores that never rise down the list. A hit ranked above a convincing one shares in its evidence."""
    result: list[float] = []
    for position, value in enumerate(values):
        evidence = max(confidences[position : position + _LOOKAHEAD])
        result.append(min([evidence * (value / values[0]) ** 0.1, *result[-1:]]))
    return result
