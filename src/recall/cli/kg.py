"""recall kg"""

import re
from dataclasses import asdict
from typing import Annotated, Literal

from recall.cli import output
from recall.cli.options import (
    Corpus,
    FilterOptions,
    HitFormat,
    NoRefresh,
    ReadOnly,
    ReportFormat,
    Top,
)
from recall.cli.parser import Argument, Command, Option
from recall.cli.render import print_counts, print_excerpts
from recall.notes.graph import Graph
from recall.system.escaping import printable

Name = Annotated[list[str], Argument(metavar="NAME", help="A name, in any of its spellings.")]


def entities(
    corpus: Corpus,
    filters: FilterOptions,
    top: Top = 100,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ReportFormat = "markdown",
) -> None:
    """List the entities that the most notes are about."""
    found = corpus().entities(
        filters, top=top, refresh=False if no_refresh else None, read_only=read_only
    )
    if form == "markdown":
        print_counts([(entity.name, entity.notes) for entity in found], "No entities.")
    else:
        output.write_json([asdict(entity) for entity in found], form)
    output.say_all(found.notices)


def _listing(method: str, summary: str) -> Command:
    def listing(
        corpus: Corpus,
        filters: FilterOptions,
        name: Name,
        top: Top = 100,
        no_refresh: NoRefresh = False,
        read_only: ReadOnly = False,
        form: HitFormat = "markdown",
    ) -> None:
        ask = getattr(corpus(), method)
        found = ask(
            " ".join(name),
            filters,
            top=top,
            refresh=False if no_refresh else None,
            read_only=read_only,
        )
        print_excerpts(found, form)
        output.say_all(found.notices)

    listing.__doc__ = summary
    return listing


memories_about = _listing("memories_about", "List the notes that link to or mention NAME.")
evolution = _listing("evolution", "List the notes about NAME and what replaced them, oldest first.")


def subgraph(
    corpus: Corpus,
    name: Name,
    depth: Annotated[int, Option(metavar="N", help="How many entities away to go.")] = 1,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: Annotated[Literal["json", "mermaid"], Option("--format", help="How to print.")] = "json",
) -> None:
    """Print the notes and entities around NAME as a graph."""
    graph = corpus().subgraph(
        " ".join(name), depth=depth, refresh=False if no_refresh else None, read_only=read_only
    )
    if form == "mermaid":
        output.write(_mermaid(graph))
    else:
        output.write_json(graph.to_dict(), form)
    output.say_all(graph.notices)
    if not graph.nodes:
        output.say(
            f"No note mentions {' '.join(name)}. `recall kg entities` lists the known names."
        )


def _mermaid(graph: Graph) -> str:
    def quoted(text: str) -> str:
        return (
            '"'
            + re.sub(r'["#<>&|`%\[\]{}\\]', lambda match: f"#{ord(match[0])};", printable(text))
            + '"'
        )

    ids = {node.id: f"n{number}" for number, node in enumerate(graph.nodes)}
    shapes = {"entity": "([{}])", "note": "[{}]"}
    nodes = (
        f"  {ids[node.id]}{shapes[node.type].format(quoted(node.name))}" for node in graph.nodes
    )
    edges = (
        f"  {ids[edge.source]} -->|{quoted(edge.relation)}| {ids[edge.target]}"
        for edge in graph.edges
    )
    return "\n".join(["graph LR", *nodes, *edges])
