"""A conversation of a ChatGPT export."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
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
    record_at,
    text_at,
    time_of,
    tool_call_text,
)

_SPEAKERS = {"user": PERSON, "assistant": ASSISTANT}


def recognises(record: Record) -> bool:
    return isinstance(record.get("mapping"), dict)


def conversation(records: Iterator[Record], record: Record, path: Path) -> Conversation:
    title = text_at(record, "title")
    chat = text_at(record, "conversation_id", "id") or f"{record.get('create_time')} {title}"
    return Conversation("chatgpt", chat, chat, title, turns=_turns(record))


def _turns(record: Record) -> Iterator[Turn]:
    when = time_of(record.get("create_time"))
    for message in _current_branch(record):
        when = time_of(message.get("create_time")) or when
        speaker, content = (
            _SPEAKERS.get(text_at(record_at(message, "author"), "role")),
            record_at(message, "content"),
        )
        if not speaker or record_at(message, "metadata").get(
            "is_visually_hidden_from_conversation"
        ):
            continue
        if text_at(message, "recipient") not in ("", "all"):
            yield Turn(TOOL, tool_call_text(message["recipient"], None), when)
        elif content.get("content_type", "text") in ("text", "multimodal_text"):
            text = "\n\n".join(
                filter(None, (text_at(part, "text") for part in blocks_of(content.get("parts"))))
            )
            yield Turn(
                speaker,
                re.sub("【[^【】]*†[^【】]*】|\ue200([^\ue200\ue201]*)\ue201", _words_of, text),
                when,
            )


def _current_branch(record: Record) -> list[Record]:
    """Edits and retries branch the tree."""
    nodes = record["mapping"]
    node = text_at(record, "current_node")
    if node not in nodes:
        leaves = nodes.keys() - {text_at(each, "parent") for each in nodes.values()}
        node = max(
            leaves,
            key=lambda leaf: str(record_at(nodes[leaf], "message").get("create_time") or ""),
            default="",
        )
    branch: dict[str, Record] = {}
    while node in nodes and node not in branch:
        branch[node] = record_at(nodes[node], "message")
        node = text_at(nodes[node], "parent")
    return list(reversed(branch.values()))


def _words_of(marker: re.Match[str]) -> str:
    """Most markers are citations. An entity or a link holds words of the sentence."""
    kind, _, fields = (marker[1] or "").partition("\ue202")
    first = fields.partition("\ue202")[0]
    if kind == "entity":
        with suppress(ValueError, LookupError, TypeError):
            return str(json.loads(first)[1])
    return first if kind in ("url", "entity") else ""


AGENT = Agent(
    name="chatgpt",
    speaker="ChatGPT",
    file_forms=("json",),
    recognises=recognises,
    read=conversation,
)
