"""Turns a model's name into ONNX files on disk, and the settings to run them with."""

import json
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from recall.errors import DownloadTooLargeError, ModelError
from recall.models import download
from recall.models.catalog import CATALOG, prefixes
from recall.reporting import Progress
from recall.system import files
from recall.system.files import file_lock

_POOLINGS = {
    "mean": "mean",
    "mean_tokens": "mean",
    "cls": "first",
    "cls_token": "first",
    "lasttoken": "last",
}
_USUAL_CONTEXT = 512  # tokens, for a model that does not state its own
_CONVERTER = 1  # raise it when the converted graphs change


class ModelFiles(NamedTuple):
    folder: Path
    weights: str
    listed_as: str | None  # its name in fastembed's own list, which then knows how to pool it
    pooling: str  # mean, first or last
    context_tokens: int  # the most that it can read
    token_limit: int | None  # the most that it was trained to embed
    query_prefix: str
    passage_prefix: str


def is_known(name: str) -> bool:
    """Tell whether a name alone says where the model's files are."""
    return name in CATALOG or os.path.isabs(name)


def resolve(
    name: str, max_bytes: int | None, progress: Progress, listed: list[dict[str, Any]]
) -> ModelFiles:
    """Download and convert as needed. `listed` is fastembed's list of models."""
    folder, weights, listed_as = _locate(name, max_bytes, progress, listed)
    pooling = _settings(folder, "1_Pooling/config.json")
    prompts = _settings(folder, "config_sentence_transformers.json").get("prompts") or {}
    query, passage = prefixes(f"{name} {_settings(folder, 'config.json').get('_name_or_path', '')}")
    limit = _settings(folder, "sentence_bert_config.json").get("max_seq_length")
    if not listed_as:
        _refuse_further_layers(folder)
    if weights.endswith(".safetensors") and not listed_as:
        folder, weights = _converted(folder), "model.onnx"
    return ModelFiles(
        folder=folder,
        weights=weights,
        listed_as=listed_as,
        pooling="mean" if listed_as else _pooling(pooling),
        context_tokens=_context_tokens(_settings(folder, "tokenizer_config.json")),
        token_limit=CATALOG[name].token_limit if name in CATALOG else limit,
        query_prefix=prompts.get("query") or query,
        passage_prefix=prompts.get("document") or prompts.get("passage") or passage,
    )


def download_size(name: str) -> int:
    """Count the bytes that one of recall's own choices of model has yet to download."""
    entry = CATALOG.get(name) or next(
        (each for each in CATALOG.values() if each.repo == name), None
    )
    return (
        entry.download_bytes if entry and not download.cached(entry.repo, (entry.weights,)) else 0
    )


def _locate(
    name: str, max_bytes: int | None, progress: Progress, listed: list[dict[str, Any]]
) -> tuple[Path, str, str | None]:
    if os.path.isabs(name):
        if weights := download.weights_in(Path(name)):
            return Path(name), weights, None
        raise ModelError(f"{name} does not hold a tokenizer and ONNX or safetensors weights")
    origins: list[tuple[str, tuple[str, ...], str | None]] = [(name, download.WEIGHTS, None)]
    if name in CATALOG:
        origins = [(CATALOG[name].repo, (CATALOG[name].weights,), None)]
    for entry in listed:
        if entry["model"].lower() == name.lower() and entry["sources"]["hf"]:
            origins.insert(0, (entry["sources"]["hf"], (entry["model_file"],), entry["model"]))
    for repo, choices, listed_as in origins:
        if folder := download.cached(repo, choices):
            return folder, download.weights_in(folder, choices) or "", listed_as
    if name in CATALOG and max_bytes is not None and CATALOG[name].download_bytes > max_bytes:
        raise DownloadTooLargeError(
            f"it needs a download of {CATALOG[name].download_bytes / 1e6:.0f} MB"
        )
    while True:
        repo, choices, listed_as = origins.pop(0)
        try:
            folder = download.download(repo, choices, max_bytes, progress)
        except ModelError as error:
            if not origins or isinstance(error, DownloadTooLargeError):
                raise
        else:
            return folder, download.weights_in(folder, choices) or "", listed_as


def _pooling(settings: dict[str, Any]) -> str:
    switched_on = [
        key.removeprefix("pooling_mode_")
        for key, value in settings.items()
        if value is True and "_mode_" in key
    ]
    named = settings.get("pooling_mode") or switched_on or "mean"
    mode = named if isinstance(named, str) else "+".join(named)
    if mode not in _POOLINGS:
        raise ModelError(
            f"it pools by {mode}, and recall only by the mean, the first token or the last. Name another"
        )
    return _POOLINGS[mode]


def _context_tokens(settings: dict[str, Any]) -> int:
    stated = [settings.get("model_max_length"), settings.get("max_length")]
    # For an unknown length, transformers writes 1e30.
    lengths = [each for each in stated if isinstance(each, int) and 0 < each < 2**31]
    return min(lengths, default=_USUAL_CONTEXT)


def _refuse_further_layers(folder: Path) -> None:
    """Without them, the vectors would be wrong."""
    listing = folder / "modules.json"
    kinds = (
        [module["type"].rpartition(".")[2] for module in json.loads(listing.read_bytes())]
        if listing.is_file()
        else []
    )
    if further := [kind for kind in kinds if kind not in ("Transformer", "Pooling", "Normalize")]:
        raise ModelError(
            f"it has a {further[0]} module, which recall cannot run. Name another, or serve it as a provider"
        )


def _settings(folder: Path, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / name).read_bytes()))
    except FileNotFoundError:
        return {}


def _converted(folder: Path) -> Path:
    """The folder of the model's ONNX form, which is made once."""
    weights = (folder / "model.safetensors").resolve()
    identity = f"{_CONVERTER} {weights} {weights.stat().st_size} {weights.stat().st_mtime_ns}"
    name = folder.parents[1].name if folder.parent.name == "snapshots" else folder.name
    target = (
        files.cache_home()
        / "models"
        / f"{name.removeprefix('models--')}-{zlib.crc32(os.fsencode(identity)):08x}"
    )
    if not (target / "model.onnx").is_file():
        files.make_private_folder(target)
        with file_lock(target / "lock"):
            if not (target / "model.onnx").is_file():
                from recall.models.convert import convert, tokenizer_json

                graph = convert(folder)
                for file in ("config.json", "tokenizer_config.json", "special_tokens_map.json"):
                    if (folder / file).is_file():
                        files.write_private_file(target / file, (folder / file).read_bytes())
                files.write_private_file(target / "tokenizer.json", tokenizer_json(folder))
                files.write_private_file(target / "model.onnx", graph)
    return target
