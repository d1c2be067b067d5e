"""A conversation of a Claude.ai export."""

from collections.abc import Iterator
from pathlib import Path

from recall.agents.agent import Agent
from recall.agents.conversation import (
    ASSISTANT,
    PERSON,
    TOOL,
    Conversation,
    Record,
    Turn,
    blocks_of,
    text_at,
    time_of,
    tool_call_text,
)

_SPEAKERS = {"human": PERSON, "assistant": ASSISTANT}


def recognises(record: Record) -> bool:
    return "chat_messages" in record


def conversation(records: Iterator[Record], record: Record, path: Path) -> Conversation:
    title = text_at(record, "name")
    chat = text_at(record, "uuid") or f"{record.get('created_at')} {title}"
    return Conversation("claude.ai", chat, chat, title, turns=_turns(record))


def _turns(record: Record) -> Iterator[Turn]:
    when = time_of(record.get("created_at"))
    for message in blocks_of(record["chat_messages"]):
        when = time_of(message.get("created_at")) or when
        speaker = _SPEAKERS.get(text_at(message, "sender"))
        # The flat text mixes in reasoning, so it counts only where there are no blocks.
        for block in blocks_of(message.get("content") or message.get("text")):
            if speaker and block.get("type") == "text":
                yield Turn(speaker, text_at(block, "text"), when)
            elif block.get("type") == "tool_use":
                yield Turn(TOOL, tool_call_text(text_at(block, "name"), block.get("input")), when)


AGENT = Agent(
    name="claude.ai",
    speaker="Claude",
    file_forms=("json",),
    recognises=recognises,
    read=conversation,
)
