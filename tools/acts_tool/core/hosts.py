"""Which hosts are this machine."""

from ipaddress import ip_address


def is_loopback(host: str) -> bool | None:
    """Tell whether a host is this machine. A name is never looked up, and gives None."""
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return None
