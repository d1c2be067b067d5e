"""One result in the making. A stage returns changed copies, and each copy remembers the stages that it passed."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from recall.search.formulas import reciprocal_rank
from recall.search.retrieve import Signals
from recall.search.retrievers.candidates import ENTITY, FULLTEXT, VECTOR, Candidate, Cutoff, Rankings
from recall.search.weights import Odds, Tuning

_FIRST_SIZE = 20
_GROWTH = 4
_MIN_DEPTH = 100


class Step(NamedTuple):
    stage: str
    value: float  # of the result afterwards
    details: Mapping[str, Any]


class Result(NamedTuple):
    key: int  # the note; without dedupe, the passage
    note_id: int
    moment: int
    shares: Mapping[str, float]  # of its value, by route
    ranks: Mapping[str, int]
    candidates: Mapping[str, Candidate]
    offers: tuple[int, ...] = ()  # the passages that it may be shown at
    is_pinned: bool = False  # to those; else any passage of its note may do
    confidence: float = 0
    score: float = 0
    replaces: tuple[int, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def value(self) -> float:
        return sum(self.shares.values())

    def after(self, stage: str, shares: Mapping[str, float] | None = None, **details: Any) -> "Result":
        shares = self.shares if shares is None else shares
        step = Step(stage, sum(shares.values()), details)
        return self._replace(shares=shares, steps=(*self.steps, step))

    def scaled(self, stage: str, factor: float, **details: Any) -> "Result":
        shares = {route: share * factor for route, share in self.shares.items()}
        return self.after(stage, shares, factor=factor, **details)

    def has_matched(self, close_enough: float) -> bool:
        """Every note is somebody's nearest neighbour, so a vector hit counts only if it is close."""
        return self.ranks.keys() != {VECTOR} or self.candidates[VECTOR].score >= close_enough


def in_order(results: Iterable[Result]) -> list[Result]:
    """Among equals the newer note wins."""
    return sorted(results, key=lambda result: (-round(result.value, 9), -result.moment))


def keyword_share(signals: Signals, coefficients: Odds) -> float:
    """The weight of keywords against vectors, from 0 to 1."""
    log_odds = coefficients.bias
    for name in Odds._fields[1:]:
        log_odds += getattr(coefficients, name) * getattr(signals, name)
    odds = math.exp(log_odds)
    return odds / (odds + signals.language_fit)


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
    cutoff: Cutoff,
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
            key = cutoff.key(candidate)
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


class Round(NamedTuple):
    depth: int  # of each route
    size: int  # the results that it weighs


def rounds(is_by_date: bool) -> Iterator[Round]:
    """The newest note on a recurring subject may lie far down, so a question for it starts wider."""
    done, total = 0, _FIRST_SIZE * (2 if is_by_date else 1)
    while True:
        yield Round(max(_MIN_DEPTH, 2 * total), total - done)
        done, total = total, total * _GROWTH


def next_results(fused: list[Result], weighed: Collection[int], count: int, named: Collection[int]) -> list[Result]:
    waiting = [result for result in fused if result.key not in weighed]
    # The first by keywords is the newest of its equals, and may yet be levelled up to them.
    may_rise = [result for result in waiting[count:] if result.ranks.get(FULLTEXT) == 1 or result.note_id in named]
    return waiting[:count] + may_rise
