"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal

from recall.api import Recall
from recall.cli import output
from recall.cli.parser import Group, Option
from recall.cli.progress import for_stderr
from recall.errors import NoCorpusError, UsageError
from recall.results import Filters

ConfigFile = Annotated[
    Path | None, Option("--config", metavar="FILE", help="The corpus.yaml to use.")
]
ListFormat = Annotated[
    Literal["markdown", "json", "jsonl", "paths"], Option("--format", help="How to print.")
]
HitFormat = Annotated[
    Literal["markdown", "json", "jsonl", "paths", "vimgrep"],
    Option("--format", help="How to print."),
]
ReportFormat = Annotated[
    Literal["markdown", "json", "jsonl"], Option("--format", help="How to print.")
]


Yes = Annotated[bool, Option("--yes", help="Do not ask first.")]
Top = Annotated[int, Option("--top", "--limit", "-n", metavar="N", help="How many results.")]
Also = Annotated[
    list[str] | None,
    Option(metavar="TEXT", help="Another wording of the question; may be repeated."),
]
NoRefresh = Annotated[bool, Option("--no-refresh", help="Do not look for changed notes first.")]
ReadOnly = Annotated[
    bool, Option("--read-only", help="No refresh and no record of recalls: nothing stored changes.")
]


CorpusName = Annotated[
    str | None, Option("--corpus", metavar="NAME", help="NAME.yaml, beside your own config.")
]


def open_corpus(
    config: ConfigFile = None,
    corpus_name: CorpusName = None,
    folders: Annotated[
        list[Path] | None,
        Option("--dir", metavar="DIR", help="A folder as the corpus; may be repeated."),
    ] = None,
    db: Annotated[
        Path | None, Option("--db", metavar="FILE", help="The index file to use.")
    ] = None,
) -> Callable[..., Recall]:
    def opened(
        quiet: bool = False, announces: bool = False, starts_memory: bool = False, **how: bool
    ) -> Recall:
        progress = None if quiet else for_stderr(announces)
        try:
            recall = Recall(
                config, dir=folders, corpus=corpus_name, db=db, progress=progress, **how
            )
        except NoCorpusError:
            if not starts_memory:
                raise
            output.say(
                f"No corpus was set up, so {Recall.init([])} was written, with only the memory folder.",
                "dim",
            )
            return opened(quiet, announces, **how)
        output.mask_credentials(recall.masks_credentials)
        return recall

    return opened


def read_filters(
    scope: Annotated[
        list[str] | None, Option(metavar="X", help="A kind, a project, a scope hash, or all.")
    ] = None,
    kind: Annotated[
        list[str] | None, Option("--kind", "--type", metavar="X", help="Only this kind of note.")
    ] = None,
    tag: Annotated[list[str] | None, Option(metavar="X", help="Only notes with this tag.")] = None,
    project: Annotated[
        list[str] | None, Option(metavar="X", help="Only this project's notes.")
    ] = None,
    path: Annotated[
        list[str] | None, Option(metavar="PREFIX_OR_GLOB", help="Inside a source, or absolute.")
    ] = None,
    where: Annotated[
        list[str] | None, Option(metavar="KEY=VALUE", help="A frontmatter value.")
    ] = None,
    not_path: Annotated[
        list[str] | None, Option(metavar="PREFIX_OR_GLOB", help="Leave these out.")
    ] = None,
    not_tag: Annotated[
        list[str] | None, Option(metavar="X", help="Leave out notes with this tag.")
    ] = None,
    not_kind: Annotated[
        list[str] | None, Option(metavar="X", help="Leave out this kind of note.")
    ] = None,
    since: Annotated[
        str | None,
        Option(metavar="DATE", help="From this day: 2026-03-04, 2026-03, 7d, yesterday."),
    ] = None,
    until: Annotated[
        str | None, Option(metavar="DATE", help="Up to and including this day.")
    ] = None,
    include_superseded: Annotated[
        bool, Option("--include-superseded", help="Also replaced notes.")
    ] = False,
    include_forgotten: Annotated[
        bool, Option("--include-forgotten", help="Also notes that have faded.")
    ] = False,
) -> Filters:
    return Filters(
        scope=scope or (),
        kind=kind or (),
        tag=tag or (),
        project=project or (),
        path=path or (),
        where=where or (),
        not_path=not_path or (),
        not_tag=not_tag or (),
        not_kind=not_kind or (),
        since=since,
        until=until,
        include_superseded=include_superseded,
        include_forgotten=include_forgotten,
    )


Corpus = Annotated[Callable[..., Recall], Group(open_corpus)]
FilterOptions = Annotated[Filters, Group(read_filters)]


def check_also(also: list[str] | None, question: list[str] | None) -> None:
    if also and question == ["-"]:
        raise UsageError("--also rewords one question, and - reads many. Give one of them.")


def fail_if(has_failed: bool) -> None:
    if has_failed:
        raise SystemExit(1)
