"""The agents that recall knows. To add one, write its module and list it here."""

from recall.agents import chatgpt, claude, claude_ai, codex, copilot, cursor, gemini
from recall.agents.agent import Agent, EventKind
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
    return next(agent.speaker for agent in AGENTS if agent.name == name)


def event_kind(event_name: str) -> EventKind | None:
    """Tell what a hook's event means. An event does not say which agent sent it."""
    for agent in AGENTS:
        if event_name in agent.events:
            return agent.events[event_name].kind
    return None
