"""A token issuer on loopback, which signs with OpenSSL."""

import base64
import json
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def encode(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def openssl(*arguments, stdin=b""):
    return subprocess.run(["openssl", *arguments], input=stdin, capture_output=True, check=True).stdout


class Issuer:
    def __init__(self, folder):
        self.key = folder / "issuer.key"
        openssl("genrsa", "-out", self.key, "2048")
        modulus = openssl("rsa", "-in", self.key, "-noout", "-modulus").decode().removeprefix("Modulus=")
        # One document serves as both the metadata and the key set.
        document = {"keys": [{"kty": "RSA", "n": encode(bytes.fromhex(modulus)), "e": "AQAB"}]}

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.end_headers()
                self.wfile.write(json.dumps(document).encode())

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{server.server_port}"
        document |= {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def token(self, user, audience):
        claims = {"iss": self.url, "aud": audience, "sub": user, "roles": ["staff"], "exp": int(time.time()) + 7200}
        signed = ".".join(encode(json.dumps(part).encode()) for part in [{"alg": "RS256"}, claims])
        return f"{signed}.{encode(openssl('dgst', '-sha256', '-sign', self.key, stdin=signed.encode()))}"
