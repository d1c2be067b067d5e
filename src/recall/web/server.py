"""The dashboard's routes, served on the loopback address."""

import json
import secrets
import socket
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from recall.api import Recall
from recall.errors import NotFoundError, RecallError, UsageError
from recall.plumbing.printable import printable
from recall.records import Filters, Mode, Results
from recall.web.guard import Guard
from recall.web.render import render

_DEFAULT_PORT = 8377
_STATIC = Path(__file__).with_name("static")


def serve(recall: Recall, port: int | None, announce: Callable[[str], None]) -> None:
    with _listen(port) as listener:
        port, token = int(listener.getsockname()[1]), secrets.token_urlsafe(24)
        config = uvicorn.Config(
            build_app(recall, port, token),
            log_level="error",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        announce(f"http://127.0.0.1:{port}/?token={token}")
        uvicorn.Server(config).run(sockets=[listener])


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", _DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise RecallError(f"Cannot listen on port {port} ({error.strerror}). Choose another with --port.") from None


def build_app(recall: Recall, port: int, token: str) -> ASGIApp:
    def search(given: QueryParams) -> Any:
        mode = cast(Mode, given.get("mode", "hybrid"))
        query, top = given.get("q", ""), _number(given, "top", 20)
        return _listed(recall.search(query, _filters(given), top=top, mode=mode, record=False))

    def note(given: QueryParams) -> Any:
        document = recall.show(given.get("ref", ""))
        return document.to_dict() | {"html": render(document.text, document.body_line - document.line + 1)}

    answers: dict[str, Callable[[QueryParams], Any]] = {
        "search": search,
        "note": note,
        "recent": lambda given: _listed(recall.recent(_filters(given), top=_number(given, "top", 200))),
        "entities": lambda given: [asdict(entity) for entity in recall.entities(top=_number(given, "top", 40))],
        "graph": lambda given: recall.subgraph(given.get("name", ""), depth=_number(given, "depth", 1)).to_dict(),
        "status": lambda given: asdict(recall.status()),
    }
    routes = [
        Route("/", lambda request: FileResponse(_STATIC / "index.html")),
        *(Route(f"/api/{name}", _endpoint(answer)) for name, answer in answers.items()),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    return Guard(Starlette(routes=routes), port, token)


def _endpoint(answer: Callable[[QueryParams], Any]) -> Callable[[Request], Response]:
    def respond(request: Request) -> Response:
        try:
            body, status = answer(request.query_params), 200
        except RecallError as error:
            body = {"error": printable(str(error))}
            status = 404 if isinstance(error, NotFoundError) else 400 if isinstance(error, UsageError) else 500
        return Response(json.dumps(body), status, media_type="application/json")

    return respond


def _number(given: QueryParams, name: str, default: int) -> int:
    try:
        return int(given.get(name, default))
    except ValueError:
        raise UsageError(f"{name} must be a whole number.") from None


def _filters(given: QueryParams) -> Filters:
    lists: dict[str, Any] = {name: given.getlist(name) for name in ("scope", "kind", "tag", "project", "path", "where")}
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
    return {"items": items, "notices": [notice._asdict() for notice in found.notices], "hidden": found.hidden}
