"""Embeddings from Voyage or an OpenAI-compatible endpoint, and reranking by Voyage."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from recall.config import Provider
from recall.config.providers import KEY_VARIABLES, api_key
from recall.errors import ModelError, RefusedError
from recall.models.catalog import ModelName, prefixes
from recall.models.http import Endpoint, Patience, RateLimitedError
from recall.models.protocols import LoadOptions

# Within every service's limits: Voyage's strictest models take 128 texts and 120,000 tokens a
# request.
_BATCH_TEXTS = 96
_BATCH_BYTES = 100_000
_SMALLEST_BATCH_BYTES = 4000
_IN_AN_INGEST = Patience(attempts=7, timeout=120, longest_pause=60)
_IN_A_SEARCH = Patience(attempts=2, timeout=10, longest_pause=2)  # keywords can stand in


def load(kind: str, provider: ModelName, options: LoadOptions) -> "RemoteModel":
    if isinstance(provider, str):
        raise ModelError("a remote service is named under `provider`, not `model`")
    return RemoteModel(provider, _IN_AN_INGEST if options.max_download is None else _IN_A_SEARCH)


class RemoteModel:
    """An embedder and a reranker."""

    def __init__(self, provider: Provider, patience: Patience) -> None:
        key_env = KEY_VARIABLES[provider.name]
        key = api_key(key_env)
        if not key and provider.name == "voyage":
            raise ModelError("VOYAGE_API_KEY is not set, in the environment or in secrets.env")
        self._provider = provider
        self._endpoint = Endpoint(provider.url, key, key_env, patience)
        self._batch_bytes = _BATCH_BYTES

    def embed(self, texts: Sequence[str], as_query: bool) -> list[list[float]]:
        prefix = (
            "" if self._provider.name == "voyage" else prefixes(self._provider.model)[not as_query]
        )
        batches = _batches([prefix + (text or ".") for text in texts], lambda: self._batch_bytes)
        return [_unit(vector) for batch in batches for vector in self._embed_batch(batch, as_query)]

    def _embed_batch(self, texts: list[str], as_query: bool, splits: int = 9) -> list[list[float]]:
        request: dict[str, Any] = {"model": self._provider.model, "input": texts}
        if self._provider.name == "voyage":
            request |= {"input_type": "query" if as_query else "document", "truncation": False}
        size = sum(len(text.encode()) for text in texts)
        try:
            can_shrink = size > _SMALLEST_BATCH_BYTES
            answer = self._endpoint.post("embeddings", request, can_shrink=can_shrink)
        except RefusedError as error:
            # A limit on tokens a minute may be less than one batch, which no waiting would cure.
            if isinstance(error, RateLimitedError):
                self._batch_bytes = max(size // 2, _SMALLEST_BATCH_BYTES)
            if not splits or (len(texts) == 1 and len(texts[0]) < 200):
                raise
            return self._embed_halves(texts, as_query, splits - 1)
        vectors = self._field(answer, "embedding", len(texts))
        if not all(_is_vector(vector) and len(vector) == len(vectors[0]) for vector in vectors):
            raise ModelError(f"{self._provider.url} sent something other than vectors")
        return vectors

    def _embed_halves(self, texts: list[str], as_query: bool, splits: int) -> list[list[float]]:
        """Halve the batch, or at last the text: local servers have limits of their own."""
        if len(texts) > 1:
            middle = len(texts) // 2
            first_half = self._embed_batch(texts[:middle], as_query, splits)
            return first_half + self._embed_batch(texts[middle:], as_query, splits)
        middle = len(texts[0]) // 2
        (first,) = self._embed_batch([texts[0][:middle]], as_query, splits)
        (second,) = self._embed_batch([texts[0][middle:]], as_query, splits)
        return [[a + b for a, b in zip(first, second, strict=False)]]

    def score(self, texts: Sequence[str], query: str) -> list[float]:
        """A logit for each text."""
        answer = self._endpoint.post(
            "rerank", {"model": self._provider.model, "query": query, "documents": list(texts)}
        )
        scores = self._field(answer, "relevance_score", len(texts))
        if not _is_vector(scores):
            raise ModelError(f"{self._provider.url} sent something other than scores")
        return [
            math.log(share / (1 - share))
            for share in (min(max(score, 1e-4), 1 - 1e-4) for score in scores)
        ]

    def _field(self, answer: Any, name: str, expected: int) -> list[Any]:
        try:
            # Some servers leave the index out, or give every item the same one.
            items = answer["data"]
            by_index = {item.get("index"): item[name] for item in items}
            if len(by_index) < len(items) or None in by_index:
                by_index = {index: item[name] for index, item in enumerate(items)}
            return [by_index[index] for index in range(expected)]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ModelError(
                f"{self._provider.url} did not answer as that API does. Check the url"
            ) from None


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]


def _is_vector(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(x, int | float) and math.isfinite(x) for x in value)
    )


def _batches(texts: list[str], max_bytes: Callable[[], int]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for text in texts:
        if batch and (len(batch) == _BATCH_TEXTS or size + len(text.encode()) > max_bytes()):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text.encode())
    if batch:
        yield batch
