"""Notices and errors name the command line's flags. On the page they name its controls."""

import re

_CONTROLS = {
    r"--(kind|tag|project|path|since|until|scope|where)\b": lambda flag: f"“{flag[1].capitalize()}”",
    r"add --include-\w+": lambda _: "tick “Hidden notes”",
    r"--mode hybrid": lambda _: "the Hybrid mode",
    r"`recall recent`": lambda _: "the Timeline",
    r"--top": lambda _: "The number of notes",
    r" Use a path that search printed\.| `recall kg entities` lists some\.": lambda _: "",
    r", or drop them with `recall ingest --prune`": lambda _: "",
    r", or pass (?:it with |another )?--\w+": lambda _: "",
}


def for_the_page(message: str) -> str:
    for flag, control in _CONTROLS.items():
        message = re.sub(flag, control, message)
    return message
