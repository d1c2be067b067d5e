"""Has the person's language model read their sessions, and keeps what it can verify."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from recall.answers.verify import find_quotation
from recall.corpus import Corpus
from recall.errors import ModelError, RecallError, ReplyError, UsageError
from recall.index.workspace import Access, Budget, Workspace
from recall.memory import items, session_notes
from recall.memory.distill_prompt import LONGEST_SENTENCE, LONGEST_SUMMARY, REPLY_FIELDS, Prompts
from recall.memory.distilled import DistilledLog
from recall.memory.exchanges import Extract, evidence_in, exchanges_in, extracts
from recall.memory.folder import MemoryFolder, id_of, properties_of, read_note, without_digest
from recall.memory.items import Evidence, Item
from recall.memory.session_notes import LONGEST_TITLE, one_line
from recall.models.llm import Client
from recall.notes.view import View
from recall.parsing.frontmatter import read_frontmatter
from recall.parsing.properties import Properties
from recall.parsing.records import YOU, Note
from recall.parsing.session import is_imported
from recall.parsing.status import NOT_IN_FORCE
from recall.reporting import Progress
from recall.results import FileWarning, Filters
from recall.sources.projects import Project
from recall.store import notes
from recall.system.escaping import without_links
from recall.text.tokens import estimate_tokens

_MAX_BAD_REPLIES = 3  # in a row; then the model is at fault, and not the sessions


@dataclass(kw_only=True)
class DistillReport:
    """What a run did. A dry run gives the sessions and the tokens that it would take."""

    sessions: int = 0
    added: int = 0
    repeated: int = 0
    replaced: int = 0
    rejected: int = 0
    tokens: int = 0
    remaining: int = 0  # sessions
    projects: Counter[str] = field(default_factory=Counter)  # the sessions of each
    failure: str | None = None
    warnings: list[FileWarning] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"warnings": [warning._asdict() for warning in self.warnings]}


class _Session(NamedTuple):
    """A session's note, with what the model has not read of it."""

    path: Path
    id: str
    project: Project
    extracts: list[Extract]


