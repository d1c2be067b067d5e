"""Reads a well-formed command line without typer, whose import takes longer than a search.

Anything else, help and mistakes included, is left to typer.
"""

from collections.abc import Iterator
from typing import Any, Literal, get_args, get_origin

from recall.cli.parameters import Option, Parameter


def read_quickly(words: list[str], parameters: list[Parameter]) -> dict[str, Any] | None:
    try:
        return _read(words, parameters)
    except (KeyError, ValueError, StopIteration):
        return None


def slips(words: list[str], parameters: list[Parameter]) -> Iterator[str]:
    """What is accepted, but may not be what was meant."""
    options = {flag: each for each in parameters for flag in _flags(each)}
    given: dict[str, str] = {}
    remaining = iter(words[: words.index("--")] if "--" in words else words)
    for word in remaining:
        flag, equals, value = word.partition("=")
        if (parameter := options.get(flag)) and parameter.value_type is not bool:
            value = value if equals else next(remaining, "")
            if get_origin(parameter.value_type) is not list and given.setdefault(parameter.name, value) != value:
                yield f"{flag} takes one value, so the last one counts."
        elif f"-{flag}" in options and not parameter:
            yield f"{flag} was read as a word to leave out. For the option, write -{flag}."


def _read(words: list[str], parameters: list[Parameter]) -> dict[str, Any]:
    options = {flag: (each, value) for each in parameters for flag, value in _flags(each).items()}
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


def _flags(parameter: Parameter) -> dict[str, bool]:
    """The flags of an option, as typer names them, and what each sets a switch to."""
    if not isinstance(parameter.declared, Option):
        return {}
    name = parameter.name.replace("_", "-")
    implied = {f"--{name}": True} | ({f"--no-{name}": False} if parameter.value_type is bool else {})
    return dict.fromkeys(parameter.declared.flags, True) or implied


def _converted(word: str, parameter: Parameter) -> Any:
    if get_origin(parameter.value_type) is Literal:
        return {choice: choice for choice in get_args(parameter.value_type)}[word]
    if "max" in parameter.declared.details:
        raise ValueError
    return parameter.value_type(word)
