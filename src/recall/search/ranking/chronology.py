"""A question for the latest or the first orders the notes on its subject by date."""

from recall.search.query.parse import Query
from recall.search.ranking.evidence import Evidence, EvidenceByPassage, is_bare
from recall.search.ranking.results import Result, in_order
from recall.search.tuning import Tuning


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
    return has_the_words and (each.closeness or 0) >= (best.closeness or 0) - tuning.subject_closeness_gap
