"""The settings of one corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple


class Source(NamedTuple):
    """One entry of a `paths` list."""

    path: str  # absolute; a folder, a file or a glob
    root: str  # the folder that paths inside it are relative to
    pattern: str | None  # the glob below `root`, if it is one
    kind: str | None
    is_optional: bool = False  # the memory folder, which may be empty or not there yet


class Provider(NamedTuple):
    """A remote service for embeddings."""

    name: str  # openai or voyage
    model: str
    url: str


class Config(NamedTuple):
    origin: Path  # the config file, or the folder that is the whole corpus
    file: Path | None
    named_db: Path | None
    home: Path  # this corpus's folder under the data home
    index_path: Path
    sources: list[Source]
    exclude: list[tuple[str, bool, bool]]  # the fields of each gitignore rule
    model: str | Provider
    model_from_environment: str | Provider | None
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
    memory: Path | None = None  # the one folder that recall writes notes in
    is_named: bool = True  # False for a file that was merely found
    guarded: Mapping[str, Any] = {}  # its keys that need trust
    ignored: Sequence[str] = ()  # those of them that lack it
    outside_sources: Sequence[str] = ()  # of a file that is not trusted
    index_is_trusted: bool = True  # False where such a file chose the index
    declined_provider: Provider | None = None
    warnings: Sequence[str] = ()
    content: bytes = b""  # of the file, by which to tell that it has been edited
    cache_entry: bytes | None = None  # to be saved by the next ingest, so that later commands need not load YAML

    @property
    def base(self) -> Path:
        """The folder that relative paths start from."""
        return self.file.parent if self.file else self.origin

    @property
    def roots(self) -> list[str]:
        """The folders that paths inside the sources start from."""
        return list(dict.fromkeys(source.root for source in self.sources))

    @property
    def arguments(self) -> list[str]:
        """What names this corpus on a command line."""
        named = ["--config", str(self.file)] if self.file else [part for root in self.roots for part in ("--dir", root)]
        return named + (["--db", str(self.named_db)] if self.named_db else [])

    @property
    def cache_path(self) -> Path:
        return self.home / "config.json"
