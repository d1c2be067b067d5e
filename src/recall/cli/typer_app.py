"""The typer application: help, shell completion, and the messages for a command line that
is wrong.
"""

import inspect
from typing import Annotated, Any

import typer

from recall.cli.parser import Command, Option, Parameter
from recall.version import __version__

_HELP = "Find what you decided, and where it is written, in your markdown notes.\n\nStart with: recall init ~/notes"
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


def build(commands: dict[str, tuple[Command, list[Parameter]]]) -> typer.Typer:
    app = typer.Typer(
        help=_HELP,
        callback=_root,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    kg = typer.Typer(help=_KG_HELP, no_args_is_help=True, rich_markup_mode=None)
    for name, (command, parameters) in commands.items():
        annotations = {parameter.name: _annotation(parameter) for parameter in parameters}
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
        (kg if name.startswith("kg ") else app).command(name.split()[-1])(command)
    app.add_typer(kg, name="kg")
    return app


def _annotation(parameter: Parameter) -> Any:
    declare: Any = typer.Option if isinstance(parameter.declared, Option) else typer.Argument
    return Annotated[
        parameter.annotation, declare(*parameter.declared.flags, **parameter.declared.details)
    ]
