"""The URLs of git repositories."""

import re

_WITH_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://(?:([^/]*)@)?([^?#]*)")
_SCP_STYLE = re.compile(r"[^/\\:]{2,}:(?!//)")  # one letter before the colon is a drive


def is_remote(location: str) -> bool:
    """Return whether a location is a URL to fetch from, and not a local path."""
    url = _WITH_SCHEME.match(location)
    return url[1].lower() != "file" if url else bool(_SCP_STYLE.match(location))


def without_credentials(location: str) -> str:
    """Return a URL without its password, token or query. An SSH URL keeps its user."""
    url = _WITH_SCHEME.match(location)
    if not url:
        return re.sub(r"^([^/:@]+):[^/@]*@(?=[^/]*:)", r"\1@", location)
    user = f"{url[2].partition(':')[0]}@" if url[2] and "ssh" in url[1] else ""
    # A password with a slash that was not escaped must not pass for a host and its port.
    place = re.sub(r"^[^/:@\[]*:(?!\d*/).*@", "", url[3])
    return f"{url[1]}://{user}{place.rstrip('/')}"


def short_name(name: str) -> str:
    """Return `owner/repo` for a URL, and a folder's name as it is."""
    if not is_remote(name):
        return name
    url = _WITH_SCHEME.match(name)
    path = url[3].partition("/")[2] if url else name.partition(":")[2]
    return "/".join(path.strip("/").removesuffix(".git").split("/")[-2:]) or name
