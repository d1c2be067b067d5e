"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from recall.errors import DownloadTooLargeError, ModelError
from recall.reporting import Progress

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

WEIGHTS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx", "model.safetensors")
_SETTINGS = (
    "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "modules.json",
    "sentence_bert_config.json", "config_sentence_transformers.json", "1_Pooling/config.json",
)  # fmt: skip


def weights_in(folder: Path, choices: Sequence[str] = WEIGHTS) -> str | None:
    complete = all((folder / name).is_file() for name in ("tokenizer.json", "tokenizer_config.json"))
    return next((name for name in choices if complete and (folder / name).is_file()), None)


def cached(repo: str, choices: Sequence[str]) -> Path | None:
    """The repository's folder in the cache, if it holds one of the weight files. No request is made."""
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(repo, "tokenizer.json")
    except ValueError:
        raise ModelError(f"{repo!r} is no model name or folder. Use english, multilingual or owner/name") from None
    folder = Path(tokenizer).parent if isinstance(tokenizer, str) else None
    return folder if folder and weights_in(folder, choices) else None


def download(repo: str, choices: Sequence[str], most_bytes: int | None, progress: Progress) -> Path:
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if hub.constants.HF_HUB_OFFLINE:
        raise ModelError(f"{repo} is not downloaded, and HF_HUB_OFFLINE is set")
    try:
        listed = [file.rfilename for file in hub.model_info(repo, timeout=10).siblings or ()]
        weights = next((name for name in choices if name in listed), None)
        if not weights or "tokenizer.json" not in listed:
            raise ModelError(f"{repo} has no tokenizer.json with ONNX or safetensors weights")
        # The weights come last: once they are there, so is the rest.
        names = [name for name in (*_SETTINGS, f"{weights}_data", weights) if name in listed]
        total = sum(hub.get_hf_file_metadata(hub.hf_hub_url(repo, name)).size or 0 for name in names)
        if most_bytes is not None and total > most_bytes:
            raise DownloadTooLargeError(f"it needs a download of {total / 1e6:.0f} MB")
        with progress.task(f"Downloading {repo}", total, "bytes") as advance:
            paths = [hub.hf_hub_download(repo, name, tqdm_class=_bar(advance)) for name in names]
    except ModelError:
        raise
    except Exception as error:  # the hub client raises the errors of several HTTP libraries
        reason = str(error).strip().partition("\n")[0][:120] or type(error).__name__
        raise ModelError(f"{repo} could not be downloaded ({reason})") from error
    return Path(paths[names.index("tokenizer.json")]).parent


def _bar(advance: Callable[[int], None]) -> Any:
    """A progress bar of the kind that the hub client drives, which only passes its steps on."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **(options | {"disable": True}))  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

    return Bar
