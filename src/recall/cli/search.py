"""recall search"""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Annotated

from recall.cli import output
from recall.cli.options import Corpus, FilterOptions, ListFormat, NoRefresh, ReadOnly, Top
from recall.cli.parameters import Argument, Option
from recall.cli.printers import print_excerpts, print_verdict
from recall.errors import UsageError
from recall.plumbing.printable import printable
from recall.records import Hit, Mode, Notice, Results


def search(
    corpus: Corpus,
    filters: FilterOptions,
    query: Annotated[
        list[str], Argument(metavar="QUERY...", help='Plain words, "a phrase", -unwanted. Or - to read a query a line.')
    ],
    top: Top = 10,
    mode: Annotated[Mode, Option(help="literal scans the files for a substring and needs no index.")] = "hybrid",
    semantic: Annotated[bool, Option("--semantic", help="The same as --mode hybrid.")] = False,
    no_dedupe: Annotated[bool, Option("--no-dedupe", help="Every matching passage, not each note's best.")] = False,
    rerank: Annotated[bool | None, Option(help="A second pass with a cross-encoder.", show_default=False)] = None,
    low_score_threshold: Annotated[float, Option(metavar="X", help="Below it a hit is weak.")] = 0.3,
    min_score: Annotated[float, Option(metavar="X", help="Drop hits below it.")] = 0,
    explain: Annotated[bool, Option("--explain", help="Show what each stage contributed to each hit.")] = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ListFormat = "markdown",
) -> None:
    """Find the passages that answer a question, with citations."""
    recall = corpus(keep_warm=True)

    def ask(text: str, is_fresh: bool = False) -> Results[Hit]:
        return recall.search(
            text,
            filters,
            top=top,
            mode="hybrid" if semantic else mode,
            dedupe=not no_dedupe,
            rerank=rerank,
            low_score_threshold=low_score_threshold,
            min_score=min_score,
            refresh=False if no_refresh or is_fresh else None,
            read_only=read_only,
            explain=explain,
        )

    if query == ["-"]:
        _answer_each_line(ask, form)
    else:
        print_hits(ask(" ".join(query)), form)


def print_hits(hits: Results[Hit], form: str) -> None:
    if form == "markdown":
        print_verdict(hits)
    print_excerpts(hits, form)
    output.say_all(hits.notices)


def _answer_each_line(ask: Callable[[str, bool], Results[Hit]], form: str) -> None:
    """One result for each line, a blank or refused one included, so that input and output stay in step."""
    said: set[Notice] = set()
    was_refused = False
    is_fresh = False
    for line, is_new_arrival in _lines():
        text = line.strip().lstrip("\ufeff")
        is_fresh &= not is_new_arrival
        hits: Results[Hit] = Results()
        try:
            if text:
                hits, is_fresh = ask(text, is_fresh), True
        except UsageError as error:
            hits.notices.append(Notice("refused", f"recall: {error}"))
            was_refused = True
        if form == "markdown":
            output.write(output.styled(f"# {printable(text[:200])}\n", "bold"))
            print_verdict(hits)
        if form == "jsonl":  # nothing else would tell where one query's hits end
            output.write_json([hit.to_dict() | {"query": text} for hit in hits], form)
        else:
            print_excerpts(hits, form, on_one_line=True)
        if form == "markdown":
            output.write("")
        output.say_all(notice for notice in hits.notices if notice not in said)
        said.update(hits.notices)
    if was_refused:
        raise SystemExit(2)


def _lines() -> Iterator[tuple[str, bool]]:
    """Each line of stdin, and whether it arrived after the one before. Lines that came together share a refresh."""
    rest = b""
    while arrived := os.read(sys.stdin.fileno(), 1 << 20):
        *lines, rest = (rest + arrived).split(b"\n")
        yield from ((line.decode(errors="replace"), not number) for number, line in enumerate(lines))
    if rest:
        yield rest.decode(errors="replace"), True
