"""Posts JSON to a model service, retries what may pass, and words the failures."""

import ipaddress
import json
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from recall import limits
from recall.errors import ModelError, RefusedError

_RETRIED = (408, 409, 429, 500, 502, 503, 504, 529)
_REFUSED = (400, 413, 422)
_NO_CREDIT = r"(?i)insufficient_quota|per.?day|credit balance"
_CONNECT_SECONDS = 5
_LONGEST_MESSAGE = 200


class Patience(NamedTuple):
    attempts: int
    timeout: float  # seconds for one attempt
    longest_pause: float
    retries_timeouts: bool = True


class RateLimitedError(RefusedError):
    """A service limited the rate twice running, and a smaller request may pass."""


class _Reply(NamedTuple):
    status: int  # an error inside a 200 has its own
    sent_status: int
    headers: httpx.Headers
    text: str
    body: Any


class Endpoint:
    """One service. `key` was read from the variable `key_env`, and goes only to `url`."""

    def __init__(self, url: str, key: str | None, key_env: str | None, patience: Patience) -> None:
        if key and not (key.isascii() and key.isprintable()):
            raise ModelError(f"{key_env} holds characters that no key has. Set it again")
        self._url = url
        self._key = key
        self._key_env = key_env
        self._patience = patience

    def post(self, route: str, request: dict[str, Any], *, can_shrink: bool = False) -> Any:
        """Return the reply's JSON, or None if it is something else."""
        url = f"{self._url}/{route}"
        for attempt in range(self._patience.attempts):
            pause = 0.5 * 2**attempt
            try:
                reply = self._send(url, request)
            except (ImportError, ValueError):
                advice = "Set HTTPS_PROXY to an http:// address"
                raise ModelError(f"its proxy is of a kind that cannot be used. {advice}") from None
            except httpx.ReadTimeout:
                failure = f"{url} gave no reply within {self._patience.timeout:g} s"
                if not self._patience.retries_timeouts:
                    raise ModelError(f"{failure}. Raise `timeout`, or use a faster model") from None
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                advice = "Check the address, and that the server is running"
                failure = f"{url} cannot be reached ({type(error).__name__}). {advice}"
                if isinstance(error, httpx.ConnectError | httpx.InvalidURL) and attempt:
                    break
            else:
                if reply.status < 300:
                    return reply.body
                failure = self._describe(url, reply)
                if not _may_pass(reply, failure):
                    break
                if reply.status == 429 and attempt and can_shrink:
                    raise RateLimitedError(failure)
                if reply.status == 429:
                    pause *= 4
                pause = max(_retry_after(reply), pause if attempt else 0)
            if attempt + 1 < self._patience.attempts:
                time.sleep(min(pause, self._patience.longest_pause))
        raise ModelError(failure)

    def _send(self, url: str, request: dict[str, Any]) -> _Reply:
        deadline = time.monotonic() + self._patience.timeout
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        timeout = httpx.Timeout(self._patience.timeout, connect=_CONNECT_SECONDS)
        content = bytearray()
        with httpx.stream(
            "POST",
            url,
            json=request,
            headers=headers,
            timeout=timeout,
            trust_env=not _is_loopback(url),
        ) as response:
            for chunk in response.iter_bytes():
                content += chunk
                # Some services send spaces while they work, and httpx times only the silences.
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("the reply took too long")
                if len(content) > limits.RESPONSE_BYTES:
                    raise ModelError(f"{url} sent far too much. Check the url")
        text = content.decode(errors="replace")
        body = None
        with suppress(ValueError, RecursionError):
            body = json.loads(text)
        return _Reply(_status(response, body), response.status_code, response.headers, text, body)

    def _describe(self, url: str, reply: _Reply) -> str:
        if reply.status in (401, 403):  # such answers often quote the key
            advice = f"Check {self._key_env}" if self._key_env else "Name a key with `key_env`"
            return f"{url} refused the key (HTTP {reply.status}). {advice}"
        message = str(_error_in(reply.body).get("message") or reply.text)
        if self._key:
            message = message.replace(self._key, "…")
        message = " ".join(message.split())[:_LONGEST_MESSAGE].rstrip(".")
        answer = f"HTTP {reply.status}" if reply.status == reply.sent_status else "with an error"
        failure = f"{url} answered {answer}: {message}"
        if _has_no_credit(reply):
            return f"{failure}. Add credit, or wait for the quota"
        if reply.status == 404:
            return f"{failure}. Check the model's name and the url"
        if reply.status in _RETRIED:
            return f"{failure}. Try again later"
        return failure


def _error_in(body: Any) -> dict[str, Any]:
    """Find the error, which may be an object or a string, and which Gemini wraps in an array."""
    if isinstance(body, list) and body:
        body = body[0]
    error = body.get("error") if isinstance(body, dict) else None
    if not error:
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _status(response: httpx.Response, body: Any) -> int:
    error = _error_in(body)
    if not response.is_success or not error:
        return response.status_code
    code = error.get("code")
    return code if isinstance(code, int) and code >= 400 else 400


def _has_no_credit(reply: _Reply) -> bool:
    if reply.status == 402:
        return "Retry-After" not in reply.headers
    return re.search(_NO_CREDIT, reply.text) is not None


def _may_pass(reply: _Reply, failure: str) -> bool:
    """Tell whether to try again. Raises RefusedError where only another request could pass."""
    if _has_no_credit(reply):
        return False
    if reply.status in _REFUSED or (reply.status != 429 and "too large" in reply.text):
        raise RefusedError(failure)
    return reply.status in (402, *_RETRIED)


def _retry_after(reply: _Reply) -> float:
    """Read how long the service asks us to wait, in seconds."""
    with suppress(KeyError, ValueError):
        return int(reply.headers["retry-after-ms"]) / 1000
    if delay := re.search(r'"retryDelay":\s*"(\d+(?:\.\d+)?)s"', reply.text):  # Gemini
        return float(delay[1])
    value = reply.headers.get("Retry-After", "0.5")
    try:
        if value[:1].isdigit():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except (ValueError, TypeError):
        return 1


def _is_loopback(url: str) -> bool:
    """A proxy would carry the notes off the machine that the user kept them on."""
    host = httpx.URL(url).host
    with suppress(ValueError):
        address = ipaddress.ip_address(host)
        return address.is_loopback or address.is_unspecified
    return f".{host}".rstrip(".").endswith(".localhost")
