"""recall distill"""

from typing import Annotated

from recall import limits
from recall.cli import output
from recall.cli.options import Corpus, ReportFormat, Yes, fail_if
from recall.cli.parser import Option
from recall.memory.distill import DistillReport
from recall.reporting import counted
from recall.system.escaping import printable


def distill(
    corpus: Corpus,
    project: Annotated[
        list[str] | None, Option(metavar="X", help="Only this project's sessions.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="DATE", help="Only sessions from then on, as in 30d.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Count the sessions and tokens, and call nothing.")
    ] = False,
    max_tokens: Annotated[
        int, Option(metavar="N", help="Stop before using more than this.")
    ] = limits.DISTILL_TOKENS,
    yes: Yes = False,
    form: ReportFormat = "markdown",
) -> None:
    """Have your language model read new sessions, and keep what a later one should know."""
    recall = corpus(starts_memory=True)

    def run(*, dry_run: bool) -> DistillReport:
        projects = project or ()
        return recall.distill(project=projects, since=since, max_tokens=max_tokens, dry_run=dry_run)

    destination = recall.llm.destination if recall.llm else "your language model"
    asks_first = recall.llm and output.is_interactive() and not (yes or dry_run)
    if asks_first and (plan := run(dry_run=True)).sessions:
        for line in _plan(plan, destination):
            output.say(line, "plain")
        if not output.agrees("Go ahead?", default=False):
            output.say("Nothing was sent.")
            return
    report = run(dry_run=dry_run)
    for path, message in report.warnings:
        output.say(f"{path}: {message}")
    if form != "markdown":
        output.write_json(report.to_dict(), form)
    elif not (report.sessions or report.remaining):
        output.write("No session is new. `recall import` brings them in.")
    else:
        output.write("\n".join(_plan(report, destination) if dry_run else _outcome(report)))
    if report.failure:
        output.say(f"{report.failure} The next run tries what is left.")
    fail_if(bool(report.failure))


def _plan(report: DistillReport, destination: str) -> list[str]:
    sessions = counted(report.sessions, "session")
    lines = [f"About {report.tokens:,} tokens from {sessions} would go to {destination}:"]
    lines += [
        f"  {count:>5,}  {name or '(no project)'}" for name, count in report.projects.most_common()
    ]
    if report.remaining:
        lines.append(f"{report.remaining:,} more would wait for another run, or --max-tokens.")
    return list(map(printable, lines))


def _outcome(report: DistillReport) -> list[str]:
    counts = [
        f"{count:,} {what}"
        for what in ("added", "repeated", "replaced", "rejected")
        if (count := getattr(report, what))
    ]
    lines = [
        f"Read {counted(report.sessions, 'session')} for {report.tokens:,} tokens. "
        f"Items: {', '.join(counts) or 'none'}."
    ]
    if report.added or report.replaced:
        lines.append("`recall context --project NAME` shows the briefing.")
    if report.remaining and not report.failure:
        lines.append(f"{report.remaining:,} to go. Run it again, or raise --max-tokens.")
    return lines
