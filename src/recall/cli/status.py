"""recall status, doctor and stop"""

from dataclasses import asdict

from recall.api import Recall
from recall.cli import output
from recall.cli.options import Corpus, ReportFormat, fail_if
from recall.errors import ConfigError
from recall.index.status import Status
from recall.reporting import counted
from recall.results import Finding
from recall.system.escaping import printable

_MARKS = {"ok": ("ok", "green"), "warning": ("warning", "yellow"), "problem": ("PROBLEM", "red")}


def status(corpus: Corpus, form: ReportFormat = "markdown") -> None:
    """Show what is indexed and what is pending. Changes nothing."""
    found = corpus().status()
    if form != "markdown":
        output.write_json(asdict(found), form)
        return
    for name, value in _status_rows(found):
        output.write(
            f"{output.styled(f'{name:<10}', 'dim')} {output.wrapped(printable(value), 11)}"
        )
    for advice in found.advice:
        output.write("\n" + output.styled(output.wrapped(printable(advice)), "yellow"))


def _status_rows(found: Status) -> list[tuple[str, str]]:
    def shares(counts: dict[str, int]) -> str:
        return (
            f" ({', '.join(f'{count:,} {name}' for name, count in list(counts.items())[:8])})"
            if counts
            else ""
        )

    return [
        ("config", found.config or "none; a folder is the corpus"),
        *(
            ("source", f"{each.path} ({'MISSING, ' * each.missing}{counted(each.notes, 'note')})")
            for each in found.sources
        ),
        ("memory", found.memory or "none; `memory:` in the config names a folder for it"),
        ("notes", f"{found.notes:,}{shares(found.kinds)}"),
        ("passages", f"{found.passages:,}{shares(found.languages)}"),
        ("pending", f"{found.pending:,}"),
        ("model", found.model),
        ("index", f"{found.index} ({found.index_bytes / 1e6:.1f} MB)"),
        (
            "warm",
            ", ".join(f"{each.model} (process {each.pid})" for each in found.warm)
            or "no background process",
        ),
    ]


def doctor(corpus: Corpus, form: ReportFormat = "markdown") -> None:
    """Check the set-up and the index, and say how to mend them."""
    try:
        findings = corpus().doctor()
    except ConfigError as error:
        findings = [
            Finding("config", "problem", str(error), "Mend that, then run `recall doctor` again.")
        ]
    if form != "markdown":
        output.write_json([asdict(finding) for finding in findings], form)
    else:
        for finding in findings:
            mark, style = _MARKS[finding.level]
            message = output.wrapped(printable(finding.message), 20)
            output.write(f"{output.styled(f'{mark:<8}', style)} {finding.check:<10} {message}")
            if finding.remedy:
                output.write(
                    f"{'':<20}{output.styled(output.wrapped(printable(finding.remedy), 20), 'dim')}"
                )
    fail_if(any(finding.level == "problem" for finding in findings))


def stop() -> None:
    """Stop the background processes that keep models loaded."""
    stopped = Recall.stop()
    output.write(
        f"Stopped {counted(stopped, 'background model')}."
        if stopped
        else "No background process is running."
    )
