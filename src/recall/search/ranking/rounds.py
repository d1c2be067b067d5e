"""A list is worked out in rounds of fixed sizes, so that a short one is the start of a long one."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from recall.search.ranking.results import Result
from recall.search.routes.candidates import FULLTEXT

_FIRST_SIZE = 20
_GROWTH = 4
_LEAST_DEPTH = 100


class Round(NamedTuple):
    depth: int  # of each route
    size: int  # the results that it weighs


def rounds(is_by_date: bool) -> Iterator[Round]:
    """The newest note on a recurring subject may lie far down, so a question for it starts wider."""
    done, total = 0, _FIRST_SIZE * (2 if is_by_date else 1)
    while True:
        yield Round(max(_LEAST_DEPTH, 2 * total), total - done)
        done, total = total, total * _GROWTH


def next_results(fused: list[Result], weighed: Collection[int], count: int, named: Collection[int]) -> list[Result]:
    waiting = [result for result in fused if result.key not in weighed]
    # The first by keywords is the newest of its equals, and may yet be levelled up to them.
    may_rise = [result for result in waiting[count:] if result.ranks.get(FULLTEXT) == 1 or result.note_id in named]
    return waiting[:count] + may_rise
