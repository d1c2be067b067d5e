"""Claude Code: its folders, its hook events and its transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from recall.agents.agent import Agent, Event, SettingsFiles
from recall.agents.conversation import (
    ASSISTANT,
    PERSON,
    TOOL,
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
    "system-reminder|local-command-(?:stdout|stderr|caveat)|bash-std(?:out|err)|task-notification|command-message"
    "|user-prompt-submit-hook|session-start-hook|ide_opened_file|ide_selection|teammate-message"
)
# The last counts most.
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle"}
_APPROVED = "User has approved"
_REFUSED = "The user doesn't want to"
_TYPED_ON_REFUSING = "the user said:"
_MAX_IDS = 300_000  # kept to drop repeats


def recognises(record: Record) -> bool:
    return record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict)


def conversation(records: Iterator[Record], first: Record, path: Path) -> Conversation:
    stem = re.sub(r"\.jsonl?(?:\.\w+)?$", "", path.name)
    # A fork starts with its parent's records and id, so the file's name is part of the key.
    found = Conversation("claude", f"{stem} {text_at(first, 'sessionId')}", stem)
    found.turns = _turns(
        records, found, is_named_by_id=re.fullmatch(r"[0-9a-f-]{36}", stem) is not None
    )
    return found


def _turns(records: Iterator[Record], found: Conversation, is_named_by_id: bool) -> Iterator[Turn]:
    seen: set[int] = set()
    titles: dict[str, Record] = {}
    for record in records:
        kind, uuid = text_at(record, "type"), text_at(record, "uuid")
        if kind in _TITLES:
            titles[kind] = record
        if (uuid and hash(uuid) in seen) or any(
            map(record.get, ("isSidechain", "isMeta", "isCompactSummary"))
        ):
            continue
        if len(seen) > _MAX_IDS:
            seen.clear()
        seen.add(hash(uuid))
        found.folder = found.folder or text_at(record, "cwd")
        if not is_named_by_id:
            found.session_id = text_at(record, "sessionId") or found.session_id
        for speaker, text in _said(record, kind):
            yield Turn(speaker, text, time_of(record.get("timestamp")))
    # A summary may be of another file.
    if hash(text_at(titles.get("summary"), "leafUuid")) not in seen:
        titles.pop("summary", None)
    found.title = next(
        filter(None, (text_at(titles.get(kind), _TITLES[kind]) for kind in reversed(_TITLES))), ""
    )


def _said(record: Record, kind: str) -> Iterator[tuple[str, str]]:
    if kind == "attachment":
        queued = record_at(record, "attachment")
        is_typed = (
            queued.get("commandMode") == "prompt"
            and record_at(queued, "origin").get("kind", "human") == "human"
        )
        if queued.get("type") == "queued_command" and is_typed:
            yield from (
                (PERSON, _typed(text_at(block, "text")))
                for block in blocks_of(queued.get("prompt"))
            )
    elif kind == "user" and record_at(record, "origin").get("kind", "human") != "human":
        return
    elif kind in ("user", "assistant") and not record.get("isApiErrorMessage"):
        for block in blocks_of(record_at(record, "message").get("content")):
            if block.get("type") == "text":
                text = text_at(block, "text")
                yield (
                    (PERSON, _typed(text))
                    if kind == "user"
                    else (ASSISTANT, strip_wrappers(text, "system-reminder"))
                )
            elif block.get("type") == "image" and kind == "user":
                yield PERSON, "(an image)"
            elif block.get("type") == "tool_result":
                yield from _decided(block, record_at(record, "toolUseResult"))
            elif block.get("type") == "tool_use":
                yield TOOL, tool_call_text(text_at(block, "name"), block.get("input"))


def _decided(block: Record, result: Record) -> Iterator[tuple[str, str]]:
    """Yield what the person decided at a tool call: an answer, an approved plan or a refusal."""
    for question, answer in record_at(result, "answers").items():
        yield ASSISTANT, question
        yield PERSON, ", ".join(map(str, answer)) if isinstance(answer, list) else str(answer)
    output = "\n".join(text_at(each, "text") for each in blocks_of(block.get("content")))
    if output.startswith(_APPROVED) and text_at(result, "plan"):
        yield ASSISTANT, f"The plan, which was approved:\n\n{result['plan']}"
    if block.get("is_error") and output.startswith(_REFUSED):
        yield PERSON, _typed(output.partition(_TYPED_ON_REFUSING)[2])


def _typed(text: str) -> str:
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
    after_install="Start a new Claude Code session.",
)
