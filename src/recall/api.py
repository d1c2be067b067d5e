"""The public Python API. The command line, the MCP server and the dashboard are thin layers on it.

Each method imports what it uses, so that a command pays only for what it runs.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar, get_args

from recall import limits
from recall.config.llm import LanguageModel
from recall.config.load import Location, load_config, named_config
from recall.corpus import Corpus
from recall.errors import ModelError, UsageError
from recall.index.workspace import UNLIMITED, Access, Budget, Workspace
from recall.reporting import Progress
from recall.results import (
    NO_FILTERS,
    Answer,
    Context,
    Excerpt,
    Filters,
    Finding,
    Hit,
    IngestReport,
    Mode,
    Results,
    Values,
)
from recall.search.options import (
    Options,
    checked_budget,
    checked_query,
    checked_wordings,
)
from recall.search.parameters import WEAK_BELOW
from recall.system.variables import as_written

if TYPE_CHECKING:
    from recall.agents.install import Installation
    from recall.index.status import Status
    from recall.memory.archive import ImportReport
    from recall.memory.distill import DistillReport
    from recall.memory.remember import Remembered
    from recall.notes.graph import Entity, Graph
    from recall.notes.lists import Month, Tag
    from recall.notes.marked import Decision, Task
    from recall.notes.show import Document
    from recall.notes.view import View
    from recall.search.pipeline import Found

Item = TypeVar("Item")


class Recall:
    """One corpus of notes.

    With neither `config` nor `dir`, the corpus is found as the command line finds it. With
    `keep_warm`, searches may start the background process that keeps a model loaded.
    With `for_agent`, a named config that was installed on trust must still be trusted.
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
        for_agent: bool = False,
        progress: Progress | None = None,
    ) -> None:
        if corpus and (config or dir):
            raise UsageError(
                "--corpus names the corpus, and so do --config and --dir. Give one of them."
            )
        if corpus:
            config = named_config(corpus)
        folders = [dir] if isinstance(dir, str | os.PathLike) else dir or []
        settings = load_config(
            config,
            [each for each in folders if each],
            db=db,
            discover=discover,
            for_agent=for_agent,
        )
        seconds = settings.keep_warm if keep_warm else 0
        self._workspace = Workspace(settings, progress or Progress(), seconds)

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
    def memory(self) -> Path | None:
        """The folder that recall writes notes in, if the corpus has one."""
        return self._workspace.config.memory

    @property
    def masks_credentials(self) -> bool:
        return self._workspace.config.redact

    # Questions

    def search(
        self,
        query: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        mode: Mode = "hybrid",
        dedupe: bool = True,
        rerank: bool | None = None,
        low_score_threshold: float = WEAK_BELOW,
        min_score: float = 0,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
        explain: bool = False,
        regex: bool = False,
        also: Values = (),
    ) -> Results[Hit]:
        """Find ranked passages, with citations. `rerank` and `refresh` default to the config."""
        if mode not in get_args(Mode):
            raise UsageError(f"Unknown mode {mode!r}. Use one of: {', '.join(get_args(Mode))}.")
        if regex and mode != "literal":
            raise UsageError("--regex works only with --mode literal. Add that.")
        if also and mode == "literal":
            raise UsageError("--also does not work with --mode literal. Use --regex with a|b.")
        options = Options(
            mode=mode,
            top=_checked_top(top),
            dedupe=dedupe,
            rerank=bool(self._workspace.config.rerank) if rerank is None else rerank,
            low_score_threshold=low_score_threshold,
            min_score=min_score,
            explain=explain,
            regex=regex,
            also=checked_wordings(also),
        )
        text = checked_query(query)
        record = record and not read_only
        if mode == "literal":
            from recall.search.literal import search_literally

            return search_literally(self._workspace, text, filters, options, record=record)
        from recall.search.pipeline import search

        access = Access(refresh=refresh, read_only=read_only)
        found = search(self._workspace, text, filters, options, access)
        hits = [result.hit for result in found.results]
        if record:
            self._record_hits(found, hits)
        return found.notices.results(hits)

    def ask(
        self,
        question: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 3,
        also: Values = (),
        llm: bool = True,
        wait: bool = True,
        explain: bool = False,
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
    ) -> Results[Answer]:
        """Find hits that a model has read. Each says whether it answers, and in which words.

        With the config's language model, each hit is a quotation and the first has the reply.
        Without `wait`, a local model that is missing is downloaded in the background.
        """
        text = checked_query(question)
        options = Options(
            top=_checked_top(top),
            also=checked_wordings(also),
            explain=explain,
            waits_for_models=wait,
        )
        from recall.answers.ask import ask, ask_locally

        access = Access(refresh=refresh, read_only=read_only)
        answer = ask if llm else ask_locally
        hits, found = answer(self._workspace, text, filters, options, access)
        if record and not read_only:
            self._record_hits(found, hits)
        return found.notices.results(hits)

    def context(
        self,
        question: str | None = None,
        filters: Filters = NO_FILTERS,
        *,
        tokens: int = 1500,
        also: Values = (),
        refresh: bool | None = None,
        read_only: bool = False,
        record: bool = True,
    ) -> Context:
        """Gather the passages that bear on a question. With none, brief on the project."""
        budget = checked_budget(tokens)
        wordings = checked_wordings(also)
        if wordings and question is None:
            raise UsageError("--also gives other wordings of a question. Give the question too.")
        access = Access(refresh=refresh, read_only=read_only)
        if question is None:
            from recall.memory.briefing import Session, brief

            def work(corpus: Corpus) -> Context:
                return brief(corpus, filters, budget, Session())

            return self._workspace.read(work, access)
        from recall.answers.context import context_for, notes_considered
        from recall.search.pipeline import search

        options = Options(top=notes_considered(budget), also=wordings, drops_copies=True)
        found = search(self._workspace, checked_query(question), filters, options, access)
        context = context_for(found, budget)
        if record and not read_only and not context.weak:
            self._workspace.record_recalls(found.digests(quote.path for quote in context.passages))
        return context

    def _record_hits(self, found: Found, hits: Sequence[Hit]) -> None:
        recalled = [hit.path for hit in hits if not hit.weak and hit.score > 0]
        self._workspace.record_recalls(found.digests(recalled))

    # Reading and listing notes

    def show(self, ref: str, *, refresh: bool | None = None, read_only: bool = False) -> Document:
        """Read a note by its path or slug, or a part by `:line`, `:from-to` or `#Heading`."""
        from recall.notes.show import show
        from recall.store.notes import digests

        def work(corpus: Corpus) -> Document:
            document = show(corpus, ref)
            if not read_only:
                self._workspace.record_recalls(digests(corpus.index, [document.path]))
            return document

        return self._workspace.read(work, Access(refresh=refresh, read_only=read_only))

    def recent(
        self,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        days: int | None = None,
        each_entry: bool = False,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """List notes, newest first. With `each_entry`, a running log is listed at each entry."""
        from recall.notes.lists import recent, recent_entries

        if days is not None:
            if days < 0 or filters.since:
                raise UsageError(
                    "--days takes a number of 0 or more, and stands in place of --since."
                )
            filters = replace(filters, since=f"{days}d")
        listing = recent_entries if each_entry else recent
        access = Access(refresh=refresh, read_only=read_only)
        return self._list(lambda view: listing(view, _checked_top(top)), filters, access)

    def decisions(
        self,
        topic: str | None = None,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 50,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Decision]:
        """List decision records, and the decisions marked in other notes, newest first."""
        from recall.notes.marked import decisions

        access = Access(refresh=refresh, read_only=read_only)
        return self._list(lambda view: decisions(view, topic, _checked_top(top)), filters, access)

    def tasks(
        self,
        topic: str | None = None,
        filters: Filters = NO_FILTERS,
        *,
        owner: str | None = None,
        done: bool = False,
        top: int = 50,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Task]:
        """List the open tasks that notes mark, or the finished ones, newest first."""
        from recall.notes.marked import tasks

        def listing(view: View) -> list[Task]:
            return tasks(view, topic, _checked_top(top), owner=owner, done=done)

        return self._list(listing, filters, Access(refresh=refresh, read_only=read_only))

    def related(
        self,
        ref: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 10,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Hit]:
        """List the notes nearest to that one, by meaning and by links."""
        from recall.search.related import related

        access = Access(refresh=refresh, read_only=read_only, needs_vectors=True)
        return self._list(lambda view: related(view, ref, _checked_top(top)), filters, access)

    def tags(
        self, filters: Filters = NO_FILTERS, *, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Tag]:
        """List every tag with the number of notes that have it, the commonest first."""
        from recall.notes.lists import tags

        return self._list(tags, filters, Access(refresh=refresh, read_only=read_only))

    def months(self, filters: Filters = NO_FILTERS) -> Results[Month]:
        """Count the notes of each month and kind, the oldest first."""
        from recall.notes.lists import months

        return self._list(months, filters, Access())

    def values(self, name: str) -> list[str]:
        """List what the filter kind, tag or project could be given, the commonest first."""
        from recall.store.notes import kinds
        from recall.store.selection import facet_values

        with self._workspace.inspect() as corpus:
            index = corpus.index
            return list(kinds(index)) if name == "kind" else facet_values(index, name, limits.TOP)

    def backlinks(
        self, ref: str, *, top: int = 100, refresh: bool | None = None, read_only: bool = False
    ) -> Results[Excerpt]:
        """List the notes that link to that one, each at the line that does."""
        from recall.notes.links import backlinks

        access = Access(refresh=refresh, read_only=read_only)
        return self._list(lambda view: backlinks(view, ref, _checked_top(top)), NO_FILTERS, access)

    def follow(self, link: str, origin: str) -> tuple[str, int | None]:
        """Find the note that a link in the note `origin` leads to, and the line if it names one."""
        from recall.notes.links import follow

        return self._workspace.read(lambda corpus: follow(corpus, link, origin), Access())

    def follow_all(self, links: Sequence[str], origin: str) -> dict[str, tuple[str, int | None]]:
        """Follow several links of one note. Those that lead nowhere are left out."""
        from recall.notes.links import follow_all

        access = Access(refresh=False)
        return self._workspace.read(lambda corpus: follow_all(corpus, links, origin), access)

    def image(self, link: str, origin: str) -> Path:
        """Find the file of a picture that the note `origin` embeds."""
        from recall.notes.links import find_image

        note = self.show(self.show(origin, read_only=True).path, read_only=True)  # all of it
        return find_image(self._workspace.config, link, note.path, note.text)

    def _list(
        self, listing: Callable[[View], list[Item]], filters: Filters, access: Access
    ) -> Results[Item]:
        from recall.notes.view import View

        def work(corpus: Corpus) -> Results[Item]:
            return corpus.notices.results(listing(View(corpus, filters)))

        return self._workspace.read(work, access)

    # The knowledge graph

    def entities(
        self,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Entity]:
        """List the people, places and things that the most notes are about."""
        from recall.notes.graph import top_entities

        access = Access(refresh=refresh, read_only=read_only)
        return self._list(lambda view: top_entities(view, _checked_top(top)), filters, access)

    def complete_name(self, typed: str, *, top: int = 10) -> list[str]:
        """List the entities that have a word beginning like that, the commonest first."""
        from recall.notes.graph import completions

        top = _checked_top(top)
        access = Access(refresh=False)
        return self._workspace.read(lambda corpus: completions(corpus.index, typed, top), access)

    def memories_about(
        self,
        name: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """List the notes that link to or mention a name: its own page first, then the newest."""
        from recall.notes.graph import checked_name, memories_about

        name, top = checked_name(name), _checked_top(top)
        access = Access(refresh=refresh, read_only=read_only)
        return self._list(lambda view: memories_about(view, name, top), filters, access)

    def evolution(
        self,
        name: str,
        filters: Filters = NO_FILTERS,
        *,
        top: int = 100,
        refresh: bool | None = None,
        read_only: bool = False,
    ) -> Results[Excerpt]:
        """List the notes about a name and their supersession chains, oldest first."""
        from recall.notes.graph import checked_name, evolution

        name, top = checked_name(name), _checked_top(top)
        access = Access(refresh=refresh, read_only=read_only)
        return self._list(lambda view: evolution(view, name, top), filters, access)

    def subgraph(
        self, name: str, *, depth: int = 1, refresh: bool | None = None, read_only: bool = False
    ) -> Graph:
        """Draw the notes and entities around a name."""
        from recall.notes.graph import checked_name, subgraph

        if not 1 <= depth <= limits.GRAPH_DEPTH:
            raise UsageError(f"--depth must be between 1 and {limits.GRAPH_DEPTH}, not {depth}.")
        name = checked_name(name)

        def work(corpus: Corpus) -> Graph:
            return replace(subgraph(corpus.index, name, depth), notices=list(corpus.notices))

        return self._workspace.read(work, Access(refresh=refresh, read_only=read_only))

    # Memory

    def import_conversations(self, paths: Sequence[Location] = ()) -> ImportReport:
        """Turn transcripts and exports into notes. With no paths, read the agents' own folders."""
        from recall.memory.importer import import_and_index

        named = [os.path.abspath(os.path.expanduser(path)) for path in paths]
        for path in named:
            if not os.path.exists(path):
                advice = "Give a transcript, an export or a folder of them."
                raise UsageError(f"There is no {path}. {advice}")
        folders = [str(folder) for folder in self.transcript_folders()]
        return import_and_index(self._workspace, named or folders, are_named=bool(named))

    def transcript_folders(self, agent: str | None = None) -> list[Path]:
        """List where that agent, or each of them, keeps its transcripts on this machine."""
        from recall.agents import registry

        agents = [registry.installable(agent)] if agent else registry.AGENTS
        folders = [folder for each in agents for folder in each.transcript_folders()]
        return [folder for folder in folders if folder.is_dir()]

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
        from recall.memory.remember import checked_memory, remember

        memory = checked_memory(text, kind, title, project, _listed(tags))
        return remember(self._workspace, memory, _listed(supersedes))

    def distill(
        self,
        *,
        project: Values = (),
        since: str | None = None,
        max_tokens: int = limits.DISTILL_TOKENS,
        dry_run: bool = False,
    ) -> DistillReport:
        """Have the language model read the new sessions, and keep what they teach."""
        from recall.memory.distill import Distiller

        if max_tokens < 1:
            raise UsageError(f"--max-tokens must be at least 1, not {max_tokens}.")
        distiller = Distiller(self._workspace, max_tokens)
        filters = Filters(project=project, since=since)
        return distiller.estimate(filters) if dry_run else distiller.run(filters)

    def forget(self, ref: str) -> Results[str]:
        """Remove a note that recall wrote, and every trace of it. Returns the files that went."""
        from recall.memory.forget import forget

        return forget(self._workspace, ref)

    def forget_project(self, name: str, *, dry_run: bool = False) -> Results[str]:
        """Remove every note that recall wrote for a project. Returns the files."""
        from recall.memory.forget import forget_project

        return forget_project(self._workspace, name, dry_run=dry_run)

    # Agents

    def hook(self, event: Mapping[str, Any]) -> str:
        """Return the context to add for an agent's hook event, if any. It downloads nothing."""
        from recall.hooks.events import answer_event

        return answer_event(self._workspace, event)

    def capture(self, transcript: str, *, has_ended: bool = False) -> list[str]:
        """Do a hook's slow part: import that transcript, then ingest. Returns the failures."""
        from recall.hooks.capture import capture

        return capture(self._workspace, transcript, has_ended=has_ended)

    def install(self, agent: str, *, dry_run: bool = False) -> Installation:
        """Register the MCP server, the skill and the hooks with an agent."""
        from recall.agents.install import install
        from recall.memory.folder import MemoryFolder

        config = self._workspace.config
        MemoryFolder(config)  # the hooks need one
        return install(agent, config, dry_run=dry_run)

    @staticmethod
    def preview_install(agent: str) -> Installation:
        """Show what `install` would change for a user who has no config yet."""
        from recall.agents.install import install
        from recall.config.edit import future_own_config

        return install(agent, future_own_config(), dry_run=True)

    @staticmethod
    def uninstall(agent: str, *, dry_run: bool = False) -> Installation:
        """Take recall out of an agent's settings."""
        from recall.agents.install import uninstall

        return uninstall(agent, dry_run=dry_run)

    # Set-up and the index

    @staticmethod
    def init(
        folders: Sequence[Location], config: Location | None = None, *, corpus: str | None = None
    ) -> Path:
        """Write a commented config for the folders, and return its path. It replaces no file."""
        from recall.config import edit

        return edit.init(folders, config, corpus)

    @staticmethod
    def add_sources(
        folders: Sequence[Location], config: Location | None = None, *, corpus: str | None = None
    ) -> tuple[Path, list[Path]]:
        """Add folders to a config. Returns its path, and the folders that were new to it."""
        from recall.config import edit

        return edit.add_sources(folders, config, corpus)

    @staticmethod
    def trust(config: Location | None = None) -> tuple[Path, list[str]]:
        """Accept a config that is only found. Returns its path, and the keys that this allows."""
        from recall.config import edit

        return edit.accept(config)

    @property
    def llm(self) -> LanguageModel | None:
        """The language model that `ask` uses, if there is one."""
        return self._workspace.config.llm

    def set_llm(self, name: str) -> LanguageModel | None:
        """Test a language model with one call, and write it into the config. `none` removes it."""
        from recall.config import edit, llm
        from recall.models.llm import Client

        file = self._workspace.config.file
        if not file:
            raise UsageError(
                "A folder given with --dir has no config. Run `recall init DIR` first."
            )
        setting = llm.resolve(llm.check(name, "llm"), file)
        if setting:
            try:
                Client(setting, self._workspace.progress).test()
            except ModelError as error:
                raise ModelError(f"{name} was not set: {error}.") from None
        edit.set_trusted_key(file, "llm", name if setting else None)
        return setting

    @property
    def warnings(self) -> list[str]:
        """What is amiss in the config, such as keys that wait for trust."""
        return list(self._workspace.config.warnings)

    @staticmethod
    def stop() -> int:
        """Stop this user's background model processes, and return how many there were."""
        from recall.models import warm

        locks = [lock for lock, _, _ in warm.running()]
        for lock in locks:
            warm.stop(lock)
        return len(locks)

    def ingest(
        self, *, embed: bool = True, rebuild: bool = False, prune: bool = False
    ) -> IngestReport:
        """Import the installed agents' conversations, then index keywords, then vectors."""
        config = self._workspace.config
        warnings = []
        if config.memory and config.agents_record.exists():
            from recall.memory.importer import import_installed

            warnings = import_installed(self._workspace).warnings
        budget = UNLIMITED if embed else Budget(embed_seconds=0)
        report = self._workspace.ingest(budget, rebuild=rebuild, prune=prune, check_recalls=True)
        report.warnings[:0] = warnings
        return report

    def watch(
        self, *, embed: bool = True, stop: threading.Event | None = None
    ) -> Iterator[IngestReport]:
        """Ingest after each change until `stop` is set. Yields the first report, and any news."""
        from recall.index.watch import watch

        return watch(self._workspace, stop or threading.Event(), embed=embed)

    def status(self, *, refresh: bool = False) -> Status:
        """Report what is indexed and pending. Without `refresh`, it changes nothing."""
        from recall.index.status import status

        if refresh:
            self._workspace.refresh(Access(needs_vectors=True))
        with self._workspace.inspect() as corpus, corpus.index.snapshot():
            return status(corpus)

    def unread(self) -> dict[str, int]:
        """Count the documents in the sources that are not read, by type."""
        from recall.sources.inventory import unread_documents

        return unread_documents(self._workspace.config)

    def ask_download(self) -> int:
        """Count the bytes that the first `ask` without a language model would download."""
        from recall.answers.reading import Readers
        from recall.models.files import download_size

        with self._workspace.inspect() as corpus:
            language = next(iter(corpus.index.totals().languages), "english")
        readers = Readers.for_languages({language}, self._workspace.config)
        return sum(download_size(name) for name in readers if isinstance(name, str))

    def check_notes(self) -> list[Finding]:
        """Give what `doctor` finds in the sources and the notes, which is its quick part."""
        from recall.index.doctor import check_notes

        with self._workspace.inspect() as corpus:
            return [replace(each, message=as_written(each.message)) for each in check_notes(corpus)]

    def doctor(self) -> list[Finding]:
        """Check the set-up and the index. Each finding that is not ok has a remedy."""
        from recall.agents.install import check_agents
        from recall.index.doctor import doctor
        from recall.memory.failures import check_hooks
        from recall.models.llm import check_llm

        config = self._workspace.config
        findings = [
            *doctor(self._workspace),
            *check_llm(config),
            *check_agents(config),
            *check_hooks(),
        ]
        return [replace(finding, message=as_written(finding.message)) for finding in findings]


def _checked_top(top: int) -> int:
    if not 1 <= top <= limits.TOP:
        raise UsageError(f"--top must be between 1 and {limits.TOP:,}, not {top}.")
    return top


def _listed(values: Values) -> list[str]:
    return [values] if isinstance(values, str) else list(values)
