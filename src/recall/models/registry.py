"""Finds the backend that runs a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from recall.config.llm import LanguageModel
from recall.errors import DownloadTooLargeError, ModelError, RefusedError
from recall.models.catalog import ModelName
from recall.models.protocols import (
    AnswerSpan,
    Embedder,
    Generator,
    LoadOptions,
    Reader,
    Reranker,
)
from recall.reporting import Progress

# A backend is a module with `load(kind, name, options)`, where the kind is embedder, reranker or
# reader. A model's name chooses one by its prefix, as in `voyage:rerank-2.5`.
BACKENDS = {
    "local": "recall.models.warm",
    "openai": "recall.models.remote",
    "voyage": "recall.models.remote",
}
# A generator's backend has `load(setting)`.
GENERATORS = {
    "chat": "recall.models.chat",
    "ollama": "recall.models.chat",
    "command": "recall.models.command",
    "claude": "recall.models.command",
}


class Models:
    """The models of one operation. One that failed is not tried again."""

    def __init__(self, options: LoadOptions | None = None) -> None:
        self._options = options or LoadOptions(None, 0, Progress(), {})
        self._loaded: dict[tuple[str, ModelName], Any] = {}
        self._failures: dict[tuple[str, ModelName], ModelError] = {}

    def embed(
        self, name: ModelName, texts: Sequence[str], *, as_query: bool = False
    ) -> list[list[float]]:
        with self._using("embedder", name) as model:
            embedder: Embedder = model
            return embedder.embed(texts, as_query)

    def score(self, name: ModelName, query: str, texts: Sequence[str]) -> list[float]:
        with self._using("reranker", name) as model:
            reranker: Reranker = model
            return reranker.score(texts, query)

    def read(
        self, name: str, question: str, passages: Sequence[tuple[str, str]]
    ) -> list[AnswerSpan]:
        with self._using("reader", name) as model:
            reader: Reader = model
            return reader.read(passages, question)

    def count_english_tokens(self, words: Sequence[str]) -> list[int]:
        """Count the English model's tokens for each word. The rarer a word, the more it has."""
        with self._using("embedder", "english") as embedder:
            return list(embedder.count_tokens(words))

    def lacks_a_download(self) -> bool:
        """Tell whether a model failed only because it may not be downloaded now."""
        return any(isinstance(each, DownloadTooLargeError) for each in self._failures.values())

    @contextmanager
    def _using(self, kind: str, name: ModelName) -> Iterator[Any]:
        key = (kind, name)
        if key in self._failures:  # one search would otherwise wait twice for a dead network
            raise self._failures[key]
        try:
            if key not in self._loaded:
                self._loaded[key] = import_module(_backend_of(name)).load(kind, name, self._options)
            yield self._loaded[key]
        except RefusedError:
            raise
        except ModelError as error:
            self._failures[key] = error
            raise


def load_generator(setting: LanguageModel) -> Generator:
    generator: Generator = import_module(GENERATORS[setting.name]).load(setting)
    return generator


def _backend_of(name: ModelName) -> str:
    if not isinstance(name, str):
        return BACKENDS[name.name]
    prefix, colon, _ = name.partition(":")
    return BACKENDS[prefix if colon and prefix in BACKENDS else "local"]
