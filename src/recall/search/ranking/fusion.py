"""Reciprocal rank fusion, with the routes weighted anew for each question."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from recall.search.formulas import reciprocal_rank
from recall.search.ranking.results import Result, in_order
from recall.search.routes.candidates import ENTITY, FULLTEXT, VECTOR, Candidate, Rankings, Reach
from recall.search.routes.retrieve import Signals
from recall.search.tuning import Odds, Tuning


def keyword_share(signals: Signals, coefficients: Odds) -> float:
    """The weight of keywords against vectors, from 0 to 1."""
    log_odds = coefficients.bias
    for name in Odds._fields[1:]:
        log_odds += getattr(coefficients, name) * getattr(signals, name)
    odds = math.exp(log_odds)
    return odds / (odds + signals.literacy)


def route_weights(
    rankings: Rankings, signals: Signals, configured: Mapping[str, float], tuning: Tuning
) -> dict[str, float]:
    if len(rankings) == 1:
        return dict.fromkeys(rankings, 1)
    if rankings[FULLTEXT] and rankings.get(VECTOR):
        share = keyword_share(signals, tuning.odds)
    else:
        share = bool(rankings[FULLTEXT])
    chosen = {FULLTEXT: share, VECTOR: 1 - share, ENTITY: tuning.entity_weight * signals.entity_share}
    weights = {route: weight * configured.get(route, 1) for route, weight in chosen.items()}
    if VECTOR not in rankings:  # with no vectors to be had, keywords answer whatever the config says
        weights[FULLTEXT] = weights[FULLTEXT] or share
    return weights


def fuse(
    rankings: Rankings,
    weights: Mapping[str, float],
    reach: Reach,
    unembedded: Collection[int],
    sessions: Collection[int],
    tuning: Tuning,
) -> list[Result]:
    """`unembedded` are passages with no vector yet: their keyword rank speaks for the vector route too."""
    shares: dict[int, dict[str, float]] = defaultdict(dict)
    ranks: dict[int, dict[str, int]] = defaultdict(dict)
    candidates: dict[int, dict[str, Candidate]] = defaultdict(dict)
    for route, ranking in rankings.items():
        rank_of_score: dict[float, int] = {}  # equals share a rank
        sessions_above = 0
        for position, candidate in enumerate(ranking if weights[route] else (), 1):
            key = reach.key(candidate)
            rank = rank_of_score.setdefault(candidate.score, position)
            # Many sessions go over the same ground, and must not bury a note that was written on purpose.
            relief = 0 if candidate.note_id in sessions else sessions_above - sessions_above**tuning.session_crowding
            sessions_above += candidate.note_id in sessions
            shares[key][route] = weights[route] * reciprocal_rank(max(rank - relief, 1), tuning.rank_k)
            ranks[key][route] = position
            candidates[key][route] = candidate
    results = []
    for key, by_route in candidates.items():
        if FULLTEXT in by_route and by_route[FULLTEXT].passage_id in unembedded:
            imputed = shares[key][FULLTEXT] * weights[VECTOR] / weights[FULLTEXT]
            shares[key][FULLTEXT] += max(imputed - shares[key].get(VECTOR, 0), 0)
        first = next(iter(by_route.values()))
        result = Result(key, first.note_id, first.moment, shares[key], ranks[key], by_route)
        results.append(result.after("fuse"))
    return in_order(results)


def dim(results: list[Result], faded: Mapping[int, str], tuning: Tuning) -> list[Result]:
    return in_order(
        result.scaled("decay", tuning.dimmed_value) if result.note_id in faded else result for result in results
    )
