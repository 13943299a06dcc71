"""Known failures: the tests that an agent is expected to fail, and why."""

from pathlib import Path
from typing import NamedTuple

from acts_tool.core.errors import ToolError
from acts_tool.core.source import Source
from acts_tool.core.values import Json, child
from acts_tool.core.wording import code, one_line, suggestion
from acts_tool.language.content import read_document
from acts_tool.language.load import Selection
from acts_tool.protocol.operations import TRANSPORTS

DEPARTURES = "known-departures.yaml"
FORMAT = 1
_KEYS = ("tests", "reason", "section", "transport")


class KnownFailure(NamedTuple):
    """Why a test is expected to fail, and the file that says so."""

    reason: str
    file: str


Known = dict[tuple[str, str], KnownFailure]
"""The known failures, by test id and binding."""


def departure_files(selection: Selection) -> list[Path]:
    """Return the files of the reference agent's known failures, which lie beside the manifests."""
    paths = (corpus.files[0].path.with_name(DEPARTURES) for corpus in selection.corpora)
    return list(filter(selection.source.is_file, dict.fromkeys(paths)))


def known_departures(selection: Selection) -> Known:
    """Return the reference agent's known failures."""
    found: Known = {}
    for path in departure_files(selection):
        found |= read_known(selection.source, path)
    return found


def read_known(source: Source, path: Path) -> Known:
    """Read a file of known failures. Its list is `failures`, or an SDK's `departures`."""
    name, document = source.display(path), read_document(source, path)
    if document.diagnostics and not isinstance(document.data, dict):
        raise ToolError(one_line(f"{name}: {document.diagnostics[0].message}"))
    version = child(document.data, "format")
    if type(version) is int and version != FORMAT:
        raise ToolError(f"{name} has format {version}; this acts-tool reads {FORMAT}")
    key = "departures" if isinstance(child(document.data, "departures"), list) else "failures"
    entries = child(document.data, key)
    if version != FORMAT or not _is_list_of(entries, dict):
        raise ToolError(f"{name} needs `format: {FORMAT}` and a list of `{key}`")
    found: Known = {}
    for number, entry in enumerate(entries, 1):
        if mistake := _mistake_in(entry, is_strict=key == "failures"):
            raise ToolError(one_line(f"{name}: entry {number} {mistake}"))
        section = f" (section {entry['section']})" if "section" in entry else ""
        known = KnownFailure(entry["reason"] + section, name)
        bindings = entry.get("transport", TRANSPORTS)
        found |= {(test, binding): known for test in entry["tests"] for binding in bindings}
    return found


def _mistake_in(entry: dict[str, Json], *, is_strict: bool) -> str | None:
    """Return what is wrong with an entry. Only a strict one refuses unknown keys and bindings."""
    bindings = entry.get("transport", [])
    if not _is_list_of([entry.get("reason"), entry.get("section", "")], str):
        return "needs `reason`, and any `section`, as text"
    if not (_is_list_of(entry.get("tests"), str) and _is_list_of(bindings, str)):
        return "needs `tests`, and any `transport`, as lists of text"
    for noun, names, valid in (("key", entry, _KEYS), ("transport", bindings, TRANSPORTS)):
        for name in names if is_strict else ():
            if name not in valid:
                return f"has the unknown {noun} {code(name)}; {suggestion(name, valid)}"
    return None


def _is_list_of(value: Json, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def unknown_ids(known: Known, selection: Selection) -> list[str]:
    """Return the listed ids that no test of the corpus has, selected or not."""
    files = [file for corpus in selection.corpora for file in corpus.files]
    ids = {test.id for file in files for suite in file.suites for test in suite.tests}
    return sorted({name for name, _ in known} - ids)
