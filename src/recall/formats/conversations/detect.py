"""Tells a file's format by its content, and streams its conversations."""

import codecs
import re
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, Any

from recall.errors import UnusableFileError
from recall.formats.conversations import (
    Conversation,
    Record,
    Warn,
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    gemini,
    lines,
)
from recall.formats.conversations.values import text_at

_MOST_PREAMBLE = 500  # records before one that tells the format
_NO_MESSAGE = r"summary|.*title|file-history-snapshot|queue-operation|system|progress|attachment|last-prompt|.*mode"
_UNKNOWN = "is no transcript or export that recall knows; skipped. `recall import --help` lists them."


def conversations(path: Path, warn: Warn) -> Iterator[Conversation]:
    """Each one's turns must be read before the next is asked for."""
    if path.suffix.lower() == ".zip":
        yield from _of_zip(path, warn)
        return
    with _opened(path) as stream:
        if path.suffix.lower() == ".json":
            yield from _of_json(stream, path, warn)
        else:
            yield from _of_records(lines.records(stream, warn), path)


def _opened(path: Path) -> Any:
    if path.suffix == ".zst":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        return zstd.open(path)
    if path.suffix == ".gz":
        import gzip

        return gzip.open(path)
    return path.open("rb", buffering=1 << 20)


def _of_records(records: Iterator[Record], path: Path) -> Iterator[Conversation]:
    preamble: list[Record] = []
    for record in records:
        everything = chain(preamble, [record], records)
        if claude_code.recognises(record):
            yield claude_code.conversation(everything, record, re.sub(r"\.jsonl?(?:\.\w+)?$", "", path.name))
        elif codex.recognises(record):
            yield codex.conversation(everything, record, path)
        elif gemini.recognises(record):
            yield gemini.conversation(everything, record, path)
        elif len(preamble) < _MOST_PREAMBLE:
            preamble.append(
                {key: value for key, value in record.items() if isinstance(value, str) and len(value) < 999}
            )
            continue
        return
    # A session in which nothing has been said yet is no fault.
    if not all(re.fullmatch(_NO_MESSAGE, text_at(record, "type")) for record in preamble):
        raise UnusableFileError(_UNKNOWN)


def _of_zip(path: Path, warn: Warn) -> Iterator[Conversation]:
    import zipfile

    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if re.fullmatch(r"(?:.*/)?conversations(?:-\d+)?\.json", name)]
        if not names:
            raise UnusableFileError(
                "holds no conversations.json; skipped. Give the zip of a ChatGPT or Claude.ai export."
            )
        for name in sorted(names):
            with archive.open(name) as stream:
                try:
                    yield from _of_json(stream, path, warn)
                except UnusableFileError as error:
                    warn(f"its {name} {error}")


def _of_json(stream: IO[bytes], path: Path, warn: Warn) -> Iterator[Conversation]:
    import ijson

    head = stream.read(1024)
    stream.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    is_array = head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
    unknown = 0
    try:
        for item in ijson.items(stream, "item" if is_array else "", use_float=True):
            record = item if isinstance(item, dict) else {}
            if chatgpt.recognises(record):
                yield chatgpt.conversation(record)
            elif claude_ai.recognises(record):
                yield claude_ai.conversation(record)
            elif gemini.recognises(record):
                yield gemini.conversation(iter([record]), record, path)
            else:
                unknown += 1
    except (ijson.JSONError, UnicodeDecodeError):
        raise UnusableFileError(
            "is not whole JSON; what came before the fault was imported. Download it again."
        ) from None
    if unknown and not is_array:
        raise UnusableFileError(_UNKNOWN)
    if unknown:
        warn(f"{unknown:,} of its entries are no conversations that recall knows, and were left out.")
