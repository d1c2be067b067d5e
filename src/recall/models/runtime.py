"""Runs a transformer in this process, with onnxruntime and its tokenizer."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when onnxruntime is imported
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from recall.errors import ModelError
from recall.models.files import ModelFiles
from recall.system.processes import usable_cores

Text = TypeVar("Text")
Result = TypeVar("Result")
onnxruntime.set_default_logger_severity(4)


class Transformer:
    """A model's graph and tokenizer. It takes one text at a time, so nothing is padded."""

    def __init__(self, files: ModelFiles) -> None:
        self.tokenizer = Tokenizer.from_file(str(files.folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(files.context_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(files.folder / files.weights), options, providers=["CPUExecutionProvider"]
        )
        self.outputs: list[str] = [output.name for output in self._session.get_outputs()]

    def run(self, encoding: Encoding, output_names: Sequence[str]) -> list[NDArray[Any]]:
        """Compute these outputs for one encoded text."""
        given = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        inputs = {
            each.name: np.array([given[each.name]], dtype=np.int64)
            for each in self._session.get_inputs()
        }
        return [batch[0] for batch in self._session.run(output_names, inputs)]


@contextmanager
def translating_errors() -> Iterator[None]:
    """A broken model file can fail in any of four libraries, each with errors of its own."""
    try:
        yield
    except ModelError:
        raise
    except Exception as error:
        first_line = str(error).strip().partition("\n")[0]
        raise ModelError(f"it cannot be run ({first_line[:200]})") from error


def on_every_core(work: Callable[[Text], Result], texts: Sequence[Text]) -> list[Result]:
    """Work on one text a core, so that a text's result does not depend on its neighbours."""
    with translating_errors():
        if len(texts) == 1:
            return [work(texts[0])]
        from concurrent.futures import ThreadPoolExecutor

        pool = ThreadPoolExecutor(usable_cores())
        try:
            return list(pool.map(work, texts))
        finally:
            pool.shutdown(cancel_futures=True)
