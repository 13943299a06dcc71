"""The one exception that reaches users."""


class ToolError(Exception):
    """The job cannot be done. The message says why and what to do; the exit code is 2."""
