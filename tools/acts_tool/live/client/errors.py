"""Why an exchange did not come to a reply. An error that the agent answers with is a reply."""

from acts_tool.core.errors import ToolError


class ClientError(ToolError):
    """The request was not sent: no connection, or an address that is not allowed."""


class CardNotFound(ClientError):
    """The server answered, but with no card."""


class CannotCarry(ClientError):
    """The binding has no way to say this request."""


class BadReply(ClientError):
    """The agent's fault: it broke off, sent rubbish, or went over a limit."""


class BrokenOff(BadReply):
    """The connection ended before the reply did."""


class OverLimit(BadReply):
    """Too large, too deep, or too many events or redirects, by our limits and not A2A's."""


class ReplyTimeout(BadReply):
    """The reply or the stream did not end in time."""
