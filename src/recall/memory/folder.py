"""The memory folder: the one place where recall writes notes, and how it knows its own."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from recall.config import Config
from recall.errors import ConfigError, RecallError
from recall.parsing.frontmatter import read_frontmatter
from recall.parsing.properties import Properties
from recall.system import files
from recall.system.files import file_lock

_DIGEST_LINE = r"(?m)^recall_digest: \"?(\w+)\"?\r?\n"
_LONGEST_SLUG = 48
_LONGEST_HEAD = 8192

Fields = Mapping[str, str | list[str] | bool | int | None]


class UnwritableNoteError(RecallError):
    """The memory folder, or a part of it, cannot be written."""


def digest(text: str, size: int = 6) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=size).hexdigest()


def slug(text: str) -> str:
    """Letters and digits only, so that it cannot lead anywhere."""
    words = "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text[:200]).lower()))
    return words if len(words) <= _LONGEST_SLUG else words[:_LONGEST_SLUG].rsplit("-", 1)[0]


def frontmatter(fields: Fields) -> str:
    """Write the fields that have a value, without the lines around them."""
    return "".join(f"{key}: {_written(value)}\n" for key, value in fields.items() if value)


def _written(value: object) -> str:
    """JSON's quoting is YAML's too, and keeps each value on its line."""
    is_plain = isinstance(value, str) and re.fullmatch(r"[a-z][a-z.-]*|\d{4}-[\dT:-]+\d", value)
    if is_plain and value not in ("true", "false", "null"):
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def properties_of(note: str) -> Properties:
    return Properties(read_frontmatter(note).values)


def with_digest(without_digest: str) -> str:
    """With a digest of itself as the last key, by which to tell later that nobody has edited it."""
    head, rule, body = without_digest.partition("\n---\n")
    return f'{head}\nrecall_digest: "{digest(without_digest)}"{rule}{body}'


def is_ours(text: str) -> bool:
    return (
        text.startswith("---")
        and re.search(_DIGEST_LINE, text[: text.find("\n---", 3) + 1]) is not None
    )


def without_digest(text: str) -> str | None:
    """None if recall did not write it, or if it has been edited since."""
    digest_line = re.search(_DIGEST_LINE, text)
    rest = text[: digest_line.start()] + text[digest_line.end() :] if digest_line else ""
    return rest if digest_line and digest(rest) == digest_line[1] else None


def read_note(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def has_content(note: Path | str) -> bool:
    """A power cut or a sync tool may leave a note empty."""
    try:
        return os.path.getsize(note) > 0
    except OSError:
        return False


class MemoryFolder:
    def __init__(self, config: Config) -> None:
        if "memory" in config.ignored:
            raise ConfigError(config.warnings[0])
        if not config.memory:
            raise ConfigError(
                f"{config.origin} names no memory folder. Add a line such as `memory: ~/notes/memory`."
            )
        self.path = config.memory
        self.state_folder = self.path / ".recall"
        self.ignored_projects = config.ignore_projects
        self._own_forgotten = config.home / "forgotten"  # for when the folder is not mounted

    @contextmanager
    def locked(self, purpose: str = "notes", timeout: float | None = None) -> Iterator[bool]:
        try:
            files.make_private_folder(self.state_folder)
            with file_lock(self.state_folder / f"{purpose}.lock", timeout) as is_held:
                yield is_held
        except OSError as error:
            advice = "Check its permissions and the free disk space."
            raise UnwritableNoteError(
                f"Cannot write in the memory folder {self.path} ({error.strerror}). {advice}"
            ) from None

    def holds(self, path: Path) -> bool:
        return not path.is_symlink() and path.resolve().is_relative_to(self.path.resolve())

    def write(self, path: Path, text: str) -> None:
        """The caller holds the lock.

        The draft has one name, so that a killed run leaves nothing to pile up.
        """
        if not self.holds(path):
            raise UnwritableNoteError(
                f"{path} leads out of the memory folder, so nothing was written. Remove the link."
            )
        files.make_private_folder(path.parent)
        files.write_private_file(
            path, with_digest(text).encode(errors="replace"), self.state_folder / "draft"
        )

    def notes_by_id(self) -> dict[str, list[Path]]:
        """List recall's notes by their ids, also those that were moved, renamed or copied."""
        found: dict[str, list[Path]] = {}
        for folder, below, names in os.walk(self.path):
            below[:] = [name for name in below if not name.startswith(".")]
            for name in sorted(names):
                if name.endswith(".md") and (note_id := id_of(Path(folder, name))):
                    found.setdefault(note_id, []).append(Path(folder, name))
        return found

    def forgotten(self) -> set[str]:
        """Read the digests of what was forgotten, also from a sync tool's conflict copies."""
        digests = set()
        for file in (*self.state_folder.glob("forgotten*"), self._own_forgotten):
            with suppress(FileNotFoundError):
                digests.update(file.read_text(errors="replace").split())
        return digests

    def add_forgotten(self, digests: Iterable[str]) -> None:
        listed = ("\n".join(sorted(self.forgotten().union(digests))) + "\n").encode()
        files.write_private_file(
            self.state_folder / "forgotten", listed, self.state_folder / "draft"
        )
        files.write_private_file(self._own_forgotten, listed)


def id_of(note: Path) -> str | None:
    """Read the id that recall gave a note, from its name or else from its frontmatter."""
    # A sync tool adds to the name of a conflict copy.
    if in_name := re.search(r"-([0-9a-f]{12})(?:-\d+)?(?:[. ].*)?\.md$", note.name):
        return in_name[1]
    if not note.is_file():
        return None
    with suppress(OSError), note.open("rb") as file:
        head = file.read(_LONGEST_HEAD).partition(b"\n---")[0]
        if stated := re.search(rb"(?m)^recall_id: [\"']?([0-9a-f]{12})\b", head):
            return stated[1].decode()
    return None
