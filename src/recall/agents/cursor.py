"""Cursor: its agent transcripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from recall.agents.agent import Agent, Event, SettingsFiles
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
    found = Conversation("cursor", session, session, folder=folder)
    found.turns = _turns(records, found)
    return found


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


def _turns(records: Iterator[Record], found: Conversation) -> Iterator[Turn]:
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
            else:
                found.pass_over(text_at(record, "role", "type"), block)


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


def _home() -> Path:
    home = os.environ.get("CURSOR_CONFIG_DIR") or "~/.cursor"
    return Path(os.path.abspath(os.path.expanduser(home)))


def _settings_files() -> SettingsFiles:
    home = _home()
    return SettingsFiles(
        hooks=home / "hooks.json",
        servers=home / "mcp.json",
        skill=home / "skills/recall/SKILL.md",
    )


AGENT = Agent(
    name="cursor",
    speaker="Cursor",
    file_forms=("jsonl",),
    recognises=recognises,
    read=conversation,
    transcript_folders=lambda: sorted(_home().glob("projects/*/agent-transcripts")),
    settings_files=_settings_files,
    events={
        "sessionStart": Event("start", timeout=10),
        "beforeSubmitPrompt": Event("prompt", timeout=10),
        "stop": Event("stop", timeout=10),
        "preCompact": Event("compaction", timeout=10),
        "sessionEnd": Event("end", timeout=10),
    },
    # Cursor runs Claude Code's hooks too, but an identical command only once.
    hook_entry=lambda command, timeout: {"command": command, "timeout": timeout},
    hooks_version=1,
    hook_reply=lambda event_name, context: {"additional_context": context},
    after_install="Start Cursor anew.",
)
