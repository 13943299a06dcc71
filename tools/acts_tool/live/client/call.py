"""Send a request, and read its reply within the limits of time and size."""

import asyncio
import time
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import dataclass, replace

from acts_tool.core.values import Json
from acts_tool.core.wording import plural
from acts_tool.live.client import http_transport
from acts_tool.live.client.errors import ClientError, OverLimit, ReplyTimeout
from acts_tool.live.client.exchange import MAX_EVENTS, Events, Exchange


@dataclass(frozen=True)
class PendingCall:
    """Use it once. If it raises ClientError, the exchange holds what came until then."""

    exchange: Exchange
    timeout: float

    async def read(
        self,
        timeout: float | None = None,
        *,
        stop_after: int | None = None,
        quiet_seconds: float | None = None,
        may_be_last: Callable[[Json], bool] = lambda _: True,
    ) -> Exchange:
        """All of the reply. It hangs up after `stop_after` events, or a silence after an event
        that `may_be_last`."""
        exchange, seconds = self.exchange, self.timeout if timeout is None else timeout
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
        return exchange

    async def events(self) -> Events:
        """Each event as it comes, with no limit of time. Closing this closes the connection."""
        exchange = self.exchange
        try:
            async with aclosing(_send(exchange)) as events:
                async for event in events:
                    if len(exchange.events) == MAX_EVENTS:
                        raise OverLimit(f"the stream is over the limit of {MAX_EVENTS} events")
                    exchange.add_event(event)
                    yield event
            exchange.is_complete = True
        except ClientError as error:
            raise type(error)(exchange.access.masked(str(error))) from None
        finally:
            exchange.ended_at = time.monotonic()

    def again(self, **changes: Json) -> "PendingCall":
        """A new call, with some fields of the request changed."""
        old = self.exchange
        return PendingCall(
            Exchange(replace(old.request, **changes), old.access, old.home), self.timeout
        )


def _send(exchange: Exchange) -> Events:
    if exchange.request.binding != "grpc":
        return http_transport.send(exchange)
    from acts_tool.live.client import grpc_transport  # slow to import

    return grpc_transport.send(exchange)


def _too_slow(exchange: Exchange, seconds: float) -> ClientError:
    if not exchange.sent_at:
        return ClientError(f"cannot connect to the agent within {seconds:g} s")
    if exchange.is_stream:
        count = plural(len(exchange.events), "event")
        return ReplyTimeout(f"the stream did not end within {seconds:g} s; it sent {count}")
    return ReplyTimeout(f"no complete reply came within {seconds:g} s")
