"""Reciprocal rank fusion, with the retrievers weighted anew for each question."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from recall.search.formulas import reciprocal_rank
from recall.search.rules import has_matched
from recall.search.state import ENTITY, FULLTEXT, VECTOR, Candidate, Page, Ranked, Search, in_order
from recall.search.weights import FusionWeights, Tuning
from recall.store import fulltext, notes

Rankings = Mapping[str, list[Candidate]]
_RUNNERS_UP = 5


def weigh_retrievers(search: Search) -> None:
    """Weigh keywords against vectors, by what their own results say about them."""
    page, tuning = search.page, search.tuning
    rankings = _visible_rankings(search)
    page.signals = _signals(search, rankings)
    if len(rankings) == 1:
        page.weights = dict.fromkeys(rankings, 1)
        return
    if rankings[FULLTEXT] and rankings.get(VECTOR):
        share = _keyword_share(page.signals, tuning.fusion)
    else:
        share = bool(rankings[FULLTEXT])
    chosen = {FULLTEXT: share, VECTOR: 1 - share, ENTITY: tuning.entity_weight * page.entity_share}
    configured = search.config.weights
    page.weights = {name: weight * configured.get(name, 1) for name, weight in chosen.items()}
    # With no vectors to be had, keywords answer whatever the config says.
    if VECTOR not in rankings:
        page.weights[FULLTEXT] = page.weights[FULLTEXT] or share


def _visible_rankings(search: Search) -> Rankings:
    """Leave out the hidden notes, but for those whose successor will take their place."""
    left_out = search.view.visibility.hidden.keys() - search.page.successors.keys()
    return {
        name: [candidate for candidate in ranking if candidate.note_id not in left_out]
        for name, ranking in search.page.rankings.items()
    }


def _signals(search: Search, rankings: Rankings) -> dict[str, float]:
    by_keywords = rankings.get(FULLTEXT, [])
    by_vectors = rankings.get(VECTOR, [])
    best_terms: set[str] = set()
    for best in fulltext.terms_of(search.index, [each.passage_id for each in by_keywords[:1]]):
        best_terms = {*best.head.split(), *best.body.split()}
    nearest = notes.passages(search.index, [each.passage_id for each in by_vectors[:1]])
    language = search.query.likely_language
    return {
        "keyword_lead": _lead(by_keywords),
        "vector_lead": _lead(by_vectors),
        "coverage": search.terms.coverage_as_meant(best_terms),
        "identifiers": search.terms.identifier_coverage(best_terms),
        "is_foreign": any(stored.language != language for stored in nearest.values()),
        "language_fit": search.embedding.language_fit if search.embedding else 0,
        "entity_share": search.page.entity_share,
    }


def _lead(ranking: list[Candidate]) -> float:
    """Measure how far the best hit stands above the next few, as a share of its score."""
    if not ranking or ranking[0].score <= 0:
        return 0
    runners_up = sum(max(candidate.score, 0) for candidate in ranking[1 : 1 + _RUNNERS_UP])
    return 1 - runners_up / _RUNNERS_UP / ranking[0].score


def _keyword_share(signals: Mapping[str, float], weights: FusionWeights) -> float:
    log_odds = weights.bias
    for name in FusionWeights._fields[1:]:
        log_odds += getattr(weights, name) * signals[name]
    odds = math.exp(log_odds)
    return odds / (odds + signals["language_fit"])


def report_hidden(search: Search) -> None:
    """Count the hidden notes among the results that there would be with nothing hidden."""
    page = search.page
    if not page.is_first or page.ranked_notes().isdisjoint(search.view.visibility.hidden):
        return
    results = fused(page, page.rankings, _sessions(search), search.tuning)[: search.options.top]
    search.view.report_hidden(each.note_id for each in results if has_matched(each, search.tuning))


def fuse(search: Search) -> None:
    """Merge the retrievers' rankings into one."""
    page = search.page
    page.results = fused(page, _visible_rankings(search), _sessions(search), search.tuning)


def _sessions(search: Search) -> set[int]:
    return notes.of_kind(search.index, "session", search.page.ranked_notes())


def fused(
    page: Page, rankings: Rankings, sessions: Collection[int], tuning: Tuning
) -> list[Ranked]:
    """Give each result the sum of its weighted reciprocal ranks."""
    weights = page.weights
    shares: dict[int, dict[str, float]] = defaultdict(dict)
    ranks: dict[int, dict[str, int]] = defaultdict(dict)
    candidates: dict[int, dict[str, Candidate]] = defaultdict(dict)
    for name, ranking in rankings.items():
        if not weights[name]:
            continue
        rank_of_score: dict[float, float] = {}  # equals share a rank
        sessions_above = 0
        for position, candidate in enumerate(ranking, 1):
            key = page.cutoff.key(candidate)
            rank = rank_of_score.setdefault(candidate.score, position)
            # Many sessions go over the same ground, and must not bury a note written on purpose.
            if candidate.note_id in sessions:
                sessions_above += 1
            else:
                rank -= sessions_above - sessions_above**tuning.session_crowding
            shares[key][name] = weights[name] * reciprocal_rank(max(rank, 1), tuning.rank_k)
            ranks[key][name] = position
            candidates[key][name] = candidate

    results = []
    for key, found in candidates.items():
        # Until a passage has a vector, its keyword rank speaks for the vector retriever too.
        if FULLTEXT in found and found[FULLTEXT].passage_id in page.unembedded:
            imputed = shares[key][FULLTEXT] * weights[VECTOR] / weights[FULLTEXT]
            shares[key][FULLTEXT] += max(imputed - shares[key].get(VECTOR, 0), 0)
        first = next(iter(found.values()))
        result = Ranked(key, first.note_id, first.moment, shares[key], ranks[key], found)
        results.append(result.after("fuse"))
    return in_order(results)


def keep_one_page(search: Search) -> None:
    """Keep the best results that no earlier page had."""
    page = search.page
    waiting = [result for result in page.results if result.key not in search.ranked]
    count = page.size + len(page.successors)
    page.results = waiting[:count]
    for result in waiting[count:]:
        # The first by keywords is the newest of its equals, and may yet be levelled up to them.
        if result.ranks.get(FULLTEXT) == 1 or result.note_id in page.titled:
            page.results.append(result)
    page.is_last = len(page.results) < page.size
    search.ranked.update(result.key for result in page.results)
