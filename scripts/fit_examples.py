"""Runs labelled questions through recall, and records each model's features as examples to fit."""

import json
import shelve
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import beir
from benchmark_answers import agrees, plain
from benchmark_quality import evenly
from fitting import Example, yes_or_no

from recall import Filters, Progress, Recall
from recall.answers import candidates, extract, reading
from recall.config.load import load_config
from recall.index.workspace import Access, Workspace
from recall.models.registry import Models
from recall.notes.view import View
from recall.search import confidence, pipeline
from recall.search.options import Options, without_syntax
from recall.search.snippets.choose import windows_of
from recall.search.state import Search
from recall.store import notes

MOST_QUESTIONS = 300  # of a set, evenly spaced


class Question(NamedTuple):
    text: str
    notes: frozenset[str]  # that answer it
    within: str = ""
    answer: str = ""

    @property
    def folder(self) -> str:
        return self.within or min(self.notes, default="").partition("/")[0]


class DataSet:
    """A labelled set, or some of its notes, written out and indexed."""

    def __init__(self, folder: Path, work: Path, only: frozenset[str] | None = None) -> None:
        self.name = folder.name
        self.is_sample = bool(only)
        self.folder, self.work = folder, work
        home = work / (f"{self.name}-{len(only)}" if only else self.name)
        self.notes = home / "notes"
        beir.write_notes(folder, self.notes, only)
        model = "multilingual" if "-on-" in self.name else "auto"  # asked in another language
        (home / "corpus.yaml").write_text(f"sources: [notes]\nindex: index.db\nmodel: {model}\n")
        Recall(home / "corpus.yaml").ingest()
        self.workspace = Workspace(load_config(home / "corpus.yaml"), Progress(), keep_warm=0)
        self.with_answers = _with_answers(folder)
        every = _with_judgements(folder) or [each for each in self.with_answers if each.notes]
        self.every_question = every
        self.questions = evenly([each for each in every if not only or each.notes & only], MOST_QUESTIONS)

    def sample(self, size: int) -> "DataSet":
        """Take the notes that the first questions are about."""
        names = dict.fromkeys(name for question in self.every_question for name in sorted(question.notes))
        return DataSet(self.folder, self.work, frozenset(list(names)[:size]))

    def inspect(self, question: Question, look, **options):
        """Search, and pass `look` the search with a flag for each result that is right."""

        def work(corpus):
            view = View(corpus, Filters(path=question.within or ()))
            search = Search(view, without_syntax(question.text), Options(top=1, **options))
            pipeline.run(search)
            paths = notes.paths_in_order(corpus.index, [result.note_id for result in search.page.results])
            return look(search, [self.is_right(question, path) for path in paths])

        return self.workspace.read(work, Access(read_only=True))

    def is_right(self, question: Question, path: str) -> bool:
        return Path(path).relative_to(self.notes).as_posix() in question.notes


def _with_judgements(folder: Path) -> list[Question]:
    if not list(folder.glob("queries.jsonl*")):
        return []
    gains = beir.judgements(folder)
    rows = beir.rows(folder, "queries")
    return [Question(row["text"], frozenset(gains[row["_id"]]), row.get("within", "")) for row in rows]


def _with_answers(folder: Path) -> list[Question]:
    questions = []
    for row in beir.rows(folder, "answers") if list(folder.glob("answers.jsonl*")) else ():
        right = frozenset() if row.get("unanswered") else frozenset([row["path"], *row.get("also", ())])
        questions.append(Question(row["text"], right, row.get("within", ""), row["answer"] if right else ""))
    return questions


def note_examples(data: DataSet) -> Iterator[Example]:
    def look(search: Search, right: list[bool]) -> Example:
        return Example(data.name, data.name, [result.features for result in search.page.results], right)

    for question in data.questions:
        yield data.inspect(question, look)


def confidence_examples(data: DataSet, off_topic: list[Question], mode: str) -> Iterator[Example]:
    """The best passage of a right note that ranks high, against the best for a question on another subject.

    The two classes count alike. A question with a name that no note has is too easy to count towards its class.
    """
    model = confidence.WITH_VECTORS if mode == "hybrid" else confidence.BY_WORDS

    def best_features(search: Search, results: list) -> dict[str, float] | None:
        evidence = [search.page.evidence[passage] for result in results for passage in result.passages]
        best = max(evidence, key=lambda each: each.coverage + (each.similarity or 0), default=None)
        return best and model.features(confidence.PassageMatch(search, best))

    def of_right(search: Search, right: list[bool]):
        return best_features(
            search,
            [
                each
                for each, is_right in zip(search.page.results, right[: 1 if data.is_sample else 3], strict=False)
                if is_right
            ],
        )

    def of_any(search: Search, right: list[bool]):
        return best_features(search, search.page.results)

    own = [data.inspect(question, of_right, mode=mode) for question in evenly(data.questions, len(off_topic))]
    others = [data.inspect(question._replace(within=""), of_any, mode=mode) for question in off_topic]
    for found, is_yes in ((own, True), (others, False)):
        easy = 0 if is_yes else sum(bool(each and each.get("unknown_name")) for each in found)
        for features in filter(None, found):
            yield yes_or_no(data.name, data.name, features, is_yes, 1 / max(len(found) - easy, 1))


