"""Push configs, and what a webhook gets."""

from collections.abc import Iterator

from acts_tool.core.assertions.tree import all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.values import lookup
from acts_tool.core.wording import plural
from acts_tool.protocol.actions import CREATE_CONFIG, DELIVERIES, GET_CONFIG, LIST_CONFIGS
from acts_tool.protocol.agent_state import Config
from acts_tool.protocol.operations import TOKEN_HEADER
from acts_tool.protocol.rule import RuleContext, rule
from acts_tool.protocol.rules.ids import exactly, own_id, task_ids
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction
from acts_tool.protocol.states import ANY_STATE, COMPLETED, IN_PROGRESS, TERMINAL, english
from acts_tool.protocol.trees import (
    ABSENT,
    STATE,
    UNSET,
    at_least,
    at_most,
    equals,
    has,
    in_states,
    on_status,
    one_of,
    payload,
    wherever,
)

_EACH_CONFIG = ("configs", WILDCARD)
_SETTINGS = (("token",), ("authentication", "scheme"), ("authentication", "credentials"))


def _text(config: Config, *path: str) -> str | None:
    value = lookup(config.fields, path)
    return value if isinstance(value, str) and value else None


@rule(
    CREATE_CONFIG,
    GET_CONFIG,
    about="id url token scheme credentials",
    requirements="push.create-returns-config push.get-returns-config webhook.secrets-kept",
)
def config_is_returned(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    action, is_new = s.action, s.action.operation == CREATE_CONFIG
    config = Config(None, action.params, action, "none") if is_new else s.config
    requirement = "push.create-returns-config" if is_new else "push.get-returns-config"
    if is_new:
        tree = all_of(has("id"), member("id", negate(equals(""))))
        yield Prediction(requirement, "body", tree, "the config that is returned has an id")
        if given := action.text("id"):
            why, tree = "an agent may assign the config an id of its own", negate(equals(given))
            yield AllowedReply(requirement, "body", member("id", tree), why, is_rare=True)
    if config is None:
        return
    cause = None if is_new else config.created_by
    if not is_new and config.id:
        tree = wherever(("id",), exactly(config.id, (c.id for c in s.task.configs.values())))
        yield Prediction(requirement, "body", tree, "it is the config that was asked for", cause)
    if url := _text(config, "url"):
        why = "the config has the URL that it was given"
        others = [_text(other, "url") for other in s.task.configs.values()] + [
            s.setting.webhook_url
        ]
        yield Prediction(requirement, "body", member("url", exactly(url, others)), why, cause)
    for path in _SETTINGS:
        given = _text(config, *path)
        # A secret may be masked, and a scheme respelt.
        tree = wherever(path, equals(given)) if given else along(path, any_of(UNSET, equals("")))
        why = f"the config was given {'another' if given else 'no'} `{path[-1]}`"
        yield Prediction(requirement, "body", tree, why, cause, "assumed")
        if given and path[-1] == "credentials":
            why = "an agent may keep the credentials out of its reply"
            yield AllowedReply("webhook.secrets-kept", "body", along(path, ABSENT), why)


@rule(
    CREATE_CONFIG,
    GET_CONFIG,
    LIST_CONFIGS,
    about="taskId",
    requirements="push.list-returns-all push.get-returns-config",
)
def config_names_its_task(s: RuleContext) -> Iterator[Prediction]:
    if name := s.action.task_id:
        is_list = s.action.operation == LIST_CONFIGS
        path = (*_EACH_CONFIG, "taskId") if is_list else ("taskId",)
        requirement = "push.list-returns-all" if is_list else "push.get-returns-config"
        tree = wherever(path, exactly(name, task_ids(s) if s.is_own else ()))
        yield Prediction(requirement, "body", tree, "a config names its own task")


@rule(
    LIST_CONFIGS,
    about="configs",
    requirements="push.list-returns-all push.delete-removes push.list-may-page",
)
def list_holds_the_configs_in_force(s: RuleContext) -> Iterator[Prediction | AllowedReply]:
    task, action, requirement = s.task, s.action, "push.list-returns-all"
    active = [config for config in task.configs.values() if not config.deleted_by]
    for config in task.configs.values():
        if config.deleted_by and config.id:
            why = f"{config.deleted_by.name} deleted that config"
            tree = wherever((*_EACH_CONFIG, "id"), negate(equals(config.id)))
            yield Prediction("push.delete-removes", "body", tree, why, config.deleted_by)
    last = next(reversed(list(task.configs.values())), None)
    cause = (last.deleted_by or last.created_by) if last else task.origin
    why = f"the task has {plural(len(active), 'config')}"
    if task.knows_configs:
        tree = wherever(("configs",), at_most(len(active)))
        yield Prediction(requirement, "body", tree, why, cause)
        urls = [_text(config, "url") for config in active]
        if active and all(urls):
            tree = wherever((*_EACH_CONFIG, "url"), one_of(urls))
            yield Prediction(requirement, "body", tree, "no config of the task has that URL", cause)
        if not active:
            why = "ProtoJSON leaves out an empty `configs`"
            yield AllowedReply(requirement, "body", member("configs", ABSENT), why, cause)
    for config in active if active[1:] else ():
        names = {"id": [c.id for c in active], "url": [_text(c, "url") for c in active]}
        own = {key: values[active.index(config)] for key, values in names.items()}
        first = [member(key, own_id(name, names[key])) for key, name in own.items()]
        tree = along(("configs", 0), all_of(*first))
        yield AllowedReply(requirement, "body", tree, "A2A fixes no order for a task's configs")
    if active and not action.has("pageToken") and not action.has("pageSize"):
        listed = [along((*_EACH_CONFIG, "id"), equals(c.id)) for c in active if c.is_named]
        whole = all_of(member("configs", at_least(len(active))), *listed)
        yield Prediction(requirement, "body", whole, why, cause, "assumed")
        if not task.reachable.states & TERMINAL:  # a config need not outlast its task
            more = all_of(has("nextPageToken"), member("nextPageToken", negate(equals(""))))
            yield Prediction(requirement, "body", any_of(whole, more), why, cause)
    if size := action.number("pageSize"):
        tree = wherever(("configs",), at_most(max(size, 1)))
        why = f"this page holds at most {plural(size, 'config')}"
        yield Prediction("push.list-may-page", "body", tree, why, strength="likely")


def _receiving(s: RuleContext) -> list[Config]:
    """Return the task's configs that may lead to the caller's webhook."""
    urls = ((config, _text(config, "url") or "") for config in s.task.configs.values())
    return [config for config, url in urls if config.created_by.is_symbol(url)]


@rule(DELIVERIES, about="delivery", requirements="push.create-registers push.delete-stops-delivery")
def webhook_is_called(s: RuleContext) -> Iterator[Hang]:
    task, configs = s.known, _receiving(s)
    if task is None or not task.knows_configs:
        return
    if not configs:
        why = f"no config sends the updates of this task to {s.setting.webhook_url}"
        hint = "create one first, or give it in the send's `taskPushNotificationConfig`"
        yield Hang("push.create-registers", why, hint, task.origin)
    elif all(config.updates in ("none", "racing") for config in configs):
        config = configs[-1]
        is_race = any(each.updates == "racing" for each in configs)
        hint = "create the config while the task waits for input, and then send it a message"
        if cause := config.deleted_by:
            changed = "need have changed" if is_race else "changed"
            why = f"{cause.name} deleted the config before the task {changed}"
            yield Hang("push.delete-stops-delivery", why, "", cause, is_race)
        else:
            cause, verb = config.created_by, "may have" if is_race else "had"
            why = f"the task {verb} had its last update before {cause.name} created the config"
            yield Hang("push.create-registers", why, hint, cause, is_race)


@rule(DELIVERIES, about="state", requirements="push.delete-stops-delivery")
def deleted_webhook_hears_no_more(s: RuleContext) -> Iterator[Prediction]:
    configs = _receiving(s)
    is_called = s.task.knows_configs and any(config.updates != "none" for config in configs)
    if is_called and all(config.deleted_by for config in configs):
        cause = configs[-1].deleted_by or configs[-1].created_by
        states = frozenset().union(*(config.saw for config in configs))
        why = f"until {cause.name} deleted the config, the task was only {english(states)}"
        tree = on_status(s.action, ("state",), in_states(states))
        yield Prediction("push.delete-stops-delivery", "events", tree, why, cause)


@rule(DELIVERIES, about="events", requirements="webhook.payload webhook.may-retry")
def deliveries_may_be_of_any_kind(s: RuleContext) -> Iterator[AllowedReply]:
    for kind, noun in (("task", "the whole Task"), ("statusUpdate", "a status update")):
        why = f"an agent may deliver {noun} each time"
        tree = all_of(at_least(1), wherever((WILDCARD,), has(kind)))
        yield AllowedReply("webhook.payload", "events", tree, why)
    if s.task.passed & COMPLETED:
        why, tree = "an agent may deliver an artifact update", has(WILDCARD, "artifactUpdate")
        yield AllowedReply("webhook.payload", "events", tree, why)
    if len(s.task.sends) == 1:
        outcome = payload(
            along(STATE, in_states(s.task.reachable.states - IN_PROGRESS or ANY_STATE))
        )
        tree = all_of(at_most(1), member(0, outcome))
        yield AllowedReply(None, "events", tree, "an agent may deliver only the outcome")
    why = "an agent may deliver an update more than once"
    yield AllowedReply("webhook.may-retry", "events", at_least(12), why)


@rule(
    DELIVERIES,
    about="delivery_headers",
    requirements="webhook.credentials-sent push.create-registers",
)
def delivery_has_the_credentials(s: RuleContext) -> Iterator[Prediction]:
    configs = _receiving(s)
    if not (configs and s.task.knows_configs):
        return
    tokens = [_text(config, "token") for config in configs]
    schemes = [_text(config, "authentication", "scheme") for config in configs]
    secrets = [_text(config, "authentication", "credentials") for config in configs]
    logins = [
        f"{spelling} {secret}" if scheme and secret else None
        for scheme, secret in zip(schemes, secrets, strict=True)
        for spelling in {scheme, scheme and scheme.capitalize()}
    ]
    cases = (
        ("webhook.credentials-sent", "authorization", "`authentication`", logins, schemes),
        ("push.create-registers", TOKEN_HEADER, "`token`", tokens, tokens),
    )
    for requirement, header, name, values, given in cases:
        cause = configs[-1].created_by
        if all(values):
            tree = wherever((WILDCARD,), member(header, one_of(values)))
            why = f"a delivery carries the {name} that its config was given"
            yield Prediction(requirement, "delivery_headers", tree, why, cause)
        elif not any(given):
            tree = wherever((WILDCARD,), member(header, ABSENT))
            why = f"the config was given no {name}"
            yield Prediction(requirement, "delivery_headers", tree, why, cause, "assumed")
