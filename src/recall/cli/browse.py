"""recall recent and recall show"""

import sys
from typing import Annotated

from recall.cli import output
from recall.cli.options import Corpus, FilterOptions, ListFormat, NoRefresh, ReadOnly, Top
from recall.cli.parameters import Argument, Option
from recall.cli.printers import print_excerpts, short_path
from recall.plumbing.printable import printable


def recent(
    corpus: Corpus,
    filters: FilterOptions,
    top: Top = 10,
    days: Annotated[int | None, Option(metavar="N", help="Only the last N days.")] = None,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ListFormat = "markdown",
) -> None:
    """List notes, newest first by their own date and time."""
    found = corpus().recent(filters, top=top, days=days, refresh=False if no_refresh else None, read_only=read_only)
    if not found and form == "markdown":
        output.write("No notes.")
    print_excerpts(found, form)
    output.say_all(found.notices)


def show(
    corpus: Corpus,
    ref: Annotated[str, Argument(metavar="REF", help="A path, a slug, path:line for that section, or path:from-to.")],
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ListFormat = "markdown",
) -> None:
    """Print a note, or a part of one."""
    document = corpus().show(ref, refresh=False if no_refresh else None, read_only=read_only)
    if form == "paths":
        output.write(printable(document.path))
    elif form != "markdown":
        output.write_json(document.to_dict(), form)
    else:
        if sys.stdout.isatty():
            place = output.styled(f"{short_path(document.path)}:{document.line}-{document.end_line}", "cyan")
            output.write(place + output.styled(f" · {document.date} · {printable(document.kind)}\n", "dim"))
        output.write(printable(document.text, keep="\n\t"))
        if document.superseded_by:
            output.say(f"This note is superseded by {document.superseded_by}.")
        if document.amended_by:
            output.say(f"This note is amended by {', '.join(document.amended_by)}.")
    output.say_all(document.notices)
