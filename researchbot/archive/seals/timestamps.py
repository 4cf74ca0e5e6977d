"""RFC 3161: having a service sign a hash with the time, and checking what it signed."""

import hashlib
import secrets
from datetime import datetime
from typing import NamedTuple

import requests
from asn1crypto import cms, core, tsp, x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, padding, rsa
from cryptography.hazmat.primitives.serialization import load_der_public_key

from researchbot.errors import ResearchbotError
from researchbot.urls import host_of

TIMEOUT = 15
_MAX_REPLY_BYTES = 1 << 20
_SET_OF = b"\x31"
_MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, UnsupportedAlgorithm)


class TimestampError(ResearchbotError):
    """There is no reply, or it is no signature of these bytes."""


class _Reply(core.Sequence):
    """asn1crypto's own class insists on a token, which a refusal doesn't have."""

    _fields = [
        ("status", tsp.PKIStatusInfo),
        ("time_stamp_token", cms.ContentInfo, {"optional": True}),
    ]


class Timestamp(NamedTuple):
    at: datetime
    signer: str
    nonce: int | None


def request_timestamp(service: str, content: bytes) -> bytes:
    """Return the service's reply, which `openssl ts -verify` reads. Only a hash is sent."""
    nonce = secrets.randbits(63)
    imprint = {
        "hash_algorithm": {"algorithm": "sha256"},
        "hashed_message": _hash("sha256", content),
    }
    request = {"version": "v1", "message_imprint": imprint, "nonce": nonce, "cert_req": True}
    try:
        reply = _post(service, tsp.TimeStampReq(request).dump())
        if check_timestamp(reply, content).nonce != nonce:
            raise TimestampError("the reply is to another request")
    except TimestampError as error:
        # The rest of the URL may hold a password.
        raise TimestampError(
            f"the timestamp service at {host_of(service)} failed ({error})"
        ) from None
    return reply


def _post(service: str, query: bytes) -> bytes:
    headers = {"Content-Type": "application/timestamp-query"}
    try:
        with requests.post(
            service, query, headers=headers, timeout=TIMEOUT, stream=True, allow_redirects=False
        ) as response:
            if response.status_code != 200:
                raise TimestampError(f"HTTP {response.status_code}")
            reply = b""
            for part in response.iter_content(_MAX_REPLY_BYTES):
                if len(reply := reply + part) > _MAX_REPLY_BYTES:
                    raise TimestampError("the reply is too long")
            return reply
    except requests.Timeout:
        raise TimestampError("it did not answer in time") from None
    except requests.RequestException:
        raise TimestampError("it can't be reached") from None


def check_timestamp(reply: bytes, content: bytes) -> Timestamp:
    """Check that the reply is about `content`, and signed by the certificate that it carries.

    Whether to trust that certificate is for the reader to say.
    """
    try:
        response = _Reply.load(reply, strict=True)
        status = response["status"]["status"].native
        if status not in ("granted", "granted_with_mods"):
            raise TimestampError(f"the request was refused: {status}")
        signed = response["time_stamp_token"]["content"]
        statement = signed["encap_content_info"]["content"]
        facts = statement.parsed.native
        imprint = facts["message_imprint"]
        if imprint["hashed_message"] != _hash(imprint["hash_algorithm"]["algorithm"], content):
            raise TimestampError("the signature is for other content")
        signer = _check_signature(signed, bytes(statement))
        return Timestamp(facts["gen_time"], signer.subject.human_friendly, facts["nonce"])
    except InvalidSignature:
        raise TimestampError("the signature is not valid") from None
    except _MALFORMED:
        raise TimestampError("it is not a signed timestamp") from None


def _check_signature(signed: cms.SignedData, statement: bytes) -> x509.Certificate:
    [info] = signed["signer_infos"]
    digest = info["digest_algorithm"]["algorithm"].native
    attributes = {each["type"].native: each["values"] for each in info["signed_attrs"]}
    if attributes["message_digest"][0].native != _hash(digest, statement):
        raise InvalidSignature
    wanted = info["sid"].chosen.native
    [certificate, *_] = [
        each
        for each in (choice.chosen for choice in signed["certificates"])
        if wanted == each.key_identifier
        or wanted == {"issuer": each.issuer.native, "serial_number": each.serial_number}
    ]
    key = load_der_public_key(certificate.public_key.dump())
    # What is signed is the attributes under the plain tag of a set.
    signature, data = info["signature"].native, _SET_OF + info["signed_attrs"].dump()[1:]
    algorithm = getattr(hashes, digest.upper())()
    if isinstance(key, rsa.RSAPublicKey):
        is_pss = info["signature_algorithm"].signature_algo == "rsassa_pss"
        pss = padding.PSS(padding.MGF1(algorithm), padding.PSS.AUTO)
        key.verify(signature, data, pss if is_pss else padding.PKCS1v15(), algorithm)
    elif isinstance(key, ec.EllipticCurvePublicKey):
        key.verify(signature, data, ec.ECDSA(algorithm))
    elif isinstance(key, ed25519.Ed25519PublicKey):
        key.verify(signature, data)
    else:
        raise TimestampError("it is signed with a kind of key that is not supported")
    return certificate


def _hash(algorithm: str, content: bytes) -> bytes:
    return hashlib.new(algorithm, content).digest()
