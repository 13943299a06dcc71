"""What becomes of a request without credentials, or with too few rights."""

from acts_tool.protocol import actions as op
from acts_tool.protocol.operations import FIRST_VERSION
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.statements import AllowedReply, Prediction, Refusal
from acts_tool.protocol.trees import equals, lacks, one_of

_NOT_CREDENTIALS = ("a2a-", "accept", "content-", "cache-", "if-", "user-agent")
_NOT_TURNED_AWAY = one_of([200, 400, 404])


def _credentials(ctx: RuleContext) -> list[str]:
    """Return the values of the headers of a raw request that may be credentials."""
    headers = ctx.action.raw.headers.items() if ctx.action.raw else ()
    return [value for name, value in headers if not name.lower().startswith(_NOT_CREDENTIALS)]


def lacks_rights(ctx: RuleContext) -> bool:
    """Tell whether a raw request carries the token that is valid, but lacks the rights."""
    token = ctx.setting.weak_token
    return token is not None and any(token in value for value in _credentials(ctx))


def demands_credentials(ctx: RuleContext) -> bool:
    """Tell whether the agent is known to want credentials for this request."""
    setting, is_extended = ctx.setting, ctx.action.operation == op.EXTENDED_CARD
    has_card = setting.capabilities.get("extendedAgentCard")
    return bool(setting.authenticates or (is_extended and has_card))


@cites("access.scoped")
@rule()
def task_is_its_makers(ctx: RuleContext) -> Statements:
    is_anonymous = ctx.action.raw and not _credentials(ctx) and ctx.setting.authenticates is None
    if is_anonymous and ctx.is_own and ctx.origin and not ctx.origin.raw:
        credentials = f"{ctx.setting.caller}'s credentials"
        why = f"{ctx.origin.name} made the task with {credentials}, and this has none"
        yield Refusal("access.scoped", (), why, "choice", "credentials", ctx.origin)


@cites("extended-card.needs-authentication", "auth.every-request", "auth.no-permission-refused")
@rule(*op.RPCS)
def credentials_are_checked(ctx: RuleContext) -> Statements:
    action, is_extended = ctx.action, ctx.action.operation == op.EXTENDED_CARD
    if not (action.raw and demands_credentials(ctx)):
        return
    may_hold_a_key = "?" in action.raw.path and not action.is_valid_at(FIRST_VERSION)
    if not (_credentials(ctx) or may_hold_a_key):
        basis = "extended-card.needs-authentication" if is_extended else "auth.every-request"
        need = "the extended card needs" if is_extended else "the agent demands"
        why = f"the request has no credentials, and {need} some"
        yield Refusal(basis, (), why, "due", "credentials")
    elif lacks_rights(ctx):
        why = "this token lacks the rights"
        yield Refusal("auth.no-permission-refused", (), why, "probable", "credentials")


@cites("auth.every-request", "auth.binding-codes", "auth.challenge", "auth.no-permission-refused")
@rule(*op.RPCS, op.CARD, about="status-code www-authenticate")
def refusal_has_its_status(ctx: RuleContext) -> Statements:
    if ctx.absence == "foreign":
        return
    if not ctx.action.raw:
        why, tree = "this request carries valid credentials", _NOT_TURNED_AWAY
        yield Prediction("auth.every-request", "status", tree, why, None, "likely", "refusal")
    elif not demands_credentials(ctx):
        why = "nothing says that the agent asks for credentials, so it may not"
        yield AllowedReply("auth.every-request", "status", _NOT_TURNED_AWAY, why, when="refusal")
    elif not _credentials(ctx):
        why, tree = "a request without credentials gets 401", one_of([200, 401])
        yield Prediction("auth.binding-codes", "status", tree, why, None, "likely", "refusal")
        why, tree = "a challenge is only recommended", lacks("www-authenticate")
        yield AllowedReply("auth.challenge", "headers", tree, why, when="refusal")
    elif lacks_rights(ctx):
        why = "a caller who is known, but lacks a permission, gets 403"
        yield AllowedReply("auth.no-permission-refused", "status", equals(403), why, when="refusal")
