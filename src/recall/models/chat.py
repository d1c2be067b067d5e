"""A language model behind a chat-completions endpoint, or behind Ollama's own."""

from typing import Any

from recall.config.llm import LanguageModel
from recall.config.providers import api_key
from recall.errors import ModelError, RefusedError
from recall.models.http import Endpoint, Patience
from recall.models.protocols import Completion, Generator, Prompt

_MAX_TOKENS = 4096  # of a reply, with its reasoning
# Services differ in which of these they take. A refused one is renamed, or else left out.
_OPTIONAL = {
    "max_completion_tokens": None,
    "max_tokens": "max_completion_tokens",
    "temperature": None,
    "response_format": None,
}
# No tokenizer packs prose tighter than this, so a lower count means that the prompt was cut.
_MAX_BYTES_PER_TOKEN = 6
_NEVER_CUT_BELOW = 2048  # tokens


def load(setting: LanguageModel) -> Generator:
    key = api_key(setting.key_env) if setting.key_env else None
    if setting.key_env and not key:
        raise ModelError(f"{setting.key_env} is not set. Export it, or put it in secrets.env")
    patience = Patience(
        attempts=2, timeout=setting.timeout, longest_pause=10, retries_timeouts=False
    )
    endpoint = Endpoint(setting.url, key, setting.key_env, patience)
    return Ollama(setting, endpoint) if setting.name == "ollama" else Chat(setting, endpoint)


class Chat:
    """A chat-completions client. It remembers which parameters the service refused."""

    def __init__(self, setting: LanguageModel, endpoint: Endpoint) -> None:
        self._setting = setting
        self._endpoint = endpoint
        self._parameters: dict[str, Any] = {
            "temperature": 0,
            "max_tokens": min(setting.reply_tokens or _MAX_TOKENS, _MAX_TOKENS),
            "response_format": None,  # filled in for each prompt
        }

    def generate(self, prompt: Prompt) -> Completion:
        body = self._post(prompt)
        try:
            choice = body["choices"][0]
            message = choice["message"]
            is_cut_off = choice.get("finish_reason") == "length"
            text = message.get("content")
            if not text and not is_cut_off:  # LM Studio may put the whole reply here
                text = message.get("reasoning_content")
        except (LookupError, TypeError, AttributeError):
            raise _not_that_api(self._setting) from None
        if is_cut_off and not text and self._lift_limit():  # it was all spent on reasoning
            return self.generate(prompt)
        usage = body.get("usage")
        completion = _completion(text, usage, "prompt_tokens", "completion_tokens")
        self._check_whole(prompt, completion)
        return completion

    def _post(self, prompt: Prompt) -> Any:
        while True:
            request: dict[str, Any] = {"model": self._setting.model, "messages": _messages(prompt)}
            request |= self._parameters
            if "response_format" in request:
                schema = {"name": "reply", "strict": True, "schema": prompt.schema}
                request["response_format"] = {"type": "json_schema", "json_schema": schema}
            try:
                return self._endpoint.post("chat/completions", request)
            except RefusedError as error:
                if not self._drop_parameter_named_in(str(error)):
                    raise _refused(error) from None

    def _drop_parameter_named_in(self, refusal: str) -> bool:
        refusal = refusal.lower().replace("json_schema", "response_format")
        for name, other_name in _OPTIONAL.items():
            if name in self._parameters and name in refusal:
                value = self._parameters.pop(name)
                if other_name:
                    self._parameters[other_name] = value
                return True
        return False

    def _lift_limit(self) -> bool:
        names = self._parameters.keys() & {"max_tokens", "max_completion_tokens"}
        for name in names:
            del self._parameters[name]
        return bool(names)

    def _check_whole(self, prompt: Prompt, completion: Completion) -> None:
        """Ollama's /v1 cuts a long prompt without a word, and the instructions go first."""
        at_least = len(prompt.text.encode()) // _MAX_BYTES_PER_TOKEN
        counted = completion.prompt_tokens
        if counted and counted < at_least and at_least > _NEVER_CUT_BELOW:
            raise ModelError(
                f"{self._setting.url} read only {counted:,} tokens of the prompt. "
                "Set `context` to what it can read; for Ollama, use `llm: ollama:MODEL`"
            )


class Ollama:
    """Ollama's own API, since only that can widen its context and forbid it to cut a prompt."""

    def __init__(self, setting: LanguageModel, endpoint: Endpoint) -> None:
        self._setting = setting
        self._endpoint = endpoint

    def generate(self, prompt: Prompt) -> Completion:
        setting = self._setting
        options = {
            "temperature": 0,
            "num_ctx": setting.context,
            "num_predict": setting.reply_tokens,
        }
        request = {
            "model": setting.model,
            "messages": _messages(prompt),
            "format": prompt.schema,
            "options": options,
            "stream": False,
            "think": False,
            "truncate": False,
        }
        try:
            body = self._endpoint.post("api/chat", request)
            text = body["message"]["content"]
        except RefusedError as error:
            raise _refused(error) from None
        except (LookupError, TypeError):
            raise _not_that_api(setting) from None
        return _completion(text, body, "prompt_eval_count", "eval_count")


def _messages(prompt: Prompt) -> list[dict[str, str]]:
    return [{"role": "user", "content": prompt.text}]  # not every model has a system role


def _completion(text: Any, usage: Any, prompt_key: str, reply_key: str) -> Completion:
    def count(key: str) -> int | None:
        value = usage.get(key) if isinstance(usage, dict) else None
        return value if isinstance(value, int) else None

    return Completion(text if isinstance(text, str) else "", count(prompt_key), count(reply_key))


def _refused(error: RefusedError) -> ModelError:
    return ModelError(f"{error}. Check the model's name, its key and its `context`")


def _not_that_api(setting: LanguageModel) -> ModelError:
    return ModelError(f"{setting.url} did not answer as a chat API does. Check the url")
