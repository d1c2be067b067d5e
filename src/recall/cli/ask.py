"""recall ask and recall context"""

from typing import Annotated

from recall.cli import output
from recall.cli.batch import each_line
from recall.cli.editor import Open, open_if
from recall.cli.options import (
    Corpus,
    FilterOptions,
    HitFormat,
    NoRefresh,
    ReadOnly,
    ReportFormat,
    Top,
)
from recall.cli.parser import Argument, Option
from recall.cli.render import print_answer, print_excerpts
from recall.cli.search import print_each_result
from recall.results import Answer, Context, Notice, Results


def ask(
    corpus: Corpus,
    filters: FilterOptions,
    question: Annotated[
        list[str], Argument(metavar="QUESTION...", help="Or - to read a question a line.")
    ],
    top: Top = 3,
    open_first: Open = False,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: HitFormat = "markdown",
) -> None:
    """Quote the answer to a question, or say that the notes have none."""
    recall = corpus(keep_warm=True, announces=True)

    def answer(text: str, is_fresh: bool = False) -> Results[Answer]:
        return recall.ask(
            text,
            filters,
            top=top,
            refresh=False if no_refresh or is_fresh else None,
            read_only=read_only,
        )

    if question == ["-"]:
        print_each_result(answer, print_answer, form)
        return
    hits = answer(" ".join(question))
    if form == "markdown":
        print_answer(hits)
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
    tokens: Annotated[
        int, Option(metavar="N", help="The budget, at four characters a token.")
    ] = 1500,
    no_refresh: NoRefresh = False,
    read_only: ReadOnly = False,
    form: ReportFormat = "markdown",
) -> None:
    """Print the passages that an agent needs, cited and dated, within a budget."""
    recall = corpus(keep_warm=True)

    def gather(text: str | None, is_fresh: bool = False) -> Context:
        refresh = False if no_refresh or is_fresh else None
        return recall.context(text, filters, tokens=tokens, refresh=refresh, read_only=read_only)

    def show(_: str, pack: Context | None) -> list[Notice]:
        pack = pack or Context("", [], weak=True)
        if form == "markdown":
            output.write(pack.text)
        else:
            output.write_json(pack.to_dict(), form, on_one_line=question == ["-"])
        return pack.notices

    if question == ["-"]:
        each_line(gather, show)
    else:
        output.say_all(show("", gather(" ".join(question) if question else None)))
