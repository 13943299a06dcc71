"""One file's bytes to the model, tolerantly."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from acts_tool.core.source import Source
from acts_tool.core.syntax.document import PLAIN, Document
from acts_tool.core.syntax.failures import unreadable
from acts_tool.core.syntax.parse import decode
from acts_tool.core.syntax.recover import recover
from acts_tool.core.values import MISSING, Json, KeyPath, child, lookup
from acts_tool.language import first_draft, legacy
from acts_tool.language.cache import Cache
from acts_tool.language.model import File, Suite, Test
from acts_tool.language.repaired_data import RepairedData, written_path
from acts_tool.language.structure import conform
from acts_tool.protocol.model import built_in_model, model_for

_MOST_PASSES = 6


def read_document(source: Source, path: Path, cache: Cache | None = None) -> Document:
    try:
        content = source.read(path)
    except OSError as error:
        return Document("", diagnostics=[unreadable(f"cannot read the file: {error.strerror}")])
    return (cache or Cache()).get(path, "parsed", content, lambda: decode(content))


def past_syntax_errors(document: Document) -> Document:
    """Each then costs at most the test that it is in."""
    return recover(document, "tests")


def read_file(path: Path, name: str, document: Document, part: str = "document") -> File:
    """The file by itself. The loader gives a copy of it the variables of its corpus."""
    data, version = document.data, child(document.data, "acts_version")
    if document.root is None:
        return File(path, name, document, {})
    if data is None:
        hint = "an ACTS file has `acts_version`, `spec_version`, and `suites` or `include`"
        return File(path, name, document, {}, (unreadable("the file is empty", hint),))
    if isinstance(version, str) and re.fullmatch(r"(?!1\.)\d+\.\d+", version):
        message = f"this is ACTS {version[:20]}, and acts-tool reads only ACTS 1"
        return File(path, name, document, {}, (unreadable(message, at=("acts_version",)),))
    draft = RepairedData(data)
    conform(draft, part, _source_text(document, (), draft))
    declared = draft.data.get("variables", {})
    if declared and "SUT_BASE_URL" not in declared:
        first_draft.migrate_base_url(draft, ("variables",))
    diagnostics = tuple(draft.diagnostics.values())
    variables = draft.data.get("variables", {})
    return File(path, name, document, draft.data, diagnostics, variables, draft.moves, _read_suites)


def read_test_at(file: File, at: KeyPath) -> Test | None:
    """The test that is written at a path, without the cost of reading the others."""
    suite, written = lookup(file.data, at[:2]), lookup(file.data, at)
    if at[:3:2] != ("suites", "tests") or len(at) != 4 or written is MISSING:
        return None
    return _read_test(file, Suite(at[:2], suite), at, written, has_base_url=False)


def _read_suites(file: File) -> list[Suite]:
    suites = []
    has_base_url = "SUT_BASE_URL" in file.document.text and "SUT_BASE_URL" not in file.variables
    for index, data in enumerate(file.data.get("suites", ())):
        suite = Suite(("suites", index), data)
        suites.append(suite)
        for position, written in enumerate(data.get("tests", ())):
            at = written_path((*suite.at, "tests", position), file.moves)
            suite.tests.append(_read_test(file, suite, at, written, has_base_url))
    return suites


@cache
def _reply_fields() -> frozenset[str]:
    replies = [rpc.response for rpc in built_in_model().rpcs.values() if not rpc.streaming]
    return frozenset(["jsonrpc", "result", *(name for reply in replies for name in reply.fields)])


def _read_test(file: File, suite: Suite, at: KeyPath, written: Json, has_base_url: bool) -> Test:
    draft = RepairedData(written)
    migrate = partial(first_draft.migrate_test, reply_fields=_reply_fields())
    conform(draft, "test", _source_text(file.document, at, draft), migrate)
    if has_base_url:
        first_draft.migrate_base_url(draft, ())

    def snapshot() -> Test:
        diagnostics = tuple(draft.diagnostics.values())
        return Test(file, suite, at, written, draft.data, diagnostics, draft.moves, draft.damaged)

    # One old form can wrap another. They are those of 0.3, whatever version the test is for.
    test = snapshot()
    for _ in range(_MOST_PASSES if not test.version.startswith("0.") else 0):
        scenario = test.scenario_with(model_for(test.version) or built_in_model())
        for diagnostic in list(legacy.old_forms(scenario, test.data)):
            draft.report(diagnostic)
        if draft.data is test.data and len(draft.diagnostics) == len(test.diagnostics):
            break
        test = snapshot()
    return replace(test, damaged=True) if test.has_syntax_error else test


def _source_text(document: Document, at: KeyPath, draft: RepairedData) -> Callable[[KeyPath], str]:
    def text(path: KeyPath) -> str:
        node = document.trail(at + written_path(path, draft.moves))[-1][1]
        return document.text[node.start : node.end].split()[-1] if node.style == PLAIN else ""

    return text
