"""A comparison as JSON."""

from acts_tool.analysis.diff import summary
from acts_tool.analysis.diff.changes import ChangedTest
from acts_tool.analysis.diff.corpora import CorpusDiff
from acts_tool.core.values import Json
from acts_tool.language.model import Test
from acts_tool.language.vocabulary import LEVELS

FORMAT = 1


def document(comparison: CorpusDiff, old: str, new: str) -> Json:
    return {
        "format": FORMAT,
        "old": old,
        "new": new,
        "summary": {
            **{effect.key: effect.answer for effect in summary.effects(comparison)},
            "counts": {
                verdict: {**{level: row[level] for level in LEVELS}, "total": row.total()}
                for verdict, row in summary.counts(comparison).items()
            },
            "must": {
                group.key: [test.test.id for test in group.tests if summary.was_must(test)]
                for group in summary.groups(comparison)
            },
            "demanded": comparison.demanded._asdict(),
            "unread": [{"side": side, "file": file.name} for side, file in comparison.unread],
        },
        "tests": list(map(_test, comparison.tests)),
        "lint": {
            "added": [diagnostic.as_json() for diagnostic in comparison.added_diagnostics],
            "mended": [diagnostic.as_json() for diagnostic in comparison.fixed_diagnostics],
        },
    }


def _test(changed: ChangedTest) -> Json:
    return {
        "id": changed.test.id,
        "verdict": changed.verdict,
        "name": changed.test.name,
        "old": _version(changed.old),
        "new": _version(changed.new),
        "variables": changed.variables,
        "changes": [change._asdict() for change in changed.changes],
    }


def _version(test: Test | None) -> Json:
    if test is None:
        return None
    return {"id": test.id, "level": test.level or None, "file": test.file.name, "line": test.line()}
