"""Scores that mean the same from one question to the next. Ranks do not: something is first."""

import math
from itertools import accumulate
from typing import Any, NamedTuple

from recall.parsing.inline import has_no_words
from recall.search.linear import LinearModel
from recall.search.parameters import FADED, WEAK_BELOW
from recall.search.state import Evidence, Search

_MEASURES = ("coverage", "further_coverage", "similarity", "proximity")  # each from 0 to 1


class PassageMatch(NamedTuple):
    search: Search
    evidence: Evidence

    @property
    def is_foreign(self) -> bool:
        return self.evidence.stored.language != self.search.query.likely_language


def _is_multilingual(match: PassageMatch) -> bool:
    """Such a model sets any two texts closer together."""
    embedding, language = match.search.embedding, match.evidence.stored.language
    return bool(embedding and embedding.calibration_for(language).is_multilingual)


# Each gives the log odds that a passage is on the question's subject.
BY_WORDS = LinearModel[PassageMatch](
    "confidence_by_words",
    {
        "bias": lambda match: 1,
        "coverage": lambda match: match.evidence.coverage,
    },
)
WITH_VECTORS = LinearModel[PassageMatch](
    "confidence",
    {
        "bias": lambda match: 1,
        "coverage": lambda match: match.evidence.coverage,
        # One shared word, such as a first name, brings a passage close by itself.
        "further_coverage": lambda match: match.evidence.further_coverage,
        "similarity": lambda match: match.evidence.similarity or 0,
        "proximity": lambda match: match.evidence.proximity,
        # The more passages there are, the closer one comes by chance.
        "size": lambda match: math.log(max(match.search.selection.passages, 1)),
        "foreign": lambda match: match.is_foreign,
        "multilingual": _is_multilingual,
        "multilingual_coverage": lambda match: _is_multilingual(match) * match.evidence.coverage,
        "unknown_name": lambda match: (
            bool(match.search.terms.unknown_names) and not match.is_foreign
        ),
    },
)


def judge_confidence(search: Search) -> None:
    """Give each result the confidence of its surest passage."""
    page = search.page
    page.confidence = {key: _confidence(search, each) for key, each in page.evidence.items()}
    page.results = [
        result._replace(confidence=max(page.confidence[passage] for passage in result.passages))
        for result in page.results
    ]


def _confidence(search: Search, evidence: Evidence) -> float:
    if search.terms.is_only_time and search.query.is_in_period(evidence.stored.moment):
        evidence = evidence._replace(coverage=1, further_coverage=1)
    elif has_no_words(evidence.stored.passage.text) and search.query.asks.is_question:
        return 0  # its title can be what is looked for, but is no answer
    match = PassageMatch(search, evidence)
    by_words = _score(BY_WORDS, match)
    if evidence.similarity is None:
        return by_words
    with_vectors = _score(WITH_VECTORS, match)
    # With every word it is on the subject even if the model cannot tell, as with a rare name.
    return max(with_vectors, by_words) if math.isclose(evidence.coverage, 1) else with_vectors


def _score(model: LinearModel[PassageMatch], match: PassageMatch) -> float:
    """Scale the log odds from no match to a perfect one, with even odds at the weak threshold.

    A probability would be 1.00 for nearly every good hit.
    """

    def log_odds_with(**measures: Any) -> float:
        evidence = match.evidence._replace(**measures)
        return model.log_odds(model.features(match._replace(evidence=evidence)))

    log_odds = log_odds_with()
    if log_odds < 0:
        lowest = min(log_odds_with(**dict.fromkeys(_MEASURES, 0)), log_odds)
        return WEAK_BELOW * (1 - log_odds / lowest)
    highest = max(log_odds_with(**dict.fromkeys(_MEASURES, 1)), log_odds)
    return WEAK_BELOW + (1 - WEAK_BELOW) * log_odds / (highest or 1)


def assign_scores(search: Search) -> None:
    """Score the results. Scores never rise, so a result above a surer one shares its confidence."""
    results, faded = search.page.results, search.view.visibility.faded
    confidences = [each.confidence * (FADED if each.note_id in faded else 1) for each in results]
    surest_below = list(accumulate(reversed(confidences), max))[::-1]
    search.page.results = [
        result._replace(score=round(min(surest, search.lowest_score), 3))
        for result, surest in zip(results, surest_below, strict=True)
    ]
    search.lowest_score = min([search.lowest_score, *surest_below])
