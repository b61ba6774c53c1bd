"""Each OAuth flow against oidc-provider, whose refresh tokens work once."""

import os
import re
import socket
import stat
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request

from support import Project

TOKEN_SECONDS = 3


class Browser:
    def __init__(self, user):
        class SignedIn(urllib.request.BaseHandler):
            handler_order = 600

            def http_request(self, request):
                request.add_unredirected_header("Cookie", f"{request.get_header('Cookie', 'a=b')}; user={user}")
                return request

        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(), SignedIn()
        )

    def open(self, url, **form):
        try:
            response = self.opener.open(url, urllib.parse.urlencode(form).encode() if form else None, timeout=30)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.read().decode()


def printed(process, pattern):
    return next(found for line in process.stderr if (found := re.search(pattern, line)))


class Flows(Project):
    @classmethod
    def setUpClass(cls):
        variables = os.environ | {"ACCESS_TOKEN_TTL": str(TOKEN_SECONDS)}
        server = cls.enterClassContext(
            subprocess.Popen([".ci/oidc-provider"], env=variables, stdout=subprocess.PIPE, text=True)
        )
        cls.addClassCleanup(server.kill)
        cls.issuer = next(line.split()[1] for line in server.stdout if line.startswith("issuer "))

    def configure(self, client_id, **oauth):
        endpoints = {
            "authorization_url": "{ISSUER_URL}/auth",
            "token_url": "{ISSUER_URL}/token",
            "device_authorization_url": "{ISSUER_URL}/device/auth",
            "revocation_url": "{ISSUER_URL}/token/revocation",
        }
        authentication = {"type": "oauth2", "secret_env_var": "ACME_TOKEN"}
        provider = {"authentication": authentication, "oauth": endpoints | {"scopes": ["openid", "read"]} | oauth}
        self.write("tools/acme/provider.yaml", {"type": "provider"} | provider)
        execution = {"type": "http", "method": "GET", "url": "{ISSUER_URL}/whoami"}
        self.write("tools/acme/whoami.yaml", {"name": "whoami", "execution": execution})
        self.variables |= {"ISSUER_URL": self.issuer, "ACME_CLIENT_ID": client_id}
        if client_id != "public-app":
            self.variables["ACME_CLIENT_SECRET"] = "app secret+1"

    def sign_in(self, user):
        login = self.start("login", "acme")
        url = printed(login, r"^http\S+")[0]
        callback = urllib.parse.parse_qs(url)["redirect_uri"][0]
        # Neither an idle connection nor a request with another state may end the wait.
        with socket.create_connection(("127.0.0.1", urllib.parse.urlparse(callback).port)):
            self.assertIn("not the sign-in", Browser(user).open(f"{callback}?code=x&state=y"))
            Browser(user).open(url)
        return self.result(login)

    def user(self):
        result = self.matimo("run", "whoami")
        return result["data"]["user"] if result["success"] else result["error"]["message"]

    def test_client_credentials(self):
        for client_id, method in [("app", "body"), ("basic-app", "basic")]:
            self.configure(client_id, grant="client_credentials", scopes=["read"], client_authentication=method)
            self.assertEqual(self.matimo("run", "whoami")["data"], {"user": client_id, "scope": "read"})
        self.variables["ACME_CLIENT_SECRET"] = "wrong"
        self.assertIn("invalid_client", self.user())

    def test_authorization_code_then_renewal_by_many_processes(self):
        self.configure("app")
        self.assertIn("matimo login acme", self.user())
        self.assertEqual(self.matimo("doctor")["ready"], 0)
        self.assertTrue(self.sign_in("grace")["success"])
        self.assertEqual(self.matimo("doctor")["ready"], 1)
        for _ in range(2):
            time.sleep(TOKEN_SECONDS)
            calls = [self.start("run", "whoami") for _ in range(6)]
            self.assertEqual([self.result(call).get("data", {}).get("user") for call in calls], ["grace"] * 6)

        tokens = self.folder / ".local/state/matimo/tokens"
        self.assertEqual(stat.S_IMODE(tokens.stat().st_mode), 0o700)
        self.assertEqual({stat.S_IMODE(file.stat().st_mode) for file in tokens.iterdir()}, {0o600})

    def test_logout_revokes_a_copy_of_the_tokens_too(self):
        self.configure("public-app")
        self.sign_in("ada")
        tokens = self.folder / ".local/state/matimo/tokens"
        copy = {file: file.read_bytes() for file in tokens.iterdir()}
        self.assertEqual(self.user(), "ada")
        self.assertTrue(self.matimo("logout", "acme")["hadTokens"])
        self.assertIn("matimo login acme", self.user())
        for file, content in copy.items():
            file.write_bytes(content)
        self.assertIn("matimo login acme", self.user())

    def test_a_user_who_refuses(self):
        self.configure("app")
        self.assertIn("access_denied", self.sign_in("nobody")["error"]["message"])

    def test_device(self):
        self.configure("public-app")
        login = self.start("login", "acme", "--device")
        url, code = printed(login, r"Open (\S+) and enter the code (\S+)").groups()
        browser = Browser("linus")
        page = browser.open(url)
        for more in [{}, {"confirm": "yes"}]:
            page = browser.open(url, xsrf=re.search(r'name="xsrf" value="(\w+)"', page)[1], user_code=code, **more)
        self.assertTrue(self.result(login)["success"])
        self.assertEqual(self.user(), "linus")
