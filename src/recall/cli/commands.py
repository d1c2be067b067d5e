"""Which commands there are. Only the one being run is imported."""

import re
from importlib import import_module

from recall.cli.parameters import Command, Parameter, flattened
from recall.cli.quick import read_quickly

# Each command is the function of its last word in that module.
COMMANDS = {
    "ask": "answers", "search": "search", "context": "answers",
    "recent": "browse", "show": "browse", "ingest": "ingest", "init": "upkeep",
    "status": "upkeep", "doctor": "upkeep", "stop": "upkeep", "mcp": "serve", "skill": "serve", "web": "serve",
    "kg entities": "kg", "kg memories-about": "kg", "kg evolution": "kg", "kg subgraph": "kg",
}  # fmt: skip


def load(name: str) -> tuple[Command, list[Parameter]]:
    module = import_module(f"recall.cli.{COMMANDS[name]}")
    return flattened(getattr(module, name.split()[-1].replace("-", "_")))


def run(words: list[str]) -> None:
    """Raises SystemExit for any status but 0."""
    if words[:1] == ["warm-model"] and len(words) == 4:  # how a search starts the background process
        from recall.models.server import serve

        serve(words[1], words[2], float(words[3]))
        return
    length = 2 if words[:1] == ["kg"] else 1
    name = " ".join(words[:length])
    if name in ("search", "ask", "context"):
        words = [f" {word}" if _is_query_with_dash(word) else word for word in words]
    if name in COMMANDS:
        command, parameters = load(name)
        if (values := read_quickly(words[length:], parameters)) is not None:
            command(**values)
            return
    from recall.cli.app import build

    build({name: load(name) for name in COMMANDS})(words, prog_name="recall")


def _is_query_with_dash(word: str) -> bool:
    """`-staging` and `"--force is unsafe"` are words to search for or to leave out, not options."""
    return (
        word.startswith("-") and re.match(r"-(?![nh]$|n\d)[^\W\d]|--[\w-]+\s|-\S* ", word.partition("=")[0]) is not None
    )
