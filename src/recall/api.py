"""The public Python API. The command line, the MCP server and the dashboard are thin layers on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, get_args

from recall import limits
from recall.analysis.dates import today
from recall.config import Config, load_config, user_config_path
from recall.corpus import decay
from recall.corpus.filters import read_filters, read_selection
from recall.corpus.standing import read_standing
from recall.errors import UsageError
from recall.records import Answer, Excerpt, Filters, Hit, IngestReport, Item, Mode, Results
from recall.reporting import Notices, Progress
from recall.search.options import Options, checked_query
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.workspace.opening import Refresh, Workspace

if TYPE_CHECKING:
    from recall.search.pipeline import Found
    from recall.views import Context, Document, Entity, Finding, Graph, Status

Location = str | os.PathLike[str]
_NO_FILTERS = Filters()


class Recall:
    """One corpus of notes.

    With neither `config` nor `dir`, the corpus is found as the command line finds it. `keep_warm` lets searches
    share the background process that keeps a model loaded; without it the model is loaded into this process.
    """

    def __init__(
        self,
        config: Location | None = None,
        *,
        dir: Location | None = None,
        db: Location | None = None,
        keep_warm: bool = False,
        progress: Progress | None = None,
    ) -> None:
        settings = load_config(config, dir, db)
        self._workspace = Workspace(settings, progress or Progress(), settings.keep_warm if keep_warm else 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._workspace.close()

    @property
    def corpus(self) -> Path:
        """The config file, or the folder that is the whole corpus."""
        return self._workspace.config.origin

    @property
    def _config(self) -> Config:
        return self._workspace.config

    @staticmethod
    def init(folders: Sequence[Location], config: Location | None = None) -> Path:
        """Write a commented config for the folders, and return its path. An existing file is never replaced."""
        from recall.config.starter import write_starter

        file = Path(os.path.abspath(os.path.expanduser(config))) if config else user_config_path()
        write_starter(file, [Path(os.path.abspath(os.path.expanduser(folder))) for folder in folders])
        return file

    @staticmethod
    def stop() -> int:
        """Stop this user's background model processes, and return how many there were."""
        from recall.models import warm

        locks = [lock for lock, _, _ in warm.running()]
        for lock in locks:
            warm.stop(lock)
        return len(locks)

    def ingest(self, *, embed: bool = True, rebuild: bool = False, prune: bool = False) -> IngestReport:
        """Bring the index up to date: keywords first, then vectors."""
        return self._workspace.ingest(embed, rebuild, prune)

    def watch(self, *, embed: bool = True, stop: threading.Event | None = None) -> Iterator[IngestReport]:
        """Ingest, and again after each change, until `stop` is set. Yields the first report and those with news."""
        return self._workspace.watch(embed, stop or threading.Event())

    def search(
        self,
        query: str,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 10,
        mode: Mode = "hybrid",
        dedupe: bool = True,
        rerank: bool | None = None,
        low_score_threshold: float = 0.3,
        min_score: float = 0,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
        explain: bool = False,
    ) -> Results[Hit]:
        """Ranked passages with citations. `rerank` and `refresh` default to the config; `record` counts recalls."""
        if mode not in get_args(Mode):
            raise UsageError(f"Unknown mode {mode!r}. Use one of: {', '.join(get_args(Mode))}.")
        config = self._workspace.current_config()
        rerank = config.rerank if rerank is None else rerank
        options = Options(mode, _checked_top(top), dedupe, rerank, low_score_threshold, min_score, explain)
        text = checked_query(query)
        record = record and not read_only
        if mode == "literal":
            from recall.search.literal import search_literally

            return search_literally(config, text, filters, options, record, self._workspace.new_notices())
        return self._searching(text, filters, options, record, refresh, read_only, _as_hits)

    def ask(
        self,
        question: str,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 3,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
    ) -> Results[Answer]:
        """Hits that a reader model has read. Each says whether it answers, and in which words."""
        from recall.answers import asking

        config = self._workspace.current_config()
        text = checked_query(question)
        options = Options(top=max(_checked_top(top), asking.NOTES_CONSIDERED), passages_read=asking.PASSAGES_OF_A_NOTE)

        def read(found: list[Found], notices: Notices) -> tuple[Results[Answer], list[str]]:
            hits = asking.answer(text, found, config, self._workspace.reading_runner(), notices)[:top]
            return notices.around(hits), _recalled(hits)

        return self._searching(text, filters, options, record, refresh, read_only, read)

    def context(
        self,
        question: str | None = None,
        filters: Filters = _NO_FILTERS,
        *,
        tokens: int = 1500,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
    ) -> Context:
        """The passages that bear on a question, within a budget. With no question, a briefing for the project."""
        from recall.answers import context

        budget = context.checked_budget(tokens)

        def pack(found: list[Found], notices: Notices) -> tuple[Context, list[str]]:
            packed = context.of_question(found, budget, notices)
            return packed, [] if packed.weak else [quote.path for quote in packed.passages]

        options = Options(top=context.notes_considered(budget))
        return self._searching(checked_query(question or ""), filters, options, record, refresh, read_only, pack)

    def recent(
        self,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 10,
        days: int | None = None,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """Notes, newest first by their own date and time."""
        from recall.corpus.recent import recent

        if days is not None:
            if days < 0 or filters.since:
                raise UsageError("--days takes a number of 0 or more, and stands in place of --since.")
            filters = replace(filters, since=f"{days}d")
        return self._list(partial(recent, top=_checked_top(top)), filters, refresh, read_only)

    def show(self, ref: str, *, refresh: bool | None = None, read_only: bool = False) -> Document:
        """A note or part of one. `ref` is a path, a slug, `path:line` (that section) or `path:from-to`."""
        from recall.corpus.show import show

        def question(index: Index, notices: Notices) -> Document:
            document = show(index, self._config, ref, notices)
            if not read_only:
                self._record_recalls(index, [document.path])
            return document

        return self._workspace.read(question, "keywords", refresh, read_only)

    def entities(
        self, filters: Filters = _NO_FILTERS, *, top: int = 100, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Entity]:
        """The people, places and things that the most notes are about."""
        from recall.graph.knowledge import commonest

        def question(index: Index, notices: Notices) -> Results[Entity]:
            selection = read_selection(index, self._config, filters, notices)
            return notices.around(commonest(index, selection, _checked_top(top)))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def memories_about(
        self,
        name: str,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """The notes that link to or mention a name: its own page first, then the newest."""
        from recall.graph.knowledge import memories_about

        listing = partial(memories_about, name=_checked_name(name), top=_checked_top(top))
        return self._list(listing, filters, refresh, read_only)

    def evolution(
        self,
        name: str,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """The notes about a name and their supersession chains, oldest first."""
        from recall.graph.knowledge import evolution

        listing = partial(evolution, name=_checked_name(name), top=_checked_top(top))
        return self._list(listing, filters, refresh, read_only)

    def subgraph(self, name: str, *, depth: int = 1, refresh: bool | None = None, read_only: bool = False) -> Graph:
        """The notes and entities around a name."""
        from recall.graph.subgraph import subgraph

        if not 1 <= depth <= limits.GRAPH_DEPTH:
            raise UsageError(f"--depth must be between 1 and {limits.GRAPH_DEPTH}, not {depth}.")
        name = _checked_name(name)

        def question(index: Index, notices: Notices) -> Graph:
            return replace(subgraph(index, name, depth), notices=list(notices))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def status(self) -> Status:
        """What is indexed and pending. It changes nothing."""
        from recall.workspace.status import status

        config = self._workspace.current_config()
        with self._workspace.open_or_empty() as index, index.snapshot():
            return status(index, config)

    def doctor(self) -> list[Finding]:
        """Check the sources, SQLite, the model and the index. Each finding that is not ok has a remedy."""
        from recall.workspace.doctor import doctor

        return doctor(self._workspace)

    def _searching(
        self,
        text: str,
        filters: Filters,
        options: Options,
        record: bool,
        refresh: bool | None,
        read_only: bool,
        finish: Callable[[list[Found], Notices], tuple[Item, list[str]]],
    ) -> Item:
        """`finish` makes the result of what was found, and names the notes that count as recalled."""
        from recall.search import pipeline

        def question(index: Index, notices: Notices) -> Item:
            config = self._config
            criteria = read_filters(index, config, filters, notices)
            standing = read_standing(index, config, filters)
            found = pipeline.search(index, text, criteria, standing, options, config, self._workspace.runner, notices)
            result, recalled = finish(found, notices)
            if record and not read_only:
                self._record_recalls(index, recalled)
            return result

        needs: Refresh = "keywords" if options.mode == "keyword" else "vectors"
        return self._workspace.read(question, needs, refresh, read_only)

    def _list(
        self, listing: Callable[..., list[Excerpt]], filters: Filters, refresh: bool | None, read_only: bool
    ) -> Results[Excerpt]:
        def question(index: Index, notices: Notices) -> Results[Excerpt]:
            selection = read_selection(index, self._config, filters, notices)
            standing = read_standing(index, self._config, filters)
            return notices.around(listing(index, selection, standing, notices=notices))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def _record_recalls(self, index: Index, paths: Iterable[str]) -> None:
        decay.record_recalls(index, UsageStore(self._config.index_path), paths, today())


def _as_hits(found: list[Found], notices: Notices) -> tuple[Results[Hit], list[str]]:
    hits = [each.hit for each in found]
    return notices.around(hits), _recalled(hits)


def _recalled(hits: Sequence[Hit]) -> list[str]:
    return [hit.path for hit in hits if not hit.weak and hit.score > 0]


def _checked_top(top: int) -> int:
    if not 1 <= top <= limits.TOP:
        raise UsageError(f"--top must be between 1 and {limits.TOP:,}, not {top}.")
    return top


def _checked_name(name: str) -> str:
    from recall.formats.markdown.properties import linked_name
    from recall.plumbing.printable import well_formed

    bare = linked_name(well_formed(name).strip()).lstrip("#").strip()
    if not 0 < len(bare) <= limits.NAME_CHARS:
        raise UsageError(f"Give a name of 1 to {limits.NAME_CHARS} characters. `recall kg entities` lists some.")
    return bare
