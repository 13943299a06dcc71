"""A project's settings: `acts-tool.toml`, or `[tool.acts-tool]` in pyproject.toml."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.source.disk import Disk, absolute
from acts_tool.core.values import Json, dict_at
from acts_tool.core.wording import code, suggestion

FORMAT = 1

_ANY_NAME = "*"
_SHAPE = {
    "format": 0,
    "corpus": "",
    "select": [""],
    "ignore": [""],
    "baseline": "",
    "protocol": [""],
    "forbid": [{"path": "", "message": ""}],
    "mirror": {"repo": "", "path": "", "dest": ""},
    "env": {_ANY_NAME: {"url": ""}},
}
_SHAPE_NAMES = {int: "a number", str: "text", list: "a list", dict: "a table"}


class Forbidden(NamedTuple):
    path: str
    message: str = "this project forbids it"


@dataclass(frozen=True)
class Settings:
    folder: Path
    """Where the settings file lies; its paths are relative to that."""
    corpus: Path | None = None
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    baseline: Path | None = None
    protocol: tuple[Path, ...] = ()
    forbid: tuple[Forbidden, ...] = ()
    mirror: dict[str, str] = field(default_factory=dict)
    env: dict[str, dict[str, str]] = field(default_factory=dict)
    """Agents by name. Settings come with a repository, so they never hold or pick a secret."""

    def url_of(self, name: str) -> str:
        """Return the URL of the agent `[env.NAME]`, or raise a ToolError."""
        if "url" not in self.env.get(name, ()):
            others = suggestion(name, (other for other in self.env if other != name))
            hint = others or f'add `[env.{name}]` with `url = "…"` to acts-tool.toml'
            raise ToolError(f"the settings have no URL for the environment {code(name)}; {hint}")
        return self.env[name]["url"]


def find_settings(near: Path | None = None) -> Settings:
    """Return the nearest settings at or above a path, else at or above the current folder."""
    return first_settings(Disk(), settings_files(near)) or Settings(Path.cwd())


def settings_in(source: Source, folder: Path) -> Settings:
    """Return the nearest settings at or above a folder, as a revision or the disk has them."""
    return first_settings(source, _files_above(folder)) or Settings(folder)


def settings_files(near: Path | None) -> list[Path]:
    """Return the paths at which `find_settings` looks, in order."""
    return [*(_files_above(near) if near else ()), *_files_above(Path.cwd())]


def _files_above(start: Path) -> list[Path]:
    folders = start, *start.parents
    return [folder / name for folder in folders for name in ("acts-tool.toml", "pyproject.toml")]


def first_settings(source: Source, paths: list[Path]) -> Settings | None:
    """Return the settings in the first of these files that has any, or None."""
    for path in filter(source.is_file, paths):
        if (table := _read(source, path)) is not None:
            return _settings(path, table)
    return None


def _read(source: Source, path: Path) -> Json:
    """Return a file's table of settings, or None for a pyproject.toml without one."""
    try:
        text = source.read(path).decode("utf-8-sig")
        if path.name == "pyproject.toml" and "acts-tool" not in text:
            return None
        import tomllib

        table = tomllib.loads(text)
    except OSError as error:
        raise ToolError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ToolError(f"{path} is not valid TOML in UTF-8: {error}") from error
    own = dict_at(table, "tool").get("acts-tool")
    return table if own is None and path.name == "acts-tool.toml" else own


def _settings(path: Path, table: Json) -> Settings:
    if isinstance(table, dict) and table.get("format", FORMAT) != FORMAT:
        raise ToolError(f"{path} has format {table['format']}; this acts-tool reads {FORMAT}")
    _check(table, _SHAPE, "the settings", path)
    if not all(entry.get("path") for entry in table.get("forbid", ())):
        raise ToolError(f"{path}: each entry of `forbid` needs a `path`")
    return Settings(
        folder=path.parent,
        corpus=absolute(path.parent / table["corpus"]) if "corpus" in table else None,
        select=tuple(table.get("select", ())),
        ignore=tuple(table.get("ignore", ())),
        baseline=absolute(path.parent / table["baseline"]) if "baseline" in table else None,
        protocol=tuple(path.parent / name for name in table.get("protocol", ())),
        forbid=tuple(Forbidden(**entry) for entry in table.get("forbid", ())),
        mirror=table.get("mirror", {}),
        env=table.get("env", {}),
    )


def _check(value: Json, shape: Json, name: str, path: Path) -> None:
    if type(value) is not type(shape):
        raise ToolError(f"{path}: {name} must be {_SHAPE_NAMES[type(shape)]}")
    for item in value if isinstance(value, list) else ():
        _check(item, shape[0], f"each entry of {name}", path)
    for key, item in value.items() if isinstance(value, dict) else ():
        if key not in shape and _ANY_NAME not in shape:
            raise ToolError(f"{path}: unknown setting {code(key)}; {suggestion(key, shape)}")
        _check(item, shape.get(key, shape.get(_ANY_NAME)), code(key), path)
