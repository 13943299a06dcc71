"""Read a reply for as long as its step asks."""

from acts_tool.client.call import Call
from acts_tool.client.errors import ClientError, ReplyTimeout
from acts_tool.language.model import Step
from acts_tool.run.results import FAIL, Problem, problem_of
from acts_tool.values import Json


async def read_reply(step: Step, plan: Json, call: Call) -> None:
    """`plan` is one entry of `streams`, or empty."""
    block, at = step.data.get("expect_stream", {}), (*step.at, "expect_stream")
    stays_open = plan.get("stays_open_ms", block.get("stays_open_ms"))
    timeout = max(stays_open or 0, step.data.get("min_duration_ms", 0)) / 1000 + call.timeout
    timeout = max(timeout, step.data.get("max_duration_ms", 0) / 1000)
    seconds = block["timeout_ms"] / 1000 if "timeout_ms" in block else timeout
    quiet = None if stays_open is None else stays_open / 1000
    try:
        exchange = await call.read(seconds, stop_after=_enough(step, plan), quiet_seconds=quiet)
    except ReplyTimeout as error:
        raise Problem(FAIL, str(error), (*at, "timeout_ms") if block else step.at) from None
    except ClientError as error:
        raise problem_of(error) from None
    if quiet is not None and exchange.is_stream and exchange.is_complete and not exchange.error:
        expected, actual = f"open {stays_open} ms after its last event", "closed"
        raise Problem(FAIL, "the agent closed the stream", (*at, "stays_open_ms"), expected, actual)


def _enough(step: Step, plan: Json) -> int | None:
    """The number of events after which no more can change the verdict."""
    data = step.data
    if "expect_stream" not in data:
        is_read_whole = "assertions" in data or (step.kind != "raw" and "expect_error" not in data)
        return None if is_read_whole else 1
    limits = [
        part["max_count"] + 1 for part in (data["expect_stream"], plan) if "max_count" in part
    ]
    limits += [plan["disconnect_after"]] if "disconnect_after" in plan else []
    return min(limits, default=None)
