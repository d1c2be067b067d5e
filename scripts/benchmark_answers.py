"""How often the answer is shown, and its absence admitted, as rows of a markdown table.

    .venv/bin/python scripts/benchmark_answers.py SET_FOLDER... [--beside SET_FOLDER] [--imported]

A set holds corpus.jsonl and answers.jsonl, gzipped or not. A question has `text`, `path` and `answer` (the note's exact
words), perhaps `also` (other right notes) and `within` (a folder); or else it has `unanswered`. With `wordings`,
`context` is also measured with those as --also. With --llm, `ask` is also measured with that language model.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import beir

from recall import Filters, Recall

COLUMNS = ("set", "command", "in the first", "in three, or the pack", "shown, yet doubted", "unanswered, and doubted")


class Bench:
    def __init__(self, folder: Path, work: Path, beside: Path | None, is_imported: bool) -> None:
        self.questions = beir.rows(folder, "answers")
        self.notes = work / "notes"
        self.notes.mkdir(parents=True, exist_ok=True)
        (work / "corpus.yaml").write_text("sources: [notes]\nmemory: notes\nindex: index.db\n")
        self.config = work / "corpus.yaml"
        self.recall = Recall(work / "corpus.yaml")
        self.is_imported = is_imported
        self.stated: list[tuple[dict, str]] = []  # the questions that got an answer in bold, each with it
        if is_imported:
            self.recall.import_conversations(write_transcripts(folder, work / "transcripts"))
        else:
            beir.write_notes(folder, self.notes)
        if beside:
            self.recall.import_conversations(write_transcripts(beside, work / "transcripts"))
        self.recall.ingest()

    def ask(self, command: Callable, question: dict, **options: object):
        within = question.get("within") or ()
        filters = Filters(project=within) if self.is_imported else Filters(path=within)
        return command(question["text"].replace('"', " "), filters, read_only=True, **options)

    def place_of_answer(self, question: dict, shown: list[tuple[str, str]]) -> int | None:
        right = {question["path"], *question.get("also", ())}
        holders = (place for place, (_, text) in enumerate(shown) if plain(question["answer"]) in plain(text))
        return next((place for place in holders if self.name_of(shown[place][0]) in right), None)

    def name_of(self, path: str) -> str:
        if self.is_imported:
            return self.recall.show(path, read_only=True).frontmatter["session_id"]
        return Path(path).relative_to(self.notes).as_posix()

    def hits_reply(self, command: Callable) -> list[float]:
        places, shown_doubted, absent_doubted = [], [], []
        for question in self.questions:
            hits = self.ask(command, question, top=3)
            if hits and getattr(hits[0], "answers", None) and hits[0].answer:
                self.stated.append((question, hits[0].answer))
            is_doubted = not hits or hits[0].weak or getattr(hits[0], "answers", None) is False
            if question.get("unanswered"):
                absent_doubted.append(is_doubted)
                continue
            places.append(self.place_of_answer(question, [(hit.path, hit.snippet) for hit in hits]))
            if places[-1] is not None:
                shown_doubted.append(is_doubted)
        shares = ([place == 0 for place in places], [place is not None for place in places])
        return [fmean(each or [0]) for each in (*shares, shown_doubted, absent_doubted)]

    def of_stated_answers(self) -> str:
        absent = sum(bool(question.get("unanswered")) for question in self.questions)
        invented = sum(bool(question.get("unanswered")) for question, _ in self.stated)
        right = sum(agrees(each["answer"], text) for each, text in self.stated if not each.get("unanswered"))
        return (
            f"{len(self.stated) - invented} of {len(self.questions) - absent} answered questions, {right} rightly; "
            f"{invented} of {absent} unanswered ones"
        )

    def of_context(self, with_wordings: bool = False) -> float:
        shown = []
        for question in (each for each in self.questions if not each.get("unanswered")):
            options = {"also": question["wordings"], "tokens": 3000} if with_wordings else {}
            quotes = self.ask(self.recall.context, question, **options).passages
            shown.append(self.place_of_answer(question, [(quote.path, quote.text) for quote in quotes]) is not None)
        return fmean(shown)

    def of_llm(self, llm: str) -> tuple[float, float]:
        """The share of answers that a quotation holds, and of absent answers that are admitted."""
        self.config.write_text(f"{self.config.read_text()}llm: {llm}\n")
        quoted, admitted = [], []
        for question in self.questions:
            hits = self.ask(self.recall.ask, question)
            if any(notice.code == "llm_failed" for notice in hits.notices):
                print(question["text"], *(notice.message for notice in hits.notices), file=sys.stderr)
            if question.get("unanswered"):
                admitted.append(not hits or hits[0].answers is False)
            else:
                has_reply = bool(hits and hits[0].reply)
                quoted.append(has_reply and any(agrees(question["answer"], hit.answer) for hit in hits))
        return fmean(quoted), fmean(admitted or [0])


def agrees(label: str, quotation: str) -> bool:
    """One holds the other, or the quotation has 70% of the label's words."""
    label, quotation = plain(label), plain(quotation)
    has_most = fmean(word in quotation.split() for word in label.split()) >= 0.7
    return has_most or label in quotation or f" {quotation} " in f" {label} "


