"""A conversation as markdown.

Only recall's own lines can pass for a speaker, a tool call or a day.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from recall.agents import registry
from recall.agents.conversation import IMAGE, PERSON, REWOUND, TOOL, Conversation, Turn
from recall.memory.folder import Fields, digest, frontmatter
from recall.memory.message_text import as_typed, with_markup_escaped
from recall.parsing.inline import TOOL_CALL
from recall.parsing.records import YOU
from recall.parsing.session import DAY_HEADING, REWIND, TIME
from recall.sources.projects import Project
from recall.system.encoding import normalize
from recall.system.escaping import code_span, encodable, escape_markdown
from recall.system.masking import redact
from recall.text.sentences import shortened

_LAYOUT = b" \t\n\\*#`~"
_LONGEST_CALL = 140
LONGEST_TITLE = 80
_DISTINCTIVE_CHARS = 60


@dataclass(frozen=True)
class Block:
    """One message, tool call or mark, as it stands in the note but for its time."""

    text: str
    when: datetime | None
    escaped: str = ""  # as release 1.1 wrote it, where that differs

    @property
    def plausible_time(self) -> datetime | None:
        return self.when if self.when and 1970 < self.when.year < 2200 else None

    @property
    def is_call(self) -> bool:
        return self.text.startswith(TOOL_CALL)

    @property
    def is_prompt(self) -> bool:
        return self.text.startswith(f"**{YOU}:**")

    @property
    def is_rewind(self) -> bool:
        return self.text.startswith(REWIND)

    @property
    def is_distinctive(self) -> bool:
        """A short message, such as "yes", may well be said again."""
        return len(self.text) >= _DISTINCTIVE_CHARS and not self.is_call

    @cached_property
    def digest(self) -> str:
        return digest(without_layout(self.text), 8)

    @property
    def released_digest(self) -> str:
        """By this, release 1.1 knew a forgotten message."""
        return digest(self.escaped or self.text, 8)


def without_layout(text: str) -> str:
    """Reduce a message to what is the same however it was escaped or fenced."""
    return text.encode(errors="replace").translate(None, _LAYOUT).decode()


def cleaned(text: str) -> str:
    """Masking comes before any cut, which could leave half of a credential."""
    is_plain = text.isascii() and text.replace("\n", "").isprintable()
    return redact(text if is_plain else normalize(encodable(text))).strip()


def one_line(text: str, longest: int) -> str:
    return shortened(cleaned(text), longest)


def message_block(turn: Turn, agent: str) -> Block | None:
    if turn.speaker == REWOUND:
        return Block(f"{REWIND}{turn.text}", turn.when)
    if turn.speaker == TOOL:
        name, _, subject = turn.text.partition("\n")
        subject = one_line(subject, _LONGEST_CALL)
        name = escape_markdown(one_line(name, 60)) or "tool"
        line = f"{TOOL_CALL}{name} {code_span(subject) if subject else ''}"
        return Block(line.rstrip(), turn.when)
    text = cleaned(turn.text)
    if not text:
        return None
    own_line = _own_line()
    speaker = YOU if turn.speaker == PERSON else registry.speaker_of(agent)
    escaped = _labelled(speaker, with_markup_escaped(text, own_line))
    if turn.speaker != PERSON:
        return Block(escaped, turn.when)
    return Block(_labelled(speaker, as_typed(text, own_line)), turn.when, escaped)


def _labelled(speaker: str, text: str) -> str:
    opens_a_block = re.match(r"[-*+] |\d+[.)] |[|>]|```|~~~", text)
    separator = "\n\n" if opens_a_block else " "
    return f"**{speaker}:**{separator}{text}"


def _own_line() -> str:
    """Make the pattern of the lines that only recall writes."""
    speakers = "|".join([YOU, *(agent.speaker for agent in registry.AGENTS)])
    return rf"{TIME}|\*\*(?:{speakers}):\*\*|{TOOL_CALL}|{REWIND}|{DAY_HEADING}$"


def title_of(conversation: Conversation, blocks: Iterable[Block]) -> str:
    """Take the conversation's own title, or else the first line that the person typed."""
    prompts = (block.text.removeprefix(f"**{YOU}:**") for block in blocks if block.is_prompt)
    lines = (line.strip("#> ") for prompt in prompts for line in prompt.split("\n"))
    worded = (line for line in lines if line != IMAGE and not line.startswith(("```", "~~~")))
    first_line = next(filter(None, worded), "").replace("**", "")
    title = one_line(conversation.title or first_line, LONGEST_TITLE)
    return title or f"{registry.speaker_of(conversation.agent)} session"


class Heading(NamedTuple):
    """What a note says of its conversation, above the messages."""

    title: str
    started: datetime
    project: Project
    source: str
    note_id: str

    def text(self, conversation: Conversation) -> str:
        name = self.project.name
        fields: Fields = {
            "kind": "session",
            "title": self.title,
            "date": str(self.started.date()),
            "started_at": self.started.isoformat(timespec="seconds"),
            "project": name and one_line(name, 100),
            "repository": [cleaned(each) for each in self.project.repository],
            "agent": conversation.agent,
            "scripted": conversation.is_scripted,
            "session_id": one_line(conversation.session_id, 200) or "unknown",
            "source_jsonl": cleaned(self.source),
            "recall_id": self.note_id,
        }
        return f"---\n{frontmatter(fields)}---\n\n# {escape_markdown(self.title)}\n"


def appended(note: str, blocks: list[Block]) -> str:
    """Add messages to a note, each with its time, and each new day under a heading."""
    days = re.findall(rf"(?m)^{DAY_HEADING}$", note) or re.findall(r"(?m)^date: (.*)", note)[:1]
    day = days[-1]
    pieces = [note]
    follows_call = note.rstrip("\n").rpartition("\n")[2].startswith(TOOL_CALL)
    for block in blocks:
        if block.when and str(block.when.date()) > day:
            day = str(block.when.date())
            pieces.append(f"\n## {day}\n")
            follows_call = False
        if not (block.is_call and follows_call):
            pieces.append("\n")
        if block.when and not block.is_call and not block.is_rewind:
            pieces.append(f"{block.when:%H:%M} ")
        pieces.append(f"{block.text}\n")
        follows_call = block.is_call
    return "".join(pieces)


def blocks_in(note: str) -> Iterator[Block]:
    starts = [match.start() for match in re.finditer(rf"(?m)^(?:{_own_line()})", note)]
    for start, end in zip(starts, [*starts[1:], len(note)], strict=False):
        if not note.startswith("## ", start):
            yield Block(re.sub(f"^{TIME}", "", note[start:end].rstrip("\n")), None)


def heading_in(note: str) -> str:
    """Return a note's frontmatter and title."""
    return re.split(rf"(?m)\n^(?:{_own_line()})", note, maxsplit=1)[0]


def with_summary(note: str, title: str, summary: str) -> str:
    """Set a note's title and summary, or those of its heading alone."""
    head, rule, body = note.partition("\n---\n")
    lines = [line for line in head.split("\n") if not line.startswith(("title: ", "summary: "))]
    lines[2:2] = frontmatter({"title": title, "summary": summary}).removesuffix("\n").split("\n")
    body = re.sub(r"\A\n# .*", lambda _: f"\n# {escape_markdown(title)}", body)
    return "\n".join(lines) + rule + body


def is_of_first_form(note: str) -> bool:
    """Tell whether release 1.1 began the note, with no id, repository or times."""
    return "\nrecall_id: " not in note.partition("\n---\n")[0]
