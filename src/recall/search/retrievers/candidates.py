"""What a route hands to the fusion."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

FULLTEXT, VECTOR, ENTITY, RERANK = "fulltext", "vector", "entity", "rerank"


class Candidate(NamedTuple):
    score: float  # on the route's own scale
    moment: int
    passage_id: int
    note_id: int


Rankings = Mapping[str, list[Candidate]]


class Cutoff(NamedTuple):
    """How much a route is to return."""

    depth: int
    per_note: bool  # each note's best passage only, so that one long note cannot fill the list

    def key(self, candidate: Candidate) -> int:
        return candidate.note_id if self.per_note else candidate.passage_id

    def best(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        """By score; among equals the newer, and within a note the earlier passage."""
        chosen: dict[int, Candidate] = {}
        for candidate in sorted(candidates, key=lambda each: (-each.score, -each.moment, each.passage_id)):
            chosen.setdefault(self.key(candidate), candidate)
            if len(chosen) == self.depth:
                break
        return list(chosen.values())
