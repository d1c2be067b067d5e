"""The two streams: data on stdout, and everything else on stderr."""

import io
import json
import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from recall.results import Notice
from recall.system.escaping import json_safe, printable
from recall.system.masking import redact, redact_within
from recall.system.variables import as_written

_STYLES = {
    "plain": "0",
    "bold": "1",
    "dim": "2",
    "red": "31",
    "green": "32",
    "yellow": "33",
    "cyan": "36",
    "match": "1;33",
}


_WIDEST = 110
_masks = True


def mask_credentials(is_on: bool) -> None:
    """A note's text is masked as it is read. This catches a credential in a file's name."""
    global _masks
    _masks = is_on


def masked(text: str) -> str:
    return redact(text) if _masks else text


def use_utf8() -> None:
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the caller
            setattr(sys, name, open(os.devnull, "r+", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding="utf-8", errors="replace" if name == "stdin" else "surrogateescape"
            )


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str, stream: TextIO | None = None) -> str:
    return (
        f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
        if text and has_colour(stream or sys.stdout)
        else text
    )


def hyperlink(text: str, path: str, line: int | None = None) -> str:
    """Terminals that do not know the sequence show just the text."""
    if not has_colour(sys.stdout) or masked(path) != path:
        return text
    from urllib.parse import quote

    fragment = f"#{line}" if line else ""
    return f"\x1b]8;;file://{quote(os.fsencode(path))}{fragment}\x1b\\{text}\x1b]8;;\x1b\\"


def wrapped(text: str, indent: int = 0, reserved: int = 0, stream: TextIO | None = None) -> str:
    """In a terminal, broken at spaces, for a line that starts at `indent`.

    A long path stays whole.
    """
    if not (stream or sys.stdout).isatty():
        return text
    import shutil
    import textwrap

    width = max(min(shutil.get_terminal_size().columns, _WIDEST) - indent - reserved - 1, 20)
    return f"\n{' ' * indent}".join(
        textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    )


def write(text: str) -> None:
    _write_line(masked(text))


def _write_line(text: str) -> None:
    sys.stdout.write(text + "\n")
    sys.stdout.flush()


def say(message: str, style: str = "yellow") -> None:
    sys.stderr.write(
        styled(
            wrapped(printable(masked(as_written(message))), stream=sys.stderr), style, sys.stderr
        )
        + "\n"
    )
    sys.stderr.flush()


def say_all(notices: Iterable[Notice]) -> None:
    for notice in notices:
        say(notice.message)


def write_json(value: Any, form: str, on_one_line: bool = False) -> None:
    """As jsonl, a list is printed an item a line."""
    indent = 2 if form == "json" and not on_one_line and sys.stdout.isatty() else None
    value = redact_within(value) if _masks else value
    for item in value if form == "jsonl" and isinstance(value, list) else [value]:
        _write_line(json_safe(json.dumps(item, ensure_ascii=False, indent=indent)))


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def agrees(question: str, *, default: bool) -> bool:
    """Ask on stderr, which leaves stdout to the data."""
    print(f"{printable(question)} {'[Y/n]' if default else '[y/N]'} ", end="", file=sys.stderr)
    sys.stderr.flush()
    typed = sys.stdin.readline()
    return default if typed.isspace() else typed.strip().lower() in ("y", "yes")
