"""Writes the index and the record of recalls that stand for one release's formats.

    python tests/released/record_index.py RECALL_EXECUTABLE tests/released/format-N

Run it once for a new format, with that release's executable. The files of earlier formats are never written again.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

# An index holds absolute paths, so the notes are indexed at a place that belongs to nobody.
HOME = Path("/tmp/recall-released")
NOTES = Path(__file__).with_name("notes")
INDEXED_ON = "2026-03-01"
RECALLED_ON = "2026-06-01"
RECALLED = ("sessions/gangway.md", "wiki/Scanner.md")
FILES = ("index.db", "index.usage.db")


def record(executable, target):
    def run(today, *arguments):
        environment = os.environ | {"RECALL_NOW": today, "XDG_DATA_HOME": str(HOME / "data")}
        corpus = ["--dir", HOME / "notes", "--db", HOME / "index.db"]
        subprocess.run([executable, *arguments, *corpus], env=environment, check=True, stdout=subprocess.DEVNULL)

    HOME.mkdir()
    try:
        shutil.copytree(NOTES, HOME / "notes")
        run(INDEXED_ON, "ingest")
        for name in RECALLED:
            run(RECALLED_ON, "show", name)
        target.mkdir(exist_ok=True)
        for name in FILES:
            shutil.copyfile(HOME / name, target / name)
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    record(sys.argv[1], Path(sys.argv[2]))
