"""Measures how well each result's best passages match the question."""

from recall.parsing.inline import has_no_words
from recall.parsing.records import Passage
from recall.search.parameters import ON_SUBJECT
from recall.search.retrievers.vector import similarities
from recall.search.state import VECTOR, Evidence, Ranked, Search
from recall.store import fulltext, notes
from recall.store.notes import StoredPassage

_RUNNERS_UP = 5  # keyword matches in one note


def is_bare(passage: Passage) -> bool:
    """Tell whether a passage holds only properties, headings or embedded files."""
    return passage.is_properties or has_no_words(passage.text)


def gather_evidence(search: Search) -> None:
    """Choose each result's best passages, and measure how well each matches."""
    index, page, embedding = search.index, search.page, search.embedding
    results = [each._replace(passages=_best_passages(search, each)) for each in page.results]
    stored = notes.passages(index, {passage for each in results for passage in each.passages})
    page.results = []
    for result in results:
        if search.options.dedupe and all(is_bare(stored[each].passage) for each in result.passages):
            leading = notes.leading_passage(index, result.note_id, search.selection)
            stored[leading.id] = leading
            result = result._replace(passages=(*result.passages, leading.id))
        page.results.append(result)

    similarity = {}
    if embedding and embedding.reads_language and search.weight(VECTOR):
        similarity = similarities(index, embedding, stored)
    for terms in fulltext.terms_of(index, stored):
        page.evidence[terms.id] = _evidence(
            search, stored[terms.id], terms, similarity.get(terms.id)
        )


def _best_passages(search: Search, result: Ranked) -> tuple[int, ...]:
    """List each retriever's choice, and for a whole note also its next best keyword matches."""
    chosen = list(result.candidates.values())
    if search.options.dedupe:
        direction = search.query.direction
        matches = search.page.keyword_matches.get(result.note_id, [])
        best_first = sorted(matches, key=lambda each: (-each.score, each.passage_id))
        chosen += best_first[:_RUNNERS_UP]
        if direction and matches:  # the newest or oldest of a log's entries that match as well
            good = [each for each in matches if each.score >= ON_SUBJECT * best_first[0].score]
            chosen += sorted(good, key=lambda each: -direction * each.moment)[:_RUNNERS_UP]
    return tuple(dict.fromkeys(candidate.passage_id for candidate in chosen))


def _evidence(
    search: Search, stored: StoredPassage, held: fulltext.PassageTerms, similarity: float | None
) -> Evidence:
    terms = search.terms
    body = held.body.split()
    present = {*held.head.split(), *body}
    return Evidence(
        stored=stored,
        bm25=search.page.passage_bm25.get(stored.id, 0) / terms.information,
        coverage=terms.coverage(present),
        further_coverage=terms.further_coverage(present),
        identifiers=terms.identifier_coverage(present),
        proximity=terms.proximity(body),
        similarity=similarity,
    )
