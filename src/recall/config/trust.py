"""Trust. A corpus.yaml that was merely found may be a stranger's, so some keys wait for it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.config.keys import Config
from recall.config.values import Source, is_inside
from recall.errors import RecallError
from recall.system import files
from recall.system.files import file_lock

_FORMAT_1_HEADER = (1).to_bytes(4, "big") + bytes(4) + b"rcli"  # from byte 60 of the file


def allowed_keys(
    config: Config, checked: dict[str, Any], resolved: dict[str, Any]
) -> dict[str, Any]:
    """Return the resolved keys that may take effect, and record the others on `config`."""
    file = config.origin
    keys = Config.declared_keys()
    config.guarded = {
        name: _trusted_value(checked[name], value)
        for name, value in resolved.items()
        if keys[name].needs_trust(value, file)
    }
    if config.is_named:
        return resolved
    outside = [source.path for source in resolved["sources"] if _is_outside(source, file)]
    needs_a_record = config.guarded or outside or "index" in resolved
    if needs_a_record and is_accepted(file, config.guarded):
        return resolved

    ignored = list(config.guarded)
    if "index" in ignored and _is_from_release_1_0(file, config.guarded["index"]):
        ignored.remove("index")
    allowed = {name: value for name, value in resolved.items() if name not in ignored}
    if "rerank" in ignored:
        allowed["rerank"] = True  # the local reranker stands in
    config.ignored = ignored
    config.outside_sources = outside
    config.index_is_trusted = bool(config.named_db) or "index" not in allowed
    config.declined_provider = resolved.get("provider")
    config.warnings = [_warning(file, ignored)] if ignored else []
    return allowed


def _trusted_value(checked: Any, resolved: Any) -> Any:
    """Return what trust is bound to. For a path that is where it leads, since a link may move."""
    if isinstance(resolved, Path):
        return os.path.realpath(resolved)
    return json.dumps(checked) if isinstance(checked, bool) else checked


def _is_outside(source: Source, file: Path) -> bool:
    return not is_inside(source.root if source.pattern else source.path, file)


def _warning(file: Path, ignored: list[str]) -> str:
    listed = ", ".join(f"`{key}`" for key in ignored)
    verb = "was" if len(ignored) == 1 else "were"
    remedy = f"If it is yours, run `recall trust {file}`, or pass it with --config."
    return f"{listed} in {file} {verb} ignored, since that file was only found. {remedy}"


def is_accepted(file: Path, guarded: Mapping[str, Any]) -> bool:
    return bool(_records().get(str(file), {}).get("keys") == _digest(guarded))


def was_ever_trusted(file: Path) -> bool:
    return "keys" in _records().get(str(file), {})


def accept(file: Path, guarded: Mapping[str, Any]) -> None:
    try:
        _record(file, "keys", _digest(guarded))
    except OSError as error:
        raise RecallError(
            f"Cannot write {_store()}: {error.strerror}. Check its permissions."
        ) from None


def _is_from_release_1_0(file: Path, index: str) -> bool:
    """Whether release 1.0, which asked for no trust, built that index.

    It is noted, since the format moves on.
    """
    if _records().get(str(file), {}).get("index") == _digest(index):
        return True
    if Path(index).is_relative_to(os.path.realpath(files.data_home())) or not os.path.isfile(index):
        return False  # it would be another corpus's
    with suppress(OSError), open(index, "rb") as stream:
        if stream.read(72)[60:] == _FORMAT_1_HEADER:
            with suppress(OSError):
                _record(file, "index", _digest(index))
            return True
    return False


def _digest(value: Any) -> str:
    from hashlib import blake2b

    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()


def _store() -> Path:
    return files.config_home() / "trusted.json"


def _records() -> dict[str, dict[str, str]]:
    try:
        return {file: dict(record) for file, record in json.loads(_store().read_bytes()).items()}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}


def _record(file: Path, what: str, digest: str) -> None:
    files.make_private_folder(_store().parent)
    with file_lock(_store().with_name(".trusted.lock")):
        records = _records()
        records.setdefault(str(file), {})[what] = digest
        files.write_private_file(_store(), json.dumps(records, indent=1).encode())
