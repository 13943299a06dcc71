"""Deliberate departures from A2A v1.0.1, to be switched on one at a time."""

from acts_tool.agent.faults import errors, messages, push, security, streams, tasks, wire
from acts_tool.agent.faults.hooks import Fault

FAULTS: dict[str, type[Fault]] = {
    fault.name: fault
    for fault in sorted(
        (
            member
            for module in (errors, messages, push, security, streams, tasks, wire)
            for member in vars(module).values()
            if isinstance(member, type) and issubclass(member, Fault) and member is not Fault
        ),
        key=lambda fault: [int(number) for number in fault.section.split(".")],
    )
}
