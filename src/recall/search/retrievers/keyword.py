"""The keyword route: BM25 of a passage and of its whole note, with a bonus for words that stand together.

FTS5 supplies the postings and the scoring is done here, since its own BM25 cannot weigh terms, knows nothing of
the note around a passage, and counts rarity over the whole index even when a filter leaves a small part of it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from recall.search.formulas import idf, proximity, saturation
from recall.search.plan import Plan
from recall.search.query import Query
from recall.search.retrievers.candidates import Candidate, Cutoff
from recall.search.terms import Forms, Term, Terms
from recall.search.weights import Tuning
from recall.store import fulltext, graph, notes
from recall.store.database import Row
from recall.store.index import Index
from recall.store.selection import Selection, selected_notes, within
from recall.text.analyzer import name_key

_POSTINGS_BUDGET = 12_000  # the rarest terms are fetched in full; the rest are only counted in the best passages
_NEARLY_AS_GOOD = 0.75
_EXAMINED = 60
_EXAMINED_FOR_COMMON_TERMS = 240
_EXAMINED_OF_ONE_NOTE = 3
_COMMON_TERMS_COMBINED = 4

_MAX_SAME_NAMED = 10  # a name that more notes share, such as "Standup", names none of them


class KeywordRanking(NamedTuple):
    best: list[Candidate]
    terms: Terms  # with their rarity as it was counted
    by_note: Mapping[int, list[Candidate]]  # every passage that matches

    def best_of(self, note_id: int, count: int) -> list[int]:
        ranked = sorted(self.by_note.get(note_id, ()), key=lambda each: (-each.score, each.passage_id))
        return [each.passage_id for each in ranked[:count]]

    def outermost_of(self, note_id: int, direction: int, count: int) -> list[int]:
        """The newest or the oldest of a log's entries that match about as well as its best."""
        matching = self.by_note.get(note_id, [])
        least = _NEARLY_AS_GOOD * max((each.score for each in matching), default=0)
        ranked = sorted((each for each in matching if each.score >= least), key=lambda each: -direction * each.moment)
        return [each.passage_id for each in ranked[:count]]


def rank_by_keywords(index: Index, plan: Plan, cutoff: Cutoff, tuning: Tuning) -> KeywordRanking:
    present = [term for term in plan.terms.all if term.frequency]
    rare, common = _split_by_budget(present)
    has_primary = any(not term.is_secondary for term in present)
    scores = _Bm25Scores(plan, tuning)
    counted_idf: dict[Forms, float] = {}
    for term in rare:
        postings = fulltext.postings(index, term.forms, plan.selection)
        counted_idf[term.forms] = idf(len(postings), plan.selection.passages)
        if term.is_secondary and has_primary:
            postings = [posting for posting in postings if posting[0] in scores.places]
        scores.add(term._replace(idf=counted_idf[term.forms]), postings)
    terms = plan.terms.with_idf(counted_idf)
    candidates = scores.candidates(scores.places)

    examined = _leaders(candidates.values(), _EXAMINED_FOR_COMMON_TERMS if common else _EXAMINED, cutoff)
    if len(examined) < _EXAMINED:
        examined += _by_common_terms(index, common, plan.selection, cutoff)
    if common or len(present) > 1:
        _examine(fulltext.terms_of(index, set(examined)), terms, common, scores, tuning)
        candidates |= scores.candidates(scores.places.keys() & examined)

    by_note = defaultdict(list)
    for candidate in candidates.values():
        by_note[candidate.note_id].append(candidate)
    return KeywordRanking(cutoff.best(candidates.values()), terms, by_note)


def _split_by_budget(terms: list[Term]) -> tuple[list[Term], list[Term]]:
    rare, common = [], []
    budget = _POSTINGS_BUDGET
    for term in sorted(terms, key=lambda term: (term.is_secondary, term.frequency)):
        if term.frequency <= budget:
            rare.append(term)
            budget -= term.frequency
        else:
            common.append(term)
    return rare, common


