"""Reorders the fused results by the evidence, and gives each its score."""

import math
from collections.abc import Collection

from recall.search.ranking.evidence import EvidenceByPassage
from recall.search.ranking.results import Result, in_order
from recall.search.routes.candidates import FULLTEXT
from recall.search.tuning import Tuning


def temper(results: list[Result], evidence: EvidenceByPassage, tuning: Tuning) -> list[Result]:
    """A route ranks something first even when it has found nothing, so a doubtful result yields to a sure one."""
    as_meant = [max(evidence[passage].confidence_as_meant for passage in result.offers) for result in results]
    surest = max(as_meant, default=0)
    tempered = []
    for result, sureness in zip(results, as_meant, strict=True):
        best = max((evidence[passage] for passage in result.offers), key=lambda each: each.confidence)
        factor = math.sqrt((sureness + tuning.confidence_floor) / (surest + tuning.confidence_floor))
        result = result.scaled("evidence", factor, coverage=best.coverage, closeness=best.closeness)
        tempered.append(result._replace(confidence=best.confidence))
    return tempered


def level_repeats(results: list[Result], evidence: EvidenceByPassage, faded: Collection[int]) -> list[Result]:
    """The same words in two notes are equals, although their titles set their vectors a little apart."""
    leaders: dict[tuple[str, float], Result] = {}
    levelled = []
    for result in results:
        match = result.candidates.get(FULLTEXT)
        if match and result.note_id not in faded:
            text = evidence[match.passage_id].stored.passage.text
            leader = leaders.setdefault((text, match.score), result)
            if leader is not result:
                result = result.after("repeat", leader.shares)
        levelled.append(result)
    return in_order(levelled)


def named_first(results: list[Result], named: Collection[int], tuning: Tuning) -> list[Result]:
    """A note's exact title or alias, as the query, puts it first. Without dedupe, that holds for its best passage."""
    leaders = {result.note_id: result for result in reversed(results) if result.note_id in named}
    if not leaders:
        return results
    factor = max(tuning.named_lead * results[0].value / min(result.value for result in leaders.values()), 1)
    return in_order(each.scaled("title", factor) if leaders.get(each.note_id) is each else each for each in results)


def with_scores(results: list[Result], faded: Collection[int], ceiling: float, tuning: Tuning) -> list[Result]:
    """Scores never rise down the list. A result ranked above a convincing one shares in its evidence."""
    confidences = [result.confidence * (tuning.dimmed_score if result.note_id in faded else 1) for result in results]
    scored = []
    for position, result in enumerate(results):
        shared = max(confidences[position : position + tuning.score_lookahead])
        falloff = (result.value / results[0].value) ** tuning.score_falloff
        ceiling = min(shared * falloff, ceiling)
        result = result.after("score", confidence=result.confidence, score=ceiling)
        scored.append(result._replace(score=round(ceiling, 3)))
    return scored
