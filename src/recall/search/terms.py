"""The terms to look for, and how much of the question each one stands for."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import pairwise
from typing import NamedTuple

from recall.search.parameters import PARTIAL
from recall.search.query import Query
from recall.text import languages
from recall.text.analyzer import (
    character_pairs,
    fold,
    is_unspaced,
    parts,
    stands_alone,
    tokens,
    whole_terms,
    with_enye,
)
from recall.text.lang import ANY

Forms = tuple[str, ...]

_NEIGHBOUR = PARTIAL / 2  # of a pair of characters, for each that it overlaps
_MAX_TERMS = 300
_MAX_PARTS = 12
_MAX_CORRECTIONS = 6


class Term(NamedTuple):
    """One thing to look for, in any of its forms."""

    word: str
    forms: Forms
    weight: float  # in ranking
    need: float  # in confidence: 0 for a term that the question can be answered without
    frequency: int  # passages in the whole index
    # Other terms, and the share of this one that each makes up for.
    substitutes: tuple[tuple[Forms, float], ...] = ()
    is_secondary: bool = False  # adds to the score of a passage that matches anyway
    idf: float = 0  # within the selection

    @property
    def is_identifier(self) -> bool:
        is_word = self.word.replace("-", "").replace("'", "").isalpha()
        return not is_word and re.search(r"[-._+#]|[a-z]\d|\d[a-z]", self.forms[0]) is not None

    def share_held(self, present: Set[str]) -> float:
        if not present.isdisjoint(self.forms):
            return 1
        return min(
            sum(share for forms, share in self.substitutes if not present.isdisjoint(forms)), 1
        )


class Terms(NamedTuple):
    all: tuple[Term, ...]
    unknown: tuple[str, ...] = ()  # words that are in no note
    corrections: tuple[tuple[str, str], ...] = ()  # as typed, and the nearest word in the notes
    is_only_time: bool = False
    unknown_names: tuple[str, ...] = ()  # of the unknown words, those that are no paraphrase
    wants_decisions: bool = False  # of that time, on any subject

    def with_idf(self, by_forms: Mapping[Forms, float]) -> "Terms":
        return self._replace(
            all=tuple(term._replace(idf=by_forms.get(term.forms, term.idf)) for term in self.all)
        )

    @property
    def information(self) -> float:
        """The sum of the IDF of the question's own words."""
        return sum(term.need * term.idf for term in self.all) or 1

    def coverage(self, present: Set[str]) -> float:
        """The share of the question's information that a passage with these terms holds."""
        needed = (term for term in self.all if term.need)
        covered = sum(term.need * term.idf * term.share_held(present) for term in needed)
        return covered / self.information

    def further_coverage(self, present: Set[str]) -> float:
        """The coverage of the rest of the question, without the weightiest word that is held."""
        held = [term.need * term.idf * term.share_held(present) for term in self.all if term.need]
        best = max(held, default=0)
        if math.isclose(best, self.information):  # there is no other word
            return 1
        return (sum(held) - best) / (self.information - best)

    def identifier_coverage(self, present: Set[str]) -> float:
        """The share of the question that is identifiers, such as OPS-0217, which such a passage
        holds whole.
        """
        identifiers = {term.forms[0] for term in self.all if term.is_identifier}
        return self.coverage(identifiers & present)

    def proximity(self, text: Sequence[str]) -> float:
        """The share of the question whose terms stand near another, each divided by the gap."""
        terms = {form: term for term in self.all if term.need for form in term.forms}
        places = [(place, terms[word]) for place, word in enumerate(text) if word in terms]
        nearness: dict[Forms, float] = {}
        for (before, first), (after, second) in pairwise(places):
            if first is not second:
                value = min(first.idf, second.idf) / (after - before)
                for term in (first, second):
                    nearness[term.forms] = max(nearness.get(term.forms, 0), term.need * value)
        return sum(nearness.values()) / self.information

    def shown(self) -> list[Term]:
        """Those that a snippet is chosen by and highlights."""
        found = [term for term in self.all if term.frequency]
        return [term for term in found if not term.is_secondary] or found

    def snippet_weights(self) -> dict[str, float]:
        return {form: term.weight * term.idf for term in self.shown() for form in term.forms}


