"""The terms to look for, and how much of the question each one stands for."""

import re
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from recall.analysis.words import whole_terms

Forms = tuple[str, ...]


class Term(NamedTuple):
    """One thing to look for, in any of its forms."""

    word: str
    forms: Forms
    weight: float  # in ranking
    need: float  # in confidence: 0 for a term that the question can be answered without
    frequency: int  # passages in the whole index
    stand_ins: tuple[tuple[Forms, float], ...] = ()  # other terms, and the share of this one that each makes up for
    correction: Forms = ()
    is_secondary: bool = False  # adds to the score of a passage that matches anyway
    idf: float = 0  # within the selection

    @property
    def is_identifier(self) -> bool:
        is_word = self.word.replace("-", "").replace("'", "").isalpha()
        return not is_word and re.search(r"[-._+#]|[a-z]\d|\d[a-z]", self.forms[0]) is not None

    def share_held(self, present: Set[str]) -> float:
        if not present.isdisjoint(self.forms):
            return 1
        return min(sum(share for forms, share in self.stand_ins if not present.isdisjoint(forms)), 1)


class Terms(NamedTuple):
    all: tuple[Term, ...]
    unknown: tuple[str, ...] = ()  # words that are in no note
    corrections: tuple[tuple[str, str], ...] = ()  # as typed, and the nearest word in the notes
    is_only_time: bool = False
    telling: tuple[str, ...] = ()  # unknown words that are names or rare, and so no mere paraphrase

    def with_idf(self, by_forms: Mapping[Forms, float]) -> "Terms":
        return self._replace(all=tuple(term._replace(idf=by_forms.get(term.forms, term.idf)) for term in self.all))

    def coverage(self, present: Set[str]) -> float:
        """The share of the question's information that a passage with these terms holds."""
        total = covered = 0.0
        for term in self.all:
            if term.need:
                total += term.need * term.idf
                covered += term.need * term.idf * term.share_held(present)
        return covered / total if total else 0

    def coverage_as_meant(self, present: Set[str]) -> float:
        """The same, if each correction is what was meant."""
        mended = {form for term in self.all if not present.isdisjoint(term.correction) for form in term.forms}
        return self.coverage(mended.union(present))

    def identifier_coverage(self, present: Set[str]) -> float:
        """The share of the question that is identifiers, such as OPS-0217, which such a passage holds whole."""
        identifiers = {term.forms[0] for term in self.all if term.is_identifier}
        return self.coverage(identifiers & present)

    def shown(self) -> list[Term]:
        """Those that a snippet is chosen by and highlights."""
        found = [term for term in self.all if term.frequency]
        return [term for term in found if not term.is_secondary] or found

    def snippet_weights(self) -> dict[str, float]:
        return {form: term.weight * term.idf for term in self.shown() for form in term.forms}

    def is_one_among_strangers(self, present: Set[str]) -> bool:
        """Whether a passage with these terms shares one word with a question whose others are largely in no note."""
        needed = [term for term in self.all if term.need == 1]
        is_strange = len(needed) > 2 and 2 * len(self.unknown) >= len(needed) - 1
        return is_strange and sum(term.share_held(present) > 0 for term in needed) == 1


def word_forms(word: str, stemmers: Iterable[str]) -> Forms:
    return tuple(dict.fromkeys(term for language in stemmers for term in whole_terms(word, language)))
