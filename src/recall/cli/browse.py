"""recall recent, show, related and tags"""

import sys
from typing import Annotated

from recall.cli import output
from recall.cli.editor import Open, open_at, open_if
from recall.cli.options import (
    Corpus,
    FilterOptions,
    HitFormat,
    ListFormat,
    NoRefresh,
    ReadOnly,
    ReportFormat,
    Top,
)
from recall.cli.parser import Argument, Option
from recall.cli.render import print_counts, print_excerpts, short_path
from recall.notes.show import Document
from recall.system.escaping import escape_markdown, printable


def recent(
    corpus: Corpus,
    filters: FilterOptions,
    top: Top = 10,
    days: Annotated[int | None, Option(metavar="N", help="Only the last N days.")] = None,
    open_first: Open = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """List notes, newest first by their own date and time."""
    found = corpus().recent(
        filters, top=top, days=days, refresh=False if no_refresh else None, read_only=read_only
    )
    if not found and form == "markdown":
        output.write("No notes.")
    print_excerpts(found, form)
    output.say_all(found.notices)
    open_if(open_first, found)


def show(
    corpus: Corpus,
    ref: Annotated[
        str,
        Argument(
            metavar="REF", help="A path or a slug; with :line, :from-to or #Heading for a part."
        ),
    ],
    outline: Annotated[
        bool, Option("--outline", help="Only the headings, with their lines.")
    ] = False,
    open_it: Open = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ListFormat = "markdown",
) -> None:
    """Print a note, or a part of one."""
    document = corpus().show(ref, refresh=False if no_refresh else None, read_only=read_only)
    if open_it:
        open_at(document.path, document.line)
    elif outline:
        _print_outline(document, form)
    elif form == "paths":
        output.write(printable(document.path))
    elif form != "markdown":
        output.write_json(document.to_dict(), form)
    else:
        if sys.stdout.isatty():
            place = output.styled(
                f"{short_path(document.path)}:{document.line}-{document.end_line}", "cyan"
            )
            place = output.hyperlink(place, document.path)
            output.write(
                place + output.styled(f" · {document.date} · {printable(document.kind)}\n", "dim")
            )
        output.write(printable(document.text, keep="\n\t"))
        if document.superseded_by:
            output.say(f"This note is superseded by {document.superseded_by}.")
        if document.amended_by:
            output.say(f"This note is amended by {', '.join(document.amended_by)}.")
    output.say_all(document.notices)


def _print_outline(document: Document, form: str) -> None:
    entries = [
        entry for entry in document.outline if document.line <= entry.line <= document.end_line
    ]
    if form in ("json", "jsonl"):
        output.write_json([entry._asdict() for entry in entries], form)
        return
    top = min((entry.level for entry in entries), default=1)
    for level, text, line in entries:
        indent = 2 * (level - top)
        heading = (
            output.wrapped(printable(text), 7 + indent)
            if sys.stdout.isatty()
            else escape_markdown(text)
        )
        output.write(f"{output.styled(f'{line:>5}', 'dim')}  {' ' * indent}{heading}")
    if not entries:
        output.write("No headings.")


def related(
    corpus: Corpus,
    filters: FilterOptions,
    ref: Annotated[str, Argument(metavar="REF", help="A path, a citation or a slug.")],
    top: Top = 10,
    open_first: Open = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """List the notes nearest to one, by meaning and by links."""
    refresh = False if no_refresh else None
    found = corpus(keep_warm=True).related(
        ref, filters, top=top, refresh=refresh, read_only=read_only
    )
    if not found and form == "markdown":
        output.write("No related notes.")
    print_excerpts(found, form)
    output.say_all(found.notices)
    open_if(open_first, found)


def tags(
    corpus: Corpus,
    filters: FilterOptions,
    top: Annotated[
        int | None, Option("--top", "--limit", "-n", metavar="N", help="How many; else all.")
    ] = None,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ReportFormat = "markdown",
) -> None:
    """List the tags, with the number of notes that have each."""
    found = corpus().tags(filters, refresh=False if no_refresh else None, read_only=read_only)
    if form == "markdown":
        print_counts(found[:top], "No tags.")
    else:
        output.write_json([tag._asdict() for tag in found[:top]], form)
    output.say_all(found.notices)
