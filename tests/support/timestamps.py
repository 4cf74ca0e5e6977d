"""An RFC 3161 service for a loopback site, played by `openssl ts`."""

import subprocess

from tests.support.services import require
from tests.support.site import Reply

_CONFIG = """
[tsa]
default_tsa = ours
[ours]
serial = serial
signer_cert = cert.pem
signer_key = key.pem
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
"""


class TimestampService:
    def __init__(self, folder, key=("ec", "-pkeyopt", "ec_paramgen_curve:P-256")):
        self._program, self._folder = require("openssl"), folder
        folder.mkdir()
        (folder / "tsa.cnf").write_text(_CONFIG)
        self.certificate = folder / "cert.pem"
        self._run(
            *("req", "-x509", "-newkey", *key, "-nodes", "-keyout", "key.pem", "-out", "cert.pem"),
            *("-subj", "/CN=Test clock", "-addext", "extendedKeyUsage=critical,timeStamping"),
        )

    def __call__(self, hit):
        (self._folder / "query").write_bytes(hit.body)
        reply = self._run("ts", "-reply", "-config", "tsa.cnf", "-queryfile", "query")
        return Reply(reply, type="application/timestamp-reply")

    def _run(self, *arguments):
        command = [self._program, *arguments]
        return subprocess.run(command, cwd=self._folder, capture_output=True, check=True).stdout
