"""GitHub Copilot: the events that its CLI and VS Code write."""

import os
from collections.abc import Iterator
from pathlib import Path

from recall.agents.agent import Agent, Event, SettingsFiles, hook_output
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
_NOT_SPEECH = (
    "session.", "system.", "tool.", "hook.", "skill.", "subagent.", "permission.", "model.",
    "assistant.reasoning",
)  # fmt: skip
_NOT_TYPED = "system_reminder|system_notification|reminder|current_datetime"


def recognises(record: Record) -> bool:
    return record.get("type") in ("session.start", *_SPEAKERS) and "data" in record


def conversation(records: Iterator[Record], first: Record, path: Path) -> Conversation:
    start = record_at(first, "data")
    named = path.parent.name if path.name.startswith("events.") else path.stem
    session = text_at(start, "sessionId") or named
    folder = text_at(record_at(start, "context"), "cwd")
    found = Conversation("copilot", session, session, folder=folder)
    found.turns = _turns(records, found)
    return found


def _turns(records: Iterator[Record], found: Conversation) -> Iterator[Turn]:
    for record in records:
        kind = text_at(record, "type")
        data = record_at(record, "data")
        when = time_of(record.get("timestamp"))
        if kind in _SPEAKERS:
            yield Turn(_SPEAKERS[kind], strip_wrappers(text_at(data, "content"), _NOT_TYPED), when)
        elif kind == "tool.execution_start":
            yield Turn(TOOL, tool_call_text(text_at(data, "toolName"), data.get("arguments")), when)
        elif not kind.startswith(_NOT_SPEECH):
            found.pass_over(kind, data)


def _home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("COPILOT_HOME") or "~/.copilot")))


def _settings_files() -> SettingsFiles:
    home = _home()
    return SettingsFiles(
        hooks=home / "hooks/recall.json",
        servers=home / "mcp-config.json",
        skill=home / "skills/recall/SKILL.md",
    )


def _hook_entry(command: str, timeout: int) -> Record:
    """Its events look like Claude Code's, so the command has to say who sends them."""
    return {"type": "command", "bash": f"{command} --agent copilot", "timeoutSec": timeout}


def _hook_reply(event_name: str, context: str) -> Record:
    """The CLI reads the first key, and VS Code the other."""
    return {"additionalContext": context, **hook_output(event_name, context)}


AGENT = Agent(
    name="copilot",
    speaker="Copilot",
    file_forms=("jsonl",),
    recognises=recognises,
    read=conversation,
    transcript_folders=lambda: [_home() / "session-state"],
    settings_files=_settings_files,
    events={
        "SessionStart": Event("start", timeout=10),
        "UserPromptSubmit": Event("prompt", timeout=10),
        "Stop": Event("stop", timeout=10),
        "PreCompact": Event("compaction", timeout=10),
        "SessionEnd": Event("end", timeout=10),
    },
    hook_entry=_hook_entry,
    hooks_version=1,
    hook_reply=_hook_reply,
    server_fields=lambda variables: {"type": "local", "tools": ["*"]},
    after_install="Start Copilot anew.",
)
