"""The notes nearest to a note: by its vectors, by its links, and by its rarest words."""

from collections import Counter, defaultdict

from recall.index import model_choice
from recall.notes.resolve import linked_notes, linking_notes, required_note
from recall.notes.view import View
from recall.results import Hit
from recall.search.formulas import idf
from recall.search.parameters import PARTIAL, WEAK_BELOW
from recall.search.state import ENTITY, FULLTEXT, VECTOR
from recall.store import fulltext, notes, vectors
from recall.store.index import Index
from recall.store.selection import EVERY_PASSAGE, Selection, selected_notes

_LINK = 0.35  # the score that a note's only link gives
_DEPTH = 100
_PASSAGES_READ = 20
_TERMS_COUNTED = 80
_TERMS_USED = 12
_COUNTED_EXACTLY = 2000


def related(view: View, reference: str, top: int) -> list[Hit]:
    """List the notes nearest to one, the nearest first."""
    note = required_note(view.corpus, reference)
    by_vectors = _by_vectors(view, note, max(_DEPTH, 2 * top) + len(view.visibility.hidden))
    scores = {
        FULLTEXT: {} if by_vectors else _by_words(view.index, note, view.selection),
        VECTOR: by_vectors,
        ENTITY: _by_links(view.index, note, view.selection),
    }
    values: dict[int, float] = defaultdict(float)
    for by_note in scores.values():
        for other, score in by_note.items():
            if other != note and not view.is_hidden(other):
                values[other] += score
    others = [other for other in values if values[other] > 0]
    ranks = {}
    for name, by_note in scores.items():
        ranked = sorted(filter(by_note.__contains__, others), key=by_note.__getitem__, reverse=True)
        ranks[name] = {other: rank for rank, other in enumerate(ranked, 1)}

    hits = []
    for other in sorted(others, key=lambda each: (-values[each], each))[:top]:
        score = round(min(values[other], 1), 3)
        shares = {name: scores[name].get(other, 0) / values[other] for name in scores}
        hit = Hit(
            **vars(view.excerpt(other, view.leading_passage(other))),
            score=score,
            weak=score < WEAK_BELOW,
            score_breakdown={name: round(score * share, 4) for name, share in shares.items()},
            ranks={name: ranks[name].get(other) for name in scores},
        )
        hits.append(hit)
    return hits


def _by_vectors(view: View, note: int, depth: int) -> dict[int, float]:
    """The stored vectors suffice, so no model is loaded."""
    index, selection = view.index, view.selection
    model = model_choice.usable_model(model_choice.read_choice(view.corpus))
    mean = vectors.mean_vector(index, note)
    if not model or not model.calibration or not mean:
        return {}
    scores = {}
    for found in vectors.nearest(
        index, mean, model.calibration.centre, selection, depth, per_note=True
    ):
        similarity = model.calibration.similarity((found.cosine + found.mean_cosine) / 2)
        scores[found.note_id] = max(similarity * PARTIAL, 0)
    return scores


def _by_links(index: Index, note: int, selection: Selection) -> dict[int, float]:
    """A link among many says less."""
    scores: dict[int, float] = defaultdict(float)
    for linked in (linked_notes(index, note), set(linking_notes(index, note))):
        for other in selected_notes(index, selection, linked):
            scores[other] += _LINK / len(linked) ** 0.25
    return scores


def _by_words(index: Index, note: int, selection: Selection) -> dict[int, float]:
    """The share of the note's rarest terms that another holds."""
    own = [stored.id for stored in notes.passages_of(index, note, EVERY_PASSAGE, _PASSAGES_READ)]
    counts = Counter(
        term
        for found in fulltext.terms_of(index, own)
        for term in f"{found.head} {found.body}".split()
    )
    total = index.totals().passages
    weights = {}
    for term, count in counts.most_common(_TERMS_COUNTED):
        holders = fulltext.frequency(index, [term], _COUNTED_EXACTLY)
        if 1 < holders <= max(total // 3, 3) and len(term) > 2 - (not term.isascii()):
            weights[term] = count**0.5 * idf(holders, total)
    rarest = sorted(weights, key=lambda term: -weights[term])[:_TERMS_USED]
    scores: dict[int, float] = defaultdict(float)
    for term in rarest:
        for other in {posting[1] for posting in fulltext.postings(index, [term], selection)}:
            scores[other] += PARTIAL * weights[term] / sum(map(weights.__getitem__, rarest))
    return scores
