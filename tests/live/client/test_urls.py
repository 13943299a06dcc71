import pytest
from httpx import URL

from acts_tool.live.client.access import Access
from acts_tool.live.client.errors import ClientError
from acts_tool.live.client.urls import is_local, same_host


def test_another_loopback_address_is_local_and_gets_no_trust():
    other, home = URL("http://127.0.0.2"), URL("https://localhost")
    assert is_local(other) and not same_host(other, home)
    with pytest.raises(ClientError, match="without TLS"):
        Access({"key": "secret"}, ("127.0.0.2",)).admit(other, "the card", home, is_own=False)
