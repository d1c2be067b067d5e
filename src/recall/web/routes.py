"""What each of the dashboard's routes answers."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from starlette.datastructures import QueryParams

from recall.api import Recall
from recall.errors import UsageError
from recall.notes.show import Document
from recall.parsing.inline import BLOCK_ID, prose
from recall.parsing.properties import Properties
from recall.parsing.session import is_imported
from recall.results import Answer, Filters, Mode, Results
from recall.system.escaping import printable
from recall.system.masking import redact
from recall.web.render import links_in, render, render_value

NAMES = (
    "search",
    "ask",
    "llm",
    "recent",
    "note",
    "related",
    "image",
    "entities",
    "names",
    "graph",
    "tags",
    "status",
    "findings",
    "months",
    "decisions",
    "tasks",
)

_MAX_LINKS = 300  # of one note that are looked up before it is shown

_CONTROLS = {
    r"--(kind|tag|project|path|since|until|scope|where)\b": lambda flag: (
        f"“{flag[1].capitalize()}”"
    ),
    r"add --include-\w+": lambda _: "tick “Hidden notes”",
    r"--mode hybrid": lambda _: "the Hybrid mode",
    r"`recall recent`": lambda _: "the Timeline",
    r"--top": lambda _: "The number of notes",
    r" Use a path that search printed\.| `recall kg entities` lists some\.": lambda _: "",
    r", or drop them with `recall ingest --prune`": lambda _: "",
    r", or pass (?:it with |another )?--\w+": lambda _: "",
}


class Routes:
    def __init__(self, recall: Recall) -> None:
        self._recall = recall
        self._masked_paths: dict[str, str] = {}

    def search(self, given: QueryParams) -> Any:
        mode = cast(Mode, given.get("mode", "hybrid"))
        query, top = given.get("q", ""), _number(given, "top", 20)
        return _listed(
            self._recall.search(query, _filters(given), top=top, mode=mode, record=False)
        )

    def ask(self, given: QueryParams) -> Any:
        return _listed(
            self._recall.ask(given.get("q", ""), _filters(given), top=_number(given, "top", 5))
        )

    def llm(self, given: QueryParams) -> Any:
        setting = self._recall.llm
        download = 0 if setting else self._recall.ask_download()
        return {"sent_to": setting.destination if setting else None, "download_bytes": download}

    def months(self, given: QueryParams) -> Any:
        return [month._asdict() for month in self._recall.months(_filters(given))]

    def decisions(self, given: QueryParams) -> Any:
        top = _number(given, "top", 50)
        return _listed(self._recall.decisions(given.get("topic"), _filters(given), top=top))

    def tasks(self, given: QueryParams) -> Any:
        found = self._recall.tasks(
            given.get("topic"),
            _filters(given),
            owner=given.get("owner"),
            done="done" in given,
            top=_number(given, "top", 50),
        )
        return _listed(found)

    def findings(self, given: QueryParams) -> Any:
        amiss = (each for each in self._recall.check_notes() if each.level != "ok")
        return [with_control_names(f"{each.message.rstrip('.')}. {each.remedy}") for each in amiss]

    def recent(self, given: QueryParams) -> Any:
        top = _number(given, "top", 200)
        return _listed(self._recall.recent(_filters(given), top=top, each_entry="entries" in given))

    def note(self, given: QueryParams) -> Any:
        reference, line = self._reference(given), None
        if "link" in given:
            reference, line = self._recall.follow(given["link"], reference)
        document = self._recall.show(reference)
        properties = Properties(document.frontmatter)
        agent = (properties.first("agent") or "") if is_imported(properties) else None
        html = render(document.text, document.line, document.body_line, agent)
        values = [[key, render_value(value)] for key, value in document.frontmatter.items()]
        links = links_in(" ".join([html, *(value for _, value in values)]))[:_MAX_LINKS]
        places = self._recall.follow_all(links, document.path)
        return document.to_dict() | {
            "ref": printable(document.path),
            "html": html,
            "properties": values,
            "missing_links": [link for link in links if link not in places],
            "blocks": {
                link: self._block(*places[link]) for link in places if re.fullmatch(BLOCK_ID, link)
            },
            "linked_line": line,
            "linked_from": _listed(self._recall.backlinks(document.path, refresh=False))["items"],
            "titles": self._titles(document),
        }

    def related(self, given: QueryParams) -> Any:
        return _listed(self._recall.related(self._reference(given), top=_number(given, "top", 5)))

    def image(self, given: QueryParams) -> Path:
        return self._recall.image(given.get("link", ""), self._reference(given))

    def entities(self, given: QueryParams) -> Any:
        return [asdict(entity) for entity in self._recall.entities(top=_number(given, "top", 40))]

    def names(self, given: QueryParams) -> Any:
        return self._recall.complete_name(given.get("q", ""), top=_number(given, "top", 12))

    def graph(self, given: QueryParams) -> Any:
        return self._recall.subgraph(
            given.get("name", ""), depth=_number(given, "depth", 1)
        ).to_dict()

    def tags(self, given: QueryParams) -> Any:
        return [tag._asdict() for tag in self._recall.tags(_filters(given))]

    def status(self, given: QueryParams) -> Any:
        status = self._recall.status(refresh=True)
        return asdict(status) | {"advice": list(map(with_control_names, status.advice))}

    def masked(self, value: Any) -> Any:
        """A path that holds a credential goes to the page masked, and is known again when it comes
        back.
        """
        if isinstance(value, dict):
            return {self.masked(key): self.masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.masked(item) for item in value]
        if not isinstance(value, str) or not self._recall.masks_credentials:
            return value
        masked = redact(value)
        if masked != value and value.startswith("/"):
            self._masked_paths[masked] = value
        return masked

    def _reference(self, given: QueryParams) -> str:
        reference = given.get("ref", "")
        return self._masked_paths.get(reference, reference)

    def _block(self, path: str, line: int | None) -> str:
        """Read the words that a reference to a block stands for."""
        return prose(self._recall.show(f"{path}:{line}-{line}", read_only=True).text)

    def _titles(self, document: Document) -> dict[str, str]:
        paths = [*document.replaces, *document.amended_by, *filter(None, [document.superseded_by])]
        return {
            path: self._recall.show(path, read_only=True).title
            for path in paths
            if Path(path).is_file()
        }


def _number(given: QueryParams, name: str, default: int) -> int:
    try:
        return int(given.get(name, default))
    except ValueError:
        raise UsageError(f"{name} must be a whole number.") from None


def _filters(given: QueryParams) -> Filters:
    lists: dict[str, Any] = {
        name: given.getlist(name) for name in ("scope", "kind", "tag", "project", "path", "where")
    }
    return Filters(
        **lists,
        since=given.get("since"),
        until=given.get("until"),
        include_superseded="hidden" in given,
        include_forgotten="hidden" in given,
    )


def _listed(found: Results[Any]) -> dict[str, Any]:
    # The escaped path is what a browser can send back, even for a name that is not UTF-8.
    items = [item.to_dict() | {"ref": printable(item.path)} for item in found]
    for item, fields in zip(found, items, strict=True):
        if isinstance(item, Answer) and item.answer:
            fields["answer_line"] = item.answer_line
    notices = [
        {"code": code, "message": with_control_names(message)} for code, message in found.notices
    ]
    return {"items": items, "notices": notices, "hidden": found.hidden, "matching": found.matching}


def with_control_names(message: str) -> str:
    for flag, control in _CONTROLS.items():
        message = re.sub(flag, control, message)
    return message
