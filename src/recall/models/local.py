"""The embedder and the reranker that run in this process.

A model of fastembed's own list runs through fastembed, which knows how to pool it. Any other does
without, because importing fastembed takes longer than loading the default model.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recall.models.files import ModelFiles, is_known, resolve
from recall.models.runtime import Transformer, on_every_core, translating_errors
from recall.reporting import Progress

_WINDOW_MARGIN = 6  # special tokens, and words that split differently at a window's edge


class LocalEmbedder:
    def __init__(self, name: str, max_bytes: int | None, progress: Progress) -> None:
        with translating_errors():
            self._files, self._model = _load("embedder", name, max_bytes, progress)
        self._tokenizer = (
            self._model.model.tokenizer if self._files.listed_as else self._model.tokenizer
        )
        context = self._files.context_tokens
        self._limit = min(self._files.token_limit or context, context)

    def embed(self, texts: Sequence[str], as_query: bool) -> list[list[float]]:
        prefix = self._files.query_prefix if as_query else self._files.passage_prefix

        def embed_one(text: str) -> list[float]:
            parts = [
                _unit(self._pooled(prefix + window, as_query)) * len(window or " ")
                for window in self.windows(text, prefix)
            ]
            vector: list[float] = np.nan_to_num(_unit(np.sum(parts, axis=0))).tolist()
            return vector

        return on_every_core(embed_one, texts)

    def _pooled(self, text: str, as_query: bool) -> NDArray[Any]:
        model = self._model
        if self._files.listed_as:
            run = model.query_embed if as_query else model.passage_embed
            return np.asarray(next(iter(run([text]))))
        (tokens,) = model.run(model.tokenizer.encode(text), model.outputs[:1])
        if self._files.pooling == "mean":
            return np.asarray(tokens.mean(axis=0, dtype=np.float64), dtype=np.float32)
        return np.asarray(tokens[0] if self._files.pooling == "first" else tokens[-1])

    def count_tokens(self, words: Sequence[str]) -> list[int]:
        """Into how many tokens each word falls: the rarer, the more."""
        return [
            sum(self._tokenizer.encode(word, add_special_tokens=False).attention_mask)
            for word in words
        ]

    def windows(self, text: str, prefix: str = "") -> list[str]:
        """The text in equal parts that each fit the model, so that none of it is cut off."""
        if len((prefix + text).encode()) + _WINDOW_MARGIN <= self._limit:
            return [text]
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        offsets = [offset for part in (encoding, *encoding.overflowing) for offset in part.offsets]
        starts = [start for start, end in offsets if end]  # padding has no extent
        reserved = len(self._tokenizer.encode(prefix).ids)
        if len(starts) + reserved <= self._limit:
            return [text]
        parts = -(-len(starts) // max(self._limit - reserved - _WINDOW_MARGIN, 8))
        cuts = [0, *(starts[len(starts) * part // parts] for part in range(1, parts)), len(text)]
        return [text[cuts[part] : cuts[part + 1]] for part in range(parts)]


def _unit(vector: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(vector / max(float(np.sqrt((vector * vector).sum())), 1e-12))


class LocalReranker:
    def __init__(self, name: str, max_bytes: int | None, progress: Progress) -> None:
        with translating_errors():
            self._files, self._model = _load("reranker", name, max_bytes, progress)

    def score(self, texts: Sequence[str], query: str) -> list[float]:
        """A logit for each text."""
        return on_every_core(lambda text: self._score(query, text), texts)

    def _score(self, query: str, text: str) -> float:
        model = self._model
        if self._files.listed_as:
            return float(next(iter(model.rerank(query, [text]))))
        (logits,) = model.run(model.tokenizer.encode(query, text), model.outputs[:1])
        return float(logits[0])


def _load(
    kind: str, name: str, max_bytes: int | None, progress: Progress
) -> tuple[ModelFiles, Any]:
    """Load a model as a Transformer, or as fastembed's class for its kind if that lists it."""
    if is_known(name):
        files = resolve(name, max_bytes, progress, [])
        return files, Transformer(files)
    with warnings.catch_warnings(action="ignore"):
        from fastembed import TextEmbedding
        from fastembed.rerank.cross_encoder import TextCrossEncoder

        runner: Any = TextEmbedding if kind == "embedder" else TextCrossEncoder
        files = resolve(name, max_bytes, progress, runner.list_supported_models())
        if not files.listed_as:
            return files, Transformer(files)
        folder = str(files.folder)
        return files, runner(
            files.listed_as, specific_model_path=folder, cache_dir=folder, threads=1, cuda=False
        )
