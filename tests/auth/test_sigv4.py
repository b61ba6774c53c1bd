"""botocore signs each request that arrives, and must get the same signature."""

import re
import urllib.parse

from botocore.auth import S3SigV4Auth, SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from support import Project

KEYS = {"AWS_ACCESS_KEY_ID": "AKIDEXAMPLE", "AWS_SECRET_ACCESS_KEY": "a/made+up/secret"}
TEXTS = ["plain", "a b+c&d=e", "año/日本 100%", "~*'()!:@,;"]
REQUESTS = [
    {"method": "GET", "query_params": {"z": "{text}", "a": "1", "a b": "{text}"}},
    {"method": "POST", "body": {"text": "{text}"}, "headers": {"X-Amz-Target": "Store.Put", "X-Note": "a   b"}},
    {"method": "PUT", "body": {"text": "{text}"}, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
]


class Signatures(Project):
    def expected(self, received, service, region):
        names = re.search(r"SignedHeaders=([^,]+)", received.headers["authorization"])[1].split(";")
        self.assertLessEqual({"host"} | {name for name in received.headers if name.startswith("x-")}, set(names))
        path, _, query = received.path.partition("?")
        request = AWSRequest(
            received.command,
            f"http://{received.headers['host']}{path}",
            headers={name: received.headers[name] for name in names},
            params=urllib.parse.parse_qsl(query, keep_blank_values=True),
            data=received.body,
        )
        request.context["timestamp"] = received.headers["x-amz-date"]
        credentials = Credentials(*KEYS.values(), self.variables.get("AWS_SESSION_TOKEN"))
        signer = (S3SigV4Auth if service == "s3" else SigV4Auth)(credentials, service, region)
        if service == "s3":
            self.assertEqual(received.headers["x-amz-content-sha256"], signer.payload(request))
        signature = signer.signature(signer.string_to_sign(request, signer.canonical_request(request)), request)
        fields = f"Credential={signer.scope(request)}, SignedHeaders={';'.join(names)}, Signature={signature}"
        return f"AWS4-HMAC-SHA256 {fields}"

    def test_signatures_agree(self):
        port, requests = self.serve()
        for service, region, session in [("s3", "eu-west-1", ""), ("execute-api", None, "temporary/token=")]:
            self.variables |= KEYS | {"AWS_REGION": "us-east-2", "AWS_SESSION_TOKEN": session}
            authentication = {"type": "aws_sigv4", "service": service, "region": region}
            self.write("tools/provider.yaml", {"type": "provider", "authentication": authentication})
            for request in REQUESTS:
                execution = {"type": "http", "url": f"http://127.0.0.1:{port}/items/{{text}}?flag"} | request
                parameters = {"text": {"type": "string", "required": True, "path_segments": True}}
                self.write("tools/t.yaml", {"name": "t", "parameters": parameters, "execution": execution})
                for text in TEXTS:
                    with self.subTest(service=service, method=request["method"], text=text):
                        result = self.matimo("run", "t", f"text={text}")
                        self.assertTrue(result["success"], result)
                        received = requests.pop()
                        self.assertEqual(received.headers["x-amz-security-token"], session or None)
                        expected = self.expected(received, service, region or "us-east-2")
                        self.assertEqual(received.headers["authorization"], expected)
