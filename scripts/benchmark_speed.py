"""Whole-process times on a folder of notes, beside ripgrep and qmd where they are on the PATH.

    .venv/bin/python scripts/benchmark_speed.py NOTES_FOLDER

The notes are copied first. dist/recall is timed too, if it has been built.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from timing import QUESTIONS, RECALL, isolate, run

BINARY = Path(__file__).resolve().parents[1] / "dist/recall"
ROUNDS = 21
FIRST_INDEXES = 3
WHOLE_INGESTS = 1  # each takes minutes
STOCK_CALL = """
import json, sys
from fastembed import TextEmbedding
from fastembed.common.model_description import ModelSource, PoolingType
folder, weights, listing = sys.argv[1:]
TextEmbedding.add_custom_model("stock", PoolingType.MEAN, True, ModelSource(hf="stock"), 384, weights)
list(TextEmbedding("stock", specific_model_path=folder).embed(json.load(open(listing))))
"""


def searches(notes: Path, qmd: Callable[..., float] | None) -> dict[str, Callable[[str], float]]:
    def search(
        *options: str, program: str = RECALL, command: str = "search", **environment: str
    ) -> Callable[[str], float]:
        return lambda text: run(
            [program, command, text, "--json", "--dir", notes, *options], env=os.environ | environment
        )[0]

    def edit_then_search(text: str) -> float:
        (notes / "edited.md").write_text(f"# Edited\n\n{text} at {time.time()}\n")
        took = search()(text)
        run([RECALL, "ingest", "--dir", notes])
        return took

    timed = {
        "`python -c 'import typer'`": lambda _: run([sys.executable, "-c", "import typer"])[0],
        "recall: keyword search, `--no-refresh`": search("--no-refresh", "--mode", "keyword"),
        "recall: hybrid search, `--no-refresh`": search("--no-refresh"),
        "recall: hybrid search": search(),
        "recall: hybrid search, model not loaded": search(RECALL_KEEP_WARM="0"),
        "recall: `context`": search(command="context"),
        "recall: `ask`": search(command="ask"),
        "recall: edit one note, then hybrid search": edit_then_search,
        "recall: ingest, nothing changed": lambda _: run([RECALL, "ingest", "--dir", notes])[0],
    }
    if BINARY.exists():
        timed["`dist/recall`: hybrid search"] = search(program=str(BINARY))
    if shutil.which("rg"):
        timed["ripgrep: one word"] = lambda text: run(["rg", "-il", text.split()[-1], notes], (0, 1))[0]
    if qmd:
        timed["qmd: keyword search"] = lambda text: qmd("search", text, "--json")
        timed["qmd: update, nothing changed"] = lambda _: qmd("update")
    return timed


def embedding_against_stock(notes: Path) -> None:
    from recall import Progress
    from recall.models.files import resolve
    from recall.parsing.model_input import embedded_text
    from recall.store import vectors
    from recall.store.index import Index
    from recall.store.schema import INDEX_FORMAT

    scratch = notes.with_name("texts.db")
    run([RECALL, "ingest", "--no-embed", "--dir", notes, "--db", scratch])
    pending = vectors.next_pending(Index.open(scratch, INDEX_FORMAT, may_write=False), -1, vectors.MAIN)
    texts = [embedded_text(each.title, each.section, each.text) for each in pending]
    files = resolve("english", None, Progress(), [])
    listing = notes.with_name("texts.json")
    listing.write_text(json.dumps(texts))
    english = os.environ | {"MEMORIES_EMBEDDING_MODEL": "english"}
    ours, peaks, stock = [], [], []
    for turn in range(WHOLE_INGESTS):
        # The last turn builds the index that the searches use.
        elsewhere = ["--db", notes.with_name(f"whole{turn}.db")] if turn < WHOLE_INGESTS - 1 else []
        seconds, peak = run([RECALL, "ingest", "--dir", notes, *elsewhere], env=english)
        ours.append(seconds)
        peaks.append(peak)
        stock.append(run([sys.executable, "-c", STOCK_CALL, files.folder, files.weights, listing])[0])
    print(f"Whole ingest, {len(texts):,} passages: {spread(ours)}, {max(peaks):.0f} MB")
    print(f"Stock fastembed call: {spread(stock)}, {median(stock) / median(ours):.2f} times as long\n")


def spread(seconds: list[float]) -> str:
    return f"{median(seconds):.1f} s ({min(seconds):.1f} to {max(seconds):.1f})"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        isolate(work)
        notes = shutil.copytree(sys.argv[1], work / "notes")
        embedding_against_stock(notes)

        def qmd(*arguments: object, home: str = "qmd0") -> float:
            own = {"XDG_CACHE_HOME": str(work / home), "XDG_CONFIG_HOME": str(work / home / "config")}
            return run(["qmd", *arguments], env=os.environ | own)[0]

        has_qmd = shutil.which("qmd")
        timed = searches(notes, qmd if has_qmd else None)
        times: dict[str, list[float]] = {name: [] for name in timed}
        for turn in range(FIRST_INDEXES):
            first = run([RECALL, "ingest", "--no-embed", "--dir", notes, "--db", work / f"first{turn}.db"])[0]
            times.setdefault("recall: first keyword index", []).append(first)
            if has_qmd:
                first = qmd("collection", "add", notes, "--name", "notes", home=f"qmd{turn}")
                times.setdefault("qmd: first keyword index", []).append(first)
        for action in timed.values():
            action("warm up")
        time.sleep(3)
        for turn in range(ROUNDS):  # in turns, so that a noisy spell hits every row alike
            for name, action in timed.items():
                times[name].append(action(QUESTIONS[turn % len(QUESTIONS)]))
        print("| command | median seconds |\n|---|--:|")
        print("\n".join(f"| {name} | {median(values):.3f} |" for name, values in times.items()))


if __name__ == "__main__":
    main()
