"""Two users of the official Python client sign in at a real OAuth server, and reach two replicas through one URL."""

import asyncio
import base64
import json
import os
import re
import secrets
import subprocess
import tempfile
import time
import unittest
from contextlib import asynccontextmanager
from pathlib import Path

import httpx2
from mcp import Client
from mcp.client.oauth import BrowserAuth
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ElicitResult
from stand_ins import MATIMO
from support import LoadBalancer, running_server

PROJECT = Path(__file__).resolve().parents[2]
HEADERS = {"accept": "application/json, text/event-stream"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def oauth_server(case, **variables):
    """Starts tests/auth/server.mjs, and gives its URL."""
    command = [PROJECT / ".ci/oidc-provider"]
    output = subprocess.PIPE
    server = subprocess.Popen(command, env=os.environ | variables, stdout=output, stderr=subprocess.DEVNULL, text=True)
    case.enterClassContext(server)
    case.addClassCleanup(server.terminate)
    return next(line.split()[1] for line in server.stdout if line.startswith("issuer "))


def register(issuer, redirect_uri, authentication):
    metadata = {"redirect_uris": [redirect_uri], "token_endpoint_auth_method": authentication}
    metadata["grant_types"] = ["authorization_code", "refresh_token"]
    return httpx2.post(f"{issuer}/reg", json=metadata).raise_for_status().json()


def browse(user, url):
    """Opens a URL in a browser in which `user` signs in and consents wherever they are asked."""
    with httpx2.Client(cookies={"user": user}, follow_redirects=True) as browser:
        return browser.get(url)


def machine_token(issuer, audience, scope="read"):
    form = {"grant_type": "client_credentials", "client_id": "app", "client_secret": "app secret+1"}
    reply = httpx2.post(f"{issuer}/token", data=form | {"resource": audience, "scope": scope})
    return reply.raise_for_status().json()["access_token"]


class Users(unittest.IsolatedAsyncioTestCase):
    @classmethod
    def setUpClass(cls):
        cls.issuer, cls.provider = oauth_server(cls), oauth_server(cls)
        cls.balancer = LoadBalancer()
        cls.url = f"{cls.balancer.origin}/mcp"
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.write_tools()
        gateway = register(cls.issuer, f"{cls.url}/connect/signed-in", "client_secret_basic")
        application = register(cls.provider, f"{cls.url}/connect/callback/crm", "client_secret_post")
        variables = {
            "MATIMO_MCP_SEALING_KEY": secrets.token_hex(32),
            "MATIMO_TOKEN_KEY": secrets.token_hex(32),
            "MATIMO_MCP_CLIENT_SECRET": gateway["client_secret"],
            "CRM_CLIENT_ID": application["client_id"],
            "CRM_CLIENT_SECRET": application["client_secret"],
            "CRM_TOKEN": "the operator's token, which no user may borrow",
        }
        shared = [f"--client-id={gateway['client_id']}", f"--store={os.environ['TEST_REDIS_URL']}"]
        shared.append(f"--policy={cls.folder}/policy.cedar")
        cls.balancer.backends = [cls.start_replica(cls.issuer, shared, variables) for _ in range(2)]

    @classmethod
    def start_replica(cls, issuer, flags, variables):
        command = [MATIMO, "mcp", f"--tools={cls.folder}/crm", "--http=0", f"--public-url={cls.url}"]
        command += [f"--issuer={issuer}", "--scope=read", *flags]
        return cls.enterClassContext(running_server(command, variables | {"HOME": str(cls.folder)}))

    @classmethod
    def write_tools(cls):
        oauth = {"authorization_url": f"{cls.provider}/auth", "token_url": f"{cls.provider}/token"}
        authentication = {"type": "bearer", "secret_env_var": "CRM_TOKEN"}
        files = {"provider": {"type": "provider", "authentication": authentication}}
        files["provider"]["oauth"] = oauth | {"scopes": ["openid", "read"]}
        for name, asks in [("whoami", False), ("export", True)]:
            execution = {"type": "http", "method": "GET", "url": f"{cls.provider}/whoami"}
            files[name] = {"name": name, "description": "A tool.", "requires_approval": asks, "execution": execution}
        (cls.folder / "crm").mkdir()
        for name, content in files.items():
            (cls.folder / "crm" / f"{name}.yaml").write_text(json.dumps(content))
        (cls.folder / "policy.cedar").write_text(
            'permit (principal, action == Action::"whoami", resource);\n'
            'permit (principal == User::"ada", action, resource);\n'
        )

    @asynccontextmanager
    async def connect(self, user, mode, elicits=True):
        """Each request has a connection of its own, so that requests alternate between the replicas."""
        self.pages, self.requests = [], []

        async def open_url(url):
            self.pages.append(asyncio.create_task(asyncio.to_thread(browse, user, url)))

        async def answer(_context, question):
            if question.mode == "url":
                await open_url(question.url)
            return ElicitResult(action="accept")

        async def remember(request):
            self.requests.append(request)

        auth, limits = BrowserAuth("tests", open_url=open_url), httpx2.Limits(max_keepalive_connections=0)
        async with httpx2.AsyncClient(
            auth=auth, limits=limits, timeout=60, event_hooks={"request": [remember]}
        ) as http:
            transport = streamable_http_client(self.url, http_client=http)
            callback = answer if elicits else None
            async with Client(transport, mode=mode, elicitation_callback=callback, read_timeout_seconds=60) as client:
                yield client

    def assert_reached_as(self, result, user):
        self.assertFalse(result.is_error, result)
        self.assertEqual(json.loads(result.content[0].text)["user"], user)

    def list_tools(self, url, token, **headers):
        return httpx2.post(url, json=LIST_TOOLS, headers=HEADERS | {"authorization": f"Bearer {token}"} | headers)

    async def test_each_user_has_their_own_tools_and_their_own_token(self):
        # Each connects their account once, in a different revision, and then keeps it in the other.
        for user, modes, tools in [
            ("ada", ["auto", "legacy"], ["export", "whoami"]),
            ("bob", ["legacy", "auto"], ["whoami"]),
        ]:
            for mode, pages in zip(modes, [2, 1], strict=True):
                async with self.connect(user, mode) as client:
                    self.assertEqual([tool.name for tool in (await client.list_tools()).tools], tools)
                    for tool in tools * 2:
                        self.assert_reached_as(await client.call_tool(tool), user)
                self.assertEqual([(await page).status_code for page in self.pages], [200] * pages)

    async def test_without_elicitation_the_result_has_a_link_that_only_its_user_can_use(self):
        async with self.connect("cleo", "auto", elicits=False) as client:
            link = re.search(r"http://[\w./:?=%-]+", (await client.call_tool("whoami")).content[0].text)[0]
            self.assertEqual((await asyncio.to_thread(browse, "bob", link)).status_code, 403)
            self.assertTrue((await client.call_tool("whoami")).is_error)
            self.assertIn("is connected", (await asyncio.to_thread(browse, "cleo", link)).text)
            self.assert_reached_as(await client.call_tool("whoami"), "cleo")

    async def test_another_users_session_is_refused(self):
        async with self.connect("bob", "auto") as client:
            await client.list_tools()
            bob = self.requests[-1].headers["authorization"].split()[1]
        async with self.connect("ada", "legacy") as client:
            await client.list_tools()
            ada, session = (self.requests[-1].headers[name] for name in ["authorization", "mcp-session-id"])
            for token, status in [(bob, 404), (ada.split()[1], 200)]:
                self.assertEqual(self.list_tools(self.url, token, **{"mcp-session-id": session}).status_code, status)

    def test_tokens_that_are_not_valid_here_are_refused(self):
        valid = machine_token(self.issuer, self.url)
        self.assertEqual(self.list_tools(self.url, valid).status_code, 200)
        unsigned = base64.urlsafe_b64encode(b'{"alg":"none"}').decode().rstrip("=") + f".{valid.split('.')[1]}."
        hasty_issuer = oauth_server(self, ACCESS_TOKEN_TTL="1")
        expired, its_server = machine_token(hasty_issuer, self.url), self.start_replica(hasty_issuer, [], {})
        time.sleep(2.1)
        for url, token, status, reason in [
            (its_server, expired, 401, "expired"),
            (self.url, machine_token(self.issuer, "https://other.example/mcp"), 401, "audience"),
            (self.url, unsigned, 401, "not a signed JWT"),
            (self.url, machine_token(self.provider, self.url), 401, "not signed by the issuer"),
            (self.url, machine_token(self.issuer, self.url, scope="write"), 403, "insufficient_scope"),
        ]:
            refusal = self.list_tools(url, token)
            self.assertEqual(refusal.status_code, status, reason)
            self.assertIn(reason, refusal.headers["www-authenticate"])
