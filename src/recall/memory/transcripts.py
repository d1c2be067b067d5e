"""Where transcripts lie."""

import os
from collections.abc import Iterable, Iterator

AGENTS = ("claude", "codex", "gemini")
_ENDINGS = (".jsonl", ".jsonl.zst", ".jsonl.gz")
_NO_TRANSCRIPTS = ("history.jsonl", "session_index.jsonl")
_SKIPPED_FOLDERS = ("subagents", "tool-results", "node_modules", ".git")


def agent_home(agent: str) -> str:
    if agent == "gemini":
        return os.path.abspath(os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini"))
    named = os.environ.get("CLAUDE_CONFIG_DIR" if agent == "claude" else "CODEX_HOME")
    return os.path.abspath(os.path.expanduser(named or f"~/.{agent}"))


def folders_of(agent: str) -> list[str]:
    inside = {"claude": ["projects"], "codex": ["sessions", "archived_sessions"], "gemini": ["tmp"]}[agent]
    return [os.path.join(agent_home(agent), name) for name in inside]


def is_transcript_name(name: str, siblings: Iterable[str] = ()) -> bool:
    if name.endswith(".json"):  # Gemini's older form has a twin once it is resumed
        return name.startswith("conversations") or (name.startswith("session-") and f"{name}l" not in siblings)
    return name.endswith(_ENDINGS) and name not in _NO_TRANSCRIPTS and not name.startswith("._")


def files_under(path: str, with_zips: bool) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for folder, below, names in os.walk(path):
        below[:] = [name for name in below if name not in _SKIPPED_FOLDERS]
        siblings = set(names)
        for name in names:
            if is_transcript_name(name, siblings) or (with_zips and name.lower().endswith(".zip")):
                yield os.path.join(folder, name)
