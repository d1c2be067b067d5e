"""A second pass over the best results with a cross-encoder, blended with the order that they came in."""

import math
from collections.abc import Mapping

from recall.errors import ModelError
from recall.models.catalog import ModelName, label, reads_only_english
from recall.models.runner import Runner
from recall.parsing.model_input import embedded_text
from recall.reporting import Notices
from recall.search.confidence import EvidenceByPassage
from recall.search.fusion import Result, in_order
from recall.search.query import Query
from recall.search.retrievers.candidates import RERANK
from recall.search.weights import Tuning
from recall.store import notes
from recall.store.index import Index
from recall.store.notes import StoredPassage
from recall.text.languages import ENGLISH


def passages_to_read(results: list[Result], evidence: EvidenceByPassage, tuning: Tuning) -> list[StoredPassage]:
    """The routes' choices for each leading result, and its passage with the best evidence."""
    chosen = []
    for result in results[: tuning.rerank_depth]:
        chosen.append(max(result.offers, key=lambda passage: evidence[passage].confidence))
        chosen += [candidate.passage_id for candidate in result.candidates.values()]
    return [evidence[passage].stored for passage in dict.fromkeys(chosen)]


def cross_encode(
    index: Index, passages: list[StoredPassage], query: Query, model: ModelName, runner: Runner, notices: Notices
) -> dict[int, float]:
    """A logit for each passage that the model can read."""
    readable = passages
    if reads_only_english(model):
        readable = [each for each in passages if each.language == query.likely_language == ENGLISH]
    if not readable:
        if passages:
            notices.add("rerank_skipped", "The reranker reads only English. The order was kept.")
        return {}
    their_notes = notes.notes(index, {each.note_id for each in readable})
    texts = [
        embedded_text(their_notes[each.note_id].title, each.passage.section, each.passage.text) for each in readable
    ]
    try:
        logits = runner.score(model, query.text, texts)
    except ModelError as error:
        notices.add("rerank_skipped", f"The reranker {label(model)} is not available: {error}. The order was kept.")
        return {}
    return {each.id: logit for each, logit in zip(readable, logits, strict=True)}


def rerank(results: list[Result], logits: Mapping[int, float], tuning: Tuning) -> list[Result]:
    if not logits:
        return results
    best = max(logits.values())
    # Where it takes no passage for an answer, its order among them is noise.
    trust = (1 + math.tanh((best - tuning.rerank_half_trusted) / tuning.rerank_trust_width)) / 2
    head = results[: tuning.rerank_depth]
    verdicts = {}
    for result in head:
        if read := [logits[passage] for passage in result.offers if passage in logits]:
            verdicts[result.key] = max(read)
    by_verdict = sorted(verdicts, key=lambda key: -verdicts[key])
    reranked = []
    for position, result in enumerate(head):
        if result.key in verdicts:
            logit = verdicts[result.key]
            result = result._replace(ranks={**result.ranks, RERANK: by_verdict.index(result.key) + 1})
        else:  # a passage that it cannot read keeps its place: it gets what the reranker gave to that place
            logit = verdicts[by_verdict[min(position, len(by_verdict) - 1)]]
        share = tuning.rerank_weight * trust * math.exp((logit - best) / tuning.rerank_temperature)
        reranked.append(result.after("rerank", {**result.shares, RERANK: share}, logit=logit))
    return in_order(reranked) + results[tuning.rerank_depth :]
