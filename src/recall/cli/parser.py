"""How a command declares its parameters, in a form that can be read without importing typer."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

Command = Callable[..., None]
HELP_ALL = "--help-all"


class Argument:
    """Takes what typer's class of this name takes."""

    def __init__(self, *flags: str, **details: Any) -> None:
        self.flags, self.details = flags, details


class Option(Argument):
    """Takes what typer's class of this name takes."""


class Group(Argument):
    """Stands for all the parameters of `read`, whose result the command gets.

    Typer has no option groups.
    """

    def __init__(self, read: Callable[..., Any]) -> None:
        self.read = read


class Parameter(NamedTuple):
    name: str
    annotation: Any
    declared: Argument
    default: Any

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def value_type(self) -> Any:
        is_optional = get_origin(self.annotation) in (Union, UnionType)
        return (
            next(each for each in get_args(self.annotation) if each is not NoneType)
            if is_optional
            else self.annotation
        )


def flatten(command: Command) -> tuple[Command, list[Parameter]]:
    """The command as a function of plain parameters: its groups are spelled out, and --format
    brings --json.
    """
    parameters: list[Parameter] = []
    groups: dict[str, tuple[Group, list[Parameter]]] = {}
    for parameter in parameters_of(command):
        if isinstance(parameter.declared, Group):
            groups[parameter.name] = (parameter.declared, parameters_of(parameter.declared.read))
        else:
            parameters.append(parameter)
        if parameter.name == "form":
            parameters.append(
                Parameter(
                    "as_json", bool, Option("--json", help="The same as --format json."), False
                )
            )

    @wraps(command)
    def call(**values: Any) -> None:
        for name, (group, members) in groups.items():
            values[name] = group.read(
                **{member.name: values.pop(member.name) for member in members}
            )
        if values.pop("as_json", False):
            values["form"] = "json"
        command(**values)

    return call, parameters + [
        member for _, members in reversed(groups.values()) for member in members
    ]


def parameters_of(function: Callable[..., Any]) -> list[Parameter]:
    found = inspect.signature(function).parameters.values()
    return [
        Parameter(
            each.name, each.annotation.__origin__, each.annotation.__metadata__[0], each.default
        )
        for each in found
    ]


def parse_fast(words: list[str], parameters: list[Parameter]) -> dict[str, Any] | None:
    try:
        return _read(words, parameters)
    except (KeyError, ValueError, StopIteration):
        return None


def likely_mistakes(words: list[str], parameters: list[Parameter]) -> Iterator[str]:
    """What is accepted, but may not be what was meant."""
    options = {flag: each for each in parameters for flag in flags_of(each)}
    given: dict[str, str] = {}
    remaining = iter(words[: words.index("--")] if "--" in words else words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        if (parameter := options.get(flag)) and parameter.value_type is not bool:
            value = value if equals else next(remaining, "")
            if (
                get_origin(parameter.value_type) is not list
                and given.setdefault(parameter.name, value) != value
            ):
                yield f"{flag} takes one value, so the last one counts."
        elif f"-{flag}" in options and not parameter:
            yield f"{flag} was read as a word to leave out. For the option, write -{flag}."


def _read(words: list[str], parameters: list[Parameter]) -> dict[str, Any]:
    options = {flag: (each, value) for each in parameters for flag, value in flags_of(each).items()}
    values = {each.name: each.default for each in parameters if not each.is_required}
    positional = []
    remaining = iter(words)
    for word in remaining:
        if word == "-" or not word.startswith("-"):
            positional.append(word)
            continue
        parameter, switch = options[word]
        if parameter.value_type is bool:
            values[parameter.name] = switch
        elif get_origin(parameter.value_type) is list:
            (member_type,) = get_args(parameter.value_type)
            values[parameter.name] = [*(values[parameter.name] or ()), member_type(next(remaining))]
        else:
            values[parameter.name] = _converted(next(remaining), parameter)
    argument = next((each for each in parameters if not isinstance(each.declared, Option)), None)
    if argument and positional and argument.value_type == list[str]:
        values[argument.name] = positional
    elif argument and len(positional) == 1 and argument.value_type is str:
        values[argument.name] = positional[0]
    elif positional or (argument and argument.is_required):
        raise ValueError
    return values


def flags_of(parameter: Parameter) -> dict[str, bool]:
    """The flags of an option, as typer names them, and what each sets a switch to."""
    if not isinstance(parameter.declared, Option):
        return {}
    name = parameter.name.replace("_", "-")
    implied = {f"--{name}": True} | (
        {f"--no-{name}": False} if parameter.value_type is bool else {}
    )
    return dict.fromkeys(parameter.declared.flags, True) or implied


def _converted(word: str, parameter: Parameter) -> Any:
    if get_origin(parameter.value_type) is Literal:
        return {choice: choice for choice in get_args(parameter.value_type)}[word]
    if "max" in parameter.declared.details:
        raise ValueError
    return parameter.value_type(word)
