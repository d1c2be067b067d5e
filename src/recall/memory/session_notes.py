"""A conversation as markdown.

Only recall's own lines can pass for a speaker, a tool call or a day.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from recall.agents import registry
from recall.agents.conversation import PERSON, TOOL, Conversation, Turn
from recall.memory.folder import digest, frontmatter
from recall.memory.projects import project_of
from recall.parsing.inline import TOOL_CALL
from recall.parsing.session import DAY_HEADING
from recall.system.encoding import normalize
from recall.system.escaping import code_span, encodable, escape_markdown
from recall.system.masking import redact

YOU = "You"
_FENCE = r"\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,})"
_LONGEST_CALL = 140
_LONGEST_TITLE = 80
_DISTINCTIVE_CHARS = 60


class Block(NamedTuple):
    """One message or tool call, as it stands in the note."""

    text: str
    when: datetime | None

    @property
    def plausible_time(self) -> datetime | None:
        return self.when if self.when and 1970 < self.when.year < 2200 else None

    @property
    def is_call(self) -> bool:
        return self.text.startswith(TOOL_CALL)

    @property
    def is_distinctive(self) -> bool:
        """A short message, such as "yes", may well be said again."""
        return len(self.text) >= _DISTINCTIVE_CHARS and not self.is_call

    @property
    def digest(self) -> str:
        return digest(self.text, 8)


def cleaned(text: str) -> str:
    """Masking comes before any cut, which could leave half of a credential."""
    is_plain = text.isascii() and text.replace("\n", "").isprintable()
    return redact(text if is_plain else normalize(encodable(text))).strip()


def one_line(text: str, longest: int) -> str:
    line = " ".join(cleaned(text).split())
    return line if len(line) <= longest else line[:longest].rsplit(" ", 1)[0] + "…"


def message_block(turn: Turn, agent: str) -> Block | None:
    if turn.speaker == TOOL:
        name, _, subject = turn.text.partition("\n")
        subject = one_line(subject, _LONGEST_CALL)
        name = escape_markdown(one_line(name, 60)) or "tool"
        line = f"{TOOL_CALL}{name} {code_span(subject) if subject else ''}"
        return Block(line.rstrip(), turn.when)
    text = cleaned(turn.text)
    if not text:
        return None
    speaker = YOU if turn.speaker == PERSON else registry.speaker_of(agent)
    opens_a_block = re.match(r"[-*+] |\d+[.)] |[|>]|```|~~~", text)
    separator = "\n\n" if opens_a_block else " "
    return Block(f"**{speaker}:**{separator}{_escape_structure(text)}", turn.when)


def speaker_pattern() -> str:
    """Make the pattern of a message's label. Its group is the speaker."""
    speakers = "|".join([YOU, *(re.escape(agent.speaker) for agent in registry.AGENTS)])
    return rf"\*\*({speakers}):\*\*"


def _own_line() -> str:
    """Make the pattern of the lines that only recall writes: a speaker, a tool call or a day."""
    return f"{speaker_pattern()}|{TOOL_CALL}|{DAY_HEADING}$"


def _escape_structure(text: str) -> str:
    if not re.search(r"(?m)^[^\S\n]*+(?:[#=_~`]|--|\*\*|- ⚙)|[<#]|!\[|```", text):
        return text
    lines = []
    fence = None
    own_line = _own_line()
    for line in text.split("\n"):
        marker = re.match(_FENCE, line)
        if marker and (
            not fence or (marker[1].startswith(fence) and not line[marker.end() :].strip())
        ):
            fence = None if fence else marker[1]
        elif not fence:
            line = escape_markdown(re.sub(r"^(\s*+)#{1,6}[ \t]++(.*\S).*", r"\1**\2**", line))
            line = re.sub(
                r"^ {0,3}(?=(?:[-=_]++|[-=_ ]{5,}+)\s*+$)", r"\\", line
            )  # a rule, which could underline a heading
        if re.match(own_line, line):
            line = f" {line}" if fence else f"\\{line}"
        lines.append(line)
    return "\n".join([*lines, fence] if fence else lines)


def title_of(conversation: Conversation, blocks: list[Block]) -> str:
    prompts = (
        block.text.removeprefix(f"**{YOU}:**")
        for block in blocks
        if block.text.startswith(f"**{YOU}:**")
    )
    first_prompt = next(prompts, "").strip().partition("\n")[0].replace("\\", "").replace("**", "")
    return (
        one_line(conversation.title or first_prompt, _LONGEST_TITLE)
        or f"{registry.speaker_of(conversation.agent)} session"
    )


def heading(
    conversation: Conversation, title: str, started: datetime, source: str, note_id: str
) -> str:
    project = project_of(conversation.folder) if conversation.folder else None
    fields = {
        "kind": "session",
        "title": title,
        "date": str(started.date()),
        "started_at": started.isoformat(timespec="seconds"),
        "project": project and one_line(project, 100),
        "agent": conversation.agent,
        "session_id": one_line(conversation.session_id, 200) or "unknown",
        "source_jsonl": cleaned(source),
        "recall_id": note_id,
    }
    return f"---\n{frontmatter(fields)}---\n\n# {escape_markdown(title)}\n"


def appended(note: str, blocks: list[Block]) -> str:
    """Each new day gets a heading."""
    days = re.findall(rf"(?m)^{DAY_HEADING}$", note) or re.findall(r"(?m)^date: (.*)", note)[:1]
    day = days[-1]
    pieces = [note]
    follows_call = note.rstrip("\n").rpartition("\n")[2].startswith(TOOL_CALL)
    for block in blocks:
        if block.when and str(block.when.date()) > day:
            day = str(block.when.date())
            pieces.append(f"\n## {day}\n")
            follows_call = False
        is_call = block.text.startswith(TOOL_CALL)
        pieces.append(f"{'' if is_call and follows_call else chr(10)}{block.text}\n")
        follows_call = is_call
    return "".join(pieces)


def blocks_in(note: str) -> Iterator[Block]:
    starts = [match.start() for match in re.finditer(rf"(?m)^(?:{_own_line()})", note)]
    for start, end in zip(starts, [*starts[1:], len(note)], strict=False):
        if not note.startswith("## ", start):
            yield Block(note[start:end].rstrip("\n"), None)


def heading_in(note: str) -> str:
    """Return a note's frontmatter and title."""
    return re.split(rf"(?m)\n^(?:{_own_line()})", note, maxsplit=1)[0]
