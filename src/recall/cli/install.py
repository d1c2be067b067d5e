"""recall install and uninstall"""

import difflib
from typing import Annotated

from recall.agents.install import Change, Installation
from recall.api import Recall
from recall.cli import output
from recall.cli.memory import mention_llm, run_import
from recall.cli.options import Corpus, ReportFormat
from recall.cli.parser import Argument, Option
from recall.cli.render import short_path
from recall.errors import NoCorpusError
from recall.system.escaping import printable

AgentName = Annotated[
    str, Argument(metavar="AGENT", help="claude, codex, gemini, copilot or cursor.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Show the change, and write nothing.")]


def install(
    corpus: Corpus, agent: AgentName, dry_run: DryRun = False, form: ReportFormat = "markdown"
) -> None:
    """Give an agent this memory: the MCP server, the skill and the hooks."""
    try:
        recall = corpus()
    except NoCorpusError:
        # A wrong name or a broken file is told before a config is written.
        preview = Recall.preview_install(agent)
        if dry_run:
            output.say("No corpus is set up, so your own config would be written too.", "dim")
            _print(preview, dry_run, form)
            return
        recall = corpus(starts_memory=True)
    installation = recall.install(agent, dry_run=dry_run)
    _print(installation, dry_run, form)
    if form != "markdown" or dry_run:
        return
    output.write("\nNext:\n" + "\n".join(f"  {step}" for step in installation.remaining))
    if output.is_interactive() and output.agrees(
        "Import your past conversations now?", default=True
    ):
        if folders := recall.transcript_folders(agent):
            run_import(recall, folders, form)
        else:
            output.write("There are none yet.")
    else:
        output.write("  `recall import` brings in your past conversations.")
    if not recall.llm:
        mention_llm(recall)


def uninstall(
    corpus: Corpus, agent: AgentName, dry_run: DryRun = False, form: ReportFormat = "markdown"
) -> None:
    """Take recall out of an agent's settings. The notes stay."""
    _print(Recall.uninstall(agent, dry_run=dry_run), dry_run, form)


def _print(installation: Installation, dry_run: bool, form: str) -> None:
    if form != "markdown":
        changes = [{"path": change.path, "diff": _diff(change)} for change in installation.changes]
        output.write_json(installation._asdict() | {"changes": changes, "dry_run": dry_run}, form)
        return
    for change in installation.changes:
        verb = "Remove" if change.after is None else "Create" if change.before is None else "Change"
        output.write(
            output.styled(
                f"{f'Would {verb.lower()}' if dry_run else f'{verb}d'} {short_path(change.path)}",
                "bold",
            )
        )
        if dry_run and not change.path.endswith("SKILL.md"):
            output.write(printable(_diff(change), keep="\n\t"))
    if not installation.changes:
        output.write("Nothing to change.")


def _diff(change: Change) -> str:
    """Only the changed lines: their neighbours may hold other servers' keys."""
    lines = difflib.unified_diff(
        (change.before or "").splitlines(), (change.after or "").splitlines(), n=0, lineterm=""
    )
    return "\n".join(line for line in list(lines)[2:] if not line.startswith("@@"))
