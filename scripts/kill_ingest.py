"""Kills ingest at random moments while notes change and searches run beside it. Exits 1 on any fault.

.venv/bin/python scripts/kill_ingest.py [KILLS]
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from timing import RECALL, isolate

from recall import Recall

NOTES = 1200  # more than one transaction takes
WORDS = "anchor buoy cabin deck engine ferry gale harbour island jetty keel lantern mast oar pier quay".split()  # noqa: SIM905


def change_notes(notes: Path, dice: random.Random, count: int) -> None:
    for number in dice.sample(range(NOTES), count):
        path = notes / f"{number}.md"
        if dice.random() < 0.1:
            path.unlink(missing_ok=True)
        else:
            path.write_text(f"# Note {number}\n\n{' '.join(dice.choices(WORDS, k=12))}\n")


def search_until(stop: threading.Event, corpus: list, scores: Counter) -> None:
    while not stop.is_set():
        options = [["--mode", "keyword"], ["--no-refresh"], ["--no-refresh", "--mode", "keyword"]][
            scores["searches"] % 3
        ]
        done = subprocess.run(
            [RECALL, "search", "ferry harbour", "--json", *corpus, *options], capture_output=True, check=False
        )
        paths = [hit["path"] for hit in json.loads(done.stdout or "[]")]
        scores["searches"] += 1
        if done.returncode or len(set(paths)) != 10 or b"damaged" in done.stderr or b"temporary" in done.stderr:
            scores["FAULT: bad search"] += 1
            print(done.returncode, len(paths), done.stderr.decode(), file=sys.stderr)
        stop.wait(0.4)


def contents(recall: Recall) -> list:
    return sorted((hit.citation, hit.snippet) for hit in recall.search(" ".join(WORDS), top=NOTES, mode="vector"))


def main() -> int:
    kills, dice, scores = int(sys.argv[1]) if sys.argv[1:] else 200, random.Random(7), Counter()
    work = Path(tempfile.mkdtemp())
    isolate(work)
    os.environ["RECALL_KEEP_WARM"] = "10"
    notes = work / "notes"
    notes.mkdir()
    change_notes(notes, dice, NOTES)
    recall, stop = Recall(dir=notes), threading.Event()
    searcher = threading.Thread(target=search_until, args=(stop, ["--dir", notes], scores))
    searcher.start()
    try:
        while scores["kills"] < kills:
            change_notes(notes, dice, dice.choice((5, 50, 500)))
            command = [RECALL, "ingest", "--quiet", "--dir", notes, *(["--rebuild"] * (dice.random() < 0.2))]
            with subprocess.Popen(command) as ingest:
                time.sleep(0.05 + 2.5 * dice.random() ** 3)  # mostly early, where the keywords are written
                ingest.kill()
            scores[{-9: "kills", 0: "finished first"}.get(ingest.returncode, "FAULT: failed ingest")] += 1
            scores["FAULT: index not whole"] += any(f.level == "problem" for f in recall.doctor() if f.check == "index")
    finally:
        stop.set()
        searcher.join()
    fresh = Recall(dir=notes, db=work / "fresh.db")
    scores["FAULT: left pending"] += recall.ingest().pending + fresh.ingest().pending
    scores["FAULT: differs from a fresh index"] += contents(recall) != contents(fresh)
    print(dict(scores))
    shutil.rmtree(work)
    return any(count for name, count in scores.items() if name.startswith("FAULT"))


if __name__ == "__main__":
    sys.exit(main())
