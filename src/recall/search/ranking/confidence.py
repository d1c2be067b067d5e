"""A score that means the same from one question to the next. Ranks cannot give that: something is always first."""

import math

from recall.models.calibration import Calibration
from recall.search.options import WEAK_BELOW
from recall.search.tuning import Tuning


def by_words(coverage: float, tuning: Tuning) -> float:
    """Confidence from the share of the question's information that a passage holds."""
    return _rescaled(coverage, tuning.keyword_cut, 1)


def blend_cut(model: Calibration, passages: int, is_unspaced: bool, tuning: Tuning) -> float:
    """Chance alone brings some passage closer the more passages there are, and the noisier the model is."""
    size = max(passages, 1)
    cut = tuning.blend_cut
    cut += tuning.cut_rise_with_size * math.log(size / tuning.cut_passages)
    cut += tuning.cut_rise_with_spread * max(model.spread - tuning.english_spread, 0)
    if is_unspaced:
        cut += tuning.unspaced_rise
    elif model.is_multilingual:  # it makes too much of one shared name
        cut += min(tuning.multilingual_rise_with_size * math.log(size), tuning.multilingual_rise)
    return cut


def by_words_and_meaning(coverage: float, closeness: float, cut: float, is_unspaced: bool, tuning: Tuning) -> float:
    # Models set any two Chinese or Japanese texts close together, while character pairs seldom match by chance.
    share = tuning.unspaced_coverage_share if is_unspaced else tuning.coverage_share
    blend = share * coverage + (1 - share) * closeness
    # A passage with every word of the question is on topic even if the model cannot tell, as with a rare name.
    by_all_words = tuning.all_words_confidence * by_words(coverage, tuning) * coverage**3
    return max(_rescaled(blend, cut, cut + tuning.blend_range), by_all_words)


def _rescaled(value: float, cut: float, certain: float) -> float:
    """Piecewise linear, with `cut` landing on the default threshold."""
    if value <= cut:
        return WEAK_BELOW * max(value, 0) / cut
    return min(WEAK_BELOW + (1 - WEAK_BELOW) * (value - cut) / (certain - cut), 1)
