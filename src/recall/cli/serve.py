"""recall mcp, skill and web"""

from pathlib import Path
from typing import Annotated

from recall.agents.settings import skill_text
from recall.cli import output
from recall.cli.options import Corpus
from recall.cli.parser import Option
from recall.errors import RecallError
from recall.system.escaping import printable


def mcp(
    corpus: Corpus,
    read_only: Annotated[
        bool, Option("--read-only", help="Offer no tool that writes, and store nothing.")
    ] = False,
) -> None:
    """Serve the notes to an agent, as an MCP server on stdio."""
    from recall.mcp.server import serve

    serve(corpus(for_agent=True, keep_warm=True, quiet=True), read_only)


def skill(
    install: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write it to DIR/SKILL.md, such as ~/.claude/skills/recall."),
    ] = None,
) -> None:
    """Print the skill that teaches an agent to use recall."""
    text = skill_text()
    if not install:
        output.write(text.rstrip("\n"))
        return
    folder = install.expanduser()
    # Agents look for skills/NAME/SKILL.md, and would not see one that lay in skills/ itself.
    file = (folder / "recall" if folder.name == "skills" else folder) / "SKILL.md"
    try:
        if file.exists() and b"name: recall\n" not in file.read_bytes():
            raise RecallError(
                f"{file} is another skill and was left as it is. Name a folder of recall's own."
            )
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise RecallError(
            f"Cannot write {file}: {error.strerror}. Name a folder that you can write to."
        ) from None
    output.write(f"Wrote {printable(str(file))}")


def web(
    corpus: Corpus,
    port: Annotated[
        int | None,
        Option(min=0, max=65535, metavar="N", help="The port; else 8377, or any that is free."),
    ] = None,
) -> None:
    """Serve a dashboard to a browser on this machine."""
    from recall.web.server import serve

    def announce(url: str) -> None:
        output.write(url)
        output.say("Open that address in a browser. Ctrl-C stops.", "dim")

    serve(corpus(quiet=True), port, announce)
