"""Finds the windows of a ranked note that are likeliest to hold the answer."""

import re
from collections.abc import Mapping

from recall.notes.entities import mention_pattern
from recall.notes.excerpts import Match, term_matches
from recall.search.retrievers.vector import similarities
from recall.search.snippets import segments
from recall.search.snippets.features import (
    NoteQuery,
    SplitText,
    best_first,
    scored_segments,
    with_probabilities,
)
from recall.search.snippets.segments import PassageMatch, TermShares
from recall.search.snippets.windows import ScoredSentence, Segment, Window, windows
from recall.search.state import ENTITY, Ranked, Search
from recall.store import fulltext, notes
from recall.store.notes import StoredPassage
from recall.store.selection import within
from recall.text.lang import ANY

_MAX_PASSAGES = 60  # of a longer note, only the best matches and their neighbours are looked at


def windows_of(search: Search, ranked: Ranked) -> list[Window]:
    """List a note's windows, the best first. There is always one."""
    terms = search.terms.shown()
    bits = segments.term_bits(terms)
    passages = _matched(search, _passages(search, ranked), bits)
    weights = [term.weight * term.idf for term in terms]
    by_idf = TermShares(weights)
    in_note = segments.shares_by_rarity(weights, [match.terms for match in passages])
    note = NoteQuery(
        query=search.query,
        bits=bits,
        term_weights=[term.weight for term in terms],
        by_idf=by_idf,
        in_note=in_note,
        unmatched=1 - max(by_idf.of(match.terms) for match in passages),
        has_asked_reasons=search.query.asks.why and any(map(_gives_reasons, passages)),
    )

    chosen = best_first(passages, note)[: search.options.passages_read]
    if not any(match.terms for match in passages) and any(each.similarity for each in passages):
        # With no word to go by, many distant sentences must not outweigh the nearest passage.
        passages = chosen = chosen[:1]
    texts = []
    for run in segments.in_runs(passages, chosen):
        text, starts = segments.joined(run)
        texts.append(SplitText(run, text, starts, _highlights(search, ranked, run, text), bits))
    scored = with_probabilities(scored_segments(texts, note))
    found = [window for segment in scored for window in windows(segment)]
    # Of a log's entries that match alike, the newest is shown.
    found.sort(key=lambda each: (-round(each.probability, 9), -each.best_sentence.stored.moment))
    return found or [_empty_window(passages[0].stored)]


def _gives_reasons(match: PassageMatch) -> bool:
    return re.search(ANY.asks_why, segments.own_heading(match.stored.passage)) is not None


def _empty_window(stored: StoredPassage) -> Window:
    nothing = ScoredSentence(0, 0, 0, is_heading=False, stored=stored, features={})
    return Window(0, Segment("", stored.passage.line, [], [nothing]), 0, 0)


def _passages(search: Search, ranked: Ranked) -> list[StoredPassage]:
    """List the passages that the note may be shown at."""
    index, note, logits = search.index, ranked.note_id, search.page.logits
    reranked = [passage for passage in ranked.passages if passage in logits]
    if reranked:
        return list(notes.passages(index, [max(reranked, key=logits.__getitem__)]).values())
    if not ranked.passages:  # a successor that did not match by itself
        own = notes.passages_of(index, note, search.allowed, _MAX_PASSAGES)
        return own or [notes.leading_passage(index, note, search.allowed)]
    if search.terms.is_only_time and search.options.dedupe:
        of_period = within(index, search.selection, search.query.period)
        if passages := notes.passages_of(index, note, of_period, _MAX_PASSAGES):
            return passages
    if ranked.is_by_date or not search.options.dedupe:
        return list(notes.passages(index, ranked.passages).values())
    if notes.passage_count(index, [note]) <= _MAX_PASSAGES:
        return notes.passages_of(index, note, search.selection)
    best = [*ranked.passages, *_best_of_long_note(search, note)]
    around = {passage + step for passage in best for step in (-1, 0, 1)}
    return notes.passages_among(index, note, search.selection, around)


def _best_of_long_note(search: Search, note_id: int) -> list[int]:
    """List the passages that match best by keywords, and those that are nearest in meaning."""
    count = search.options.passages_read
    matches = sorted(search.page.keyword_matches.get(note_id, ()), reverse=True)
    best = [match.passage_id for match in matches[:count]]
    if search.embedding and search.embedding.reads_language:
        ids = notes.passage_ids(search.index, note_id)
        similarity = similarities(search.index, search.embedding, ids)
        best += sorted(similarity, key=similarity.__getitem__, reverse=True)[:count]
    return best


def _matched(
    search: Search, passages: list[StoredPassage], bits: Mapping[str, int]
) -> list[PassageMatch]:
    """Look up each passage's terms and similarity. They come back in the note's order."""
    ids = [stored.id for stored in passages]
    embedding = search.embedding
    similarity = {}
    if embedding and embedding.reads_language and len(ids) > 1:
        similarity = similarities(search.index, embedding, ids)
    terms = {found.id: found for found in fulltext.terms_of(search.index, ids)}
    matches = []
    for stored in sorted(passages, key=lambda stored: stored.id):
        in_head = segments.terms_in(terms[stored.id].head, bits)
        in_body = segments.terms_in(terms[stored.id].body, bits)
        matches.append(PassageMatch(stored, in_head, in_body, similarity.get(stored.id, 0)))
    return matches


def _highlights(search: Search, ranked: Ranked, run: list[PassageMatch], text: str) -> list[Match]:
    matches = []
    if any(match.in_body for match in run):
        matches = term_matches(text, run[0].stored.language, search.terms.snippet_weights())
    spellings = search.page.entity_spellings
    if not matches and spellings and ENTITY in ranked.ranks:  # it may use another of its names
        mentions = mention_pattern(spellings).finditer(text)
        matches = [Match(*mention.span(), mention[0], 1) for mention in mentions]
    return matches
