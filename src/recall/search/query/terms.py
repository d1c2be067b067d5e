"""The terms to look for, and how much of the question each one stands for."""

import re
from collections.abc import Iterable

from recall.analysis import languages
from recall.analysis.words import character_pairs, fold, is_unspaced, parts, stands_alone, tokens, whole_terms
from recall.corpus.context import Context
from recall.records import Notice
from recall.search.query.parse import Query
from recall.store import fulltext

_COUNTED_EXACTLY = 20_000
_MOST_TERMS = 300
_MOST_CORRECTIONS = 6
_PART_WEIGHT = 0.5
_SINGLE_WEIGHT = 0.6
_GRAMMAR_WEIGHT = 0.4
_CORRECTED_WEIGHT = 0.6
_SYNONYM_WEIGHT = 0.9


class Term:
    """One thing to look for, in any of its forms."""

    def __init__(self, word: str, forms: tuple[str, ...], weight: float, need: float) -> None:
        self.word = word
        self.forms = forms
        self.weight = weight  # in ranking
        self.need = need  # in confidence: 0 for a term that the question can be answered without
        self.stand_ins: list[tuple[Term, float]] = []  # other terms, and the share of this one that each makes up for
        self.correction: Term | None = None
        self.is_secondary = False  # adds to the score of a passage that matches anyway
        self.frequency = 0  # passages in the whole index
        self.idf = 0.0  # within the selection


def word_forms(word: str, stemming_languages: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(term for language in stemming_languages for term in whole_terms(word, language)))


