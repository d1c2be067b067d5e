"""How a command declares its parameters, in a form that can be read without importing typer."""

import inspect
from collections.abc import Callable
from functools import wraps
from types import NoneType, UnionType
from typing import Any, NamedTuple, Union, get_args, get_origin

Command = Callable[..., None]


class Argument:
    """Takes what typer's class of this name takes."""

    def __init__(self, *flags: str, **details: Any) -> None:
        self.flags, self.details = flags, details


class Option(Argument):
    """Takes what typer's class of this name takes."""


class Group(Argument):
    """Stands for all the parameters of `read`, whose result the command gets. Typer has no option groups."""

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
            next(each for each in get_args(self.annotation) if each is not NoneType) if is_optional else self.annotation
        )


def flattened(command: Command) -> tuple[Command, list[Parameter]]:
    """The command as a function of plain parameters: its groups are spelled out, and --format brings --json."""
    parameters: list[Parameter] = []
    groups: dict[str, tuple[Group, list[Parameter]]] = {}
    for parameter in _declared(command):
        if isinstance(parameter.declared, Group):
            groups[parameter.name] = (parameter.declared, _declared(parameter.declared.read))
        else:
            parameters.append(parameter)
        if parameter.name == "form":
            parameters.append(Parameter("as_json", bool, Option("--json", help="The same as --format json."), False))

    @wraps(command)
    def call(**values: Any) -> None:
        for name, (group, members) in groups.items():
            values[name] = group.read(**{member.name: values.pop(member.name) for member in members})
        if values.pop("as_json", False):
            values["form"] = "json"
        command(**values)

    return call, parameters + [member for _, members in reversed(groups.values()) for member in members]


def _declared(function: Callable[..., Any]) -> list[Parameter]:
    found = inspect.signature(function).parameters.values()
    return [
        Parameter(each.name, each.annotation.__origin__, each.annotation.__metadata__[0], each.default)
        for each in found
    ]
