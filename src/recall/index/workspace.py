"""Gets a usable index, whatever state the one on disk is in."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from importlib import import_module
from typing import Literal, TypeVar

from recall import limits
from recall.config import Config, reloaded
from recall.errors import DamagedIndexError, StoreError, UnwritableIndexError
from recall.index import embed, sync
from recall.index.model_choice import pending_passages, read_choice
from recall.models.runner import Runner
from recall.reporting import Notices, Progress
from recall.results import IngestReport, Notice
from recall.store import database, documents, selection
from recall.store.index import KEYWORD_LOCK, Index
from recall.store.schema import INDEX_FORMAT
from recall.store.usage import DAMAGED, FOREIGN, MISSING, UsageStore
from recall.system import files
from recall.system.variables import reportable
from recall.text.dates import today

Answer = TypeVar("Answer")
Question = Callable[[Index, Notices], Answer]
Refresh = Literal["keywords", "vectors"]  # what a question needs
_HOOK_REFRESH_BYTES = 300_000
_OTHER_WRITER_SECONDS = 0.5  # enough for another search's refresh, and no wait to speak of


class Workspace:
    """Each operation opens the index anew, so that a long-lived program sees rebuilds by other processes."""

    def __init__(self, config: Config, progress: Progress, keep_warm: float) -> None:
        self.config = config
        self.progress = progress
        self.runner = Runner(limits.SEARCH_DOWNLOAD_BYTES, keep_warm, progress)
        self._patient_runner = Runner(progress=progress)
        self._reading_runner = Runner(keep_warm=keep_warm, progress=progress)
        self._keep_warm = keep_warm
        self._most_refresh_bytes: int | None = None
        self._temporary: Index | None = None
        self._foreseen: sync.Fingerprint | None = None
        self._one_at_a_time = threading.RLock()

    def close(self) -> None:
        if self._temporary:
            self._temporary.close()
            self._temporary = None

    def current_config(self) -> Config:
        """A server or a watcher that kept an old config would drop the notes that other runs add under the new one."""
        self.config = reloaded(self.config)
        return self.config

    def download_nothing(self) -> None:
        self.runner = Runner(0, self._keep_warm)
        self._patient_runner = Runner(0)

    def hurry(self) -> None:
        """For a hook: a refresh reads only a few small changes, and embeds none."""
        self.download_nothing()
        self._most_refresh_bytes = _HOOK_REFRESH_BYTES

    def reading_runner(self) -> Runner:
        """For `ask`, which waits for its models however large they are."""
        self._reading_runner.forget_failures()
        return self._reading_runner

    def look_ahead(self, refresh: bool | None, read_only: bool) -> None:
        """Start the next read's look for changed notes, if there are imports to fill the time."""
        is_due = not read_only and (self.config.refresh if refresh is None else refresh)
        if is_due and not self._foreseen and "recall.search.searching" not in sys.modules:
            self._foreseen = sync.start_listing(self.current_config())
            if self._foreseen and self._keep_warm:
                import_module("recall.models.warm")  # now, rather than after the wait

    def has_index(self) -> bool:
        return database.exists(self.config.index_path)

    def open_or_empty(self) -> AbstractContextManager[Index]:
        """The index, or an empty one in its place: looking creates nothing."""
        return self.open(may_write=False) if self.has_index() else closing(Index.in_memory(INDEX_FORMAT))

    @contextmanager
    def open(self, may_write: bool) -> Iterator[Index]:
        path = self.config.index_path
        try:
            index = Index.open(path, INDEX_FORMAT, may_write)
        except DamagedIndexError:
            # Whatever lies in recall's own folder is recall's. A file that the user named must prove it.
            if path.name == "index.db" and path.parent == self.config.home.resolve() and path.is_file():
                raise
            if database.belongs_to(path, INDEX_FORMAT):
                raise
            raise StoreError(f"{path} is not a recall index and was left untouched. Pass another --db.") from None
        with closing(index):
            yield index

    def ingest(
        self, with_vectors: bool, rebuild: bool = False, prune: bool = False, seconds: float | None = None
    ) -> IngestReport:
        """With `seconds`, embedding stops after about that long, and is left to whoever is at it already."""
        config = self.current_config()
        notices = self.new_notices()
        self._patient_runner.forget_failures()

        def work() -> IngestReport:
            with self.open(may_write=True) as index:
                self._mind_the_recalls(index, notices, is_thorough=seconds is None)
                update = sync.rebuild if rebuild else sync.sync
                report = update(index, config, self.progress, notices, prune)
                self._save_config_cache()
                notices.add_missing_sources(report.missing_sources)
                if not (report.added or report.updated or report.unchanged or report.missing_sources):
                    from recall.sources.inventory import describe_empty_corpus

                    notices.add("no_notes", describe_empty_corpus(config))
                embed.record_choice(index, config, notices)
                if with_vectors:
                    runner = self._patient_runner
                    report.embedded, report.failed = embed.fill(index, config, runner, seconds, self.progress, notices)
                report.pending = pending_passages(index, read_choice(index, config))
            report.missing_sources = list(map(reportable, report.missing_sources))
            report.failed |= bool(report.missing_sources)
            report.notices = list(notices)
            return report

        return self._recovering(work, notices)

    def refresh_keywords(self, max_bytes: int) -> None:
        """With more than that to read, it is left to the next search or ingest."""
        notices = self.new_notices()

        def work() -> None:
            with self.open(may_write=True) as index:
                self._mind_the_recalls(index, notices, is_thorough=False)
                sync.sync(index, self.config, self.progress, notices, max_bytes=max_bytes)

        self._recovering(work, notices)

    def watch(self, with_vectors: bool, stop: threading.Event) -> Iterator[IngestReport]:
        from recall.index.watch import keep_ingesting

        def ingest(seconds: float) -> IngestReport:
            try:
                return self.ingest(with_vectors and seconds > 0, seconds=seconds)
            except UnwritableIndexError as error:  # a full disk may have room again later
                return IngestReport(failed=True, notices=[Notice("unwritable", f"{error} Still watching.")])

        return keep_ingesting(self.config, ingest, stop)

    def read(self, question: Question[Answer], needs: Refresh, refresh: bool | None, read_only: bool) -> Answer:
        """Put the question to a snapshot of the index, with the notices of getting there."""
        config = self.current_config()
        refresh = config.refresh if refresh is None else refresh
        notices = self.new_notices()

        def on_disk() -> Answer:
            with self.open(may_write=not read_only) as index:
                is_due = not read_only and (refresh or not sync.is_ready(index))
                return self._answer(index, question, needs if is_due else None, notices)

        if read_only and not self.has_index():
            raise StoreError(f"There is no index of {config.origin} yet. Run `recall ingest` first.")
        with self._one_at_a_time:
            self.runner.forget_failures()
            try:
                answer = on_disk() if read_only else self._recovering(on_disk, notices)
            except (DamagedIndexError, UnwritableIndexError) as error:
                notices.add("temporary_index", f"{error} This answer comes from a temporary index.")
                if not self._temporary:
                    self._temporary = self._copy_in_memory(is_worth_copying=isinstance(error, UnwritableIndexError))
                return self._answer(self._temporary, question, needs, notices)
            finally:
                self._drop_foresight()
            self.close()  # the disk works again, so a server gives up its temporary index
            return answer

    def _drop_foresight(self) -> None:
        """A read that failed early must not leave an old look to a later one."""
        if self._foreseen:
            self._foreseen()
            self._foreseen = None

    def _answer(self, index: Index, question: Question[Answer], refresh: Refresh | None, notices: Notices) -> Answer:
        if refresh:
            self._refresh(index, refresh, notices)
        elif not sync.is_ready(index) and not self._most_refresh_bytes:
            with suppress(UnwritableIndexError), index.lock(KEYWORD_LOCK):
                pass  # a first ingest may be under way
        if not sync.is_ready(index):
            notices.add("partial_index", "The index is incomplete, so notes may be missing. Run `recall ingest`.")
        notices.add_missing_sources(sync.last_missing(index))
        index.map_into_memory()
        selection.release(index)
        with index.snapshot():
            return question(index, notices)

    def _refresh(self, index: Index, needs: Refresh, notices: Notices) -> None:
        self._mind_the_recalls(index, notices, is_thorough=False)
        max_bytes = self._most_refresh_bytes
        timeout = 0 if max_bytes else _OTHER_WRITER_SECONDS
        foreseen, self._foreseen = self._foreseen, None
        if not (foreseen and sync.is_current(index, foreseen())):
            report = sync.sync(index, self.config, self.progress, notices, timeout=timeout, max_bytes=max_bytes)
            for path, message in report.warnings:
                notices.add("file_warning", f"{path}: {message}")
        if index.path:
            self._save_config_cache()
        if needs == "vectors" and not max_bytes:
            embed.record_choice(index, self.config, notices)
            if embed.is_quick(index, self.config):
                embed.fill(index, self.config, self.runner, embed.QUICK_SECONDS, self.progress, notices)

    def _mind_the_recalls(self, index: Index, notices: Notices, is_thorough: bool) -> None:
        if sync.is_ready(index):
            restart_if_lost(index, self.config, notices, is_thorough)
        elif index.path:
            adopt_moved(self.config)

    def _recovering(self, work: Callable[[], Answer], notices: Notices) -> Answer:
        inode = database.inode_of(self.config.index_path)
        try:
            return work()
        except DamagedIndexError:
            aside = database.set_aside(self.config.index_path, inode)
            notices.add("rebuilt", f"The index was damaged and has been built anew. The old one is {aside}.")
            return work()

    def _copy_in_memory(self, is_worth_copying: bool) -> Index:
        """What is on disk, vectors included, if it can be read; else an empty index."""
        if is_worth_copying and self.has_index():
            with suppress(StoreError), self.open(may_write=False) as index:
                return Index.in_memory(INDEX_FORMAT, copy_of=index)
        return Index.in_memory(INDEX_FORMAT)

    def new_notices(self) -> Notices:
        return Notices(Notice("config", warning) for warning in self.config.warnings)

    def _save_config_cache(self) -> None:
        if self.config.cache_entry:
            with suppress(OSError):
                files.write_private_file(self.config.cache_path, self.config.cache_entry)
            self.config = self.config._replace(cache_entry=None)


def store_of(config: Config) -> UsageStore:
    return UsageStore(config.index_path)


def adopt_moved(config: Config) -> None:
    """Before a first index: notes that have left another corpus may be these, in a folder that was moved."""
    own = store_of(config)
    if not own.path.exists():
        own.adopt_from(files.data_home().glob("*/index.usage.db"), today())


def restart_if_lost(index: Index, config: Config, notices: Notices, is_thorough: bool) -> None:
    """With no record, no note would ever dim."""
    usage = store_of(config)
    state = usage.state(is_thorough)
    if state == FOREIGN:
        notices.add("recalls_unusable", foreign_message(config))
    elif state in (MISSING, DAMAGED) and index.path and os.access(usage.path.parent, os.W_OK):
        known = [(path, file.digest) for path, file in documents.file_states(index).items()]
        if known and usage.restart(known, today()):
            cause = (
                f"was damaged, and is now {usage.aside}" if usage.aside.exists() else f"was missing from {usage.path}"
            )
            notices.add("recalls_lost", f"The record of recalls {cause}. Decay starts afresh from today.")


def foreign_message(config: Config) -> str:
    path = store_of(config).path
    return f"{path} is another program's file and was left alone, so recalls are not recorded. Move it, or pass --db."
