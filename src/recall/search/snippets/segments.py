"""Chooses the passages of a note that are worth reading, and joins neighbours so that a window may span a cut."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from operator import mul
from typing import NamedTuple

from recall.parsing.inline import has_no_words
from recall.parsing.records import Passage
from recall.search.plan import Plan
from recall.search.terms import Term
from recall.search.weights import Tuning
from recall.store.notes import StoredPassage
from recall.text import cues
from recall.text.analyzer import is_unspaced


class Part(NamedTuple):
    """A passage, and what is known of it before it is read."""

    stored: StoredPassage
    in_head: int  # a bit for each term
    in_body: int
    similarity: float


class Stretch(NamedTuple):
    text: str  # of the parts as one
    line: int
    parts: list[tuple[int, Part]]  # each with its place in that text


class Weights:
    """The share of a question that some of its terms make up. A set of terms is a number with a bit for each."""

    def __init__(self, weights: Sequence[float], least_total: float = 0) -> None:
        total = max(sum(weights), least_total) or 1
        self._shares = [weight / total for weight in weights]
        self._known = {0: 0.0}

    def of(self, terms: int) -> float:
        if terms not in self._known:
            self._known[terms] = sum(share for bit, share in enumerate(self._shares) if terms >> bit & 1)
        return self._known[terms]


def term_bits(terms: Sequence[Term]) -> dict[str, int]:
    return {form: 1 << bit for bit, term in enumerate(terms) for form in term.forms}


def held(analyzed: str, bits: Mapping[str, int]) -> int:
    spaced = f" {analyzed} "
    return sum({bit for form, bit in bits.items() if f" {form} " in spaced})


def rarity_weights(weights: Sequence[float], texts: Sequence[int]) -> Weights:
    """A word that stands all over a note, as its title does, found the note and cannot find the place in it."""

    def rarity(holders: int) -> float:
        return math.log(1 + (len(texts) - holders + 0.5) / (holders + 0.5)) if holders else 0

    rarities = [rarity(sum(terms >> bit & 1 for terms in texts)) for bit in range(len(weights))]
    # Where every word is such a one, none of them tells.
    if_all_were_rare = sum(weights) * rarity(1)
    return Weights(list(map(mul, weights, rarities)), least_total=if_all_were_rare / 3)


def own_heading(passage: Passage) -> str:
    return passage.section.rpartition(" > ")[2].lower()


def by_promise(parts: Sequence[Part], everywhere: Weights, telling: Weights, plan: Plan, tuning: Tuning) -> list[Part]:
    asked = cues.asked_heading(plan.query.text)

    def promise(part: Part) -> float:
        passage = part.stored.passage
        terms = part.in_head | part.in_body
        value = part.similarity + (everywhere.of(terms) + telling.of(terms)) / 2
        value += tuning.period_promise * plan.query.period_fit(part.stored.moment)
        if passage.section and re.search(cues.VERDICT_HEADING, own_heading(passage)):
            value += tuning.verdict_promise
        if asked and re.search(asked, passage.section.lower()):
            value += tuning.verdict_promise
        return value - has_no_words(passage.text)

    return sorted(parts, key=lambda part: (-promise(part), -part.stored.moment))


def stretches(parts: Sequence[Part], chosen: Sequence[Part]) -> Iterator[Stretch]:
    """Each chosen passage with the one after it, as far as they are of one date."""
    wanted = {part.stored.id + step for part in chosen for step in (0, 1)}
    current: Stretch | None = None
    for part in (part for part in parts if part.stored.id in wanted):
        if current and _goes_on(current.parts[-1][1].stored, part.stored):
            current = _extended(current, part)
            continue
        if current:
            yield current
        current = Stretch(part.stored.passage.text, part.stored.passage.line, [(0, part)])
    if current:
        yield current


def _goes_on(first: StoredPassage, second: StoredPassage) -> bool:
    is_prose = not (first.passage.is_properties or second.passage.is_properties)
    # A wider gap holds something that was left out of the index.
    gap = second.passage.line - first.passage.line - first.passage.text.count("\n")
    return second.id == first.id + 1 and first.moment == second.moment and is_prose and gap <= 3


def _extended(stretch: Stretch, part: Part) -> Stretch:
    text, following = stretch.text, part.stored.passage
    line_breaks = following.line - stretch.line - text.count("\n")
    text += "\n" * line_breaks or ("" if is_unspaced(following.text[:1]) else " ")
    return Stretch(text + following.text, stretch.line, [*stretch.parts, (len(text), part)])
