"""Ranking quality on labelled sets in BEIR's layout, as rows of a markdown table.

    .venv/bin/python scripts/benchmark_quality.py SET_FOLDER... [--off-topic SET_FOLDER]

A question may name in `within` the folder that it is asked of.
"""

import argparse
import math
from collections import Counter
from pathlib import Path
from statistics import fmean

import beir

from recall import Filters, Hit, Recall

COLUMNS = ("set", "questions", "keyword", "vector", "textbook RRF", "no graph", "recall", "reranked",
           "weak: answered", "weak: off topic", "weak: own note removed")  # fmt: skip
TEXTBOOK_K = 60
SAMPLE = 100  # questions for the off-topic and the removed-note columns


def ndcg(ranked: list[str], gains: dict[str, int]) -> float:
    def dcg(values: list[int]) -> float:
        return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(values[:10], 1))

    return dcg([gains.get(name, 0) for name in ranked]) / dcg(sorted(gains.values(), reverse=True))


def textbook_rrf(*rankings: list[str]) -> list[str]:
    fused: Counter[str] = Counter()
    for ranking in rankings:
        fused.update({name: 1 / (TEXTBOOK_K + rank) for rank, name in enumerate(ranking, 1)})
    return [name for name, _ in fused.most_common()]


def evenly(items: list, limit: int) -> list:
    return [items[number * len(items) // limit] for number in range(limit)] if len(items) > limit else items


class Bench:
    def __init__(self, folder: Path, work: Path, model: str) -> None:
        self.notes = work / "notes"
        beir.write_notes(folder, self.notes)
        self.gains = beir.judgements(folder)
        self.questions = [row for row in beir.rows(folder, "queries") if row["_id"] in self.gains]
        for name, extra in (("corpus", ""), ("no-graph", "weights: {entity: 0}")):
            (work / f"{name}.yaml").write_text(f"sources: [notes]\nindex: index.db\nmodel: {model}\n{extra}\n")
        self.recall, self.without_graph = Recall(work / "corpus.yaml"), Recall(work / "no-graph.yaml")
        self.recall.ingest()

    def name_of(self, hit: Hit) -> str:
        return Path(hit.path).relative_to(self.notes).as_posix()

    def ask(self, question: dict, recall: Recall | None = None, **options: object) -> tuple[list[str], bool]:
        """The notes in order, and whether the result is weak."""
        text, filters = question["text"].replace('"', " "), Filters(path=question.get("within") or ())
        hits = (recall or self.recall).search(text, filters, read_only=True, **options)
        return [self.name_of(hit) for hit in hits], not hits or hits[0].weak

    def ranking_scores(self, question: dict) -> list[float]:
        keyword, vector = (self.ask(question, mode=mode, top=50)[0] for mode in ("keyword", "vector"))
        ours = [self.ask(question, self.without_graph), self.ask(question), self.ask(question, rerank=True)]
        rankings = [keyword, vector, textbook_rrf(keyword, vector), *(ranked for ranked, _ in ours)]
        return [ndcg(ranked, self.gains[question["_id"]]) for ranked in rankings]

    def weak_when_answered(self, questions: list[dict]) -> float:
        answers = ((self.gains[question["_id"]], *self.ask(question)) for question in questions)
        return fmean(weak for gains, ranked, weak in answers if gains.keys() & ranked[:3])

    def is_weak_without_its_notes(self, question: dict) -> bool:
        paths = [path for name in self.gains[question["_id"]] if (path := self.notes / name).exists()]
        for path in paths:
            path.rename(f"{path}.away")
        try:
            self.recall.ingest()
            return self.ask(question)[1]
        finally:
            for path in paths:
                Path(f"{path}.away").rename(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--off-topic", type=Path, help="a set whose questions these notes do not answer")
    parser.add_argument("--model", default="auto")
    parser.add_argument("--most", type=int, default=10_000, help="questions of each set, evenly spaced")
    parser.add_argument("--work", type=Path, default=Path("build/quality"), help="where notes and indexes are kept")
    given = parser.parse_args()
    print("|", " | ".join(COLUMNS), "|\n|---" + "|--:" * (len(COLUMNS) - 1) + "|")
    for folder in given.sets:
        bench = Bench(folder, (given.work / folder.name).resolve(), given.model)
        questions = evenly(bench.questions, given.most)
        scores = [f"{fmean(column):.3f}" for column in zip(*map(bench.ranking_scores, questions), strict=True)]
        strangers = evenly(beir.rows(given.off_topic, "queries"), SAMPLE) if given.off_topic else []
        weak = [
            f"{bench.weak_when_answered(questions):.0%}",
            f"{fmean(bench.ask({'text': row['text']})[1] for row in strangers):.0%}" if strangers else "",
            f"{fmean(map(bench.is_weak_without_its_notes, evenly(questions, SAMPLE))):.0%}",
        ]
        print("|", " | ".join([folder.name, str(len(questions)), *scores, *weak]), "|", flush=True)


if __name__ == "__main__":
    main()
