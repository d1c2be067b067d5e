"""One search, as a list of stages."""

import copy
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from recall.corpus import Corpus
from recall.index.workspace import Access, Workspace
from recall.notes.view import View
from recall.reporting import Notices
from recall.results import DATE_LABELS, Filters
from recall.search import (
    confidence,
    evidence,
    fusion,
    hints,
    prepare,
    rerank,
    rules,
    scoring,
    wordings,
)
from recall.search.hits import LazyResult, SearchResult
from recall.search.options import Options
from recall.search.query import Query
from recall.search.retrievers import graph, keyword, vector
from recall.search.state import Cutoff, Page, Search
from recall.search.terms import Terms
from recall.store import notes

Stage = Callable[[Search], None]

QUERY_STAGES: list[Stage] = [
    prepare.parse,
    prepare.select_passages,
    prepare.expand_terms,
    vector.embed_query,
    prepare.mark_unknown_names,
]
RANKING_STAGES: list[Stage] = [
    keyword.retrieve,
    vector.retrieve,
    graph.retrieve,
    rules.find_successors,
    fusion.fuse,
    fusion.keep_one_page,
    evidence.gather_evidence,
    scoring.score_notes,
    confidence.judge_confidence,
    rules.drop_hidden,
    rules.lower_faded,
    rules.level_repeats,
    rerank.rerank,
    rules.put_period_first,
    rules.order_by_date,
    rules.put_titled_first,
    rules.lower_conflict_copies,
    confidence.assign_scores,
    rules.replace_superseded,
]

_FIRST_PAGE = 20
_PAGE_GROWTH = 4
_MIN_DEPTH = 100


class Found(NamedTuple):
    """What a search returns. Nothing in it needs the index."""

    results: list[SearchResult]
    notices: Notices
    query: Query
    terms: Terms

    def digests(self, paths: Iterable[str]) -> list[tuple[str, bytes]]:
        """Pair each of these results' paths with its file's digest."""
        by_path = {result.hit.path: result.digest for result in self.results}
        return [(path, by_path[path]) for path in paths]


def search(
    workspace: Workspace, text: str, filters: Filters, options: Options, access: Access
) -> Found:
    """Refresh the index, search it, and close it."""

    def work(corpus: Corpus) -> Found:
        state = Search(View(corpus, filters), text, options)
        results = run(state)
        return Found(results, corpus.notices, state.query, state.terms)

    return workspace.read(work, access._replace(needs_vectors=options.mode != "keyword"))


def run(search: Search) -> list[SearchResult]:
    """Run the stages, and return as many results as the options ask for."""
    options = search.options
    if options.also:
        depth = max(options.top, _FIRST_PAGE)
        rankings = [_ranking(search, depth)]
        rankings += [_ranking(_reworded(search, wording), depth) for wording in options.also]
        results = wordings.fuse(rankings, options)
    else:
        results = [each.result for each in _ranking(search, options.top)]
    hints.report(search, [result.hit for result in results])
    return results


def _ranking(search: Search, depth: int) -> list[LazyResult]:
    for stage in QUERY_STAGES:
        stage(search)
    least = search.options.min_score
    good_enough = takewhile(lambda each: each.ranked.score >= least, _results(search))
    return list(islice(good_enough, depth))


def _reworded(search: Search, wording: str) -> Search:
    """Make the search for another wording. It keeps the question's exclusions, and says nothing."""
    view = copy.copy(search.view)
    view.notices = Notices()
    exclusions = [f'-"{words}"' for words in search.query.excluded]
    return Search(view, " ".join([wording, *exclusions]), search.options)


def _results(search: Search) -> Iterator[LazyResult]:
    """Yield every result in order, ranking a further page only when the caller reads on."""
    seen: set[object] = set()
    for page in _pages(search):
        search.page = page
        for stage in RANKING_STAGES:
            stage(search)
        for ranked in search.page.results:
            result = LazyResult(search, ranked)
            # A successor may stand in the place of several notes.
            key = _content(search, ranked.note_id) if search.options.drops_copies else result.key
            if key not in seen:
                seen.add(key)
                yield result
        if search.page.is_last:
            return


def _content(search: Search, note_id: int) -> tuple[bytes, str]:
    """Identify a note by its bytes, and by its date unless that is only its file's."""
    note = notes.notes(search.index, [note_id])[note_id]
    ((_, digest),) = notes.digests(search.index, [note.path])
    return digest, "" if note.date_source in DATE_LABELS else note.date


def _pages(search: Search) -> Iterator[Page]:
    per_note = search.options.dedupe
    # Hidden notes are ranked too, to be counted and replaced.
    hidden = search.view.visibility.hidden
    spare = len(hidden) if per_note else notes.passage_count(search.index, hidden)
    # The newest note on a recurring subject may lie far down, so a question for it starts wider.
    total = 2 * _FIRST_PAGE if search.query.direction else _FIRST_PAGE
    done = 0
    while True:
        depth = max(_MIN_DEPTH, 2 * total) + spare
        yield Page(total - done, Cutoff(depth, per_note), is_first=not done)
        done = total
        total *= _PAGE_GROWTH
