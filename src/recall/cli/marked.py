"""recall decisions and recall tasks"""

import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

from recall.cli import output
from recall.cli.options import Corpus, FilterOptions, HitFormat, NoRefresh, ReadOnly, Top
from recall.cli.parser import Argument, Option
from recall.cli.render import print_paths, short_path
from recall.notes.marked import Decision, Listed, Task
from recall.parsing.marked import names_a_list
from recall.parsing.status import ACTIVE
from recall.results import DATE_LABELS, Filters, cite, page_of
from recall.system.escaping import code_span, escape_markdown, printable
from recall.text.sentences import shortened

_LONGEST_SUBJECT = 80

Topic = Annotated[
    list[str] | None, Argument(metavar="[TOPIC]...", help="Only the items with these words.")
]


def decisions(
    corpus: Corpus,
    filters: FilterOptions,
    topic: Topic = None,
    top: Top = 50,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """List the decisions that your notes mark, newest first."""
    refresh = False if no_refresh else None
    words = " ".join(topic or ())
    found = corpus().decisions(words, filters, top=top, refresh=refresh, read_only=read_only)
    if_none = "No decisions. They are marked by `Decision:`, or a heading Decisions."
    if topic or filters != Filters():
        if_none = "No marked decision matches. `recall search` also finds those in plain prose."
    _print(found, form, if_none)
    output.say_all(found.notices)


def tasks(
    corpus: Corpus,
    filters: FilterOptions,
    topic: Topic = None,
    owner: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    done: Annotated[bool, Option("--done", help="The finished ones instead.")] = False,
    top: Top = 50,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """List the open tasks that your notes mark, newest first."""
    found = corpus().tasks(
        " ".join(topic or ()),
        filters,
        owner=owner,
        done=done,
        top=top,
        refresh=False if no_refresh else None,
        read_only=read_only,
    )
    if_none = "No tasks. They are marked by `- [ ]`, `TODO`, or a heading Action items."
    if topic or owner or done or filters != Filters():
        if_none = "No task matches. `recall tasks` lists all the open ones."
    _print(found, form, if_none)
    output.say_all(found.notices)


def _print(items: Sequence[Listed], form: str, if_none: str) -> None:
    if form in ("json", "jsonl"):
        output.write_json([item.to_dict() for item in items], form)
    elif form == "paths":
        print_paths(item.path for item in items)
    elif form == "vimgrep":
        for item in items:
            output.write(printable(f"{item.path}:{item.line}:1:{item.text}"))
    else:
        notes = groupby(items, lambda item: (item.date, item.path))
        output.write("\n\n".join("\n".join(_lines(list(each))) for _, each in notes) or if_none)


def _lines(items: list[Listed]) -> Iterator[str]:
    """Write one note's items under its date, as they could be pasted into an agenda."""
    first = items[0]
    heading = f"{DATE_LABELS.get(first.date_source, '')}{first.date} · {first.title}"
    if not sys.stdout.isatty():
        yield f"## {escape_markdown(heading)}"
        yield from (
            f"- {escape_markdown(_text(item))} {code_span(item.citation)}" for item in items
        )
        return
    yield output.styled(output.wrapped(printable(heading)), "bold")
    for item in items:
        yield f"- {output.wrapped(printable(_text(item)), 2)}"
        citation = output.styled(cite(short_path(item.path), item.line, item.section), "dim")
        yield f"  {output.hyperlink(citation, item.path, item.line)}"


def _text(item: Listed) -> str:
    details = []
    if isinstance(item, Task):
        details = [
            item.owner if item.owner and item.owner not in item.text else None,
            f"due {item.due}" if item.due and item.due not in item.text else None,
        ]
    elif isinstance(item, Decision) and item.status != ACTIVE:
        details = [item.status]
    said = ", ".join(filter(None, details))
    text = f"{item.text} ({said})" if said else item.text
    subject = _subject(item)
    return f"{subject}: {text}" if subject else text


def _subject(item: Listed) -> str:
    """Find what an item is about. "Approved, seven votes to one" says nothing without it."""
    subject = "" if page_of(item.path, item.section) else item.section.rpartition(" > ")[2]
    subject = subject.removeprefix(item.date).lstrip(" :-–—")  # the list's heading has the date
    if isinstance(item, Decision) and item.context:
        subject = shortened(item.context, _LONGEST_SUBJECT).rstrip(".。:：")
    is_repeated = subject in item.text or item.text in subject
    return "" if is_repeated or names_a_list(subject) else subject
