"""Why a request got no usable reply. An error that the agent answers with counts as a reply."""

from acts_tool.core.errors import ToolError


class ClientError(ToolError):
    """The request was not sent, because there is no connection or its address is not allowed."""


class ConnectionRefused(ClientError):
    """The host is there, and nothing listens on the port."""


class CardNotFound(ClientError):
    """The server answered, but with no card."""


class CannotCarry(ClientError):
    """The binding cannot express this request."""


class BadReply(ClientError):
    """The request was sent, and the reply is broken, late or beyond our limits."""


class MalformedReply(BadReply):
    """The reply is not of the form that its binding demands."""


class BrokenOff(BadReply):
    """The connection ended before the reply did."""


class OverLimit(BadReply):
    """The reply is beyond a limit of ours, which A2A does not set: size, depth or redirects."""


class ReplyTimeout(BadReply):
    """The reply or the stream did not end in time."""
