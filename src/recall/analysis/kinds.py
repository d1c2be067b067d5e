"""The kinds of note that a folder's name can give."""

from recall.analysis.words import fold

_KINDS = ("session", "web", "minutes", "diary", "wiki", "decision", "preference", "fact", "playbook", "warning")
_BY_NAME = {name: kind for kind in _KINDS for name in (kind, kind + "s")} | {"diaries": "diary", "minute": "minutes"}


def kind_of_folder(name: str) -> str | None:
    return _BY_NAME.get(fold(name).rstrip("."))


def kind_key(name: str) -> str:
    """What a kind is filtered by: `Decisions` and `decision` are one kind."""
    return kind_of_folder(name) or fold(name)
