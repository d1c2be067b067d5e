"""A second pass over the best results with a cross-encoder, blended with the order that they came in."""

import math

from recall.analysis.embeddable import embedded_text
from recall.analysis.languages import ENGLISH
from recall.corpus.context import Context
from recall.errors import ModelError
from recall.models.catalog import label
from recall.models.runner import Runner
from recall.records import Notice
from recall.search.query.parse import Query
from recall.search.ranking.fusion import RERANK, Fused, in_order
from recall.store import notes

_DEPTH = 12
_WEIGHT = 1.3  # against about 1 for all the routes together
_TEMPERATURE = 5.0  # in logits
_HALF_TRUSTED = -4.0  # as the best logit


def rerank(context: Context, runner: Runner, query: Query, results: list[Fused]) -> list[Fused]:
    model, head = context.config.reranker, results[:_DEPTH]
    offered = {
        result: [result.passage_id, *(each.passage_id for each in result.candidates.values())] for result in head
    }
    stored = notes.passages(context.index, {passage for passages in offered.values() for passage in passages})
    if isinstance(model, str) and (model == "reranker" or "ms-marco" in model or model.endswith("-en")):
        is_english = query.likely_language == ENGLISH
        offered = {
            r: passages for r, passages in offered.items() if is_english and stored[r.passage_id].language == ENGLISH
        }
    pairs = [(result, passage) for result, passages in offered.items() for passage in dict.fromkeys(passages)]
    if not pairs:
        return _skipped(context, results, "The reranker reads only English") if head else results
    found = notes.notes(context.index, [result.note_id for result in head])
    texts = [embedded_text(found[r.note_id].title, stored[p].passage.section, stored[p].passage.text) for r, p in pairs]
    try:
        logits = runner.score(model, query.text, texts)
    except ModelError as error:
        return _skipped(context, results, f"The reranker {label(model)} is not available: {error}")
    # Where it takes no passage for an answer, its order among them is noise.
    weight = _WEIGHT * (1 + math.tanh((max(logits) - _HALF_TRUSTED) / 4)) / 2
    for logit, (result, passage) in sorted(zip(logits, pairs, strict=True), key=lambda scored: scored[0]):
        result.shares[RERANK] = weight * math.exp((logit - max(logits)) / _TEMPERATURE)
        result.passage_id = passage
    judged = sorted(offered, key=lambda result: -result.shares[RERANK])
    for rank, result in enumerate(judged, 1):
        result.ranks[RERANK] = rank
    # A passage that it cannot read keeps its place: it gets what the reranker gave to that place.
    for position, result in enumerate(head):
        result.shares.setdefault(RERANK, judged[min(position, len(judged) - 1)].shares[RERANK])
    return in_order(head) + results[_DEPTH:]


def _skipped(context: Context, results: list[Fused], reason: str) -> list[Fused]:
    context.notices.append(Notice("rerank_skipped", f"{reason}. The order was kept."))
    return results
