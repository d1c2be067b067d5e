"""A conversation and its turns, and helpers for the agents' readers."""

import json
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, Protocol

PERSON, ASSISTANT, TOOL = "person", "agent", "tool"
REWOUND = "rewound"  # in place of a speaker; the text is the number of messages taken back
IMAGE = "(an image)"

Record = dict[str, Any]

OWN_TAG = "recall-notes"  # around what a hook adds
_SUBJECTS = (
    "command",
    "cmd",
    "file_path",
    "path",
    "notebook_path",
    "absolute_path",
    "dir_path",
    "pattern",
    "query",
    "url",
)
_LONGEST_CALL = 2000


class Warn(Protocol):
    def __call__(self, message: str, *, is_temporary: bool = False) -> None:
        """Report a fault of the file. A temporary one ends when the agent has written on."""


class Turn(NamedTuple):
    speaker: str
    text: str
    when: datetime | None  # in local time

    @property
    def is_message(self) -> bool:
        return self.speaker in (PERSON, ASSISTANT) and bool(self.text.strip())


@dataclass
class Conversation:
    """Reading `turns` may still fill in the fields after the key."""

    agent: str
    key: str  # the same for every copy and every later state of it
    session_id: str
    title: str = ""
    folder: str = ""  # worked in
    turns: Iterator[Turn] = field(default_factory=lambda: iter(()))
    origin: str = ""  # the address of the folder's repository
    is_scripted: bool = False
    unknown: Counter[str] = field(default_factory=Counter)  # records left unread, by kind

    def pass_over(self, kind: str, record: Record) -> None:
        """Count a record of an unknown kind if it may hold speech, so that the user is told."""
        if any(map(record.get, ("message", "content", "text", "parts", "prompt"))):
            self.unknown[kind or "unnamed"] += 1


class Branch:
    """Counts the messages that still stand, in a conversation that can go back."""

    def __init__(self) -> None:
        self._length = 0
        self._prompts: list[int] = []  # how many messages stand before each
        self._ends: dict[Hashable, int] = {}  # and how many up to the end of each record

    def add(self, turns: Iterable[Turn], record_id: Hashable = None) -> None:
        for turn in turns:
            if turn.is_message and turn.speaker == PERSON:
                self._prompts.append(self._length)
            self._length += turn.is_message
        if record_id:
            self._ends[record_id] = self._length

    def back_to(self, record_id: Hashable, when: datetime | None) -> list[Turn]:
        """Take back all that followed a record. Returns the mark for that, if there was any."""
        length = self._ends.get(record_id, self._length)
        return self._cut(length, when) if length < self._length else []

    def has_prompt_after(self, record_id: Hashable) -> bool:
        return bool(self._prompts) and self._prompts[-1] >= self._ends.get(record_id, self._length)

    def back_by(self, prompts: int, when: datetime | None) -> list[Turn]:
        """Take back the last prompts. Returns the mark for that."""
        taken = self._prompts[-prompts:] if prompts > 0 else []
        return self._cut(taken[0], when) if taken else []

    def _cut(self, length: int, when: datetime | None) -> list[Turn]:
        mark = Turn(REWOUND, str(self._length - length), when)
        self._length = length
        del self._prompts[bisect_left(self._prompts, length) :]
        while self._ends and next(reversed(self._ends.values())) > length:
            self._ends.popitem()
        return [mark]


def text_at(record: Any, *keys: str) -> str:
    """The first of the keys that holds some text."""
    for key in keys if isinstance(record, dict) else ():
        if (value := record.get(key)) and isinstance(value, str):
            return value
    return ""


def record_at(record: Any, key: str) -> Record:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, dict) else {}


def blocks_of(content: Any) -> list[Record]:
    """A bare string is one block of text."""
    items = content if isinstance(content, list) else [content]
    blocks = ({"type": "text", "text": item} if isinstance(item, str) else item for item in items)
    return [block for block in blocks if isinstance(block, dict)]


def time_of(value: Any) -> datetime | None:
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, int | float) and value > 0:
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value)
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone().replace(tzinfo=None)
    return None


def tool_call_text(name: str, arguments: Any) -> str:
    """A tool's name, a line break, and the command or the file that it was given."""
    if isinstance(arguments, str):
        with suppress(ValueError, RecursionError):
            arguments = json.loads(arguments)
    if isinstance(arguments, dict) and isinstance(command := arguments.get("command"), list):
        words = [str(word) for word in command]
        arguments = {"command": words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)}
    # What recall was asked could hold the very words that are later to be forgotten.
    subject = "" if "mem_" in name else text_at(arguments, *_SUBJECTS)
    subject = re.sub(
        r"(?s)(\brecall (?:remember|search|ask|context|forget|show))\b.*",
        r"\1 …",
        subject[:_LONGEST_CALL],
    )
    return f"{name}\n{subject}"


def strip_wrappers(text: str, tags: str) -> str:
    """Without the wrappers that open a line, since people also quote these tags, and without
    recall's own.
    """
    if "<" not in text and "&lt;" not in text:
        return text.strip()
    theirs = rf"(?:^[ \t]*|(?<=>))<({tags})(?: [^<>\n]{{0,200}})?>"
    openings = re.compile(rf"(?m){theirs}|(?:<|&lt;)({OWN_TAG})(?:>|&gt;)(?=\n)")
    kept = []
    place = 0
    while opening := openings.search(text, place):
        closing = re.compile(f"(?:<|&lt;)/{opening[1] or opening[2]}(?:>|&gt;)").search(
            text, opening.end()
        )
        is_cut_short = not closing and (opening[2] or not text[: opening.start()].strip())
        if not closing and not is_cut_short:
            break
        kept.append(text[place : opening.start()])
        place = closing.end() if closing else len(text)
    return "".join([*kept, text[place:]]).strip()
