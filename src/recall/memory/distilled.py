"""Which exchanges of a session the model has read. It is kept beside the notes, to sync with them."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from recall.memory.folder import MemoryFolder
from recall.system.files import write_private_file


class DistilledLog:
    def __init__(self, folder: MemoryFolder, session_id: str) -> None:
        self._file: Path = folder.state_folder / "distilled" / session_id

    def exchange_ids(self) -> set[str]:
        with suppress(FileNotFoundError):
            return set(self._file.read_text(errors="replace").split())
        return set()

    def add(self, exchange_ids: Iterable[str]) -> None:
        listed = "".join(f"{each}\n" for each in sorted(self.exchange_ids().union(exchange_ids)))
        write_private_file(self._file, listed.encode(), self._file.with_name("draft"))

    def remove(self) -> None:
        self._file.unlink(missing_ok=True)
