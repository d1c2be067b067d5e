"""One result in the making. A stage returns changed copies, and each copy remembers the stages that it passed."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from recall.search.routes.candidates import VECTOR, Candidate


class Step(NamedTuple):
    stage: str
    value: float  # of the result afterwards
    details: Mapping[str, Any]


class Result(NamedTuple):
    key: int  # the note; without dedupe, the passage
    note_id: int
    moment: int
    shares: Mapping[str, float]  # of its value, by route
    ranks: Mapping[str, int]
    candidates: Mapping[str, Candidate]
    offers: tuple[int, ...] = ()  # the passages that it may be shown at
    is_pinned: bool = False  # to those; else any passage of its note may do
    confidence: float = 0
    score: float = 0
    replaces: tuple[int, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def value(self) -> float:
        return sum(self.shares.values())

    def after(self, stage: str, shares: Mapping[str, float] | None = None, **details: Any) -> "Result":
        shares = self.shares if shares is None else shares
        step = Step(stage, sum(shares.values()), details)
        return self._replace(shares=shares, steps=(*self.steps, step))

    def scaled(self, stage: str, factor: float, **details: Any) -> "Result":
        shares = {route: share * factor for route, share in self.shares.items()}
        return self.after(stage, shares, factor=factor, **details)

    def has_matched(self, close_enough: float) -> bool:
        """Every note is somebody's nearest neighbour, so a vector hit counts only if it is close."""
        return self.ranks.keys() != {VECTOR} or self.candidates[VECTOR].score >= close_enough


def in_order(results: Iterable[Result]) -> list[Result]:
    """Among equals the newer note wins."""
    return sorted(results, key=lambda result: (-round(result.value, 9), -result.moment))
