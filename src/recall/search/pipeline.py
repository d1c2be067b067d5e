"""One search: plan the query, run the routes, fuse, weigh, rerank, replace what is superseded, show and cite."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from recall.analysis.dates import today
from recall.config import Config
from recall.corpus import model_choice
from recall.corpus.standing import Standing
from recall.models.catalog import label
from recall.models.runner import Runner
from recall.records import Criteria, Hit
from recall.reporting import Notices
from recall.search import hints
from recall.search.citing import cite
from recall.search.options import Options
from recall.search.query.plan import Plan, plan_query
from recall.search.query.telling import is_real_word, with_telling_words
from recall.search.ranking import chronology, copies, evidence, fusion, rerank, succession, weighing
from recall.search.ranking.rounds import next_results, rounds
from recall.search.routes.candidates import FULLTEXT
from recall.search.routes.retrieve import has_subject, reach_past_hidden, retrieve, signals_of
from recall.search.routes.vector import Meaning, meaning_of
from recall.search.showing import Shown, show
from recall.search.tuning import TUNING, Tuning
from recall.store import notes
from recall.store.index import Index
from recall.store.notes import StoredPassage

CrossEncoder = Callable[[list[StoredPassage]], dict[int, float]]


class Found(NamedTuple):
    hit: Hit
    shown: Shown


def search(
    index: Index,
    text: str,
    criteria: Criteria,
    standing: Standing,
    options: Options,
    config: Config,
    runner: Runner,
    notices: Notices,
    tuning: Tuning = TUNING,
) -> list[Found]:
    choice = model_choice.read_choice(index, config)
    model = model_choice.usable_model(choice) if options.mode != "keyword" else None
    is_word = partial(is_real_word, model=model.name if model and model.calibration else None, runner=runner)
    plan = plan_query(index, text, criteria, config, today(), is_word, tuning, notices)
    meaning = None
    if options.mode != "keyword" and has_subject(index, plan, options.mode):
        meaning = meaning_of(index, choice, runner, plan.query, tuning, notices)
    if options.is_statement:
        plan = plan._replace(query=plan.query._replace(direction=0))
    else:
        plan = with_telling_words(plan, meaning.model if meaning else None, runner)
    judge = partial(rerank.cross_encode, index, query=plan.query, model=config.reranker, runner=runner, notices=notices)

    ranked = ranked_hits(index, plan, meaning, standing, options, config.weights, judge, tuning, notices)
    found = list(islice(takewhile(lambda each: each.hit.score >= options.min_score, ranked), options.top))
    hits = [each.hit for each in found]

    pending = model_choice.pending_passages(index, choice)
    hints.of_missing_vectors(options, pending, any(hit.ranks[FULLTEXT] for hit in hits), notices)
    if options.mode != "vector" or not meaning:
        hints.of_corrections(plan.terms, notices)
    if not plan.totals.notes:
        hints.of_empty_corpus(config, notices)
    elif meaning and not meaning.is_literate and (not hits or hits[0].weak):
        hints.of_unread_language(plan.query.likely_language, label(meaning.model), notices)
    else:
        hints.of_weak_result(hits, plan.terms.unknown, criteria, options, config.origin, notices)
        hints.of_telling_words(plan.terms, options, notices)
    return found


def ranked_hits(
    index: Index,
    plan: Plan,
    meaning: Meaning | None,
    standing: Standing,
    options: Options,
    configured_weights: Mapping[str, float],
    judge: CrossEncoder,
    tuning: Tuning,
    notices: Notices,
) -> Iterator[Found]:
    """Every hit in order, worked out only as far as the caller reads. The order does not depend on `options.top`."""
    weighed: set[int] = set()
    cited: set[tuple[int, int]] = set()
    covered: dict[str, float] = {}
    ceiling = 1.0
    for depth, size in rounds(bool(plan.query.direction)):
        reach = reach_past_hidden(index, standing, depth, options.dedupe)
        found = retrieve(index, plan, meaning, options.mode, reach, tuning)
        plan = plan._replace(terms=found.keywords.terms)
        ranked_notes = {candidate.note_id for ranking in found.rankings.values() for candidate in ranking}
        stand_ins = succession.find_stand_ins(index, standing, plan.allowed, ranked_notes)
        visible = found._replace(rankings=succession.without_hidden(found.rankings, standing, stand_ins))

        sessions = notes.of_kind(index, "session", ranked_notes)
        signals = signals_of(index, visible, plan.query.likely_language, meaning)
        weights = fusion.route_weights(visible.rankings, signals, configured_weights, tuning)
        if not weighed and not ranked_notes.isdisjoint(standing.hidden):
            unhidden = fusion.fuse(found.rankings, weights, reach, found.unembedded, sessions, tuning)
            notices.notes_are_hidden(succession.count_hidden(unhidden[: options.top], standing, tuning))
        fused = fusion.fuse(visible.rankings, weights, reach, found.unembedded, sessions, tuning)
        fused = fusion.dim(fused, standing.faded, tuning)

        results = next_results(fused, weighed, size + len(stand_ins), found.named_outright)
        results = evidence.with_offers(results, found.keywords, plan.query.direction, options.dedupe, tuning)
        results, by_passage = evidence.gather(index, results, plan, meaning, options.dedupe, tuning)
        results = weighing.temper(results, by_passage, tuning)
        results = weighing.level_repeats(results, by_passage, standing.faded)
        logits = judge(rerank.passages_to_read(results, by_passage, tuning)) if options.rerank and not weighed else {}
        results = rerank.rerank(results, logits, tuning)
        results = results if weighed else chronology.by_date(results, by_passage, plan.query, tuning)
        results = weighing.named_first(results, found.named_outright, tuning)
        is_last_round = len(results) < size
        weighed.update(result.key for result in results)
        results = copies.below_originals(index, results, by_passage, covered, tuning)
        results = weighing.with_scores(results, standing.faded, ceiling, tuning)
        results = succession.replace_superseded(results, stand_ins, tuning)

        for result in results:
            ceiling = result.score
            if (result.note_id, 0) in cited:  # a successor, in the place of one more note
                continue
            shown = show(index, result, logits, plan, meaning, found.spellings, options.passages_read, tuning)
            identity = (result.note_id, 0 if options.dedupe else shown.windows[0].likeliest.part.stored.id)
            if identity not in cited:
                cited.add(identity)
                explained = None
                if options.explain:
                    from recall.search.explain import explanation

                    explained = explanation(shown, plan.terms, signals, weights)
                yield Found(cite(index, standing, shown, options, explained), shown)
        if is_last_round:
            return
