"""Random edits to a test, as people make them. Some keep its meaning, and some only seem to.

An edit changes a document of one test in place. One that does not apply raises LookupError.
"""

import json
from copy import deepcopy

from acts_tool.core.assertions.operators import OPERATORS
from acts_tool.core.values import descendants, lookup

ASSERTIONS = [
    *({}, {"exists": True}, {"absent": True}, {"not": {}}, {"matches": "^T"}, {"contains": "a"}),
    *({"type": name} for name in ("string", "array", "object", "number")),
    *({"count_gte": 1}, {"count_lte": 1}, {"gte": 200}, {"lt": 400}, {"items": {}}, []),
    *(200, 404, "TASK_STATE_COMPLETED", "TASK_STATE_WORKING", "TaskNotFoundError"),
]
NAMES = ["id", "status", "task", "result", "error", "message", "status_update", "artifactUpdate"]
PATHS = ["id", "task.id", "task.contextId", "result.task.id", "status_update.taskId", "nothing"]
STEP_KEYS = [
    *({"description": "Words"}, {"delay_ms": 0}, {"background": False}, {"a2a_version": "1.0"}),
    *({"a2a_version": "9.9"}, {"expect_error": {}}, {"expect_stream": {}}, {"expect": {}}),
    *({"expect": {"status": status}} for status in (200, 404, {"gte": 200, "lt": 300}, {})),
    *({"expect": {"body": {}}}, {"expect": {"headers": {}}}, {"min_duration_ms": 0}),
]
HOLDERS = ("body", "status", "headers", "final_event", "each_event", "expect_parsed", "match")
HOLDERS += ("error_type", "message", "details")
SENT = ("params", "raw", "client_response", "live")


def only_test(document):
    return document["suites"][0]["tests"][0]


def step_with(chance, document, key):
    return chance.choice([step for step in only_test(document)["steps"] if key in step])


def place(chance, document, wanted):
    """The parent and the key of a value whose path and value are wanted."""
    test = only_test(document)
    path = chance.choice([at for at, value in descendants(test) if at[1:] and wanted(at, value)])
    return lookup(test, path[:-1]), path[-1]


def is_assertion(at, value):
    is_argument = at[-1] in OPERATORS and at[-1] != "not"
    is_checked = any(key in HOLDERS for key in at) and not any(key in SENT for key in at)
    return is_checked and not is_argument and value != "any_position"


def rewrite_assertion(chance, document):
    parent, key = place(chance, document, is_assertion)
    old, other = parent[key], deepcopy(chance.choice(ASSERTIONS))
    parent[key] = chance.choice(
        [
            *({name: [old]} for name in ("all_of", "any_of", "one_of")),
            *({name: [old, other]} for name in ("all_of", "any_of")),
            *({"not": {"not": old}}, {"not": old}, other, {chance.choice(NAMES): old}),
            {"all_of": [old, {chance.choice(NAMES): other}]},
        ]
    )


def unwrap(chance, document):
    """As from `{task: {id: …}}` to `{id: …}`."""
    parent, key = place(chance, document, lambda at, v: is_assertion(at, v) and type(v) is dict)
    parent[key] = chance.choice(list(parent[key].values()))


def remove_key(chance, document):
    parent, key = place(chance, document, lambda at, _: not any(key in SENT for key in at[:-1]))
    del parent[key]


def add_key(chance, document):
    step = step_with(chance, document, "id")
    for key, value in deepcopy(chance.choice(STEP_KEYS)).items():
        step[key] = step.get(key, {}) | value if isinstance(value, dict) else value


def change_number(chance, document):
    parent, key = place(chance, document, lambda _, value: type(value) is int)
    parent[key] += chance.choice([-1, 1, 2])


def assert_on(chance, document, step, entry):
    owner = chance.choice([step, only_test(document)])
    owner.setdefault("assertions", []).append({"source": f"{{{{{step['id']}.response}}}}", **entry})


def move_body(chance, document):
    step = step_with(chance, document, "expect")
    body = step["expect"].pop("body")
    by_field = [{"path": key, "match": value} for key, value in dict(body).items()]
    for entry in chance.choice([[{"match": body}], [{"path": "[0]", "match": body}], by_field]):
        assert_on(chance, document, step, entry)


def move_event(chance, document):
    step = step_with(chance, document, block := chance.choice(["expect_stream", "expect_webhook"]))
    key = chance.choice([key for key in step[block] if key.endswith(("_event", "events"))])
    match = step[block].pop(key)
    if key == "events":
        match = {name: value for name, value in match[-1].items() if name != "match"}
    forms = [{name: {"path": "[*]", "match": match}} for name in ("any", "all")]
    forms += [{"none": {"path": "[*]", "match": {"not": match}}}, {"path": "[-1]", "match": match}]
    assert_on(chance, document, step, chance.choice(forms))


def assert_on_capture(chance, document):
    step = step_with(chance, document, "capture")
    source = f"{{{{{step['id']}.{chance.choice(list(step['capture']))}}}}}"
    entry = {"source": source, "match": deepcopy(chance.choice(ASSERTIONS))}
    step_with(chance, document, "id").setdefault("assertions", []).append(entry)


def capture(chance, document):
    captures = step_with(chance, document, "id").setdefault("capture", {})
    captures[chance.choice([*captures, "more"])] = chance.choice(PATHS)


def extract_variable(chance, document):
    parent, key = place(chance, document, lambda at, value: type(value) is str and at[3:])
    variables = document.setdefault("variables", {})
    for name in (f"v{len(variables) + n}" for n in range(chance.randint(1, 2))):
        variables[name], parent[key] = parent[key], "{{" + name + "}}"


def replace_text(chance, document):
    step = step_with(chance, document, "id")["id"]
    replacements = chance.choice(
        [
            [(f'"id": "{step}"', '"id": "other"'), ("{{" + step + ".", "{{other.")],
            [('"taskId": "task.', '"named": "task.'), (".taskId}}", ".named}}")],
            [(".taskId}}", ".contextId}}")],
            [("status_update", "statusUpdate"), ("artifact_update", "artifactUpdate")],
            [('"any":', '"all":')],
            [('"any":', '"none":')],
            [("each_event", "final_event")],
            [("any_position", "exact_position")],
            [("Content-Type", "content-type"), ("{{", "{{ ")],
            [('"A2A-Version": "1.0"', '"A2A-Version": "{{specVersion}}"')],
        ]
    )
    text = json.dumps(only_test(document))
    for old, new in replacements:
        text = text.replace(old, new)
    document["suites"][0]["tests"] = [json.loads(text)]


def move_step(chance, document):
    steps = only_test(document)["steps"]
    steps.append(steps.pop(chance.randrange(len(steps))))


EDITS = [
    *[rewrite_assertion, remove_key, add_key, replace_text, move_body, move_event] * 2,
    *(unwrap, change_number, assert_on_capture, capture, extract_variable, move_step),
]


def edited(chance, document):
    """A copy with one edit, unless none applies."""
    for _ in range(100):
        copy = deepcopy(document)
        try:
            chance.choice(EDITS)(chance, copy)
        except (LookupError, TypeError, ValueError):
            continue
        if copy != document:
            return json.loads(json.dumps(copy))
    return document
