"""Fuses the searches for several wordings of one question."""

import math
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from recall.results import Hit
from recall.search.hits import LazyResult, SearchResult
from recall.search.linear import softmax
from recall.search.options import Options
from recall.search.snippets.windows import ScoredSentence, Segment, Window, windows

Vote = tuple[float, SearchResult]  # one wording's result, with its probability


def fuse(rankings: Sequence[list[LazyResult]], options: Options) -> list[SearchResult]:
    """Rank by the sum of each wording's probability. The first ranking is that of the question itself."""
    found: dict[int, list[tuple[float, LazyResult]]] = defaultdict(list)
    for ranking in rankings:
        probabilities = softmax([each.ranked.log_odds for each in ranking])
        for probability, each in zip(probabilities, ranking, strict=True):
            found[each.key].append((max(probability, sys.float_info.min), each))
    by_value = sorted(found, key=lambda key: -sum(weight for weight, _ in found[key]))
    # A question for the latest or the first keeps its order of date.
    by_date = [each.key for each in rankings[0] if each.ranked.is_by_date]

    results = []
    ceiling = 1.0  # scores never rise down the list
    for key in list(dict.fromkeys([*by_date, *by_value]))[: options.top]:
        result = _merged([(weight, each.result) for weight, each in found[key]])
        ceiling = min(ceiling, result.hit.score)
        hit = _with_score(result.hit, ceiling, options)
        results.append(result._replace(hit=hit, is_by_date=key in by_date))
    return results


def _merged(votes: list[Vote]) -> SearchResult:
    """Make one result of a note's. It is shown as the wording that fits it best found it."""
    votes = sorted(votes, key=lambda vote: (-vote[1].hit.score, -vote[0]))
    best = votes[0][1]
    log_odds = math.log(sum(weight for weight, _ in votes))
    every = [window for each in _merged_segments(votes) for window in windows(each)]
    every.sort(key=lambda window: -window.probability)
    return best._replace(log_odds=log_odds, windows=every or best.windows)


def _merged_segments(votes: list[Vote]) -> list[Segment]:
    """List each sentence that any wording read once, with its mean probability."""
    total = sum(weight for weight, _ in votes)
    segments = [
        (weight, segment) for weight, result in votes for segment in _segments_of(result.windows)
    ]
    probabilities: dict[tuple[int, str], float] = defaultdict(float)
    for weight, segment in segments:
        for sentence in segment.sentences:
            probabilities[_key(segment, sentence)] += sentence.probability * weight / total

    merged = []
    seen: set[tuple[int, str]] = set()
    for _, segment in segments:
        keyed = [(_key(segment, sentence), sentence) for sentence in segment.sentences]
        for is_seen, run in groupby(keyed, key=lambda pair: pair[0] in seen):
            if not is_seen:
                sentences = [each._replace(probability=probabilities[key]) for key, each in run]
                merged.append(segment._replace(sentences=sentences))
        seen.update(key for key, _ in keyed)
    return merged


def _segments_of(found: list[Window]) -> list[Segment]:
    return list({id(window.segment): window.segment for window in found}.values())


def _key(segment: Segment, sentence: ScoredSentence) -> tuple[int, str]:
    return sentence.stored.id, segment.text[sentence.start : sentence.end]


def _with_score(hit: Hit, score: float, options: Options) -> Hit:
    if score == hit.score:
        return hit
    shares = hit.score_breakdown.items()
    breakdown = {name: round(share * score / hit.score, 4) for name, share in shares}
    is_weak = score < options.low_score_threshold
    return replace(hit, score=score, weak=is_weak, score_breakdown=breakdown)
