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
from acts_tool.core.values import child
from acts_tool.publish.catalogue.facts import Catalogue
from acts_tool.publish.catalogue.plugin import CataloguePlugin

FORMAT = 1
RECORD = ".acts-catalogue.json"
"""Lists the files that a build wrote, which are the only ones that the next build removes."""


def earlier_files(out: Path) -> list[str]:
    """Raises ToolError unless the folder is new, empty or a catalogue."""
    try:
        if not os.path.lexists(out) or set(out.iterdir()) <= {temporary_file(out / RECORD)}:
            return []
    except OSError as error:
        raise ToolError(f"cannot write the catalogue to {out}: {error.strerror}") from error
    with suppress(OSError, ValueError, RecursionError):
        names = child(json.loads((out / RECORD).read_bytes()), "files")
        if isinstance(names, list) and all(isinstance(name, str) for name in names):
            return names
    raise ToolError(f"{out} holds files that are not a catalogue; name a new or empty folder")


def build_site(catalogue: Catalogue, out: Path) -> None:
    try:
        _build(catalogue, out, earlier_files(out))
    except OSError as error:
        raise ToolError(f"cannot build the catalogue: {error.strerror or error}") from error


def _build(catalogue: Catalogue, out: Path, earlier: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        docs, site = Path(scratch, "docs"), Path(scratch, "site")
        docs.mkdir()
        logging.getLogger("mkdocs").setLevel(logging.CRITICAL)  # it logs what it also raises
        config = load_config(
            str(Path(__file__).with_name("theme.yml")),
            site_name="ACTS test catalogue",
            docs_dir=str(docs),
            site_dir=str(site),
            use_directory_urls=False,  # so that the pages also open from the disk
        )
        config.plugins["catalogue"] = CataloguePlugin(catalogue, config)
        build(config)
        _install(site, out, earlier)


def _install(site: Path, out: Path, earlier: list[str]) -> None:
    names = sorted(p.relative_to(site).as_posix() for p in site.rglob("*") if p.is_file())
    top = out.resolve()
    for name in [*names, RECORD]:
        if (top / name).resolve() != top / name:
            raise ToolError(f"{out / name} is a symbolic link, or lies behind one; remove it")
    # Recorded first, so that a build that is cut short leaves a folder that the next one accepts.
    _record(top, sorted({*names, *earlier}))
    for name in names:
        write_file(top / name, (site / name).read_bytes())
    for name in set(earlier).difference(names):
        with suppress(OSError, ValueError):
            if (path := top / name).resolve() == path and top in path.parents:
                temporary_file(path).unlink(missing_ok=True)
                path.unlink()
    _record(top, names)


def _record(out: Path, names: list[str]) -> None:
    write_file(out / RECORD, json.dumps({"format": FORMAT, "files": names}, indent=0).encode())
