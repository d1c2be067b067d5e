"""The settings of one corpus."""

from pathlib import Path
from typing import NamedTuple


class Source(NamedTuple):
    """One entry of a `paths` list."""

    path: str  # absolute; a folder, a file or a glob
    root: str  # the folder that paths inside it are relative to
    pattern: str | None  # the glob below `root`, if it is one
    kind: str | None


class Provider(NamedTuple):
    """A remote service for embeddings."""

    name: str  # openai or voyage
    model: str
    url: str


class Config(NamedTuple):
    origin: Path  # the config file, or the folder that is the whole corpus
    file: Path | None
    content: bytes  # of the file, by which to tell that it has been edited
    is_trusted: bool  # False for a file that was merely found
    named_db: Path | None
    home: Path  # this corpus's folder under the data home
    index_path: Path
    index_is_trusted: bool  # False where a config that the user did not name chose the index file
    sources: list[Source]
    exclude: list[tuple[str, bool]]  # a regex, and whether a match excludes or brings back
    model: str | Provider
    model_from_environment: str | Provider | None
    declined_provider: Provider | None  # named by a config that may not turn it on
    language: str | None
    rerank: bool
    reranker: str | Provider
    reader: str
    refresh: bool
    decay: dict[str, int] | None  # None: only the sessions that were written for it
    weights: dict[str, float]
    synonyms: list[list[str]]
    date_order: str | None
    redact: bool
    keep_warm: float
    warnings: list[str]
    cache_entry: bytes | None  # to be saved by the next ingest, so that later commands need not load YAML

    @property
    def base(self) -> Path:
        """The folder that relative paths start from."""
        return self.file.parent if self.file else self.origin

    @property
    def roots(self) -> list[str]:
        """The folders that paths inside the sources start from."""
        return list(dict.fromkeys(source.root for source in self.sources))

    @property
    def cache_path(self) -> Path:
        return self.home / "config.json"
