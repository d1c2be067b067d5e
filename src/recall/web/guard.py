"""Keeps the dashboard to the person who started it.

Other sites and other users can reach a loopback port too.
"""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self.app, self.token = app, token
        self.hosts = {
            f"{name}{'' if port == 80 else f':{port}'}" for name in ("127.0.0.1", "localhost")
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope))
        await (PlainTextResponse(refusal, 403) if refusal else self.app)(
            scope, receive, send_with_headers
        )

    def _refusal(self, request: Request) -> str | None:
        host = request.headers.get("host")
        if host not in self.hosts:  # a site that points its own name at this machine
            return "The dashboard answers only at 127.0.0.1 and localhost."
        if request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return "The dashboard does not answer other sites."
        # The program's own scripts and styles.
        is_public = request.scope["path"].startswith("/static/")
        if not is_public and not secrets.compare_digest(
            request.query_params.get("token", "").encode(), self.token.encode()
        ):
            return "The token is missing or from an earlier run. Open the address that `recall web` printed."
        return None
