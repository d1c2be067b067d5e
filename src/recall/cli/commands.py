"""Which commands there are. Only the one being run is imported."""

import re
from importlib import import_module
from itertools import takewhile

from recall.cli import output
from recall.cli.parser import HELP_ALL, Command, Parameter, flatten, likely_mistakes, parse_fast
from recall.errors import UsageError

# Each command is the function of its last word in that module.
COMMANDS = {
    "ask": "ask", "search": "search", "context": "ask",
    "decisions": "marked", "tasks": "marked",
    "recent": "browse", "show": "browse", "related": "browse", "tags": "browse",
    "import": "memory", "remember": "memory", "forget": "memory", "distill": "distill",
    "install": "install", "uninstall": "install", "hook": "hook", "mcp": "serve", "skill": "serve", "web": "serve",
    "init": "setup", "trust": "setup", "llm": "setup",
    "ingest": "ingest", "status": "status", "doctor": "status", "stop": "status",
    "kg entities": "kg", "kg memories-about": "kg", "kg evolution": "kg", "kg subgraph": "kg",
}  # fmt: skip
_FUNCTIONS = {"import": "import_conversations"}  # whose own name is a keyword


def load(name: str) -> tuple[Command, list[Parameter]]:
    module = import_module(f"recall.cli.{COMMANDS[name]}")
    return flatten(getattr(module, _FUNCTIONS.get(name) or name.split()[-1].replace("-", "_")))


def run(words: list[str]) -> None:
    """Raises SystemExit for any status but 0."""
    # How a search starts the background process.
    if words[:1] == ["warm-model"] and len(words) == 4:
        from recall.models.warm_server import serve

        serve(words[1], words[2], float(words[3]))
        return
    if words[:1] == ["fetch-model"] and len(words) == 3:
        from recall.models.warm_server import fetch

        fetch(words[1], words[2])
        return
    if words[:1] == ["hook"] and not {"-h", "--help"} & set(words):
        from recall.cli.hook import run_never_failing

        run_never_failing(words[1:])
        return
    length = 2 if words[:1] == ["kg"] else 1
    name = " ".join(words[:length])
    if name in COMMANDS:
        command, parameters = load(name)
        for warning in likely_mistakes(words[length:], parameters):
            output.say(warning)
        if name in ("search", "ask", "context", "remember"):
            words = [f" {word}" if _is_query_with_dash(word) else word for word in words]
        if (values := parse_fast(words[length:], parameters)) is not None:
            command(**values)
            return
    if words and words[0] not in (*COMMANDS, "kg") and not words[0].startswith("-"):
        raise UsageError(_no_such_command(words))
    from recall.cli.typer_app import build

    shows_all = HELP_ALL in words
    words = ["--help" if word == HELP_ALL else word for word in words]
    build({name: load(name) for name in COMMANDS}, shows_all=shows_all)(words, prog_name="recall")


def _no_such_command(words: list[str]) -> str:
    import shlex
    from difflib import get_close_matches

    near = "".join(f" Did you mean {name}?" for name in get_close_matches(words[0], COMMANDS, 1))
    query = shlex.quote(" ".join(takewhile(lambda word: not word.startswith("-"), words)))
    return f"No such command {words[0]!r}.{near} To search for it: recall search {query}"


def _is_query_with_dash(word: str) -> bool:
    """`-staging` and `"--force is unsafe"` are words to search for or to leave out, not options."""
    return (
        word.startswith("-")
        and re.match(r"-(?![nh]$|n\d)[^\W\d]|--[\w-]+\s|-\S* ", word.partition("=")[0]) is not None
    )
