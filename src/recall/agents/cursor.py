"""Cursor: its agent transcripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from recall.agents.agent import Agent
from recall.agents.conversation import (
    ASSISTANT,
    PERSON,
    TOOL,
    Conversation,
    Record,
    Turn,
    blocks_of,
    record_at,
    strip_wrappers,
    text_at,
    time_of,
    tool_call_text,
)

# As in: Wednesday, Mar 4, 2026, 9:00 AM (UTC+1)
_TIMESTAMP = r"<timestamp>\w+, ([^<(]{1,40}) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>"


def recognises(record: Record) -> bool:
    is_message = record.get("role") in ("user", "assistant") and "type" not in record
    return is_message and "content" in record_at(record, "message")


def conversation(records: Iterator[Record], first: Record, path: Path) -> Conversation:
    session = path.name.partition(".")[0]
    listed = [above.parent.name for above in path.parents if above.name == "agent-transcripts"]
    folder = next(_folders_called(listed[0], "/"), "") if listed else ""
    return Conversation("cursor", session, session, folder=folder, turns=_turns(records))


def _folders_called(dashed: str, inside: str) -> Iterator[str]:
    """Find the working directory on the disk. Cursor names it with a dash for each separator."""
    with suppress(OSError):
        for name in sorted(os.listdir(inside)):
            step = re.sub("[^A-Za-z0-9]+", "-", name).strip("-")
            folder = os.path.join(inside, name)
            if step == dashed and os.path.isdir(folder):
                yield folder
            elif step and dashed.startswith(f"{step}-"):
                yield from _folders_called(dashed[len(step) :].lstrip("-"), folder)


def _turns(records: Iterator[Record]) -> Iterator[Turn]:
    when = None
    for record in records:
        for block in blocks_of(record_at(record, "message").get("content")):
            text = text_at(block, "text")
            if block.get("type") == "tool_use":
                yield Turn(TOOL, tool_call_text(text_at(block, "name"), block.get("input")), when)
            elif record.get("role") == "user":
                when = _time_in(text) or when
                yield Turn(PERSON, _typed(text), when)
            elif record.get("role") == "assistant":
                yield Turn(ASSISTANT, text.rstrip().removesuffix("[REDACTED]"), when)


def _typed(text: str) -> str:
    _, opening, rest = text.partition("<user_query>")
    return strip_wrappers(rest.rsplit("</user_query>", 1)[0] if opening else text, "timestamp")


def _time_in(text: str) -> datetime | None:
    stamp = re.search(_TIMESTAMP, text)
    if not stamp:
        return None
    written, sign, hours, minutes = stamp.groups()
    zone = f"{sign or '+'}{int(hours or 0):02}:{minutes or '00'}"
    with suppress(ValueError):
        return time_of(datetime.strptime(written, "%b %d, %Y, %I:%M %p").isoformat() + zone)
    return None


def _transcript_folders() -> list[Path]:
    home = os.path.expanduser(os.environ.get("CURSOR_CONFIG_DIR") or "~/.cursor")
    return sorted(Path(os.path.abspath(home)).glob("projects/*/agent-transcripts"))


AGENT = Agent(
    name="cursor",
    speaker="Cursor",
    file_forms=("jsonl",),
    recognises=recognises,
    read=conversation,
    transcript_folders=_transcript_folders,
)
