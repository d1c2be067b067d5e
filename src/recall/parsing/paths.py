"""What a file's path says: its page name, its kind, and whether it is a conflict copy."""

import os
import re
from urllib.parse import unquote

from recall.formats import DEFAULT_TYPE, FILE_TYPES, extensions_of
from recall.text.analyzer import fold

_KINDS = (
    "session",
    "web",
    "minutes",
    "diary",
    "wiki",
    "decision",
    "preference",
    "fact",
    "playbook",
    "warning",
)
_BY_NAME = {name: kind for kind in _KINDS for name in (kind, kind + "s")} | {
    "diaries": "diary",
    "minute": "minutes",
}

_CONFLICT_MARKS = (
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w{7})?"  # Syncthing
    r"|_conflict-\d{8}-\d{6}"  # ownCloud
    r"| ?\[conflict\]"  # Google Drive
    # Dropbox, Nextcloud, Obsidian Sync and Seafile
    r"| ?[(（][^()]{0,100}?(?:conflict(?:ed|ing) copy|SFConflict|copia en conflicto"
    r"|冲突副本|衝突的?複本|競合コピー)[^()]{0,100}[)）]"
)


def kind_of_folder(name: str) -> str | None:
    return _BY_NAME.get(fold(name).rstrip("."))


def kind_key(name: str) -> str:
    """What a kind is filtered by: `Decisions` and `decision` are one kind."""
    return kind_of_folder(name) or fold(name)


def original_name(name: str) -> str | None:
    """The name of the file that this is a conflict copy of, if it is one."""
    if name.isascii() and "conflict" not in name.lower():
        return None
    original = re.sub(_CONFLICT_MARKS, "", name, flags=re.IGNORECASE)
    return original if original != name else None


def page_name(file_stem: str) -> str:
    """Logseq writes A/B as A___B, and other awkward characters in percent-encoding."""
    return (
        unquote(file_stem.replace("___", "/"))
        if "%" in file_stem or "___" in file_stem
        else file_stem
    )


def without_extension(name: str) -> str:
    """Drop markdown's extension. Any other stays, since plan.pdf is not plan.md."""
    is_markdown = name.lower().endswith(FILE_TYPES[DEFAULT_TYPE].extensions)
    return os.path.splitext(name)[0] if is_markdown else name


def stem_of(name: str) -> str:
    """Drop the extension of any type that recall reads."""
    return os.path.splitext(name)[0] if name.lower().endswith(extensions_of(FILE_TYPES)) else name