def word_forms(word: str, stemmers: Iterable[str]) -> Forms:
    return tuple(
        dict.fromkeys(term for language in stemmers for term in whole_terms(word, language))
    )


class Vocabulary(NamedTuple):
    """What the notes' words are."""

    stemmers: list[str]
    frequency: Callable[[Forms], int]
    nearest_word: Callable[[str], str | None]


def expand(query: Query, vocabulary: Vocabulary, synonyms: Sequence[Sequence[str]]) -> Terms:
    words = tokens(query.text)
    time_words = set(tokens(query.period_words))
    subjects = _subjects(query.subject, query, vocabulary.stemmers)
    beside_the_time = [word for word in map(fold, subjects) if word not in time_words]
    others = [word for word in beside_the_time if not re.fullmatch(ANY.asks_events, word)]
    wants_decisions = bool(others) and query.asks.is_question and all(map(_is_decide, others))
    is_only_time = bool(query.period) and (wants_decisions or not others)
    # A time's own words count only where they are the whole query, which may then be looking for
    # them.
    is_bare_time = time_words.issuperset(map(fold, words))

    draft = _TermBuilder(vocabulary)
    if is_only_time and wants_decisions:  # "by 15 March" in a task is not what is looked for
        subjects = [word for word in subjects if fold(word) not in time_words]
    for word in subjects or words:
        is_needed = is_bare_time or not (is_only_time or fold(word) in time_words)
        # In "what did we decide about X", a note that answers need only say X.
        only_asks = not is_unspaced(word) and re.search(ANY.asks_decision, fold(word))
        if only_asks and query.asks.is_question and len(subjects) > 1:
            is_needed = False
        if len(draft.terms) < _MAX_TERMS:
            draft.add_word(word, need=float(is_needed))
    for group in synonyms:
        draft.add_synonyms([_spelled_out(wording, query, vocabulary.stemmers) for wording in group])
    if is_only_time:
        return Terms(
            tuple(draft.terms.values()), is_only_time=True, wants_decisions=wants_decisions
        )
    unknown = draft.unknown_words()
    corrections = draft.add_corrections(unknown[:_MAX_CORRECTIONS])
    unknown += filter(draft.is_unknown_run, filter(is_unspaced, words))
    return Terms(tuple(draft.terms.values()), tuple(unknown), corrections)


def _is_decide(word: str) -> bool:
    """Tell whether a word only asks for decisions. In unspaced text, grammar clings to it."""
    rest, found = re.subn(ANY.asks_decision, "", word)
    is_alone = not is_unspaced(word) or re.fullmatch(f"(?:{ANY.asks_events})?", rest)
    return bool(found and is_alone)


def _subjects(text: str, query: Query, stemmers: list[str]) -> list[str]:
    """The tokens of the text without stop words."""
    spoken = [query.language] if query.language in languages.STOP_WORDS else stemmers[:2]
    stop_words = [languages.STOP_WORDS.get(language, frozenset()) for language in spoken]
    subjects = []
    for position, word in enumerate(tokens(text)):
        is_acronym = (
            word.isupper() and word not in ("I", "AND", "OR") and (position or len(word) > 1)
        )
        is_stop_word = any(fold(word).removesuffix("'s") in listed for listed in stop_words)
        if any(word in phrase for phrase in query.phrases):
            subjects.append(word)
        elif is_unspaced(word):
            for time in tokens(query.period_words):
                word = word.replace(time, f" {time} ")
            subjects += re.sub(ANY.particles, " ", word).split()
        elif not is_stop_word or (is_acronym and not query.text.isupper()):
            subjects.append(word)
    return subjects


def _spelled_out(wording: str, query: Query, stemmers: list[str]) -> list[str]:
    words = _subjects(wording, query, stemmers)
    return [
        piece
        for word in words
        for piece in (character_pairs(word) if is_unspaced(word) else [word])
    ]


