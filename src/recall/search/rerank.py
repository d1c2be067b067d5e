"""A second pass over the best results with a cross-encoder, blended with their first order."""

from collections.abc import Mapping

from recall.errors import ModelError
from recall.models.catalog import label, reads_only_english
from recall.search.formulas import reciprocal_rank
from recall.search.state import RERANK, Ranked, Search, in_order
from recall.store import notes
from recall.store.notes import StoredPassage
from recall.text.languages import ENGLISH

_DEPTH = 12  # results


def rerank(search: Search) -> None:
    """Rerank the top of the first page, if that was asked for."""
    page = search.page
    if search.options.rerank and page.is_first:
        page.logits = _cross_encode(search, _passages_to_read(search))
    if page.logits:
        page.results = blended(page.results, page.logits)


def _passages_to_read(search: Search) -> list[StoredPassage]:
    """List each leading result's surest passage, and the retrievers' choices."""
    evidence = search.page.evidence
    chosen = []
    for result in search.page.results[:_DEPTH]:
        chosen.append(max(result.passages, key=search.page.confidence.__getitem__))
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


def blended(results: list[Ranked], logits: Mapping[int, float]) -> list[Ranked]:
    """Add the reranker's logit to each leading result's log odds."""
    head, rest = results[:_DEPTH], results[_DEPTH:]
    by_key = {}
    for result in head:
        if own := [logits[passage] for passage in result.passages if passage in logits]:
            by_key[result.key] = max(own)
    order = sorted(by_key, key=lambda key: -by_key[key])
    lowest = by_key[order[-1]]
    reranked = []
    for position, result in enumerate(head):
        if result.key in by_key:
            logit, rank = by_key[result.key], order.index(result.key) + 1
            ranks = {**result.ranks, RERANK: rank}
            shares = {**result.shares, RERANK: reciprocal_rank(rank)}
            result = result._replace(ranks=ranks, shares=shares)
        else:  # what it cannot read keeps its place, with the logit of that place
            logit = by_key[order[min(position, len(order) - 1)]]
        reranked.append(result.after("rerank", result.log_odds + logit - lowest))
    return in_order(reranked) + rest
