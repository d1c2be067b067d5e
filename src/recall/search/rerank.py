"""A second pass over the best results with a cross-encoder, blended with their first order."""

import math
from collections.abc import Mapping

from recall.errors import ModelError
from recall.models.catalog import label, reads_only_english
from recall.search.state import RERANK, Ranked, Search, in_order
from recall.search.weights import Tuning
from recall.store import notes
from recall.store.notes import StoredPassage
from recall.text.languages import ENGLISH


def rerank(search: Search) -> None:
    """Rerank the top of the first page, if that was asked for."""
    page = search.page
    if search.options.rerank and page.is_first:
        page.logits = _cross_encode(search, _passages_to_read(search))
    if page.logits:
        page.results = blended(page.results, page.logits, search.tuning)


def _passages_to_read(search: Search) -> list[StoredPassage]:
    """List each leading result's surest passage, and the retrievers' choices."""
    evidence = search.page.evidence
    chosen = []
    for result in search.page.results[: search.tuning.rerank_depth]:
        chosen.append(max(result.passages, key=lambda passage: evidence[passage].confidence))
        chosen += [candidate.passage_id for candidate in result.candidates.values()]
    return [evidence[passage].stored for passage in dict.fromkeys(chosen)]


def _cross_encode(search: Search, passages: list[StoredPassage]) -> dict[int, float]:
    """Return a logit for each passage that the model can read."""
    from recall.parsing.model_input import embedded_text

    model, language = search.config.reranker, search.query.likely_language
    readable = passages
    if reads_only_english(model):
        readable = [each for each in passages if each.language == language == ENGLISH]
    if not readable:
        if passages:
            message = "The reranker reads only English. The order was kept."
            search.notices.add("rerank_skipped", message)
        return {}
    their_notes = notes.notes(search.index, {each.note_id for each in readable})
    texts = [
        embedded_text(their_notes[each.note_id].title, each.passage.section, each.passage.text)
        for each in readable
    ]
    try:
        logits = search.models.score(model, search.query.text, texts)
    except ModelError as error:
        message = f"The reranker {label(model)} is not available: {error}. The order was kept."
        search.notices.add("rerank_skipped", message)
        return {}
    return {each.id: logit for each, logit in zip(readable, logits, strict=True)}


def blended(results: list[Ranked], logits: Mapping[int, float], tuning: Tuning) -> list[Ranked]:
    """Add the reranker's share to each leading result."""
    best = max(logits.values())
    # Where it takes no passage for an answer, its order among them is noise.
    trust = (1 + math.tanh((best - tuning.rerank_half_trusted) / tuning.rerank_trust_width)) / 2
    head = results[: tuning.rerank_depth]
    by_key = {}
    for result in head:
        own = [logits[passage] for passage in result.passages if passage in logits]
        if own:
            by_key[result.key] = max(own)
    order = sorted(by_key, key=lambda key: -by_key[key])
    reranked = []
    for position, result in enumerate(head):
        if result.key in by_key:
            logit = by_key[result.key]
            result = result._replace(ranks={**result.ranks, RERANK: order.index(result.key) + 1})
        else:  # what it cannot read keeps its place, with the logit of that place
            logit = by_key[order[min(position, len(order) - 1)]]
        share = tuning.rerank_weight * trust * math.exp((logit - best) / tuning.rerank_temperature)
        reranked.append(result.after("rerank", {**result.shares, RERANK: share}, logit=logit))
    return in_order(reranked) + results[tuning.rerank_depth :]
