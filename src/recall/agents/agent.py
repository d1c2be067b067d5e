"""What recall knows of one agent. Each agent's module defines one `Agent`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from recall.agents.conversation import Conversation, Record

EventKind = Literal["start", "prompt", "stop", "compaction", "end"]
# The MCP tools that an agent may call without asking.
READING_TOOLS = (
    "mem_context", "mem_ask", "mem_search_memory", "mem_get", "mem_recent", "mem_about",
    "mem_decisions", "mem_tasks", "mem_status",
)  # fmt: skip


class Event(NamedTuple):
    kind: EventKind
    timeout: int  # in the agent's own unit


class SettingsFiles(NamedTuple):
    hooks: Path
    servers: Path
    skill: Path
    permissions: Path | None = None


def hook_group(command: str, timeout: int) -> Record:
    """Write a hook as Claude Code does."""
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def hook_output(event_name: str, context: str) -> Record:
    """Write a hook's reply as Claude Code reads it."""
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": context}}


@dataclass(frozen=True, kw_only=True)
class Agent:
    name: str
    speaker: str  # how its messages are labelled in a note

    # A `jsonl` file is one conversation, a record to a line. In `json`, each record is one.
    file_forms: tuple[Literal["jsonl", "json"], ...]
    recognises: Callable[[Record], bool]
    # Takes all the records, the one that was recognised, and the file.
    read: Callable[[Iterator[Record], Record, Path], Conversation]
    transcript_folders: Callable[[], list[Path]] = list

    # An agent without settings files can be imported, but not installed.
    settings_files: Callable[[], SettingsFiles] | None = None
    events: Mapping[str, Event] = field(default_factory=dict)  # by the agent's name for each
    hook_entry: Callable[[str, int], Record] = hook_group  # of a command and its timeout
    hooks_version: int | None = None  # that its file of hooks must state
    hook_reply: Callable[[str, str], Record] = hook_output  # of an event's name and the context
    keeps_context_on_resume: bool = False
    ignores_context_on_clear: bool = False
    # What its entry for an MCP server needs besides, given the variables that recall reads.
    server_fields: Callable[[list[str]], Record] = lambda variables: {}
    # Takes the text of its permissions file, and allows those of recall's tools and no others.
    with_allowed: Callable[[str, Sequence[str]], str] | None = None
    after_install: str = ""  # what the person must still do
    awaits_the_person: Callable[[], bool] = lambda: False  # whether that is known to be undone
