"""An extractive reader in the manner of SQuAD 2: it marks the words that answer, if any do."""

from collections.abc import Sequence

import numpy as np
from tokenizers import Encoding

from recall.errors import ModelError
from recall.models.files import resolve
from recall.models.protocols import AnswerSpan
from recall.models.runtime import Transformer, on_every_core, translating_errors
from recall.reporting import Progress

_OUTPUTS = ("start_logits", "end_logits")
_MAX_TOKENS = 384
_LONGEST_ANSWER = 48  # tokens


class LocalReader:
    def __init__(self, name: str, max_bytes: int | None, progress: Progress) -> None:
        with translating_errors():
            self._model = Transformer(resolve(name, max_bytes, progress, []))
            self._model.tokenizer.enable_truncation(_MAX_TOKENS, stride=_LONGEST_ANSWER)
        if not set(_OUTPUTS) <= set(self._model.outputs):
            raise ModelError(
                "it is no model for extractive question answering. Name one that was trained on SQuAD 2"
            )

    def read(self, passages: Sequence[Sequence[str]], question: str) -> list[AnswerSpan]:
        """For each heading and text: the best span of the text, and its margin over "no answer"."""
        return on_every_core(lambda passage: self._read(question, *passage), passages)

    def _read(self, question: str, heading: str, text: str) -> AnswerSpan:
        lead = f"{heading}\n" if heading else ""
        encoding = self._model.tokenizer.encode(question, lead + text)
        spans = (self._best_span(each, lead, text) for each in (encoding, *encoding.overflowing))
        return max(spans, key=lambda span: span.margin)

    def _best_span(self, encoding: Encoding, lead: str, text: str) -> AnswerSpan:
        starts, ends = self._model.run(encoding, _OUTPUTS)
        in_text = [
            number
            for number, (first, last) in enumerate(encoding.offsets)
            if encoding.sequence_ids[number] == 1
            and len(lead) <= first < last
            and text[first - len(lead) : last - len(lead)].strip()
        ]
        if not in_text:
            return AnswerSpan(0, 0, -20.0)
        places = np.array(in_text)
        lengths = places[None, :] - places[:, None]
        scores = np.where(
            (lengths >= 0) & (lengths < _LONGEST_ANSWER),
            starts[places, None] + ends[None, places],
            -np.inf,
        )
        first, last = np.unravel_index(scores.argmax(), scores.shape)
        start, end = (
            encoding.offsets[places[first]][0] - len(lead),
            encoding.offsets[places[last]][1] - len(lead),
        )
        # A token may be part of a word.
        while start and text[start - 1 : start + 1].isalnum() and text[start].isascii():
            start -= 1
        while end < len(text) and text[end - 1 : end + 1].isalnum() and text[end].isascii():
            end += 1
        return AnswerSpan(start, end, float(scores.max() - starts[0] - ends[0]))
