"""The public Python API. The command line, the MCP server and the dashboard are thin layers on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, get_args

from recall import limits
from recall.analysis.dates import today
from recall.config import Config, load_config
from recall.config.locate import named_config
from recall.corpus import decay
from recall.corpus.filters import read_selection
from recall.corpus.standing import read_standing
from recall.errors import UsageError
from recall.plumbing.variables import as_written
from recall.records import Answer, Excerpt, Filters, Hit, IngestReport, Mode, Results, Values
from recall.reporting import Notices, Progress
from recall.search.options import Options, checked_query
from recall.store.index import Index
from recall.store.usage import UsageStore
from recall.workspace.opening import Workspace

if TYPE_CHECKING:
    from recall.search.pipeline import Found
    from recall.views import (
        Context,
        Document,
        Entity,
        Finding,
        Graph,
        ImportReport,
        Installation,
        Remembered,
        Status,
        Tag,
    )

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
        dir: Location | Sequence[Location] | None = None,
        db: Location | None = None,
        corpus: str | None = None,
        discover: bool = True,
        keep_warm: bool = False,
        progress: Progress | None = None,
    ) -> None:
        if corpus and (config or dir):
            raise UsageError("--corpus names the corpus, and so do --config and --dir. Give one of them.")
        folders = [dir] if isinstance(dir, str | os.PathLike) else list(dir or ())
        settings = load_config(named_config(corpus) if corpus else config, list(filter(None, folders)), db, discover)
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

    @property
    def memory(self) -> Path | None:
        """The folder that recall writes notes in, if the corpus has one."""
        return self._config.memory

    @property
    def masks_credentials(self) -> bool:
        return self._config.redact

    @staticmethod
    def init(folders: Sequence[Location], config: Location | None = None, *, corpus: str | None = None) -> Path:
        """Write a commented config for the folders, and return its path. An existing file is never replaced."""
        from recall.config import editing

        return editing.init(folders, config, corpus)

    @staticmethod
    def add_sources(
        folders: Sequence[Location], config: Location | None = None, *, corpus: str | None = None
    ) -> tuple[Path, list[Path]]:
        """Add folders to a config, keeping its comments. Returns its path, and the folders that were new to it."""
        from recall.config import editing

        return editing.add(folders, config, corpus)

    @staticmethod
    def trust(config: Location | None = None) -> tuple[Path, list[str]]:
        """Accept a config that is only found. Returns its path, and the keys that this allows."""
        from recall.config import editing

        return editing.accept(config)

    @staticmethod
    def stop() -> int:
        """Stop this user's background model processes, and return how many there were."""
        from recall.models import warm

        locks = [lock for lock, _, _ in warm.running()]
        for lock in locks:
            warm.stop(lock)
        return len(locks)

    def ingest(self, *, embed: bool = True, rebuild: bool = False, prune: bool = False) -> IngestReport:
        """Bring the index up to date: keywords first, then vectors. Installed agents' conversations come first."""
        warnings = []
        if self.memory and (self._config.home / "agents.json").exists():
            from recall.installing.install import installed

            folders = [
                folder for listed in installed(self._config).values() for folder in listed if os.path.isdir(folder)
            ]
            warnings = self._import(folders, with_zips=False).warnings
        report = self._workspace.ingest(embed, rebuild, prune)
        report.warnings[:0] = warnings
        return report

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
        regex: bool = False,
    ) -> Results[Hit]:
        """Ranked passages with citations. `rerank` and `refresh` default to the config; `record` counts recalls."""
        if mode not in get_args(Mode):
            raise UsageError(f"Unknown mode {mode!r}. Use one of: {', '.join(get_args(Mode))}.")
        config = self._workspace.current_config()
        rerank = config.rerank if rerank is None else rerank
        options = Options(mode, _checked_top(top), dedupe, rerank, low_score_threshold, min_score, explain, regex)
        if regex and mode != "literal":
            raise UsageError("--regex works only with --mode literal. Add that.")
        text = checked_query(query)
        record = record and not read_only
        if mode == "literal":
            from recall.search.literal import search_literally

            return search_literally(config, text, filters, options, record, self._workspace.new_notices())
        from recall.workspace.searching import searching

        return searching(self._workspace, text, filters, options, record, refresh, read_only, _as_hits)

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
        from recall.workspace.searching import searching

        config = self._workspace.current_config()
        text = checked_query(question)
        options = Options(top=max(_checked_top(top), asking.NOTES_CONSIDERED), passages_read=asking.PASSAGES_OF_A_NOTE)

        def read(found: list[Found], notices: Notices) -> tuple[Results[Answer], list[str]]:
            hits = asking.answer(text, found, config, self._workspace.reading_runner(), notices)[:top]
            return notices.around(hits), _recalled(hits)

        return searching(self._workspace, text, filters, options, record, refresh, read_only, read)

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
        from recall.workspace.searching import searching

        budget = context.checked_budget(tokens)
        if question is None:
            from recall.memory.operations import brief

            return brief(self._workspace, filters, budget, refresh, read_only)

        def pack(found: list[Found], notices: Notices) -> tuple[Context, list[str]]:
            packed = context.of_question(found, budget, notices)
            return packed, [] if packed.weak else [quote.path for quote in packed.passages]

        options = Options(top=context.notes_considered(budget))
        return searching(self._workspace, checked_query(question), filters, options, record, refresh, read_only, pack)

    def recent(
        self,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 10,
        days: int | None = None,
        each_entry: bool = False,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """Notes, newest first by their own date and time. With `each_entry`, a running log is listed at each."""
        from recall.corpus.recent import recent, recent_entries

        if days is not None:
            if days < 0 or filters.since:
                raise UsageError("--days takes a number of 0 or more, and stands in place of --since.")
            filters = replace(filters, since=f"{days}d")
        return self._list(
            partial(recent_entries if each_entry else recent, top=_checked_top(top)), filters, refresh, read_only
        )

    def show(self, ref: str, *, refresh: bool | None = None, read_only: bool = False) -> Document:
        """A note or part of one. `ref` is a path, a slug, `path:line` (that section) or `path:from-to`."""
        from recall.corpus.show import show

        def question(index: Index, notices: Notices) -> Document:
            document = show(index, self._config, ref, notices)
            if not read_only:
                self._record_recalls(index, [document.path])
            return document

        return self._workspace.read(question, "keywords", refresh, read_only)

    def related(
        self,
        ref: str,
        filters: Filters = _NO_FILTERS,
        *,
        top: int = 10,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Hit]:
        """The notes nearest to that one, by meaning and by links."""
        from recall.search.related import related

        def question(index: Index, notices: Notices) -> Results[Hit]:
            selection = read_selection(index, self._config, filters, notices)
            standing = read_standing(index, self._config, filters)
            return notices.around(related(index, self._config, ref, selection, standing, _checked_top(top)))

        return self._workspace.read(question, "vectors", refresh, read_only)

    def tags(
        self, filters: Filters = _NO_FILTERS, *, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Tag]:
        """Every tag, with the number of notes that have it, the commonest first."""
        from recall.corpus.tags import tags

        def question(index: Index, notices: Notices) -> Results[Tag]:
            selection = read_selection(index, self._config, filters, notices)
            return notices.around(tags(index, selection, read_standing(index, self._config, filters)))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def backlinks(
        self, ref: str, *, top: int = 100, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Excerpt]:
        """The notes that link to that one, each at the line that does."""
        from recall.corpus.links import backlinks

        def question(index: Index, notices: Notices) -> Results[Excerpt]:
            return notices.around(backlinks(index, self._config, ref, _checked_top(top)))

        return self._workspace.read(question, "keywords", refresh, read_only)

    def follow(self, link: str, origin: str) -> tuple[str, int | None]:
        """The note that a link in the note `origin` leads to, and the line where it names a place."""
        from recall.corpus.following import follow

        return self._workspace.read(lambda index, _: follow(index, self._config, link, origin), "keywords", None, False)

    def image(self, link: str, origin: str) -> Path:
        """The file of a picture that the note `origin` embeds."""
        from recall.corpus.images import find_image

        return find_image(self._config, link, self.show(origin, read_only=True).path)

    def complete_name(self, typed: str, *, top: int = 10) -> list[str]:
        """The entities that have a word beginning like that, the commonest first."""
        from recall.graph.knowledge import completions

        return self._workspace.read(
            lambda index, _: completions(index, typed, _checked_top(top)), "keywords", False, False
        )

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

    def import_conversations(self, paths: Sequence[Location] = ()) -> ImportReport:
        """Turn transcripts and exports into notes in the memory folder. With no paths, the agents' own folders."""
        named = [os.path.abspath(os.path.expanduser(path)) for path in paths]
        if missing := [path for path in named if not os.path.exists(path)]:
            raise UsageError(f"There is no {missing[0]}. Give a transcript, an export or a folder of them.")
        report = self._import(named or list(map(str, self.transcript_folders())), with_zips=bool(named))
        if report.added or report.updated:
            self._workspace.ingest(with_vectors=False)
        return report

    def transcript_folders(self, agent: str | None = None) -> list[Path]:
        """Where that agent, or each of them, keeps its transcripts on this machine."""
        from recall.memory.transcripts import AGENTS, folders_of

        folders = (folder for name in ([agent] if agent else AGENTS) for folder in folders_of(name))
        return [Path(folder) for folder in folders if os.path.isdir(folder)]

    def remember(
        self,
        text: str,
        *,
        kind: str = "fact",
        title: str | None = None,
        project: str | None = None,
        tags: Values = (),
        supersedes: Values = (),
    ) -> Remembered:
        """Write one note in the memory folder, unless it holds that text already."""
        from recall.memory.operations import remember

        return remember(self._workspace, text, kind, title, project, _listed(tags), _listed(supersedes))

    def forget(self, ref: str) -> list[str]:
        """Remove a note that recall wrote, and every trace of it in the index. Returns the files that went."""
        from recall.memory.operations import forget

        return forget(self._workspace, ref)

    def hook(self, event: Mapping[str, Any]) -> str:
        """The context to add for an agent's hook event, if any. From then on this object downloads nothing."""
        from recall.memory.hooks import answer_event

        return answer_event(self._workspace, event)

    def capture(self, transcript: str) -> list[str]:
        """What a hook leaves to a detached process: import that transcript, then ingest. Returns the failures."""
        from recall.memory.hooks import capture

        return capture(self._workspace, transcript)

    def install(self, agent: str, *, dry_run: bool = False) -> Installation:
        """Register the MCP server, the skill and the hooks with claude, codex or gemini."""
        from recall.installing.install import install
        from recall.memory.folder import MemoryFolder

        MemoryFolder(self._config)  # the hooks need one
        return install(agent, self._config, dry_run)

    @staticmethod
    def preview_install(agent: str) -> Installation:
        """What `install` would change for a user who has no config yet."""
        from recall.config.editing import future_own_config
        from recall.installing.install import install

        return install(agent, future_own_config(), dry_run=True)

    @staticmethod
    def uninstall(agent: str, *, dry_run: bool = False) -> Installation:
        from recall.installing.install import install

        return install(agent, None, dry_run)

    def status(self, *, refresh: bool = False) -> Status:
        """What is indexed and pending. Without `refresh`, it changes nothing."""
        from recall.workspace.status import status

        if refresh:
            self._workspace.read(lambda index, notices: None, "vectors", None, False)
        config = self._workspace.current_config()
        with self._workspace.open_or_empty() as index, index.snapshot():
            return status(index, config)

    def doctor(self) -> list[Finding]:
        """Check the sources, SQLite, the model and the index. Each finding that is not ok has a remedy."""
        from recall.installing.install import check_agents
        from recall.workspace.doctor import doctor

        findings = [*doctor(self._workspace), *check_agents(self._config)]
        return [replace(finding, message=as_written(finding.message)) for finding in findings]

    def _import(self, paths: list[str], with_zips: bool) -> ImportReport:
        from recall.memory.folder import MemoryFolder
        from recall.memory.importing import import_paths

        return import_paths(MemoryFolder(self._workspace.current_config()), paths, with_zips, self._workspace.progress)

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


def _listed(values: Values) -> list[str]:
    return [values] if isinstance(values, str) else list(values)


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