class _Bm25Scores:
    """Sums BM25 over the terms, for passages and for whole notes."""

    def __init__(self, plan: Plan, tuning: Tuning) -> None:
        self._query = plan.query
        self._selected_notes = plan.selection.notes
        self._tuning = tuning
        self._mean_length = plan.totals.length / max(plan.totals.passages, 1) or 1
        self._mean_note_length = plan.totals.length / max(plan.totals.notes, 1) or 1
        self.places: dict[int, tuple[int, int]] = {}  # passage to its moment and note
        self.passage_scores: dict[int, float] = defaultdict(float)
        self._note_scores: dict[int, float] = defaultdict(float)

    def add(self, term: Term, postings: list[Row]) -> None:
        k1, b, head_weight = self._tuning.k1, self._tuning.b, self._tuning.head_weight
        weight = term.weight * term.idf
        in_notes: dict[int, list[float]] = {}
        for passage, note, moment, length, note_length, in_head, in_body in postings:
            self.places[passage] = (moment, note)
            count = in_body + head_weight * in_head
            self.passage_scores[passage] += weight * saturation(count, length / self._mean_length, k1, b)
            counts = in_notes.setdefault(note, [0, 0, note_length])
            counts[0] += in_body
            counts[1] = max(counts[1], in_head)  # the title heads every passage, but stands in the note once
        weight = term.weight * min(idf(len(in_notes), self._selected_notes), term.idf)
        for note, (in_body, in_head, note_length) in in_notes.items():
            count = in_body + head_weight * in_head
            self._note_scores[note] += weight * saturation(count, note_length / self._mean_note_length, k1, b)

    def candidates(self, passages: Iterable[int]) -> dict[int, Candidate]:
        note_share = self._tuning.note_share
        found = {}
        for passage in passages:
            moment, note = self.places[passage]
            score = (1 - note_share) * self.passage_scores[passage] + note_share * self._note_scores[note]
            if self._query.period:
                score *= 1 + self._tuning.keyword_period_boost * self._query.period_fit(moment)
            found[passage] = Candidate(round(score, 9), moment, passage, note)
        return found


def _leaders(candidates: Iterable[Candidate], count: int, cutoff: Cutoff) -> list[int]:
    taken: Counter[int] = Counter()
    leaders = []
    for candidate in sorted(candidates, reverse=True):
        taken[cutoff.key(candidate)] += 1
        if taken[cutoff.key(candidate)] <= _EXAMINED_OF_ONE_NOTE:
            leaders.append(candidate.passage_id)
            if len(leaders) == count:
                break
    return leaders


def _by_common_terms(index: Index, common: list[Term], selection: Selection, cutoff: Cutoff) -> list[int]:
    """Passages that hold the least common few together, or failing that fewer of them, or any."""
    groups = [fulltext.any_of(term.forms) for term in common if not term.is_secondary][:_COMMON_TERMS_COMBINED]
    together = [" AND ".join(groups[:count]) for count in range(len(groups), 0, -1)]
    found: list[int] = []
    for expression in (*together, " OR ".join(groups)):
        if expression and len(set(found)) < _EXAMINED:
            found += fulltext.best_matches(index, expression, selection, cutoff.depth, cutoff.per_note)
    return found


def _examine(
    passages: list[fulltext.PassageTerms], terms: Terms, common: list[Term], scores: _Bm25Scores, tuning: Tuning
) -> None:
    """Add what takes a look at the passage itself: the common terms, and how near the terms stand."""
    primary = [term for term in terms.all if term.frequency and not term.is_secondary]
    numbers = {form: number for number, term in enumerate(primary) for form in term.forms}
    weights = [term.weight * term.idf for term in primary]
    postings: dict[Forms, list[Row]] = defaultdict(list)
    for found in passages:
        head, body = found.head.split(), found.body.split()
        for term in common:
            in_head = max(map(head.count, term.forms))
            in_body = max(map(body.count, term.forms))
            if in_head or in_body:
                place = (found.id, found.note_id, found.moment, found.length, found.note_length)
                postings[term.forms].append((*place, in_head, in_body))
        occurrences = [(position, numbers[word]) for position, word in enumerate(body) if word in numbers]
        nearness = proximity(occurrences, weights, tuning.proximity_reach)
        scores.passage_scores[found.id] += tuning.proximity_weight * nearness
    for term in common:
        scores.add(term, postings[term.forms])


def named_outright(index: Index, plan: Plan) -> set[int]:
    answering = graph.names_with(index, [name_key(plan.query.text)])
    by_title = {name.note_id for name in answering if name.how in ("title", "alias", "page")}
    named = selected_notes(index, plan.selection, by_title) if by_title else set()
    return named if len(named) <= _MAX_SAME_NAMED else set()


def with_named(index: Index, plan: Plan, named: set[int], ranking: list[Candidate]) -> list[Candidate]:
    """The ranking, with the named notes that it lacks at its end."""
    last_score = ranking[-1].score if ranking else 1
    lacking = sorted(named - {candidate.note_id for candidate in ranking})
    leading = [notes.leading_passage(index, note, plan.selection) for note in lacking]
    return ranking + [Candidate(last_score, stored.moment, stored.id, stored.note_id) for stored in leading]


def of_the_time(index: Index, query: Query, selection: Selection, cutoff: Cutoff) -> list[Candidate]:
    """Newest first."""
    found = notes.newest_passages(index, within(index, selection, query.period), *cutoff)
    return [Candidate(query.period_fit(moment), moment, passage, note) for passage, note, moment in found]


def ahead_of(timely: list[Candidate], by_words: list[Candidate], cutoff: Cutoff) -> list[Candidate]:
    """The notes that merely speak of the time follow those that date from it."""
    best = max((candidate.score for candidate in by_words), default=0)
    return cutoff.best([*(each._replace(score=best + each.score) for each in timely), *by_words])
