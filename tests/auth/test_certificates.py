"""The CLI's flags for a private CA and a client certificate."""

import ssl

import trustme
from support import Project


class Certificates(Project):
    def test_mutual_tls(self):
        authority = trustme.CA()
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.issue_cert("127.0.0.1").configure_cert(tls)
        authority.configure_trust(tls)
        tls.verify_mode = ssl.CERT_REQUIRED
        port, requests = self.serve(tls)
        execution = {"type": "http", "method": "GET", "url": f"https://127.0.0.1:{port}/"}
        self.write("tools/t.yaml", {"name": "t", "execution": execution})
        client = authority.issue_cert("client.example")
        for name, pem in [
            ("ca", authority.cert_pem),
            ("other-ca", trustme.CA().cert_pem),
            ("both", client.private_key_and_cert_chain_pem),
            ("cert", client.cert_chain_pems[0]),
            ("key", client.private_key_pem),
        ]:
            # As a Windows editor would save it.
            (self.folder / name).write_bytes(b"\xef\xbb\xbf" + pem.bytes().replace(b"\n", b"\r\n").strip())
        for name, parts in [("joined-cas", ["other-ca", "ca"]), ("joined", ["cert", "key"])]:
            (self.folder / name).write_bytes(b"\r\n".join((self.folder / part).read_bytes() for part in parts))

        for flags, succeeds in [
            ("--client-cert both", False),
            ("--ca-file ca", False),
            ("--ca-file ca --client-cert cert", False),
            ("--ca-file ca --client-cert both", True),
            ("--ca-file ca --client-cert cert --client-key key", True),
            ("--ca-file joined-cas --client-cert joined", True),
        ]:
            result = self.matimo("run", "t", *flags.split())
            self.assertEqual(result["success"], succeeds, f"{flags}: {result}")
        self.assertEqual(len(requests), 3)

    def test_a_server_that_presents_the_certificate_of_a_ca(self):
        authority = trustme.CA()
        (self.folder / "both").write_bytes(authority.private_key_pem.bytes() + authority.cert_pem.bytes())
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.folder / "both")
        execution = {"type": "http", "method": "GET", "url": f"https://127.0.0.1:{self.serve(tls)[0]}/"}
        self.write("tools/t.yaml", {"name": "t", "execution": execution})
        self.assertIn("CA:FALSE", str(self.matimo("run", "t", "--ca-file", "both")))
