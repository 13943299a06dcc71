"""Read a file and its tests, repairing what is wrong and noting each repair as a diagnostic."""

from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from acts_tool.core.source import Source
from acts_tool.core.syntax.document import Document
from acts_tool.core.syntax.failures import unreadable
from acts_tool.core.values import MISSING, Json, KeyPath, lookup
from acts_tool.language import first_draft, legacy
from acts_tool.language.cache import Cache
from acts_tool.language.content import Content, source_text
from acts_tool.language.model import File, Suite, Test
from acts_tool.language.repaired_data import RepairedData, written_path
from acts_tool.language.schema_errors import repair_to_schema
from acts_tool.protocol.model import built_in_model, model_for

_MOST_PASSES = 6


def read_bytes(source: Source, path: Path) -> bytes | Document:
    """Return a file's bytes, or else a document without a root that says why there are none."""
    try:
        return source.read(path)
    except OSError as error:
        return Document("", diagnostics=[unreadable(f"cannot read the file: {error.strerror}")])


def read_document(source: Source, path: Path, cache: Cache | None = None) -> Document:
    """Parse a file. If that fails, the document has no root, and its diagnostics say why."""
    given = read_bytes(source, path)
    return (cache or Cache()).get(path, "parsed", given, lambda: Content(given).document)


def read_file(path: Path, name: str, document: Document, part: str = "document") -> File:
    """Return the file by itself, outside any corpus, from its parsed document."""
    return file_of(path, name, Content(document, part))


def file_of(path: Path, name: str, content: Content) -> File:
    """Return the file by itself. The loader gives a copy of it the variables of its corpus."""
    return File(path, name, content, content.outline.variables, _read_suites)


def read_test_at(file: File, at: KeyPath) -> Test | None:
    """Return the test that is written at a path, without the cost of reading the others."""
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
    repair_to_schema(draft, "test", source_text(file.document, at, draft), migrate)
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
