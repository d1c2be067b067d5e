"""Gemini CLI: its folders, its hook events and its transcripts, which are logs of changes."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from recall.agents.agent import Agent, Event, SettingsFiles
from recall.agents.conversation import (
    ASSISTANT,
    IMAGE,
    PERSON,
    REWOUND,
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

_NOT_TYPED = "session_context|hook_context|state_snapshot"
_THANKS_FOR_SUMMARY = "Got it. Thanks for the additional context!"  # Gemini CLI writes this itself
ADDED_FILES = "\n--- Content from referenced files ---"


# The lowest priority, so that any rule of the person's own wins.
_ALLOW = 'decision = "allow"\npriority = 0\n'


def recognises(record: Record) -> bool:
    return "sessionId" in record and ("projectHash" in record or "startTime" in record)


def conversation(records: Iterator[Record], header: Record, path: Path) -> Conversation:
    session = text_at(header, "sessionId")
    found = Conversation(
        "gemini", session, session, folder=_folder(path, text_at(header, "projectHash"))
    )
    if header.get("kind") != "subagent":
        found.turns = _replayed(records, found)
    return found


def _replayed(records: Iterator[Record], found: Conversation) -> Iterator[Turn]:
    messages: dict[str, list[Turn]] = {}
    standing: dict[str, None] = {}  # the ids that were not rewound, in order
    for record in records:
        fields = record_at(record, "$set") or record
        found.title = text_at(fields, "summary") or found.title
        if (target := text_at(record, "$rewindTo")) in standing:
            count = 0
            while target in standing:
                count += sum(turn.is_message for turn in messages[standing.popitem()[0]])
            messages[f"rewind {len(messages)}"] = [Turn(REWOUND, str(count), None)] if count else []
        # A new list may be a compressed one, so what it leaves out is kept.
        for message in blocks_of(fields["messages"]) if "messages" in fields else [record]:
            kind = text_at(message, "type")
            if kind in ("user", "gemini"):
                message_id = text_at(message, "id") or str(len(messages))
                messages[message_id] = list(_said(message))
                standing[message_id] = None
            elif kind not in ("info", "warning", "error"):
                found.pass_over(kind, message)
    for turns in messages.values():
        yield from turns


def _said(message: Record) -> Iterator[Turn]:
    when = time_of(message.get("timestamp"))
    parts = blocks_of(message.get("displayContent") or message.get("content"))
    texts = (
        strip_wrappers(text_at(part, "text"), _NOT_TYPED)
        for part in parts
        if not part.get("thought")
    )
    text = "\n".join(filter(None, texts)).partition(ADDED_FILES)[0]
    if message["type"] == "gemini" and text == _THANKS_FOR_SUMMARY:
        return
    if any("inlineData" in part for part in parts) and message["type"] == "user":
        yield Turn(PERSON, IMAGE, when)
    yield Turn(PERSON if message["type"] == "user" else ASSISTANT, text, when)
    for call in blocks_of(message.get("toolCalls")):
        yield Turn(TOOL, tool_call_text(text_at(call, "name"), call.get("args")), when)


def _folder(path: Path, project_hash: str) -> str:
    """A recording names its project only by a hash of the path."""
    with suppress(OSError, IndexError):
        return (
            (path.parents[1] / ".project_root")
            .read_text(encoding="utf-8", errors="replace")
            .strip()
        )
    with suppress(OSError, IndexError, ValueError):
        for folder, name in record_at(
            json.loads((path.parents[3] / "projects.json").read_bytes()), "projects"
        ).items():
            if name == path.parents[1].name or sha256(folder.encode()).hexdigest() == project_hash:
                return folder
    return ""


def _home() -> Path:
    return Path(os.path.abspath(os.environ.get("GEMINI_CLI_HOME") or Path.home()), ".gemini")


def _settings_files() -> SettingsFiles:
    home = _home()
    return SettingsFiles(
        hooks=home / "settings.json",
        servers=home / "settings.json",
        skill=home / "skills/recall/SKILL.md",
        permissions=home / "policies/recall.toml",
    )


def _hook_entry(command: str, timeout: int) -> Record:
    """Without a name, the status line shows the whole command."""
    hook = {"name": "recall", "type": "command", "command": command, "timeout": timeout}
    return {"hooks": [hook]}


def _with_allowed(text: str, tools: Sequence[str]) -> str:
    """A file that the person wrote or changed stays."""
    rule = r'\[\[rule\]\]\nmcpName = "recall"\ntoolName = "\w+"\n' + re.escape(_ALLOW)
    if re.sub(rule, "", text).strip():
        return text
    return "\n".join(
        f'[[rule]]\nmcpName = "recall"\ntoolName = "{tool}"\n{_ALLOW}' for tool in tools
    )


AGENT = Agent(
    name="gemini",
    speaker="Gemini",
    file_forms=("jsonl", "json"),
    recognises=recognises,
    read=conversation,
    transcript_folders=lambda: [_home() / "tmp"],
    settings_files=_settings_files,
    events={  # the timeouts are in milliseconds
        "SessionStart": Event("start", timeout=10_000),
        "BeforeAgent": Event("prompt", timeout=10_000),
        "AfterAgent": Event("stop", timeout=10_000),
        "PreCompress": Event("compaction", timeout=10_000),
        "SessionEnd": Event("end", timeout=10_000),
    },
    hook_entry=_hook_entry,
    ignores_context_on_clear=True,
    with_allowed=_with_allowed,
    after_install="Start Gemini CLI anew. It runs hooks and servers only in folders that you trust.",
)
