"""Looks at the leading results' passages: how much of the question each holds, and how close it is."""

from collections.abc import Mapping
from typing import NamedTuple

from recall.analysis.languages import UNSTEMMED
from recall.analysis.markup import says_nothing
from recall.records import Passage
from recall.search.query.plan import Plan
from recall.search.ranking import confidence
from recall.search.ranking.results import Result
from recall.search.routes.keyword import KeywordRanking
from recall.search.routes.vector import Meaning, closeness_of
from recall.search.tuning import Tuning
from recall.store import fulltext, notes
from recall.store.index import Index
from recall.store.notes import StoredPassage

_ALL_WORDS = 0.99


class Evidence(NamedTuple):
    stored: StoredPassage
    coverage: float  # with its title and headings
    own_coverage: float  # by its text alone
    closeness: float | None
    confidence: float
    confidence_as_meant: float  # if each corrected word is what was meant


EvidenceByPassage = Mapping[int, Evidence]


def is_bare(passage: Passage) -> bool:
    return passage.is_properties or says_nothing(passage.text)


def with_offers(
    results: list[Result], keywords: KeywordRanking, direction: int, per_note: bool, tuning: Tuning
) -> list[Result]:
    """Each route's choice of passage; for a whole note, also its next best keyword matches."""
    offered = []
    for result in results:
        offers = [candidate.passage_id for candidate in result.candidates.values()]
        if per_note:
            offers += keywords.best_of(result.note_id, tuning.runners_up)
        if per_note and direction:
            offers += keywords.outermost_of(result.note_id, direction, tuning.runners_up)
        offered.append(result._replace(offers=tuple(dict.fromkeys(offers)), is_pinned=not per_note))
    return offered


def gather(
    index: Index, results: list[Result], plan: Plan, meaning: Meaning | None, per_note: bool, tuning: Tuning
) -> tuple[list[Result], EvidenceByPassage]:
    """A note whose offers say nothing is offered at its top too."""
    stored = notes.passages(index, {passage for result in results for passage in result.offers})
    completed = []
    for result in results:
        if per_note and all(is_bare(stored[passage].passage) for passage in result.offers):
            leading = notes.leading_passage(index, result.note_id, plan.selection)
            stored[leading.id] = leading
            result = result._replace(offers=(*result.offers, leading.id))
        completed.append(result)
    closeness = closeness_of(index, meaning, stored) if meaning and meaning.is_literate else {}
    evidence = {}
    for found in fulltext.terms_of(index, stored):
        evidence[found.id] = _judged(stored[found.id], found, closeness.get(found.id), plan, meaning, tuning)
    return completed, evidence


def _judged(
    stored: StoredPassage,
    found: fulltext.PassageTerms,
    closeness: float | None,
    plan: Plan,
    meaning: Meaning | None,
    tuning: Tuning,
) -> Evidence:
    def confidence_at(coverage: float, rise: float = 0) -> float:
        if plan.terms.is_only_time and (fit := plan.query.period_fit(stored.moment)):
            return confidence.by_words(tuning.time_only_coverage * fit, tuning)
        if is_empty:
            is_named = coverage > _ALL_WORDS and not plan.query.is_question
            return confidence.by_words(coverage, tuning) if is_named else tuning.empty_confidence * coverage
        if closeness is None or not meaning:
            return confidence.by_words(coverage, tuning)
        is_unspaced = stored.language in UNSTEMMED and plan.query.likely_language in UNSTEMMED
        cut = confidence.blend_cut(meaning.calibration_for(stored.language), plan.totals.passages, is_unspaced, tuning)
        return confidence.by_words_and_meaning(coverage, closeness, cut + rise, is_unspaced, tuning)

    is_empty = says_nothing(stored.passage.text)
    is_same_language = stored.language == plan.query.likely_language
    own_terms = set(found.body.split())
    all_terms = own_terms.union(found.head.split())
    coverage = plan.terms.coverage(all_terms)
    as_meant = plan.terms.coverage_as_meant(all_terms) if plan.terms.corrections else coverage
    own_coverage = plan.terms.coverage(own_terms)
    # A model makes much of one shared word. That bears on the score, and says little about the order.
    shares_one_word = (
        is_same_language and stored.language not in UNSTEMMED and plan.terms.is_one_among_strangers(all_terms)
    )
    sureness = confidence_at(coverage, tuning.one_word_rise if shares_one_word else 0)
    if coverage and not own_coverage and not plan.terms.is_only_time:
        sureness = min(sureness, tuning.title_only_confidence)
    if plan.terms.telling and is_same_language and closeness is not None:
        sureness *= tuning.unknown_word_factor
    return Evidence(stored, coverage, own_coverage, closeness, sureness, confidence_at(as_meant))
