"""The textbook formulas of retrieval."""

import math

from recall.search.parameters import K1, RRF_K, B


def idf(holders: float, total: float) -> float:
    """Never 0 or less, unlike FTS5's, so that it means something in a corpus of one note."""
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def saturation(count: float, relative_length: float) -> float:
    """BM25's weight for a term that occurs so often, in a text so many times the mean length."""
    return count * (K1 + 1) / (count + K1 * (1 - B + B * relative_length))


def reciprocal_rank(rank: int) -> float:
    """1 at rank 1."""
    return (RRF_K + 1) / (RRF_K + rank)
