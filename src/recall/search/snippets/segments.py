"""Chooses the passages of a note that are worth reading, and joins neighbours into segments."""

import math
from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple

from recall.parsing.records import Passage
from recall.search.terms import Term
from recall.store.notes import StoredPassage
from recall.text.analyzer import is_unspaced


class PassageMatch(NamedTuple):
    """A passage, with what the index knows of its match."""

    stored: StoredPassage
    in_head: int  # a bit for each term
    in_body: int
    similarity: float

    @property
    def terms(self) -> int:
        return self.in_head | self.in_body


class TermShares:
    """The share of a question that some of its terms make up.

    A set of terms is a number with a bit for each.
    """

    def __init__(self, weights: Sequence[float], least_total: float = 0) -> None:
        total = max(sum(weights), least_total) or 1
        self._shares = [weight / total for weight in weights]
        self._known = {0: 0.0}

    def of(self, terms: int) -> float:
        if terms not in self._known:
            self._known[terms] = sum(
                share for bit, share in enumerate(self._shares) if terms >> bit & 1
            )
        return self._known[terms]


def term_bits(terms: Sequence[Term]) -> dict[str, int]:
    return {form: 1 << bit for bit, term in enumerate(terms) for form in term.forms}


def terms_in(analyzed: str, bits: Mapping[str, int]) -> int:
    spaced = f" {analyzed} "
    return sum({bit for form, bit in bits.items() if f" {form} " in spaced})


def shares_by_rarity(weights: Sequence[float], texts: Sequence[int]) -> TermShares:
    """A word that stands all over a note, as its title does, found the note and cannot find the
    place in it.
    """

    def rarity(holders: int) -> float:
        return math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5)) if holders else 0

    rarities = [rarity(sum(terms >> bit & 1 for terms in texts)) for bit in range(len(weights))]
    # Where every word is such a one, none of them tells.
    if_all_were_rare = sum(weights) * rarity(1)
    return TermShares(list(map(mul, weights, rarities)), least_total=if_all_were_rare / 3)


def own_heading(passage: Passage) -> str:
    return passage.section.rpartition(" > ")[2].lower()


def _goes_on(first: StoredPassage, second: StoredPassage) -> bool:
    is_prose = not (first.passage.is_properties or second.passage.is_properties)
    # A wider gap holds something that was left out of the index.
    gap = second.passage.line - first.passage.line - first.passage.text.count("\n")
    return second.id == first.id + 1 and first.moment == second.moment and is_prose and gap <= 3


def in_runs(
    passages: Sequence[PassageMatch], chosen: Sequence[PassageMatch]
) -> list[list[PassageMatch]]:
    """Group each chosen passage with the next, so that a snippet may span their boundary."""
    wanted = {match.stored.id + step for match in chosen for step in (0, 1)}
    runs: list[list[PassageMatch]] = []
    for match in passages:
        if match.stored.id not in wanted:
            continue
        if runs and _goes_on(runs[-1][-1].stored, match.stored):
            runs[-1].append(match)
        else:
            runs.append([match])
    return runs


def joined(run: Sequence[PassageMatch]) -> tuple[str, list[int]]:
    """Join a run's texts with their lines kept. Returns the text, and where each passage starts."""
    first = run[0].stored.passage
    text, starts = first.text, [0]
    for match in run[1:]:
        following = match.stored.passage
        line_breaks = following.line - first.line - text.count("\n")
        if line_breaks > 0:
            text += "\n" * line_breaks
        elif not is_unspaced(following.text[:1]):
            text += " "
        starts.append(len(text))
        text += following.text
    return text, starts
