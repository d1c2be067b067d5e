"""--open"""

import os
from collections.abc import Sequence
from typing import Annotated

from recall.cli.parser import Option
from recall.cli.render import first_match
from recall.errors import RecallError, UsageError
from recall.results import Answer, Excerpt

Open = Annotated[bool, Option("--open", help="Open the first at its line, in $VISUAL or $EDITOR.")]

_TAKE_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_TAKE_A_COLON = ("subl", "zed", "hx", "helix")
_TAKE_LINE = ("kate", "idea", "pycharm", "mate")


def open_if(is_asked: bool, found: Sequence[Excerpt]) -> None:
    if is_asked and found:
        first = found[0]
        open_at(
            first.path,
            first.answer_line
            if isinstance(first, Answer) and first.answer
            else first_match(first)[0],
        )


def open_at(path: str, line: int) -> None:
    """No shell sees the path."""
    import shlex
    import subprocess

    try:
        editor = shlex.split(os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", ""))
    except ValueError:
        editor = []
    if not editor:
        raise UsageError("--open needs an editor. Set VISUAL or EDITOR, as in: export EDITOR=vim")
    try:
        status = subprocess.run(
            [*editor, *_place(os.path.basename(editor[0]), path, line)], check=False
        ).returncode
    except OSError as error:
        raise RecallError(
            f"The editor cannot be started ({error.strerror}). Check VISUAL and EDITOR."
        ) from None
    if status:
        raise RecallError(f"The editor ended with status {status}.")


def _place(editor: str, path: str, line: int) -> list[str]:
    if editor in _TAKE_GOTO:
        return ["--goto", f"{path}:{line}"]
    if editor in _TAKE_A_COLON:
        return [f"{path}:{line}"]
    return ["--line", str(line), path] if editor in _TAKE_LINE else [f"+{line}", path]
