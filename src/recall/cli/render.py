"""Prints hits and excerpts as markdown, JSON, paths or terminal text."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from recall.cli.output import hyperlink, styled, wrapped, write, write_json
from recall.parsing.inline import readable
from recall.results import DATE_LABELS, Context, Excerpt, Hit, Results, cite
from recall.system.escaping import block_quote, code_span, escape_markdown, printable
from recall.text.sentences import WRAPPED_FROM

_WIDEST = 110
_INDENT = "    "

_LABEL_WIDTH = 14


def print_excerpts(excerpts: Sequence[Excerpt], form: str, on_one_line: bool = False) -> None:
    if form in ("json", "jsonl"):
        write_json([excerpt.to_dict() for excerpt in excerpts], form, on_one_line)
    elif form == "paths":
        print_paths(excerpt.path for excerpt in excerpts)
    elif form == "vimgrep":
        for excerpt in excerpts:
            write(_as_vimgrep(excerpt))
    elif excerpts:
        render = _for_terminal if sys.stdout.isatty() else _as_markdown
        write(
            "\n\n".join(
                "\n".join(render(number, excerpt)) for number, excerpt in enumerate(excerpts, 1)
            )
        )


def print_paths(paths: Iterable[str]) -> None:
    # In a pipe, a name that is not UTF-8 keeps its bytes, so that the next program can open it.
    kept = "" if sys.stdout.isatty() else "".join(map(chr, range(0xDCA0, 0xDD00)))
    for path in dict.fromkeys(paths):
        write(printable(path, keep=kept))


def print_counts(counts: Sequence[tuple[str, int]], if_none: str) -> None:
    width = max((len(f"{count:,}") for _, count in counts), default=0)
    if sys.stdout.isatty():
        lines = [
            f"{styled(f'{count:>{width},}', 'dim')}  {wrapped(printable(name), width + 2)}"
            for name, count in counts
        ]
    else:
        lines = [f"- {escape_markdown(name)} ({count})" for name, count in counts]
    write("\n".join(lines) or if_none)


def print_briefing(briefing: Context) -> None:
    """Print an agent's briefing for a person: wrapped, with short paths and without markup."""
    text = briefing.text
    for quote in briefing.passages:
        short = cite(short_path(quote.path), quote.line, quote.section)
        text = text.replace(code_span(quote.citation), code_span(short))
    for line in text.split("\n"):
        if line.startswith("## "):
            write(styled(line, "bold"))
        elif line.startswith("- "):
            write(f"- {wrapped(printable(readable(line[2:])[0]), 2)}")
        else:
            write(wrapped(printable(line)))


def print_weak_warning(hits: Results[Any]) -> None:
    """A weak or empty result says so above the hits."""
    if hits and not hits[0].weak:
        return
    is_unread = any(notice.code == "unread_language" for notice in hits.notices)
    cause = (
        "the index's model cannot read this language"
        if is_unread
        else "this may not be in your notes"
    )
    write(
        styled(f"No strong match: {cause}. The nearest are:\n" if hits else "No matches.", "yellow")
    )


def short_path(path: str) -> str:
    """For a terminal: relative to the working directory or to ~, forms that `recall show` opens
    too.
    """
    try:
        here = os.getcwd().rstrip("/") + "/"
    except OSError:
        here = "/"
    home = os.path.expanduser("~").rstrip("/") + "/"
    if here not in ("/", home) and path.startswith(here):
        return printable(path.removeprefix(here))
    return printable(
        "~/" + path.removeprefix(home) if home != "/" and path.startswith(home) else path
    )


def shown_date(excerpt: Excerpt, with_time: bool = False) -> str:
    if excerpt.date_end:
        return f"{excerpt.date} to {excerpt.date_end}"
    time = f" {excerpt.time[:5]}" if with_time and excerpt.time else ""
    return DATE_LABELS.get(excerpt.date_source, "") + excerpt.date + time


def _details(excerpt: Excerpt, with_time: bool) -> list[str]:
    details = [
        shown_date(excerpt, with_time),
        "" if excerpt.page else excerpt.section,
        f"{excerpt.kind} in {excerpt.scope}" if excerpt.scope else excerpt.kind,
        f"said in {said_in}" if (said_in := excerpt.frontmatter.get("said_in")) else "",
        excerpt.status[:40] if excerpt.status != "active" else "",
        excerpt.decay_state if excerpt.decay_state != "alive" else "",
    ]
    return [printable(detail) for detail in details if detail]


def _succession(excerpt: Excerpt) -> list[tuple[str, str]]:
    replaced_by = [("superseded by", excerpt.superseded_by)] if excerpt.superseded_by else []
    amended_by = [("amended by", path) for path in excerpt.amended_by]
    more = [("replaces", f"{excerpt.replaces_more:,} more")] if excerpt.replaces_more else []
    return [*(("replaces", path) for path in excerpt.replaces), *more, *replaced_by, *amended_by]


def _explanation(excerpt: Excerpt, width: int = _WIDEST) -> list[str]:
    if not isinstance(excerpt, Hit) or not excerpt.explain:
        return []

    return explanation_lines(excerpt.explain, width)


def _as_markdown(number: int, excerpt: Excerpt) -> Iterator[str]:
    score = (
        f" (score {excerpt.score:.2f}{', weak' if excerpt.weak else ''})"
        if isinstance(excerpt, Hit)
        else ""
    )
    yield f"## {number}. {escape_markdown(excerpt.title)}{score}"
    if excerpt.snippet:
        yield block_quote(excerpt.snippet)
    yield ""
    yield " · ".join(
        [
            code_span(excerpt.citation),
            escape_markdown(" · ".join(_details(excerpt, with_time=not score))),
        ]
    )
    yield from (f"{relation} {code_span(path)}" for relation, path in _succession(excerpt))
    if explained := _explanation(excerpt):
        yield from ("", *(_INDENT + line for line in explained))


