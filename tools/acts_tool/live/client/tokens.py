"""Tokens in the system's keyring, each bound to one origin."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import keyring
from keyring.errors import NoKeyringError

from acts_tool.core.errors import ToolError
from acts_tool.live.client.access import credential_headers
from acts_tool.live.client.urls import agent_url

_SERVICE = "acts-tool"
_NO_KEYRING = "this system has no keyring; give the token in the environment variable ACTS_TOKEN"


def origin_of(url: str) -> str:
    """Return a URL's scheme and host, and its port unless that is the scheme's own."""
    parsed = agent_url(url)
    return f"{parsed.scheme}://{parsed.netloc.decode()}"


@contextmanager
def _keyring_errors() -> Iterator[None]:
    """Turn whatever the keyring raises into a ToolError. Each backend has errors of its own."""
    try:
        yield
    except NoKeyringError:
        raise ToolError(_NO_KEYRING) from None
    except Exception as error:
        message = f"the keyring cannot be used ({error}); give the token in ACTS_TOKEN"
        raise ToolError(message) from None


def stored_token(origin: str) -> str | None:
    """Return the token for an origin, or None if there is none or no keyring."""
    with _keyring_errors(), suppress(NoKeyringError):
        return keyring.get_password(_SERVICE, origin)
    return None


def store_token(origin: str, token: str) -> None:
    if not credential_headers(token, ()):
        raise ToolError("the token is empty")
    with _keyring_errors():
        keyring.set_password(_SERVICE, origin, token.strip())
    if stored_token(origin) is None:  # a keyring that is turned off takes anything
        raise ToolError(_NO_KEYRING)


def delete_token(origin: str) -> None:
    with _keyring_errors():
        if keyring.get_password(_SERVICE, origin) is not None:
            return keyring.delete_password(_SERVICE, origin)
    raise ToolError(f"no token is stored for {origin}")
