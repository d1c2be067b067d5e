"""Codex: its folders, its hook events and its transcripts, which it calls rollouts."""

import json
import os
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from recall.agents.agent import Agent, Event, SettingsFiles
from recall.agents.conversation import (
    ASSISTANT,
    IMAGE,
    PERSON,
    TOOL,
    Branch,
    Conversation,
    Record,
    Turn,
    blocks_of,
    record_at,
    strip_wrappers,
    text_at,
    time_of,
    tool_call_text,
)

_NOT_TYPED = (
    "environment_context|skill|user_instructions|recommended_plugins|user_shell_command|turn_aborted"
    "|subagent_notification|INSTRUCTIONS|permissions|hook_prompt|codex_internal_context"
)
_SPEAKERS = {
    "user": PERSON, "user_message": PERSON, "usermessage": PERSON,
    "assistant": ASSISTANT, "agent_message": ASSISTANT, "agentmessage": ASSISTANT,
}  # fmt: skip
_KNOWN_ITEMS = ("message", "agent_message", "reasoning", "compaction")
# In the oldest rollouts, each item is a record.
_KNOWN_RECORDS = ("response_item", "event_msg", "compacted", *_KNOWN_ITEMS)
_REQUEST = "## My request for Codex:"  # an editor puts its open files before this
_SCRIPT_TOOL = "exec"  # newer models have this one tool, whose input is JavaScript
_TWINS_WITHIN = 8  # messages


def recognises(record: Record) -> bool:
    is_wrapped = (
        record.get("type") in ("session_meta", "response_item", "event_msg") and "payload" in record
    )
    return is_wrapped or (record.get("type") == "message" and "role" in record)


def conversation(records: Iterator[Record], first: Record, path: Path) -> Conversation:
    meta = record_at(first, "payload") if first.get("type") == "session_meta" else {}
    thread = text_at(meta, "id") or path.name.partition(".")[0]
    found = Conversation("codex", thread, thread, _title(path, thread), text_at(meta, "cwd"))
    if "subagent" not in record_at(meta, "source") and meta.get("thread_source") != "subagent":
        found.turns = _turns(records, found)
    found.origin = text_at(record_at(meta, "git"), "repository_url")
    found.is_scripted = meta.get("source") == "exec"
    return found


def _turns(records: Iterator[Record], found: Conversation) -> Iterator[Turn]:
    """A message may stand as an item, as an event, or as both in either order."""
    recent: deque[tuple[str, str, Counter[str]]] = deque(maxlen=_TWINS_WITHIN)
    runs_scripts = False
    branch = Branch()
    for record in records:
        payload = record_at(record, "payload") or record
        when = time_of(record.get("timestamp"))
        form = text_at(payload, "type")
        runs_scripts |= form == "custom_tool_call" and payload.get("name") == _SCRIPT_TOOL
        if call := _call(payload, runs_scripts):
            yield Turn(TOOL, call, when)
        elif form == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
            yield from branch.back_by(payload["num_turns"], when)
        elif record.get("type") not in _KNOWN_RECORDS:
            found.pass_over(text_at(record, "type"), payload)
        elif _is_summary(record, payload):
            continue
        elif said := _said(payload):
            speaker, text = said
            words = "".join(text.split())
            copies = next((each[2] for each in recent if each[:2] == (speaker, words)), None)
            if copies is None:
                recent.append((speaker, words, copies := Counter()))
            copies[form] += 1
            if all(copies[form] > count for other, count in copies.items() if other != form):
                turn = Turn(speaker, text, when)
                branch.add([turn])
                yield turn
        elif record.get("type") == "response_item" and form not in _KNOWN_ITEMS:
            found.pass_over(form, payload)


def _is_summary(record: Record, payload: Record) -> bool:
    return any(record_at(each, "metadata").get("compaction_output") for each in (record, payload))


