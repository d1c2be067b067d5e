"""Opens a corpus's index for one operation, whatever state the one on disk is in."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, NamedTuple, TypeVar

from recall import limits
from recall.config import Config
from recall.config.load import reload_config, save_cache
from recall.corpus import Corpus
from recall.errors import DamagedIndexError, StoreError, UnwritableIndexError
from recall.index import embed, recalls, sync
from recall.index.model_choice import pending_passages, read_choice
from recall.models.protocols import LoadOptions
from recall.models.registry import Models
from recall.reporting import Notices, Progress
from recall.results import IngestReport, Notice
from recall.store import database, selection
from recall.store.index import KEYWORD_LOCK, Index
from recall.store.schema import INDEX_FORMAT
from recall.store.usage import UsageStore
from recall.system.variables import reportable
from recall.text.dates import today

Result = TypeVar("Result")


class Budget(NamedTuple):
    """How much work one call may take on. None is no limit."""

    download_bytes: int | None = None
    refresh_bytes: int | None = None  # of changed notes; with more, none is read
    embed_seconds: float | None = None
    lock_seconds: float | None = None  # to wait for another writer


UNLIMITED = Budget()
SEARCH = Budget(limits.SEARCH_DOWNLOAD_BYTES, embed_seconds=6, lock_seconds=0.5)
HOOK = Budget(download_bytes=0, refresh_bytes=300_000, embed_seconds=0, lock_seconds=0)


class Access(NamedTuple):
    """How one read uses the index."""

    refresh: bool | None = None  # None: as the config says
    read_only: bool = False
    needs_vectors: bool = False
    budget: Budget = SEARCH


class Workspace:
    """Each operation opens the index anew, and so sees what other processes did meanwhile."""

    def __init__(self, config: Config, progress: Progress, keep_warm: float) -> None:
        self.progress = progress
        self.keep_warm = keep_warm
        self._config = config
        self._local_models: dict[tuple[str, str], Any] = {}
        self._temporary: Index | None = None  # stands in while the index on disk is unusable
        self._one_at_a_time = threading.RLock()

    def close(self) -> None:
        if self._temporary:
            self._temporary.close()
            self._temporary = None

    @property
    def config(self) -> Config:
        """The config as its file reads now. An old one would drop the notes of a new source."""
        self._config = reload_config(self._config)
        return self._config

    def models(self, budget: Budget, *, may_keep_warm: bool = True) -> Models:
        keep_warm = self.keep_warm if may_keep_warm else 0
        options = LoadOptions(budget.download_bytes, keep_warm, self.progress, self._local_models)
        return Models(options)

    def new_notices(self) -> Notices:
        return Notices(Notice("config", warning) for warning in self.config.warnings)

    def read(self, work: Callable[[Corpus], Result], access: Access) -> Result:
        """Refresh the index, and run `work` on a snapshot of it. After damage, it is run again."""
        config = self.config
        models = self.models(access.budget)
        notices = self.new_notices()
        if access.read_only and not database.exists(config.index_path):
            raise StoreError(
                f"There is no index of {config.origin} yet. Run `recall ingest` first."
            )

        def on_disk() -> Result:
            with open_index(config, may_write=not access.read_only) as index:
                corpus = Corpus(config, index, models, notices, self.progress)
                if self._refreshes(access) or not (access.read_only or sync.is_ready(index)):
                    _refresh(corpus, access)
                elif not sync.is_ready(index):
                    _wait_for_first_ingest(index, access.budget)
                return _on_snapshot(work, corpus)

        with self._one_at_a_time:
            try:
                result = on_disk() if access.read_only else _recovering(on_disk, config, notices)
            except (DamagedIndexError, UnwritableIndexError) as error:
                notices.add("temporary_index", f"{error} This answer comes from a temporary index.")
                self._temporary = self._temporary or _index_in_memory(config, error)
                corpus = Corpus(config, self._temporary, models, notices, self.progress)
                _refresh(corpus, access)
                return _on_snapshot(work, corpus)
            self.close()  # the disk works again, so a server gives up its temporary index
            return result

    def refresh(self, access: Access) -> None:
        """Bring the index up to date as such a read would."""
        self.read(lambda corpus: None, access)

    def _refreshes(self, access: Access) -> bool:
        """Tell whether such a read looks for changed notes first."""
        wanted = self._config.refresh if access.refresh is None else access.refresh
        return wanted and not access.read_only

    def write(self, work: Callable[[Corpus], Result], budget: Budget = UNLIMITED) -> Result:
        """Run `work` on the index itself. After damage, it is run again on a new one."""
        config = self.config
        models = self.models(budget, may_keep_warm=False)
        notices = self.new_notices()

        def on_disk() -> Result:
            with open_index(config, may_write=True) as index:
                return work(Corpus(config, index, models, notices, self.progress))

        return _recovering(on_disk, config, notices)

    @contextmanager
    def inspect(self) -> Iterator[Corpus]:
        """Open the index, or an empty one in its place. Nothing is created or downloaded."""
        config = self.config
        models = self.models(Budget(download_bytes=0), may_keep_warm=False)
        if database.exists(config.index_path):
            opened: Any = open_index(config, may_write=False)
        else:
            opened = closing(Index.in_memory(INDEX_FORMAT))
        with opened as index:
            yield Corpus(config, index, models, self.new_notices(), self.progress)

    def ingest(
        self,
        budget: Budget,
        *,
        rebuild: bool = False,
        prune: bool = False,
        check_recalls: bool = False,
    ) -> IngestReport:
        """Bring the keywords up to date, and then the vectors."""

        def work(corpus: Corpus) -> IngestReport:
            recalls.maintain(corpus, is_thorough=check_recalls)
            if rebuild:
                report = sync.rebuild(corpus, prune=prune)
            else:
                report = sync.sync(corpus, prune=prune, max_bytes=budget.refresh_bytes)
            save_cache(corpus.config)
            _explain_missing_notes(corpus, report)
            embed.record_choice(corpus)
            if budget.embed_seconds != 0:
                report.embedded, report.failed = embed.fill(corpus, budget.embed_seconds)
            report.pending = pending_passages(corpus.index, read_choice(corpus))
            report.missing_sources = [reportable(path) for path in report.missing_sources]
            report.failed |= bool(report.missing_sources)
            report.notices = list(corpus.notices)
            return report

        return self.write(work, budget)

    def record_recalls(self, digests: Iterable[tuple[str, bytes]]) -> None:
        """Record that these notes, each a path with its digest, were recalled today."""
        recalled = list(dict.fromkeys(digests))
        if recalled:
            UsageStore(self._config.index_path).record_recalls(recalled, today())


@contextmanager
def open_index(config: Config, *, may_write: bool) -> Iterator[Index]:
    """Open the index. A file that is not recall's is refused, and not reported as damaged."""
    path = config.index_path
    try:
        index = Index.open(path, INDEX_FORMAT, may_write=may_write)
    except DamagedIndexError:
        is_in_own_folder = path == config.home.resolve() / "index.db" and path.is_file()
        if is_in_own_folder or database.belongs_to(path, INDEX_FORMAT):
            raise
        raise StoreError(
            f"{path} is not a recall index and was left untouched. Pass another --db."
        ) from None
    with closing(index):
        yield index


