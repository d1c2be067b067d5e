"""A second pass over the best results with a cross-encoder, blended with the order that they came in."""

import math

from recall.config import Config
from recall.errors import ModelError
from recall.memory.context import Context
from recall.models.catalog import label
from recall.models.runner import Runner
from recall.records import Notice
from recall.search.fusion import RERANK, Fused, in_order
from recall.search.query import Query
from recall.store import notes
from recall.text.embeddable import embedded_text
from recall.text.languages import ENGLISH

DEPTH = 12
WEIGHT = 1.3
TEMPERATURE = 5.0


def reads_only_english(config: Config) -> bool:
    name = config.reranker
    return isinstance(name, str) and (name == "reranker" or "ms-marco" in name or name.endswith("-en"))


def rerank(context: Context, runner: Runner, query: Query, results: list[Fused]) -> list[Fused]:
    head = results[:DEPTH]
    pairs = [
        (result, passage)
        for result in head
        for passage in dict.fromkeys([result.passage_id, *(c.passage_id for c in result.candidates.values())])
    ]
    stored = notes.passages(context.index, [passage for _, passage in pairs])
    if not head:
        return results
    if reads_only_english(context.config):
        spoken = {query.language or ENGLISH, *(stored[result.passage_id].language for result in head[:3])}
        if spoken != {ENGLISH}:
            context.notices.append(Notice("rerank_skipped", "The reranker reads only English, so the order was kept."))
            return results
    titles = {note_id: note.title for note_id, note in notes.notes(context.index, [r.note_id for r in head]).items()}
    texts = [
        embedded_text(titles[result.note_id], stored[p].passage.section, stored[p].passage.text) for result, p in pairs
    ]
    try:
        logits = runner.score(context.config.reranker, query.text, texts)
    except ModelError as error:
        message = f"The reranker {label(context.config.reranker)} is not available: {error}. The order was kept."
        context.notices.append(Notice("rerank_skipped", message))
        return results
    for logit, (result, passage) in sorted(zip(logits, pairs, strict=True), key=lambda scored: scored[0]):
        result.shares[RERANK] = WEIGHT * math.exp((logit - max(logits)) / TEMPERATURE)
        result.passage_id = passage
    for rank, result in enumerate(sorted(head, key=lambda result: -result.shares[RERANK]), 1):
        result.ranks[RERANK] = rank
    return in_order(head) + results[DEPTH:]
