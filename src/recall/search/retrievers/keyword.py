"""Keyword retrieval: BM25 of a passage, plus that of its whole note.

FTS5 supplies the postings, and the scoring is done here. Its own BM25 cannot weigh terms, knows
nothing of the note around a passage, and counts rarity over the whole index whatever the filters.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from recall.search.formulas import idf, saturation
from recall.search.parameters import HEADING_WEIGHT
from recall.search.state import FULLTEXT, Candidate, Cutoff, Search
from recall.search.terms import Forms, Term
from recall.store import fulltext, graph, notes
from recall.store.database import Row
from recall.store.index import Index
from recall.store.selection import Selection, selected_notes, within
from recall.text.analyzer import name_key

# The rarest terms are fetched in full. The rest are only counted in the best passages.
POSTINGS_BUDGET = 12_000
_EXAMINED = 240
_ENOUGH_MATCHES = 60
_EXAMINED_OF_ONE_NOTE = 3
_COMMON_TERMS_COMBINED = 4
_MAX_SAME_TITLED = 10  # a title that more notes share, such as "Standup", names none of them


def retrieve(search: Search) -> None:
    """Rank by keywords. They also answer a vector search that has no vectors."""
    if search.options.mode == "vector" and search.embedding:
        return
    page = search.page
    matches = _score(search)
    for candidate in matches:
        page.keyword_matches.setdefault(candidate.note_id, []).append(candidate)
    ranking = page.keyword_ranking = page.cutoff.best(matches)

    # Notes that date from the time in question come before those that only speak of it.
    of_the_period = passages_of_the_period(search, page.cutoff)
    if of_the_period:
        best = max((candidate.score for candidate in ranking), default=0)
        raised = [each._replace(score=best + each.score) for each in of_the_period]
        ranking = page.cutoff.best([*raised, *ranking])

    page.titled = _titled_notes(search)
    last_score = ranking[-1].score if ranking else 1
    for note in sorted(page.titled - {candidate.note_id for candidate in ranking}):
        stored = notes.leading_passage(search.index, note, search.selection)
        ranking = [*ranking, Candidate(last_score, stored.moment, stored.id, note)]
    page.rankings[FULLTEXT] = ranking


def passages_of_the_period(search: Search, cutoff: Cutoff) -> list[Candidate]:
    """For a question that names only a time, list the passages of that time, newest first."""
    if not search.terms.is_only_time or search.options.mode == "vector":
        return []
    selection = within(search.index, search.selection, search.query.period)
    found = notes.newest_passages(search.index, selection, *cutoff)
    return [Candidate(1, when, passage, note) for passage, note, when in found]


def _titled_notes(search: Search) -> set[int]:
    """Find the notes whose title, alias or file name is the whole query."""
    names = graph.names_with(search.index, [name_key(search.query.text)])
    titled = {name.note_id for name in names if name.how in ("title", "alias", "page")}
    if titled:
        titled = selected_notes(search.index, search.selection, titled)
    return titled if len(titled) <= _MAX_SAME_TITLED else set()


def _score(search: Search) -> list[Candidate]:
    """Score the matching passages, and replace the terms' estimated IDF where it was counted."""
    index, selection, cutoff = search.index, search.selection, search.page.cutoff
    present = [term for term in search.terms.all if term.frequency]
    rare, common = _split_by_budget(present)
    has_primary = any(not term.is_secondary for term in present)
    scores = _Bm25Scores(search)
    counted_idf: dict[Forms, float] = {}
    for term in rare:
        postings = fulltext.postings(index, term.forms, selection)
        counted_idf[term.forms] = idf(len(postings), selection.passages)
        if term.is_secondary and has_primary:
            postings = [posting for posting in postings if posting[0] in scores.places]
        scores.add(term._replace(idf=counted_idf[term.forms]), postings)
    search.terms = search.terms.with_idf(counted_idf)

    candidates = scores.candidates(scores.places)
    if common:
        examined = _leaders(candidates.values(), _EXAMINED, cutoff)
        if len(examined) < _ENOUGH_MATCHES:
            examined += _by_common_terms(index, common, selection, cutoff)
        _count_common_terms(fulltext.terms_of(index, set(examined)), common, scores)
        candidates |= scores.candidates(scores.places.keys() & examined)
    search.page.passage_bm25 = scores.passage_scores
    search.page.note_bm25 = scores.note_scores
    return list(candidates.values())


