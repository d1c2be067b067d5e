"""What the sources hold that is not read, and what to do about it."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from recall.config import Config
from recall.formats import DEFAULT_TYPE, FILE_TYPES, extensions_of
from recall.formats.documents import UNREADABLE, counted_by_type, describe_unread
from recall.sources.discover import Listing

_MAX_FILES = 2000


def unread_documents(config: Config) -> dict[str, int]:
    """Count the documents in the sources that are of no type that they read."""
    read = {path for files in Listing(config).files.values() for path in files}
    every = Listing(config, also=(*extensions_of(FILE_TYPES), *UNREADABLE)).files.values()
    return counted_by_type(path for files in every for path in files if path not in read)


def describe_empty_corpus(config: Config) -> str:
    names = list(islice((name for root in config.roots for name in _names_under(root)), _MAX_FILES))
    kinds = Counter(os.path.splitext(name)[1].lower() or "other" for name in names)
    if not kinds:
        if all(source.is_optional for source in config.sources):
            return (
                "There are no notes yet. "
                "`recall import` brings in conversations, and `recall init --add DIR` a folder."
            )
        return f"There are no notes in {config.origin}. Check the path; `recall doctor` tells more."
    listed = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(4))
    if kinds.keys() & extensions_of([DEFAULT_TYPE]):
        advice = "Its markdown files are left out: check `exclude` and the sources."
    elif kinds.keys() & {".jsonl", ".zst", ".zip"} or any(
        name.startswith("conversations") for name in names
    ):
        advice = (
            "If those are transcripts or exports, `recall import FOLDER` turns them into notes."
        )
    elif unread := unread_documents(config):
        advice = describe_unread(unread, has_config=bool(config.file))[1]
    else:
        advice = "recall reads markdown, text, Org, PDF and Word files; check the path."
    return f"There are no notes in {config.origin}, only these files: {listed}. {advice}"


def _names_under(root: str) -> Iterator[str]:
    for _, below, names in os.walk(root):
        below[:] = [name for name in below if not name.startswith(".") and name != "node_modules"]
        yield from (name for name in names if not name.startswith(".") and name != "corpus.yaml")
