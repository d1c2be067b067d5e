"""The names that sync tools give to a conflict copy."""

import re

_MARKS = (
    r"\.sync-conflict-\d{8}-\d{6}(?:-\w{7})?"  # Syncthing
    r"|_conflict-\d{8}-\d{6}"  # ownCloud
    r"| ?\[conflict\]"  # Google Drive
    # Dropbox, Nextcloud, Obsidian Sync and Seafile
    r"| ?[(（][^()]{0,100}?(?:conflict(?:ed|ing) copy|SFConflict|copia en conflicto"
    r"|冲突副本|衝突的?複本|競合コピー)[^()]{0,100}[)）]"
)


def original_name(name: str) -> str | None:
    """The name of the file that this is a conflict copy of, if it is one."""
    if name.isascii() and "conflict" not in name.lower():
        return None
    original = re.sub(_MARKS, "", name, flags=re.IGNORECASE)
    return original if original != name else None
