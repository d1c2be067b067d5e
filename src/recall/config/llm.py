"""The `llm` key: which language model to call, and how."""

import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from recall.config import values
from recall.errors import ConfigError

# Each service's address, and the variable that holds its key.
_SERVICES = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
}
_FORMS = {"name": (), "url": ("model", "key_env"), "command": ()}  # with the keys that go with each
_LIMITS = {"timeout": 0.1, "context": 1024}  # with the least of each
_OLLAMA_PORT = 11434
NAMES = "claude, ollama:MODEL, " + ", ".join(f"{service}:MODEL" for service in _SERVICES)


class LanguageModel(NamedTuple):
    """The person's own language model."""

    name: str  # of its backend: chat, ollama, command or claude
    model: str = ""
    url: str = ""
    key_env: str | None = None
    command: tuple[str, ...] = ()
    timeout: float = 120  # seconds for one call
    context: int | None = None  # the tokens that it can read

    @property
    def reply_tokens(self) -> int | None:
        """The part of the context that is kept free for the reply."""
        return self.context // 4 if self.context else None

    @property
    def prompt_tokens(self) -> int | None:
        """The most tokens that a prompt may have, if the context is known."""
        return self.context - self.context // 4 if self.context else None

    @property
    def destination(self) -> str:
        """Say where a prompt goes."""
        if self.name == "claude":
            return "Anthropic, through Claude Code"
        if self.command:
            return f"the command {os.path.basename(self.command[0])}"
        return f"{self.model} at {self.url}"


def check(value: Any, key: str) -> dict[str, Any] | None:
    """Check any form of the key, and return it as a mapping. None is no model."""
    if values.is_off(value) or str(value).lower() == "none":
        return None
    if not isinstance(value, dict):
        value = {"name": value}
    entries = values.mapping(value, "`llm`", (*_FORMS, *_FORMS["url"], *_LIMITS))
    forms = [form for form in _FORMS if form in entries]
    if len(forms) != 1 or not set(entries) <= {forms[0], *_FORMS[forms[0]], *_LIMITS}:
        raise ConfigError("`llm` takes one of: a `name`; a `url` with a `model`; or a `command`.")
    checked: dict[str, Any] = {}
    for name, item in entries.items():
        if name in _LIMITS:
            checked[name] = values.number(item, f"llm.{name}")
            if checked[name] < _LIMITS[name]:
                raise ConfigError(f"`llm.{name}` must be at least {_LIMITS[name]}, not {item}.")
        elif name == "command":
            checked[name] = _command(item)
        else:
            checked[name] = values.text(item, f"llm.{name}")
    if "name" in checked:
        _check_name(checked["name"])
    if "url" in checked:
        _check_endpoint(checked)
    return checked


def _command(value: Any) -> list[str]:
    is_list = isinstance(value, list) and value and str(value[0]).strip()
    if not is_list or any(isinstance(word, dict | list) or "\0" in str(word) for word in value):
        example = "[llm, -m, some-model]"
        raise ConfigError(f"`llm.command` runs with no shell, so it is a list, as in {example}.")
    return [str(word) for word in value]


def _check_name(name: str) -> None:
    service, _, model = name.partition(":")
    if service not in ("claude", "ollama", *_SERVICES):
        raise ConfigError(f"unknown language model {name!r}. Use one of: {NAMES}.")
    if not model and service != "claude":
        raise ConfigError(f"{service} needs the name of a model, as in {service}:MODEL.")


def _check_endpoint(checked: dict[str, Any]) -> None:
    if not re.fullmatch(r"https?://[^\s@?#]+", checked["url"]):
        raise ConfigError(
            "`llm.url` must look like http://localhost:8080/v1, with no password or query. "
            "`key_env` names the variable that holds a key."
        )
    if "model" not in checked:
        raise ConfigError("`llm.url` needs a `model` beside it.")
    if not re.fullmatch(r"[A-Za-z_]\w*", checked.get("key_env", "NONE"), re.ASCII):
        raise ConfigError("`llm.key_env` is the name of a variable, such as MY_KEY, not the key.")


def resolve(checked: dict[str, Any] | None, file: Path) -> LanguageModel | None:
    """Fill in the address, the key's variable and the program's path."""
    if checked is None:
        return None
    if "command" in checked:
        program, *arguments = checked["command"]
        if "/" in program:  # it runs in another folder
            program = str(values.locate(program, file))
        llm = LanguageModel("command", command=(program, *arguments))
    elif "url" in checked:
        url = checked["url"].rstrip("/").removesuffix("/chat/completions")
        llm = LanguageModel("chat", checked["model"], url, checked.get("key_env"))
    else:
        llm = _named(checked["name"])
    context = int(checked["context"]) if "context" in checked else llm.context
    return llm._replace(timeout=checked.get("timeout", llm.timeout), context=context)


def _named(name: str) -> LanguageModel:
    service, _, model = name.partition(":")
    if service == "claude":
        return LanguageModel("claude", model, command=("claude",))
    if service == "ollama":  # on a laptop's processor, a call can take minutes
        return LanguageModel("ollama", model, _ollama_url(), timeout=300, context=8192)
    url, key_env = _SERVICES[service]
    return LanguageModel("chat", model, url, key_env)


def _ollama_url() -> str:
    """Read OLLAMA_HOST as Ollama does: the scheme and the port may be left out."""
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    if "://" in host:
        return host
    has_port = re.search(r":\d+$", host)
    return f"http://{host}" if has_port else f"http://{host}:{_OLLAMA_PORT}"
