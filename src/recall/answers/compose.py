"""Answers with the person's language model: one call rewords the question, one reads passages."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from importlib.resources import files
from string import Template
from typing import Any, NamedTuple

from recall import limits
from recall.answers.context import choose_passages, notes_considered
from recall.answers.verify import find_quotation
from recall.config.llm import LanguageModel
from recall.errors import ModelError, UsageError
from recall.index.workspace import Access, Workspace
from recall.models.llm import Client
from recall.reporting import Notices
from recall.results import DATE_LABELS, Answer, Filters, Hit
from recall.search.options import Options, checked_wordings, without_syntax
from recall.search.pipeline import Found, search
from recall.search.snippets.windows import Window
from recall.system.encoding import normalize
from recall.system.escaping import as_data, encodable
from recall.system.masking import redact
from recall.text.dates import today
from recall.text.periods import read_bound
from recall.text.tokens import cost

_PASSAGE_TOKENS = 3000  # which fit a small local model; rewording gains more than a larger budget
_TAGS = "passage|question"
_MAX_WORDINGS = 4
_MAX_QUOTATIONS = 20
_LONGEST_WORDING = 400
_LONGEST_LABEL = 120
_REFERENCE = r"(?: |(?<![A-Za-z_]))\[(\d{1,2})\]"  # but not the index in `argv[2]`
_QUOTED = r'(?<![A-Za-z0-9=])"[^"]+"|“[^“”]+”|«[^«»]+»|「[^「」]+」'
# What the search doubts no longer matters once the model has found the answer.
_DOUBTS = ("weak", "unknown_words", "unread_language", "corrected")


class _Passage(NamedTuple):
    """A passage that is sent to the model."""

    hit: Hit
    window: Window

    @property
    def text(self) -> str:
        return redact(self.window.text)


class Composer:
    """Composes one answer. The index is closed whenever the model is called."""

    def __init__(self, workspace: Workspace, setting: LanguageModel, question: str) -> None:
        self.notices = Notices()  # of the refresh, which no later search repeats
        self._workspace = workspace
        self._setting = setting
        self._question = question
        self._client: Client | None = None
        self._searched: dict[str, Any] = {}
        self._sent: list[_Passage] = []

    def answer(
        self, filters: Filters, options: Options, access: Access
    ) -> tuple[list[Answer], Found]:
        """Return a hit for each quotation, or else the nearest notes. Raises ModelError."""
        # The refresh comes first, so that a corpus that cannot be read costs no call.
        languages, self.notices = self._workspace.read(
            lambda corpus: (corpus.index.totals().languages, corpus.notices),
            access._replace(needs_vectors=True),
        )
        self._client = client = Client(self._setting, self._workspace.progress)
        budget = self._budget(client)
        wordings, period = self._reword(client, languages)
        also = tuple(dict.fromkeys([*options.also, *wordings]))
        self._searched = {"wordings": list(also)}
        wide = options._replace(also=also, top=max(options.top, notes_considered(budget)))
        found = self._search(filters, period, wide, access._replace(refresh=False))
        found.notices.extend(self.notices)
        answers = self._read(client, found, budget)
        if answers:
            found.notices.drop(*_DOUBTS)
            return answers, found
        nearest = found.results[: options.top]
        return [Answer(**vars(each.hit), answers=False) for each in nearest], found

    def explanation(self) -> dict[str, Any]:
        """Say what was searched for, what was sent where, and what it cost."""
        calls = self._client.calls if self._client else []
        return self._searched | {
            "sent_to": self._setting.destination,
            "sent": [f"{each.hit.path}:{each.window.line}" for each in self._sent],
            "calls": [call._asdict() for call in calls],
        }

    def _budget(self, client: Client) -> int:
        """Work out how many characters of passages the model can take."""
        budget = _PASSAGE_TOKENS * limits.CHARACTERS_PER_TOKEN
        if client.setting.prompt_tokens is None:
            return budget
        room = client.setting.prompt_tokens * limits.CHARACTERS_PER_TOKEN
        return min(budget, room - cost(self._prompt("answer", passages="")))

    def _prompt(self, name: str, **values: str) -> str:
        template = files("recall").joinpath(f"answers/prompts/{name}.txt").read_text("utf-8")
        day = f"{today():%A}, {today()}"
        return Template(template).substitute(
            values, today=day, question=as_data(self._question, _TAGS)
        )

    def _reword(
        self, client: Client, languages: dict[str, int]
    ) -> tuple[list[str], dict[str, str]]:
        commonest = sorted(languages, key=lambda name: (-languages[name], name))
        prompt = self._prompt("reword", languages=", ".join(commonest).title() or "English")
        fields = {"queries": list, "since": str, "until": str}
        reply = client.ask("Rewording the question", prompt, fields)
        queries = [without_syntax(text[:_LONGEST_WORDING]) for text in reply["queries"]]
        period = {}
        for bound in ("since", "until"):
            with suppress(ValueError, UsageError):
                day = str(date.fromisoformat(reply[bound]))
                read_bound(day, bound, today(), None)  # as the filter will
                period[bound] = day
        return list(checked_wordings(queries[:_MAX_WORDINGS])), period

    def _search(
        self, filters: Filters, period: dict[str, str], options: Options, access: Access
    ) -> Found:
        """Search within the model's period, unless the user gave one or it holds no good match."""
        if period and not filters.since and not filters.until:
            within = replace(filters, since=period.get("since"), until=period.get("until"))
            found = search(self._workspace, self._question, within, options, access)
            if found.results and not found.results[0].hit.weak:
                found.notices.drop("undated")  # its advice is about the user's own filter
                self._searched |= period
                return found
        return search(self._workspace, self._question, filters, options, access)

    def _read(self, client: Client, found: Found, budget: int) -> list[Answer]:
        if not found.results:
            return []
        roots = self._workspace.config.roots
        blocks = []
        for place, window in choose_passages(found.results, budget):
            passage = _Passage(found.results[place].hit, window)
            block = _delimited(passage, roots)
            if cost(block) <= budget:
                budget -= cost(block)
                blocks.append(block)
                self._sent.append(passage)
        if not blocks:
            raise ModelError("no passage fits its `context`. Ask more briefly, or raise that")
        prompt = self._prompt("answer", passages="".join(blocks).rstrip())
        fields = {"found": bool, "quotes": list, "reply": str}
        reply = client.ask("Reading your notes", prompt, fields)
        if not reply["found"]:
            return []
        return _verified(reply["reply"], reply["quotes"], self._sent)


