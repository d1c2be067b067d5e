"""The vector route. Its scores are closeness: 0 for unrelated texts and 1 for a typical answer, for any model."""

from collections.abc import Iterable

from recall.analysis.languages import ENGLISH, UNSTEMMED
from recall.corpus.context import Context
from recall.models.calibration import Calibration
from recall.search.query.parse import Query
from recall.search.routes.candidates import Candidate, Reach
from recall.store import vectors
from recall.store.selection import Selection, within

_PERIOD_BOOST = 0.25


class VectorRoute:
    def __init__(self, context: Context, query: Query, vector: list[float], calibration: Calibration) -> None:
        self._index, self.query, self._vector, self.calibration = context.index, query, vector, calibration
        is_read = calibration.is_multilingual or query.likely_language == ENGLISH
        self.literacy = 1 if is_read else 0.02 if query.likely_language in UNSTEMMED else 0.15

    def rank(self, selection: Selection, reach: Reach) -> list[Candidate]:
        selections = [selection, *([within(self._index, selection, self.query.period)] if self.query.period else [])]
        return reach.best(
            Candidate(
                self.calibration.closeness(cosine) + _PERIOD_BOOST * self.query.period_fit(moment),
                moment,
                passage,
                note,
            )
            for each in selections
            for passage, note, moment, cosine in vectors.nearest(
                self._index, self._vector, self.calibration.centre, each, *reach
            )
        )

    def closeness(self, passage_ids: Iterable[int]) -> dict[int, float]:
        """For those of the passages that have a vector."""
        cosines = vectors.cosines(self._index, self._vector, passage_ids)
        return {passage: self.calibration.closeness(cosine) for passage, cosine in cosines.items()}
