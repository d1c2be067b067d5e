"""The chat client, against a loopback server that fails as the real services do."""

import json

import pytest
from conftest import said

from recall import ConfigError, ModelError, Progress
from recall.config import llm
from recall.models.llm import Client

KEY = "test-key-5f1c9"
REPLY = json.dumps({"ok": True})


def completion(content=REPLY, finish_reason="stop", usage=None, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice], "usage": usage}


def client(value):
    return Client(llm.resolve(llm.check(value, "llm"), None), Progress())


def ask(endpoint, prompt="Is it so?", **more):
    return client({"url": endpoint.url, "model": "small", **more}).ask("", prompt, {"ok": bool})["ok"]


def test_a_key_goes_only_where_it_was_named_for(endpoint, monkeypatch):
    endpoint.respond = lambda request: completion()
    monkeypatch.setenv("OPENAI_API_KEY", "other")
    with pytest.raises(ModelError, match="MY_KEY is not set"):
        ask(endpoint, key_env="MY_KEY")
    monkeypatch.setenv("MY_KEY", KEY)
    assert ask(endpoint)
    assert ask(endpoint, key_env="MY_KEY")
    assert [key for _, key, _ in endpoint.requests] == [None, f"Bearer {KEY}"]


def test_refused_parameters_are_renamed_or_dropped_and_remembered(endpoint):
    def respond(request):
        for name in ("max_tokens", "temperature", "response_format"):
            if name in request:
                return 400, {"error": {"message": f"Unsupported parameter: '{name}'."}}
        return completion()

    endpoint.respond = respond
    model = client({"url": endpoint.url, "model": "small"})
    model.test()
    model.test()
    assert len(endpoint.requests) == 5
    assert set(endpoint.requests[-1][2]) == {"model", "messages", "max_completion_tokens"}


def test_a_reply_that_reasoning_used_up_or_holds(endpoint):
    endpoint.respond = lambda request: completion("", "length") if "max_tokens" in request else completion()
    assert ask(endpoint)
    endpoint.respond = lambda request: completion("", reasoning_content=REPLY)
    assert ask(endpoint)


@pytest.mark.parametrize(
    ("status", "body", "message", "requests"),
    [
        (401, {"error": {"message": f"Bad key {KEY}"}}, "refused the key.*Check MY_KEY", 1),
        (404, {"error": "no model small"}, "no model small. Check the model's name", 1),
        (429, {"error": {"message": "Out of credit", "code": "insufficient_quota"}}, "Add credit", 1),
        (429, [{"error": {"message": "Slow down"}}], "Slow down. Try again later", 2),
        (200, {"error": {"message": "The provider is down", "code": 502}}, "The provider is down", 2),
        (200, {"error": "The model is loading"}, "answered with an error: The model is loading", 1),
        (400, {"error": {"message": f"Too long for {KEY}"}}, "Too long.*`context`", 1),
        (200, "a web page", "did not answer as a chat API does", 1),
    ],
)
def test_a_failure_names_its_cause_and_its_remedy(endpoint, monkeypatch, status, body, message, requests):
    monkeypatch.setenv("MY_KEY", KEY)
    endpoint.respond = lambda request: (status, body)
    with pytest.raises(ModelError, match=message) as caught:
        ask(endpoint, key_env="MY_KEY")
    assert KEY not in str(caught.value)
    assert len(endpoint.requests) == requests


def test_a_silently_cut_prompt_is_noticed(endpoint):
    endpoint.respond = lambda request: completion(usage={"prompt_tokens": 2048})
    assert ask(endpoint, "word " * 2000)
    with pytest.raises(ModelError, match="read only 2,048 tokens"):
        ask(endpoint, "word " * 2800)


def test_ollama_is_told_its_context_and_not_to_cut(endpoint, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", endpoint.host)
    endpoint.respond = lambda request: (200, {"message": {"content": REPLY}, "prompt_eval_count": 31})
    model = client("ollama:qwen3:8b")
    model.test()
    ((path, _, request),) = endpoint.requests
    assert (path, request["model"], request["truncate"]) == ("/api/chat", "qwen3:8b", False)
    assert (request["options"]["num_ctx"], model.calls[0].prompt_tokens) == (8192, 31)


@pytest.mark.parametrize(
    "value",
    ["openai", {"command": "llm -m x"}, {"url": "http://h/v1"}, {"url": "http://u:p@h", "model": "m"},
     {"url": "http://h", "model": "m", "key_env": "sk-a-b"}, {"name": "claude", "context": 10},
     {"name": "openai:m", "url": "http://h"}],
)  # fmt: skip
def test_a_wrong_setting_is_refused(value):
    with pytest.raises(ConfigError):
        llm.check(value, "llm")


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (429, {"message": "No credit left", "code": "insufficient_quota"}),
        (200, {"message": "No credit left", "code": 403}),
    ],
)
def test_embedding_stops_at_a_lasting_error(corpus, endpoint, status, error):
    corpus.configure(f"provider: {{name: openai, url: '{endpoint.url}', model: m}}")
    endpoint.respond = lambda request: (status, {"error": error})
    report = corpus.api.ingest()
    assert (report.failed, len(endpoint.requests)) == (True, 1)
    assert ("No credit left" if status == 429 else "refused the key") in said(report)
