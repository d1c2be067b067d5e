"""Assembles the commands. Only the one being run is imported, since building all of them takes time."""

import re
import sys
from importlib import import_module
from typing import Annotated

import typer

from recall.version import __version__

# Each command is the function of its name in that module.
COMMANDS = {
    "search": "search", "recent": "browse", "show": "browse", "kg": "kg", "ingest": "ingest", "init": "upkeep",
    "status": "upkeep", "doctor": "upkeep", "stop": "upkeep", "mcp": "serve", "skill": "serve", "web": "serve",
}  # fmt: skip
_HELP = "Find what you decided, and where it is written, in your markdown notes.\n\nStart with: recall init ~/notes"


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"recall {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Options that stand before a command."""


def build(only: str | None = None) -> typer.Typer:
    app = typer.Typer(
        help=_HELP,
        callback=_root,
        no_args_is_help=True,
        add_completion=only is None,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in [only] if only else COMMANDS:
        command = getattr(import_module(f"recall.cli.{COMMANDS[name]}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def run(arguments: list[str]) -> int:
    name = arguments[0] if arguments else None
    if name == "warm-model" and len(arguments) == 4:  # how a search starts the background process
        from recall.models.server import serve

        serve(arguments[1], arguments[2], float(arguments[3]))
        return 0
    if name == "search":
        arguments = [f" {word}" if _is_query_with_dash(word) else word for word in arguments]
    try:
        build(name if name in COMMANDS else None)(arguments, prog_name="recall")
    except SystemExit as stop:
        if isinstance(stop.__context__, BrokenPipeError):
            raise stop.__context__ from None
        sys.stderr.flush()
        return stop.code if isinstance(stop.code, int) else 0
    return 0


def _is_query_with_dash(word: str) -> bool:
    """`-staging` and `"--force is unsafe"` are words to search for or to leave out, not options."""
    return re.match(r"-(?![nh]$|n\d)[^\W\d]|--[\w-]+\s", word) is not None