def _delimited(passage: _Passage, roots: Sequence[str]) -> str:
    hit, own = passage.hit, passage.window.passage
    inside = [hit.path.removeprefix(f"{root}/") for root in roots]
    attributes = {
        "date": DATE_LABELS.get(own.date_source, "") + own.date,
        "file": min(inside, key=len),
        "title": hit.title,
        "section": own.section,
        "status": "" if hit.status == "active" else hit.status,
        "replaces": ", ".join(map(os.path.basename, hit.replaces)),
        "amended_by": ", ".join(map(os.path.basename, hit.amended_by)),
    }
    labels = [
        f"{name}={json.dumps(redact(value)[-_LONGEST_LABEL:], ensure_ascii=False)}"
        for name, value in attributes.items()
        if value
    ]
    opening = as_data(" ".join(labels), _TAGS)
    return f"<passage {opening}>\n{as_data(passage.text, _TAGS)}\n</passage>\n\n"


def _verified(reply: str, quotations: list[str], sent: Sequence[_Passage]) -> list[Answer]:
    """Cite each quotation. One that the model made up discredits the whole reply."""
    advice = "Ask again, or use a more capable model"
    reply = " ".join(normalize(encodable(reply)).split())
    if not reply or not 1 <= len(quotations) <= _MAX_QUOTATIONS:
        raise ModelError(f"it did not give both a reply and a few quotations. {advice}")
    answers = []
    for quotation in quotations:
        answer = _cited(quotation, sent)
        if not answer:
            raise ModelError(f"it quoted words that are not in your notes. {advice}")
        answers.append(answer)
    reply = _without_false_references(reply, len(answers), sent)
    return [replace(answers[0], reply=reply), *answers[1:]]


def _without_false_references(reply: str, quotations: int, sent: Sequence[_Passage]) -> str:
    """Drop a number that leads to no quotation, and quotation marks round the model's own words."""

    def numbered(match: re.Match[str]) -> str:
        return match[0] if 1 <= int(match[1]) <= quotations else ""

    def quoted(match: re.Match[str]) -> str:
        words = match[0][1:-1]
        is_in_notes = any(find_quotation(words, passage.text) for passage in sent)
        return match[0] if is_in_notes else words

    reply = re.sub(_QUOTED, quoted, reply)
    return re.sub(_REFERENCE, numbered, reply)


def _cited(quotation: str, sent: Sequence[_Passage]) -> Answer | None:
    # The same words may also stand inside another sentence, after a "not".
    exact_first = sorted(sent, key=lambda passage: quotation.strip() not in passage.text)
    for passage in exact_first:
        text, window = passage.text, passage.window
        span = find_quotation(quotation, text)
        if not span:
            continue
        start, end = span
        words = text[start:end]
        line = window.line + text.count("\n", 0, start)
        before = window.segment.text[: window.start] + text[:start]
        earlier = [each for each in window.sentences if each.start <= len(before)]
        own = earlier[-1].stored.passage
        return replace(
            Answer(**vars(passage.hit), answer=words, answers=True),
            weak=False,
            snippet=words,
            highlights=[],
            line=line,
            end_line=line + words.count("\n"),
            column=len(before.rpartition("\n")[2].encode()) + 1,
            section=own.section,
            date=own.date,
            time=own.time,
            date_end=own.date_end,
            date_source=own.date_source,
        )
    return None
