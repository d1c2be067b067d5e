"""Adds recall to an agent's settings, takes it out, and checks it.

Every change is worked out first, so a file that cannot be read stops it before any is written.
"""

import json
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from recall.agents import registry, settings
from recall.agents.agent import READING_TOOLS, Agent, SettingsFiles
from recall.config import Config
from recall.config.keys import AGENTS_RECORD
from recall.errors import RecallError
from recall.results import Finding
from recall.system import files, json_edit
from recall.system.files import file_lock


class Change(NamedTuple):
    """To one of an agent's files. None stands for no file."""

    path: str
    before: str | None
    after: str | None


class Installation(NamedTuple):
    agent: str
    changes: list[Change]
    remaining: list[str]  # what the person must still do


class _Entries(NamedTuple):
    """What recall is to have in an agent's files."""

    hook_command: str | None = None
    server: dict[str, Any] | None = None
    has_skill: bool = False
    allowed_tools: tuple[str, ...] = ()


_NO_ENTRIES = _Entries()


class _UnusableSettingsError(RecallError):
    def __init__(self, path: Path, reason: object) -> None:
        self.cause = f"{path} cannot be used ({reason})"
        super().__init__(f"{self.cause}, so nothing was changed. Mend it and try again.")


def installed(config: Config) -> dict[str, list[str]]:
    """Name the agents that serve this corpus, each with the folders of its transcripts."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(config.agents_record.read_bytes()))
    return {}


def install(name: str, config: Config, *, dry_run: bool) -> Installation:
    """Give an agent recall's hooks, MCP server and skill, for this corpus."""
    agent = registry.installable(name)
    entries = _Entries(
        hook_command=settings.hook_command(config),
        server=settings.server_entry(agent, config),
        has_skill=True,
        allowed_tools=READING_TOOLS,
    )
    remaining = [agent.after_install]
    if not agent.with_allowed:
        remaining.append(f"No tool was allowed in advance, so {agent.speaker} may ask before one.")
    if dry_run:
        return Installation(name, _changes(agent, entries), remaining)
    with _writing():
        changes = _changes(agent, entries)
        # The record comes first, so that `doctor` sees an install that failed halfway.
        _drop_from_records(name)  # an agent serves one corpus
        folders = [str(folder) for folder in agent.transcript_folders()]
        record = installed(config) | {name: folders}
        files.write_private_file(config.agents_record, json.dumps(record).encode())
        _apply(changes)
    return Installation(name, changes, remaining)


def uninstall(name: str, *, dry_run: bool) -> Installation:
    """Take recall's entries out of an agent's files."""
    agent = registry.installable(name)
    if dry_run:
        return Installation(name, _changes(agent, _NO_ENTRIES), [])
    with _writing():
        changes = _changes(agent, _NO_ENTRIES)
        _apply(changes)
        _drop_from_records(name)
    return Installation(name, changes, [])


@contextmanager
def _writing() -> Iterator[None]:
    try:
        files.make_private_folder(files.data_home())
        with file_lock(files.data_home() / ".install"):
            yield
    except OSError as error:
        advice = "Mend that and run this again."
        raise RecallError(
            f"Cannot write {error.filename or 'the settings'} ({error.strerror}). {advice}"
        ) from None


def _files_of(agent: Agent) -> SettingsFiles:
    assert agent.settings_files
    return agent.settings_files()


def _changes(agent: Agent, entries: _Entries) -> list[Change]:
    paths = _files_of(agent)
    is_toml = paths.servers.suffix == ".toml"
    with_server = settings.with_toml_server if is_toml else settings.with_json_server
    edits: list[tuple[Path, Callable[[str], str]]] = [
        (paths.hooks, lambda text: settings.with_hooks(text, agent, entries.hook_command)),
        (paths.servers, lambda text: with_server(text, entries.server)),
        (paths.skill, lambda text: settings.with_skill(text, entries.has_skill)),
    ]
    if paths.permissions and (with_allowed := agent.with_allowed):
        edits.append((paths.permissions, lambda text: with_allowed(text, entries.allowed_tools)))
    changes: dict[Path, Change] = {}
    for path, edit in edits:
        try:
            before = path.read_bytes().decode() if path.exists() else None
            change = changes.get(path) or Change(str(path), before, before)
            after = edit(change.after or "")
        except OSError as error:
            raise _UnusableSettingsError(path, error.strerror) from None
        except (ValueError, TypeError, RecursionError) as error:
            raise _UnusableSettingsError(path, error) from None
        if after != (change.after or ""):
            is_emptied = "".join(after.split()) in ("", "{}") and not path.is_symlink()
            changes[path] = change._replace(after=None if is_emptied else after)
    return list(changes.values())


def _apply(changes: list[Change]) -> None:
    for change in changes:
        # A settings file may be a link into the person's dotfiles, and keeps its permissions.
        path = Path(os.path.realpath(change.path))
        if change.after is None:
            path.unlink()
            if path.name == "SKILL.md" and not any(path.parent.iterdir()):
                path.parent.rmdir()
        else:
            mode = path.stat().st_mode if change.before is not None else 0o600
            # The draft has one name, so that the next run removes what a killed one left.
            draft = path.with_name(f"{path.name}.recall.tmp")
            files.write_private_file(path, change.after.encode(), draft)
            path.chmod(mode)


def _drop_from_records(name: str) -> None:
    for file in files.data_home().glob(f"*/{AGENTS_RECORD}"):
        with suppress(ValueError, TypeError):
            record = dict(json.loads(file.read_bytes()))
            record.pop(name, None)
            files.write_private_file(file, json.dumps(record).encode())


def check_agents(config: Config) -> Iterator[Finding]:
    """Say of each installed agent whether its settings still hold recall's entries."""
    known = registry.installable_agents()
    for name in installed(config):
        if name not in known:
            continue
        if fault := _fault(known[name]):
            remedy = f"Run `recall install {name}` again, or uninstall it."
            yield Finding("agents", "problem", f"{name}: {fault}", remedy)
        elif known[name].awaits_the_person():
            message = f"{name}: the hooks are in place, but not yet in use"
            yield Finding("agents", "warning", message, known[name].after_install)
        else:
            yield Finding("agents", "ok", f"{name}: hooks, MCP server and skill are in place")


def _fault(agent: Agent) -> str | None:
    paths = _files_of(agent)
    try:
        with_entries = {change.path for change in _changes(agent, _NO_ENTRIES)}
    except _UnusableSettingsError as error:
        return error.cause
    values = {}
    if paths.hooks.exists():
        values = json_edit.parsed(paths.hooks.read_text(encoding="utf-8"))
    commands = settings.our_hooks(values)
    if len(commands) < len(agent.events):
        return f"{paths.hooks} lacks some of recall's hooks"
    has_server = str(paths.servers) in with_entries
    if paths.servers == paths.hooks:
        has_server = "recall" in values.get("mcpServers", ())
    if not has_server:
        return f"{paths.servers} lacks recall's MCP server"
    if not paths.skill.is_file():
        return f"{paths.skill} lacks recall's skill"
    if values.get("disableAllHooks") or values.get("hooksConfig") == {"enabled": False}:
        return f"{paths.hooks} turns all hooks off"
    for word in shlex.split(commands[0]):
        if word.startswith("/") and not word.endswith(".db") and not os.path.exists(word):
            return f"its hooks name {word}, which is gone"
    return None
