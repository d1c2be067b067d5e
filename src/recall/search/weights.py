"""The ranking's main weights and thresholds. docs/ranking.md explains them."""

from typing import NamedTuple


class FusionWeights(NamedTuple):
    """Coefficients of the log odds of keywords against vectors.

    Each but the first multiplies a signal.
    """

    bias: float = -1.3
    keyword_lead: float = 3.3
    vector_lead: float = -5.0
    coverage: float = 2.0
    identifiers: float = 3.0  # set by judgement: the labelled sets hold too few
    is_foreign: float = -0.8


class SentenceFeatures(NamedTuple):
    """A sentence's features, or the weight of each."""

    words: float = 0.35  # the share of the question that it holds
    note_rare_words: float = 0.84  # the same, with each word weighted by its rarity within the note
    rare_words: float = 1.54  # and by its rarity among the sentences that are read
    # Only in the sentences above it, since an answer tends to follow its cue.
    words_before: float = 1.33
    words_around: float = 1.05  # in its neighbours, its parent bullets and its headings
    heading_words: float = 0.91
    passage_words: float = 0.56
    similarity: float = 1.75  # of its passage
    length: float = 0.56  # without links and markup
    decision_word: float = 0.14  # "we will", "agreed"
    asked_verdict: float = 1.4  # that or a Decision section, if the question asks what was decided
    denial: float = 0.98  # "not", "only", if the question asks why or whether
    reason: float = 1.12  # "because", if the question asks why
    form: float = 2.59  # a number or a time, if the question asks for one
    verdict_section: float = 1.12
    asked_section: float = 0.63  # Alternatives for "why not", Context for "why"
    opens_section: float = 0.49
    asks: float = -1.26  # it is a question itself
    leads_in: float = -0.42  # it ends in a colon
    bullet: float = 0.42
    table_row: float = -0.35
    # The labelled sets hold too few of these to fit them.
    all_words: float = 1.0  # or a run of middling sentences would outweigh it
    similarity_alone: float = 12.0  # where the words say next to nothing, meaning decides
    boilerplate_section: float = -1.5
    named_section: float = 4.0  # its heading is a word of the question, such as "Risks"
    tool_call: float = -4.0  # a line of an imported session that only names a command or a file
    properties: float = -1.0
    period: float = 3.0
    newest_entry: float = 0.7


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

    # Keywords
    k1: float = 1.0
    b: float = 0.85
    head_weight: float = 1.5
    note_share: float = 0.45
    proximity_weight: float = 0.25
    proximity_reach: int = 12  # in terms
    keyword_period_boost: float = 0.7

    # Vectors
    vector_period_boost: float = 0.25
    # Of a note's cosine that is the mean over its passages, not their best.
    whole_note_share: float = 0.35
    everyday_penalty: float = 0.25  # times the cosine of a passage with the mean of everyday texts
    fit_in_latin_script: float = 0.15  # of an English model, for another language
    fit_in_other_scripts: float = 0.02

    # The graph
    own_page_strength: float = 2.0
    link_strength: float = 1.2
    entity_weight: float = 0.08

    # Fusion
    fusion: FusionWeights = FusionWeights()
    rank_k: float = 2.0
    session_crowding: float = 0.5  # n sessions above a note cost it n to this power in rank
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
    # In the cut, for a passage that shares one word with an otherwise strange question.
    one_word_rise: float = 0.1
    title_only_confidence: float = 0.65  # at most
    unknown_word_factor: float = 0.65  # for a name or rare word that no note holds
    # At most, for a passage that says nothing, unless the query only names it.
    empty_confidence: float = 0.25
    time_only_coverage: float = 0.9
    dimmed_score: float = 0.9
    score_lookahead: int = 3
    score_falloff: float = 0.1

    # Reranking
    rerank_depth: int = 12
    rerank_weight: float = 1.3  # against about 1 for all the retrievers together
    rerank_temperature: float = 5.0  # in logits
    rerank_half_trusted: float = -4.0  # as the best logit
    rerank_trust_width: float = 4.0

    # The latest, or the first
    subject_coverage: float = 0.7  # of the best passage's, for another to be on the subject
    subject_similarity_gap: float = 0.4
    date_step: float = 0.02

    # Related notes
    related_similarity: float = 0.55
    related_link: float = 0.35

    # The window to show
    runners_up: int = 5
    period_bonus: float = 0.5
    heading_bonus: float = 0.3
    mid_block_value: float = 0.95
    late_loss: float = 0.15  # of a sentence at the very end of a window: the eye starts at the top
    # Of a window with its best sentence in a later section, or a full match far down.
    buried_value: float = 0.5
    # A window goes on past a heading only for a good part of its worth.
    next_section_value: float = 0.9
    sentence: SentenceFeatures = SentenceFeatures()


TUNING = Tuning()
