"""Reorders the fused results by the evidence, and gives each its score."""

import math
import os
from collections import defaultdict
from collections.abc import Collection, Mapping

from recall.notes.visibility import Visibility
from recall.parsing.paths import original_name
from recall.search.confidence import Evidence, EvidenceByPassage, is_bare
from recall.search.fusion import Result, in_order
from recall.search.query import Query
from recall.search.retrievers.candidates import FULLTEXT, Rankings
from recall.search.weights import Tuning
from recall.store import notes
from recall.store.index import Index
from recall.store.selection import Selection, selected_notes


def temper(results: list[Result], evidence: EvidenceByPassage, tuning: Tuning) -> list[Result]:
    """A route ranks something first even when it has found nothing, so a doubtful result yields to a sure one."""
    as_meant = [max(evidence[passage].confidence_as_meant for passage in result.offers) for result in results]
    surest = max(as_meant, default=0)
    tempered = []
    for result, sureness in zip(results, as_meant, strict=True):
        best = max((evidence[passage] for passage in result.offers), key=lambda each: each.confidence)
        factor = math.sqrt((sureness + tuning.confidence_floor) / (surest + tuning.confidence_floor))
        result = result.scaled("evidence", factor, coverage=best.coverage, similarity=best.similarity)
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


def by_date(results: list[Result], evidence: EvidenceByPassage, query: Query, tuning: Tuning) -> list[Result]:
    """The notes on the subject take the best values among them, in order, and each is shown at that date."""
    offered = [evidence[passage] for result in results for passage in result.offers]
    offered = [each for each in offered if not is_bare(each.stored.passage)]
    if not query.direction or not offered:
        return results
    best = max(offered, key=lambda each: each.confidence)
    on_subject = [each for each in offered if _is_on_subject(each, best, tuning)]
    if all(each.stored.passage.date_source == "mtime" for each in on_subject):
        return results  # a copy or a checkout sets those, and they order nothing

    def place(each: Evidence) -> tuple[bool, int]:
        return each.stored.passage.date_source != "mtime", query.direction * each.stored.moment

    places = {each.stored.id: place(each) for each in on_subject}
    dated = {}
    for result in results:
        if own := [passage for passage in result.offers if passage in places]:
            dated[result.key] = max(places[passage] for passage in own)
    ordered = sorted((result for result in results if result.key in dated), key=lambda r: dated[r.key], reverse=True)
    floor = results[0].value
    moved = {}
    for position, result in enumerate(ordered):
        value = floor * (1 + tuning.date_step * (len(ordered) - position))
        offers = tuple(passage for passage in result.offers if places.get(passage) == dated[result.key])
        pinned = result._replace(offers=offers, is_pinned=True, confidence=max(result.confidence, best.confidence))
        moved[result.key] = pinned.scaled("date", value / result.value)
    return in_order(moved.get(result.key, result) for result in results)


def _is_on_subject(each: Evidence, best: Evidence, tuning: Tuning) -> bool:
    """A mention in passing holds the words, but is not as close."""
    has_the_words = each.coverage >= tuning.subject_coverage * best.coverage
    return has_the_words and (each.similarity or 0) >= (best.similarity or 0) - tuning.subject_similarity_gap


def below_originals(
    index: Index, results: list[Result], evidence: EvidenceByPassage, covered: dict[str, float], tuning: Tuning
) -> list[Result]:
    """`covered` gathers, from round to round, how much of the question each note holds."""
    paths = notes.paths(index, {result.note_id for result in results})
    values: dict[str, float] = {}
    for result in results:
        path = paths[result.note_id]
        values.setdefault(path, result.value)
        covered[path] = max(covered.get(path, 0), *(evidence[passage].coverage for passage in result.offers))
    kept = []
    for result in results:
        path = paths[result.note_id]
        folder, name = os.path.split(path)
        original = os.path.join(folder, original_name(name) or "")
        if (not covered.get(original) and covered[path]) or original not in covered:
            kept.append(result)
        elif covered[path] > covered[original]:
            factor = min(tuning.copy_value * values.get(original, result.value) / result.value, 1)
            kept.append(result.scaled("conflict copy", factor))
    return in_order(kept) if kept != results else results


def find_successors(index: Index, visibility: Visibility, allowed: Selection, note_ids: set[int]) -> dict[int, int]:
    """Those of the notes that have a successor to show. It, too, must pass the filters."""
    successors = {
        note: new for note in note_ids & visibility.hidden.keys() if (new := visibility.visible_successor(note))
    }
    passing = selected_notes(index, allowed, successors.values()) if successors else set()
    return {note: new for note, new in successors.items() if new in passing}


def without_hidden(rankings: Rankings, visibility: Visibility, successors: Mapping[int, int]) -> Rankings:
    left_out = visibility.hidden.keys() - successors.keys()
    return {route: [each for each in found if each.note_id not in left_out] for route, found in rankings.items()}


def replace_superseded(results: list[Result], successors: Mapping[int, int], tuning: Tuning) -> list[Result]:
    """A successor takes the place and the score of the note that it replaces, and is offered at its own passages."""
    own_offers = {result.note_id: result.offers for result in reversed(results)}
    replaced: dict[int, dict[int, None]] = defaultdict(dict)
    ranked_higher = set()
    for result in results:
        successor = successors.get(result.note_id)
        if successor and (successor not in ranked_higher or result.has_matched(tuning.close_enough)):
            replaced[successor][result.note_id] = None
        ranked_higher.add(successor or result.note_id)
    listed = {successor: tuple(its_notes) for successor, its_notes in replaced.items()}
    current = []
    for result in results:
        if successor := successors.get(result.note_id):
            result = result.after("supersession")._replace(note_id=successor, offers=own_offers.get(successor, ()))
        current.append(result._replace(replaces=listed.get(result.note_id, ())))
    return current


def count_hidden(unhidden: list[Result], visibility: Visibility, tuning: Tuning) -> dict[str, int]:
    """Of the results that there would have been with nothing hidden."""
    return visibility.count_hidden(result.note_id for result in unhidden if result.has_matched(tuning.close_enough))
