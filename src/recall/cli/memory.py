"""recall import, remember and forget"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from recall import limits
from recall.api import Recall
from recall.cli import output
from recall.cli.options import Corpus, ReportFormat, Yes
from recall.cli.parser import Argument, Option
from recall.cli.render import short_path
from recall.errors import UsageError
from recall.reporting import counted
from recall.system.encoding import decode
from recall.system.files import data_home, write_private_file


def import_conversations(
    corpus: Corpus,
    paths: Annotated[
        list[Path] | None,
        Argument(metavar="[PATH]...", help="Files or folders; else the agents' own folders."),
    ] = None,
    form: ReportFormat = "markdown",
) -> None:
    """Turn conversations into notes.

    It reads Claude Code, Codex, Gemini CLI, Copilot, Cursor and SpecStory, and the exports of
    ChatGPT and Claude.ai.
    """
    run_import(corpus(starts_memory=True), [Path(path) for path in paths or ()], form)


def run_import(recall: Recall, paths: list[Path], form: str) -> None:
    report = recall.import_conversations(paths)
    for path, message in report.warnings:
        output.say(f"{path}: {message}")
    if form != "markdown":
        output.write_json(report.to_dict(), form)
        return
    counts = {what: getattr(report, what) for what in ("added", "updated", "unchanged", "skipped")}
    if not any(counts.values()):
        output.write(
            "No conversations were found."
            + ("" if paths else " To import an export, give its path.")
        )
        return
    listed = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    output.write(f"{counted(sum(counts.values()), 'conversation')}: {listed}.")
    if report.added:
        output.write(
            f"The notes are in {short_path(str(recall.memory))}. `recall ingest` makes them searchable by meaning."
        )
        mention_llm(recall)


def mention_llm(recall: Recall) -> None:
    """Say how sessions come to teach something. Of a language model, it speaks only once."""
    if recall.llm:
        output.write("`recall distill` keeps what they teach, for the next session's briefing.")
        return
    said = data_home() / ".mentioned-llm"
    if not said.exists():
        output.write(
            "With a language model (`recall llm`), `recall distill` keeps what sessions teach."
        )
        with suppress(OSError):
            write_private_file(said, b"")


def remember(
    corpus: Corpus,
    text: Annotated[list[str], Argument(metavar="TEXT...", help="Or - to read it from stdin.")],
    kind: Annotated[
        str, Option(metavar="X", help="Such as fact, decision, preference or warning.")
    ] = "fact",
    title: Annotated[str | None, Option(metavar="X", help="Else the text's first words.")] = None,
    project: Annotated[
        str | None, Option(metavar="X", help="The project that it holds for; else all.")
    ] = None,
    tag: Annotated[list[str] | None, Option(metavar="X", help="A tag; may be repeated.")] = None,
    supersedes: Annotated[
        list[str] | None, Option(metavar="REF", help="A note that this one replaces.")
    ] = None,
    form: ReportFormat = "markdown",
) -> None:
    """Write one new note in the memory folder."""
    words = (
        decode(sys.stdin.buffer.read(4 * limits.REMEMBERED_CHARS + 4))
        if text == ["-"]
        else " ".join(text)
    )
    recall = corpus(keep_warm=True, starts_memory=True)
    note = recall.remember(
        words, kind=kind, title=title, project=project, tags=tag or (), supersedes=supersedes or ()
    )
    if form != "markdown":
        output.write_json(note._asdict(), form)
        return
    output.write(
        f"{'Wrote' if note.created else 'Already in'} {output.styled(short_path(note.path), 'cyan')}"
    )
    if note.similar:
        output.write("Similar notes; if this replaces one, say it again with --supersedes:")
        output.write("\n".join(f"  {short_path(path)}" for path in note.similar))


def forget(
    corpus: Corpus,
    ref: Annotated[
        str | None, Argument(metavar="[REF]", help="A path, a citation or a slug.")
    ] = None,
    project: Annotated[
        str | None, Option(metavar="NAME", help="Forget all that recall wrote for this project.")
    ] = None,
    yes: Yes = False,
    form: ReportFormat = "markdown",
) -> None:
    """Remove a note that recall wrote, and every trace of it in the index."""
    if (ref is None) == (project is None):
        raise UsageError("Name either one note or, with --project, a project.")
    recall = corpus(starts_memory=True)
    if project is None:
        paths = recall.forget(ref or "")
    else:
        notes = counted(len(recall.forget_project(project, dry_run=True)), "note")
        if not (yes or output.is_interactive()):
            raise UsageError(f"That would remove {notes} for good. Add --yes to do it.")
        if not (yes or output.agrees(f"Remove {notes} of {project} for good?", default=False)):
            output.say("Nothing was removed.")
            return
        paths = recall.forget_project(project)
    if form == "markdown":
        output.write("\n".join(f"Forgot {short_path(path)}" for path in paths))
    else:
        output.write_json({"path": paths[0], "removed": paths}, form)
    output.say_all(paths.notices)