class Distiller:
    """One run. `on_spent` is told of the tokens of each call."""

    def __init__(
        self,
        workspace: Workspace,
        max_tokens: int,
        on_spent: Callable[[int], None] = lambda tokens: None,
    ) -> None:
        config = workspace.config
        self._folder = MemoryFolder(config)
        self._workspace = workspace
        self._max_tokens = max_tokens
        self._on_spent = on_spent
        self._prompts = Prompts(config.llm)
        self._report = DistillReport()
        self._items: dict[Path, Item] = {}  # those in force
        self._forgotten: set[str] = set()

    def estimate(self, filters: Filters) -> DistillReport:
        """Count what a run would read, without calling the model."""
        return self._estimate(self._load(filters))

    def run(self, filters: Filters) -> DistillReport:
        """Distil the sessions that are new or have grown, oldest first."""
        config = self._workspace.config
        if not config.llm:
            message = "Distilling needs a language model. Choose one with `recall llm NAME`."
            raise UsageError(" ".join([message, *config.warnings]))
        client = Client(config.llm, Progress())  # the run has one bar for all its calls
        with self._folder.locked("distill", timeout=0) as is_alone:
            if not is_alone:
                raise RecallError("Another `recall distill` is running. Try again when it ends.")
            sessions = self._load(filters)
            total = self._estimate(sessions).tokens
            try:
                with self._workspace.progress.task("Distilling", total, "tokens") as advance:
                    self._distil_all(sessions, client, advance)
            except ModelError as error:
                self._report.failure = f"The language model failed: {error}."
        self._report.remaining = len(sessions) - self._report.sessions
        if self._report.tokens:
            self._workspace.ingest(Budget(embed_seconds=0))
            self._workspace.refresh(Access(needs_vectors=True))
        return self._report

    def _load(self, filters: Filters) -> list[_Session]:
        """Read the items in force, and list the sessions that have something new."""

        def listed(corpus: Corpus) -> tuple[list[Note], list[Note]]:
            of_kinds = Filters(path=f"{self._folder.path}/")
            return (
                _in_force(View(corpus, replace(filters, kind="session", include_forgotten=True))),
                _in_force(View(corpus, replace(of_kinds, not_kind="session"))),
            )

        sessions, others = self._workspace.read(listed, Access(refresh=True))
        paths = [Path(note.path) for note in others if note.kind in items.KINDS]
        self._items = {path: Item.read(path) for path in paths if path.is_file()}
        sessions.sort(key=lambda note: (str(note.frontmatter.get("started_at")), note.path))
        return list(self._unread(sessions))

    def _unread(self, sessions: list[Note]) -> Iterator[_Session]:
        ignored = [name.casefold() for name in self._folder.ignored_projects]
        for note in sessions:
            path, properties = Path(note.path), Properties(note.frontmatter)
            project = Project.named_in(note.frontmatter)
            is_left_out = properties.first("scripted") or (project.name or "").casefold() in ignored
            session_id = id_of(path)
            if is_left_out or not (is_imported(properties) and session_id):
                continue
            try:
                exchanges = exchanges_in(read_note(path))
            except OSError as error:
                message = f"cannot be read ({error.strerror}); skipped. Check its permissions."
                self._report.warnings.append(FileWarning(note.path, message))
                continue
            read = DistilledLog(self._folder, session_id).exchange_ids()
            if unread := [exchange for exchange in exchanges if exchange.id not in read]:
                parts = list(extracts(unread, self._prompts.session_room))
                yield _Session(path, session_id, project, parts)

    def _estimate(self, sessions: list[_Session]) -> DistillReport:
        report = DistillReport(warnings=self._report.warnings)
        for session in sessions:
            known = self._known(session.project)
            tokens = sum(self._prompts.tokens(extract, known) for extract in session.extracts)
            if report.tokens + tokens > self._max_tokens and report.sessions:
                break
            report.sessions += 1
            report.tokens = min(report.tokens + tokens, self._max_tokens)
            report.projects[session.project.name or ""] += 1
        report.remaining = len(sessions) - report.sessions
        return report

    def _known(self, project: Project) -> list[Item]:
        return [
            item
            for item in self._items.values()
            if not item.project.name or item.project.is_same_as(project)
        ]

    def _distil_all(
        self, sessions: list[_Session], client: Client, advance: Callable[[int], None]
    ) -> None:
        """Go past a session that gets a bad reply, lest it hold up the later ones for ever."""
        bad_in_a_row = 0
        for session in sessions:
            try:
                if not self._distil(session, client, advance):
                    return
            except ReplyError as error:
                bad_in_a_row += 1
                if bad_in_a_row == _MAX_BAD_REPLIES:
                    raise
                self._report.failure = f"The language model failed on {session.path}: {error}."
                continue
            bad_in_a_row = 0
            self._report.sessions += 1
            self._report.projects[session.project.name or ""] += 1

    def _distil(self, session: _Session, client: Client, advance: Callable[[int], None]) -> bool:
        """Read a session, and tell whether the tokens sufficed."""
        for extract in session.extracts:
            if not session.path.is_file():  # it was forgotten meanwhile
                break
            summary = properties_of(read_note(session.path)).first("summary") or ""
            prompt = self._prompts.text(extract, self._known(session.project), summary)
            if self._report.tokens + estimate_tokens(prompt) > self._max_tokens:
                return False
            try:
                reply = client.ask("Distilling", prompt, REPLY_FIELDS)
            finally:
                spent = client.tokens - self._report.tokens
                self._report.tokens += spent
                self._on_spent(spent)
            with self._folder.locked():
                self._keep(reply, session, extract)
            advance(spent)
        return True

    def _keep(self, reply: dict[str, Any], session: _Session, extract: Extract) -> None:
        """Store a reply. The log comes last, so that a killed run repeats at most this call."""
        if not session.path.is_file():
            return
        self._forgotten = self._folder.forgotten()
        _name_session(self._folder, session.path, reply["title"], reply["summary"])
        top = read_frontmatter(read_note(session.path)).body_start
        for proposed in reply["items"]:
            is_preference = proposed["kind"].strip().lower() == "preference"
            found = extract.find(proposed["evidence"], only_persons=is_preference)
            outcome = "rejected"
            if found:
                evidence = evidence_in(*found, session.path, session.id, top)
                outcome = self._store(proposed, evidence, session.project, found[0].text)
            setattr(self._report, outcome, getattr(self._report, outcome) + 1)
        DistilledLog(self._folder, session.id).add(each.id for each in extract.exchanges)

    def _store(
        self, proposed: dict[str, str], evidence: Evidence, project: Project, message: str
    ) -> str:
        """Add, repeat, replace or reject an item, and say which."""
        kind = proposed["kind"].strip().lower()
        says = one_line(proposed["says"], LONGEST_SENTENCE)
        if kind not in items.KINDS or not says or evidence.message_id in self._forgotten:
            return "rejected"
        same = self._named(says, project)
        replaced = self._named(proposed["replaces"], project)
        if not replaced:
            same = same or self._named(proposed["repeats"], project)
        if same:
            if _is_echo(same, evidence, message):
                return "rejected"
            self._items[same.path] = items.add_evidence(self._folder, same, evidence)
            return "repeated"
        if replaced and not items.may_replace(evidence, replaced):
            # The person's words are kept beside a note of their own. Anything else gives way.
            if replaced.may_change or evidence.speaker != YOU:
                return "rejected"
            replaced = None
        new = items.create(self._folder, kind, says, evidence, project, replaced)
        self._items[new.path] = new
        if replaced:
            del self._items[replaced.path]
        return "replaced" if replaced else "added"

    def _named(self, sentence: str, project: Project) -> Item | None:
        """Find the item that has this sentence, as its note reads now."""
        kind, colon, rest = sentence.partition(": ")  # a model may copy the whole line
        wanted = items.sentence_id(rest if colon and kind in items.KINDS else sentence)
        for item in self._known(project) if sentence.strip() else ():
            if wanted in item.sentence_ids and item.path.is_file():
                return Item.read(item.path)
        return None


def _in_force(view: View) -> list[Note]:
    ids = [
        each for each in notes.newest(view.index, view.selection, -1) if not view.is_hidden(each)
    ]
    found = notes.notes(view.index, ids).values()
    return [note for note in found if note.status not in NOT_IN_FORCE]


def _is_echo(item: Item, evidence: Evidence, message: str) -> bool:
    """Tell whether the words only recite an item, from a briefing or a prompt's notes."""
    is_cited = (id_of(item.path) or item.path.name) in message
    return is_cited or (evidence.speaker != YOU and bool(find_quotation(item.says, message)))


def _name_session(folder: MemoryFolder, note: Path, title: str, summary: str) -> None:
    """Give a note its title and summary, unless the person has edited it."""
    as_written = without_digest(read_note(note))
    if as_written is None or not folder.holds(note):
        return
    properties = properties_of(as_written)
    earlier = properties.first("summary") or ""
    # A second title would have all of a long session embedded again.
    title = "" if earlier else one_line(without_links(title), LONGEST_TITLE)
    summary = one_line(without_links(summary), LONGEST_SUMMARY)
    if title or summary:
        title = title or properties.first("title") or ""
        folder.write(note, session_notes.with_summary(as_written, title, summary or earlier))
