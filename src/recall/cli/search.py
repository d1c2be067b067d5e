"""recall search"""

import sys
from collections.abc import Callable
from typing import Annotated, TypeVar

from recall.cli import output
from recall.cli.batch import each_line
from recall.cli.editor import Open, open_if
from recall.cli.options import (
    Also,
    Corpus,
    FilterOptions,
    HitFormat,
    NoRefresh,
    ReadOnly,
    Top,
    check_also,
)
from recall.cli.parser import Argument, Option
from recall.cli.render import print_excerpts, print_weak_warning
from recall.reporting import counted
from recall.results import Hit, Mode, Notice, Results
from recall.system.escaping import escape_markdown

AnyHit = TypeVar("AnyHit", bound=Hit)


def search(
    corpus: Corpus,
    filters: FilterOptions,
    query: Annotated[
        list[str],
        Argument(
            metavar="QUERY...",
            help='Plain words, "a phrase", -unwanted. Or - to read a query a line.',
        ),
    ],
    also: Also = None,
    top: Top = 10,
    mode: Annotated[
        Mode, Option(help="literal scans the files for a substring and needs no index.")
    ] = "hybrid",
    semantic: Annotated[bool, Option("--semantic", help="The same as --mode hybrid.")] = False,
    no_dedupe: Annotated[
        bool, Option("--no-dedupe", help="Every matching passage, not each note's best.")
    ] = False,
    rerank: Annotated[
        bool | None, Option(help="A second pass with a cross-encoder.", show_default=False)
    ] = None,
    low_score_threshold: Annotated[
        float, Option(metavar="X", help="Below it a hit is weak.")
    ] = 0.3,
    min_score: Annotated[float, Option(metavar="X", help="Drop hits below it.")] = 0,
    explain: Annotated[
        bool, Option("--explain", help="Show what each stage contributed to each hit.")
    ] = False,
    regex: Annotated[
        bool, Option("--regex", help="With --mode literal: a regular expression.")
    ] = False,
    open_first: Open = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """Find the passages that answer a question, with citations."""
    check_also(also, query)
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
            regex=regex,
            also=also or (),
        )

    if query == ["-"]:
        print_each_result(ask, print_search_markdown, form)
    else:
        hits = ask(" ".join(query))
        print_hits(hits, form)
        open_if(open_first, hits)


def print_hits(hits: Results[Hit], form: str) -> None:
    if form == "markdown":
        print_search_markdown(hits)
    else:
        print_excerpts(hits, form)
    output.say_all(hits.notices)


def print_search_markdown(hits: Results[Hit]) -> None:
    print_weak_warning(hits)
    strong = [hit for hit in hits if not hit.weak]
    if not (strong and sys.stdout.isatty()):
        print_excerpts(hits, "markdown")
        return
    # Weak hits would push the others off the screen.
    print_excerpts(strong, "markdown")
    if weak := len(hits) - len(strong):
        more = f"{counted(weak, 'weak hit')} left out; --low-score-threshold 0 shows all."
        output.write(output.styled(f"\n{more}", "dim"))


def print_each_result(
    ask: Callable[[str, bool], Results[AnyHit]],
    print_markdown: Callable[[Results[AnyHit]], None],
    form: str,
) -> None:
    def show(text: str, found: Results[AnyHit] | None) -> list[Notice]:
        hits = Results() if found is None else found
        if form == "markdown":
            output.write(output.styled(f"# {escape_markdown(text[:200])}\n", "bold"))
            print_markdown(hits)
            output.write("")
        elif form == "jsonl":  # nothing else would tell where one query's hits end
            output.write_json([hit.to_dict() | {"query": text} for hit in hits], form)
        else:
            print_excerpts(hits, form, on_one_line=True)
        return hits.notices

    each_line(ask, show)
