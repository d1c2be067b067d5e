"""Sends texts to a model wherever it runs: a remote service, the background process or this one."""

from collections.abc import Sequence
from typing import Any

from recall.errors import ModelError, RefusedError
from recall.models.catalog import ModelName
from recall.reporting import Progress

EMBED, RERANK, READ = "embed", "rerank", "read"


def perform(role: str, loaded: Any, request: dict[str, Any]) -> list[Any]:
    if request.get("count_pieces"):
        return list(loaded.count_pieces(request["texts"]))
    if role == EMBED:
        return list(loaded.embed(request["texts"], bool(request.get("as_query"))))
    if role == READ:
        return list(loaded.read(request["query"], request["texts"]))
    return list(loaded.score(request["query"], request["texts"]))


class Runner:
    """`max_bytes` caps downloads, and marks a caller in a hurry. `keep_warm` > 0 allows the background process."""

    def __init__(self, max_bytes: int | None = None, keep_warm: float = 0, progress: Progress | None = None) -> None:
        self._most_bytes = max_bytes
        self._keep_warm = keep_warm
        self._progress = progress or Progress()
        self._loaded: dict[tuple[str, ModelName], Any] = {}
        self._failed: dict[tuple[str, ModelName], ModelError] = {}

    def embed(self, model: ModelName, texts: Sequence[str], as_query: bool = False) -> list[list[float]]:
        return self.run(EMBED, model, {"texts": list(texts), "as_query": as_query})

    def count_pieces(self, model: str, words: Sequence[str]) -> list[int]:
        return self.run(EMBED, model, {"texts": list(words), "count_pieces": True})

    def score(self, model: ModelName, query: str, texts: Sequence[str]) -> list[float]:
        return self.run(RERANK, model, {"texts": list(texts), "query": query})

    def read(self, model: str, question: str, passages: Sequence[tuple[str, str]]) -> list[tuple[int, int, float]]:
        return self.run(READ, model, {"texts": list(passages), "query": question})

    def prepare_reader(self, model: str) -> None:
        self.read(model, "", [])

    def forget_failures(self) -> None:
        self._failed.clear()

    def run(self, role: str, model: ModelName, request: dict[str, Any]) -> list[Any]:
        key = (role, model)
        if key in self._failed:  # one search would otherwise wait twice for the same dead network
            raise self._failed[key]
        try:
            if key not in self._loaded:
                if (answer := self._ask_warm(role, model, request)) is not None:
                    return answer
                self._loaded[key] = self.load(role, model)
            return perform(role, self._loaded[key], request)
        except ModelError as error:
            if not isinstance(error, RefusedError):
                self._failed[key] = error
            raise

    def _ask_warm(self, role: str, model: ModelName, request: dict[str, Any]) -> list[Any] | None:
        if not self._keep_warm or not isinstance(model, str):
            return None
        from recall.models import warm

        path = warm.address(role, model)
        return warm.ask(path, request | {"keep_warm": self._keep_warm}) if path else None

    def load(self, role: str, model: ModelName) -> Any:
        if not isinstance(model, str):
            from recall.models.remote import RemoteModel

            return RemoteModel(model, patient=self._most_bytes is None)
        from recall.models import warm

        try:
            from recall.models import local, reader
        except ImportError as error:
            raise ModelError(
                f"{error.name} is not installed, as it has no build for this system or this Python"
            ) from error
        kinds = {EMBED: local.LocalEmbedder, RERANK: local.LocalReranker, READ: reader.LocalReader}
        loaded = kinds[role](model, self._most_bytes, self._progress)
        if self._keep_warm:  # now that its files are on disk and known to work
            warm.start(role, model, self._keep_warm)
        return loaded
