"""The arithmetic of ranking, a named function for each formula."""

import math
from collections.abc import Sequence
from itertools import pairwise

K1 = 1.0
B = 0.75
_REACH = 12  # terms further apart than this are not near one another


def idf(holders: float, total: float) -> float:
    """Never 0 or less, unlike FTS5's, so that it means something in a corpus of one note."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def saturation(count: float, length: float, mean_length: float) -> float:
    """BM25's weight for a term that occurs `count` times."""
    return count * (K1 + 1) / (count + K1 * (1 - B + B * length / mean_length))


def proximity(occurrences: Sequence[tuple[int, int]], weights: Sequence[float]) -> float:
    """A bonus for different terms that stand close together. `occurrences` are (position, term) in order."""
    nearness = [0.0] * len(weights)
    for (before, first), (after, second) in pairwise(occurrences):
        if first != second and after - before <= _REACH:
            closeness = min(weights[first], weights[second]) / (after - before)
            nearness[first] = max(nearness[first], closeness)
            nearness[second] = max(nearness[second], closeness)
    return sum(nearness)


def reciprocal_rank(rank: int, k: float) -> float:
    """1 at rank 1."""
    return (k + 1) / (k + rank)
