"""An open corpus: what most functions that read or write the index need."""

from dataclasses import dataclass

from recall.config import Config
from recall.models.registry import Models
from recall.reporting import Notices, Progress
from recall.store.index import Index
from recall.store.usage import UsageStore


@dataclass(frozen=True)
class Corpus:
    """It lasts for one operation, and its index is closed afterwards."""

    config: Config
    index: Index
    models: Models
    notices: Notices
    progress: Progress

    @property
    def usage(self) -> UsageStore:
        """The record of recalls."""
        return UsageStore(self.config.index_path)
