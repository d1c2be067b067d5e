"""Prints what `ask` found: a reply with its quotations, a quoted answer, or the nearest notes."""

import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from recall.cli.output import hyperlink, styled, write
from recall.cli.render import (
    print_excerpts,
    print_weak_warning,
    short_path,
    shown_date,
    snippet_lines,
)
from recall.parsing.inline import readable
from recall.results import Answer, Results, cite
from recall.system.escaping import (
    block_quote,
    code_span,
    escape_markdown,
    plain_markdown,
    printable,
)

_WIDEST = 110
_INDENT = "    "
_SOFT_BREAK = r"\n[ \t]*+(?![-*+|#>\n]|\d+[.)])"  # inside a paragraph, not before an item or a row


def print_answer(hits: Results[Answer]) -> None:
    best = hits[0] if hits else None
    if best and best.reply:
        lines = _reply_for_terminal(hits) if sys.stdout.isatty() else _reply_as_markdown(hits)
        write("\n".join(lines))
    else:
        _print_lead(hits)
        is_answered = bool(best and best.answers)
        print_excerpts([hit for hit in hits if not (is_answered and hit.weak)], "markdown")
    if best and best.explain and "llm" in best.explain:
        write("")
        for label, text in _explanation_rows(best.explain["llm"]):
            write(styled(f"{_INDENT}{label:<10}{printable(text)}", "dim"))


def _print_lead(hits: Results[Answer]) -> None:
    if not hits:
        write(styled("No answer found.", "yellow"))
        return
    best = hits[0]
    if best.answers is None and best.weak:
        print_weak_warning(hits)
    elif best.answers is None:
        write(styled("Not sure of the answer. The likeliest passage is first:\n", "yellow"))
    elif not best.answer:
        write(styled("No answer found. The nearest notes are:\n", "yellow"))
    elif sys.stdout.isatty():
        for line in _lines(best, " ".join(readable(best.answer)[0].split())):
            write(styled(line, "match"))
        write(_link(best) + styled(f" · {shown_date(best)}\n", "dim"))
    else:
        citation = code_span(cite(best.path, best.answer_line, best.section))
        write(f"{block_quote(best.answer)}\n\n{citation} · {shown_date(best)}\n")


def _reply_as_markdown(hits: Results[Answer]) -> Iterator[str]:
    yield plain_markdown(hits[0].reply or "")
    for number, hit in enumerate(hits, 1):
        yield ""
        yield block_quote(f"[{number}] {hit.snippet}")
        yield ""
        yield f"{code_span(hit.citation)} · {shown_date(hit)} · {escape_markdown(hit.title)}"


def _reply_for_terminal(hits: Results[Answer]) -> Iterator[str]:
    for line in _lines(hits[0], hits[0].reply or ""):
        yield styled(line, "bold")
    for number, hit in enumerate(hits, 1):
        yield ""
        margin = styled(f"[{number}]".ljust(len(_INDENT)), "dim")
        for line in _lines(hit, re.sub(_SOFT_BREAK, " ", readable(hit.snippet)[0])):
            yield margin + line
            margin = _INDENT
        yield _INDENT + _link(hit) + styled(f" · {shown_date(hit)}", "dim")


def _lines(hit: Answer, text: str) -> Iterator[str]:
    """Wrap a text as a snippet is wrapped, which also suits Chinese and Japanese."""
    width = max(min(shutil.get_terminal_size().columns, _WIDEST) - len(_INDENT) - 1, 20)
    return snippet_lines(replace(hit, snippet=text, highlights=[]), width)


def _link(hit: Answer) -> str:
    citation = styled(cite(short_path(hit.path), hit.answer_line, hit.section), "cyan")
    return hyperlink(citation, hit.path, hit.answer_line)


def _explanation_rows(explained: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for wording in explained.get("wordings", ()):
        yield "wording", wording
    for bound in ("since", "until"):
        if bound in explained:
            yield bound, explained[bound]
    yield "sent to", explained["sent_to"]
    yield "sent", "the question, today's date and the notes' languages"
    for citation in explained["sent"]:
        yield "sent", short_path(citation)
    for number, call in enumerate(explained["calls"], 1):
        about = "about " if call["is_estimate"] else ""
        tokens = f"{about}{call['prompt_tokens']:,} tokens in, {call['reply_tokens']:,} out"
        yield f"call {number}", f"{tokens}, {call['seconds']} s"
