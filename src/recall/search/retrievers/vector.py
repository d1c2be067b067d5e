"""Vector retrieval. Its similarity is 0 for unrelated texts and 1 for a typical answer."""

from collections.abc import Collection
from contextlib import suppress

from recall.errors import ModelError
from recall.index import model_choice
from recall.search.retrievers.keyword import passages_of_the_period
from recall.search.state import VECTOR, Candidate, Cutoff, QueryEmbedding, Search
from recall.store import vectors
from recall.store.index import ExtensionError, Index
from recall.store.selection import Selection, within
from recall.store.vectors import ENGLISH_ONLY, MAIN
from recall.text.languages import ENGLISH


def embed_query(search: Search) -> None:
    """Embed the question, if there are vectors to compare it with and a model to be had."""
    if search.options.mode == "keyword" or not _has_subject(search):
        return
    model = model_choice.usable_model(search.model_choice)
    if not model or not model.calibration or not vectors.any_stored(search.index):
        return
    try:
        search.index.load_vector_extension()
        (vector,) = search.models.embed(model.name, [search.query.subject], as_query=True)
        if len(vector) != len(model.calibration.centre):
            raise ModelError(
                "it is no longer the model that made the index; run `recall ingest --rebuild`"
            )
    except (ModelError, ExtensionError) as error:
        model_choice.report_unavailable(model.name, error, search.notices)
        return
    is_read = model.calibration.is_multilingual or search.query.likely_language == ENGLISH
    english = _english_embedding(search)
    search.embedding = QueryEmbedding(vector, model.calibration, is_read, model.name, english)


def _has_subject(search: Search) -> bool:
    """Tell whether the query is more than punctuation, or than a time that has notes."""
    if passages_of_the_period(search, Cutoff(1, per_note=False)):
        return False
    return bool(search.terms.all) or not search.query.text.isascii()


def _english_embedding(search: Search) -> QueryEmbedding | None:
    calibration = model_choice.english_calibration(search.index)
    if calibration and search.query.likely_language == ENGLISH:
        with suppress(ModelError):  # the other model has a vector for every passage
            (vector,) = search.models.embed("english", [search.query.subject], as_query=True)
            return QueryEmbedding(vector, calibration, True, "english")
    return None


def retrieve(search: Search) -> None:
    """Rank by similarity to the question."""
    embedding, page = search.embedding, search.page
    if not embedding:
        return
    selections = [search.selection]
    if search.query.period:  # or its passages might miss the cut before their boost
        selections.append(within(search.index, search.selection, search.query.period))
    candidates = []
    for selection in selections:
        if embedding.english:
            candidates += _nearest(search, embedding, vectors.without_english(selection), MAIN)
            candidates += _nearest(search, embedding.english, selection, ENGLISH_ONLY)
        else:
            candidates += _nearest(search, embedding, selection, MAIN)
    page.rankings[VECTOR] = page.cutoff.best(candidates)


def _nearest(
    search: Search, embedding: QueryEmbedding, selection: Selection, space: str
) -> list[Candidate]:
    calibration, page = embedding.calibration, search.page
    neighbours = vectors.nearest(
        search.index, embedding.vector, calibration.centre, selection, *page.cutoff, space
    )
    candidates = []
    for found in neighbours:
        page.note_similarity.setdefault(found.note_id, calibration.similarity(found.mean_cosine))
        score = calibration.similarity(found.cosine) * search.query.period_boost(found.moment)
        candidates.append(Candidate(score, found.moment, found.passage_id, found.note_id))
    return candidates


def similarities(
    index: Index, embedding: QueryEmbedding, passage_ids: Collection[int]
) -> dict[int, float]:
    """For those of the passages that have a vector."""
    similarity: dict[int, float] = {}
    for reading, space in ((embedding, MAIN), (embedding.english, ENGLISH_ONLY)):
        if reading:
            cosines = vectors.cosines(index, reading.vector, passage_ids, space)
            similarity |= {
                passage: reading.calibration.similarity(cosine)
                for passage, cosine in cosines.items()
            }
    return similarity
