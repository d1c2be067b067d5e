"""The vector route. Its scores are closeness: 0 for unrelated texts and 1 for a typical answer, for any model."""

from collections.abc import Iterable

from recall.memory.context import Context
from recall.models.calibration import Calibration
from recall.search.candidates import Candidate, Reach
from recall.search.query import Query
from recall.store import vectors
from recall.store.selection import Selection, within
from recall.text.languages import ENGLISH, UNSTEMMED

PERIOD_BOOST = 0.25


class VectorRoute:
    def __init__(self, context: Context, query: Query, vector: list[float], calibration: Calibration) -> None:
        self._index, self._query, self._vector, self._calibration = context.index, query, vector, calibration
        # A query too short to tell is probably in the language of the notes.
        language = query.language or next(iter(context.totals.languages), ENGLISH)
        if language in UNSTEMMED and not query.language:
            language = ENGLISH
        self.literacy = (
            1 if calibration.is_multilingual or language == ENGLISH else 0.05 if language in UNSTEMMED else 0.3
        )

    def rank(self, selection: Selection, reach: Reach) -> list[Candidate]:
        selections = [selection, *([within(self._index, selection, self._query.period)] if self._query.period else [])]
        return reach.best(
            Candidate(
                self._calibration.closeness(cosine) + PERIOD_BOOST * self._query.period_fit(moment),
                moment,
                passage,
                note,
            )
            for each in selections
            for passage, note, moment, cosine in vectors.nearest(
                self._index, self._vector, self._calibration.centre, each, *reach
            )
        )

    def closeness(self, passage_ids: Iterable[int]) -> dict[int, float]:
        """For those of the passages that have a vector."""
        cosines = vectors.cosines(self._index, self._vector, passage_ids)
        return {passage: self._calibration.closeness(cosine) for passage, cosine in cosines.items()}
