"""Looks at the leading results' passages: how much of the question each holds, and how close it is."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from recall.models.calibration import Calibration
from recall.parsing.inline import has_no_words
from recall.parsing.records import Passage
from recall.search.fusion import Result
from recall.search.options import WEAK_BELOW
from recall.search.plan import Plan
from recall.search.retrievers.keyword import KeywordRanking
from recall.search.retrievers.vector import QueryEmbedding, similarities
from recall.search.weights import Tuning
from recall.store import fulltext, notes
from recall.store.index import Index
from recall.store.notes import StoredPassage
from recall.text.languages import UNSTEMMED

_ALL_WORDS = 0.99


class Evidence(NamedTuple):
    stored: StoredPassage
    coverage: float  # with its title and headings
    own_coverage: float  # by its text alone
    similarity: float | None
    confidence: float
    confidence_as_meant: float  # if each corrected word is what was meant


EvidenceByPassage = Mapping[int, Evidence]


def is_bare(passage: Passage) -> bool:
    return passage.is_properties or has_no_words(passage.text)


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
    index: Index, results: list[Result], plan: Plan, embedding: QueryEmbedding | None, per_note: bool, tuning: Tuning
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
    similarity = similarities(index, embedding, stored) if embedding and embedding.reads_language else {}
    evidence = {}
    for found in fulltext.terms_of(index, stored):
        evidence[found.id] = _judged(stored[found.id], found, similarity.get(found.id), plan, embedding, tuning)
    return completed, evidence


def _judged(
    stored: StoredPassage,
    found: fulltext.PassageTerms,
    similarity: float | None,
    plan: Plan,
    embedding: QueryEmbedding | None,
    tuning: Tuning,
) -> Evidence:
    def confidence_at(coverage: float, rise: float = 0) -> float:
        if plan.terms.is_only_time and (fit := plan.query.period_fit(stored.moment)):
            return by_words(tuning.time_only_coverage * fit, tuning)
        if is_empty:
            is_named = coverage > _ALL_WORDS and not plan.query.is_question
            return by_words(coverage, tuning) if is_named else tuning.empty_confidence * coverage
        if similarity is None or not embedding:
            return by_words(coverage, tuning)
        is_unspaced = stored.language in UNSTEMMED and plan.query.likely_language in UNSTEMMED
        cut = blend_cut(embedding.calibration_for(stored.language), plan.totals.passages, is_unspaced, tuning)
        return by_words_and_meaning(coverage, similarity, cut + rise, is_unspaced, tuning)

    is_empty = has_no_words(stored.passage.text)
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
    if plan.terms.telling and is_same_language and similarity is not None:
        sureness *= tuning.unknown_word_factor
    return Evidence(stored, coverage, own_coverage, similarity, sureness, confidence_at(as_meant))


def by_words(coverage: float, tuning: Tuning) -> float:
    """Confidence from the share of the question's information that a passage holds."""
    return _rescaled(coverage, tuning.keyword_cut, 1)


def blend_cut(model: Calibration, passages: int, is_unspaced: bool, tuning: Tuning) -> float:
    """Chance alone brings some passage closer the more passages there are, and the noisier the model is."""
    size = max(passages, 1)
    cut = tuning.blend_cut
    cut += tuning.cut_rise_with_size * math.log(size / tuning.cut_passages)
    cut += tuning.cut_rise_with_spread * max(model.spread - tuning.english_spread, 0)
    if is_unspaced:
        cut += tuning.unspaced_rise
    elif model.is_multilingual:  # it makes too much of one shared name
        cut += min(tuning.multilingual_rise_with_size * math.log(size), tuning.multilingual_rise)
    return cut


def by_words_and_meaning(coverage: float, similarity: float, cut: float, is_unspaced: bool, tuning: Tuning) -> float:
    # Models set any two Chinese or Japanese texts close together, while character pairs seldom match by chance.
    share = tuning.unspaced_coverage_share if is_unspaced else tuning.coverage_share
    blend = share * coverage + (1 - share) * similarity
    # A passage with every word of the question is on topic even if the model cannot tell, as with a rare name.
    by_all_words = tuning.all_words_confidence * by_words(coverage, tuning) * coverage**3
    return max(_rescaled(blend, cut, cut + tuning.blend_range), by_all_words)


def _rescaled(value: float, cut: float, certain: float) -> float:
    """Piecewise linear, with `cut` landing on the default threshold."""
    if value <= cut:
        return WEAK_BELOW * max(value, 0) / cut
    return min(WEAK_BELOW + (1 - WEAK_BELOW) * (value - cut) / (certain - cut), 1)
