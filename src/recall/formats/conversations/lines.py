"""Streams the records of a JSONL file."""

import json
import re
from collections.abc import Iterator
from typing import IO

from recall import limits
from recall.formats.conversations import Record, Warn

# In the first bytes of a line: nothing in it was said, so it need not be parsed.
_NOT_SAID = re.compile(
    rb'[^{]*\{(?:"timestamp": ?"[^"]*", ?)?"type": ?'
    rb'"(?:compacted|file-history-snapshot|response_item", ?"payload": ?\{"type": ?"\w+_output)"'
)
_LONG_LINE = 4096
_DECODER = json.JSONDecoder(strict=False)


def records(stream: IO[bytes], warn: Warn) -> Iterator[Record]:
    first_unreadable = unreadable = 0
    number = 0
    while line := stream.readline(limits.TRANSCRIPT_LINE_BYTES):
        number += 1
        is_not_said = len(line) > _LONG_LINE and _NOT_SAID.match(line, 0, 200)
        if len(line) == limits.TRANSCRIPT_LINE_BYTES and not line.endswith(b"\n"):
            if not is_not_said and b'"tool_result"' not in line[:_LONG_LINE]:
                warn(f"line {number} is over the limit of {limits.TRANSCRIPT_LINE_BYTES >> 20} MB and was left out.")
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
            warn("ends in a half-written line, which will be read once it is whole.")
    if unreadable:
        others = f" and {unreadable - 1:,} more" if unreadable > 1 else ""
        warn(f"line {first_unreadable}{others} could not be read as a record; the rest was imported.")


def _parsed(line: bytes) -> Record | None:
    try:
        record = _DECODER.decode(line.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
