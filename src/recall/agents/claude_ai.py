"""A conversation of a Claude.ai export."""

from collections.abc import Iterator
from pathlib import Path

from recall.agents.agent import Agent
from recall.agents.conversation import (
    ASSISTANT,
    PERSON,
    TOOL,
    Branch,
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
    found = Conversation("claude.ai", chat, chat, title)
    found.turns = _turns(record, found)
    return found


def _turns(record: Record, found: Conversation) -> Iterator[Turn]:
    when = time_of(record.get("created_at"))
    messages = blocks_of(record["chat_messages"])
    branch = Branch()
    branch.add([], text_at(next(iter(messages), None), "parent_message_uuid"))
    for message in messages:
        when = time_of(message.get("created_at")) or when
        # An edited prompt and a retried reply hang on an earlier message.
        yield from branch.back_to(text_at(message, "parent_message_uuid"), when)
        turns = [Turn(speaker, text, when) for speaker, text in _said(message, found)]
        branch.add(turns, text_at(message, "uuid"))
        yield from turns


def _said(message: Record, found: Conversation) -> Iterator[tuple[str, str]]:
    sender = text_at(message, "sender")
    if sender not in _SPEAKERS:
        found.pass_over(sender, message)
        return
    # The flat text mixes in reasoning, so it counts only where there are no blocks.
    for block in blocks_of(message.get("content") or message.get("text")):
        kind = text_at(block, "type")
        if kind == "text":
            yield _SPEAKERS[sender], text_at(block, "text")
        elif kind == "tool_use":
            yield TOOL, tool_call_text(text_at(block, "name"), block.get("input"))
        elif kind not in ("thinking", "tool_result"):
            found.pass_over(kind, block)


AGENT = Agent(
    name="claude.ai",
    speaker="Claude",
    file_forms=("json",),
    recognises=recognises,
    read=conversation,
)
