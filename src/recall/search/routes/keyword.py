"""The keyword route: BM25 of a passage and of its whole note, with a bonus for words that stand together.

FTS5 supplies the postings and the scoring is done here, since its own BM25 cannot weigh terms, knows nothing of
the note around a passage, and counts rarity over the whole index even when a filter leaves a small part of it.
"""

from collections import defaultdict
from collections.abc import Iterable

from recall.corpus.context import Context
from recall.search.formulas import idf, proximity, saturation
from recall.search.query.parse import Query
from recall.search.query.terms import Term, Terms
from recall.search.routes.candidates import Candidate, Reach
from recall.store import fulltext
from recall.store.database import Row
from recall.store.selection import Selection

_HEAD_WEIGHT = 1.5
_NOTE_SHARE = 0.45
_PROXIMITY_WEIGHT = 0.25
_PERIOD_BOOST = 0.7
_POSTINGS_BUDGET = 12_000  # the rarest terms are fetched in full; the rest are only counted in the best passages
_EXAMINED = 60
_EXAMINED_FOR_COMMON_TERMS = 240


class KeywordRoute:
    def __init__(self, context: Context, query: Query, terms: Terms, selection: Selection) -> None:
        self._index, self.query, self._terms, self._selection = context.index, query, terms, selection
        totals = context.totals
        self._mean_length = totals.length / max(totals.passages, 1) or 1
        self._mean_note_length = totals.length / max(totals.notes, 1) or 1
        self._places: dict[int, tuple[int, int]] = {}  # passage to its moment and note
        self._passage_scores: dict[int, float] = defaultdict(float)
        self._note_scores: dict[int, float] = defaultdict(float)
        self._by_note: dict[int, list[int]] = defaultdict(list)
        self._scores: dict[int, Candidate] = {}
        for term in terms.all:
            term.idf = idf(term.frequency * selection.passages / max(totals.passages, 1), selection.passages)

    def rank(self, reach: Reach) -> list[Candidate]:
        budget = _POSTINGS_BUDGET
        common = []
        present = [term for term in self._terms.all if term.frequency]
        for term in sorted(present, key=lambda term: (term.is_secondary, term.frequency)):
            if term.frequency > budget:
                common.append(term)
                continue
            budget -= term.frequency
            rows = fulltext.postings(self._index, term.forms, self._selection)
            term.idf = idf(len(rows), self._selection.passages)
            if term.is_secondary and any(other.frequency and not other.is_secondary for other in present):
                rows = [row for row in rows if row[0] in self._places]
            self._add_postings(term, rows)
        self._total(self._places)
        examined = self._leaders(_EXAMINED_FOR_COMMON_TERMS if common else _EXAMINED, reach)
        if len(examined) < _EXAMINED:
            examined += self._by_common_terms([term for term in common if not term.is_secondary], reach)
        self._examine(set(examined), present, common)
        for passage, (_, note) in self._places.items():
            self._by_note[note].append(passage)
        return reach.best(self._scores.values())

    def _add_postings(self, term: Term, rows: list[Row]) -> None:
        weight = term.weight * term.idf
        in_notes: dict[int, list[float]] = {}
        for passage, note, moment, length, note_length, head, body in rows:
            self._places[passage] = (moment, note)
            self._passage_scores[passage] += weight * saturation(body + _HEAD_WEIGHT * head, length, self._mean_length)
            counts = in_notes.setdefault(note, [0, 0, note_length])
            counts[0] += body
            counts[1] = max(counts[1], head)  # the title heads every passage, but stands in the note once
        weight = term.weight * min(idf(len(in_notes), self._selection.notes), term.idf)
        for note, (body, head, note_length) in in_notes.items():
            self._note_scores[note] += weight * saturation(
                body + _HEAD_WEIGHT * head, note_length, self._mean_note_length
            )

    def _total(self, passages: Iterable[int]) -> None:
        for passage in passages:
            moment, note = self._places[passage]
            score = (1 - _NOTE_SHARE) * self._passage_scores[passage] + _NOTE_SHARE * self._note_scores[note]
            if self.query.period:
                score *= 1 + _PERIOD_BOOST * self.query.period_fit(moment)
            self._scores[passage] = Candidate(round(score, 9), moment, passage, note)

    def _leaders(self, count: int, reach: Reach) -> list[int]:
        """The best passages, with no more than three of any one note."""
        taken: dict[int, int] = defaultdict(int)
        leaders = []
        for candidate in sorted(self._scores.values(), reverse=True):
            taken[reach.key(candidate)] += 1
            if taken[reach.key(candidate)] <= 3:
                leaders.append(candidate.passage_id)
                if len(leaders) == count:
                    break
        return leaders

    def _by_common_terms(self, common: list[Term], reach: Reach) -> list[int]:
        """Passages that hold the least common few together, or failing that fewer of them."""
        groups = [fulltext.any_of(term.forms) for term in common[:4]]
        found: list[int] = []
        for expression in (*(" AND ".join(groups[:n]) for n in range(len(groups), 0, -1)), " OR ".join(groups)):
            if expression and len(set(found)) < _EXAMINED:
                found += fulltext.best_matches(self._index, expression, self._selection, reach.depth, reach.per_note)
        return found

    def _examine(self, passages: set[int], terms: list[Term], common: list[Term]) -> None:
        """Add what takes a look at the passage itself: the common terms, and how near the terms stand."""
        numbers = {form: n for n, term in enumerate(terms) if not term.is_secondary for form in term.forms}
        weights = [term.weight * term.idf for term in terms]
        rows: list[list[Row]] = [[] for _ in common]
        for found in fulltext.terms_of(self._index, passages) if common or len(terms) > 1 else ():
            head, body = found.head.split(), found.body.split()
            for term, postings in zip(common, rows, strict=True):
                counts = [max(map(words.count, term.forms)) for words in (head, body)]
                if any(counts):
                    postings.append((*found[:5], *counts))
            occurrences = [(position, numbers[word]) for position, word in enumerate(body) if word in numbers]
            self._passage_scores[found.id] += _PROXIMITY_WEIGHT * proximity(occurrences, weights)
        for term, postings in zip(common, rows, strict=True):
            self._add_postings(term, postings)
        self._total(passages & self._places.keys())

    def best_of(self, note_id: int, count: int) -> list[int]:
        """The note's best passages."""
        return sorted(self._by_note.get(note_id, ()), key=lambda passage: (-self._scores[passage].score, passage))[
            :count
        ]

    def terms_in(self, passage_ids: Iterable[int]) -> dict[int, tuple[set[str], set[str]]]:
        """The terms of each passage's head, and of its body."""
        found = fulltext.terms_of(self._index, passage_ids)
        return {each.id: (set(each.head.split()), set(each.body.split())) for each in found}
