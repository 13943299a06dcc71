"""List what an agent of A2A 0.x must change for 1.0."""

from collections.abc import Iterator

from acts_tool.core.wording import code, listed
from acts_tool.live.check.card.migrate import Migration
from acts_tool.live.client.agent import AgentClient
from acts_tool.protocol.prose import CARD_PATH, ERRORS, LEGACY_METHODS

_METHODS = ("message/send", "message/stream", "tasks/get", "tasks/cancel", "tasks/resubscribe")


def upgrade_checklist(client: AgentClient) -> Iterator[tuple[str, str]]:
    """Yield the name of each step, with its advice."""
    new = Migration(client.card).card
    gone = [code(key) for key in client.card if key not in new and client.card[key] is not None]
    change = f"replace {listed(gone)}" if gone else "declare a 1.0 interface"
    if not (client.card_exchange and client.card_exchange.request.url.path.endswith(CARD_PATH)):
        change += f", and serve it at {CARD_PATH}"
    yield "card", f"{change}; `acts-tool card URL --migrate` helps"
    renamed = listed(f"{code(old)} to {code(LEGACY_METHODS[old])}" for old in _METHODS)
    yield (
        "methods",
        f"rename {renamed}; add `ListTasks`; read the header A2A-Version; drop `/v1` from routes",
    )
    yield (
        "parts",
        "drop `kind` and `final`; wrap each result as `task`, `message`, `statusUpdate` or "
        "`artifactUpdate`; a file part is flat, with `raw` or `url`, `filename` and `mediaType`",
    )
    yield (
        "enums",
        "write each role and state by its proto name, such as `user` as `ROLE_USER` and "
        "`completed` as `TASK_STATE_COMPLETED`",
    )
    yield (
        "errors",
        "make an error's `data` an array of objects with `@type`, such as an ErrorInfo; "
        f"refuse an unknown version with {ERRORS['VersionNotSupportedError'].code}, and a missing "
        f"required extension with {ERRORS['ExtensionSupportRequiredError'].code}",
    )