def _split_by_budget(terms: list[Term]) -> tuple[list[Term], list[Term]]:
    rare, common = [], []
    budget = POSTINGS_BUDGET
    for term in sorted(terms, key=lambda term: (term.is_secondary, term.frequency)):
        if term.frequency <= budget:
            rare.append(term)
            budget -= term.frequency
        else:
            common.append(term)
    return rare, common


class _Bm25Scores:
    """Sums BM25 over the terms, for passages and for whole notes."""

    def __init__(self, search: Search) -> None:
        self._query = search.query
        self._selected_notes = search.selection.notes
        self._mean_length = search.totals.length / max(search.totals.passages, 1) or 1
        self._mean_note_length = search.totals.length / max(search.totals.notes, 1) or 1
        self.places: dict[int, tuple[int, int]] = {}  # passage to its moment and note
        self.passage_scores: dict[int, float] = defaultdict(float)
        self.note_scores: dict[int, float] = defaultdict(float)

    def add(self, term: Term, postings: list[Row]) -> None:
        weight = term.weight * term.idf
        in_notes: dict[int, list[float]] = {}
        for passage, note, moment, length, note_length, in_head, in_body in postings:
            self.places[passage] = (moment, note)
            count = in_body + HEADING_WEIGHT * in_head
            self.passage_scores[passage] += weight * saturation(count, length / self._mean_length)
            counts = in_notes.setdefault(note, [0, 0, note_length])
            counts[0] += in_body
            # The title heads every passage, but stands in the note once.
            counts[1] = max(counts[1], in_head)
        weight = term.weight * min(idf(len(in_notes), self._selected_notes), term.idf)
        for note, (in_body, in_head, length) in in_notes.items():
            count = in_body + HEADING_WEIGHT * in_head
            self.note_scores[note] += weight * saturation(count, length / self._mean_note_length)

    def candidates(self, passages: Iterable[int]) -> dict[int, Candidate]:
        found = {}
        for passage in passages:
            moment, note = self.places[passage]
            score = self.passage_scores[passage] + self.note_scores[note]
            score *= self._query.period_boost(moment)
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


def _by_common_terms(
    index: Index, common: list[Term], selection: Selection, cutoff: Cutoff
) -> list[int]:
    """Passages that hold the least common few together, or failing that fewer of them, or any."""
    groups = [fulltext.any_of(term.forms) for term in common if not term.is_secondary][
        :_COMMON_TERMS_COMBINED
    ]
    together = [" AND ".join(groups[:count]) for count in range(len(groups), 0, -1)]
    found: list[int] = []
    for expression in (*together, " OR ".join(groups)):
        if expression and len(set(found)) < _ENOUGH_MATCHES:
            found += fulltext.best_matches(
                index, expression, selection, cutoff.depth, cutoff.per_note
            )
    return found


def _count_common_terms(
    passages: list[fulltext.PassageTerms], common: list[Term], scores: _Bm25Scores
) -> None:
    postings: dict[Forms, list[Row]] = defaultdict(list)
    for found in passages:
        head, body = found.head.split(), found.body.split()
        for term in common:
            in_head = max(map(head.count, term.forms))
            in_body = max(map(body.count, term.forms))
            if in_head or in_body:
                place = (found.id, found.note_id, found.moment, found.length, found.note_length)
                postings[term.forms].append((*place, in_head, in_body))
    for term in common:
        scores.add(term, postings[term.forms])
