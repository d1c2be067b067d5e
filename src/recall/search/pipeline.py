"""One search: plan the query, run the routes, fuse, weigh, rerank, replace what is superseded, show and cite."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice, takewhile
from typing import NamedTuple

from recall.config import Config
from recall.index import model_choice
from recall.models.catalog import label
from recall.models.runner import Runner
from recall.notes.visibility import Visibility
from recall.reporting import Notices
from recall.results import Hit
from recall.search import confidence, fusion, hints, rerank, rules
from recall.search.fusion import next_results, rounds
from recall.search.hits import cite
from recall.search.options import Options
from recall.search.plan import Plan, is_real_word, plan_query, with_telling_words
from recall.search.retrieve import has_subject, reach_past_hidden, retrieve, signals_of
from recall.search.retrievers.candidates import FULLTEXT
from recall.search.retrievers.vector import QueryEmbedding, meaning_of
from recall.search.snippets.choose import Shown, show
from recall.search.weights import TUNING, Tuning
from recall.store import notes
from recall.store.index import Index
from recall.store.notes import StoredPassage
from recall.store.selection import Criteria
from recall.text.dates import today

CrossEncoder = Callable[[list[StoredPassage]], dict[int, float]]


class Found(NamedTuple):
    hit: Hit
    shown: Shown


def search(
    index: Index,
    text: str,
    criteria: Criteria,
    visibility: Visibility,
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
    embedding = None
    if options.mode != "keyword" and has_subject(index, plan, options.mode):
        embedding = meaning_of(index, choice, runner, plan.query, tuning, notices)
    if options.is_statement:
        plan = plan._replace(query=plan.query._replace(direction=0))
    else:
        plan = with_telling_words(plan, embedding.model if embedding else None, runner)
    judge = partial(rerank.cross_encode, index, query=plan.query, model=config.reranker, runner=runner, notices=notices)

    ranked = ranked_hits(index, plan, embedding, visibility, options, config.weights, judge, tuning, notices)
    found = list(islice(takewhile(lambda each: each.hit.score >= options.min_score, ranked), options.top))
    hits = [each.hit for each in found]

    pending = model_choice.pending_passages(index, choice)
    hints.of_missing_vectors(options, pending, any(hit.ranks[FULLTEXT] for hit in hits), notices)
    if options.mode != "vector" or not embedding:
        hints.of_corrections(plan.terms, notices)
    if not plan.totals.notes:
        hints.of_empty_corpus(config, notices)
    elif embedding and not embedding.reads_language and (not hits or hits[0].weak):
        hints.of_unread_language(plan.query.likely_language, label(embedding.model), notices)
    else:
        hints.of_weak_result(hits, plan.terms.unknown, criteria, options, config.origin, notices)
        hints.of_telling_words(plan.terms, options, notices)
    return found


def ranked_hits(
    index: Index,
    plan: Plan,
    embedding: QueryEmbedding | None,
    visibility: Visibility,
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
        cutoff = reach_past_hidden(index, visibility, depth, options.dedupe)
        found = retrieve(index, plan, embedding, options.mode, cutoff, tuning)
        plan = plan._replace(terms=found.keywords.terms)
        ranked_notes = {candidate.note_id for ranking in found.rankings.values() for candidate in ranking}
        successors = rules.find_successors(index, visibility, plan.allowed, ranked_notes)
        visible = found._replace(rankings=rules.without_hidden(found.rankings, visibility, successors))

        sessions = notes.of_kind(index, "session", ranked_notes)
        signals = signals_of(index, visible, plan.query.likely_language, embedding)
        weights = fusion.route_weights(visible.rankings, signals, configured_weights, tuning)
        if not weighed and not ranked_notes.isdisjoint(visibility.hidden):
            unhidden = fusion.fuse(found.rankings, weights, cutoff, found.unembedded, sessions, tuning)
            notices.add_hidden(rules.count_hidden(unhidden[: options.top], visibility, tuning))
        fused = fusion.fuse(visible.rankings, weights, cutoff, found.unembedded, sessions, tuning)
        fused = fusion.dim(fused, visibility.faded, tuning)

        results = next_results(fused, weighed, size + len(successors), found.named_outright)
        results = confidence.with_offers(results, found.keywords, plan.query.direction, options.dedupe, tuning)
        results, by_passage = confidence.gather(index, results, plan, embedding, options.dedupe, tuning)
        results = rules.temper(results, by_passage, tuning)
        results = rules.level_repeats(results, by_passage, visibility.faded)
        logits = judge(rerank.passages_to_read(results, by_passage, tuning)) if options.rerank and not weighed else {}
        results = rerank.rerank(results, logits, tuning)
        results = results if weighed else rules.by_date(results, by_passage, plan.query, tuning)
        results = rules.named_first(results, found.named_outright, tuning)
        is_last_round = len(results) < size
        weighed.update(result.key for result in results)
        results = rules.below_originals(index, results, by_passage, covered, tuning)
        results = rules.with_scores(results, visibility.faded, ceiling, tuning)
        results = rules.replace_superseded(results, successors, tuning)

        for result in results:
            ceiling = result.score
            if (result.note_id, 0) in cited:  # a successor, in the place of one more note
                continue
            shown = show(index, result, logits, plan, embedding, found.spellings, options.passages_read, tuning)
            identity = (result.note_id, 0 if options.dedupe else shown.windows[0].likeliest.part.stored.id)
            if identity not in cited:
                cited.add(identity)
                explained = None
                if options.explain:
                    from recall.search.hits import explanation

                    explained = explanation(shown, plan.terms, signals, weights)
                yield Found(cite(index, visibility, shown, options, explained), shown)
        if is_last_round:
            return
