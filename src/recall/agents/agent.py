"""What recall knows of one agent. Each agent's module defines one `Agent`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from recall.agents.conversation import Conversation, Record

EventKind = Literal["start", "prompt", "stop", "compaction", "end"]


class Event(NamedTuple):
    kind: EventKind
    timeout: int  # in the agent's own unit


class SettingsFiles(NamedTuple):
    hooks: Path
    servers: Path
    skill: Path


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
    after_install: str = ""  # what the person must still do
    awaits_the_person: Callable[[], bool] = lambda: False  # whether that is known to be undone