def _said(payload: Record) -> tuple[str, str] | None:
    message = record_at(payload, "item") if payload.get("type") == "item_completed" else payload
    speaker = _SPEAKERS.get(text_at(message, "role", "type").lower())
    if not speaker or "recipient" in message:  # which is a subagent's report
        return None
    blocks = blocks_of(message.get("content") or message.get("message") or message)
    texts = [text_at(block, "text") for block in blocks]
    typed = (
        strip_wrappers(re.sub(r"\A# AGENTS\.md instructions.*", "", text), _NOT_TYPED)
        for text in texts
    )
    text = "\n\n".join(
        text for text in typed if text and not re.fullmatch(r"</?image\b[^<>]*>", text)
    )
    if speaker == PERSON and text.startswith("# ") and _REQUEST in text:
        text = text.partition(_REQUEST)[2].strip()
    if not text and any(block.get("type") == "input_image" for block in blocks):
        text = IMAGE
    return (speaker, text) if text else None


def _call(payload: Record, runs_scripts: bool) -> str | None:
    kind, name = payload.get("type"), text_at(payload, "name")
    if kind == "item_completed" and runs_scripts:
        return _completed_call(record_at(payload, "item"))
    if kind == "custom_tool_call" and name == _SCRIPT_TOOL:
        return None
    if kind == "custom_tool_call":
        files = re.findall(
            r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)", text_at(payload, "input")
        )
        return tool_call_text(name, {"path": ", ".join(files)})
    if kind in ("local_shell_call", "web_search_call"):
        return tool_call_text(str(kind).removesuffix("_call"), payload.get("action"))
    return tool_call_text(name, payload.get("arguments")) if kind == "function_call" else None


def _completed_call(item: Record) -> str | None:
    """Describe what a script did. Other calls have a record of their own."""
    if item.get("type") == "CommandExecution":
        return tool_call_text("exec", item)
    if item.get("type") == "FileChange":
        return tool_call_text("apply_patch", {"path": ", ".join(record_at(item, "changes"))})
    if item.get("type") == "McpToolCall":
        return tool_call_text(f"{text_at(item, 'server')} {text_at(item, 'tool')}", None)
    return None


def _title(path: Path, thread: str) -> str:
    for folder in path.parents[:5]:
        with suppress(OSError):
            listing = folder / "session_index.jsonl"
            return _titles(listing, listing.stat().st_mtime_ns).get(thread, "")
    return ""


@lru_cache(maxsize=1)
def _titles(listing: Path, version: int) -> dict[str, str]:
    titles = {}
    for line in listing.read_bytes().splitlines():
        with suppress(ValueError):
            entry = json.loads(line)
            titles[text_at(entry, "id")] = text_at(entry, "thread_name")
    return titles


def _home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")))


def _settings_files() -> SettingsFiles:
    home = _home()
    return SettingsFiles(
        hooks=home / "hooks.json",
        servers=home / "config.toml",
        skill=home / "skills/recall/SKILL.md",
    )


def _hooks_await_trust() -> bool:
    """Codex notes each hook that the person has trusted in its config."""
    import tomllib

    files = _settings_files()
    config = tomllib.loads(files.servers.read_text(encoding="utf-8"))
    trusted = record_at(record_at(config, "hooks"), "state")
    return not any(name.startswith(f"{files.hooks}:") for name in trusted)


AGENT = Agent(
    name="codex",
    speaker="Codex",
    file_forms=("jsonl",),
    recognises=recognises,
    read=conversation,
    transcript_folders=lambda: [_home() / "sessions", _home() / "archived_sessions"],
    settings_files=_settings_files,
    events={
        "SessionStart": Event("start", timeout=10),
        "UserPromptSubmit": Event("prompt", timeout=10),
        "Stop": Event("stop", timeout=10),
        "PreCompact": Event("compaction", timeout=10),
        "SessionEnd": Event("end", timeout=3),  # the most that Codex allows
    },
    keeps_context_on_resume=True,
    server_fields=lambda variables: {"env_vars": variables},  # a server gets no others
    awaits_the_person=_hooks_await_trust,
    after_install="Start Codex, open /hooks and trust recall's hooks: they stay idle until then.",
)