def _as_vimgrep(excerpt: Excerpt) -> str:
    line, column, text = first_match(excerpt)
    return f"{printable(excerpt.path)}:{line}:{column}:{printable(text or excerpt.title)}"


def first_match(excerpt: Excerpt) -> tuple[int, int, str]:
    """The line, the column in bytes, as Vim counts, and that line's text.

    A snippet may start in mid-line.
    """
    place = excerpt.highlights[0][0] if excerpt.highlights else 0
    start = excerpt.snippet.rfind("\n", 0, place) + 1
    text = excerpt.snippet[start:].partition("\n")[0]
    column = len(excerpt.snippet[start:place].encode()) + (1 if start else excerpt.column)
    return excerpt.line + excerpt.snippet.count("\n", 0, start), column, " ".join(text.split())


def _for_terminal(number: int, excerpt: Excerpt) -> Iterator[str]:
    import shutil

    width = max(min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT) - 1, 20)
    score = ""
    if isinstance(excerpt, Hit):
        score = (
            styled(f"{excerpt.score:.2f} weak", "dim")
            if excerpt.weak
            else styled(f"{excerpt.score:.2f}", "green")
        )
    title = wrapped(printable(excerpt.title), len(_INDENT), reserved=11)
    yield f"{styled(f'{number:>2}.', 'dim')} {styled(title, 'bold')}  {score}".rstrip()
    words, highlights = readable(excerpt.snippet, excerpt.highlights)
    shown = replace(excerpt, snippet=words, highlights=highlights)
    yield from (_INDENT + line for line in snippet_lines(shown, width))
    citation, details = (
        cite(short_path(excerpt.path), excerpt.line, excerpt.section),
        " · ".join(_details(excerpt, with_time=not score)),
    )
    separator = " · " if display_width(citation + details) + 3 <= width else f"\n{_INDENT}"
    yield (
        _INDENT
        + hyperlink(styled(citation, "cyan"), excerpt.path)
        + styled(separator + wrapped(details, len(_INDENT)), "dim")
    )
    yield from (
        _INDENT + styled(f"{relation} {short_path(path)}", "yellow")
        for relation, path in _succession(excerpt)
    )
    yield from (_INDENT + styled(line, "dim") for line in _explanation(excerpt, width))


def display_width(text: str) -> int:
    return (
        len(text)
        if text.isascii()
        else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
    )


def snippet_lines(excerpt: Excerpt, width: int) -> Iterator[str]:
    """The snippet in lines that fit, with its matches highlighted.

    Prose that was wrapped in the note is reflowed.
    """
    line, used, previous_end, nesting = "", 0, 0, 0
    text = excerpt.snippet
    margin = min(
        (len(indent.expandtabs(2)) for indent in re.findall(r"\n([ \t]*)\S", text)), default=0
    )
    # Such a line may break after any character.
    unspaced = "" if text.isascii() else "\u2e80-\uffef"
    for word in re.finditer(rf"[^\s{unspaced}]{{1,{width}}}|\S", text):
        gap = text[previous_end : word.start()]
        was_wrapped = (
            gap.count("\n") == 1 and previous_end - text.rfind("\n", 0, previous_end) > WRAPPED_FROM
        )
        starts_block = "\n" in gap and not (
            was_wrapped and word[0][0].isalpha() and not word[0].endswith(":")
        )
        if used and (starts_block or used + bool(gap) + display_width(word[0]) > width):
            yield line
            line, used = "", 0
        if starts_block:
            nesting = min(len(gap.rpartition("\n")[2].expandtabs(2)) - margin, 8)
        space = " " if gap and used else "" if used else " " * nesting
        line += space + _highlighted(excerpt, *word.span())
        used += len(space) + display_width(word[0])
        previous_end = word.end()
    if line:
        yield line


def _highlighted(excerpt: Excerpt, start: int, end: int) -> str:
    shown = ""
    for first, last in excerpt.highlights:
        first, last = max(first, start), min(last, end)
        if first < last:
            shown += printable(excerpt.snippet[start:first]) + styled(
                printable(excerpt.snippet[first:last]), "match"
            )
            start = last
    return shown + printable(excerpt.snippet[start:end])


def explanation_lines(explained: Mapping[str, Any], width: int) -> list[str]:
    import textwrap

    lines = []
    for label, text in _explanation_rows(explained):
        row = f"{label:<{_LABEL_WIDTH}}{printable(text)}"
        lines += textwrap.wrap(row, width, subsequent_indent=" " * _LABEL_WIDTH)
    return lines


def _explanation_rows(explained: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    if terms := explained.get("terms"):
        yield "terms", ", ".join(f"{term['word']} {term['weight']:.2f}" for term in terms)
    if signals := explained.get("signals"):
        yield "signals", _listed(signals)
    for retriever, figures in explained.get("routes", {}).items():
        yield retriever, _listed(figures)
    for step in explained.get("stages", ()):
        yield (
            step["stage"],
            _listed({name: value for name, value in step.items() if name != "stage"}),
        )
    if passages := explained.get("passages"):
        yield (
            "passages",
            ", ".join(f"line {each['line']}: {each['probability']:.2f}" for each in passages),
        )
    if window := explained.get("window"):
        yield "window", _listed(window)


def _listed(values: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:g}" for name, value in values.items() if value is not None
    )
