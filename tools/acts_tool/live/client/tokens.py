"""Tokens in the system's keyring, each bound to one origin."""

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


def stored_token(origin: str) -> str | None:
    """Return the token for an origin, or None if there is none or no keyring."""
    try:
        return keyring.get_password(_SERVICE, origin)
    except NoKeyringError:
        return None
    except Exception as error:  # each backend has errors of its own
        raise _unusable(error) from None


def store_token(origin: str, token: str) -> None:
    """Store the token for an origin, or raise ToolError."""
    if not credential_headers(token, ()):
        raise ToolError("the token is empty")
    try:
        keyring.set_password(_SERVICE, origin, token.strip())
    except Exception as error:
        raise _unusable(error) from None
    if stored_token(origin) is None:  # a keyring that is turned off takes anything
        raise ToolError(_NO_KEYRING)


def delete_token(origin: str) -> None:
    """Delete the token for an origin, or raise ToolError if there is none."""
    try:
        is_stored = keyring.get_password(_SERVICE, origin) is not None
        if is_stored:
            keyring.delete_password(_SERVICE, origin)
    except Exception as error:
        raise _unusable(error) from None
    if not is_stored:
        raise ToolError(f"no token is stored for {origin}")


def _unusable(error: Exception) -> ToolError:
    if isinstance(error, NoKeyringError):
        return ToolError(_NO_KEYRING)
    return ToolError(f"the keyring cannot be used ({error}); give the token in ACTS_TOKEN")
