"""Kills import, remember and forget at random moments, while each runs beside the others. Exits 1 on any fault.

.venv/bin/python scripts/kill_memory.py [KILLS]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from kill_ingest import WORDS
from timing import RECALL, isolate

from recall import Recall

CONVERSATIONS = 150


def grow_transcripts(transcripts: Path, dice: random.Random) -> None:
    for session in dice.sample(range(CONVERSATIONS), 40):
        with (transcripts / f"{session}.jsonl").open("a") as file:
            for role in ("user", "assistant"):
                message = {"role": role, "content": f"{' '.join(dice.choices(WORDS, k=12))} {dice.random()}"}
                record = {"type": role, "uuid": str(dice.random()), "sessionId": str(session), "message": message}
                file.write(json.dumps(record | {"timestamp": "2026-03-04T12:00:00Z"}) + "\n")


def notes_in(memory: Path) -> dict[Path, str]:
    return {path: path.read_text() for path in memory.rglob("*.md")}


def conversations_in(memory: Path) -> list[str]:
    """What was said, without the frontmatter."""
    return sorted(text.split("---\n", 2)[2] for text in notes_in(memory).values() if "kind: session" in text)


def overlap(commands: list[list], memory: Path, dice: random.Random, scores: Counter) -> list[bool]:
    """Runs them at once and kills some. Returns which of them finished."""
    processes = [subprocess.Popen([RECALL, *each, "--dir", memory], stdout=subprocess.DEVNULL) for each in commands]
    for process in dice.sample(processes, 2):
        time.sleep(0.1 + 0.6 * dice.random())
        process.kill()
    statuses = [process.wait() for process in processes]
    scores.update({-9: "kills", 0: "finished first"}.get(status, "FAULT: failed") for status in statuses)
    return [status == 0 for status in statuses]


def stress(work: Path, kills: int, scores: Counter) -> None:
    dice, memory, transcripts, fresh = random.Random(7), work / "memory", work / "transcripts", work / "fresh"
    for folder in (memory, transcripts, fresh):
        folder.mkdir()
    recall, kept = Recall(dir=memory), []
    while scores["kills"] < kills:
        grow_transcripts(transcripts, dice)
        fact, secret = f"Fact {dice.random()} holds.", f"secret{dice.getrandbits(48):x}"
        doomed = recall.remember(f"The word is {secret}.").path
        commands = [["import", transcripts], ["import", transcripts], ["remember", fact], ["forget", doomed]]
        *_, was_remembered, was_forgotten = overlap(commands, memory, dice, scores)

        kept += [fact] * was_remembered
        texts = notes_in(memory).values()
        scores["FAULT: half a note"] += any(text.count("---\n") < 2 or not text.endswith("\n") for text in texts)
        everything = "".join(texts)
        scores["FAULT: a fact was lost"] += any(each not in everything for each in kept)
        if was_forgotten or not os.path.exists(doomed):
            recall.ingest()
            files = (path for path in work.rglob("*") if path.is_file())
            scores["FAULT: a trace stayed"] += any(secret.encode() in file.read_bytes() for file in files)
        scores["FAULT: index not whole"] += any(f.level == "problem" for f in recall.doctor() if f.check == "index")

    for folder in (memory, fresh):
        Recall(dir=folder).import_conversations([transcripts])
    scores["FAULT: differs from a fresh import"] += conversations_in(memory) != conversations_in(fresh)


def main() -> int:
    scores = Counter()
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        os.environ["MEMORIES_EMBEDDING_MODEL"] = "none"
        stress(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 200, scores)
    print(dict(scores))
    return any(count for name, count in scores.items() if name.startswith("FAULT"))


if __name__ == "__main__":
    sys.exit(main())
