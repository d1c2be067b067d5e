"""Writes docs/options.md from the commands' own declarations. A test compares the two.

.venv/bin/python scripts/write_options.py
"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from recall.cli import commands, options
from recall.cli.parser import Option, Parameter, flags_of, parameters_of

PAGE = Path(__file__).resolve().parents[1] / "docs/options.md"
INTRODUCTION = """# Options

Every command and option. [Commands](commands.md) shows how they are used. `scripts/write_options.py` writes this page.

`recall COMMAND --help` shows the everyday options, and `--help-all` the rest. `recall --version` prints the version.
`recall --install-completion` sets up shell completion, and `--show-completion` prints its script instead.
"""
GROUPS = {"Corpus options": parameters_of(options.open_corpus), "Filters": parameters_of(options.read_filters)}


def row(parameter: Parameter) -> str:
    details = parameter.declared.details
    value = details.get("metavar", "")
    if get_origin(parameter.value_type) is Literal:
        value = "\\|".join(get_args(parameter.value_type))
    if isinstance(parameter.declared, Option):
        name = ", ".join(f"`{flag} {value}`" if value else f"`{flag}`" for flag in flags_of(parameter))
    else:
        name = f"`{value or parameter.name.upper()}`"
    has_default = not parameter.is_required and parameter.default not in (None, False)
    return f"| {name} | {parameter.default if has_default else ''} | {details.get('help', '')} |"


def table(parameters: list[Parameter]) -> str:
    rows = [row(each) for each in parameters if not each.declared.details.get("hidden")]
    return "\n".join(["| | default | meaning |", "|---|---|---|", *rows, ""]) if rows else ""


def sections() -> Iterator[str]:
    yield INTRODUCTION
    for heading, members in GROUPS.items():
        yield f"## {heading}\n\n{table(members)}"
    for name in commands.COMMANDS:
        command, own = commands.load(name)
        summary = " ".join(inspect.getdoc(command).split())
        shared = []
        for heading, members in GROUPS.items():
            if all(member in own for member in members):
                own = [each for each in own if each not in members]
                shared.append(f"the [{heading.lower()}](#{heading.lower().replace(' ', '-')})")
        if shared:
            summary += f" It takes {' and '.join(shared)}."
        yield f"## `recall {name}`\n\n{summary}\n\n{table(own)}".rstrip() + "\n"


def page() -> str:
    return "\n".join(sections())


if __name__ == "__main__":
    PAGE.write_text(page())
