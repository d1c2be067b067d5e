"""Finds transcripts and exports, and hands each to the agent that recognises it."""

import codecs
import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from recall import limits
from recall.agents import registry, specstory
from recall.agents.agent import Agent
from recall.agents.conversation import Conversation, Record, Warn, text_at
from recall.errors import UnusableFileError

if TYPE_CHECKING:
    from zipfile import ZipFile

_MAX_PREAMBLE = 500  # records before one that tells the format
_NO_MESSAGE = r"summary|.*title|file-history-snapshot|queue-operation|system|progress|attachment|last-prompt|.*mode"
_UNKNOWN = (
    "is no transcript or export that recall knows; skipped. `recall import --help` lists them."
)

# In the first bytes of a line: nothing in it was said, so it need not be parsed.
_NOT_SAID = re.compile(
    rb'[^{]*\{(?:"timestamp": ?"[^"]*", ?)?"type": ?'
    rb'"(?:compacted|file-history-snapshot|response_item", ?"payload": ?\{"type": ?"\w+_output)"'
)
_LONG_LINE = 4096
_DECODER = json.JSONDecoder(strict=False)

_ENDINGS = (".jsonl", ".jsonl.zst", ".jsonl.gz")
_NO_TRANSCRIPTS = ("history.jsonl", "session_index.jsonl")
_SKIPPED_FOLDERS = ("subagents", "tool-results", "node_modules", ".git")


def conversations(path: Path, warn: Warn) -> Iterator[Conversation]:
    """Each one's turns must be read before the next is asked for."""
    if path.suffix.lower() == ".zip":
        yield from _read_zip(path, warn)
        return
    if path.suffix.lower() == ".md":
        yield specstory.conversation(path)
        return
    if path.match("manifest-*.json"):
        advice = "Download the conversations-*.zip files that it names, and import those."
        raise UnusableFileError(f"only lists the parts of an export; skipped. {advice}")
    with _opened(path) as stream:
        if path.suffix.lower() == ".json":
            yield from _read_json(stream, path, warn)
        else:
            yield from _read_records(records(stream, warn), path)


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


def _agent_of(record: Record, file_form: str) -> Agent | None:
    for agent in registry.AGENTS:
        if file_form in agent.file_forms and agent.recognises(record):
            return agent
    return None


def _read_records(records: Iterator[Record], path: Path) -> Iterator[Conversation]:
    preamble: list[Record] = []
    for record in records:
        if agent := _agent_of(record, "jsonl"):
            yield agent.read(chain(preamble, [record], records), record, path)
            return
        if len(preamble) >= _MAX_PREAMBLE:
            return
        texts = {key: value for key, value in record.items() if isinstance(value, str)}
        preamble.append({key: text for key, text in texts.items() if len(text) < 999})
    # A session in which nothing has been said yet is no fault.
    if not all(re.fullmatch(_NO_MESSAGE, text_at(record, "type")) for record in preamble):
        raise UnusableFileError(_UNKNOWN)


def _read_zip(path: Path, warn: Warn) -> Iterator[Conversation]:
    import zipfile

    is_export = False
    with zipfile.ZipFile(path) as archive:
        for name, stream in _export_files(archive, may_nest=True):
            is_export = True
            try:
                yield from _read_json(stream, path, warn)
            except UnusableFileError as error:
                warn(f"its {name} {error}")
    if not is_export:
        advice = "Give the zip of a ChatGPT or Claude.ai export."
        raise UnusableFileError(f"holds no conversations.json; skipped. {advice}")


def _export_files(archive: "ZipFile", *, may_nest: bool) -> Iterator[tuple[str, IO[bytes]]]:
    """Open an export's lists of conversations. OpenAI's privacy portal puts a zip in the zip."""
    import shutil
    import tempfile
    import zipfile

    for name in sorted(archive.namelist()):
        if re.fullmatch(r"(?:.*/)?conversations(?:-\d+)?\.json", name):
            with archive.open(name) as stream:
                yield name, stream
        elif may_nest and re.fullmatch(r"(?i)(?:.*/)?conversations[^/]*\.zip", name):
            # A zip is read by seeking, which in a packed stream starts again from its beginning.
            with archive.open(name) as packed, tempfile.TemporaryFile() as unpacked:
                shutil.copyfileobj(packed, unpacked)
                with zipfile.ZipFile(unpacked) as inner:
                    yield from _export_files(inner, may_nest=False)


