"""A behaviour: what a scripted agent promises to do with a message that starts with its name."""

from collections.abc import Callable
from typing import NamedTuple

from acts_tool.core.wording import code
from acts_tool.protocol.states import States


class Behavior(NamedTuple):
    """The promises of one behaviour. What is left at its default is not promised."""

    name: str = ""
    reply: str | None = "task"
    """The kind of reply: `task` or `message`."""
    rests_in: States | None = None
    """Where a new task ends up, and stays until the client does something."""
    work_ms: float | None = 0
    """How long the task takes to get there. None means a while."""
    after_message: Callable[[str | None], States | None] | None = None
    """Where a further message, given its text, leaves the task. Such a message is accepted."""
    artifacts: tuple[str, ...] = ()
    """The field that holds each artifact's content."""
    explains: bool = False
    """Whether the status that the task rests in has a message."""
    working_updates: int = 0
    artifact_updates: int = 0
    may_refuse: bool = False
    takes_artifacts: bool = False
    """Whether it accepts the artifacts that a client writes."""
    needs_live_stream: bool = False
    """Whether it promises anything only on a live stream, where it accepts each message."""
    declines: str | None = None
    """It rejects the messages whose text starts with this."""
    takes_duration: bool = False
    """Whether the word after the name sets `work_ms`."""
    is_standard: bool = False
    """Whether these fields are all that it promises. A description may promise more."""
    description: str = ""

    def __str__(self) -> str:
        return code(self.name)
