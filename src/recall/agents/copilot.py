"""GitHub Copilot: the events that its CLI and VS Code write."""

import os
from collections.abc import Iterator
from pathlib import Path

from recall.agents.agent import Agent
from recall.agents.conversation import (
    ASSISTANT,
    PERSON,
    TOOL,
    Conversation,
    Record,
    Turn,
    record_at,
    strip_wrappers,
    text_at,
    time_of,
    tool_call_text,
)

_SPEAKERS = {"user.message": PERSON, "assistant.message": ASSISTANT}
_NOT_TYPED = "system_reminder|system_notification|reminder|current_datetime"


def recognises(record: Record) -> bool:
    return record.get("type") in ("session.start", *_SPEAKERS) and "data" in record


def conversation(records: Iterator[Record], first: Record, path: Path) -> Conversation:
    start = record_at(first, "data")
    named = path.parent.name if path.name.startswith("events.") else path.stem
    session = text_at(start, "sessionId") or named
    folder = text_at(record_at(start, "context"), "cwd")
    return Conversation("copilot", session, session, folder=folder, turns=_turns(records))


def _turns(records: Iterator[Record]) -> Iterator[Turn]:
    for record in records:
        kind = text_at(record, "type")
        data = record_at(record, "data")
        when = time_of(record.get("timestamp"))
        if kind in _SPEAKERS:
            yield Turn(_SPEAKERS[kind], strip_wrappers(text_at(data, "content"), _NOT_TYPED), when)
        elif kind == "tool.execution_start":
            yield Turn(TOOL, tool_call_text(text_at(data, "toolName"), data.get("arguments")), when)


def _transcript_folders() -> list[Path]:
    home = os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")
    return [Path(os.path.abspath(home), "session-state")]


AGENT = Agent(
    name="copilot",
    speaker="Copilot",
    file_forms=("jsonl",),
    recognises=recognises,
    read=conversation,
    transcript_folders=_transcript_folders,
)
