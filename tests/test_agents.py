"""The MCP server, through the SDK's own client, and the skill."""

import asyncio
import os
import re
import shlex
import shutil

from conftest import COMMAND_SETTINGS, RECALL, note
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

READERS = {"mem_context", "mem_ask", "mem_search_memory", "mem_get", "mem_recent", "mem_about", "mem_status"}
READERS |= {"mem_decisions", "mem_tasks"}


def converse(corpus, conversation, *options):
    async def run():
        server = StdioServerParameters(
            command=RECALL, args=["mcp", "--config", str(corpus.config), *options], env=os.environ | COMMAND_SETTINGS
        )
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            await conversation(client, call)

    asyncio.run(run())


def test_the_tools_that_read(sample, home):
    async def conversation(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert set(tools) == READERS
        assert all(tool.output_schema for tool in tools.values())

        found = await call("mem_search_memory", query="nightly copy to the office NAS", kind="decision")
        hit = found["hits"][0]
        assert (hit["title"], found["hidden"], found["weak"]) == ("Move bookings to Postgres", {"superseded": 1}, False)
        assert "include_superseded" in " ".join(found["notices"])
        assert hit["snippet"] in (await call("mem_get", ref=f"{hit['citation']}-{hit['end_line']}"))["text"]

        weak = await call("mem_search_memory", query="quantum chromodynamics")
        assert weak["weak"]
        assert "chromodynamics" in weak["hint"]

        page = await call("mem_get", ref="small-decisions", max_chars=200)
        rest = await call("mem_get", ref=page["next_ref"])
        assert f"{page['text']}\n{rest['text']}\n" == (sample.notes / "small-decisions.md").read_text()

        assert [each["date"] for each in (await call("mem_recent", kind=["diary"]))["notes"]] == [
            "2026-06-15",
            "2026-02-14",
        ]
        assert "Postgres" in (await call("mem_decisions", topic="bookings"))["decisions"][0]["text"]
        assert (await call("mem_about", name="SolidJS"))["notes"][0]["title"] == "Solid"
        assert "No note" in await call("mem_get", ref=str(sample.config))
        assert "not a date" in await call("mem_search_memory", query="x", since="soon")

        sample.write({os.fsdecode(b"caf\xe9.md"): "The walrus is called Wally."})
        fresh = (await call("mem_search_memory", query="walrus"))["hits"][0]
        assert "Wally" in (await call("mem_get", ref=fresh["citation"]))["text"]
        assert (await call("mem_status"))["notes"] == 17

        shutil.move(sample.notes, home / "away")
        assert (await call("mem_search_memory", query="walrus"))["missing_sources"] == [str(sample.notes)]

    converse(sample, conversation)


def test_one_call_brings_mostly_the_notes_own_words(sample):
    async def conversation(client, call):
        result = await client.call_tool("mem_context", {"question": "why did we move bookings to Postgres"})
        own_words = sum(len(passage["text"]) for passage in result.structured_content["passages"])
        paths = result.content[0].text.count(str(sample.notes)) * len(str(sample.notes))
        assert own_words > 0.6 * (len(result.content[0].text) - paths)
        assert "9:40" in (await call("mem_ask", question="which crossing was sold twice?"))["answer"]
        assert "sinse: no such argument" in await call("mem_context", question="x", sinse="7d")

    converse(sample, conversation)


def test_the_tools_that_write_need_a_memory_folder_and_leave(remembering):
    async def writing(client, call):
        assert len((await client.list_tools()).model_dump_json(by_alias=True, exclude_none=True)) < 8000
        path = (await call("mem_remember", text="The walrus is called Wally."))["path"]
        assert "Wally" in (await call("mem_context", question="walrus"))["text"]
        await call("mem_forget", ref=path)
        assert not os.path.exists(path)

    async def reading(client, call):
        assert {tool.name for tool in (await client.list_tools()).tools} == READERS

    converse(remembering, writing)
    converse(remembering, reading, "--read-only")


def test_an_agents_search_is_a_recall(corpus):
    corpus.write({"sessions/a.md": note("heron", decay_state="dim")})

    async def conversation(client, call):
        found = [await call("mem_search_memory", query="heron", mode="keyword") for _ in range(2)]
        assert [each["hits"][0]["decay_state"] for each in found] == ["dim", "alive"]

    converse(corpus, conversation)


def test_every_command_in_the_skill_runs(sample):
    sample.configure("memory: memory")
    sample.run("trust")
    commands = re.findall(r"(?m)^ +recall (.+)$", sample.run("skill").stdout)
    assert len(commands) >= 8
    for command in commands:
        assert sample.run(*shlex.split(command, comments=True), RECALL_NOW="2026-06-16").stdout.strip() not in (
            "",
            "[]",
        ), command


def test_skill_installs_and_spares_another_skill(corpus, home):
    corpus.run("skill", "--install", "skills")
    assert (home / "skills/recall/SKILL.md").read_text() == corpus.run("skill").stdout
    (home / "SKILL.md").write_text("mine")
    corpus.run("skill", "--install", ".", status=1)
    assert (home / "SKILL.md").read_text() == "mine"


def test_tools_take_other_wordings_and_never_call_the_language_model(sample, command):
    sample.configure(command.key())

    async def conversation(client, call):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["mem_context"].input_schema["properties"]["also"]["type"] == "array"
        assert "bicycle" in (await call("mem_context", question="zeppelin", also=["bicycle on the deck"]))["text"]
        found = await call("mem_search_memory", query="zeppelin", also="bicycle", mode="keyword")
        assert "bicycle" in found["hits"][0]["snippet"]
        assert (await call("mem_ask", question="how many bicycles fit on the deck?"))["answers"]

    converse(sample, conversation)
    assert command.calls == []


def test_a_client_that_would_drop_the_text_gets_only_the_text(sample):
    async def run():
        server = StdioServerParameters(
            command=RECALL, args=["mcp", "--config", str(sample.config)], env=os.environ | COMMAND_SETTINGS
        )
        async with Client(server, client_info=Implementation(name="claude-code", version="2")) as client:
            assert not any(tool.output_schema for tool in (await client.list_tools()).tools)
            result = await client.call_tool("mem_context", {"question": "bicycles on the deck"})
            assert (result.structured_content, "24" in result.content[0].text) == (None, True)

    asyncio.run(run())
