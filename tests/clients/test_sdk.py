"""The official Python client against `matimo mcp`. It checks results against their output schemas."""

import json
import unittest
from contextlib import AsyncExitStack, asynccontextmanager

import httpx2
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult
from stand_ins import MATIMO, NOTES_CREDENTIALS, Notes
from support import running_server

TOKEN = "a-token-that-is-long-enough"


class Scenarios:
    @asynccontextmanager
    async def connect(self, *flags, answers=None):
        self.notes, self.questions = Notes(), []

        async def answer(_context, params):
            self.questions.append(params.message)
            return ElicitResult(action=answers.pop(0))

        async with AsyncExitStack() as stack:
            arguments = [*self.notes.mcp_arguments, *flags]
            if self.over_http:
                variables = NOTES_CREDENTIALS | {"MATIMO_MCP_TOKEN": TOKEN}
                url = stack.enter_context(running_server([MATIMO, *arguments, "--http=0"], variables))
                http = await stack.enter_async_context(httpx2.AsyncClient(headers={"authorization": f"Bearer {TOKEN}"}))
                server = streamable_http_client(url, http_client=http)
            else:
                server = StdioServerParameters(command=MATIMO, args=arguments, env=NOTES_CREDENTIALS)
            callback = answer if answers else None
            async with Client(server, mode=self.mode, elicitation_callback=callback, read_timeout_seconds=30) as client:
                self.assertEqual(client.protocol_version, self.revision)
                yield client

    def assert_fails(self, result, text):
        self.assertTrue(result.is_error, result)
        self.assertIn(text, result.content[0].text)

    async def test_lists_and_calls(self):
        async with self.connect() as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            self.assertEqual(list(tools), ["notes_create", "notes_delete", "notes_list"])
            self.assertTrue(tools["notes_list"].annotations.read_only_hint)
            self.assertIn("id", tools["notes_create"].output_schema["properties"])
            created = await client.call_tool("notes_create", {"title": "Café"})
            self.assertEqual(created.structured_content, {"id": 2, "title": "Café"})
            self.assertEqual(json.loads(created.content[0].text), created.structured_content)

    async def test_a_surprising_reply_satisfies_the_schema(self):
        async with self.connect() as client:
            self.notes.titles = {10**30 + 1: None, "two": ["a list"]}
            listed = await client.call_tool("notes_list")
            self.assertFalse(listed.is_error)
            self.assertEqual(listed.structured_content["notes"][0]["id"], 10**30 + 1)

    async def test_errors(self):
        async with self.connect("--exclude=notes_list", answers=["accept"]) as client:
            self.assert_fails(await client.call_tool("notes_create", {"titel": "x"}), "did you mean `title`")
            self.assert_fails(await client.call_tool("notes_delete", {"id": 7}), "no such note")
            with self.assertRaisesRegex(MCPError, "no tool named `notes_list`"):
                await client.call_tool("notes_list")

    async def test_approval(self):
        async with self.connect(answers=["decline", "cancel", "accept"]) as client:
            for _ in range(2):
                self.assert_fails(await client.call_tool("notes_delete", {"id": 1}), "APPROVAL_DENIED")
                self.assertEqual(self.notes.titles, {1: "Buy milk"})
            self.assertFalse((await client.call_tool("notes_delete", {"id": 1})).is_error)
            self.assertEqual(self.notes.titles, {})
            self.assertEqual(len(self.questions), 3)
            self.assertRegex(self.questions[2], "DELETE http.*/v1/notes/1")

    async def test_without_elicitation(self):
        async with self.connect() as client:
            self.assert_fails(await client.call_tool("notes_delete", {"id": 1}), "MATIMO_APPROVED_PATTERNS")
            self.assertEqual(self.notes.titles, {1: "Buy milk"})

    async def test_search_mode(self):
        async with self.connect("--search", answers=["accept"]) as client:
            self.assertEqual([tool.name for tool in (await client.list_tools()).tools], ["search_tools", "call_tool"])
            found = await client.call_tool("search_tools", {"query": "delete a note"})
            name = json.loads(found.content[0].text)["tools"][0]["name"]
            await client.call_tool("call_tool", {"name": name, "arguments": {"id": 1}})
            self.assertEqual(self.notes.titles, {})


class OldOnStdio(Scenarios, unittest.IsolatedAsyncioTestCase):
    over_http, mode, revision = False, "legacy", "2025-11-25"


class NewOnStdio(Scenarios, unittest.IsolatedAsyncioTestCase):
    over_http, mode, revision = False, "auto", "2026-07-28"


class OldOverHttp(OldOnStdio):
    over_http = True


class NewOverHttp(NewOnStdio):
    over_http = True
