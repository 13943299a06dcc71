"""The one exception and the one warning that reach users."""


class ToolError(Exception):
    """The job cannot be done. The message says why and what to do; the exit code is 2."""


class ToolWarning(UserWarning):
    """The job goes on without something, and users are told. Raise it with `warnings.warn`."""
