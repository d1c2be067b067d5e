"""Chooses what to show of a result: the window of its note that is likeliest to hold the answer."""

from collections.abc import Mapping
from typing import NamedTuple

from recall.notes.entities import mention_pattern
from recall.notes.excerpts import Match, term_matches
from recall.search.fusion import Result
from recall.search.plan import Plan
from recall.search.retrievers.candidates import ENTITY
from recall.search.retrievers.vector import QueryEmbedding, similarities
from recall.search.snippets import segments
from recall.search.snippets.features import Read, Wanted, peruse
from recall.search.snippets.segments import Part, Stretch, Weights
from recall.search.snippets.windows import Reading, Window, weighed, windows
from recall.search.weights import Appeal, Tuning
from recall.store import fulltext, notes
from recall.store.index import Index
from recall.store.notes import StoredPassage
from recall.text.sentences import Sentence

_MAX_PASSAGES = 60  # of a longer note, only what the routes offered is looked at, with its neighbours


class Shown(NamedTuple):
    result: Result
    windows: list[Window]  # the best first


def show(
    index: Index,
    result: Result,
    logits: Mapping[int, float],
    plan: Plan,
    embedding: QueryEmbedding | None,
    spellings: list[str],
    passages_read: int,
    tuning: Tuning,
) -> Shown:
    terms = plan.terms.shown()
    bits = segments.term_bits(terms)
    parts = _parts(index, _passages(index, result, logits, plan), bits, embedding)
    weights = [term.weight * term.idf for term in terms]
    everywhere = Weights(weights)
    telling = segments.rarity_weights(weights, [part.in_head | part.in_body for part in parts])
    newest = max(part.stored.moment for part in parts)
    unmatched = 1 - max(everywhere.of(part.in_head | part.in_body) for part in parts)
    wanted = Wanted(plan.query, bits, [term.weight for term in terms], everywhere, telling, unmatched, newest)

    chosen = segments.by_promise(parts, everywhere, telling, plan, tuning)[:passages_read]
    names = spellings if ENTITY in result.ranks else []
    read = peruse([(each, _matches(each, plan, names)) for each in segments.stretches(parts, chosen)], wanted)
    found = [window for reading in weighed(read, tuning) for window in windows(reading, tuning)]
    return Shown(result, sorted(found, key=lambda window: -window.appeal) or [_of_an_empty_note(parts[0])])


def _of_an_empty_note(part: Part) -> Window:
    nothing = Read(Sentence(0, 0, 0), part, False, Appeal())
    return Window(0, Reading(Stretch("", part.stored.passage.line, [(0, part)]), [], [nothing], [0]), 0, 0)


def _passages(index: Index, result: Result, logits: Mapping[int, float], plan: Plan) -> list[StoredPassage]:
    """Those that the result may be shown at, in the note's order."""
    if judged := [passage for passage in result.offers if passage in logits]:
        return list(notes.passages(index, [max(judged, key=logits.__getitem__)]).values())
    if not result.offers:  # a successor that did not match by itself
        note_date = notes.passages_of(index, result.note_id, plan.allowed, _MAX_PASSAGES)
        return note_date or [notes.leading_passage(index, result.note_id, plan.allowed)]
    if result.is_pinned:
        return list(notes.passages(index, result.offers).values())
    if notes.passage_count(index, [result.note_id]) <= _MAX_PASSAGES:
        return notes.passages_of(index, result.note_id, plan.selection)
    around = {passage + step for passage in result.offers for step in (-1, 0, 1)}
    return notes.passages_among(index, result.note_id, plan.selection, around)


def _parts(
    index: Index, passages: list[StoredPassage], bits: Mapping[str, int], embedding: QueryEmbedding | None
) -> list[Part]:
    ids = [stored.id for stored in passages]
    similarity = similarities(index, embedding, ids) if embedding and embedding.reads_language and len(ids) > 1 else {}
    terms = {found.id: found for found in fulltext.terms_of(index, ids)}
    parts = []
    for stored in sorted(passages, key=lambda stored: stored.id):
        in_head, in_body = (
            segments.held(analyzed, bits) for analyzed in (terms[stored.id].head, terms[stored.id].body)
        )
        parts.append(Part(stored, in_head, in_body, similarity.get(stored.id, 0)))
    return parts


def _matches(stretch: Stretch, plan: Plan, spellings: list[str]) -> list[Match]:
    text = stretch.text
    matches = []
    if any(part.in_body for _, part in stretch.parts):
        matches = term_matches(text, stretch.parts[0][1].stored.language, plan.terms.snippet_weights())
    if not matches and spellings:  # it may go by another of its names
        matches = [Match(*mention.span(), mention[0], 1) for mention in mention_pattern(spellings).finditer(text)]
    return matches
