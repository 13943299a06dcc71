"""Build a catalogue as a site of its own, and put it in a folder without harming what is there."""

import json
import logging
import os
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from mkdocs.commands.build import build
from mkdocs.config import load_config

from acts_tool.core.errors import ToolError
from acts_tool.core.source.disk import temporary_file, write_file
from acts_tool.core.values import child, digest
from acts_tool.publish.catalogue.facts import Catalogue
from acts_tool.publish.catalogue.plugin import CataloguePlugin

FORMAT = 1
RECORD = ".acts-catalogue.json"
"""The file that lists what a build wrote. The next build replaces or removes nothing else."""

Written = dict[str, list[str] | None]
"""The digests that each file of a build may have. Releases before 0.3.0 recorded none."""


def earlier_files(out: Path) -> Written:
    """Return what earlier builds wrote. Raises ToolError for a folder of other files."""
    try:
        if not os.path.lexists(out) or set(out.iterdir()) <= {temporary_file(out / RECORD)}:
            return {}
    except OSError as error:
        raise ToolError(f"cannot write the catalogue to {out}: {error.strerror}") from error
    with suppress(OSError, ValueError, RecursionError):
        record = json.loads((out / RECORD).read_bytes())
        names, digests = child(record, "files"), child(record, "sha256")
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            found = {name: child(digests, name) for name in names}
            return {name: each if isinstance(each, list) else None for name, each in found.items()}
    raise ToolError(f"{out} holds files that are not a catalogue; name a new or empty folder")


def build_site(catalogue: Catalogue, out: Path) -> None:
    """Write a catalogue's site to a folder that is new, empty or an earlier catalogue."""
    earlier = earlier_files(out)
    try:
        with TemporaryDirectory() as docs, TemporaryDirectory() as site:
            logging.getLogger("mkdocs").setLevel(logging.CRITICAL)  # it logs what it also raises
            config = load_config(
                str(Path(__file__).with_name("theme.yml")),
                site_name="ACTS test catalogue",
                docs_dir=docs,
                site_dir=site,
                use_directory_urls=False,  # so that the pages also open from the disk
            )
            config.plugins["catalogue"] = CataloguePlugin(catalogue, config)
            build(config)
            _install(Path(site), out, earlier)
    except OSError as error:
        raise ToolError(f"cannot build the catalogue: {error.strerror or error}") from error


def _install(site: Path, out: Path, earlier: Written) -> None:
    paths = sorted(path for path in site.rglob("*") if path.is_file())
    new = {path.relative_to(site).as_posix(): [_digest(path)] for path in paths}
    top = out.resolve()
    for name in [*new, RECORD]:
        if (top / name).resolve() != top / name:
            raise ToolError(f"{out / name} is a symbolic link, or lies behind one; remove it")
    present = {name: [_digest(top / name)] for name in new if (top / name).exists()}
    for name in present:
        if not _is_unchanged(top, name, earlier):
            raise ToolError(
                f"the catalogue would overwrite {out / name}, which it did not write or which "
                "has been edited since; move that file away, or name another folder"
            )
    # Recorded first, so that a build that is cut short leaves a folder that the next one accepts.
    _record(top, {**earlier, **{name: new[name] + present.get(name, []) for name in new}})
    for name in new:
        write_file(top / name, (site / name).read_bytes())
    for name in earlier.keys() - new:
        with suppress(OSError, ValueError):
            if (path := top / name).resolve() == path and top in path.parents:
                temporary_file(path).unlink(missing_ok=True)
                if _is_unchanged(top, name, earlier):
                    path.unlink()
    _record(top, {**new})


def _is_unchanged(top: Path, name: str, earlier: Written) -> bool:
    digests = earlier.get(name, [])
    return digests is None or _digest(top / name) in digests


def _digest(path: Path) -> str:
    # A published site is often kept in git, which may convert its line endings.
    return digest(path.read_bytes().replace(b"\r\n", b"\n")) if path.is_file() else ""


def _record(out: Path, written: Written) -> None:
    record = {"format": FORMAT, "files": sorted(written), "sha256": written}
    write_file(out / RECORD, json.dumps(record, indent=0).encode())
