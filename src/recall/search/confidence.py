"""Scores that mean the same from one question to the next. Ranks do not: something is first."""

import math

from recall.models.calibration import Calibration
from recall.parsing.inline import has_no_words
from recall.parsing.records import Passage
from recall.search.options import WEAK_BELOW
from recall.search.retrievers.vector import similarities
from recall.search.state import Evidence, Ranked, Search
from recall.search.weights import Tuning
from recall.store import fulltext, notes
from recall.store.notes import StoredPassage
from recall.text.languages import UNSTEMMED

_ALL_WORDS = 0.99
_NEARLY_AS_GOOD = 0.75


def is_bare(passage: Passage) -> bool:
    """Tell whether a passage holds only properties, headings or embedded files."""
    return passage.is_properties or has_no_words(passage.text)


def gather_evidence(search: Search) -> None:
    """Choose each result's best passages, and measure how well each matches."""
    index, page, embedding = search.index, search.page, search.embedding
    results = [each._replace(passages=_best_passages(search, each)) for each in page.results]
    stored = notes.passages(index, {passage for each in results for passage in each.passages})
    page.results = []
    for result in results:
        if search.options.dedupe and all(is_bare(stored[each].passage) for each in result.passages):
            leading = notes.leading_passage(index, result.note_id, search.selection)
            stored[leading.id] = leading
            result = result._replace(passages=(*result.passages, leading.id))
        page.results.append(result)

    similarity = {}
    if embedding and embedding.reads_language:
        similarity = similarities(index, embedding, stored)
    for terms in fulltext.terms_of(index, stored):
        page.evidence[terms.id] = _evidence(
            search, stored[terms.id], terms, similarity.get(terms.id)
        )


def _best_passages(search: Search, result: Ranked) -> tuple[int, ...]:
    """List each retriever's choice, and for a whole note also its next best keyword matches."""
    chosen = list(result.candidates.values())
    if search.options.dedupe:
        count, direction = search.tuning.runners_up, search.query.direction
        matches = search.page.keyword_matches.get(result.note_id, [])
        best_first = sorted(matches, key=lambda each: (-each.score, each.passage_id))
        chosen += best_first[:count]
        if direction and matches:  # the newest or oldest of a log's entries that match as well
            good = [each for each in matches if each.score >= _NEARLY_AS_GOOD * best_first[0].score]
            chosen += sorted(good, key=lambda each: -direction * each.moment)[:count]
    return tuple(dict.fromkeys(candidate.passage_id for candidate in chosen))


def _evidence(
    search: Search, stored: StoredPassage, held: fulltext.PassageTerms, similarity: float | None
) -> Evidence:
    terms, tuning = search.terms, search.tuning
    own_terms = set(held.body.split())
    all_terms = own_terms.union(held.head.split())
    coverage = terms.coverage(all_terms)
    as_meant = terms.coverage_as_meant(all_terms) if terms.corrections else coverage

    # A model makes much of one shared word. That bears on the score, not on the order.
    is_same_language = stored.language == search.query.likely_language
    is_stemmed = stored.language not in UNSTEMMED
    shares_one_word = is_same_language and is_stemmed and terms.shares_only_one_word(all_terms)
    rise = tuning.one_word_rise if shares_one_word else 0
    confidence = _confidence(search, stored, coverage, similarity, rise)
    if coverage and not terms.coverage(own_terms) and not terms.is_only_time:
        confidence = min(confidence, tuning.title_only_confidence)
    if terms.rare_unknown and is_same_language and similarity is not None:
        confidence *= tuning.unknown_word_factor
    confidence_as_meant = _confidence(search, stored, as_meant, similarity, rise=0)
    return Evidence(stored, coverage, similarity, confidence, confidence_as_meant)


