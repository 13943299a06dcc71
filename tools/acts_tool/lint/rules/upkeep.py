"""The rules that keep ignores and baselines honest."""

from acts_tool.diagnostics import Rule

BAD_IGNORE = Rule(
    "bad-ignore",
    "warning",
    "An ignore has no reason, names no known rule, or is malformed.",
    "It has no effect. The reason is for the next reader, who must judge whether it still holds.",
    """
      operation: get_task
      params: {id: no-such-task}
    < expect_error: {}  # acts: ignore[any-error]
    > expect_error: {}  # acts: ignore[any-error] only the refusal matters here
    """,
)
UNUSED_IGNORE = Rule(
    "unused-ignore",
    "warning",
    "An ignore covers no finding.",
    "It would hide the next real one.",
    """
      operation: get_task
      params: {id: no-such-task}
    < # acts: ignore[any-error] only the refusal matters here
      expect_error: {error_type: TaskNotFoundError}
    """,
)
STALE_BASELINE = Rule(
    "stale-baseline",
    "warning",
    "A baseline lists a finding that is gone.",
    "It would hide the fault if that came back. Run `lint --update-baseline`.",
    """
      # baseline.json
    < {"format": 1, "findings": [{"rule": "any-error", "test": "CARD-DISC-501", "path": "id"}]}
    > {"format": 1, "findings": []}
    """,
)
