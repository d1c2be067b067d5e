"""Reciprocal rank fusion, which chooses the results that are worth a closer look."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from recall.search.formulas import reciprocal_rank
from recall.search.state import Candidate, Ranked, Search
from recall.store import notes

_LEADERS = 5  # of each retriever, which are looked at whatever the others say


def fuse(search: Search) -> None:
    """Give each result the sum of its reciprocal ranks."""
    page = search.page
    shares: dict[int, dict[str, float]] = defaultdict(dict)
    ranks: dict[int, dict[str, int]] = defaultdict(dict)
    candidates: dict[int, dict[str, Candidate]] = defaultdict(dict)
    for name, ranking in page.rankings.items():
        weight = search.weight(name)
        rank_of_score: dict[float, int] = {}  # equals share a rank
        for position, candidate in enumerate(ranking if weight else (), 1):
            key = page.cutoff.key(candidate)
            rank = rank_of_score.setdefault(candidate.score, position)
            shares[key][name] = weight * reciprocal_rank(rank)
            ranks[key][name] = position
            candidates[key][name] = candidate

    for key, found in candidates.items():
        first = next(iter(found.values()))
        page.results.append(
            Ranked(key, first.note_id, first.moment, shares[key], ranks[key], found)
        )
    page.results.sort(key=lambda result: (-round(result.fused, 9), -result.moment))


def keep_one_page(search: Search) -> None:
    """Keep the best results that no earlier page had. Hidden notes take up no place."""
    page = search.page
    page.kinds = notes.kinds_of(search.index, page.ranked_notes())
    waiting = [result for result in page.results if result.key not in search.ranked]
    visible = [result for result in waiting if not search.view.is_hidden(result.note_id)]
    page.is_last = len(visible) <= page.size
    best = waiting if page.is_last else waiting[: waiting.index(visible[page.size])]
    wanted = {result.key for result in best}.union(_leaders(search))
    page.results = [each for each in waiting if each.key in wanted or each.note_id in page.titled]
    search.ranked.update(result.key for result in page.results)


def _leaders(search: Search) -> Iterator[int]:
    """Yield each retriever's first few, and its first that are not sessions."""
    page = search.page
    for ranking in page.rankings.values():
        written = (each for each in ranking if page.kinds[each.note_id] != "session")
        yield from map(page.cutoff.key, [*ranking[:_LEADERS], *islice(written, _LEADERS)])
