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
from recall.agents.conversation import text_at
from recall.config import Config
from recall.config.providers import PROVIDER_VARIABLES
from recall.system import json_edit
from recall.system.processes import location_variables, recall_command

# Digests of the skill in earlier releases. Add the present one's when SKILL.md changes.
_EARLIER_SKILLS = ("15786ad67c8bf00a", "ded3164f0719de1e")
_NETWORK_VARIABLES = (
    "HF_HUB_OFFLINE", "HF_ENDPOINT", "HF_TOKEN", "SSL_CERT_FILE",
    "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
)  # fmt: skip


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


def server_entry(agent: Agent, config: Config) -> dict[str, Any]:
    command, *arguments = recall_command()
    return {
        "command": command,
        "args": [*arguments, "mcp", *config.arguments],
        **({"env": location_variables()} if location_variables() else {}),
        **agent.server_fields([*_NETWORK_VARIABLES, *PROVIDER_VARIABLES]),
    }


def _runs_recall(words: list[Any], command: str) -> bool:
    programs = ("recall", os.path.basename(recall_command()[-1]))
    return any(
        os.path.basename(str(word)) in programs and following == command
        for word, following in pairwise(words)
    )


def is_our_hook(hook: Any) -> bool:
    command = _command_of(hook)
    with suppress(ValueError):
        words = list(shlex.shlex(command, posix=True, punctuation_chars=True))
        is_compound = any(word in ("&&", "||", ";", "|", "&") for word in words)  # the person's own
        return not is_compound and _runs_recall(shlex.split(command), "hook")
    return False


def _command_of(hook: Any) -> str:
    return text_at(hook, "command", "bash")


def our_hooks(settings: dict[str, Any]) -> list[str]:
    hooks = settings.get("hooks")
    groups = (
        [group for listed in hooks.values() if isinstance(listed, list) for group in listed]
        if isinstance(hooks, dict)
        else []
    )
    return [_command_of(hook) for group in groups for hook in _hooks_of(group) if is_our_hook(hook)]


def _hooks_of(entry: Any) -> list[Any]:
    """An event's entry is a group of hooks, or with some agents one hook."""
    hooks = entry.get("hooks") if isinstance(entry, dict) else None
    return hooks if isinstance(hooks, list) else [entry]


def with_hooks(text: str, agent: Agent, command: str | None) -> str:
    """With no command, recall's hooks are taken out."""
    before = json_edit.parsed(text)
    hooks = before.get("hooks", {})
    if not isinstance(hooks, dict):
        raise ValueError("`hooks` is no object")
    if command and agent.hooks_version and "version" not in before:
        text = json_edit.with_value(text, ["version"], agent.hooks_version)
    for event, (_, timeout) in agent.events.items():
        entries = hooks.get(event, [])
        if not isinstance(entries, list):
            raise ValueError(f"`hooks.{event}` is no list")
        ours = [agent.hook_entry(command, timeout)] if command else []
        if [entry for entry in entries if _without_ours(entry) != entry] != ours:
            text = json_edit.with_list(text, ["hooks", event], _without_ours, ours)
    if hooks and agent.hooks_version and json_edit.parsed(text).keys() == {"version"}:
        return json_edit.with_value(text, ["version"], None)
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
    kept = dict(existing) | entry
    if variables := dict(existing.get("env", {})) | entry.get("env", {}):
        kept["env"] = variables
    if names := [*existing.get("env_vars", ()), *entry.get("env_vars", ())]:
        kept["env_vars"] = [name for place, name in enumerate(names) if name not in names[:place]]
    if "tools" in existing:
        kept["tools"] = existing["tools"]
    return kept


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
