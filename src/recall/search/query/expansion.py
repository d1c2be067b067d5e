"""A query's words become terms: without stop words, and with parts, character pairs, synonyms and corrections."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from recall.analysis import languages
from recall.analysis.words import character_pairs, fold, is_unspaced, parts, stands_alone, tokens
from recall.search.query.parse import Query
from recall.search.query.terms import Forms, Term, Terms, word_forms
from recall.search.tuning import Tuning

_MOST_TERMS = 300
_MOST_PARTS = 12
_MOST_CORRECTIONS = 6
_CHINESE_PARTICLES = "的了是在和"


class Vocabulary(NamedTuple):
    """What the notes' words are."""

    stemmers: list[str]
    frequency: Callable[[Forms], int]
    nearest_word: Callable[[str], str | None]


def expand(query: Query, vocabulary: Vocabulary, synonyms: Sequence[Sequence[str]], tuning: Tuning) -> Terms:
    words = tokens(query.text)
    time_words = set(tokens(query.period_words))
    subjects = _subjects(query.subject, query, vocabulary.stemmers)
    beside_the_time = [word for word in map(fold, subjects) if word not in time_words]
    is_only_time = bool(query.period) and all(re.fullmatch(languages.EVENT_WORDS, word) for word in beside_the_time)
    # A time's own words count only where they are the whole query, which may then be looking for them.
    is_bare_time = time_words.issuperset(map(fold, words))

    draft = _Draft(vocabulary, tuning)
    for word in subjects or words:
        is_needed = is_bare_time or not (is_only_time or fold(word) in time_words)
        if len(draft.terms) < _MOST_TERMS:
            draft.add_word(word, need=float(is_needed))
    for group in synonyms:
        draft.add_synonyms([_spelled_out(wording, query, vocabulary.stemmers) for wording in group])
    if is_only_time:
        return Terms(tuple(draft.terms.values()), is_only_time=True)
    unknown = draft.unknown_words()
    corrections = draft.add_corrections(unknown[:_MOST_CORRECTIONS])
    unknown += filter(draft.is_unknown_run, filter(is_unspaced, words))
    return Terms(tuple(draft.terms.values()), tuple(unknown), corrections)


def _subjects(text: str, query: Query, stemmers: list[str]) -> list[str]:
    """The tokens of the text without stop words."""
    spoken = [query.language] if query.language in languages.STOP_WORDS else stemmers[:2]
    stop_words = [languages.STOP_WORDS.get(language, frozenset()) for language in spoken]
    subjects = []
    for position, word in enumerate(tokens(text)):
        is_acronym = word.isupper() and word not in ("I", "AND", "OR") and (position or len(word) > 1)
        is_stop_word = any(fold(word).removesuffix("'s") in listed for listed in stop_words)
        if any(word in phrase for phrase in query.phrases):
            subjects.append(word)
        elif is_unspaced(word):
            for time in tokens(query.period_words):
                word = word.replace(time, f" {time} ")
            subjects += re.sub(languages.UNSPACED_STOP_WORDS, " ", word).split()
        elif not is_stop_word or (is_acronym and not query.text.isupper()):
            subjects.append(word)
    return subjects


def _spelled_out(wording: str, query: Query, stemmers: list[str]) -> list[str]:
    words = _subjects(wording, query, stemmers)
    return [piece for word in words for piece in (character_pairs(word) if is_unspaced(word) else [word])]


