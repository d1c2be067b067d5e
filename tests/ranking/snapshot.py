"""The first three hits for each question in questions.tsv, by keywords and fused.

    .venv/bin/python tests/ranking/snapshot.py

renews snapshot.jsonl. Read its diff before you commit it. The questions are model-written and model-labelled:
each is followed by the slug of the note that answers it, or by nothing if none does.
"""

import json
import os
import tempfile
from pathlib import Path

from recall import Recall

HERE = Path(__file__).resolve().parent
SNAPSHOT = HERE / "snapshot.jsonl"
SOURCES = (HERE.parents[1] / "examples/notes", HERE / "notes")
TODAY = "2026-06-16"
MODES = ("keyword", "hybrid")
UNDATED = 1_750_000_000  # the date of a checkout must not decide ties


def labelled_questions():
    lines = (HERE / "questions.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.partition("\t")[::2] for line in lines)


def recorded():
    return [json.loads(line) for line in SNAPSHOT.read_text(encoding="utf-8").splitlines()]


def copy_notes(target):
    for source in SOURCES:
        for file in source.rglob("*.md"):
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes())
            os.utime(copy, (UNDATED, UNDATED))


def rankings(home):
    copy_notes(home / "notes")
    (home / "corpus.yaml").write_text("sources: [notes]\nmodel: english\nindex: index.db\n")
    with Recall(home / "corpus.yaml") as recall:
        recall.ingest()
        for question in labelled_questions():
            for mode in MODES:
                hits = recall.search(question, mode=mode, read_only=True)[:3]
                yield {
                    "question": question,
                    "mode": mode,
                    "hits": [f"{hit.slug}:{hit.line}" for hit in hits],
                    "scores": [hit.score for hit in hits],
                }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(RECALL_NOW=TODAY, XDG_DATA_HOME=folder)
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in rankings(Path(folder))]
    SNAPSHOT.write_text("".join(lines), encoding="utf-8")
