"""Fused results become hits: each gets its best passage, a score and a citation."""

from collections import defaultdict

from recall.analysis.languages import UNSTEMMED
from recall.analysis.markup import says_nothing
from recall.analysis.snippets import Match, term_matches
from recall.analysis.words import fold
from recall.corpus.context import Context
from recall.corpus.decay import ALIVE
from recall.graph import entities
from recall.records import Hit, Passage
from recall.search.options import Options
from recall.search.query.terms import Terms
from recall.search.ranking import confidence
from recall.search.ranking.fusion import ENTITY, FULLTEXT, RERANK, VECTOR, Fused, in_order, temper
from recall.search.routes.entity import EntityRoute
from recall.search.routes.keyword import KeywordRoute
from recall.search.routes.vector import VectorRoute
from recall.store import notes
from recall.store.notes import StoredPassage
from recall.store.selection import Selection

_LEAST_EXAMINED = 20  # so that a short list is the start of a longer one
_RUNNERS_UP = 5
_DIMMED = 0.9


class HitMaker:
    def __init__(
        self,
        context: Context,
        options: Options,
        terms: Terms,
        keyword: KeywordRoute,
        vector: VectorRoute | None,
        entity: EntityRoute | None,
    ) -> None:
        self.context, self.options, self.terms = context, options, terms
        self.keyword, self.vector, self.entity = keyword, vector, entity
        self.stored: dict[int, StoredPassage] = {}
        self.confidences: dict[Fused, float] = {}

    def with_best_passages(self, results: list[Fused], selection: Selection, spare: int) -> list[Fused]:
        """The leading results, each at the passage that its routes together favour."""
        count = max(self.options.top + 5, _LEAST_EXAMINED) + spare
        # The first by keywords is the newest of its equals, and may yet be levelled up to them.
        results = results[:count] + [result for result in results[count:] if result.ranks.get(FULLTEXT) == 1]
        offers = self._offers(results, selection)
        closeness = self.vector.closeness(self.stored) if self.vector and self.vector.literacy > 0.5 else {}
        appeal, confidences, if_corrected = {}, {}, {}
        for id_, (head, body) in self.keyword.terms_in(self.stored).items():
            coverage, own_coverage = self.terms.coverage(head | body), self.terms.coverage(body)
            confidences[id_] = self._confidence(id_, coverage, closeness.get(id_))
            meant = self.terms.coverage(self.terms.as_typed(head | body)) if self.terms.corrected else coverage
            if_corrected[id_] = self._confidence(id_, meant, closeness.get(id_))
            appeal[id_] = coverage + closeness.get(id_, 0) + self._appeal(id_, coverage, own_coverage)
        for result, offered in offers.items():
            # A near tie goes to a log's newest entry, which may overrule the others, and else to the top of the note.
            prose = (self.stored[id_] for id_ in offered if not _is_bare(self.stored[id_].passage))
            if favourite := max(prose, key=lambda stored: (stored.moment, -stored.id), default=None):
                appeal[favourite.id] += 0.15
            result.passage_id = max(offered, key=appeal.__getitem__)
            result.moment = self.stored[result.passage_id].moment
            self.confidences[result] = max(map(confidences.__getitem__, offered))
        temper({result: max(map(if_corrected.__getitem__, offered)) for result, offered in offers.items()})
        self._level_repeats(results)
        return in_order(results)

    def _offers(self, results: list[Fused], selection: Selection) -> dict[Fused, list[int]]:
        """Each route's choice; for a note also its next best keyword matches, and its top if those are bare."""
        offers = {result: [each.passage_id for each in result.candidates.values()] for result in results}
        whole_notes = results if self.options.dedupe else []
        for result in whole_notes:
            offers[result] += self.keyword.best_of(result.note_id, _RUNNERS_UP)
        self.stored = notes.passages(self.context.index, {id_ for offered in offers.values() for id_ in offered})
        for result in whole_notes:
            if all(_is_bare(self.stored[id_].passage) for id_ in offers[result]):
                leading = notes.leading_passage(self.context.index, result.note_id, selection)
                self.stored[leading.id] = leading
                offers[result].append(leading.id)
        return offers

    def _appeal(self, passage_id: int, coverage: float, own_coverage: float) -> float:
        """Every passage of a note matches its title. The one to show says something itself."""
        passage, query = self.stored[passage_id].passage, self.keyword.query
        bareness = 1.2 * says_nothing(passage.text)
        if passage.is_properties and not own_coverage:
            bareness = 0.7 if coverage else 0.4
        is_asked_for = fold(passage.section.rpartition(" > ")[2]) in fold(query.text).split()  # "Why", a stop word
        in_period = query.period_fit(self.stored[passage_id].moment)
        return 0.3 * own_coverage + is_asked_for + 0.5 * in_period - bareness

    def _confidence(self, passage: int, coverage: float, closeness: float | None) -> float:
        if self.terms.is_only_time and (fit := self.keyword.query.period_fit(self.stored[passage].moment)):
            return confidence.by_words(0.9 * fit)
        if closeness is None or not self.vector:
            return confidence.by_words(coverage)
        is_unspaced = self.stored[passage].language in UNSTEMMED and self.vector.query.likely_language in UNSTEMMED
        model, passages = self.vector.calibration, self.context.totals.passages
        return confidence.by_words_and_meaning(coverage, closeness, model, passages, is_unspaced)

    def _level_repeats(self, results: list[Fused]) -> None:
        """The same words in two notes are equals, although their titles set their vectors a little apart."""
        leaders: dict[tuple[str, float], Fused] = {}
        for result in results:
            if FULLTEXT in result.candidates and result.note_id not in self.context.lifecycle.faded:
                key = (self.stored[result.passage_id].passage.text, result.candidates[FULLTEXT].score)
                result.shares = dict(leaders.setdefault(key, result).shares)

    def hits(self, results: list[Fused], stand_ins: dict[int, int], allowed: Selection) -> list[Hit]:
        faded = self.context.lifecycle.faded
        dimmed = [
            self.confidences[result] * (1 if faded.get(result.note_id, ALIVE) == ALIVE else _DIMMED)
            for result in results
        ]
        scores = confidence.scores(dimmed, [result.value for result in results])
        shown: dict[int, tuple[Fused, float, StoredPassage]] = {}
        replaces: dict[int, dict[int, None]] = defaultdict(dict)
        for result, score in zip(results, scores, strict=True):
            if len(shown) == self.options.top or round(score, 3) < self.options.min_score:
                break
            stored = self.stored[result.passage_id]
            if successor := stand_ins.get(result.note_id):
                replaces[successor][result.note_id] = None
                found = next((self.stored[other.passage_id] for other in results if other.note_id == successor), None)
                stored = found or notes.leading_passage(self.context.index, successor, allowed)
            shown.setdefault(stored.note_id if self.options.dedupe else stored.id, (result, score, stored))
        return [self._hit(*each, list(replaces[each[2].note_id])) for each in shown.values()]

    def _hit(self, result: Fused, score: float, stored: StoredPassage, replaces: list[int]) -> Hit:
        routes = [FULLTEXT, VECTOR, ENTITY, *([RERANK] if self.options.rerank else [])]
        matches = term_matches(stored.passage.text, stored.language, self.terms.snippet_weights())
        if not matches and self.entity and ENTITY in result.ranks:  # it may go by another of its names
            found = entities.mention_pattern(self.entity.spellings).finditer(stored.passage.text)
            matches = [Match(*match.span(), match[0], 1) for match in found]
        score = round(score, 3)
        return Hit(
            **self.context.cite(stored.note_id, stored.passage, matches, replaces),
            score=score,
            weak=score < self.options.low_score_threshold,
            score_breakdown={route: round(score * result.shares.get(route, 0) / result.value, 4) for route in routes},
            ranks={route: result.ranks.get(route) for route in routes},
        )


def _is_bare(passage: Passage) -> bool:
    return passage.is_properties or says_nothing(passage.text)
