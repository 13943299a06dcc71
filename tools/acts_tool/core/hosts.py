"""Which hosts are this machine."""

from ipaddress import ip_address


def is_loopback(host: str) -> bool | None:
    """None for a name, which is never looked up."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return None
