"""Forbidden constructs: the first draft's forms, which the loader finds, and a project's own."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from acts_tool.language.faults import Fault
from acts_tool.language.model import File
from acts_tool.lint.rule import Rule
from acts_tool.lint.subject import Subject
from acts_tool.settings import Forbidden
from acts_tool.values import Json, descendants
from acts_tool.wording import code

AUTHENTICATION_CAPABILITY = Rule(
    "authentication-capability",
    "error",
    "A precondition asks for `capabilities.authentication`.",
    "AgentCapabilities has no such member, so the test is skipped for every agent. Authentication "
    "is declared by the card's `securitySchemes` and `securityRequirements`.",
    """
      preconditions:
    <   capabilities:
    <     authentication: true
    >   authentication: true
      steps:
        - {id: list, operation: list_tasks}
    """,
)
OLD_OPERATION = Rule(
    "old-operation",
    "error",
    "An operation has the first draft's name, or `get_agent_card` has `extended`.",
    "Runners know only `create_`, `get_` and `delete_push_config`, `list_push_configs` and "
    "`get_extended_agent_card`.",
    """
    < operation: get_agent_card
    < params: {extended: true}
    > operation: get_extended_agent_card
    """,
)
OLD_EXPECTATION = Rule(
    "old-expectation",
    "error",
    "An expectation is in the first draft's form.",
    "`expect_error` takes `error_type` and `details`, not `code` and `data`. A reply's fields go "
    "under `expect.body`. A failure is expected with `expect_error`, not with `expect.error` or "
    "`status: error`. A runner refuses the old forms, or rewrites them and may then check nothing.",
    """
      operation: get_task
      params: {id: no-such-task}
      expect_error:
    <   code: TaskNotFoundError
    >   error_type: TaskNotFoundError
    """,
)
OLD_ERROR_NAME = Rule(
    "old-error-name",
    "error",
    "An error is named StreamingNotSupportedError or ExtendedCardNotSupportedError.",
    "A2A has neither. With the capability off, an agent answers UnsupportedOperationError; with "
    "the extended card on but not set up, ExtendedAgentCardNotConfiguredError.",
    """
      preconditions: {capabilities: {extendedAgentCard: false}}
      steps:
        - id: get
          operation: get_extended_agent_card
    <     expect_error: {error_type: ExtendedCardNotSupportedError}
    >     expect_error: {error_type: UnsupportedOperationError}
    """,
)
OLD_FIELD = Rule(
    "old-field",
    "error",
    "A field has its name or place from A2A 0.3 or from the first draft.",
    "SDKs drop unknown fields silently, so the request means something else, and no reply can "
    "match the assertion. This covers `taskId` and `contextId` beside `message`, "
    "`pushNotificationConfig`, `cursor`, a part's `file` and `fileUrl`, `kind`, `final`, and a "
    "card's `url`. Asserting that such a field is absent is fine.",
    """
      operation: send_message
      params:
    <   contextId: "{{$uuid}}"
        message:
          role: ROLE_USER
    >     contextId: "{{$uuid}}"
          parts: [{text: hello}]
    """,
)
OLD_VALUE = Rule(
    "old-value",
    "error",
    "A role, state, method or route is spelt as in A2A 0.3.",
    "A 1.0 agent neither takes nor sends `user`, `completed` or `message/send`. A step that states "
    "version 0.3 itself may use them.",
    """
      operation: list_tasks
    < params: {status: completed}
    > params: {status: TASK_STATE_COMPLETED}
    """,
)
OLD_VARIABLE = Rule(
    "old-variable",
    "error",
    "`{{SUT_BASE_URL}}` lacks its `env.`.",
    "Without the prefix it names a variable that nothing defines.",
    """
      operation: get_agent_card
      expect:
        body:
    <     supportedInterfaces: [{url: "{{SUT_BASE_URL}}"}]
    >     supportedInterfaces: [{url: "{{env.SUT_BASE_URL}}"}]
    """,
)
FORBIDDEN_KEY = Rule(
    "forbidden-key",
    "error",
    "A key path is one that the project's settings forbid.",
    "Each `[[forbid]]` entry has a `path` and a `message`. The path matches the end of a key's "
    "path; list positions may be left out, and `*` stands for any one key. The example has "
    '`path = "steps.delay_ms"`.',
    """
      operation: list_tasks
    < delay_ms: 5000
    > repeat: {until: totalSize != 0}
    """,
)


def check(subject: Subject) -> Iterator[Fault]:
    return _forbidden(subject.test.data, subject.forbid, ".suites.0.tests.0")


def check_file(file: File, forbid: tuple[Forbidden, ...]) -> Iterator[Fault]:
    suites = [{**suite.data, "tests": []} for suite in file.suites]
    return _forbidden({**file.data, "suites": suites} if suites else file.data, forbid, "")


@cache
def _pattern(path: str) -> re.Pattern[str]:
    keys = re.sub(r"\[[^\]]*\]", "", path).split(".")
    # The end of a path is matched anyway, and each `**` in a row would multiply the search.
    keys = [key for before, key in pairwise(["**", *keys]) if not before == key == "**"]
    wild = {"*": r"(\.[^.]+)", "**": r"(\.[^.]+)*"}
    # `steps.*.delay_ms` is how many would write a list's entries, so `*` may match a position.
    steps = (wild.get(key, r"\." + re.escape(key)) + r"(\.\d+)?" for key in keys)
    return re.compile("".join(steps) + "$")


def _forbidden(data: Json, forbid: tuple[Forbidden, ...], prefix: str) -> Iterator[Fault]:
    for path, _ in descendants(data) if forbid else ():
        if path and isinstance(path[-1], str):
            text = prefix + "".join(f".{key}" for key in path)
            for entry in forbid:
                if _pattern(entry.path).search(text):
                    message = f"{code(entry.path)} is forbidden: {entry.message}"
                    yield FORBIDDEN_KEY.at(path, message, key=True)
