"""ACTS reports, as any runner could write them."""

LEVELS = {"SEND": "must", "GET": "must", "LATER": "must", "CANCEL": "should"}


def result(name, outcome="pass", **more):
    fixed = {"id": f"T-{name}-001", "name": name, "level": LEVELS.get(name, "may")}
    return fixed | {"result": outcome, "duration_ms": 1} | more


def report(*results, transport="jsonrpc", **environment):
    def count(results):
        outcomes = [result["result"] for result in results]
        names = {"passed": "pass", "failed": "fail", "skipped": "skip", "errors": "error"}
        return {"total": len(outcomes)} | {key: outcomes.count(names[key]) for key in names}

    levels = {k: count(r for r in results if r["level"] == k) for k in ("must", "should", "may")}
    return {
        "acts_version": "1.0",
        "spec_version": "1.0",
        "generated_at": "2026-01-02T03:04:05Z",
        "sdk": {"name": "sdk", "version": "2.0", "language": "go"},
        "transport": transport,
        "environment": {"runner": "other"} | environment,
        "summary": count(results) | {"duration_ms": 5, "by_level": levels},
        "suites": [{"id": "all", "name": "All", "tests": list(results)}],
    }
