"""What becomes of a request without credentials, or with too few rights."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import member
from acts_tool.protocol.actions import CARD, DELIVERIES, EXTENDED_CARD
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.statements import AllowedReply, Prediction, Refusal
from acts_tool.protocol.trees import ABSENT, equals, one_of

_NOT_CREDENTIALS = ("a2a-", "accept", "content-", "cache-", "if-", "user-agent")


def credentials_of(s: RuleContext) -> list[str]:
    """Return the values of the headers of a raw request that may be credentials."""
    headers = s.action.raw.headers.items() if s.action.raw else ()
    return [value for name, value in headers if not name.lower().startswith(_NOT_CREDENTIALS)]


@rule(requirements="access.scoped")
def task_is_its_makers(s: RuleContext) -> Iterator[Refusal]:
    is_anonymous = s.action.raw and not credentials_of(s) and s.setting.authenticates is None
    if is_anonymous and s.is_own and s.origin and not s.origin.raw:
        why = f"{s.origin.name} made the task with the runner's credentials, and this has none"
        yield Refusal("access.scoped", (), why, "choice", "credentials", s.origin)


def _lacks_rights(s: RuleContext) -> bool:
    token = s.setting.weak_token
    return token is not None and any(token in value for value in credentials_of(s))


def demands_credentials(s: RuleContext) -> bool | None:
    """Tell whether the agent wants credentials for this request, or None if that is unknown."""
    is_extended = s.action.operation == EXTENDED_CARD and s.setting.capabilities.get(
        "extendedAgentCard"
    )
    return True if is_extended else s.setting.authenticates


@rule(
    requirements="extended-card.needs-authentication auth.every-request auth.no-permission-refused"
)
def credentials_are_checked(s: RuleContext) -> Iterator[Refusal]:
    if not s.action.raw or s.action.operation in (None, CARD) or not demands_credentials(s):
        return
    given, is_extended = credentials_of(s), s.action.operation == EXTENDED_CARD
    may_hold_a_key = "?" in s.action.raw.path and not s.action.is_valid_at("1.0")
    if not given and not may_hold_a_key:
        requirement = "extended-card.needs-authentication" if is_extended else "auth.every-request"
        need = "the extended card needs" if is_extended else "the agent demands"
        why = f"the request has no credentials, and {need} some"
        yield Refusal(requirement, (), why, "due", "credentials")
    elif _lacks_rights(s):
        why = "this token lacks the rights"
        yield Refusal("auth.no-permission-refused", (), why, "probable", "credentials")


@rule(
    about="status-code www-authenticate",
    requirements="auth.every-request auth.binding-codes auth.challenge auth.no-permission-refused",
)
def refusal_has_its_status(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, given = s.action, credentials_of(s)
    is_foreign = s.setting.absence(action.task_id or "") == "foreign"
    if action.operation in (None, DELIVERIES) or is_foreign:
        return
    if not action.raw:
        why = "this request carries valid credentials"
        tree = one_of([200, 400, 404])
        yield Prediction("auth.every-request", "status", tree, why, None, "likely", "refusal")
    elif not demands_credentials(s):
        why = "nothing says that the agent asks for credentials, so it may not"
        yield AllowedReply(
            "auth.every-request", "status", one_of([200, 400, 404]), why, when="refusal"
        )
    elif not given:
        why = "a request without credentials gets 401"
        yield Prediction(
            "auth.binding-codes", "status", one_of([200, 401]), why, None, "likely", "refusal"
        )
        why = "a challenge is only recommended"
        yield AllowedReply(
            "auth.challenge", "headers", member("www-authenticate", ABSENT), why, when="refusal"
        )
    elif _lacks_rights(s):
        why = "a caller who is known, but lacks a permission, gets 403"
        yield AllowedReply("auth.no-permission-refused", "status", equals(403), why, when="refusal")
