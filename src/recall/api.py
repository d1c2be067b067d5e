"""The public Python API. The command line, the MCP server and the dashboard are thin layers on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar, get_args

from recall import limits
from recall.config import load_config, user_config_path
from recall.errors import UsageError
from recall.records import Excerpt, Filters, Hit, IngestReport, Mode, Results
from recall.reporting import Progress
from recall.workspace.opening import Refresh, Workspace

if TYPE_CHECKING:
    from recall.corpus.context import Context
    from recall.store.index import Index
    from recall.views import Document, Entity, Finding, Graph, Status

Location = str | os.PathLike[str]
Answer = TypeVar("Answer")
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
    ) -> Results[Hit]:
        """Ranked passages with citations. `rerank` and `refresh` default to the config; `record` counts recalls."""
        from recall.search import find
        from recall.search.options import Options

        if mode not in get_args(Mode):
            raise UsageError(f"Unknown mode {mode!r}. Use one of: {', '.join(get_args(Mode))}.")
        config = self._workspace.current_config()
        rerank = config.rerank if rerank is None else rerank
        options = Options(mode, _checked_top(top), dedupe, rerank, low_score_threshold, min_score)
        text, record = find.checked(query), record and not read_only
        if mode == "literal":
            from recall.search.literal import search_literally

            return search_literally(config, text, filters, options, record)
        depth: Refresh = "keywords" if mode == "keyword" else "vectors"
        runner = self._workspace.runner
        runner.forget_failures()
        return self._ask(
            lambda context: find.find(context, text, options, runner, record), filters, refresh, read_only, depth
        )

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
        return self._ask(lambda context: recent(context, _checked_top(top)), filters, refresh, read_only)

    def show(self, ref: str, *, refresh: bool | None = None, read_only: bool = False) -> Document:
        """A note or part of one. `ref` is a path, a slug, `path:line` (that section) or `path:from-to`."""
        from recall.corpus.show import show

        def opened(context: Context) -> Document:
            document = show(context, ref)
            if not read_only:
                context.record_recalls([document.path])
            return document

        return self._ask(opened, _NO_FILTERS, refresh, read_only)

    def entities(
        self, filters: Filters = _NO_FILTERS, *, top: int = 100, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Entity]:
        """The people, places and things that the most notes are about."""
        from recall.graph.knowledge import commonest

        return self._ask(lambda context: commonest(context, _checked_top(top)), filters, refresh, read_only)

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

        name, top = _checked_name(name), _checked_top(top)
        return self._ask(lambda context: memories_about(context, name, top), filters, refresh, read_only)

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

        name, top = _checked_name(name), _checked_top(top)
        return self._ask(lambda context: evolution(context, name, top), filters, refresh, read_only)

    def subgraph(self, name: str, *, depth: int = 1, refresh: bool | None = None, read_only: bool = False) -> Graph:
        """The notes and entities around a name."""
        from recall.graph.subgraph import subgraph

        if not 1 <= depth <= limits.GRAPH_DEPTH:
            raise UsageError(f"--depth must be between 1 and {limits.GRAPH_DEPTH}, not {depth}.")
        name = _checked_name(name)
        return self._ask(lambda context: subgraph(context, name, depth), _NO_FILTERS, refresh, read_only)

    def status(self) -> Status:
        """What is indexed and pending. It changes nothing."""
        from recall.workspace.doctor import status

        return status(self._workspace)

    def doctor(self) -> list[Finding]:
        """Check the sources, SQLite, the model and the index. Each finding that is not ok has a remedy."""
        from recall.workspace.doctor import doctor

        return doctor(self._workspace)

    def _ask(
        self,
        question: Callable[[Context], Answer],
        filters: Filters,
        refresh: bool | None,
        read_only: bool,
        depth: Refresh = "keywords",
    ) -> Answer:
        from recall.corpus.context import Context

        def work(index: Index, report: IngestReport) -> Answer:
            context = Context(index, self._workspace.config, filters)
            context.notices[:0] = report.notices
            answer = question(context)
            if isinstance(answer, Results):
                answer.missing_sources = report.missing_sources
            return answer

        return self._workspace.read(work, depth, refresh, read_only)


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
