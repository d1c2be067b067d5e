"""Coverage-guided fuzzing of the readers. It needs atheris: .venv/bin/python -m pip install atheris

.venv/bin/python scripts/fuzz.py query|note|date|transcript -max_total_time=60
"""

import sys
import tempfile
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["recall"]):
    from recall import Recall
    from recall.agents.transcripts import conversations
    from recall.config import Source
    from recall.errors import UnusableFileError, UsageError
    from recall.index.read import prepare
    from recall.memory import session_notes
    from recall.parsing.note import parse_note
    from recall.parsing.records import NoteFile
    from recall.search import (
        pipeline,  # noqa: F401 (loaded here to be instrumented)
        spelling,  # noqa: F401 (loaded here to be instrumented)
    )
    from recall.sources.files import to_text
    from recall.store import documents
    from recall.store.index import Index
    from recall.store.schema import INDEX_FORMAT
    from recall.system import yaml_loader  # noqa: F401
    from recall.text.dates import find_date
    from recall.text.periods import find_period, read_bound

SAMPLES = Path(__file__).resolve().parents[1] / "examples/notes"
TODAY = date(2026, 5, 20)
STARTED = datetime(2026, 3, 4)
SEEDS = {
    "query": ['"seat map" -React last week', "FERRY-0217 C++ postgress", "先週の予算はどこ ¿qué reunión?"],
    "note": [
        *(path.read_text() for path in SAMPLES.glob("decisions/*.md")),
        '+++\ntitle = "T"\ndate = 2026-03-04\n[a]\nb = [1.5]\n+++\n# H\n\n- a\n\t- ## 4 March 2026\n',
        '---\na: &x [1, {b: "\\u00e9"}]\nc: *x\nrelations: [[a, b, c]]\n---\n[[A|b]] #t [x](y.md)',
        "alias:: a, [[b]]\n\n- id:: 1\n",
    ],
    "date": ["2026-03-04T09:30:00", "March 4th, 2026 at 9:05 pm", "2026年3月4日", "03/04/2026", "3 weeks ago", "7d"],
    "transcript": [
        '{"type":"user","uuid":"1","sessionId":"s","cwd":"/a","timestamp":"2026-03-04T12:00:00Z",'
        '"message":{"role":"user","content":[{"type":"text","text":"# Hi\\n```\\n**You:** x"}]}}\n',
        '{"type":"assistant","uuid":"2","sessionId":"s","message":{"role":"assistant",'
        '"content":[{"type":"tool_use","name":"Bash","input":{"command":"ls"}}]}}\n',
        '{"type":"session_meta","payload":{"id":"s","cwd":"/a"}}\n'
        '{"type":"event_msg","timestamp":"2026-03-04T12:00:00Z","payload":{"type":"user_message","message":"Hi"}}\n',
        '{"sessionId":"s","projectHash":"0"}\n{"id":"1","type":"gemini","content":"Hi","toolCalls":[{"name":"a"}]}\n',
        '[{"id":"c","title":"T","create_time":1772625600.5,"current_node":"1",'
        '"mapping":{"1":{"parent":"0","message":{"author":{"role":"user"},"content":{"parts":["Hi"]}}}}}]',
        '[{"uuid":"c","name":"T","chat_messages":[{"sender":"human","text":"Hi","created_at":"2026-03-04T12:00Z"}]}]',
    ],
}


def fuzz_query(data: bytes) -> None:
    with suppress(UsageError):
        recall.search(data.decode("utf-8", "surrogateescape"), mode="keyword", read_only=True)


def fuzz_note(data: bytes) -> None:
    with suppress(UnusableFileError), scratch.writing():
        parsed = parse_note(
            NoteFile("/n/a.md", Source("/n", "/n", None, None), to_text("a.md", data, redact=True), 0), None
        )
        documents.add(scratch, [prepare(parsed, documents.FileState("", "", b"", ""), None)])
        documents.remove(scratch, ["/n/a.md"])
        documents.sweep(scratch)


def fuzz_date(data: bytes) -> None:
    text = data.decode("utf-8", "replace")
    find_date(text, "dmy")
    find_period(text, TODAY)
    with suppress(UsageError):
        read_bound(text, "--since", TODAY)


def fuzz_transcript(data: bytes) -> None:
    """Whatever a message says, it reads back from its note as one message."""
    file = work / ("fuzzed.json" if data.startswith(b"[") else "fuzzed.jsonl")
    file.write_bytes(data)
    with suppress(UnusableFileError):
        for conversation in conversations(file, lambda warning: None):
            blocks = [
                block for turn in conversation.turns if (block := session_notes.message_block(turn, conversation.agent))
            ]
            title = session_notes.title_of(conversation, blocks)
            note = session_notes.appended(session_notes.heading(conversation, title, STARTED, str(file)), blocks)
            assert [block.text for block in session_notes.blocks_in(note)] == [block.text for block in blocks]


if __name__ == "__main__":
    target = sys.argv.pop(1)
    work = Path(tempfile.mkdtemp(prefix="recall-fuzz-"))
    (work / "seeds").mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (work / f"seeds/{number}").write_text(seed)
    scratch = Index.in_memory(INDEX_FORMAT)
    recall = Recall(dir=SAMPLES, db=work / "index.db")
    recall.ingest(embed=False)
    atheris.Setup(
        [*sys.argv, f"-artifact_prefix={work}/", "-timeout=5", str(work / "seeds")], globals()[f"fuzz_{target}"]
    )
    atheris.Fuzz()
