"""One search, from the question to its hits."""

from collections.abc import Callable

from recall.corpus.context import Context
from recall.corpus.decay import ALIVE
from recall.models.runner import Runner
from recall.records import Hit, Results
from recall.search.hits import HitMaker
from recall.search.options import Options, requery_hint
from recall.search.query import constraints
from recall.search.query.parse import Query, parse_query
from recall.search.query.terms import Terms
from recall.search.ranking.fusion import ENTITY, FULLTEXT, VECTOR, Fused, Signals, fuse, in_order, route_weights
from recall.search.routes import period
from recall.search.routes.candidates import Candidate, Reach
from recall.search.routes.entity import EntityRoute
from recall.search.routes.keyword import KeywordRoute
from recall.search.routes.vector import VectorRoute
from recall.store import notes
from recall.store.selection import Selection, selected_notes

_DEPTH = 100
_DIMMED = 0.85
_CLOSE_ENOUGH_TO_MENTION = 0.6


class Search:
    def __init__(
        self,
        context: Context,
        text: str,
        options: Options,
        runner: Runner,
        vector_route: Callable[[Query], VectorRoute | None],
    ) -> None:
        self.context, self.options, self.runner = context, options, runner
        self.query = parse_query(text, context.today, context.config.date_order, context.languages[0])
        self.allowed = constraints.without_exclusions(context, self.query)
        self.selection = constraints.with_phrases(context, self.query, self.allowed)
        self.terms = Terms(context, self.query)
        self.keyword = KeywordRoute(context, self.query, self.terms, self.selection)
        # Hidden notes are ranked too, to be counted and replaced, so the routes reach past all of them.
        hidden = context.lifecycle.hidden
        spare = len(hidden) if options.dedupe else notes.passage_count(context.index, hidden)
        self.reach = Reach(max(_DEPTH, options.top * 2) + spare, options.dedupe)
        is_listing = self.terms.is_only_time and options.mode != "vector"
        self.timely = period.of_the_time(context, self.query, self.selection, self.reach) if is_listing else []
        has_subject = (bool(self.terms.all) or not text.isascii()) and not self.timely
        self.vector = vector_route(self.query) if options.mode != "keyword" and has_subject else None
        self.entity = EntityRoute(context, self.query) if options.mode == "hybrid" and has_subject else None

    def run(self) -> Results[Hit]:
        context, options = self.context, self.options
        rankings = self._rank(self.selection)
        stand_ins = self._stand_ins(rankings)
        hidden = context.lifecycle.hidden.keys() - stand_ins.keys()
        results = self._fuse(
            {route: [c for c in found if c.note_id not in hidden] for route, found in rankings.items()}
        )
        maker = HitMaker(context, options, self.terms, self.keyword, self.vector, self.entity)
        results = maker.with_best_passages(results, self.selection, spare=len(stand_ins))
        if options.rerank:
            from recall.search.ranking.rerank import rerank

            results = rerank(context, self.runner, self.query, results)
        hits = maker.hits(results, stand_ins, self.allowed)
        if self.terms.corrected and FULLTEXT in rankings:
            context.notices.append(self.terms.corrected)
        answer = context.results(hits, self._would_have_ranked(rankings))
        answer.notices += requery_hint(context, options, answer, self.terms.unknown)
        return answer

    def _rank(self, selection: Selection) -> dict[str, list[Candidate]]:
        rankings = {}
        if self.options.mode != "vector" or not self.vector:  # with no vectors to be had, keywords answer
            by_words = self.keyword.rank(self.reach)
            rankings[FULLTEXT] = period.ahead_of(self.timely, by_words, self.reach) if self.timely else by_words
        if self.vector:
            rankings[VECTOR] = self.vector.rank(selection, self.reach)
        if self.entity:
            best_of_note = {candidate.note_id: candidate for candidate in reversed(rankings[FULLTEXT])}
            rankings[ENTITY] = self.entity.rank(selection, self.reach, best_of_note)
        return rankings

    def _fuse(self, rankings: dict[str, list[Candidate]]) -> list[Fused]:
        by_keyword = [candidate.passage_id for candidate in rankings.get(FULLTEXT, [])]
        best_terms = {term for head, body in self.keyword.terms_in(by_keyword[:1]).values() for term in head | body}
        nearest = notes.passages(self.context.index, [each.passage_id for each in rankings.get(VECTOR, [])[:1]])
        signals = Signals(
            coverage=self.terms.coverage(self.terms.as_typed(best_terms)),
            identifiers=self.terms.identifier_coverage(best_terms),
            is_foreign=any(stored.language != self.query.likely_language for stored in nearest.values()),
            literacy=self.vector.literacy if self.vector else 0,
            entity_share=self.terms.coverage(self.entity.named_terms()) if self.entity else 0,
        )
        weights = route_weights(rankings, signals, self.context.config.weights)
        unembedded = set(by_keyword) - self.vector.closeness(by_keyword).keys() if self.vector else set()
        results = fuse(rankings, weights, self.reach, unembedded)
        for result in results:
            if self.context.lifecycle.faded.get(result.note_id, ALIVE) != ALIVE:
                result.scale(_DIMMED)
        return in_order(results)

    def _stand_ins(self, rankings: dict[str, list[Candidate]]) -> dict[int, int]:
        """The hidden notes that have a successor to show. It, too, must pass the filters."""
        lifecycle = self.context.lifecycle
        ranked = {candidate.note_id for found in rankings.values() for candidate in found}
        successors = {note: new for note in ranked & lifecycle.hidden.keys() if (new := lifecycle.stand_in(note))}
        passing = selected_notes(self.context.index, self.allowed, successors.values()) if successors else set()
        return {note: new for note, new in successors.items() if new in passing}

    def _would_have_ranked(self, rankings: dict[str, list[Candidate]]) -> list[int]:
        """Every note is somebody's nearest neighbour, so a vector hit counts only if it is close."""
        hidden = self.context.lifecycle.hidden
        if not any(candidate.note_id in hidden for found in rankings.values() for candidate in found):
            return []
        return [
            result.note_id
            for result in self._fuse(rankings)[: self.options.top]
            if result.ranks.keys() != {VECTOR} or result.candidates[VECTOR].score >= _CLOSE_ENOUGH_TO_MENTION
        ]
