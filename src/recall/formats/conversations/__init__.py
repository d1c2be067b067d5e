"""A transcript or an export becomes conversations. Each agent or export has a file; `detect.py` chooses among them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

PERSON, AGENT, TOOL = "person", "agent", "tool"

Record = dict[str, Any]
Warn = Callable[[str], None]


class Turn(NamedTuple):
    speaker: str
    text: str
    when: datetime | None  # in local time


@dataclass
class Conversation:
    """Reading `turns` may still fill in the title, the folder and the id."""

    agent: str
    key: str  # the same for every copy and every later state of it
    session_id: str
    title: str = ""
    folder: str = ""  # worked in
    turns: Iterator[Turn] = field(default_factory=lambda: iter(()))
