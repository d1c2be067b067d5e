"""A corpus.yaml that was merely found may be a stranger's. What could do harm counts only once it is accepted."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from recall.errors import RecallError
from recall.system import files
from recall.system.files import file_lock

_FORMAT_1_HEADER = (1).to_bytes(4, "big") + bytes(4) + b"rcli"  # from byte 60 of the file


def guarded_keys(keys: dict[str, Any], file: Path, index: str | None, memory: str | None) -> dict[str, Any]:
    """Those that need trust, with the values that it is bound to. Paths are resolved, since a link may be moved."""
    rerank = keys.get("rerank")
    values = {
        "provider": keys.get("provider"),
        "rerank": rerank if isinstance(rerank, str) and rerank.partition(":")[0] == "voyage" else None,
        "redact": "false" if keys.get("redact") is False else None,
        "memory": memory and os.path.realpath(memory),
        "index": os.path.realpath(index) if index and is_outside(index, file) else None,
    }
    return {key: value for key, value in values.items() if value}


def is_outside(path: str, file: Path) -> bool:
    return not Path(os.path.realpath(path)).is_relative_to(file.parent)


def is_accepted(file: Path, guarded: dict[str, Any]) -> bool:
    return bool(_records().get(str(file), {}).get("keys") == _digest(guarded))


def accept(file: Path, guarded: dict[str, Any]) -> None:
    try:
        _record(file, "keys", _digest(guarded))
    except OSError as error:
        raise RecallError(f"Cannot write {_store()}: {error.strerror}. Check its permissions.") from None


def is_inherited(file: Path, index: str) -> bool:
    """Whether release 1.0, which asked for no trust, built that index. It is noted, since the format moves on."""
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
