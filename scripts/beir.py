"""Reads a folder in BEIR's layout, and writes its documents out as markdown notes."""

import gzip
import json
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path


def rows(folder: Path, name: str) -> list[dict]:
    path = next(folder.glob(f"{name}.jsonl*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def note_name(document_id: str) -> str:
    name = "/".join(part for part in document_id.split("/") if part not in ("", ".", ".."))
    return name if name.endswith(".md") else f"{name}.md"


def judgements(folder: Path) -> dict[str, dict[str, int]]:
    """For each question, the gain of each note that answers it."""
    path = folder / "qrels.tsv" if (folder / "qrels.tsv").exists() else folder / "qrels/test.tsv"
    gains: dict[str, dict[str, int]] = defaultdict(dict)
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        question, document, gain = line.split("\t")
        if int(gain) > 0:
            gains[question][note_name(document)] = int(gain)
    return gains


def write_notes(folder: Path, notes: Path, only: Collection[str] | None = None) -> None:
    for document in rows(folder, "corpus"):
        path = notes / note_name(document["_id"])
        if not path.exists() and (only is None or note_name(document["_id"]) in only):
            stated = {key: document[key] for key in ("title", "date") if document.get(key)}
            head = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in stated.items())
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text((head and f"---\n{head}---\n") + document["text"], encoding="utf-8")
