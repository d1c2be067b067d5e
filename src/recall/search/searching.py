"""Runs a search on the workspace's index, for whatever is to be made of it."""

from collections.abc import Callable, Iterable

from recall.index.workspace import Workspace
from recall.notes.filters import read_filters
from recall.notes.visibility import read_visibility, record_recalls
from recall.reporting import Notices
from recall.results import Filters, Item
from recall.search import pipeline
from recall.search.options import Options
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.text.dates import today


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
        visibility = read_visibility(index, config, filters)
        found = pipeline.search(index, text, criteria, visibility, options, config, workspace.runner, notices)
        result, recalled = finish(found, notices)
        if record and not read_only:
            record_recalls(index, UsageStore(config.index_path), recalled, today())
        return result

    return workspace.read(question, "keywords" if options.mode == "keyword" else "vectors", refresh, read_only)
