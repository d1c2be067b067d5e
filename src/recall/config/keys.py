"""The keys of corpus.yaml, each with its type, its default and its need of trust."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from recall.config import llm as llm_key
from recall.config import values
from recall.config.llm import LanguageModel
from recall.config.providers import Provider, check_provider, environment_url
from recall.config.values import Source

Value = TypeVar("Value")
_READER = "deepset/roberta-base-squad2"

AGENTS_RECORD = "agents.json"


class Key(Generic[Value]):
    """One key. On a `Config` it reads as its value.

    `check` turns the YAML into a value that JSON can hold, and `resolve` completes that for the
    config's file. A config that was merely found needs trust for the key, unless it is `harmless`,
    which may depend on the value.
    """

    def __init__(
        self,
        check: Callable[[Any, str], Any],
        default: Value,
        *,
        resolve: Callable[[Any, Path], Value] | None = None,
        harmless: bool | Callable[[Value, Path], bool] = False,
    ) -> None:
        self.check = check
        self.default = default
        self._resolve = resolve
        self._harmless = harmless

    def __get__(self, config: object, owner: type) -> Value:
        return self.default  # a value from the file stands on the instance, and hides this

    def resolve(self, checked: Any, file: Path) -> Any:
        return self._resolve(checked, file) if self._resolve else checked

    def needs_trust(self, value: Value, file: Path) -> bool:
        if callable(self._harmless):
            return not self._harmless(value, file)
        return not self._harmless


def _is_on(value: bool, file: Path) -> bool:
    return value


def _is_off(value: bool, file: Path) -> bool:
    return not value


def _is_none(value: object, file: Path) -> bool:
    return value is None


def _is_local(rerank: bool | str, file: Path) -> bool:
    return not values.names_voyage(rerank)


class Config:
    """The settings of one corpus."""

    sources = Key[list[Source]](values.sources, [], resolve=values.locate_sources, harmless=True)
    exclude = Key[list[tuple[str, bool, bool]]](values.gitignore_rules, [], harmless=True)
    memory = Key[Path | None](values.text, None, resolve=values.locate)
    ignore_projects = Key[list[str]](values.texts, [], resolve=values.locate_folders, harmless=True)
    index = Key[Path | None](values.text, None, resolve=values.locate, harmless=values.is_inside)
    model = Key[str](values.model, "auto", resolve=values.locate_model, harmless=True)
    provider = Key[Provider | None](values.provider, None, resolve=values.as_provider)
    llm = Key[LanguageModel | None](llm_key.check, None, resolve=llm_key.resolve, harmless=_is_none)
    distill = Key[bool](values.is_automatic, False, harmless=_is_off)
    rerank = Key[bool | str](values.switch_or_text, False, harmless=_is_local)
    reader = Key[str](values.text, _READER, resolve=values.locate_model, harmless=True)
    keep_warm = Key[float](values.seconds, 600, harmless=True)
    language = Key[str | None](values.language, None, harmless=True)
    date_order = Key[str | None](values.date_order, None, harmless=True)
    synonyms = Key[list[list[str]]](values.synonyms, [], harmless=True)
    weights = Key[dict[str, float]](values.weights, {}, harmless=True)
    decay = Key[dict[str, int] | None](values.decay, None, harmless=True)
    refresh = Key[bool](values.switch, True, harmless=True)
    redact = Key[bool](values.switch, True, harmless=_is_on)

    # Where the settings came from.
    file: Path | None = None
    content: bytes = b""  # of the file, by which to tell that it has been edited
    is_named: bool = True  # False for a file that was merely found
    named_db: Path | None = None
    model_from_environment: str | Provider | None = None
    unsaved_cache: bytes | None = None
    warnings: Sequence[str] = ()

    # What trust came to.
    guarded: Mapping[str, Any] = {}  # the file's keys that need trust
    ignored: Sequence[str] = ()  # those of them that lack it
    outside_sources: Sequence[str] = ()  # of a file that is not trusted
    index_is_trusted: bool = True  # False where such a file chose the index
    declined_provider: Provider | None = None

    def __init__(self, origin: Path, home: Path) -> None:
        self.origin = origin  # the config file, or the folder that is the whole corpus
        self.home = home  # this corpus's folder under the data home
        self.index_path = home / "index.db"

    @classmethod
    def declared_keys(cls) -> dict[str, Key[Any]]:
        """List the keys that a config file may hold."""
        return {name: row for name, row in vars(cls).items() if isinstance(row, Key)}

    @property
    def embedder(self) -> str | Provider:
        """The embedding model that the file names."""
        return self.provider or self.model

    @property
    def reranker(self) -> str | Provider:
        """The reranking model, whether or not searches use it unasked."""
        if not isinstance(self.rerank, str):
            return "reranker"
        if not values.names_voyage(self.rerank):
            return values.locate_model(self.rerank, self.origin)
        if self.provider and self.provider.name == "voyage":
            url: str | None = self.provider.url
        else:
            url = environment_url("voyage")
        model = self.rerank.partition(":")[2] or "rerank-2.5"
        return check_provider("voyage", model, url, f"{self.file}: rerank")

    @property
    def base(self) -> Path:
        """The folder that relative paths start from."""
        return self.file.parent if self.file else self.origin

    @property
    def roots(self) -> list[str]:
        """The folders that paths inside the sources start from."""
        return list(dict.fromkeys(source.root for source in self.sources))

    @property
    def agents_record(self) -> Path:
        """The file that lists the agents installed for this corpus."""
        return self.home / AGENTS_RECORD

    @property
    def arguments(self) -> list[str]:
        """The options that name this corpus on a command line."""
        if self.file:
            options = ["--config", str(self.file)]
        else:
            options = [word for root in self.roots for word in ("--dir", root)]
        if self.named_db:
            options += ["--db", str(self.named_db)]
        return options
