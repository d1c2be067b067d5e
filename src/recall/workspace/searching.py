"""Runs a search on the workspace's index, for whatever is to be made of it."""

from collections.abc import Callable, Iterable

from recall.analysis.dates import today
from recall.corpus import decay
from recall.corpus.filters import read_filters
from recall.corpus.standing import read_standing
from recall.records import Filters, Item
from recall.reporting import Notices
from recall.search import pipeline
from recall.search.options import Options
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.workspace.opening import Workspace


def searching(
    workspace: Workspace,
    text: str,
    filters: Filters,
    options: Options,
    record: bool,
    refresh: bool | None,
    read_only: bool,
    finish: Callable[[list[pipeline.Found], Notices], tuple[Item, Iterable[str]]],
) -> Item:
    """`finish` makes the result of what was found, and names the notes that count as recalled."""

    def question(index: Index, notices: Notices) -> Item:
        config = workspace.config
        criteria = read_filters(index, config, filters, notices)
        standing = read_standing(index, config, filters)
        found = pipeline.search(index, text, criteria, standing, options, config, workspace.runner, notices)
        result, recalled = finish(found, notices)
        if record and not read_only:
            decay.record_recalls(index, UsageStore(config.index_path), recalled, today())
        return result

    return workspace.read(question, "keywords" if options.mode == "keyword" else "vectors", refresh, read_only)
