"""recall ask and recall context"""

import sys
from typing import Annotated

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
    ReportFormat,
    Top,
    check_also,
)
from recall.cli.parser import Argument, Option
from recall.cli.render import print_briefing, print_excerpts
from recall.cli.render_answer import print_answer
from recall.cli.search import print_each_result
from recall.results import Answer, Context, Notice, Results


def ask(
    corpus: Corpus,
    filters: FilterOptions,
    question: Annotated[
        list[str], Argument(metavar="QUESTION...", help="Or - to read a question a line.")
    ],
    also: Also = None,
    top: Top = 3,
    no_llm: Annotated[bool, Option("--no-llm", help="Do not call the language model.")] = False,
    explain: Annotated[
        bool, Option("--explain", help="Show the wordings, what was sent where, and the tokens.")
    ] = False,
    open_first: Open = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """Answer a question with quotations from the notes, or say that they have no answer."""
    check_also(also, question)
    recall = corpus(keep_warm=True, announces=True)

    def answer(text: str, is_fresh: bool = False) -> Results[Answer]:
        return recall.ask(
            text,
            filters,
            top=top,
            also=also or (),
            llm=not no_llm,
            explain=explain,
            refresh=False if no_refresh or is_fresh else None,
            read_only=read_only,
        )

    if question == ["-"]:
        print_each_result(answer, print_answer, form)
        return
    hits = answer(" ".join(question))
    if form == "markdown":
        print_answer(hits)
    else:
        print_excerpts(hits, form)
    output.say_all(hits.notices)
    open_if(open_first, hits)


def context(
    corpus: Corpus,
    filters: FilterOptions,
    question: Annotated[
        list[str] | None,
        Argument(
            metavar="[QUESTION]...",
            help="Or - to read a question a line. With none, a project's briefing.",
        ),
    ] = None,
    also: Also = None,
    tokens: Annotated[
        int, Option(metavar="N", help="The budget, at four characters a token.")
    ] = 1500,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ReportFormat = "markdown",
) -> None:
    """Print the passages that an agent needs, cited and dated, within a budget."""
    check_also(also, question)
    recall = corpus(keep_warm=True)

    def gather(text: str | None, is_fresh: bool = False) -> Context:
        refresh = False if no_refresh or is_fresh else None
        return recall.context(
            text, filters, tokens=tokens, also=also or (), refresh=refresh, read_only=read_only
        )

    def show(_: str, pack: Context | None) -> list[Notice]:
        pack = pack or Context("", [], weak=True)
        if form == "markdown" and not question and sys.stdout.isatty():
            print_briefing(pack)
        elif form == "markdown":
            output.write(pack.text)
        else:
            output.write_json(pack.to_dict(), form, on_one_line=question == ["-"])
        return pack.notices

    if question == ["-"]:
        each_line(gather, show)
    else:
        output.say_all(show("", gather(" ".join(question) if question else None)))
