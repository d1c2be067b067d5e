"""What a language model reads of a session: the person's words, and each turn's closing reply."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from recall.answers.verify import find_quotation
from recall.memory.folder import digest
from recall.memory.items import Evidence
from recall.memory.session_notes import without_layout
from recall.parsing.frontmatter import read_frontmatter
from recall.parsing.properties import Properties
from recall.parsing.records import YOU
from recall.parsing.session import narration_among, parts_of
from recall.results import Span
from recall.system.escaping import as_data
from recall.system.masking import redact
from recall.text.sentences import sentences
from recall.text.tokens import cost

TAGS = "person|agent|session|known|earlier"  # that give the prompt its structure
_LONGEST_MESSAGE = 1600  # characters; of a longer one, the start and the end are sent
_LONGEST_SENTENCE = 300  # characters


class Message(NamedTuple):
    speaker: str
    text: str
    date: str
    time: str
    line: int  # from 0 at the top of the body

    @property
    def id(self) -> str:
        return digest(f"{self.date} {self.time} {without_layout(self.text)}", 8)

    def sent_spans(self, longest: int) -> list[Span]:
        size, length = cost(self.text), len(self.text)
        if size <= longest:
            return [(0, length)]
        kept = length * longest // size // 2
        return [(0, kept), (length - kept, length)]


class Exchange(NamedTuple):
    """A prompt, and the agent's replies up to the next one."""

    messages: tuple[Message, ...]

    @property
    def id(self) -> str:
        """It leaves out the times, which a note of release 1.1 gets later."""
        return digest(without_layout("".join(message.text for message in self.messages)), 8)


class Extract(NamedTuple):
    """As much of a session as goes into one prompt."""

    exchanges: list[Exchange]
    longest_message: int

    @property
    def messages(self) -> list[Message]:
        return [message for exchange in self.exchanges for message in exchange.messages]

    def text(self) -> str:
        return "\n".join(self._written(message) for message in self.messages)

    def _written(self, message: Message) -> str:
        pieces = [
            message.text[start:end] for start, end in message.sent_spans(self.longest_message)
        ]
        words = as_data(" […] ".join(pieces), TAGS)
        if message.speaker == YOU:
            return f'<person date="{message.date}">{words}</person>'
        return f"<agent>{words}</agent>"

    def find(self, quotation: str, *, only_persons: bool) -> tuple[Message, Span] | None:
        """Find a quotation in what was sent, by choice in the person's words."""
        persons = [message for message in self.messages if message.speaker == YOU]
        agents = [message for message in self.messages if message.speaker != YOU]
        for message in persons if only_persons else persons + agents:
            for start, end in message.sent_spans(self.longest_message):
                sent = message.text[start:end]
                if span := find_quotation(quotation, sent):
                    first, last = _whole_sentences(sent, span)
                    return message, (start + first, start + last)
        return None


def _whole_sentences(text: str, span: Span) -> Span:
    """Widen a quotation, which may have left out the "never" that went before it."""
    start, end = span
    touched = [
        each for each in sentences(text, _LONGEST_SENTENCE) if each.start < end and start < each.end
    ]
    return min(start, touched[0].start), max(end, touched[-1].end)


def exchanges_in(note: str) -> list[Exchange]:
    head = read_frontmatter(note)
    properties = Properties(head.values)
    lines = note.split("\n")[head.body_start :]
    parts = parts_of(lines, properties.first("agent") or "")
    narration = narration_among(parts, lines)
    date = (properties.first("date") or "")[:10]
    turns: list[list[Message]] = []
    for part in parts:
        if part.kind == "heading" and part.start:
            date = lines[part.start].removeprefix("## ")
        if not part.speaker or part.is_rewound or part in narration:
            continue
        if part.kind == "prompt" or not turns:
            turns.append([])
        whole = "\n".join(lines[part.start : part.end])[part.label_length :]
        line = part.start + whole[: len(whole) - len(whole.lstrip())].count("\n")
        turns[-1].append(Message(part.speaker, redact(whole.strip()), date, part.time, line))
    return [Exchange(tuple(messages)) for messages in turns]


def extracts(exchanges: list[Exchange], room: int) -> Iterator[Extract]:
    """Divide exchanges among prompts that each have room for so many characters."""
    longest = min(_LONGEST_MESSAGE, room // 4)
    taken: list[Exchange] = []
    used = 0
    for exchange in exchanges:
        size = cost(Extract([exchange], longest).text()) + 1
        if taken and used + size > room:
            yield Extract(taken, longest)
            taken, used = [], 0
        if size > room:  # a turn with many approved plans
            yield Extract([exchange], longest * room // size // 2)
            continue
        taken.append(exchange)
        used += size
    if taken:
        yield Extract(taken, longest)


def evidence_in(message: Message, span: Span, session: Path, session_id: str, top: int) -> Evidence:
    """Cite words of a message, in a note whose body begins below `top` lines."""
    return Evidence(
        words=message.text[slice(*span)],
        speaker=message.speaker,
        date=message.date,
        time=message.time,
        session=session,
        line=top + message.line + message.text.count("\n", 0, span[0]) + 1,
        session_id=session_id,
        message_id=message.id,
    )
