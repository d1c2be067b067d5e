"""The notes nearest to a note: by its vectors, by its links, and by its telling words."""

from collections import Counter, defaultdict

from recall.config import Config
from recall.index import model_choice
from recall.notes.excerpts import excerpt_fields, snippet_of
from recall.notes.resolve import linked_notes, linking_notes, required_note
from recall.notes.visibility import Visibility
from recall.results import Hit
from recall.search.formulas import idf
from recall.search.options import WEAK_BELOW
from recall.search.retrievers.candidates import ENTITY, FULLTEXT, VECTOR
from recall.search.weights import TUNING
from recall.store import fulltext, notes, vectors
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, Selection, selected_notes

_DEPTH = 100
_PASSAGES_READ = 20
_TERMS_COUNTED = 80
_TERMS_USED = 12
_COUNTED_EXACTLY = 2000


def related(
    index: Index, config: Config, reference: str, selection: Selection, visibility: Visibility, top: int
) -> list[Hit]:
    note = required_note(index, config, reference)
    depth = max(_DEPTH, 2 * top) + len(visibility.hidden)
    by_vectors = _by_vectors(index, config, note, selection, depth)
    routes = {
        FULLTEXT: {} if by_vectors else _by_words(index, note, selection),
        VECTOR: by_vectors,
        ENTITY: _by_links(index, note, selection),
    }
    values: dict[int, float] = defaultdict(float)
    for scores in routes.values():
        for other, score in scores.items():
            values[other] += score
    others = [other for other in values if other != note and other not in visibility.hidden and values[other] > 0]
    ranks = {
        route: sorted((each for each in others if each in scores), key=lambda each: -scores[each])
        for route, scores in routes.items()
    }
    hits = []
    for other in sorted(others, key=lambda each: (-values[each], each))[:top]:
        passage = notes.leading_passage(index, other, selection).passage
        score = round(min(values[other], 1), 3)
        hit = Hit(
            **excerpt_fields(index, visibility, other, passage, snippet_of(passage, [])),
            score=score,
            weak=score < WEAK_BELOW,
            score_breakdown={
                route: round(score * scores.get(other, 0) / values[other], 4) for route, scores in routes.items()
            },
            ranks={route: ranked.index(other) + 1 if other in ranked else None for route, ranked in ranks.items()},
        )
        hits.append(hit)
    return hits


def _by_vectors(index: Index, config: Config, note: int, selection: Selection, depth: int) -> dict[int, float]:
    """The stored vectors suffice, so no model is loaded."""
    model = model_choice.usable_model(model_choice.read_choice(index, config))
    mean = vectors.mean_vector(index, note)
    if not model or not model.calibration or not mean:
        return {}
    scores = {}
    for found in vectors.nearest(index, mean, model.calibration.centre, selection, depth, per_note=True):
        similarity = model.calibration.similarity((found.cosine + found.mean_cosine) / 2)
        scores[found.note_id] = max(similarity * TUNING.related_similarity, 0)
    return scores


def _by_links(index: Index, note: int, selection: Selection) -> dict[int, float]:
    """A link among many says less."""
    scores: dict[int, float] = defaultdict(float)
    for linked in (linked_notes(index, note), set(linking_notes(index, note))):
        for other in selected_notes(index, selection, linked):
            scores[other] += TUNING.related_link / len(linked) ** 0.25
    return scores


def _by_words(index: Index, note: int, selection: Selection) -> dict[int, float]:
    """The share of the note's most telling terms that another holds."""
    own = [stored.id for stored in notes.passages_of(index, note, EVERY_PASSAGE, _PASSAGES_READ)]
    counts = Counter(term for found in fulltext.terms_of(index, own) for term in f"{found.head} {found.body}".split())
    total = index.totals().passages
    weights = {}
    for term, count in counts.most_common(_TERMS_COUNTED):
        holders = fulltext.frequency(index, [term], _COUNTED_EXACTLY)
        if 1 < holders <= max(total // 3, 3) and len(term) > 2 - (not term.isascii()):
            weights[term] = count**0.5 * idf(holders, total)
    telling = sorted(weights, key=lambda term: -weights[term])[:_TERMS_USED]
    scores: dict[int, float] = defaultdict(float)
    for term in telling:
        for other in {posting[1] for posting in fulltext.postings(index, [term], selection)}:
            scores[other] += TUNING.related_similarity * weights[term] / sum(map(weights.__getitem__, telling))
    return scores
