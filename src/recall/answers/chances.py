"""How likely each of a search's notes is to be the one that answers."""

from collections.abc import Sequence

from recall.search.pipeline import Found

_SHARPNESS = 2.0


def note_chances(found: Sequence[Found]) -> list[float]:
    """By fused value. Notes that were put in order of date are all valued alike, so there the place decides."""
    odds = [
        0.4**place
        if found[0].shown.result.is_pinned
        else (each.shown.result.value / found[0].shown.result.value) ** _SHARPNESS
        for place, each in enumerate(found)
    ]
    return [value / sum(odds) for value in odds]