def _read_json(stream: IO[bytes], path: Path, warn: Warn) -> Iterator[Conversation]:
    import ijson

    head = stream.read(1024)
    stream.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    is_array = head.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
    unknown = 0
    try:
        for item in _json_items(stream, is_array):
            record = item if isinstance(item, dict) else {}
            if agent := _agent_of(record, "json"):
                yield agent.read(iter([record]), record, path)
            else:
                unknown += 1
    except (ijson.JSONError, UnicodeDecodeError):
        raise UnusableFileError(
            "is not whole JSON; what came before the fault was imported. Download it again."
        ) from None
    if unknown and not is_array:
        raise UnusableFileError(_UNKNOWN)
    if unknown:
        warn(
            f"{unknown:,} of its entries are no conversations that recall knows, and were left out."
        )


def _json_items(stream: IO[bytes], is_array: bool) -> Iterator[Any]:
    """Stream an array's items, or else yield the one value."""
    import ijson

    # The C parser stops at half an emoji or a long number, both of which are valid JSON.
    events = ijson.get_backend("python").basic_parse(stream, use_float=True)
    depth = 0
    builder = ijson.ObjectBuilder()
    for event, value in islice(events, 1 if is_array else 0, None):
        depth += event.startswith("start_") - event.startswith("end_")
        if depth > limits.EXPORT_DEPTH:
            raise UnusableFileError("is nested too deeply to be an export; the rest was skipped.")
        if depth < 0:
            return
        builder.event(event, value)
        if depth == 0:
            yield builder.value
            builder = ijson.ObjectBuilder()


def records(stream: IO[bytes], warn: Warn) -> Iterator[Record]:
    first_unreadable = unreadable = 0
    number = 0
    while line := _next_line(stream, warn):
        number += 1
        is_not_said = len(line) > _LONG_LINE and _NOT_SAID.match(line, 0, 200)
        if len(line) == limits.TRANSCRIPT_LINE_BYTES and not line.endswith(b"\n"):
            if not is_not_said and b'"tool_result"' not in line[:_LONG_LINE]:
                warn(
                    f"line {number} is over the limit of {limits.TRANSCRIPT_LINE_BYTES >> 20} MB and was left out."
                )
            while line and not line.endswith(b"\n"):
                line = stream.readline(1 << 20)
        elif is_not_said or not line.strip():
            continue
        elif (record := _parsed(line)) is not None:
            yield record
        elif line.endswith(b"\n"):
            first_unreadable = first_unreadable or number
            unreadable += 1
        else:
            warn(
                "ends in a half-written line, which will be read once it is whole.",
                is_temporary=True,
            )
    if unreadable:
        others = f" and {unreadable - 1:,} more" if unreadable > 1 else ""
        warn(
            f"line {first_unreadable}{others} could not be read as a record; the rest was imported."
        )


def _next_line(stream: IO[bytes], warn: Warn) -> bytes:
    try:
        return stream.readline(limits.TRANSCRIPT_LINE_BYTES)
    except (EOFError, zlib.error):  # from a decompressor
        warn("is cut off or damaged; what came before the fault was imported.")
        return b""


def _parsed(line: bytes) -> Record | None:
    try:
        record = _DECODER.decode(line.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def is_transcript_name(name: str, siblings: Iterable[str] = ()) -> bool:
    if name.endswith(".json"):  # Gemini's older form has a twin once it is resumed
        return name.startswith("conversations") or (
            name.startswith("session-") and f"{name}l" not in siblings
        )
    return name.endswith(_ENDINGS) and name not in _NO_TRANSCRIPTS and not name.startswith("._")


def files_under(path: str, is_named: bool, warn: Callable[[str, str], None]) -> Iterator[str]:
    """List a folder's transcripts. In one that the user named, exports and SpecStory count too."""

    def unreadable(error: OSError) -> None:
        warn(error.filename, f"cannot be read ({error.strerror}); skipped. Check its permissions.")

    if not os.path.isdir(path):
        yield path
        return
    for folder, below, names in os.walk(path, onerror=unreadable):
        below[:] = [name for name in below if name not in _SKIPPED_FOLDERS]
        siblings = set(names)
        for name in names:
            file = os.path.join(folder, name)
            if is_transcript_name(name, siblings) or (is_named and _is_export(file)):
                yield file


def _is_export(file: str) -> bool:
    return file.lower().endswith(".zip") or (file.endswith(".md") and specstory.is_specstory(file))
