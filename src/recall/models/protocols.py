"""What recall asks of each kind of model."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from recall.reporting import Progress


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], as_query: bool) -> list[list[float]]:
        """Return a vector for each text."""


class Reranker(Protocol):
    def score(self, texts: Sequence[str], query: str) -> list[float]:
        """Return a logit for each text's relevance to the query."""


class AnswerSpan(NamedTuple):
    start: int
    end: int
    margin: float  # of this span's logit over that of "no answer"


class Reader(Protocol):
    def read(self, passages: Sequence[tuple[str, str]], question: str) -> list[AnswerSpan]:
        """For each heading and text, return the span of the text that best answers."""


class Prompt(NamedTuple):
    text: str
    schema: dict[str, Any]  # of the JSON object that is asked for


class Completion(NamedTuple):
    text: str
    prompt_tokens: int | None = None  # where the service counts them
    reply_tokens: int | None = None


class Generator(Protocol):
    def generate(self, prompt: Prompt) -> Completion:
        """Return a language model's reply."""


class LoadOptions(NamedTuple):
    """What a backend may do to get a model."""

    max_download: int | None  # in bytes; None for a caller that can wait
    keep_warm: float  # above 0, the background process may be used
    progress: Progress
    in_process: dict[tuple[str, str], Any]  # the local models that are loaded already
