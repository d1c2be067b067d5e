"""A score that means the same from one question to the next. Ranks cannot give that: something is always first."""

import math
from collections.abc import Sequence

from recall.models.calibration import Calibration

_WEAK_BELOW = 0.3
_KEYWORD_CUT = 0.42
_BLEND_CUT = 0.6  # for the english model and 500 passages
_BLEND_RANGE = 0.8
_ENGLISH_SPREAD = 0.144
_MULTILINGUAL_RISE = 0.055
_LOOKAHEAD = 3


def by_words(coverage: float) -> float:
    """Confidence from the share of the question's information that a passage holds."""
    return _rescaled(coverage, _KEYWORD_CUT, 1)


def by_words_and_meaning(
    coverage: float, closeness: float, model: Calibration, passages: int, is_unspaced: bool
) -> float:
    """Chance alone brings some passage closer the more passages there are, and the noisier the model is.

    Models set any two Chinese or Japanese texts close together, while character pairs seldom match by chance,
    so there the words count for more. Elsewhere, a multilingual model makes too much of one shared name.
    """
    cut = _BLEND_CUT + 0.008 * math.log(max(passages, 1) / 500) + 1.5 * max(model.spread - _ENGLISH_SPREAD, 0)
    if model.is_multilingual and not is_unspaced:
        cut += min(0.01 * math.log(max(passages, 1)), _MULTILINGUAL_RISE)
    share, cut = (0.4, cut + 0.03) if is_unspaced else (0.25, cut)
    blend = _rescaled(share * coverage + (1 - share) * closeness, cut, cut + _BLEND_RANGE)
    # A passage with every word of the question is on topic even if the model cannot tell, as with a rare name.
    return max(blend, 0.7 * by_words(coverage) * coverage**3)


def _rescaled(value: float, cut: float, certain: float) -> float:
    """Piecewise linear, with `cut` landing on the default threshold."""
    if value <= cut:
        return _WEAK_BELOW * max(value, 0) / cut
    return min(_WEAK_BELOW + (1 - _WEAK_BELOW) * (value - cut) / (certain - cut), 1)


def scores(confidences: Sequence[float], values: Sequence[float]) -> list[float]:
    """Scores that never rise down the list. A hit ranked above a convincing one shares in its evidence."""
    result: list[float] = []
    for position, value in enumerate(values):
        evidence = max(confidences[position : position + _LOOKAHEAD])
        result.append(min([evidence * (value / values[0]) ** 0.1, *result[-1:]]))
    return result
