"""The vector route. Its scores are closeness: 0 for unrelated texts and 1 for a typical answer, for any model."""

import math
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

from recall.errors import ModelError
from recall.index import model_choice
from recall.index.model_choice import Choice
from recall.models.calibration import Calibration
from recall.models.calibration import cosine as cosine_between
from recall.models.catalog import ModelName
from recall.models.runner import Runner
from recall.reporting import Notices
from recall.search.query import Query
from recall.search.retrievers.candidates import Candidate, Cutoff
from recall.search.weights import Tuning
from recall.store import vectors
from recall.store.index import ExtensionError, Index
from recall.store.selection import Selection, within
from recall.store.vectors import ENGLISH_ONLY, MAIN
from recall.text.languages import ENGLISH, UNSTEMMED


class QueryEmbedding(NamedTuple):
    """The question as the index's model reads it."""

    vector: list[float]
    calibration: Calibration
    language_fit: float  # how well the model reads the question's language, from 0 to 1
    model: ModelName
    english: "QueryEmbedding | None" = None  # as the English model reads it, for the passages that have its vectors too

    @property
    def reads_language(self) -> bool:
        return self.language_fit > 0.5

    def calibration_for(self, language: str) -> Calibration:
        return self.english.calibration if self.english and language == ENGLISH else self.calibration


def meaning_of(
    index: Index, choice: Choice, runner: Runner, query: Query, tuning: Tuning, notices: Notices
) -> QueryEmbedding | None:
    """None if there are no vectors to compare it with, or no model to be had."""
    model = model_choice.usable_model(choice)
    if not model or not model.calibration or not vectors.any_stored(index):
        return None
    try:
        index.load_vector_extension()
        vector = runner.embed(model.name, [query.subject], as_query=True)[0]
        if len(vector) != len(model.calibration.centre):
            raise ModelError("it is no longer the model that made the index; run `recall ingest --rebuild`")
    except (ModelError, ExtensionError) as error:
        model_choice.report_unavailable(model.name, error, notices)
        return None
    language_fit = _language_fit(model.calibration, query.likely_language, tuning)
    return QueryEmbedding(vector, model.calibration, language_fit, model.name, _in_english(index, runner, query))


def _in_english(index: Index, runner: Runner, query: Query) -> QueryEmbedding | None:
    if query.likely_language == ENGLISH and (calibration := model_choice.english_calibration(index)):
        with suppress(ModelError):  # the other model has a vector for every passage
            return QueryEmbedding(runner.embed("english", [query.subject], as_query=True)[0], calibration, 1, "english")
    return None


def _language_fit(calibration: Calibration, language: str, tuning: Tuning) -> float:
    if calibration.is_multilingual or language == ENGLISH:
        return 1
    return tuning.fit_in_other_scripts if language in UNSTEMMED else tuning.fit_in_latin_script


def rank_by_vectors(
    index: Index, embedding: QueryEmbedding, query: Query, selection: Selection, cutoff: Cutoff, tuning: Tuning
) -> list[Candidate]:
    # The passages of the time in question are looked at by themselves, or they might miss the cut before their boost.
    selections = [selection, within(index, selection, query.period)] if query.period else [selection]
    searches = [(embedding, each, MAIN) for each in selections]
    if embedding.english:
        searches = [(embedding, vectors.without_english(each), MAIN) for each in selections]
        searches += [(embedding.english, each, ENGLISH_ONLY) for each in selections]
    candidates = []
    for reading, among, space in searches:
        probe, length, offset = _without_common_component(reading, tuning)
        for found in vectors.nearest(index, probe, reading.calibration.centre, among, *cutoff, space):
            # A page that mentions everything has one close passage. The page about the subject is close throughout.
            cosine = found.cosine + tuning.whole_note_share * (found.mean_cosine - found.cosine)
            similarity = reading.calibration.similarity(cosine * length + offset)
            score = similarity + tuning.vector_period_boost * query.period_fit(found.moment)
            candidates.append(Candidate(score, found.moment, found.passage_id, found.note_id))
    return cutoff.best(candidates)


def _without_common_component(embedding: QueryEmbedding, tuning: Tuning) -> tuple[list[float], float, float]:
    """Chatty passages are near every question, so closeness to the mean of everyday texts counts against a passage.

    Returns the vector to compare with, and the factor and the offset that put its cosines on the model's own scale.
    """
    question, centre = _unit(embedding.vector), _unit(embedding.calibration.centre)
    probe = [own - tuning.everyday_penalty * common for own, common in zip(question, centre, strict=True)]
    return probe, math.hypot(*probe), tuning.everyday_penalty * cosine_between(question, centre)


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]


def similarities(index: Index, embedding: QueryEmbedding, passage_ids: Collection[int]) -> dict[int, float]:
    """For those of the passages that have a vector."""
    similarity: dict[int, float] = {}
    for reading, space in ((embedding, MAIN), (embedding.english, ENGLISH_ONLY)):
        if reading:
            cosines = vectors.cosines(index, reading.vector, passage_ids, space)
            similarity |= {passage: reading.calibration.similarity(cosine) for passage, cosine in cosines.items()}
    return similarity
