"""What A2A says only in prose, and not in its proto. grammar/protocol/prose.toml explains each."""

from typing import NamedTuple

from acts_tool.resources import read_table


class A2AError(NamedTuple):
    """An error, with its JSON-RPC code, its gRPC status and its HTTP status."""

    name: str
    code: int
    grpc: str | None = None
    http: int | None = None
    reason: str | None = None
    """The `reason` in its ErrorInfo. A2A gives JSON-RPC's own errors none."""
    since: str = "1.0"
    requirement: str | None = None
    """The requirement that fixes its codes."""

    @property
    def is_jsonrpc_only(self) -> bool:
        return self.http is None


_FACTS = read_table("protocol/prose")

ERRORS = {name: A2AError(name, **facts) for name, facts in _FACTS["errors"].items()}
OTHER_ERROR = A2AError("another error", 0)
"""Stands for any error that A2A does not define."""
ERROR_CODE_REQUIREMENTS = {name: e.requirement for name, e in ERRORS.items() if e.requirement}
NAMED_BY: dict[str, list[str]] = _FACTS["named_by"]
SECTION_SUBJECTS: dict[str, list[str]] = _FACTS["section_subjects"]
TERMINAL_STATES: tuple[str, ...] = tuple(_FACTS["terminal_states"])
INTERRUPTED_STATES: tuple[str, ...] = tuple(_FACTS["interrupted_states"])
CARD_PATH: str = _FACTS["card_path"]
OLD_CARD_PATH: str = _FACTS["old_card_path"]
TIMESTAMP_PATTERN: str = _FACTS["timestamp_pattern"]
DEFAULT_PAGE_SIZE: int = _FACTS["page_sizes"]["default"]
LARGEST_PAGE_SIZE: int = _FACTS["page_sizes"]["largest"]
ERROR_DOMAIN: str = _FACTS["error_domain"]
KNOWN_VERSIONS: list[str] = _FACTS["known_versions"]
EXTRA_ROUTES: dict[str, str] = _FACTS["extra_routes"]
OPTIONAL_FIELDS: dict[str, dict[str, list[str]]] = _FACTS["optional_fields"]
BINDINGS: dict[str, str] = _FACTS["bindings"]
CAPABILITY_ERRORS: dict[str, str] = _FACTS["capability_errors"]
LEGACY_METHODS: dict[str, str] = _FACTS["legacy_methods"]
LEGACY_KINDS: dict[str, str] = _FACTS["legacy_kinds"]
MOVED_FIELDS: dict[str, dict[str, str]] = _FACTS["moved_fields"]
REPLACED_FIELDS: dict[str, dict[str, str]] = _FACTS["replaced_fields"]
