"""The tests of a corpus that the reference agent is known to fail, because of its SDK."""

from acts_tool.errors import ToolError
from acts_tool.language.load import Selection
from acts_tool.language.read import read_document
from acts_tool.language.vocabulary import TRANSPORTS
from acts_tool.values import Json, child

NAME = "known-departures.yaml"
FORMAT = 1


def known_departures(selection: Selection) -> dict[tuple[str, str], str]:
    """The reason for each test id and binding, from the file beside each corpus's manifest."""
    source = selection.source
    found: dict[tuple[str, str], str] = {}
    for path in dict.fromkeys(corpus.files[0].path.with_name(NAME) for corpus in selection.corpora):
        if not source.is_file(path):
            continue
        data = read_document(source, path).data
        entries = child(data, "departures")
        if child(data, "format") != FORMAT or not _is_list_of(entries, dict):
            raise ToolError(f"{source.display(path)} needs `format: 1` and a list of `departures`")
        for number, entry in enumerate(entries, 1):
            tests, bindings = entry.get("tests"), entry.get("transport", list(TRANSPORTS))
            is_explained = _is_list_of([entry.get("section"), entry.get("reason")], str)
            if not (is_explained and _is_list_of(tests, str) and _is_list_of(bindings, str)):
                raise ToolError(
                    f"{source.display(path)}: departure {number} needs `section` and `reason` as "
                    "text, and `tests` and any `transport` as lists"
                )
            reason = f"{entry['reason']} (section {entry['section']})"
            found |= {(test, binding): reason for test in tests for binding in bindings}
    return found


def _is_list_of(value: Json, kind: type) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)
