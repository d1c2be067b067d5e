"""recall init, trust and llm"""

import shlex
import sys
from pathlib import Path
from typing import Annotated

from recall.api import Recall
from recall.cli import output
from recall.cli.options import Corpus, CorpusName, ReportFormat
from recall.cli.parser import Argument, Option
from recall.cli.render import short_path
from recall.config.llm import NAMES, LanguageModel
from recall.errors import NoCorpusError
from recall.formats.documents import describe_unread
from recall.system.escaping import printable
from recall.system.processes import location_variables, recall_command

_ON_A_MAC = """
cron cannot read Documents, Desktop or iCloud Drive until you give /usr/sbin/cron Full Disk Access.
The manual's config page has a launchd job to use instead."""


def init(
    folders: Annotated[
        list[Path] | None, Argument(metavar="[DIR]...", help="Folders of notes; else this one.")
    ] = None,
    add: Annotated[
        list[Path] | None, Option(metavar="DIR", help="Add a source to the existing config.")
    ] = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Write it here, not to your own config.")
    ] = None,
    corpus_name: CorpusName = None,
) -> None:
    """Write a corpus.yaml for some folders of notes, or add one to it."""
    if add:
        file, added = Recall.add_sources([*add, *(folders or ())], config, corpus=corpus_name)
        lines = [f"Added {short_path(str(folder))} to {short_path(str(file))}" for folder in added]
        output.write("\n".join(lines) or f"{short_path(str(file))} has that source already.")
        _say_what_is_unread(file)
        return
    file = Recall.init(folders or [Path.cwd()], config, corpus=corpus_name)
    named = f" --config {shlex.quote(str(file))}"
    variables = [f"{name}={shlex.quote(value)}" for name, value in location_variables().items()]
    # cron reads % as a line break.
    cron = " ".join([*variables, f"{shlex.join(recall_command())} ingest --quiet{named}"]).replace(
        "%", r"\%"
    )
    flag = f" --corpus {shlex.quote(corpus_name)}" if corpus_name else named if config else ""
    text = f"""\
Wrote {file}

Next:
  recall ingest{flag}
  recall ask "what did we decide about ..."{flag}

To keep the index fresh, add this line with `crontab -e`:
*/15 * * * * {cron}{_ON_A_MAC if sys.platform == "darwin" else ""}"""
    output.write(printable(text, keep="\n"))
    _say_what_is_unread(file)


def _say_what_is_unread(config: Path) -> None:
    if unread := Recall(config).unread():
        output.say(" ".join(describe_unread(unread)))


def trust(
    file: Annotated[
        str | None, Argument(metavar="[FILE]", help="Else the corpus.yaml that is found from here.")
    ] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="The same as FILE.")] = None,
    form: ReportFormat = "markdown",
) -> None:
    """Accept a corpus.yaml that was only found: its llm, provider and the like, as they are now."""
    path, keys = Recall.trust(file or config)
    if form != "markdown":
        output.write_json({"config": str(path), "keys": keys}, form)
    else:
        output.write(
            f"Trusted {short_path(str(path))}" + (f", with its {', '.join(keys)}." if keys else ".")
        )


def llm(
    corpus: Corpus,
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help=f"One of {NAMES}; or none.")
    ] = None,
    form: ReportFormat = "markdown",
) -> None:
    """Show or choose the language model that `ask` and `distill` use. A new one is tested with one call."""
    try:
        recall = corpus(starts_memory=name is not None)
    except NoCorpusError:
        _print_llm(None, None, form)
        return
    if name is not None:
        recall.set_llm(name)
    _print_llm(recall.llm, recall.corpus, form)
    for warning in recall.warnings:
        output.say(warning)


def _print_llm(setting: LanguageModel | None, config: Path | None, form: str) -> None:
    if form != "markdown":
        fields = {
            "llm": setting._asdict() if setting else None,
            "sent_to": setting.destination if setting else None,
            "config": str(config) if config else None,
        }
        output.write_json(fields, form)
        return
    if setting:
        lines = [
            f"The language model is set in {short_path(str(config))}.",
            "`recall ask` sends your question and up to 3,000 tokens of your notes, "
            f"with credentials masked, to {setting.destination}.",
            "`recall distill` sends it your prompts and the agents' closing replies, after asking.",
        ]
    else:
        lines = [
            "No language model is in use, so nothing is sent to one.",
            f"To choose one, run `recall llm NAME` with one of {NAMES}.",
        ]
    for line in lines:
        output.write(output.wrapped(printable(line)))
