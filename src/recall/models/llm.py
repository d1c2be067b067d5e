"""Asks the person's language model for a JSON object, and keeps count of what was sent."""

import json
import shutil
import time
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from recall import limits
from recall.config import Config
from recall.config.llm import LanguageModel
from recall.config.providers import api_key
from recall.errors import ModelError, ReplyError
from recall.models.protocols import Prompt
from recall.models.registry import load_generator
from recall.reporting import Progress
from recall.results import Finding
from recall.system.escaping import encodable
from recall.system.masking import redact
from recall.text.tokens import estimate_tokens

# Of a reply: bool, str, list for a list of strings, or the keys of a list of objects of strings.
Fields = Mapping[str, type | tuple[str, ...]]
_SCHEMAS = {
    bool: {"type": "boolean"},
    str: {"type": "string"},
    list: {"type": "array", "items": {"type": "string"}},
}
_ADVICE = "Try again, or use a more capable model"
_MAX_BRACES_TRIED = 20


class Call(NamedTuple):
    """What one call cost. Where the service counts no tokens, they are estimated."""

    prompt_tokens: int
    reply_tokens: int
    is_estimate: bool
    seconds: float


class Client:
    """The calls of one operation."""

    def __init__(self, setting: LanguageModel, progress: Progress) -> None:
        self.setting = setting
        self.calls: list[Call] = []
        self._progress = progress
        self._generator = load_generator(setting)

    def ask(self, label: str, text: str, fields: Fields) -> dict[str, Any]:
        """Send a prompt, masked, and return those fields of the reply. A missing one is empty."""
        prompt = Prompt(redact(encodable(text)), _schema(fields))
        estimate = estimate_tokens(prompt.text)
        if estimate > (self.setting.prompt_tokens or estimate):
            raise ModelError("the prompt does not fit its `context`. Ask more briefly")
        started = time.monotonic()
        # A call that fails may be charged for too.
        self.calls.append(Call(estimate, 0, is_estimate=True, seconds=0))
        with self._progress.waiting(label):
            completion = self._generator.generate(prompt)
        self.calls[-1] = Call(
            prompt_tokens=completion.prompt_tokens or estimate,
            reply_tokens=completion.reply_tokens or estimate_tokens(completion.text),
            is_estimate=not completion.prompt_tokens,
            seconds=round(time.monotonic() - started, 1),
        )
        reply = _object_in(completion.text, fields)
        return {name: _field(reply, name, kind) for name, kind in fields.items()}

    @property
    def tokens(self) -> int:
        """The tokens of all calls so far."""
        return sum(call.prompt_tokens + call.reply_tokens for call in self.calls)

    def test(self) -> None:
        """Make one small call, with nothing from the notes in it."""
        self.ask(
            "Testing the model", 'Reply with this JSON object only: {"ok": true}', {"ok": bool}
        )


def _schema(fields: Fields) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    for name, kind in fields.items():
        if isinstance(kind, tuple):
            properties[name] = {"type": "array", "items": _schema(dict.fromkeys(kind, str))}
        else:
            properties[name] = _SCHEMAS[kind]
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _object_in(text: str, fields: Fields) -> dict[str, Any]:
    """Find the JSON object, which may follow the model's thoughts or stand in a code fence."""
    if len(text) > limits.REPLY_CHARS:
        raise ReplyError(f"its reply is far too long. {_ADVICE}")
    if not text.lstrip().startswith(("{", "```")):
        text = text.split("</think>", 1)[-1]
    # The last one, since a model may first repeat the example in the prompt.
    objects = list(_objects_in(text))
    for found in objects[::-1]:
        if found.keys() & fields.keys():
            return found
    is_in_array = "[" in text.partition("{")[0]
    if len(objects) == 1 and not is_in_array:
        return objects[0]
    raise ReplyError(f"its reply is not the JSON that was asked for. {_ADVICE}")


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    decoder = json.JSONDecoder(strict=False)  # which takes a line break inside a string
    end = 0
    for _ in range(_MAX_BRACES_TRIED):
        start = text.find("{", end)
        if start < 0:
            return
        try:
            found, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            end = max(error.pos, start + 1)
        except (ValueError, RecursionError):
            return
        else:
            yield found


def _field(reply: dict[str, Any], name: str, kind: type | tuple[str, ...]) -> Any:
    value = reply.get(name)
    if isinstance(kind, tuple):
        if not isinstance(value or [], list):
            raise ReplyError(f"`{name}` in its reply is no list. {_ADVICE}")
        return [_strings(entry, kind) for entry in value or []]
    if not value:
        return kind()
    if kind is list and isinstance(value, str):
        value = [value]
    is_right = isinstance(value, kind)
    if isinstance(value, list):
        is_right = is_right and all(isinstance(item, str) for item in value)
    if not is_right:
        raise ReplyError(f"`{name}` in its reply is not of the type that was asked for. {_ADVICE}")
    return value


def _strings(entry: Any, keys: tuple[str, ...]) -> dict[str, str]:
    """Take a value of another type as missing, so that one bad entry costs only itself."""
    values = entry if isinstance(entry, dict) else {}
    return {key: value if isinstance(value := values.get(key), str) else "" for key in keys}


def check_llm(config: Config) -> Iterator[Finding]:
    """Check the setting, without calling the model."""
    setting = config.llm
    if not setting:
        return
    if setting.command and not shutil.which(setting.command[0]):
        remedy = "Install it, or choose another model with `recall llm`."
        yield Finding(
            "llm", "problem", f"{setting.command[0]} is no program that can be run", remedy
        )
    elif setting.key_env and not api_key(setting.key_env):
        remedy = "Export it, or put it in secrets.env."
        yield Finding("llm", "problem", f"{setting.key_env} is not set", remedy)
    else:
        yield Finding("llm", "ok", f"`ask` sends to {setting.destination} (not called now)")