def plain(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text).strip().casefold()


def write_transcripts(folder: Path, transcripts: Path) -> list[Path]:
    """Each note, a chat of `**Name:** words` paragraphs with its day in its name, as a Claude Code transcript."""
    transcripts.mkdir(exist_ok=True)
    for number, chat in enumerate(beir.rows(folder, "corpus")):
        day = re.search(r"\d{4}-\d\d-\d\d", chat["_id"])[0]
        shared = {"sessionId": chat["_id"], "cwd": f"/{Path(chat['_id']).parent}", "timestamp": f"{day}T12:00:00Z"}
        records = [{"type": "custom-title", "customTitle": chat["title"], "sessionId": chat["_id"]}]
        for turn, paragraph in enumerate(chat["text"].split("\n\n")):
            role = ("user", "assistant")[turn % 2]
            message = {"role": role, "content": paragraph.replace("**", "")}
            records.append({"type": role, "uuid": f"{number}-{turn}", "message": message, **shared})
        (transcripts / f"{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return [transcripts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--beside", type=Path, help="a set of chats to import beside the notes")
    parser.add_argument("--imported", action="store_true", help="import the set, which is of chats")
    parser.add_argument("--llm", help="a value for the config's `llm`, in YAML")
    parser.add_argument("--no-ask", action="store_true", help="leave out the slow command")
    parser.add_argument("--work", type=Path, default=Path("build/answers"), help="where notes and indexes are kept")
    given = parser.parse_args()

    print("|", " | ".join(COLUMNS), "|\n|---|---" + "|--:" * (len(COLUMNS) - 2) + "|")
    for folder in given.sets:
        name = folder.name + " imported" * given.imported + (f" beside {given.beside.name}" if given.beside else "")
        bench = Bench(folder, (given.work / name).resolve(), given.beside, given.imported)
        for command in [bench.recall.search, bench.recall.ask][: 1 if given.no_ask else 2]:
            figures = " | ".join(f"{figure:.2f}" for figure in bench.hits_reply(command))
            print(f"| {name} | `{command.__name__}` | {figures} |", flush=True)
        if bench.stated:
            print(f"{name}: `ask` states an answer to {bench.of_stated_answers()}", file=sys.stderr)
        print(f"| {name} | `context` | | {bench.of_context():.2f} | | |", flush=True)
        if all("wordings" in each for each in bench.questions if not each.get("unanswered")):
            print(f"| {name} | `context --also` | | {bench.of_context(with_wordings=True):.2f} | | |", flush=True)
        if given.llm:
            quoted, admitted = bench.of_llm(given.llm)
            print(f"| {name} | `ask`, with a language model | | {quoted:.2f} | | {admitted:.2f} |", flush=True)


if __name__ == "__main__":
    main()