class _Draft:
    """The terms so far. A term that comes up twice keeps its greater weight and need."""

    def __init__(self, vocabulary: Vocabulary, tuning: Tuning) -> None:
        self._vocabulary = vocabulary
        self._tuning = tuning
        self.terms: dict[Forms, Term] = {}

    def _forms(self, word: str) -> Forms:
        return (word,) if is_unspaced(word) else word_forms(word, self._vocabulary.stemmers)

    def _add(self, word: str, weight: float, need: float = 0, is_secondary: bool = False) -> Forms:
        forms = self._forms(word)
        if known := self.terms.get(forms):
            self.terms[forms] = known._replace(weight=max(known.weight, weight), need=max(known.need, need))
        else:
            frequency = self._vocabulary.frequency(forms)
            self.terms[forms] = Term(word, forms, weight, need, frequency, is_secondary=is_secondary)
        return forms

    def _let_stand_in(self, other: Forms, share: float, for_forms: Forms) -> None:
        term = self.terms[for_forms]
        self.terms[for_forms] = term._replace(stand_ins=(*term.stand_ins, (other, share)))

    def add_word(self, word: str, need: float) -> None:
        if is_unspaced(word):
            self._add_run(word[:_MOST_TERMS], need)
            return
        whole = self._add(word, 1, need)
        pieces = parts(word)[:_MOST_PARTS]
        if not pieces or self.terms[whole].stand_ins:
            return
        # "blue-green" and "blue green" are the same thing; OPS-0217 and "0217: OPS" are not.
        is_words = all(piece.isalpha() for piece in pieces) and word[-1] not in "+#"
        weight = 1 if is_words and not self.terms[whole].frequency else self._tuning.part_weight
        share = (1 if is_words else self._tuning.identifier_parts_share) / len(pieces)
        for piece in pieces:
            self._let_stand_in(self._add(piece, weight), share, whole)

    def _add_run(self, run: str, need: float) -> None:
        tuning = self._tuning
        pairs = []
        for two in character_pairs(run):
            particles = sum("ぁ" <= character <= "ゖ" or character in _CHINESE_PARTICLES for character in two)
            weight = tuning.grammar_weight if particles == len(two) else 1
            pairs.append(self._add(two, weight, need * (tuning.grammar_need if particles else 1)))
        for position, pair in enumerate(pairs if len(run) > 1 else ()):
            for character in filter(stands_alone, pair[0]):
                single = self._add(character, tuning.single_character_weight, is_secondary=True)
                self._let_stand_in(single, tuning.neighbour_share, pair)
            # A pair that straddles two words is covered where its neighbours are.
            if 0 < position < len(pairs) - 1:
                self._let_stand_in(pairs[position - 1], tuning.neighbour_share, pair)
                self._let_stand_in(pairs[position + 1], tuning.neighbour_share, pair)

    def add_synonyms(self, group: list[list[str]]) -> None:
        """Each member of the group is a list of words."""
        for member in group:
            said = [self._forms(word) for word in member]
            if not said or not all(forms in self.terms and self.terms[forms].need for forms in said):
                continue
            for other in (other for other in group if other != member):
                for word in other:
                    synonym = self._add(word, self._tuning.synonym_weight * min(len(said) / len(other), 1))
                    for forms in said:
                        self._let_stand_in(synonym, 1 / len(other), forms)

    def unknown_words(self) -> list[str]:
        absent = (term for term in self.terms.values() if term.need == 1 and not term.frequency)
        found_anywhere = {form for term in self.terms.values() if term.frequency for form in term.forms}
        return [term.word for term in absent if term.share_held(found_anywhere) < 1 and not is_unspaced(term.word)]

    def is_unknown_run(self, run: str) -> bool:
        pairs = [self.terms[pair,] for pair in character_pairs(run) if (pair,) in self.terms]
        return bool(pairs) and all(pair.need and not pair.frequency for pair in pairs)

    def add_corrections(self, words: list[str]) -> tuple[tuple[str, str], ...]:
        corrections = []
        for word in words:
            is_plain_word = word.isalpha() and not parts(word)
            if is_plain_word and (nearest := self._vocabulary.nearest_word(word)):
                corrections.append((word, nearest))
                correction = self._add(nearest, self._tuning.corrected_weight)
                forms = self._forms(word)
                self.terms[forms] = self.terms[forms]._replace(correction=correction)
        return tuple(corrections)
