"""Works out every change first, so that a file that cannot be read stops it before any is written."""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from recall.agents.registry import Agent, agent_called
from recall.agents.settings import (
    hook_command,
    our_hooks,
    server_entry,
    with_hooks,
    with_json_server,
    with_skill,
    with_toml_server,
)
from recall.agents.transcripts import AGENTS, folders_of
from recall.config import Config
from recall.errors import RecallError
from recall.hooks import state
from recall.results import Finding
from recall.system import files, json_edit
from recall.system.files import file_lock

RECORD_NAME = "agents.json"  # in a corpus's home: the installed agents, with the folders of their transcripts


class Change(NamedTuple):
    """To one of an agent's files. None stands for no file."""

    path: str
    before: str | None
    after: str | None


class Installation(NamedTuple):
    agent: str
    changes: list[Change]
    remaining: list[str]  # what the person must still do


def installed(config: Config) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((config.home / RECORD_NAME).read_bytes()))
    return {}


def install(name: str, config: Config | None, dry_run: bool) -> Installation:
    """With no config, it uninstalls."""
    agent = agent_called(name)
    if dry_run:
        return Installation(name, _changes(agent, config), agent.remaining if config else [])
    try:
        files.make_private_folder(files.data_home())
        with file_lock(files.data_home() / ".install"):
            changes = _changes(agent, config)
            for change in changes:
                _apply(change)
            _record(name, config)
    except OSError as error:
        raise RecallError(f"Cannot write {error.filename} ({error.strerror}). Mend that and run this again.") from None
    return Installation(name, changes, agent.remaining if config else [])


def _changes(agent: Agent, config: Config | None) -> list[Change]:
    with_server = with_toml_server if agent.servers_file.suffix == ".toml" else with_json_server
    edits: list[tuple[Path, Callable[[str], str]]] = [
        (
            agent.hooks_file,
            partial(with_hooks, agent=agent, command=hook_command(config) if config else None),
        ),
        (agent.servers_file, partial(with_server, entry=server_entry(config) if config else None)),
        (agent.skill_file, partial(with_skill, is_wanted=bool(config))),
    ]
    changes: dict[Path, Change] = {}
    for path, edit in edits:
        try:
            before = path.read_bytes().decode() if path.exists() else None
            change = changes.get(path) or Change(str(path), before, before)
            after = edit(change.after or "")
        except (OSError, ValueError, TypeError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise RecallError(
                f"{path} cannot be used ({reason}), so nothing was changed. Mend it and try again."
            ) from None
        if after != (change.after or ""):
            is_emptied = "".join(after.split()) in ("", "{}") and not path.is_symlink()
            changes[path] = change._replace(after=None if is_emptied else after)
    return list(changes.values())


def _apply(change: Change) -> None:
    """A settings file may be a link into the person's dotfiles, and keeps its permissions."""
    path = Path(os.path.realpath(change.path))
    if change.after is None:
        path.unlink()
        if path.name == "SKILL.md" and not any(path.parent.iterdir()):
            path.parent.rmdir()
        return
    mode = path.stat().st_mode if change.before is not None else 0o600
    files.write_private_file(path, change.after.encode())
    path.chmod(mode)


def _record(name: str, config: Config | None) -> None:
    """An agent serves one corpus."""
    for file in files.data_home().glob(f"*/{RECORD_NAME}"):
        with suppress(ValueError, AttributeError):
            others = {agent: folders for agent, folders in json.loads(file.read_bytes()).items() if agent != name}
            files.write_private_file(file, json.dumps(others).encode())
    if config:
        agents = installed(config) | {name: folders_of(name)}
        files.write_private_file(config.home / RECORD_NAME, json.dumps(agents).encode())


def check_agents(config: Config) -> Iterator[Finding]:
    for name in filter(AGENTS.__contains__, installed(config)):
        fault = _fault(agent_called(name))
        if fault:
            yield Finding(
                "agents", "problem", f"{name}: {fault}", f"Run `recall install {name}` again, or uninstall it."
            )
        else:
            yield Finding("agents", "ok", f"{name}: hooks, MCP server and skill are in place")
    if failures := state.recent_failures():
        message = f"{len(failures)} failed in the last week, the latest at {failures[-1]}"
        yield Finding("hooks", "warning", message, f"Mend that cause. All are listed in {state.failure_log()}.")


def _fault(agent: Agent) -> str | None:
    try:
        removed = {change.path for change in _changes(agent, None)}
        settings = json_edit.parsed(agent.hooks_file.read_text(encoding="utf-8")) if agent.hooks_file.exists() else {}
    except RecallError as error:
        return str(error).partition(", so ")[0]
    commands = our_hooks(settings)
    if len(commands) < len(agent.timeouts):
        return f"{agent.hooks_file} lacks some of recall's hooks"
    has_server = "recall" in settings.get("mcpServers", ()) if agent.servers_file == agent.hooks_file else True
    for file, what in ((agent.servers_file, "MCP server"), (agent.skill_file, "skill")):
        if str(file) not in removed or not has_server:
            return f"{file} lacks recall's {what}"
    if settings.get("disableAllHooks") or settings.get("hooksConfig") == {"enabled": False}:
        return f"{agent.hooks_file} turns all hooks off"
    gone = [
        word
        for word in shlex.split(commands[0])
        if word.startswith("/") and not word.endswith(".db") and not os.path.exists(word)
    ]
    return f"its hooks name {gone[0]}, which is gone" if gone else None
