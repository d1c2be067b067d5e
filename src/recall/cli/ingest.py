"""recall ingest"""

import sys
from typing import Annotated

from recall.cli import output
from recall.cli.options import Corpus, ReportFormat, fail_if
from recall.cli.parser import Option
from recall.errors import UsageError
from recall.reporting import counted
from recall.results import IngestReport


def ingest(
    corpus: Corpus,
    no_embed: Annotated[
        bool, Option("--no-embed", help="Keywords only; leave the vectors pending.")
    ] = False,
    rebuild: Annotated[bool, Option("--rebuild", help="Read and embed everything anew.")] = False,
    prune: Annotated[
        bool, Option("--prune", help="Drop the notes of sources that are missing or empty.")
    ] = False,
    watch: Annotated[bool, Option("--watch", help="Keep running, and ingest each change.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print only what went wrong.")] = False,
    query: Annotated[str | None, Option(metavar="Q", help="Then search for this, top 5.")] = None,
    form: ReportFormat = "markdown",
) -> None:
    """Bring the index up to date."""
    recall = corpus(quiet=quiet)
    if watch:
        if query is not None:
            raise UsageError(
                "--watch never ends, so it cannot be followed by --query. Give one of them."
            )
        if rebuild or prune:
            _print(recall.ingest(embed=False, rebuild=rebuild, prune=prune), form, quiet)
        if sys.stderr.isatty() and not quiet:
            output.say(f"Watching {recall.corpus}. Ctrl-C stops.", "dim")
        for report in recall.watch(embed=not no_embed):
            _print(report, "jsonl" if form == "json" else form, quiet)
        return
    report = recall.ingest(embed=not no_embed, rebuild=rebuild, prune=prune)
    hits = None if query is None else recall.search(query, top=5, refresh=False)
    _print(report, form, quiet, {} if hits is None else {"hits": [hit.to_dict() for hit in hits]})
    if hits is not None and form == "markdown":
        from recall.cli.search import print_hits

        print_hits(hits, form)
    fail_if(report.failed)


def _print(
    report: IngestReport, form: str, quiet: bool, more: dict[str, object] | None = None
) -> None:
    for path, message in report.warnings:
        output.say(f"{path}: {message}")
    output.say_all(
        notice
        for notice in report.notices
        if not (quiet and notice.code in ("model_chosen", "no_notes"))
    )
    if form != "markdown":
        output.write_json(report.to_dict() | (more or {}), form)
    elif not quiet and (report.has_news or sys.stdout.isatty()):
        output.write(_summary(report))


def _summary(report: IngestReport) -> str:
    changes = [
        f"{count:,} {what}"
        for what in ("added", "updated", "removed")
        if (count := getattr(report, what))
    ]
    notes = counted(report.added + report.updated + report.unchanged, "note")
    summary = f"{notes}: {', '.join(changes) or 'no changes'}."
    if report.embedded:
        summary += f" {counted(report.embedded, 'passage')} embedded."
    return summary + (
        f" {counted(report.pending, 'passage')} still to embed." if report.pending else ""
    )
