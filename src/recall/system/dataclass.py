"""Keyword-only dataclasses that load `dataclasses` only when it is put to use.

Importing it and generating the methods takes a fifth of a search's time.
"""

from functools import cache
from typing import Any, ClassVar, dataclass_transform

# What `dataclasses`, `inspect` and `copy` look for.
_BORROWED = ("__dataclass_fields__", "__dataclass_params__", "__replace__")


@dataclass_transform(kw_only_default=True)
class Dataclass:
    """A default that is a list stands for a new, empty one."""

    _types: ClassVar[dict[str, Any]] = {}
    _is_frozen: ClassVar[bool] = False

    def __init_subclass__(cls, frozen: bool = False) -> None:
        if cls.__module__.startswith("recall."):  # a user's subclass has its own decorator, or no new fields
            cls._types = cls._types | cls.__annotations__
            cls._is_frozen = frozen
            for name in (*_BORROWED, "__signature__"):
                setattr(cls, name, _Borrowed(cls, name))

    def __init__(self, **given: Any) -> None:
        values = vars(self)
        for name in self._types:
            if name in given:
                values[name] = given.pop(name)
            elif hasattr(type(self), name):
                default = getattr(self, name)
                values[name] = [] if default == [] else default
            else:
                raise TypeError(f"{type(self).__name__}() needs {name!r}")
        if given:
            raise TypeError(f"{type(self).__name__}() got an unexpected keyword argument {next(iter(given))!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_frozen:
            from dataclasses import FrozenInstanceError

            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        vars(self)[name] = value

    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(self) is type(other) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"


class _Borrowed:
    """An attribute of the real dataclass that has the same fields."""

    def __init__(self, owner: Any, name: str) -> None:
        self._owner = owner
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        twin = _twin(self._owner)
        if self._name == "__signature__":
            from inspect import signature

            return signature(twin) if owner is self._owner else None
        value = getattr(twin, self._name)
        return value.__get__(instance, owner) if callable(value) else value


@cache
def _twin(record: type[Dataclass]) -> type:
    from dataclasses import MISSING, field, make_dataclass

    fields: list[tuple[str, Any, Any]] = []
    for name, annotation in record._types.items():
        default = getattr(record, name, MISSING)
        fields.append((name, annotation, field(default_factory=list) if default == [] else field(default=default)))
    return make_dataclass(record.__name__, fields, frozen=record._is_frozen, kw_only=True)
