"""Claude Code: its folders, its hook events and its transcripts."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from recall.agents.agent import READING_TOOLS, Agent, Event, SettingsFiles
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
from recall.parsing.session import APPROVED_PLAN
from recall.system import json_edit

_NOT_TYPED = (
    "system-reminder|local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err)|task-notification|command-message"
    "|user-prompt-submit-hook|session-start-hook|ide_opened_file|ide_selection|teammate-message"
)
# The last counts most.
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
# These hold notices, or copies of what the user and assistant records say.
_NOT_SPEECH = ("system", "queue-operation", "progress", "last-prompt", "api-request-blob")
_APPROVED = "User has approved"
REFUSED = "The user doesn't want to"
TYPED_ON_REFUSING = "the user said:"
_MAX_IDS = 300_000  # kept to drop repeats


def recognises(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def conversation(records: Iterator[Record], first: Record, path: Path) -> Conversation:
    stem = re.sub(r"\.jsonl?(?:\.\w+)?$", "", path.name)
    found = Conversation("claude", key_of(stem, text_at(first, "sessionId")), stem)
    found.turns = _turns(
        records, found, is_named_by_id=re.fullmatch(r"[0-9a-f-]{36}", stem) is not None
    )
    return found


def key_of(file_stem: str, session_id: str) -> str:
    """A fork starts with its parent's records and id, so the file's name is part of the key."""
    return f"{file_stem} {session_id}"


def _turns(records: Iterator[Record], found: Conversation, is_named_by_id: bool) -> Iterator[Turn]:
    seen: set[int] = set()
    titles: dict[str, Record] = {}
    branch = Branch()
    for record in records:
        kind, uuid = text_at(record, "type"), text_at(record, "uuid")
        if kind in _TITLES:
            titles[kind] = record
        if (uuid and hash(uuid) in seen) or record.get("isSidechain"):
            continue
        if len(seen) > _MAX_IDS:
            seen.clear()
            branch = Branch()
        seen.add(hash(uuid))
        found.folder = found.folder or text_at(record, "cwd")
        if not is_named_by_id:
            found.session_id = text_at(record, "sessionId") or found.session_id
        when = time_of(record.get("timestamp"))
        turns = [Turn(speaker, text, when) for speaker, text in _said(record, kind, found)]
        if kind == "user" and "toolUseResult" not in record and any(map(_is_prompt, turns)):
            # A person may take over a run that a script began, so the last prompt decides.
            found.is_scripted = record.get("entrypoint") == "sdk-cli"
            parent = hash(text_at(record, "parentUuid"))
            if branch.has_prompt_after(parent):  # parallel tool calls branch too
                yield from branch.back_to(parent, when)
        branch.add(turns, hash(uuid))
        yield from turns
    # A summary may be of another file.
    if hash(text_at(titles.get("summary"), "leafUuid")) not in seen:
        titles.pop("summary", None)
    named = (text_at(titles.get(kind), _TITLES[kind]) for kind in reversed(_TITLES))
    found.title = next(filter(None, named), "")


def _is_prompt(turn: Turn) -> bool:
    return turn.speaker == PERSON and turn.is_message


def _said(record: Record, kind: str, found: Conversation) -> Iterator[tuple[str, str]]:
    if any(map(record.get, ("isMeta", "isCompactSummary", "isApiErrorMessage"))):
        return
    if kind == "attachment":
        queued = record_at(record, "attachment")
        is_prompt = (queued.get("type"), queued.get("commandMode")) == ("queued_command", "prompt")
        if is_prompt and _is_from_the_person(queued):
            for block in blocks_of(queued.get("prompt")):
                yield PERSON, typed(text_at(block, "text"))
    elif kind not in ("user", "assistant"):
        if kind not in _NOT_SPEECH:
            found.pass_over(kind, record)
    elif kind == "assistant" or _is_from_the_person(record):
        for block in blocks_of(record_at(record, "message").get("content")):
            yield from _said_in(block, record, found)


def _is_from_the_person(record: Record) -> bool:
    return text_at(record_at(record, "origin"), "kind") in ("", "human")


def _said_in(block: Record, record: Record, found: Conversation) -> Iterator[tuple[str, str]]:
    kind = text_at(block, "type")
    is_the_persons = record["type"] == "user"
    if kind == "text" and is_the_persons:
        yield PERSON, typed(text_at(block, "text"))
    elif kind == "text":
        yield ASSISTANT, strip_wrappers(text_at(block, "text"), "system-reminder")
    elif kind == "image" and is_the_persons:
        yield PERSON, IMAGE
    elif kind == "tool_result":
        yield from _decided(block, record_at(record, "toolUseResult"))
    elif kind == "tool_use":
        yield TOOL, tool_call_text(text_at(block, "name"), block.get("input"))
    elif not kind.endswith(("thinking", "_result")):
        found.pass_over(kind, block)


def _decided(block: Record, result: Record) -> Iterator[tuple[str, str]]:
    """Yield what the person decided at a tool call: an answer, an approved plan or a refusal."""
    for question, answer in record_at(result, "answers").items():
        yield ASSISTANT, question
        yield PERSON, ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    output = "\n".join(text_at(each, "text") for each in blocks_of(block.get("content")))
    if output.startswith(_APPROVED) and text_at(result, "plan"):
        yield ASSISTANT, f"{APPROVED_PLAN}\n\n{result['plan']}"
    if block.get("is_error") and output.startswith(REFUSED):
        yield PERSON, typed(output.partition(TYPED_ON_REFUSING)[2])


def typed(text: str) -> str:
    """Keep what the person typed of a message, without what Claude Code put around it."""
    text = strip_wrappers(text, _NOT_TYPED)
    if text.startswith(("<command-name>", "<command-args>")):
        name, arguments = (
            re.search(rf"(?s)<command-{part}>(.*?)</command-", text) for part in ("name", "args")
        )
        return f"{name[1]} {arguments[1]}" if name and arguments and arguments[1].strip() else ""
    text = re.sub(r"(?s)\A<bash-input>(.*)</bash-input>", r"! \1", text)
    return re.sub(r"(?m)^\[Request interrupted by user[^\]\n]*\]", "", text)


def _home() -> Path:
    return Path(
        os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))
    )


def _settings_files() -> SettingsFiles:
    home = _home()
    servers_folder = home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return SettingsFiles(
        hooks=home / "settings.json",
        servers=servers_folder / ".claude.json",
        skill=home / "skills/recall/SKILL.md",
        permissions=home / "settings.json",
    )


def _with_allowed(text: str, tools: Sequence[str]) -> str:
    permissions = json_edit.parsed(text).get("permissions", {})
    allowed = permissions.get("allow", []) if isinstance(permissions, dict) else None
    if not isinstance(allowed, list):
        raise ValueError("`permissions.allow` is no list")
    wanted = [f"mcp__recall__{tool}" for tool in tools]
    unwanted = [f"mcp__recall__{tool}" for tool in READING_TOOLS if tool not in tools]
    return json_edit.with_list(
        text,
        ["permissions", "allow"],
        change=lambda rule: None if rule in unwanted else rule,
        added=[rule for rule in wanted if rule not in allowed],
    )


AGENT = Agent(
    name="claude",
    speaker="Claude",
    file_forms=("jsonl",),
    recognises=recognises,
    read=conversation,
    transcript_folders=lambda: [_home() / "projects"],
    settings_files=_settings_files,
    events={
        "SessionStart": Event("start", timeout=10),
        "UserPromptSubmit": Event("prompt", timeout=10),
        "Stop": Event("stop", timeout=10),
        "PreCompact": Event("compaction", timeout=10),
        "SessionEnd": Event("end", timeout=3),
    },
    with_allowed=_with_allowed,
    after_install="Start a new Claude Code session.",
)
