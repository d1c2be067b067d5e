"""Find what you decided, and where it is written, in your notes."""

from importlib import import_module
from typing import TYPE_CHECKING

from recall.errors import (
    ConfigError,
    ModelError,
    NotFoundError,
    RecallError,
    StoreError,
    UsageError,
)
from recall.version import __version__

if TYPE_CHECKING:
    from recall.agents.install import Installation
    from recall.api import Recall
    from recall.config.llm import LanguageModel
    from recall.index.status import Status
    from recall.memory.archive import ImportReport
    from recall.memory.distill import DistillReport
    from recall.memory.remember import Remembered
    from recall.notes.graph import Entity, Graph
    from recall.notes.lists import Month, Tag
    from recall.notes.marked import Decision, Task
    from recall.notes.show import Document, OutlineEntry
    from recall.reporting import Progress
    from recall.results import (
        Answer,
        Context,
        Excerpt,
        Filters,
        Finding,
        Hit,
        IngestReport,
        Notice,
        Quote,
        Results,
    )

__all__ = [
    "Answer",
    "ConfigError",
    "Context",
    "Decision",
    "DistillReport",
    "Document",
    "Entity",
    "Excerpt",
    "Filters",
    "Finding",
    "Graph",
    "Hit",
    "ImportReport",
    "IngestReport",
    "Installation",
    "LanguageModel",
    "ModelError",
    "Month",
    "NotFoundError",
    "Notice",
    "OutlineEntry",
    "Progress",
    "Quote",
    "Recall",
    "RecallError",
    "Remembered",
    "Results",
    "Status",
    "StoreError",
    "Tag",
    "Task",
    "UsageError",
    "__version__",
]

# The lightest first: a name is taken from the first of these that has it.
_MODULES = (
    "results",
    "reporting",
    "config.llm",
    "api",
    "notes.lists",
    "notes.graph",
    "notes.marked",
    "notes.show",
    "index.status",
    "agents.install",
    "memory.archive",
    "memory.remember",
    "memory.distill",
)

if not TYPE_CHECKING:

    def __getattr__(name):
        """Load the API on first use, so that the command line pays only for what it runs."""
        if name in __all__:
            for module in _MODULES:
                found = getattr(import_module(f"recall.{module}"), name, None)
                if found:
                    return found
        raise AttributeError(f"module 'recall' has no attribute {name!r}")
