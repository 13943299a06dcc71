"""Send a request, and read its reply within the limits of time, size and rate."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime

from acts_tool.core.values import MISSING, Json, child
from acts_tool.core.wording import plural
from acts_tool.live.client import http_transport
from acts_tool.live.client.errors import ClientError, OverLimit, ReplyTimeout
from acts_tool.live.client.exchange import MAX_EVENTS, AgentError, Events, Exchange
from acts_tool.protocol import v0_3
from acts_tool.protocol.actions import SUBSCRIBE

_MOST_RETRIES = 3
_LONGEST_PAUSE_SECONDS = 60


@dataclass
class RateLimit:
    """What an agent has said about its rate limit. All calls to the agent share it."""

    resume_at: float = 0
    """No request goes out before this time. It is 0 until the agent first asks us to wait."""
    is_exhausted: bool = False
    """Whether waiting has not helped, so that we no longer wait until the agent answers again."""

    async def wait(self) -> None:
        while (seconds := self.resume_at - time.monotonic()) > 0:
            await asyncio.sleep(seconds)

    def schedule_retry(self, exchange: Exchange) -> bool:
        """Return whether to send the request again, and if so pause all calls as the agent asks."""
        if not exchange.is_rate_limited:
            self.is_exhausted = False
            return False
        seconds = _retry_after(exchange)
        self.is_exhausted |= exchange.retries == _MOST_RETRIES or seconds > _LONGEST_PAUSE_SECONDS
        if not self.is_exhausted:
            self.resume_at = max(self.resume_at, time.monotonic() + seconds)
        return not self.is_exhausted


def _retry_after(exchange: Exchange) -> float:
    """Return the seconds that `Retry-After` asks for; without it 1, then 2, then 4."""
    text = exchange.headers.get("retry-after", "")
    if text.isdecimal():
        return float(text)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text).timestamp() - time.time()
    return float(2**exchange.retries)


@dataclass(frozen=True)
class PendingCall:
    """A request that is ready to be sent, once. After a ClientError, the exchange has what came."""

    exchange: Exchange
    timeout: float
    rate_limit: RateLimit | None
    """With None, a 429 is a reply like any other."""

    async def read(
        self,
        timeout: float | None = None,
        *,
        stop_after: int | None = None,
        quiet_seconds: float | None = None,
        may_be_last: Callable[[Json], bool] = lambda _: True,
    ) -> Exchange:
        """Send the request and read the whole reply. If the agent says to wait, wait and retry.

        It hangs up after `stop_after` events, or when `quiet_seconds` of silence follow an event
        that `may_be_last`. Waiting for the rate limit does not count toward the timeout.
        """
        exchange, seconds = self.exchange, self.timeout if timeout is None else timeout
        while True:
            if self.rate_limit:
                await self.rate_limit.wait()
            try:
                async with (
                    asyncio.timeout(seconds),
                    asyncio.timeout(None) as quiet,
                    aclosing(self.events()) as events,
                ):
                    async for event in events:
                        if stop_after is not None and len(exchange.events) >= stop_after:
                            break
                        if quiet_seconds is not None:
                            end = asyncio.get_running_loop().time() + quiet_seconds
                            quiet.reschedule(end if may_be_last(event) else None)
            except TimeoutError:
                if not quiet.expired():
                    raise _too_slow(exchange, seconds) from None
            if not (self.rate_limit and self.rate_limit.schedule_retry(exchange)):
                return exchange
            exchange.reset_for_retry()

    async def events(self) -> Events:
        """Send the request and yield each event, with no timeout and no retry."""
        exchange, send = self.exchange, http_transport.send
        if exchange.request.binding == "grpc":
            from acts_tool.live.client.grpc_transport import send  # slow to import
        try:
            async with aclosing(send(exchange)) as events:
                async for event in events:
                    if len(exchange.events) == MAX_EVENTS:
                        raise OverLimit(f"the stream is over our limit of {MAX_EVENTS} events")
                    exchange.add_event(event)
                    yield event
            exchange.is_complete = True
        except ClientError as error:
            raise type(error)(exchange.access.masked(str(error))) from None
        finally:
            exchange.ended_at = time.monotonic()
            if exchange.request.is_old and exchange.request.operation:
                _translate_old_reply(exchange, exchange.request.operation)

    def again(self, **changes: Json) -> "PendingCall":
        """Return a new call, with some fields of the request changed."""
        old, request = self.exchange, replace(self.exchange.request, **changes)
        return replace(self, exchange=Exchange(request, old.access, old.home))

    def subscription_by_get(self) -> "PendingCall | None":
        """Return this subscription as a GET, if the agent did not serve it as a POST.

        Section 11.3.2 subscribes with POST and the proto with GET, so an agent may serve either.
        """
        request = self.exchange.request
        is_post = (request.binding, request.method) == ("rest", "POST") and not request.is_old
        if not (is_post and request.operation == SUBSCRIBE and self.exchange.is_unserved):
            return None
        headers = {name: value for name, value in request.headers.items() if name != "Content-Type"}
        return self.again(method="GET", content=None, headers=headers)


def _translate_old_reply(exchange: Exchange, operation: str) -> None:
    """Rewrite the body and the events in 1.0's form. The envelopes keep what the agent sent."""
    exchange.events[:] = [v0_3.as_current(operation, each) for each in exchange.events]
    if not exchange.is_refusal and exchange.body is not MISSING:
        exchange.body = v0_3.as_current(operation, exchange.body)
    params = exchange.request.params
    names_task = "id" in params or "taskId" in params.get("message", ())
    if (exchange.request.binding, exchange.status) == ("rest", 404) and names_task:
        # On HTTP+JSON, 0.3 gives an error no fixed body.
        exchange.error = AgentError("TaskNotFoundError", child(exchange.body, "message"), MISSING)


def _too_slow(exchange: Exchange, seconds: float) -> ClientError:
    if not exchange.sent_at:
        return ClientError(f"cannot connect to the agent within {seconds:g} s")
    if exchange.is_stream:
        count = plural(len(exchange.events), "event")
        return ReplyTimeout(f"the stream did not end within {seconds:g} s; it sent {count}")
    return ReplyTimeout(f"no complete reply came within {seconds:g} s")
