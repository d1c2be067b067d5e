"""Which files are documents, whether or not recall can read them."""

from collections import Counter
from collections.abc import Iterable

from recall.formats import DEFAULT_TYPE, FILE_TYPES, type_of

# Text and office files. Code, data and pictures are no notes that anyone would miss.
UNREADABLE = (
    ".doc", ".odt", ".rtf", ".pages", ".xls", ".xlsx", ".ods", ".numbers", ".ppt", ".pptx", ".odp",
    ".rst", ".adoc", ".epub", ".eml",
)  # fmt: skip


def counted_by_type(paths: Iterable[str]) -> dict[str, int]:
    """Count documents by their type, or else by their extension. The commonest is first."""
    names = (
        path.rpartition(".")[2].lower() if path.lower().endswith(UNREADABLE) else type_of(path)
        for path in paths
    )
    return dict(Counter(name for name in names if name != DEFAULT_TYPE).most_common())


def describe_unread(counts: dict[str, int], *, has_config: bool = True) -> tuple[str, str]:
    """Say which documents are left unread, and what to do about it."""
    listed = ", ".join(f"{count:,} {name}" for name, count in counts.items())
    readable = [name for name in FILE_TYPES if name in counts]
    if not readable:
        remedy = "recall cannot read those types. Save them as PDF or Word files."
    elif has_config:
        types = ", ".join([DEFAULT_TYPE, *readable])
        remedy = f"Give their source `types: [{types}]` in the config."
    else:
        remedy = "--dir reads markdown only. `recall init DIR` writes a config that reads them."
    return f"These documents are not read: {listed}.", remedy