def _confidence(
    search: Search, stored: StoredPassage, coverage: float, similarity: float | None, rise: float
) -> float:
    query, tuning = search.query, search.tuning
    period_fit = query.period_fit(stored.moment)
    if search.terms.is_only_time and period_fit:
        return by_words(tuning.time_only_coverage * period_fit, tuning)
    if has_no_words(stored.passage.text):
        if coverage > _ALL_WORDS and not query.is_question:  # the query only names the note
            return by_words(coverage, tuning)
        return tuning.empty_confidence * coverage
    if similarity is None or not search.embedding:
        return by_words(coverage, tuning)
    is_unspaced = stored.language in UNSTEMMED and query.likely_language in UNSTEMMED
    calibration = search.embedding.calibration_for(stored.language)
    cut = blend_cut(calibration, search.totals.passages, is_unspaced, tuning)
    return by_words_and_vectors(coverage, similarity, cut + rise, is_unspaced, tuning)


def weigh_by_confidence(search: Search) -> None:
    """Let a doubtful result yield to a sure one, since a retriever ranks something first anyway."""
    page, floor = search.page, search.tuning.confidence_floor
    evidence = [[page.evidence[passage] for passage in each.passages] for each in page.results]
    as_meant = [max(each.confidence_as_meant for each in own) for own in evidence]
    surest = max(as_meant, default=0)
    weighed = []
    for result, own, confidence in zip(page.results, evidence, as_meant, strict=True):
        best = max(own, key=lambda each: each.confidence)
        factor = math.sqrt((confidence + floor) / (surest + floor))
        result = result.scaled(
            "evidence", factor, coverage=best.coverage, similarity=best.similarity
        )
        weighed.append(result._replace(confidence=best.confidence))
    page.results = weighed


def assign_scores(search: Search) -> None:
    """Score the results. Scores never rise, and a result above a sure one shares its confidence."""
    results, tuning = search.page.results, search.tuning
    faded = search.view.visibility.faded
    confidences = [
        each.confidence * (tuning.dimmed_score if each.note_id in faded else 1) for each in results
    ]
    score = search.lowest_score
    scored = []
    for position, result in enumerate(results):
        shared = max(confidences[position : position + tuning.score_lookahead])
        falloff = (result.value / results[0].value) ** tuning.score_falloff
        score = min(shared * falloff, score)
        result = result.after("score", confidence=result.confidence, score=score)
        scored.append(result._replace(score=round(score, 3)))
    search.page.results = scored
    search.lowest_score = round(score, 3)


def by_words(coverage: float, tuning: Tuning) -> float:
    """Confidence from the share of the question's information that a passage holds."""
    return _rescaled(coverage, tuning.keyword_cut, 1)


def blend_cut(model: Calibration, passages: int, is_unspaced: bool, tuning: Tuning) -> float:
    """Chance alone brings some passage closer the more passages there are, and the noisier the
    model is.
    """
    size = max(passages, 1)
    cut = tuning.blend_cut
    cut += tuning.cut_rise_with_size * math.log(size / tuning.cut_passages)
    cut += tuning.cut_rise_with_spread * max(model.spread - tuning.english_spread, 0)
    if is_unspaced:
        cut += tuning.unspaced_rise
    elif model.is_multilingual:  # it makes too much of one shared name
        cut += min(tuning.multilingual_rise_with_size * math.log(size), tuning.multilingual_rise)
    return cut


def by_words_and_vectors(
    coverage: float, similarity: float, cut: float, is_unspaced: bool, tuning: Tuning
) -> float:
    # Models set any two Chinese or Japanese texts close together, while character pairs seldom
    # match by chance.
    share = tuning.unspaced_coverage_share if is_unspaced else tuning.coverage_share
    blend = share * coverage + (1 - share) * similarity
    # A passage with every word of the question is on topic even if the model cannot tell, as with a
    # rare name.
    by_all_words = tuning.all_words_confidence * by_words(coverage, tuning) * coverage**3
    return max(_rescaled(blend, cut, cut + tuning.blend_range), by_all_words)


def _rescaled(value: float, cut: float, certain: float) -> float:
    """Piecewise linear, with `cut` landing on the default threshold."""
    if value <= cut:
        return WEAK_BELOW * max(value, 0) / cut
    return min(WEAK_BELOW + (1 - WEAK_BELOW) * (value - cut) / (certain - cut), 1)
