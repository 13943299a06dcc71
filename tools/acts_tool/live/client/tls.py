"""The certificates that we trust and present, for HTTP and gRPC alike."""

import os
import re
import ssl
from functools import cache
from pathlib import Path
from typing import NamedTuple, NoReturn

import certifi
import httpx

from acts_tool.core.errors import ToolError
from acts_tool.live.client.errors import ClientError

_UNTRUSTED = re.compile(
    r"verify[ _]failed|(hostname|peer name).*(check|certificate)", re.IGNORECASE
)
_REFUSED = re.compile(r"alert[ _](\w+[ _])?(certificate|unknown[ _]ca|handshake)", re.IGNORECASE)
"""OpenSSL (HTTP) and BoringSSL (gRPC) tell these causes only in their texts."""


class Tls(NamedTuple):
    """The paths of the PEM files that the user gave."""

    ca_cert: str | None = None
    """It is trusted besides the usual authorities."""
    client_cert: str | None = None
    client_key: str | None = None
    """None if the key is in the file of `client_cert`."""


def tls_context(tls: Tls = Tls()) -> ssl.SSLContext:  # noqa: B008 (it is frozen)
    """Return the TLS settings for HTTP. Raise ToolError if a file cannot be used."""
    return _context(tls, os.environ.get("SSL_CERT_FILE"))


@cache
def _context(tls: Tls, cert_file: str | None) -> ssl.SSLContext:
    def refuse_password() -> NoReturn:
        raise OSError(0, "the key is encrypted; give one without a password")

    name = f"SSL_CERT_FILE ({cert_file})"
    try:
        context = httpx.create_ssl_context()
        if tls.ca_cert:
            name = f"{tls.ca_cert} as a CA certificate"
            context.load_verify_locations(tls.ca_cert)
        if tls.client_cert:
            name = f"{tls.client_cert} with the key in {tls.client_key or 'the same file'}"
            context.load_cert_chain(tls.client_cert, tls.client_key, refuse_password)
    except ssl.SSLError as error:
        cause = (error.reason or "no certificate or key").lower().replace("_", " ")
        raise ToolError(f"cannot use {name}: {cause}; each file must be PEM") from None
    except OSError as error:
        raise ToolError(f"cannot use {name}: {error.strerror}") from None
    return context


def grpc_pems(tls: Tls) -> tuple[bytes | None, bytes | None, bytes | None]:
    """Return the trusted certificates, our key and our certificate. None is gRPC's default."""

    def read(*paths: str | None) -> bytes:
        return b"\n".join(Path(path).read_bytes() for path in paths if path)

    cert_file = os.environ.get("SSL_CERT_FILE")
    roots = read(tls.ca_cert, cert_file or certifi.where()) if tls.ca_cert or cert_file else None
    return roots, read(tls.client_key or tls.client_cert) or None, read(tls.client_cert) or None


def hung_up(address: str, tls: Tls) -> ClientError:
    """Return the error for a TLS server that closes the connection before any reply.

    TLS 1.3 refuses a client's certificate after the handshake, and its alert is often lost.
    """
    guess = "refuse our client certificate" if tls.client_cert else "want `--client-cert`"
    return ClientError(f"{address} closed the connection without a reply; it may {guess}")


def tls_error(cause: str, address: str, tls: Tls) -> ClientError | None:
    """Return the error for a failed connection whose cause is a certificate, or else None."""
    if _UNTRUSTED.search(cause):
        why = re.search(r"verify[ _]failed: ([a-z][\w ,.'-]+\w)", cause, re.IGNORECASE)
        reason = why[1] if why else "it is not for this host, or its issuer is unknown"
        hint = "`--ca-cert FILE` names an authority to trust"
        return ClientError(f"we do not trust the certificate of {address}: {reason}; {hint}")
    if _REFUSED.search(cause):
        sent = "ours" if tls.client_cert else "none: see `--client-cert` and `--client-key`"
        message = f"{address} refuses the TLS handshake; as a client certificate it got {sent}"
        return ClientError(message)
    return None
