"""The ranking's plain rules: supersession, decay, exact titles, order by date, and copies."""

import os
from collections import defaultdict
from collections.abc import Iterable

from recall.notes.view import View
from recall.parsing.paths import original_name
from recall.search.confidence import is_bare
from recall.search.state import FULLTEXT, VECTOR, Evidence, Ranked, Search, in_order
from recall.search.weights import Tuning
from recall.store import notes
from recall.store.selection import Selection, selected_notes


def has_matched(result: Ranked, tuning: Tuning) -> bool:
    """Tell a real match from a mere nearest neighbour, which every note is to some question."""
    return result.ranks.keys() != {VECTOR} or result.candidates[VECTOR].score >= tuning.close_enough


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
    replaced: dict[int, list[int]] = defaultdict(list)
    ranked_higher = set()
    for result in page.results:
        successor = page.successors.get(result.note_id)
        is_listed = successor not in ranked_higher or has_matched(result, search.tuning)
        if successor and is_listed and result.note_id not in replaced[successor]:
            replaced[successor].append(result.note_id)
        ranked_higher.add(successor or result.note_id)

    own_passages = {result.note_id: result.passages for result in reversed(page.results)}
    current = []
    for result in page.results:
        successor = page.successors.get(result.note_id)
        if successor:
            passages = own_passages.get(successor, ())
            result = result.after("supersession")._replace(note_id=successor, passages=passages)
        current.append(result._replace(replaces=tuple(replaced.get(result.note_id, ()))))
    page.results = current


def lower_faded(search: Search) -> None:
    """Rank the notes that have decayed a little lower."""
    faded, factor = search.view.visibility.faded, search.tuning.dimmed_value
    search.page.results = in_order(
        each.scaled("decay", factor) if each.note_id in faded else each
        for each in search.page.results
    )


def level_repeats(search: Search) -> None:
    """Value the same words in two notes alike, although their titles set their vectors apart."""
    page = search.page
    leaders: dict[tuple[str, float], Ranked] = {}
    levelled = []
    for result in page.results:
        match = result.candidates.get(FULLTEXT)
        if match and result.note_id not in search.view.visibility.faded:
            text = page.evidence[match.passage_id].stored.passage.text
            leader = leaders.setdefault((text, match.score), result)
            if leader is not result:
                result = result.after("repeat", leader.shares)
        levelled.append(result)
    page.results = in_order(levelled)


def order_by_date(search: Search) -> None:
    """For "the latest" or "the first", put the notes on the subject on top, in order of date."""
    page, tuning, direction = search.page, search.tuning, search.query.direction
    evidence = [each for each in page.evidence_in_order() if not is_bare(each.stored.passage)]
    if not (direction and evidence and page.is_first):
        return
    best = max(evidence, key=lambda each: each.confidence)
    # A copy or a checkout sets a file's time, so that orders nothing.
    dates = {
        each.stored.id: (each.stored.passage.date_source != "mtime", direction * each.stored.moment)
        for each in evidence
        if _is_on_subject(each, best, tuning)
    }
    if not any(is_stated for is_stated, _ in dates.values()):
        return

    def date_of(result: Ranked) -> tuple[bool, int]:
        return max(dates[passage] for passage in result.passages if passage in dates)

    on_subject = [each for each in page.results if not dates.keys().isdisjoint(each.passages)]
    on_subject.sort(key=date_of, reverse=True)
    moved = {}
    for position, result in enumerate(on_subject):
        value = page.results[0].value * (1 + tuning.date_step * (len(on_subject) - position))
        passages = tuple(each for each in result.passages if dates.get(each) == date_of(result))
        confidence = max(result.confidence, best.confidence)
        dated = result._replace(passages=passages, is_by_date=True, confidence=confidence)
        moved[result.key] = dated.scaled("date", value / result.value)
    page.results = in_order(moved.get(result.key, result) for result in page.results)


def _is_on_subject(each: Evidence, best: Evidence, tuning: Tuning) -> bool:
    """Tell a passage on the subject from a mention in passing, which is not as similar."""
    has_the_words = each.coverage >= tuning.subject_coverage * best.coverage
    gap = (best.similarity or 0) - (each.similarity or 0)
    return has_the_words and gap <= tuning.subject_similarity_gap


def put_titled_first(search: Search) -> None:
    """Put a note first whose exact title or alias is the query."""
    results, titled = search.page.results, search.page.titled
    leaders = {each.note_id: each for each in reversed(results) if each.note_id in titled}
    if not leaders:
        return
    lowest = min(result.value for result in leaders.values())
    factor = max(search.tuning.named_lead * results[0].value / lowest, 1)
    search.page.results = in_order(
        each.scaled("title", factor) if leaders.get(each.note_id) is each else each
        for each in results
    )


def lower_conflict_copies(search: Search) -> None:
    """Rank a sync tool's copy below its original, and only for words that the original lacks."""
    page, coverage = search.page, search.coverage_by_path
    paths = notes.paths(search.index, {result.note_id for result in page.results})
    values: dict[str, float] = {}
    for result in page.results:
        path = paths[result.note_id]
        values.setdefault(path, result.value)
        own = max(page.evidence[passage].coverage for passage in result.passages)
        coverage[path] = max(coverage.get(path, 0), own)

    kept = []
    for result in page.results:
        path = paths[result.note_id]
        folder, name = os.path.split(path)
        original = os.path.join(folder, original_name(name) or "")
        if original not in coverage or (coverage[path] and not coverage[original]):
            kept.append(result)
        elif coverage[path] > coverage[original]:
            ceiling = search.tuning.copy_value * values.get(original, result.value)
            kept.append(result.scaled("conflict copy", min(ceiling / result.value, 1)))
    if kept != page.results:
        page.results = in_order(kept)
