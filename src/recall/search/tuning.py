"""Every number that shapes the ranking. docs/ranking.md explains them, and scripts/fit_fusion.py fits `Odds`."""

from typing import NamedTuple


class Odds(NamedTuple):
    """Coefficients of the log odds of keywords against vectors. Each but the first multiplies a `Signals` field."""

    bias: float = -1.3
    keyword_lead: float = 3.3
    vector_lead: float = -5.0
    coverage: float = 2.0
    identifiers: float = 3.0  # set by judgement: the labelled sets hold too few
    is_foreign: float = -0.8


class Tuning(NamedTuple):
    # The weight of a term, where a word of the question counts 1
    part_weight: float = 0.5  # a part of an identifier
    single_character_weight: float = 0.6
    grammar_weight: float = 0.4  # a pair of particles
    corrected_weight: float = 0.6
    synonym_weight: float = 0.9
    # What a term makes up for, or is needed for, in coverage
    identifier_parts_share: float = 0.3
    neighbour_share: float = 0.25  # a character, or the next pair, for a pair
    grammar_need: float = 0.2

    # The keyword route
    k1: float = 1.0
    b: float = 0.75
    head_weight: float = 1.5
    note_share: float = 0.45
    proximity_weight: float = 0.25
    proximity_reach: int = 12  # in terms
    keyword_period_boost: float = 0.7

    # The vector route
    vector_period_boost: float = 0.25
    literacy_in_latin_script: float = 0.15  # of an English model, for another language
    literacy_in_other_scripts: float = 0.02

    # The graph route
    own_page_strength: float = 2.0
    link_strength: float = 1.2
    entity_weight: float = 0.08

    # Fusion
    odds: Odds = Odds()
    rank_k: float = 1.5
    dimmed_value: float = 0.85
    named_lead: float = 1.01  # of a note that the query names outright, over the best of the rest
    copy_value: float = 0.99  # of a conflict copy, at most, against its original
    confidence_floor: float = 0.02  # keeps the order among results of no confidence
    close_enough: float = 0.6  # for a note that only vectors found to count as having matched

    # Confidence
    keyword_cut: float = 0.42
    blend_cut: float = 0.6  # for the english model and `cut_passages`
    blend_range: float = 0.8
    cut_passages: int = 500
    cut_rise_with_size: float = 0.008
    english_spread: float = 0.144
    cut_rise_with_spread: float = 1.5
    multilingual_rise_with_size: float = 0.01
    multilingual_rise: float = 0.055
    coverage_share: float = 0.25
    unspaced_coverage_share: float = 0.4
    unspaced_rise: float = 0.03
    all_words_confidence: float = 0.7
    empty_confidence: float = 0.25  # at most, for a passage that says nothing, unless the query only names it
    time_only_coverage: float = 0.9
    dimmed_score: float = 0.9
    score_lookahead: int = 3
    score_falloff: float = 0.1

    # Reranking
    rerank_depth: int = 12
    rerank_weight: float = 1.3  # against about 1 for all the routes together
    rerank_temperature: float = 5.0  # in logits
    rerank_half_trusted: float = -4.0  # as the best logit
    rerank_trust_width: float = 4.0

    # The passage to show
    runners_up: int = 5
    own_words_appeal: float = 0.3
    period_appeal: float = 0.5
    newest_entry_appeal: float = 0.15
    bare_penalty: float = 1.2
    properties_penalty: float = 0.4
    title_only_properties_penalty: float = 0.7


TUNING = Tuning()
