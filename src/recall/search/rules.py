"""The ranking's plain rules: supersession, decay, exact titles, order by date, and copies."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable

from recall.notes.view import View
from recall.parsing.paths import original_name
from recall.parsing.records import DECISIONS
from recall.search.evidence import is_bare
from recall.search.parameters import FADED, ON_SUBJECT, WEAK_BELOW
from recall.search.state import VECTOR, Evidence, Ranked, Search, in_order
from recall.store import marked, notes
from recall.store.selection import Selection, selected_notes


def has_matched(result: Ranked) -> bool:
    """Tell a real match from a mere nearest neighbour, which every note is to some question."""
    return result.ranks.keys() != {VECTOR} or result.confidence >= WEAK_BELOW


def drop_hidden(search: Search) -> None:
    """Report the hidden notes that ranked, and drop those that have no successor to show."""
    page, view = search.page, search.view
    if page.is_first:
        ranked = page.results[: search.options.top]
        view.report_hidden(result.note_id for result in ranked if has_matched(result))
    page.results = [
        result
        for result in page.results
        if result.note_id in page.successors or not view.is_hidden(result.note_id)
    ]


def _on_top(rule: str, first: list[Ranked], results: list[Ranked]) -> list[Ranked]:
    """Put some results first. Each place keeps its odds, so that they still fall down the list."""
    keys = {result.key for result in first}
    ordered = [*first, *(result for result in results if result.key not in keys)]
    return [
        result if result is former else result.after(rule, former.log_odds)
        for result, former in zip(ordered, results, strict=True)
    ]


def find_successors(search: Search) -> None:
    """Find the notes to show in place of the superseded ones that were retrieved."""
    page = search.page
    page.successors = successors_of(search.view, search.allowed, page.ranked_notes())


def successors_of(view: View, allowed: Selection, note_ids: Iterable[int]) -> dict[int, int]:
    """Map each superseded note to its current successor, if that passes the filters too."""
    successors = {}
    for note in view.visibility.hidden.keys() & note_ids:
        successor = view.visibility.visible_successor(note)
        if successor:
            successors[note] = successor
    passing = selected_notes(view.index, allowed, successors.values()) if successors else set()
    return {note: successor for note, successor in successors.items() if successor in passing}


def replace_superseded(search: Search) -> None:
    """Give a successor the place and the score of the note that it replaces."""
    page = search.page
    replaced: dict[int, dict[int, None]] = defaultdict(dict)  # in order, each once
    ranked_higher = set()
    for result in page.results:
        successor = page.successors.get(result.note_id)
        is_listed = successor not in ranked_higher or has_matched(result)
        if successor and is_listed:
            replaced[successor][result.note_id] = None
        ranked_higher.add(successor or result.note_id)

    listed = {successor: tuple(notes) for successor, notes in replaced.items()}
    own_passages = {result.note_id: result.passages for result in reversed(page.results)}
    current = []
    for result in page.results:
        successor = page.successors.get(result.note_id)
        if successor:
            passages = own_passages.get(successor, ())
            result = result.after("supersession")._replace(note_id=successor, passages=passages)
        current.append(result._replace(replaces=listed.get(result.note_id, ())))
    page.results = current


def lower_faded(search: Search) -> None:
    """Rank the notes that have decayed a little lower."""
    faded = search.view.visibility.faded
    search.page.results = in_order(
        each.after("decay", each.log_odds + math.log(FADED)) if each.note_id in faded else each
        for each in search.page.results
    )


def level_repeats(search: Search) -> None:
    """Value the same words in two notes alike, although their titles set their vectors apart."""
    page = search.page
    leaders: dict[tuple[str, float, bool], Ranked] = {}
    levelled = []
    for result in page.results:
        evidence = (page.evidence[passage] for passage in result.passages)
        best = max(evidence, key=lambda each: each.bm25, default=None)
        if best and best.bm25 and result.note_id not in search.view.visibility.faded:
            is_in_period = search.query.is_in_period(best.stored.moment)
            same = (best.stored.passage.text, best.bm25, is_in_period)
            leader = leaders.setdefault(same, result)
            if leader is not result:
                result = result.after("repeat", leader.log_odds)
        levelled.append(result)
    page.results = in_order(levelled)


def put_period_first(search: Search) -> None:
    """For a question that names only a time, put the notes of that time first."""
    page = search.page
    if search.terms.is_only_time:
        of_period = [each for each in page.results if search.query.is_in_period(each.moment)]
        if search.terms.wants_decisions:
            of_period.sort(key=lambda result: not _marks_a_decision(search, result))
        else:
            of_period.sort(key=lambda result: -result.moment)
        page.results = _on_top("date", of_period, page.results)


def _marks_a_decision(search: Search, result: Ranked) -> bool:
    return marked.first_in(search.index, DECISIONS, result.note_id, result.moment) is not None


def order_by_date(search: Search) -> None:
    """For "the latest" or "the first", put the notes on the subject on top, in order of date."""
    page, direction = search.page, search.query.direction
    evidence = [each for each in page.evidence_in_order() if not is_bare(each.stored.passage)]
    if not (direction and evidence and page.is_first):
        return
    best = max(evidence, key=lambda each: page.confidence[each.stored.id])
    # A copy or a checkout sets a file's time, so that orders nothing.
    dates = {
        each.stored.id: (each.stored.passage.date_source != "mtime", direction * each.stored.moment)
        for each in evidence
        if _is_on_subject(each, best)
    }
    if not any(is_stated for is_stated, _ in dates.values()):
        return

    def date_of(result: Ranked) -> tuple[bool, int]:
        return max(dates[passage] for passage in result.passages if passage in dates)

    on_subject = [each for each in page.results if not dates.keys().isdisjoint(each.passages)]
    dated = []
    for result in sorted(on_subject, key=date_of, reverse=True):
        passages = tuple(each for each in result.passages if dates.get(each) == date_of(result))
        dated.append(result._replace(passages=passages, is_by_date=True))
    page.results = _on_top("date", dated, page.results)


def _is_on_subject(each: Evidence, best: Evidence) -> bool:
    """Tell a passage on the subject from a mention in passing, which is not as similar."""
    has_the_words = each.coverage >= ON_SUBJECT * best.coverage
    if each.similarity is None or best.similarity is None:
        return has_the_words
    return has_the_words and best.similarity - each.similarity <= 1 - ON_SUBJECT


def put_titled_first(search: Search) -> None:
    """Put a note first whose exact title or alias is the query."""
    page = search.page
    leaders: dict[int, Ranked] = {}
    for result in page.results:
        if result.note_id in page.titled:
            leaders.setdefault(result.note_id, result)
    page.results = _on_top("title", list(leaders.values()), page.results)


def lower_conflict_copies(search: Search) -> None:
    """Rank a sync tool's copy below its original, and only for words that the original lacks."""
    page, coverage = search.page, search.coverage_by_path
    paths = notes.paths(search.index, {result.note_id for result in page.results})
    places: dict[str, int] = {}
    for place, result in enumerate(page.results):
        path = paths[result.note_id]
        places.setdefault(path, place)
        own = max(page.evidence[passage].coverage for passage in result.passages)
        coverage[path] = max(coverage.get(path, 0), own)

    kept = []
    for place, result in enumerate(page.results):
        path = paths[result.note_id]
        folder, name = os.path.split(path)
        original = os.path.join(folder, original_name(name) or "")
        if original not in coverage or (coverage[path] and not coverage[original]):
            kept.append((place, False, result))
        elif coverage[path] > coverage[original]:
            place = max(place, places.get(original, 0))
            kept.append((place, True, result.after("conflict copy", page.results[place].log_odds)))
    page.results = [result for _, _, result in sorted(kept, key=lambda each: each[:2])]
