"""Gets a usable index, whatever state the one on disk is in."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Literal, TypeVar

from recall import limits
from recall.config import Config, reloaded
from recall.corpus.model_choice import pending_passages
from recall.errors import DamagedIndexError, StoreError, UnwritableIndexError
from recall.ingest import sync
from recall.ingest.embed import Embedding
from recall.models.runner import Runner
from recall.plumbing import places
from recall.records import IngestReport, Notice
from recall.reporting import Progress
from recall.store import database, selection
from recall.store.index import KEYWORD_LOCK, Index
from recall.store.schema import INDEX_FORMAT

Answer = TypeVar("Answer")
Refresh = Literal["keywords", "vectors"]  # what a question needs
_OTHER_WRITER_SECONDS = 0.5  # enough for another search's refresh, and no wait to speak of


class Workspace:
    """Each operation opens the index anew, so that a long-lived program sees rebuilds by other processes."""

    def __init__(self, config: Config, progress: Progress, keep_warm: float) -> None:
        self.config = config
        self.progress = progress
        self.runner = Runner(limits.SEARCH_DOWNLOAD_BYTES, keep_warm, progress)
        self._patient_runner = Runner(progress=progress)
        self._temporary: Index | None = None
        self._one_at_a_time = threading.RLock()

    def close(self) -> None:
        if self._temporary:
            self._temporary.close()
            self._temporary = None

    def current_config(self) -> Config:
        """A server or a watcher that kept an old config would drop the notes that other runs add under the new one."""
        self.config = reloaded(self.config)
        return self.config

    def has_index(self) -> bool:
        return database.exists(self.config.index_path)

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
        self, embed: bool, rebuild: bool = False, prune: bool = False, seconds: float | None = None
    ) -> IngestReport:
        """With `seconds`, embedding stops after about that long, and is left to whoever is at it already."""

        def work(notices: list[Notice]) -> IngestReport:
            with self.open(may_write=True) as index:
                report = (sync.rebuild if rebuild else sync.sync)(index, self.config, self.progress, prune)
                self._save_config_cache()
                embedding = Embedding(index, self.config, self._patient_runner, self.progress, report)
                embedding.settle_choice()
                if embed:
                    embedding.fill(seconds)
                report.pending = pending_passages(index, self.config)
            report.failed |= bool(report.missing_sources)
            report.notices[:0] = [*notices, *map(sync.missing_notice, report.missing_sources)]
            return report

        self._patient_runner.forget_failures()
        self.current_config()
        return self._recovering(work, self._config_notices())

    def watch(self, embed: bool, stop: threading.Event) -> Iterator[IngestReport]:
        from recall.ingest.watch import keep_ingesting

        return keep_ingesting(self.config, lambda seconds: self.ingest(embed and seconds > 0, seconds=seconds), stop)

    def read(
        self, work: Callable[[Index, IngestReport], Answer], needs: Refresh, refresh: bool | None, read_only: bool
    ) -> Answer:
        """Run `work` on a snapshot of the index. It is handed what the refresh had to say."""
        config = self.current_config()
        refresh = config.refresh if refresh is None else refresh

        def on_disk(notices: list[Notice]) -> Answer:
            with self.open(may_write=not read_only) as index:
                is_due = not read_only and (refresh or not sync.is_ready(index))
                return self._answer(index, work, needs if is_due else None, notices)

        if read_only and not self.has_index():
            raise StoreError(f"There is no index of {self.config.origin} yet. Run `recall ingest` first.")
        with self._one_at_a_time:
            notices = self._config_notices()
            if not self._temporary:
                try:
                    return on_disk(notices) if read_only else self._recovering(on_disk, notices)
                except (DamagedIndexError, UnwritableIndexError) as error:
                    notices.append(Notice("temporary_index", f"{error} This answer comes from a temporary index."))
                    self._temporary = self._copy_in_memory(is_worth_copying=isinstance(error, UnwritableIndexError))
            return self._answer(self._temporary, work, needs, notices)

    def _answer(
        self,
        index: Index,
        work: Callable[[Index, IngestReport], Answer],
        refresh: Refresh | None,
        notices: list[Notice],
    ) -> Answer:
        if refresh:
            report = sync.sync(index, self.config, self.progress, patience=_OTHER_WRITER_SECONDS)
            if index.path:
                self._save_config_cache()
            if refresh == "vectors":
                embedding = Embedding(index, self.config, self.runner, self.progress, report)
                embedding.settle_choice()
                embedding.fill_if_quick()
        else:
            if not sync.is_ready(index):
                with suppress(UnwritableIndexError), index.lock(KEYWORD_LOCK):
                    pass  # a first ingest may be under way
            report = IngestReport(missing_sources=sync.last_missing(index))
        warnings = [Notice("file_warning", f"{path}: {message}") for path, message in report.warnings]
        report.notices[:0] = [*notices, *warnings, *map(sync.missing_notice, report.missing_sources)]
        index.map_into_memory()
        selection.release(index)
        with index.snapshot():
            return work(index, report)

    def _recovering(self, work: Callable[[list[Notice]], Answer], notices: list[Notice]) -> Answer:
        inode = database.inode_of(self.config.index_path)
        try:
            return work(notices)
        except DamagedIndexError:
            aside = database.set_aside(self.config.index_path, inode)
            notices.append(Notice("rebuilt", f"The index was damaged and has been built anew. The old one is {aside}."))
            return work(notices)

    def _copy_in_memory(self, is_worth_copying: bool) -> Index:
        """What is on disk, vectors included, if it can be read; else an empty index."""
        if is_worth_copying and self.has_index():
            with suppress(StoreError), self.open(may_write=False) as index:
                return Index.in_memory(INDEX_FORMAT, copy_of=index)
        return Index.in_memory(INDEX_FORMAT)

    def _config_notices(self) -> list[Notice]:
        return [Notice("config", warning) for warning in self.config.warnings]

    def _save_config_cache(self) -> None:
        if self.config.cache_entry:
            with suppress(OSError):
                places.write_private_file(self.config.cache_path, self.config.cache_entry)
            self.config = self.config._replace(cache_entry=None)
