"""The agents that recall knows. To add one, write its module and list it here."""

from pathlib import Path

from recall.agents import chatgpt, claude, claude_ai, codex, copilot, cursor, gemini
from recall.agents.agent import Agent
from recall.errors import UsageError

AGENTS: list[Agent] = [
    claude.AGENT,
    codex.AGENT,
    gemini.AGENT,
    copilot.AGENT,
    cursor.AGENT,
    chatgpt.AGENT,
    claude_ai.AGENT,
]


def installable_agents() -> dict[str, Agent]:
    return {agent.name: agent for agent in AGENTS if agent.settings_files}


def installable(name: str) -> Agent:
    """Find the agent that `recall install` means by that name."""
    agents = installable_agents()
    if name not in agents:
        raise UsageError(f"Unknown agent {name!r}. Use one of: {', '.join(agents)}.")
    return agents[name]


def speaker_of(name: str) -> str:
    return next((agent.speaker for agent in AGENTS if agent.name == name), "Agent")


def sender_of(event_name: str, transcript: str) -> Agent | None:
    """Tell which agent sent a hook's event. Several share their events' names."""
    agents = [agent for agent in AGENTS if event_name in agent.events]
    for agent in agents:
        if any(map(Path(transcript).is_relative_to, agent.transcript_folders())):
            return agent
    return agents[0] if agents else None
