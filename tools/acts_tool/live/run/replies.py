"""What one test has received so far, and the values that its templates take from that."""

from collections.abc import Mapping
from uuid import uuid4

from acts_tool.core.expressions import Reference
from acts_tool.core.values import MISSING, Json, dotted
from acts_tool.core.wording import code
from acts_tool.language.scenario import UUID, Resolver, Scope
from acts_tool.live.client.exchange import Exchange
from acts_tool.live.run.results import ERROR, FAIL, Problem
from acts_tool.protocol.wire import UNAUTHORIZED, Aspect

Reply = Mapping[Aspect, Json]
"""The parts of a reply that checks look at. An open background step has only its first event."""


def reply_of(exchange: Exchange) -> Reply:
    """Return the parts of a finished exchange that checks look at."""
    events = exchange.events if exchange.is_stream else MISSING
    error: Json = {} if exchange.status in UNAUTHORIZED else MISSING
    return {
        "status": exchange.status,
        "headers": exchange.headers,
        "body": exchange.body,
        "error": exchange.error.as_aspect() if exchange.error else error,
        "events": events,
        "response": events if exchange.is_stream and not exchange.error else exchange.body,
        "duration_ms": round((exchange.ended_at - exchange.sent_at) * 1000),
    }


class Replies:
    """The replies of one test by step, and a resolver that fills templates from them."""

    def __init__(
        self,
        scope: Scope,
        from_runner: Mapping[str, str | None],
        environment: Mapping[str, str | None],
    ) -> None:
        self.by_step: dict[int, list[Reply]] = {}
        """A step has one reply for each of its streams."""
        self.used: list[Json] = []
        """The values that templates have taken from replies."""
        self.made_up: list[str] = []
        """The values of `{{$uuid}}`."""
        self._scope, self._from_runner, self._environment = scope, from_runner, environment
        self.resolver = Resolver(scope.variables, self._value, self._refuse)

    def _value(self, reference: Reference) -> Json:
        origin = self._scope.origins.get(reference)
        if origin and origin.step.index in self.by_step:
            reply, capture = self.by_step[origin.step.index][0], origin.capture
            value = capture.value_in(reply["body"]) if capture else reply.get("response", MISSING)
            if capture and value is MISSING:
                message = f"the reply has no {code(dotted(capture.path))} to capture"
                raise Problem(FAIL, message, capture.at)
            self.used.append(value)
            return value
        if reference == UUID:
            self.made_up.append(str(uuid4()))
            return self.made_up[-1]
        given = {None: self._from_runner, "env": self._environment}.get(reference.scope, {})
        return MISSING if given.get(reference.name) is None else given[reference.name]

    def _refuse(self, reference: Reference) -> Json:
        if reference.scope != "env":
            raise Problem(ERROR, f"{reference} has no value")
        if reference.name in self._environment:
            raise Problem(ERROR, f"the environment variable {reference.name} is not set")
        raise Problem(ERROR, f"{reference} is read only with `--allow-env {reference.name}`")
