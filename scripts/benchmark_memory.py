"""Import and hooks at scale, on a synthetic archive.

    .venv/bin/python scripts/benchmark_memory.py NOTES_FOLDER

The conversations are made of the notes' lines, drawn at random. It needs about 3 GB of temporary space.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from timing import QUESTIONS, RECALL, isolate, run

CONVERSATIONS = 3_000
ITEMS = 1_000
EXCHANGES = 8  # in each of those
HUGE_BYTES = 2_000_000_000


def records(session: int, lines: list[str], dice: random.Random) -> Iterator[str]:
    """Exchanges in Claude Code's format, without end. As in real ones, most of the bytes are tools' output."""
    shared = {
        "sessionId": f"session-{session}",
        "cwd": f"/code/project-{session % 20}",
        "timestamp": f"{date(2024, 1, 1) + timedelta(session // 8)}T12:00:00Z",
    }
    while True:
        call = {"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": dice.choice(lines)}}
        output = "\n".join(dice.choices(lines, k=150))
        messages = [
            ("user", " ".join(dice.choices(lines, k=2))),
            ("assistant", [call]),
            ("user", [{"type": "tool_result", "tool_use_id": "call", "content": output}]),
            ("assistant", [{"type": "text", "text": " ".join(dice.choices(lines, k=8))}]),
        ]
        yield "".join(
            json.dumps({"type": role, "uuid": f"{dice.random()}", "message": {"role": role, "content": said}, **shared})
            + "\n"
            for role, said in messages
        )


def one_huge_transcript(work: Path, lines: list[str]) -> None:
    transcript = work / "huge.jsonl"
    with transcript.open("w") as file:
        for exchange in records(0, lines, random.Random(1)):
            if file.tell() > HUGE_BYTES:
                break
            file.write(exchange)
    (work / "huge").mkdir()
    seconds, peak = run([RECALL, "import", transcript, "--dir", work / "huge"])
    print(f"| import one 2 GB transcript | {seconds:.0f} s, {HUGE_BYTES / seconds / 1e6:.0f} MB/s, {peak:.0f} MB |")
    transcript.unlink()


def write_items(folder: Path, lines: list[str], dice: random.Random) -> None:
    """Notes like those that `distill` writes, all of one project."""
    for number in range(ITEMS):
        kind = ("preference", "decision", "warning", "fact")[number % 4]
        fields = f"kind: {kind}\nproject: project-0\ndate: 2024-06-01\nevidence: [s m{number}]\nrecall_digest: x"
        (folder / f"item-{number}.md").write_text(
            f"---\n{fields}\n---\n\n{dice.choice(lines)}\n\n> {dice.choice(lines)}\n"
        )


def hook(corpus: list, name: str, prompt: str = "") -> float:
    event = {"hook_event_name": name, "session_id": str(time.time()), "cwd": "/code/project-0", "prompt": prompt}
    started = time.perf_counter()
    subprocess.run([RECALL, "hook", *corpus], input=json.dumps(event), text=True, capture_output=True, check=True)
    return time.perf_counter() - started


def many_conversations(work: Path, lines: list[str]) -> None:
    transcripts, dice = work / "transcripts", random.Random(2)
    transcripts.mkdir()
    for session in range(CONVERSATIONS):
        exchanges = records(session, lines, dice)
        (transcripts / f"{session}.jsonl").write_text("".join(next(exchanges) for _ in range(EXCHANGES)))
    size = sum(file.stat().st_size for file in transcripts.iterdir())
    (work / "many").mkdir()
    corpus = ["--dir", work / "many"]

    seconds, _ = run([RECALL, "import", transcripts, *corpus])
    print(f"| import {CONVERSATIONS:,} transcripts ({size / 1e6:.0f} MB), until searchable | {seconds:.0f} s |")
    again = median(run([RECALL, "import", transcripts, *corpus])[0] for _ in range(5))
    print(f"| the same, with nothing new | {again:.2f} s |", flush=True)
    write_items(work / "many", lines, dice)
    seconds, _ = run([RECALL, "ingest", *corpus])
    print(f"| embed them | {seconds:.0f} s |")

    run([RECALL, "search", "warm up", *corpus])
    time.sleep(3)
    timed = {
        "the briefing's hook": lambda text: hook(corpus, "SessionStart"),
        "a prompt's hook": lambda text: hook(corpus, "UserPromptSubmit", text),
        "a search": lambda text: run([RECALL, "search", text, *corpus])[0],
    }
    for name, action in timed.items():
        times = list(map(action, QUESTIONS * 3))
        print(f"| {name} in that archive | {median(times):.2f} s; slowest {max(times):.2f} s |")


def main() -> None:
    texts = (path.read_text() for path in sorted(Path(sys.argv[1]).rglob("*.md")))
    lines = [words for text in texts for line in text.split("\n") if len(words := line.strip("#>-`: ")) > 20]
    print("| job | takes |\n|---|--:|")
    with tempfile.TemporaryDirectory() as folder:
        isolate(work := Path(folder))
        one_huge_transcript(work, lines)
        many_conversations(work, lines)


if __name__ == "__main__":
    main()
