"""The proxy that git would use for a URL, in a form that libgit2 takes."""

import warnings
from typing import Literal
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import pygit2

from acts_tool.core.errors import ToolError, ToolWarning
from acts_tool.core.source.urls import without_credentials

_ADVICE = "clone it with git, and give the clone as `--repo`"


def proxy_for(url: str, config: pygit2.Config) -> str | Literal[True] | None:
    """True leaves the choice to libgit2, which reads `http.URL.proxy` and `no_proxy` too.

    It does not read `all_proxy`, needs a scheme, and speaks to HTTP proxies only.
    """
    scheme = url.partition("://")[0]
    if scheme not in ("http", "https"):
        return True
    environment, name = getproxies_environment(), without_credentials(url)
    configured = list(config.get_multivar("http.proxy"))
    proxy = configured[-1] if configured else environment.get(scheme) or environment.get("all")
    host = name.partition("://")[2].partition("/")[0]
    if not proxy or any(_is_proxy_of(name, entry.name) for entry in config):
        return True
    if proxy_bypass_environment(host, environment):
        return None
    if scheme == "http":
        message = f"fetching {name} without the proxy, which is used for https:// only"
        warnings.warn(f"{message}; if you need it, {_ADVICE}", ToolWarning, stacklevel=1)
        return None
    kind = proxy.partition("://")[0].lower() if "://" in proxy else None
    if kind not in (None, "http", "https"):
        raise ToolError(f"cannot fetch from {name} through a {kind} proxy; {_ADVICE}")
    return proxy if kind else f"http://{proxy}"


def _is_proxy_of(url: str, key: str) -> bool:
    prefix = key.removeprefix("http.").removesuffix(".proxy")
    return key == f"http.{prefix}.proxy" and url.startswith(prefix.rstrip("/"))
