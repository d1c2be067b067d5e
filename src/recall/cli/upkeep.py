"""recall init, status, doctor and stop"""

import os
import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from recall.api import Recall
from recall.cli import output
from recall.cli.options import Corpus, ReportFormat, fail_if
from recall.cli.parameters import Argument, Option
from recall.errors import ConfigError
from recall.plumbing.printable import printable
from recall.reporting import counted
from recall.views import Finding, Status

_MARKS = {"ok": ("ok", "green"), "warning": ("warning", "yellow"), "problem": ("PROBLEM", "red")}


def init(
    folders: Annotated[list[Path] | None, Argument(metavar="[DIR]...", help="Folders of notes; else this one.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Write it here, not to your own config.")] = None,
) -> None:
    """Write a corpus.yaml for some folders of notes."""
    file = Recall.init(folders or [Path.cwd()], config)
    named = f" --config {shlex.quote(str(file))}"
    # cron reads % as a line break, and sets none of the variables that may have placed the index.
    variables = [
        f"{name}={shlex.quote(os.environ[name])}"
        for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "HF_HOME")
        if os.environ.get(name)
    ]
    cron = " ".join([*variables, f"{_own_command()} ingest --quiet{named}"]).replace("%", r"\%")
    flag = named if config else ""
    text = f"""\
Wrote {file}

Next:
  recall ingest{flag}
  recall search "what did we decide about ..."{flag}

To keep the index fresh, add this line with `crontab -e`:
*/15 * * * * {cron}"""
    output.write(printable(text, keep="\n"))


def _own_command() -> str:
    program = os.environ.get("RECALL_BINARY") or os.path.abspath(sys.argv[0])
    return f"{shlex.quote(sys.executable)} -m recall" if program.endswith(".py") else shlex.quote(program)


def status(corpus: Corpus, form: ReportFormat = "markdown") -> None:
    """Show what is indexed and what is pending. Changes nothing."""
    found = corpus().status()
    if form != "markdown":
        output.write_json(asdict(found), form)
        return
    for name, value in _status_rows(found):
        output.write(f"{output.styled(f'{name:<10}', 'dim')} {printable(value)}")
    for advice in found.advice:
        output.write("\n" + output.styled(printable(advice), "yellow"))


def _status_rows(found: Status) -> list[tuple[str, str]]:
    def shares(counts: dict[str, int]) -> str:
        return f" ({', '.join(f'{count:,} {name}' for name, count in list(counts.items())[:8])})" if counts else ""

    return [
        ("config", found.config or "none; a folder is the corpus"),
        *(
            ("source", f"{each.path} ({'MISSING, ' * each.missing}{counted(each.notes, 'note')})")
            for each in found.sources
        ),
        ("notes", f"{found.notes:,}{shares(found.kinds)}"),
        ("passages", f"{found.passages:,}{shares(found.languages)}"),
        ("pending", f"{found.pending:,}"),
        ("model", found.model),
        ("index", f"{found.index} ({found.index_bytes / 1e6:.1f} MB)"),
        ("warm", ", ".join(f"{each.model} (process {each.pid})" for each in found.warm) or "no background process"),
    ]


def doctor(corpus: Corpus, form: ReportFormat = "markdown") -> None:
    """Check the set-up and the index, and say how to mend them."""
    try:
        findings = corpus().doctor()
    except ConfigError as error:
        findings = [Finding("config", "problem", str(error), "Mend that, then run `recall doctor` again.")]
    if form != "markdown":
        output.write_json([asdict(finding) for finding in findings], form)
    else:
        for finding in findings:
            mark, style = _MARKS[finding.level]
            output.write(f"{output.styled(f'{mark:<8}', style)} {finding.check:<10} {printable(finding.message)}")
            if finding.remedy:
                output.write(f"{'':<20}{output.styled(finding.remedy, 'dim')}")
    fail_if(any(finding.level == "problem" for finding in findings))


def stop() -> None:
    """Stop the background processes that keep models loaded."""
    stopped = Recall.stop()
    output.write(f"Stopped {counted(stopped, 'background model')}." if stopped else "No background process is running.")
