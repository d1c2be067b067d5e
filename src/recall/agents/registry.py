"""Where each agent keeps its settings, and what it calls its events."""

import os
from pathlib import Path
from typing import NamedTuple

from recall.agents.transcripts import AGENTS, agent_home
from recall.errors import UsageError


class Agent(NamedTuple):
    name: str
    hooks_file: Path
    servers_file: Path
    skill_file: Path
    timeouts: dict[str, int]  # by event
    remaining: list[str]


def agent_called(name: str) -> Agent:
    if name not in AGENTS:
        raise UsageError(f"Unknown agent {name!r}. Use one of: {', '.join(AGENTS)}.")
    home = Path(agent_home(name))
    skill = home / "skills/recall/SKILL.md"
    seconds = {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 10, "PreCompact": 10, "SessionEnd": 3}
    if name == "claude":
        servers = (home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        return Agent(name, home / "settings.json", servers, skill, seconds, ["Start a new Claude Code session."])
    if name == "codex":
        remaining = ["Start Codex, open /hooks and trust recall's hooks: they stay idle until then."]
        return Agent(name, home / "hooks.json", home / "config.toml", skill, seconds, remaining)
    milliseconds = dict.fromkeys(("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress", "SessionEnd"), 10_000)
    remaining = ["Start Gemini CLI anew. It runs hooks and servers only in folders that you trust."]
    return Agent(name, home / "settings.json", home / "settings.json", skill, milliseconds, remaining)