def _recovering(work: Callable[[], Result], config: Config, notices: Notices) -> Result:
    inode = database.inode_of(config.index_path)
    try:
        return work()
    except DamagedIndexError:
        aside = database.set_aside(config.index_path, inode)
        message = f"The index was damaged and has been built anew. The old one is {aside}."
        notices.add("rebuilt", message)
        return work()


def _index_in_memory(config: Config, error: StoreError) -> Index:
    """Copy what is on disk, vectors included, if it can be read. Else start empty."""
    if isinstance(error, UnwritableIndexError) and database.exists(config.index_path):
        with suppress(StoreError), open_index(config, may_write=False) as index:
            return Index.in_memory(INDEX_FORMAT, copy_of=index)
    return Index.in_memory(INDEX_FORMAT)


def _refresh(corpus: Corpus, access: Access) -> None:
    budget = access.budget
    recalls.maintain(corpus, is_thorough=False)
    report = sync.sync(corpus, timeout=budget.lock_seconds, max_bytes=budget.refresh_bytes)
    for path, message in report.warnings:
        corpus.notices.add("file_warning", f"{path}: {message}")
    if corpus.index.path:
        save_cache(corpus.config)
    if access.needs_vectors and budget.embed_seconds != 0:
        embed.record_choice(corpus)
        if embed.is_quick(corpus):
            embed.fill(corpus, budget.embed_seconds)


def _wait_for_first_ingest(index: Index, budget: Budget) -> None:
    if budget.lock_seconds != 0:
        with suppress(UnwritableIndexError), index.lock(KEYWORD_LOCK):
            pass


def _on_snapshot(work: Callable[[Corpus], Result], corpus: Corpus) -> Result:
    index = corpus.index
    if not sync.is_ready(index):
        message = "The index is incomplete, so notes may be missing. Run `recall ingest`."
        corpus.notices.add("partial_index", message)
    corpus.notices.add_missing_sources(sync.missing_sources(index))
    index.map_into_memory()
    selection.release(index)
    with index.snapshot():
        return work(corpus)


def _explain_missing_notes(corpus: Corpus, report: IngestReport) -> None:
    corpus.notices.add_missing_sources(report.missing_sources)
    if not (report.added or report.updated or report.unchanged or report.missing_sources):
        from recall.sources.inventory import describe_empty_corpus

        corpus.notices.add("no_notes", describe_empty_corpus(corpus.config))