class Terms:
    def __init__(self, context: Context, query: Query) -> None:
        self._context, self._query = context, query
        self._by_forms: dict[tuple[str, ...], Term] = {}
        self._time_words = set(tokens(query.period_words))
        self.unknown: list[str] = []  # words that are in no note
        self.corrected: Notice | None = None
        words = tokens(query.text)
        subjects = [subject for position, word in enumerate(words) for subject in self._subjects(word, position)]
        others = [word for word in map(fold, subjects) if word not in self._time_words]
        self.is_only_time = bool(query.period) and all(re.fullmatch(languages.EVENT_WORDS, word) for word in others)
        # A time's own words count only where they are the whole query, which may then be looking for them.
        is_bare_time = self._time_words.issuperset(map(fold, words))
        for word in subjects or words:
            if len(self._by_forms) < _MOST_TERMS:
                self._add_word(word, is_bare_time or not (self.is_only_time or fold(word) in self._time_words))
        self._add_synonyms()
        if not self.is_only_time:
            self._review()
        self.all = list(self._by_forms.values())

    def _subjects(self, word: str, position: int) -> list[str]:
        """What is left of a token without stop words."""
        query = self._query
        if any(word in phrase for phrase in query.phrases):
            return [word]
        if is_unspaced(word):
            for time in self._time_words:
                word = word.replace(time, f" {time} ")
            return re.sub(languages.UNSPACED_STOP_WORDS, " ", word).split()
        is_acronym = word.isupper() and word not in ("I", "AND", "OR") and (position or len(word) > 1)
        if is_acronym and not query.text.isupper():
            return [word]
        spoken = [query.language] if query.language in languages.STOP_WORDS else self._context.languages[:2]
        plain = fold(word).removesuffix("'s")
        return [] if any(plain in languages.STOP_WORDS.get(language, ()) for language in spoken) else [word]

    def _term(self, word: str, weight: float, need: float) -> Term:
        forms = (word,) if is_unspaced(word) else word_forms(word, self._context.languages)
        if forms not in self._by_forms:
            self._by_forms[forms] = Term(word, forms, weight, need)
            self._by_forms[forms].frequency = fulltext.frequency(self._context.index, forms, _COUNTED_EXACTLY)
        term = self._by_forms[forms]
        term.weight, term.need = max(term.weight, weight), max(term.need, need)
        return term

    def _add_word(self, word: str, need: float) -> None:
        if is_unspaced(word):
            self._add_run(word[:_MOST_TERMS], need)
            return
        whole = self._term(word, 1, need)
        if pieces := parts(word)[:12]:
            # "blue-green" and "blue green" are the same thing; OPS-0217 and "0217: OPS" are not.
            is_words = all(piece.isalpha() for piece in pieces) and word[-1] not in "+#"
            weight = 1 if is_words and not whole.frequency else _PART_WEIGHT
            share = (1 if is_words else 0.3) / len(pieces)
            whole.stand_ins = [(self._term(piece, weight, 0), share) for piece in pieces]

    def _add_run(self, run: str, need: float) -> None:
        pairs = []
        for two in character_pairs(run):
            grammar = sum("ぁ" <= character <= "ゖ" or character in "的了是在和" for character in two)
            pairs.append(self._term(two, _GRAMMAR_WEIGHT if grammar == len(two) else 1, need * (0.2 if grammar else 1)))
        for position, pair in enumerate(pairs if len(run) > 1 else ()):
            for character in filter(stands_alone, pair.word):
                is_new = (character,) not in self._by_forms
                single = self._term(character, _SINGLE_WEIGHT, 0)
                single.is_secondary |= is_new
                pair.stand_ins.append((single, 0.25))
            # A pair that straddles two words is covered where its neighbours are.
            if 0 < position < len(pairs) - 1:
                pair.stand_ins += [(pairs[position - 1], 0.25), (pairs[position + 1], 0.25)]

    def _add_synonyms(self) -> None:
        for group in self._context.config.synonyms:
            for said in group:
                if originals := self._find_said(said):
                    for other in group:
                        if other != said:
                            self._add_synonym(other, originals)

    def _spelled_out(self, wording: str) -> list[str]:
        words = [subject for word in tokens(wording) for subject in self._subjects(word, 0)]
        return [piece for word in words for piece in (character_pairs(word) if is_unspaced(word) else [word])]

    def _find_said(self, wording: str) -> list[Term]:
        stemmed = [word_forms(word, self._context.languages) for word in self._spelled_out(wording)]
        found = [self._by_forms[forms] for forms in stemmed if forms in self._by_forms and self._by_forms[forms].need]
        return found if len(found) == len(stemmed) else []

    def _add_synonym(self, wording: str, originals: list[Term]) -> None:
        words = self._spelled_out(wording)
        for word in words:
            synonym = self._term(word, _SYNONYM_WEIGHT * min(len(originals) / len(words), 1), 0)
            for original in originals:
                original.stand_ins.append((synonym, 1 / len(words)))

    def _review(self) -> None:
        """Correct the words that are found nowhere, and note them for the hint."""
        corrections = {}
        for term in [term for term in self._by_forms.values() if term.need == 1 and not term.frequency]:
            if sum(share for other, share in term.stand_ins if other.frequency) >= 1 or is_unspaced(term.word):
                continue
            self.unknown.append(term.word)
            if term.word.isalpha() and not parts(term.word) and len(self.unknown) <= _MOST_CORRECTIONS:
                from recall.search.query.spelling import nearest_word

                if nearest := nearest_word(self._context.index, term.word):
                    corrections[term.word] = nearest
                    term.correction = self._term(nearest, _CORRECTED_WEIGHT, 0)
        for run in filter(is_unspaced, tokens(self._query.text)):
            pairs = [self._by_forms[pair,] for pair in character_pairs(run) if (pair,) in self._by_forms]
            if pairs and not any(pair.frequency or not pair.need for pair in pairs):
                self.unknown.append(run)
        if corrections:
            readings = ", ".join(f'"{nearest}" for "{word}"' for word, nearest in corrections.items())
            self.corrected = Notice("corrected", f"Also searched for {readings}, found in no note.")

    def coverage(self, present: set[str]) -> float:
        """The share of the question's information that a passage with these terms holds."""
        total = covered = 0.0
        for term in self.all:
            if term.need:
                total += term.need * term.idf
                held = sum(
                    share for other, share in [(term, 1), *term.stand_ins] if not present.isdisjoint(other.forms)
                )
                covered += term.need * term.idf * min(held, 1)
        return covered / total if total else 0

    def as_typed(self, present: set[str]) -> set[str]:
        """The terms, and the misspelt words that they correct."""
        mended = (term for term in self.all if term.correction and not present.isdisjoint(term.correction.forms))
        return present.union(*(term.forms for term in mended))

    def identifier_coverage(self, present: set[str]) -> float:
        """The share of the question that is identifiers, such as OPS-0217, which such a passage holds whole."""
        named = (term for term in self.all if not term.word.replace("-", "").replace("'", "").isalpha())
        forms = {term.forms[0] for term in named if re.search(r"[-._+#]|[a-z]\d|\d[a-z]", term.forms[0])}
        return self.coverage(forms & present)

    def snippet_weights(self) -> dict[str, float]:
        has_primary = any(term.frequency for term in self.all if not term.is_secondary)
        shown = [term for term in self.all if term.frequency and not (term.is_secondary and has_primary)]
        return {form: term.weight * term.idf for term in shown for form in term.forms}
