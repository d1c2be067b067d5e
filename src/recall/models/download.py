"""Finds a model's files: in a folder, in the Hugging Face cache, or by downloading them."""

import logging
import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.errors import DownloadTooLargeError, ModelError
from recall.models.catalog import REVISIONS
from recall.reporting import Progress

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")

_ONNX_NAMES = (
    "model",
    "model_quantized",
    "model_int8",
    "model_optimized",
    "model_O3",
    "model_quint8_avx2",
)
WEIGHTS = (
    *(f"{folder}{name}.onnx" for name in _ONNX_NAMES for folder in ("onnx/", "")),
    "model.safetensors",
)
_SETTINGS = (
    "config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "modules.json",
    "sentence_bert_config.json", "config_sentence_transformers.json", "1_Pooling/config.json",
)  # fmt: skip
# Of which the converter can make a tokenizer.
_VOCABULARIES = ("vocab.json", "merges.txt", "vocab.txt")


def _usable(names: Collection[str], choices: Sequence[str]) -> str | None:
    if "tokenizer.json" not in names:
        choices = [
            name
            for name in choices
            if name.endswith(".safetensors") and set(names) & set(_VOCABULARIES)
        ]
    return next((name for name in choices if name in names), None)


def weights_in(folder: Path, choices: Sequence[str] = WEIGHTS) -> str | None:
    present = [name for name in (*_SETTINGS, *_VOCABULARIES, *choices) if (folder / name).is_file()]
    return _usable(present, choices) if "tokenizer_config.json" in present else None


def cached(repo: str, choices: Sequence[str]) -> Path | None:
    """Find the repository's folder in the cache, if it holds weights. No request is made."""
    if repo in REVISIONS:
        # The cache's documented layout: importing the hub's own lookup doubles a cold search.
        from huggingface_hub.constants import HF_HUB_CACHE

        pinned = Path(
            HF_HUB_CACHE, "models--" + repo.replace("/", "--"), "snapshots", REVISIONS[repo]
        )
        if weights_in(pinned, choices):
            return pinned
    from huggingface_hub import try_to_load_from_cache

    try:
        settings = try_to_load_from_cache(repo, "tokenizer_config.json")
    except ValueError:
        raise ModelError(
            f"{repo!r} is no model name or folder. Use english, multilingual or owner/name"
        ) from None
    if isinstance(settings, str) and weights_in(Path(settings).parent, choices):
        return Path(settings).parent
    return None


def download(repo: str, choices: Sequence[str], max_bytes: int | None, progress: Progress) -> Path:
    if max_bytes == 0:
        raise DownloadTooLargeError("it is not downloaded yet")
    import huggingface_hub as hub

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    if hub.constants.HF_HUB_OFFLINE:
        raise ModelError(f"{repo} is not downloaded, and HF_HUB_OFFLINE is set")
    try:
        revision, listed = _revision_and_files(repo)
        names = _files_needed(repo, listed, choices)
        urls = [hub.hf_hub_url(repo, name, revision=revision) for name in names]
        total = sum(hub.get_hf_file_metadata(url).size or 0 for url in urls)
        if max_bytes is not None and total > max_bytes:
            raise DownloadTooLargeError(f"it needs a download of {total / 1e6:.0f} MB")
        progress.announce(
            f"Downloading {repo} ({total / 1e6:.0f} MB) from the Hugging Face hub. This happens once."
        )
        with progress.task(f"Downloading {repo}", total, "bytes") as advance:
            paths = [
                hub.hf_hub_download(repo, name, revision=revision, tqdm_class=_bar(advance))
                for name in names
            ]
    except ModelError:
        raise
    except Exception as error:  # the hub client raises the errors of several HTTP libraries
        raise ModelError(_why_not(repo, error)) from error
    return Path(paths[names.index("tokenizer_config.json")]).parent


def _revision_and_files(repo: str) -> tuple[str, list[str]]:
    """Choose the pinned commit once `main` has moved on. A mirror may serve nothing but `main`."""
    from huggingface_hub import model_info
    from huggingface_hub.errors import HfHubHTTPError

    revision, info = "main", model_info(repo, timeout=10)
    if repo in REVISIONS and info.sha != REVISIONS[repo]:
        with suppress(HfHubHTTPError):
            revision, info = REVISIONS[repo], model_info(repo, revision=REVISIONS[repo], timeout=10)
    return revision, [file.rfilename for file in info.siblings or ()]


def _files_needed(repo: str, listed: list[str], choices: Sequence[str]) -> list[str]:
    weights = _usable(listed, choices)
    if not weights or "tokenizer_config.json" not in listed:
        raise ModelError(f"{repo} has no tokenizer with ONNX or safetensors weights")
    vocabulary = () if "tokenizer.json" in listed else _VOCABULARIES
    external_data = [
        name for name in listed if name.startswith((f"{weights}_data", f"{weights}.data"))
    ]
    # The weights come last: once they are there, so is the rest.
    return [name for name in (*_SETTINGS, *vocabulary, *external_data, weights) if name in listed]


def _why_not(repo: str, error: Exception) -> str:
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError

    if isinstance(error, GatedRepoError):
        return f"{repo} is gated. Accept its terms on the hub, and set HF_TOKEN"
    if isinstance(error, RepositoryNotFoundError):
        return f"the hub has no model {repo}. Check the name; a private one needs HF_TOKEN"
    reason = str(error).strip().partition("\n")[0][:120] or type(error).__name__
    if isinstance(error, HfHubHTTPError) or (isinstance(error, OSError) and error.filename):
        return f"{repo} could not be downloaded ({reason})"
    return f"{repo} could not be downloaded, since the hub cannot be reached ({reason}). Check the network"


def _bar(advance: Callable[[int], None]) -> Any:
    """A progress bar of the kind that the hub client drives, which only passes its steps on."""
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **(options | {"disable": True}))  # type: ignore[no-untyped-call]

        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

        # Without these, the client makes a second bar for a Xet file, and each byte counts twice.
        def update_transfer(self, n: float | None = 1) -> None:
            pass

        def set_transfer_postfix_str(self, *arguments: Any, **options: Any) -> None:
            pass

    return Bar