def sentence_examples(data: DataSet) -> Iterator[Example]:
    for question in (each for each in data.with_answers if each.answer):

        def look(search: Search, right: list[bool], question: Question = question) -> list[Example]:
            results = [each for each, is_right in zip(search.page.results, right, strict=True) if is_right]
            return [_sentences(data.name, question, windows_of(search, each)) for each in results[:1]]

        yield from data.inspect(question, look, passages_read=1000)


def _sentences(name: str, question: Question, windows: list) -> Example:
    segments = {id(window.segment): window.segment for window in windows}.values()
    pairs = sorted(
        ((segment, sentence) for segment in segments for sentence in segment.sentences),
        key=lambda pair: (pair[1].stored.id, pair[1].start),
    )
    texts = [plain(segment.text[sentence.start : sentence.end]) for segment, sentence in pairs]
    words = plain(question.answer).split()
    right = [" ".join(words) in text for text in texts]
    if not any(right):  # the answer runs over two sentences
        parts = (" ".join(words[: len(words) * 2 // 3 + 1]), " ".join(words[len(words) // 3 :]))
        right = [any(part in text for part in parts) for text in texts]
    return Example(name, f"{name}/{question.folder}", [sentence.features for _, sentence in pairs], right)


class SavedModels(Models):
    """Keeps the models' replies on disk, since they take most of a run's time."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        self._saved = shelve.open(file)  # noqa: SIM115

    def score(self, name, query, texts):
        return self._each(super().score, name, query, texts)

    def read(self, name, question, passages):
        return self._each(super().read, name, question, passages)

    def _each(self, call, name, question, texts):
        keys = [json.dumps([name, question, text]) for text in texts]
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in self._saved}
        if missing:
            self._saved.update(zip(missing, call(name, question, list(missing.values())), strict=True))
        return [self._saved[key] for key in keys]

    def close(self) -> None:
        self._saved.close()


def _asked(data: DataSet) -> Iterator[tuple[Question, pipeline.Found]]:
    for question in data.with_answers:
        filters, options = Filters(path=question.within or ()), extract.widened(Options())
        text = without_syntax(question.text)
        yield question, pipeline.search(data.workspace, text, filters, options, Access(read_only=True))


def _fold(data: DataSet, question: Question, found: pipeline.Found) -> str:
    nearest = Path(found.results[0].hit.path).relative_to(data.notes).parts[0]
    return f"{data.name}/{question.folder or nearest}"


def window_examples(data: DataSet, models: Models) -> Iterator[Example]:
    for question, found in _asked(data):
        if question.answer:
            passages = reading.reranked(found, reading.Readers.for_search(found, data.workspace.config), models)
            passages.sort(key=lambda passage: -passage.probability)  # whatever the weights were before
            right = [
                data.is_right(question, each.result.hit.path) and plain(question.answer) in plain(each.window.text)
                for each in passages
            ]
            rivals = list(map(candidates.WINDOW_MODEL.features, passages))
            yield Example(data.name, _fold(data, question, found), rivals, right)


def answer_examples(data: DataSet, models: Models, *, with_reader: bool) -> Iterator[Example]:
    """The rivals are the sentences that were read, and last that none of them answers."""
    model = candidates.WITH_READER if with_reader else candidates.WITHOUT_READER
    for question, found in _asked(data):
        readers = reading.Readers.for_search(found, data.workspace.config)
        if not with_reader:
            readers = reading.Readers("multilingual-reranker", None)
        statements = reading.statements(reading.reranked(found, readers, models), found, readers, models)
        right = [bool(question.answer) and agrees(question.answer, each.standing_text) for each in statements]
        rivals = [*map(model.features, statements), dict.fromkeys(model.table, 0)]
        yield Example(
            data.name,
            _fold(data, question, found),
            rivals,
            [*right, not any(right)],
        )
