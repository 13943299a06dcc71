"""What a step asks of the agent, whether it names an operation or writes the request out."""

import json
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import parse_qsl

from acts_tool.assertions.evaluate import holds
from acts_tool.assertions.tree import ANYTHING, Assertion, all_of, parse, project
from acts_tool.assertions.witness import is_impossible
from acts_tool.language.model import Step, Test
from acts_tool.language.vocabulary import LIVE, LIVE_OPERATION, OPERATIONS, OperationFacts
from acts_tool.protocol.model import Model, built_in_model
from acts_tool.protocol.prose import CARD_PATH
from acts_tool.values import MISSING, Json, KeyPath, child, lookup

_FACTS = OPERATIONS | {LIVE_OPERATION: LIVE}
_NO_FACTS = OperationFacts(None)
_BY_METHOD = {facts.rpc: name for name, facts in _FACTS.items() if facts.rpc}
_SUCCESSES = (200, 201, 202, 204, 304)
_FAILURES = (400, 401, 403, 404, 405, 406, 409, 413, 415, 422, 429, 500, 501, 502, 503)


@dataclass(eq=False)
class Call:
    step: Step
    operation: str | None = None
    """The ACTS name; None if the step calls nothing, or nothing that A2A has."""
    binding: str | None = None
    """`jsonrpc` or `rest` for a raw step, where that can be told."""
    params: Json = MISSING
    params_at: KeyPath = ()
    url_params: dict[str, str] = field(default_factory=dict)
    """The fields that a raw step gives in its path and query."""

    def __post_init__(self) -> None:
        self.facts = _FACTS.get(self.operation or "", _NO_FACTS)
        self.is_sent = self.step.kind in ("operation", "raw", "live")
        self.version = self._version()
        self.is_legacy = self.version is not None and (
            self.version[1].startswith("0.") or not (self.version[1] or self.operation)
        )
        """Whether the step speaks A2A 0.x on purpose. An empty version means 0.3."""
        self.status, self.body = self._expected("status"), self._expected("body")
        self._status_may_fail = self._takes_a_failing_status()
        self.accepts_success = self._takes_success()
        self.accepts_error = self._takes_an_error()

    @property
    def named_at(self) -> KeyPath:
        """Where the step says what it calls."""
        if self.step.kind != "raw":
            return (*self.step.at, self.step.kind or "id")
        has_method = lookup(self.step.data, ("raw", "body", "method")) is not MISSING
        return (*self.step.at, "raw", *(("body", "method") if has_method else ("path",)))

    def header(self, name: str) -> tuple[KeyPath, str] | None:
        """A raw step's header, named in lower case, and where it is written."""
        for key, value in self.step.data.get("raw", {}).get("headers", {}).items():
            if key.lower() == name:
                return (*self.step.at, "raw", "headers", key), value
        return None

    def _version(self) -> tuple[KeyPath, str] | None:
        """The A2A version that the step itself states."""
        if "a2a_version" in self.step.data:
            return (*self.step.at, "a2a_version"), self.step.data["a2a_version"]
        if self.step.kind != "raw":
            return None
        in_query = [value for key, value in self.url_params.items() if key.lower() == "a2a-version"]
        query = ((*self.step.at, "raw", "path"), in_query[0]) if in_query else None
        return self.header("a2a-version") or query

    def _expected(self, key: str) -> Assertion:
        expect = self.step.data.get("expect", {})
        return parse(expect[key], (*self.step.at, "expect", key)) if key in expect else ANYTHING

    def _takes_success(self) -> bool:
        if "expect_error" in self.step.data:
            return False
        if self.step.kind == "raw" and not self._body_takes("result", instead_of="error"):
            return False
        return not self._status_may_fail or any(holds(self.status, s) for s in _SUCCESSES)

    def _takes_an_error(self) -> bool:
        data = self.step.data
        if not self.accepts_success:
            return True
        if "expect_stream" in data or "capture" in data:
            return False
        if self.binding == "jsonrpc":  # its errors come with status 200
            return self._body_takes("error", instead_of="result")
        if self.status is not ANYTHING:
            return self._status_may_fail
        if self.step.kind != "raw":
            return False
        names = (node.arg for node in self.body.nodes() if node.op == "member")
        return self.body is ANYTHING or "error" in names

    def _body_takes(self, key: str, *, instead_of: str) -> bool:
        """Whether the body may be of one kind: a result with no error, or the reverse."""
        if not holds(project(self.body, (instead_of,)), MISSING):
            return False
        if self.binding != "jsonrpc" or all(n.op not in ("any", "not") for n in self.body.nodes()):
            return True
        names = {n.arg for n in self.body.nodes() if n.op == "member" and isinstance(n.arg, str)}
        absent = {name: {"absent": True} for name in names - {key, "jsonrpc", "id"}}
        shape = parse({"all_of": [absent, {key: {"exists": True}}]})
        is_sound = not is_impossible(self.body)
        return not is_sound or not is_impossible(all_of(self.body, shape))

    def _takes_a_failing_status(self) -> bool:
        if self.status.op == "equals":
            return type(self.status.arg) is int and self.status.arg >= 400
        if self.status is ANYTHING:
            return False
        return _takes_a_failure(json.dumps(self.step.data["expect"]["status"]))

    @property
    def names_refusal(self) -> bool:
        """Whether the status singles out 401 or 403, for which A2A fixes no body."""
        if not self._status_may_fail:
            return False
        return (holds(self.status, 401) or holds(self.status, 403)) and not holds(self.status, 418)


