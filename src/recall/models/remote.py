"""Embeddings from Voyage or an OpenAI-compatible endpoint, and reranking by Voyage."""

import ipaddress
import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from recall.config import Provider
from recall.config.providers import KEY_VARIABLES, api_key
from recall.errors import ModelError, RefusedError
from recall.models.catalog import ModelName, prefixes
from recall.models.protocols import LoadOptions

# Within every service's limits: Voyage's strictest models take 128 texts and 120,000 tokens a
# request.
_BATCH_TEXTS = 96
_BATCH_BYTES = 100_000
_SMALLEST_BATCH_BYTES = 4000
_RETRIED = (408, 409, 429, 500, 502, 503, 504)
_LONGEST_PAUSE = 60


def load(kind: str, provider: ModelName, options: LoadOptions) -> "RemoteModel":
    if isinstance(provider, str):
        raise ModelError("a remote service is named under `provider`, not `model`")
    return RemoteModel(provider, patient=options.max_download is None)


class RemoteModel:
    """`patient` is for ingest, which sits out rate limits.

    A search has keywords to fall back on.
    """

    def __init__(self, provider: Provider, patient: bool) -> None:
        self._provider = provider
        self._attempts, self._timeout, self._longest_pause = (
            (7, 120, _LONGEST_PAUSE) if patient else (2, 10, 2)
        )
        key = api_key(KEY_VARIABLES[provider.name])
        if not key and provider.name == "voyage":
            raise ModelError("VOYAGE_API_KEY is not set, in the environment or in secrets.env")
        if key and not (key.isascii() and key.isprintable()):
            raise ModelError(f"{KEY_VARIABLES[provider.name]} holds characters that no key has")
        self._key = key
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
        try:
            vectors = self._field(self._post("embeddings", request), "embedding", len(texts))
        except RefusedError:
            if not splits or (len(texts) == 1 and len(texts[0]) < 200):
                raise
            # Local servers have limits of their own: halve the batch, and at last the text.
            whole: Any = texts if len(texts) > 1 else texts[0]
            halves = (whole[: len(whole) // 2], whole[len(whole) // 2 :])
            first, second = (
                self._embed_batch(half if len(texts) > 1 else [half], as_query, splits - 1)
                for half in halves
            )
            return (
                first + second
                if len(texts) > 1
                else [[a + b for a, b in zip(first[0], second[0], strict=False)]]
            )
        if not all(_is_vector(vector) and len(vector) == len(vectors[0]) for vector in vectors):
            raise ModelError(f"{self._provider.url} sent something other than vectors")
        return vectors

    def score(self, texts: Sequence[str], query: str) -> list[float]:
        """A logit for each text."""
        answer = self._post(
            "rerank", {"model": self._provider.model, "query": query, "documents": list(texts)}
        )
        scores = self._field(answer, "relevance_score", len(texts))
        if not _is_vector(scores):
            raise ModelError(f"{self._provider.url} sent something other than scores")
        return [
            math.log(share / (1 - share))
            for share in (min(max(score, 1e-4), 1 - 1e-4) for score in scores)
        ]

    def _field(self, answer: httpx.Response, name: str, expected: int) -> list[Any]:
        try:
            # Some servers leave the index out, or give every item the same one.
            items = answer.json()["data"]
            by_index = {item.get("index"): item[name] for item in items}
            if len(by_index) < len(items) or None in by_index:
                by_index = {index: item[name] for index, item in enumerate(items)}
            return [by_index[index] for index in range(expected)]
        except (ValueError, KeyError, TypeError, AttributeError):
            raise ModelError(
                f"{self._provider.url} did not answer as that API does. Check the url"
            ) from None

    def _post(self, route: str, request: dict[str, Any]) -> httpx.Response:
        url = f"{self._provider.url}/{route}"
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        for attempt in range(self._attempts):
            pause = 0.5 * 2**attempt
            try:
                response = httpx.post(
                    url,
                    json=request,
                    headers=headers,
                    timeout=httpx.Timeout(self._timeout, connect=5),
                    trust_env=not _is_loopback(url),
                )
            except (ImportError, ValueError):
                raise ModelError(
                    "its proxy is of a kind that cannot be used. Set HTTPS_PROXY to an http:// address"
                ) from None
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                failure = f"{url} cannot be reached ({type(error).__name__})"
                if isinstance(error, httpx.ConnectError | httpx.InvalidURL) and attempt:
                    break
            else:
                if response.is_success:
                    return response
                failure = self._describe(url, response)
                if response.status_code in (400, 413, 422) or "too large" in response.text:
                    raise RefusedError(failure)
                # A limit on tokens a minute may be less than one batch, which no waiting would
                # cure.
                size = sum(len(text.encode()) for text in request.get("input", ()))
                if response.status_code == 429 and attempt and size > _SMALLEST_BATCH_BYTES:
                    self._batch_bytes = max(size // 2, _SMALLEST_BATCH_BYTES)
                    raise RefusedError(failure)
                if response.status_code not in _RETRIED:
                    break
                pause = max(
                    _retry_after(response),
                    pause * (4 if response.status_code == 429 else 1) * (attempt > 0),
                )
            if attempt + 1 < self._attempts:
                time.sleep(min(pause, self._longest_pause))
        raise ModelError(failure)

    def _describe(self, url: str, response: httpx.Response) -> str:
        if response.status_code in (401, 403):  # such answers often quote the key
            return f"{url} refused the key (HTTP {response.status_code}). Check {KEY_VARIABLES[self._provider.name]}"
        detail = response.text.replace(self._key, "…") if self._key else response.text
        return f"{url} answered HTTP {response.status_code}: {' '.join(detail.split())[:160]}"


def _is_loopback(url: str) -> bool:
    """A proxy would carry the notes off the machine that the user kept them on."""
    host = httpx.URL(url).host
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return f".{host}".rstrip(".").endswith(".localhost")


def _unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [value / length for value in vector]


def _is_vector(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(x, int | float) and math.isfinite(x) for x in value)
    )


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "0.5")
    try:
        return (
            float(value)
            if value[:1].isdigit()
            else (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
        )
    except (ValueError, TypeError):
        return 1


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
