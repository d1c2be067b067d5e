"""recall's own entries in an agent's settings.

Each function takes a file's text and returns the new text.
"""

import os
import shlex
import tomllib
from contextlib import suppress
from hashlib import sha256
from itertools import pairwise
from typing import Any

from recall.agents.agent import Agent
from recall.config import Config
from recall.system import json_edit
from recall.system.processes import location_variables, recall_command

# Digests of the skill in earlier releases. Add the present one's when SKILL.md changes.
_EARLIER_SKILLS = ("15786ad67c8bf00a", "ded3164f0719de1e")


def hook_command(config: Config) -> str:
    variables = [f"{name}={value}" for name, value in location_variables().items()]
    return shlex.join(
        [
            *(["/usr/bin/env", *variables] if variables else []),
            *recall_command(),
            "hook",
            *config.arguments,
        ]
    )


def server_entry(config: Config) -> dict[str, Any]:
    command, *arguments = recall_command()
    environment = {"env": location_variables()} if location_variables() else {}
    return {"command": command, "args": [*arguments, "mcp", *config.arguments], **environment}


def _runs_recall(words: list[Any], command: str) -> bool:
    programs = ("recall", os.path.basename(recall_command()[-1]))
    return any(
        os.path.basename(str(word)) in programs and following == command
        for word, following in pairwise(words)
    )


def is_our_hook(hook: Any) -> bool:
    with suppress(ValueError, TypeError, KeyError, AttributeError):
        words = list(shlex.shlex(hook["command"], posix=True, punctuation_chars=True))
        is_compound = any(word in ("&&", "||", ";", "|", "&") for word in words)  # the person's own
        return not is_compound and _runs_recall(shlex.split(hook["command"]), "hook")
    return False


def our_hooks(settings: dict[str, Any]) -> list[str]:
    hooks = settings.get("hooks")
    groups = (
        [group for listed in hooks.values() if isinstance(listed, list) for group in listed]
        if isinstance(hooks, dict)
        else []
    )
    return [hook["command"] for group in groups for hook in _hooks_of(group) if is_our_hook(hook)]


def _hooks_of(group: Any) -> list[Any]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def with_hooks(text: str, agent: Agent, command: str | None) -> str:
    """With no command, recall's hooks are taken out."""
    hooks = json_edit.parsed(text).get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError("`hooks` is no object")
    for event, (_, timeout) in agent.events.items():
        groups = hooks.get(event, [])
        if not isinstance(groups, list):
            raise ValueError(f"`hooks.{event}` is no list")
        ours = (
            [{"hooks": [{"type": "command", "command": command, "timeout": timeout}]}]
            if command
            else []
        )
        wanted = [*filter(lambda group: group is not None, map(_without_ours, groups)), *ours]
        if sorted(map(repr, wanted)) == sorted(map(repr, groups)):
            continue
        if groups and wanted:
            text = json_edit.with_items(text, ["hooks", event], _without_ours, ours)
        else:
            text = json_edit.with_value(text, ["hooks", event], wanted or None)
        if json_edit.parsed(text).get("hooks", {}).get(event, []) != wanted:
            raise ValueError(f"editing `hooks.{event}` would change other hooks")
    return text


def _without_ours(group: Any) -> Any:
    theirs = [hook for hook in _hooks_of(group) if not is_our_hook(hook)]
    if theirs == _hooks_of(group):
        return group
    return group | {"hooks": theirs} if theirs else None


def _is_our_server(entry: Any) -> bool:
    return isinstance(entry, dict) and _runs_recall(
        [entry.get("command"), *entry.get("args", ())], "mcp"
    )


def _server_to_keep(existing: Any, entry: dict[str, Any] | None) -> Any:
    """What the person added to recall's entry stays.

    Another program's entry of that name is not touched.
    """
    if existing is None:
        return entry
    if not _is_our_server(existing):
        if entry:
            raise ValueError("another MCP server is called recall")
        return existing
    if not entry:
        return None
    variables = dict(existing.get("env", {})) | entry.get("env", {})
    return dict(existing) | entry | ({"env": variables} if variables else {})


def with_json_server(text: str, entry: dict[str, Any] | None) -> str:
    servers = json_edit.parsed(text).get("mcpServers", {})
    if not isinstance(servers, dict):
        raise ValueError("`mcpServers` is no object")
    wanted = _server_to_keep(servers.get("recall"), entry)
    return (
        text
        if wanted == servers.get("recall")
        else json_edit.with_value(text, ["mcpServers", "recall"], wanted)
    )


def with_toml_server(text: str, entry: dict[str, Any] | None) -> str:
    """Set or remove recall's server. The result is parsed again, and must differ only in that."""
    before = tomllib.loads(text)
    servers = before.pop("mcp_servers", {})
    if not isinstance(servers, dict):
        raise ValueError("`mcp_servers` is no table")
    present = servers.pop("recall", None)
    wanted = _server_to_keep(present, entry)
    if wanted == present:
        return text
    expected = servers | ({"recall": wanted} if wanted else {})
    for edit in (_edited_in_place, _with_table_at_end):
        with suppress(tomllib.TOMLDecodeError):
            edited = edit(text, wanted)
            after = tomllib.loads(edited)
            if after.pop("mcp_servers", {}) == expected and after == before:
                return edited
    raise ValueError("editing `mcp_servers` would change other settings")


def _edited_in_place(text: str, server: dict[str, Any] | None) -> str:
    import tomlkit

    document: Any = tomlkit.parse(text)
    if server:
        document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))["recall"] = server
        return str(tomlkit.dumps(document))
    # Comments below a table belong to it, and are the person's.
    table = tomlkit.dumps({"recall": document["mcp_servers"].pop("recall")})
    lines = table.splitlines(keepends=True)
    comments = "".join(line for line in lines if line.lstrip().startswith("#"))
    rest = str(tomlkit.dumps(document)).rstrip("\n")
    return f"{rest}\n{comments}" if rest else comments


def _with_table_at_end(text: str, server: dict[str, Any] | None) -> str:
    """Among dotted keys, a new table would swallow the keys below it."""
    import tomlkit

    return f"{text}\n{tomlkit.dumps({'mcp_servers': {'recall': server or {}}})}"


def skill_text() -> str:
    from importlib.resources import files

    return files("recall").joinpath("agents/SKILL.md").read_text(encoding="utf-8")


def _is_our_skill(text: str) -> bool:
    """Tell a skill as some release of recall wrote it from one that the person wrote or edited."""
    return text == skill_text() or sha256(text.encode()).hexdigest()[:16] in _EARLIER_SKILLS


def with_skill(text: str, is_wanted: bool) -> str:
    if text and not _is_our_skill(text):
        if is_wanted and "name: recall\n" not in text:
            raise ValueError("it is another skill")
        return text
    return skill_text() if is_wanted else ""
