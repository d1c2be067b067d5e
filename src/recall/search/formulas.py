"""The arithmetic of ranking, a named function for each formula."""

import math
from collections.abc import Sequence
from itertools import pairwise


def idf(holders: float, total: float) -> float:
    """Never 0 or less, unlike FTS5's, so that it means something in a corpus of one note."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def saturation(count: float, relative_length: float, k1: float, b: float) -> float:
    """BM25's weight for a term that occurs `count` times in a text so many times the mean
    length.
    """
    return count * (k1 + 1) / (count + k1 * (1 - b + b * relative_length))


def proximity(
    occurrences: Sequence[tuple[int, int]], weights: Sequence[float], cutoff: int
) -> float:
    """A bonus for different terms that stand close together.

    `occurrences` are (position, term) in order.
    """
    nearness = [0.0] * len(weights)
    for (before, first), (after, second) in pairwise(occurrences):
        if first != second and after - before <= cutoff:
            similarity = min(weights[first], weights[second]) / (after - before)
            nearness[first] = max(nearness[first], similarity)
            nearness[second] = max(nearness[second], similarity)
    return sum(nearness)


def reciprocal_rank(rank: float, k: float) -> float:
    """1 at rank 1."""
    return (k + 1) / (k + rank)