class _TermBuilder:
    """The terms so far. A term that comes up twice keeps its greater weight and need."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.terms: dict[Forms, Term] = {}

    def _forms(self, word: str) -> Forms:
        return (word,) if is_unspaced(word) else word_forms(word, self._vocabulary.stemmers)

    def _add(self, word: str, weight: float, need: float = 0, is_secondary: bool = False) -> Forms:
        forms = self._forms(word)
        if known := self.terms.get(forms):
            self.terms[forms] = known._replace(
                weight=max(known.weight, weight), need=max(known.need, need)
            )
        else:
            frequency = self._vocabulary.frequency(forms)
            self.terms[forms] = Term(
                word, forms, weight, need, frequency, is_secondary=is_secondary
            )
        return forms

    def _add_substitute(self, other: Forms, share: float, for_forms: Forms) -> None:
        term = self.terms[for_forms]
        self.terms[for_forms] = term._replace(substitutes=(*term.substitutes, (other, share)))

    def add_word(self, word: str, need: float) -> None:
        if is_unspaced(word):
            self._add_run(word[:_MAX_TERMS], need)
            return
        whole = self._add(word, 1, need)
        self._add_as_typed(word)
        pieces = parts(word)[:_MAX_PARTS]
        if not pieces or self.terms[whole].substitutes:
            return
        # "blue-green" and "blue green" are the same thing; OPS-0217 and "0217: OPS" are not.
        is_words = all(piece.isalpha() for piece in pieces) and word[-1] not in "+#"
        weight = 1 if is_words and not self.terms[whole].frequency else PARTIAL
        share = (1 if is_words else PARTIAL) / len(pieces)
        for piece in pieces:
            self._add_substitute(self._add(piece, weight), share, whole)

    def _add_as_typed(self, word: str) -> None:
        stemmers = self._vocabulary.stemmers
        if forms := tuple(sorted({form for each in stemmers for form in with_enye(word, each)})):
            frequency = self._vocabulary.frequency(forms)
            self.terms[forms] = Term(word, forms, 1, 0, frequency, is_secondary=True)

    def _add_run(self, run: str, need: float) -> None:
        pairs = []
        for place, two in enumerate(character_pairs(run)):
            particles = len(re.findall(ANY.grammar, run[place : place + 2]))
            weight = PARTIAL if particles == len(two) else 1
            pairs.append(self._add(two, weight, need * (_NEIGHBOUR if particles else 1)))
        for position, pair in enumerate(pairs if len(run) > 1 else ()):
            for character in filter(stands_alone, pair[0]):
                single = self._add(character, PARTIAL, is_secondary=True)
                self._add_substitute(single, _NEIGHBOUR, pair)
            # A pair that straddles two words is covered where its neighbours are.
            if 0 < position < len(pairs) - 1:
                self._add_substitute(pairs[position - 1], _NEIGHBOUR, pair)
                self._add_substitute(pairs[position + 1], _NEIGHBOUR, pair)

    def add_synonyms(self, group: list[list[str]]) -> None:
        """Each member of the group is a list of words."""
        for member in group:
            said = [self._forms(word) for word in member]
            if not said or not all(
                forms in self.terms and self.terms[forms].need for forms in said
            ):
                continue
            for other in (other for other in group if other != member):
                for word in other:
                    synonym = self._add(word, min(len(said) / len(other), 1))
                    for forms in said:
                        self._add_substitute(synonym, 1 / len(other), forms)

    def unknown_words(self) -> list[str]:
        absent = (term for term in self.terms.values() if term.need == 1 and not term.frequency)
        found_anywhere = {
            form for term in self.terms.values() if term.frequency for form in term.forms
        }
        return [
            term.word
            for term in absent
            if term.share_held(found_anywhere) < 1 and not is_unspaced(term.word)
        ]

    def is_unknown_run(self, run: str) -> bool:
        pairs = [self.terms[pair,] for pair in character_pairs(run) if (pair,) in self.terms]
        return bool(pairs) and all(pair.need and not pair.frequency for pair in pairs)

    def add_corrections(self, words: list[str]) -> tuple[tuple[str, str], ...]:
        corrections = []
        for word in words:
            is_plain_word = word.isalpha() and not parts(word)
            if is_plain_word and (nearest := self._vocabulary.nearest_word(word)):
                corrections.append((word, nearest))
                self._add(nearest, 1)
        return tuple(corrections)
