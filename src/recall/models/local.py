"""Runs models in this process, through fastembed."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

import numpy as np
import onnxruntime
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
from fastembed.rerank.cross_encoder import TextCrossEncoder
from numpy.typing import NDArray

from recall.errors import ModelError
from recall.models.files import resolve
from recall.reporting import Progress
from recall.system.processes import usable_cores

Text = TypeVar("Text")
Result = TypeVar("Result")
_WINDOW_MARGIN = 6  # special tokens, and words that split differently at a window's edge
_registrations = count()
onnxruntime.set_default_logger_severity(4)


@contextmanager
def translating_errors() -> Iterator[None]:
    """A broken model file can fail in any of four libraries, each with errors of its own."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        raise ModelError(
            f"it cannot be run ({str(error).strip().partition(chr(10))[0][:200]})"
        ) from error


def on_every_core(work: Callable[[Text], Result], texts: Sequence[Text]) -> list[Result]:
    """One text a call, one call a core: nothing is padded, and a text's result does not depend on
    its neighbours.
    """
    with translating_errors():
        if len(texts) == 1:
            return [work(texts[0])]
        pool = ThreadPoolExecutor(usable_cores())
        try:
            return list(pool.map(work, texts))
        finally:
            pool.shutdown(cancel_futures=True)


def open_session(weights: os.PathLike[str]) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    return onnxruntime.InferenceSession(
        os.fspath(weights), options, providers=["CPUExecutionProvider"]
    )


def _options(folder: object) -> dict[str, Any]:
    return {
        "specific_model_path": str(folder),
        "cache_dir": str(folder),
        "threads": 1,
        "cuda": False,
    }


class LocalEmbedder:
    def __init__(self, name: str, max_bytes: int | None, progress: Progress) -> None:
        with translating_errors(), warnings.catch_warnings(action="ignore"):
            files = resolve(name, max_bytes, progress, TextEmbedding.list_supported_models())
            registered = files.listed_as or f"recall/embedder-{next(_registrations)}"
            if not files.listed_as:
                pooling, source = PoolingType(files.pooling), ModelSource(hf=registered)
                TextEmbedding.add_custom_model(
                    registered, pooling, True, source, dim=0, model_file=files.weights
                )
            self._model = TextEmbedding(registered, **_options(files.folder))
            self._files = files
            self._tokenizer: Any = self._model.model.tokenizer  # type: ignore[attr-defined]
            stated = (self._tokenizer.truncation or {}).get("max_length", 512)
            self._limit: int = min(files.token_limit or stated, stated)

    def embed(self, texts: Sequence[str], as_query: bool) -> list[list[float]]:
        prefix = self._files.query_prefix if as_query else self._files.passage_prefix
        run = self._model.query_embed if as_query else self._model.passage_embed

        def embed_one(text: str) -> list[float]:
            windows = self.windows(text, prefix)
            parts = [
                _unit(next(iter(run([prefix + window])))) * len(window or " ") for window in windows
            ]
            vector: list[float] = np.nan_to_num(_unit(np.sum(parts, axis=0))).tolist()
            return vector

        return on_every_core(embed_one, texts)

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
        with translating_errors(), warnings.catch_warnings(action="ignore"):
            files = resolve(name, max_bytes, progress, TextCrossEncoder.list_supported_models())
            registered = files.listed_as or f"recall/reranker-{next(_registrations)}"
            if not files.listed_as:
                TextCrossEncoder.add_custom_model(
                    registered, ModelSource(hf=registered), model_file=files.weights
                )
            self._model = TextCrossEncoder(registered, **_options(files.folder))

    def score(self, texts: Sequence[str], query: str) -> list[float]:
        """A logit for each text."""
        return on_every_core(lambda text: next(iter(self._model.rerank(query, [text]))), texts)
