"""A conversation of a ChatGPT export."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from recall.agents.agent import Agent
from recall.agents.conversation import (
    ASSISTANT,
    IMAGE,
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

_NOT_SPEECH = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")
_MARKER = "【[^【】]*†[^【】]*】|\ue200([^\ue200\ue201]*)\ue201"
_SPEAKERS = {"user": PERSON, "assistant": ASSISTANT}


def recognises(record: Record) -> bool:
    return isinstance(record.get("mapping"), dict)


def conversation(records: Iterator[Record], record: Record, path: Path) -> Conversation:
    title = text_at(record, "title")
    chat = text_at(record, "conversation_id", "id") or f"{record.get('create_time')} {title}"
    found = Conversation("chatgpt", chat, chat, title)
    found.turns = _turns(record, found)
    return found


def _turns(record: Record, found: Conversation) -> Iterator[Turn]:
    when = time_of(record.get("create_time"))
    for message in _current_branch(record):
        when = time_of(message.get("create_time")) or when
        role = text_at(record_at(message, "author"), "role")
        content = record_at(message, "content")
        kind = text_at(content, "content_type") or "text"
        is_hidden = record_at(message, "metadata").get("is_visually_hidden_from_conversation")
        if is_hidden or role in ("system", "tool") or kind in _NOT_SPEECH:
            continue
        if role not in _SPEAKERS:
            found.pass_over(role, content)
        elif text_at(message, "recipient") not in ("", "all"):
            yield Turn(TOOL, tool_call_text(message["recipient"], None), when)
        elif kind in ("text", "multimodal_text"):
            parts = blocks_of(content.get("parts"))
            if any(part.get("content_type") == "image_asset_pointer" for part in parts):
                yield Turn(_SPEAKERS[role], IMAGE, when)
            text = "\n\n".join(filter(None, (text_at(part, "text") for part in parts)))
            yield Turn(_SPEAKERS[role], re.sub(_MARKER, _words_of, text), when)
        else:
            found.pass_over(kind, content)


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
