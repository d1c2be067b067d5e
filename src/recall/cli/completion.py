"""The values that the shell offers for an option. They come from the index as it is."""

from collections.abc import Callable, Iterable

import typer

from recall.api import Recall
from recall.errors import RecallError
from recall.system.files import config_home

Completion = Callable[[typer.Context, str], list[str]]


def _from_index(key: str) -> Completion:
    def complete(ctx: typer.Context, incomplete: str) -> list[str]:
        given = ctx.params
        try:
            recall = Recall(
                given.get("config"), dir=given.get("folders"), corpus=given.get("corpus_name")
            )
            return _starting(recall.values(key), incomplete)
        except RecallError:
            return []

    return complete


def _corpora(ctx: typer.Context, incomplete: str) -> list[str]:
    return _starting(sorted(file.stem for file in config_home().glob("*.yaml")), incomplete)


def _agents(ctx: typer.Context, incomplete: str) -> list[str]:
    from recall.agents.registry import installable_agents

    return _starting(installable_agents(), incomplete)


def _starting(values: Iterable[str], typed: str) -> list[str]:
    return [value for value in values if value.startswith(typed) and value.isprintable()]


COMPLETIONS: dict[str, Completion] = {  # by the parameter's name
    "kind": _from_index("kind"),
    "not_kind": _from_index("kind"),
    "tag": _from_index("tag"),
    "not_tag": _from_index("tag"),
    "project": _from_index("project"),
    "corpus_name": _corpora,
    "agent": _agents,
}
