"""The tools. Each one's docstring is its description."""

import re
from dataclasses import asdict

from recall.api import Recall
from recall.mcp import arguments, replies
from recall.mcp.replies import Reply
from recall.notes.show import Document
from recall.system.escaping import code_span, escape_markdown

# Claude Code refuses a result of over 25,000 tokens, and the text stands in it twice.
_MAX_BYTES = 36_000
_INSIDE_A_LINE = r"(?s)(.+:\d+-\d+)@(\d{1,9})"


class Tools:
    def __init__(self, recall: Recall, read_only: bool) -> None:
        self._recall = recall
        self._read_only = read_only

    def mem_context(self, given: arguments.Context) -> Reply:
        """Start here for anything decided, said or done before: one call returns the passages that
        bear on a question, whole and cited. Always add two or three wordings in also.
        With no question, a briefing for the project.
        """
        question = given.question or None
        pack = self._recall.context(
            question,
            given.filters(),
            tokens=given.tokens,
            also=given.also,
            read_only=self._read_only,
        )
        notices = [notice for notice in pack.notices if notice.code != "weak"]  # the text says so
        return Reply(
            replies.with_notices(pack.text, notices),
            pack.to_dict() | {"notices": replies.messages(pack.notices)},
        )

    def mem_ask(self, given: arguments.Ask) -> Reply:
        """Quote the answer to a factual question, or say that it is not recorded.

        Slower than mem_context.
        """
        hits = self._recall.ask(
            given.question,
            given.filters(),
            top=given.top,
            llm=False,
            wait=False,
            read_only=self._read_only,
        )
        answer, answers = (hits[0].answer, hits[0].answers) if hits else (None, False)
        lead = "No answer found.\n\n" if answers is False else "The likeliest passage is first.\n\n"
        if answer:
            lead = f"Answer: {escape_markdown(' '.join(answer.split()))}\n\n"
        text, fields = replies.hits_reply(hits, lead)
        return Reply(text, fields | {"answer": answer, "answers": answers})

    def mem_search_memory(self, given: arguments.Search) -> Reply:
        """List matching notes, a snippet each. Add two or three wordings in also."""
        options = given.model_dump(include={"top", "mode", "dedupe", "rerank", "min_score", "also"})
        return replies.hits_reply(
            self._recall.search(given.query, given.filters(), read_only=self._read_only, **options)
        )

    def mem_get(self, given: arguments.Get) -> Reply:
        """Read a note or a section. Pass next_ref to read on."""
        inside = re.fullmatch(_INSIDE_A_LINE, given.ref)
        document = self._recall.show(inside[1] if inside else given.ref, read_only=self._read_only)
        return _page(document, int(inside[2]) if inside else 0, given.max_chars)

    def mem_recent(self, given: arguments.Recent) -> Reply:
        """List notes, newest first."""
        found = self._recall.recent(
            given.filters(), top=given.top, days=given.days, read_only=self._read_only
        )
        return replies.notes_reply(found)

    def mem_decisions(self, given: arguments.Decisions) -> Reply:
        """List the decisions that notes mark, newest first."""
        found = self._recall.decisions(
            given.topic, given.filters(), top=given.top, read_only=self._read_only
        )
        return replies.listed_reply(found, "decisions")

    def mem_tasks(self, given: arguments.Tasks) -> Reply:
        """List the open tasks that notes mark, newest first."""
        options = given.model_dump(include={"top", "owner", "done"})
        found = self._recall.tasks(
            given.topic, given.filters(), read_only=self._read_only, **options
        )
        return replies.listed_reply(found, "tasks")

    def mem_about(self, given: arguments.About) -> Reply:
        """List the notes about a person, project or thing."""
        listing = self._recall.evolution if given.history else self._recall.memories_about
        return replies.notes_reply(
            listing(given.name, given.filters(), top=given.top, read_only=self._read_only)
        )

    def mem_status(self, given: arguments.Arguments) -> Reply:
        """What is indexed."""
        status = self._recall.status()
        kinds = ", ".join(f"{count} {kind}" for kind, count in status.kinds.items())
        sources = [
            f"{each.path}: {each.notes} notes{', missing' * each.missing}"
            for each in status.sources
        ]
        lines = [
            f"{status.notes} notes ({kinds}); {status.pending} passages pending.",
            *sources,
            *status.advice,
        ]
        return Reply("\n".join(map(escape_markdown, lines)), asdict(status))

    def mem_remember(self, given: arguments.Remember) -> Reply:
        """Save one lasting fact, decision or preference, with its project. Call it when the user
        corrects you or settles something.

        If it replaces a similar note, call again with supersedes.
        """
        options = given.model_dump(include={"kind", "title", "project"})
        note = self._recall.remember(
            given.text, tags=given.tag or (), supersedes=given.supersedes or (), **options
        )
        similar = "".join(f"\nSimilar: {code_span(path)}" for path in note.similar)
        return Reply(
            f"{'Wrote' if note.created else 'Already in'} {code_span(note.path)}{similar}",
            note._asdict(),
        )

    def mem_forget(self, given: arguments.Forget) -> Reply:
        """Delete a note that recall wrote. Only when the user asks."""
        paths = self._recall.forget(given.ref)
        text = replies.with_notices(f"Forgot {code_span(paths[0])}", paths.notices)
        return Reply(text, {"path": paths[0], "removed": paths})


def _page(document: Document, offset: int, max_chars: int) -> Reply:
    """As many whole lines as fit, and where to read on. A line that is too long comes in pieces."""
    rest = document.text[offset:]
    text = rest[:max_chars].encode()[:_MAX_BYTES].decode(errors="ignore")
    ends_inside_a_line = text != rest and rest[len(text)] != "\n"
    if ends_inside_a_line and "\n" in text.lstrip("\n"):
        text, ends_inside_a_line = text[: text.rfind("\n")], False
    last = document.line + text.count("\n")
    next_ref = (
        f"{document.path}:{last + 1}-{document.end_line}" if last < document.end_line else None
    )
    if ends_inside_a_line:
        column = len(text.rpartition("\n")[2]) + (0 if "\n" in text else offset)
        next_ref = f"{document.path}:{last}-{document.end_line}@{column}"
    names = "path line total_lines title date kind status superseded_by amended_by replaces"
    fields = {name: getattr(document, name) for name in names.split()} | {
        "citation": f"{document.path}:{document.line}",
        "text": text,
        "end_line": last,
        "notices": replies.messages(document.notices),
        "truncated": text != rest,
        "next_ref": next_ref,
    }
    labels = [
        code_span(f"{document.path}:{document.line}-{last}"),
        document.date,
        escape_markdown(document.status),
    ]
    labels += (
        [f"superseded by {code_span(document.superseded_by)}"] if document.superseded_by else []
    )
    labels += [f"next_ref {code_span(next_ref)}"] if next_ref else []
    return Reply(replies.with_notices(f"{' · '.join(labels)}\n\n{text}", document.notices), fields)
