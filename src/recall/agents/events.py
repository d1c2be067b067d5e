"""An agent's hook event, whichever names the agent gives its fields."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from recall.agents import registry
from recall.agents.agent import Agent, EventKind
from recall.agents.conversation import strip_wrappers, text_at
from recall.agents.gemini import ADDED_FILES

_NOT_TYPED = "hook_context|system-reminder|task-notification"
_LONGEST_PROMPT = 100_000


class HookEvent(NamedTuple):
    agent: Agent
    name: str
    kind: EventKind
    session: str
    transcript: str
    folder: str
    source: str  # of a start: startup, resume, clear or compact
    prompt: str  # as the person typed it


def read_event(fields: Mapping[str, Any]) -> HookEvent | None:
    """Read an event. None stands for one that calls for nothing."""
    fields = dict(fields)
    name = text_at(fields, "hook_event_name", "hookEventName")
    transcript = text_at(fields, "transcript_path")
    transcript = transcript and os.path.abspath(os.path.expanduser(transcript))
    agent = registry.sender_of(name, transcript)
    # Gemini sends that one before every request, whether or not it compresses.
    if not agent or (name == "PreCompress" and fields.get("trigger") == "auto"):
        return None
    roots = fields.get("workspace_roots")
    prompt = strip_wrappers(text_at(fields, "prompt")[:_LONGEST_PROMPT], _NOT_TYPED)
    return HookEvent(
        agent=agent,
        name=name,
        kind=agent.events[name].kind,
        session=text_at(fields, "conversation_id", "session_id", "sessionId"),
        transcript=transcript,
        folder=str(roots[0]) if isinstance(roots, list) and roots else text_at(fields, "cwd"),
        source=text_at(fields, "source"),
        prompt=prompt.partition(ADDED_FILES)[0],
    )
