"""The vector route. Its scores are closeness: 0 for unrelated texts and 1 for a typical answer, for any model."""

from collections.abc import Iterable
from typing import NamedTuple

from recall.analysis.languages import ENGLISH, UNSTEMMED
from recall.corpus import model_choice
from recall.corpus.model_choice import Choice
from recall.errors import ModelError
from recall.models.calibration import Calibration
from recall.models.runner import Runner
from recall.reporting import Notices
from recall.search.query.parse import Query
from recall.search.routes.candidates import Candidate, Reach
from recall.search.tuning import Tuning
from recall.store import vectors
from recall.store.index import ExtensionError, Index
from recall.store.selection import Selection, within


class Meaning(NamedTuple):
    """The question as the index's model reads it."""

    vector: list[float]
    calibration: Calibration
    literacy: float  # how well the model reads the question's language, from 0 to 1


def meaning_of(
    index: Index, choice: Choice, runner: Runner, query: Query, tuning: Tuning, notices: Notices
) -> Meaning | None:
    """None if there are no vectors to compare it with, or no model to be had."""
    model = model_choice.usable_model(choice)
    if not model or not model.calibration or not vectors.any_stored(index):
        return None
    try:
        index.load_vector_extension()
        vector = runner.embed(model.name, [query.text], as_query=True)[0]
        if len(vector) != len(model.calibration.centre):
            raise ModelError("it is no longer the model that made the index; run `recall ingest --rebuild`")
    except (ModelError, ExtensionError) as error:
        model_choice.report_unavailable(model.name, error, notices)
        return None
    return Meaning(vector, model.calibration, _literacy(model.calibration, query.likely_language, tuning))


def _literacy(calibration: Calibration, language: str, tuning: Tuning) -> float:
    if calibration.is_multilingual or language == ENGLISH:
        return 1
    return tuning.literacy_in_other_scripts if language in UNSTEMMED else tuning.literacy_in_latin_script


def rank_by_meaning(
    index: Index, meaning: Meaning, query: Query, selection: Selection, reach: Reach, tuning: Tuning
) -> list[Candidate]:
    # The passages of the time in question are looked at by themselves, or they might miss the cut before their boost.
    selections = [selection, within(index, selection, query.period)] if query.period else [selection]
    candidates = []
    for each in selections:
        for found in vectors.nearest(index, meaning.vector, meaning.calibration.centre, each, *reach):
            boost = tuning.vector_period_boost * query.period_fit(found.moment)
            score = meaning.calibration.closeness(found.cosine) + boost
            candidates.append(Candidate(score, found.moment, found.passage_id, found.note_id))
    return reach.best(candidates)


def closeness_of(index: Index, meaning: Meaning, passage_ids: Iterable[int]) -> dict[int, float]:
    """For those of the passages that have a vector."""
    cosines = vectors.cosines(index, meaning.vector, passage_ids)
    return {passage: meaning.calibration.closeness(cosine) for passage, cosine in cosines.items()}
