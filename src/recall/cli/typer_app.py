"""The typer application: help, shell completion, and the messages for a command line that
is wrong.
"""

import inspect
import os
import sys
from typing import Annotated, Any

import typer

from recall.cli.completion import COMPLETIONS
from recall.cli.parser import HELP_ALL, Command, Option, Parameter
from recall.version import __version__

_HELP = "Find what you decided, and where it is written, in your notes.\n\nStart with: recall init ~/notes"
_MORE = f"{HELP_ALL} also shows aliases, and what scripts and agents use."
# Left out of the plain help.
_PLUMBING = ("hook", "mcp", "skill", "stop", "trust")
_RARE_OPTIONS = (
    "db", "scope", "where", "not_path", "not_tag", "not_kind", "include_forgotten", "no_refresh",
    "read_only", "semantic", "no_dedupe", "low_score_threshold", "min_score", "explain", "regex",
)  # fmt: skip
_ALIASES = ("--limit", "--type")
_KG_HELP = "Explore the people, places and things in the notes."


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"recall {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", help="Print the version.", callback=_print_version, is_eager=True
        ),
    ] = False,
) -> None:
    """Options that stand before a command."""


def build(commands: dict[str, tuple[Command, list[Parameter]]], *, shows_all: bool) -> typer.Typer:
    """Without `shows_all`, a request for help gets the everyday commands and options."""
    is_brief = (
        not shows_all
        and not {"-h", "--help"}.isdisjoint(sys.argv[1:] or ["-h"])
        and "_RECALL_COMPLETE" not in os.environ
    )
    epilog = _MORE if is_brief else None
    app = typer.Typer(
        help=_HELP,
        epilog=epilog,
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    kg = typer.Typer(help=_KG_HELP, no_args_is_help=True, rich_markup_mode=None)
    for name, (command, parameters) in commands.items():
        annotations = {parameter.name: _annotation(parameter, is_brief) for parameter in parameters}
        command.__annotations__ = annotations
        command.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
            [
                inspect.Parameter(
                    each.name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=each.default,
                    annotation=annotations[each.name],
                )
                for each in parameters
            ]
        )
        group = kg if name.startswith("kg ") else app
        is_hidden = is_brief and name in _PLUMBING
        group.command(name.split()[-1], hidden=is_hidden, epilog=epilog)(command)
    app.add_typer(kg, name="kg")
    return app


def _annotation(parameter: Parameter, is_brief: bool) -> Any:
    declare: Any = typer.Option if isinstance(parameter.declared, Option) else typer.Argument
    flags, details = parameter.declared.flags, dict(parameter.declared.details)
    if is_brief:
        flags = tuple(flag for flag in flags if flag not in _ALIASES)
        details["hidden"] = details.get("hidden", False) or parameter.name in _RARE_OPTIONS
    if parameter.name in COMPLETIONS:
        details["autocompletion"] = COMPLETIONS[parameter.name]
    return Annotated[parameter.annotation, declare(*flags, **details)]