@lru_cache(maxsize=256)
def _takes_a_failure(written_status: str) -> bool:
    tree = parse(json.loads(written_status))
    return any(holds(tree, status) for status in _FAILURES)


def call_of(test: Test, step: Step, model: Model | None = None) -> Call:
    data = step.data
    match step.kind:
        case "operation":
            return Call(step, data["operation"], None, data.get("params", {}), (*step.at, "params"))
        case "live":
            within = ("live", "open", "send_message")
            return Call(step, LIVE_OPERATION, None, lookup(data, within), step.at + within)
        case "client_response":
            return Call(step, data["client_response"].get("operation"))
        case "raw":
            return _raw_call(test, step, model or built_in_model())
    return Call(step)


def _raw_call(test: Test, step: Step, model: Model) -> Call:
    raw, at = step.data["raw"], (*step.at, "raw", "body")
    path, _, query = raw.get("path", "").partition("?")
    path = "/" + path.removeprefix("{{baseUrl}}").lstrip("/")
    body, in_query = raw.get("body", MISSING), dict(parse_qsl(query, keep_blank_values=True))
    if path.endswith(CARD_PATH) and raw.get("method") == "GET":
        return Call(step, "get_agent_card", "rest", url_params=in_query)
    bindings = [name for name in test.transports if name != "grpc"]
    is_envelope = isinstance(body, dict) and not body.keys().isdisjoint(("jsonrpc", "method"))
    if (is_envelope and bindings != ["rest"]) or (bindings == ["jsonrpc"] and path == "/"):
        method = child(body, "method")
        name = _BY_METHOD.get(method) if isinstance(method, str) else None
        return Call(step, name, "jsonrpc", child(body, "params"), (*at, "params"), in_query)
    matches = [
        ("tenant" in fields, rpc.name, fields)
        for rpc in model.rpcs.values()
        for route in rpc.routes
        if route.method == raw.get("method") and (fields := route.match(path)) is not None
    ]
    if matches:
        _, method, in_path = min(matches, key=lambda match: match[0])
        return Call(step, _BY_METHOD.get(method), "rest", body, at, in_query | in_path)
    return Call(step, None, "rest" if bindings == ["rest"] else None, url_params=in_query)
