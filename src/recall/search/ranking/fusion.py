"""Reciprocal rank fusion, with the routes weighted anew for each question."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from recall.search.formulas import reciprocal_rank
from recall.search.routes.candidates import Candidate, Reach

FULLTEXT, VECTOR, ENTITY, RERANK = "fulltext", "vector", "entity", "rerank"
_K = 1.5
_ENTITY_WEIGHT = 0.08
_FLOOR = 0.02  # keeps the order among results of no confidence
Rankings = Mapping[str, list[Candidate]]


class Signals(NamedTuple):
    """What the routes' own results say about how far to trust them."""

    coverage: float  # of the question by the best keyword hit
    identifiers: float  # the part of that coverage that is identifiers, which no model can read
    is_foreign: bool  # the best vector hit is in another language than the question, where keywords cannot see
    literacy: float  # how well the model reads the question's language
    entity_share: float  # of the question that names an entity


class Fused:
    """One result in the making."""

    def __init__(self, first: Candidate) -> None:
        self.note_id = first.note_id
        self.passage_id = first.passage_id
        self.moment = first.moment
        self.shares: dict[str, float] = {}
        self.ranks: dict[str, int] = {}
        self.candidates: dict[str, Candidate] = {}

    @property
    def value(self) -> float:
        return sum(self.shares.values())

    def scale(self, factor: float) -> None:
        self.shares = {route: share * factor for route, share in self.shares.items()}


def lead(ranking: list[Candidate]) -> float:
    """How far the best hit stands above the next five, as a share of its score."""
    if not ranking or ranking[0].score <= 0:
        return 0
    return 1 - sum(max(candidate.score, 0) for candidate in ranking[1:6]) / 5 / ranking[0].score


def keyword_share(keyword: list[Candidate], vector: list[Candidate], signals: Signals) -> float:
    """The weight of keywords against vectors, from 0 to 1. docs/ranking.md says where the coefficients come from."""
    if not keyword or not vector:
        return bool(keyword)
    odds = math.exp(
        -1.3
        + 3.3 * lead(keyword)
        - 5.0 * lead(vector)
        + 2.0 * signals.coverage
        + 3.0 * signals.identifiers
        - 0.8 * signals.is_foreign
    )
    return odds / (odds + signals.literacy)


def route_weights(rankings: Rankings, signals: Signals, configured: Mapping[str, float]) -> dict[str, float]:
    if len(rankings) == 1:
        return dict.fromkeys(rankings, 1)
    share = keyword_share(rankings[FULLTEXT], rankings.get(VECTOR, []), signals)
    weights = {FULLTEXT: share, VECTOR: 1 - share, ENTITY: _ENTITY_WEIGHT * signals.entity_share}
    return {route: weight * configured.get(route, 1) for route, weight in weights.items()}


def fuse(rankings: Rankings, weights: Mapping[str, float], reach: Reach, unembedded: set[int]) -> list[Fused]:
    """`unembedded` are passages with no vector yet: their keyword rank speaks for the vector route too."""
    fused: dict[int, Fused] = {}
    for route, ranking in rankings.items():
        rank, previous = 0, None
        for position, candidate in enumerate(ranking if weights[route] else (), 1):
            rank = rank if candidate.score == previous else position  # equals share a rank
            previous = candidate.score
            result = fused.setdefault(reach.key(candidate), Fused(candidate))
            result.shares[route] = weights[route] * reciprocal_rank(rank, _K)
            result.ranks[route] = position
            result.candidates[route] = candidate
    for result in fused.values():
        if FULLTEXT in result.shares and result.candidates[FULLTEXT].passage_id in unembedded:
            imputed = result.shares[FULLTEXT] * weights[VECTOR] / weights[FULLTEXT]
            result.shares[FULLTEXT] += max(imputed - result.shares.get(VECTOR, 0), 0)
    return in_order(list(fused.values()))


def temper(confidences: Mapping[Fused, float]) -> None:
    """A route ranks something first even when it has found nothing, so a doubtful result yields to a sure one."""
    surest = max(confidences.values(), default=0)
    for result, confidence in confidences.items():
        result.scale(math.sqrt((confidence + _FLOOR) / (surest + _FLOOR)))


def in_order(results: list[Fused]) -> list[Fused]:
    """Among equals the newer note wins."""
    return sorted(results, key=lambda result: (-round(result.value, 9), -result.moment))
