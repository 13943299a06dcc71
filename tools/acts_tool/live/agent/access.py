"""Decide who is calling, and whether they may. The tokens are test values, not secrets."""

from dataclasses import dataclass

from a2a.auth.user import User

from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.hooks import ServerConfig

# The first two are the tokens that the official runner presents.
TOKEN = "itk-valid-token"
INSUFFICIENT_TOKEN = "itk-insufficient-token"
OTHER_USER_TOKEN = "acts-other-user-token"
OTHER_USER_TASK_ID = "07e4a5c1-0000-4000-8000-000000000002"


@dataclass(frozen=True)
class Caller(User):
    """A user of the agent."""

    name: str

    @property
    def is_authenticated(self) -> bool:
        return True

    @property
    def user_name(self) -> str:
        return self.name


MAIN_USER = Caller("main")
OTHER_USER = Caller("other")


@dataclass(frozen=True)
class Denial:
    """The refusal of a caller, with its status on HTTP and on gRPC."""

    http_status: int
    grpc_status: str
    message: str


UNAUTHENTICATED = Denial(401, "UNAUTHENTICATED", "A valid Bearer token is required")
FORBIDDEN = Denial(403, "PERMISSION_DENIED", "The token lacks permission for this operation")


def bearer_token(authorization: str) -> str:
    """Return the Bearer token in an Authorization header, or an empty string."""
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def caller(token: str) -> Caller:
    """Return the user of a token. With no token it is the main user, so raw steps see its tasks."""
    return OTHER_USER if token == OTHER_USER_TOKEN else MAIN_USER


def check_access(config: ServerConfig, token: str, *, extended_card: bool) -> Denial | None:
    """Return the denial that the token gets from this agent, or None if the call is allowed."""
    for hooks in config.layers:
        token = hooks.token(token, extended_card)
    guarded = config.profile == "auth" or (extended_card and config.profile in WITH_EXTENDED_CARD)
    if not guarded or token in (TOKEN, OTHER_USER_TOKEN):
        return None
    return FORBIDDEN if token == INSUFFICIENT_TOKEN else UNAUTHENTICATED
