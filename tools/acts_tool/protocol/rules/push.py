"""Push configs, and what a webhook gets."""

from acts_tool.core.assertions.tree import all_of, along, any_of, member, negate
from acts_tool.core.expressions import WILDCARD
from acts_tool.core.wording import plural
from acts_tool.protocol import actions as op
from acts_tool.protocol import states
from acts_tool.protocol.agent_state import Config
from acts_tool.protocol.operations import TOKEN_HEADER
from acts_tool.protocol.rule import RuleContext, Statements, cites, rule
from acts_tool.protocol.rules.ids import exactly, names_the_task
from acts_tool.protocol.rules.lists import HAS_NEXT_PAGE
from acts_tool.protocol.statements import AllowedReply, Hang, Prediction
from acts_tool.protocol.states import ANY_STATE, COMPLETED, IN_PROGRESS, TERMINAL
from acts_tool.protocol.trees import UNSET, at_least, at_most, equals, has, lacks, one_of, wherever

_EACH_CONFIG = ("configs", WILDCARD)
_SETTINGS = (("token",), ("authentication", "scheme"), ("authentication", "credentials"))


@cites("push.create-returns-config", "push.get-returns-config", "webhook.secrets-kept")
@rule(op.CREATE_CONFIG, op.GET_CONFIG, about="id url token scheme credentials")
def config_is_returned(ctx: RuleContext) -> Statements:
    action, configs = ctx.action, ctx.task.configs.values()
    if action.operation == op.CREATE_CONFIG:
        basis, cause = "push.create-returns-config", None
        config = Config(None, action.params, action, "none")
        tree = all_of(has("id"), member("id", negate(equals(""))))
        yield ctx.must(basis, tree, "the config that is returned has an id")
        if given := action.text("id"):
            why, tree = "an agent may assign the config an id of its own", negate(equals(given))
            yield AllowedReply(basis, "body", member("id", tree), why, is_rare=True)
    elif ctx.config:
        basis, config, cause = "push.get-returns-config", ctx.config, ctx.config.created_by
    else:
        return
    if config.id:
        tree = wherever(("id",), exactly(config.id, (other.id for other in configs)))
        yield ctx.must(basis, tree, "it is the config that was asked for", cause)
    if url := config.text("url"):
        tree = exactly(url, [*(other.text("url") for other in configs), ctx.setting.webhook_url])
        why = "the config has the URL that it was given"
        yield ctx.must(basis, member("url", tree), why, cause)
    for path in _SETTINGS:
        given = config.text(*path)
        # A secret may be masked, and a scheme respelt.
        tree = wherever(path, equals(given)) if given else along(path, any_of(UNSET, equals("")))
        why = f"the config was given {'another' if given else 'no'} `{path[-1]}`"
        yield ctx.assumed(basis, tree, why, cause)
        if given and path[-1] == "credentials":
            why = "an agent may keep the credentials out of its reply"
            yield ctx.may("webhook.secrets-kept", lacks(*path), why)


@cites("push.list-returns-all", "push.get-returns-config")
@rule(op.CREATE_CONFIG, op.GET_CONFIG, op.LIST_CONFIGS, about="taskId")
def config_names_its_task(ctx: RuleContext) -> Statements:
    if ctx.action.task_id:
        is_list = ctx.action.operation == op.LIST_CONFIGS
        path = (*_EACH_CONFIG, "taskId") if is_list else ("taskId",)
        basis = "push.list-returns-all" if is_list else "push.get-returns-config"
        yield ctx.must(basis, wherever(path, names_the_task(ctx)), "a config names its own task")


@cites("push.list-returns-all", "push.delete-removes", "push.list-may-page")
@rule(op.LIST_CONFIGS, about="configs")
def list_holds_the_configs_in_force(ctx: RuleContext) -> Statements:
    task, action, basis = ctx.task, ctx.action, "push.list-returns-all"
    configs = list(task.configs.values())
    for config in configs:
        if config.deleted_by and config.id:
            why = f"{config.deleted_by.name} deleted that config"
            tree = wherever((*_EACH_CONFIG, "id"), negate(equals(config.id)))
            yield ctx.must("push.delete-removes", tree, why, config.deleted_by)
    active = [config for config in configs if not config.deleted_by]
    names, urls = [config.id for config in active], [config.text("url") for config in active]
    cause = configs[-1].last_change if configs else task.origin
    why = f"the task has {plural(len(active), 'config')}"
    if task.knows_all_changes:
        yield ctx.must(basis, wherever(("configs",), at_most(len(active))), why, cause)
        if not active:
            yield ctx.may(basis, lacks("configs"), "ProtoJSON leaves out an empty `configs`", cause)
        elif all(urls):
            tree = wherever((*_EACH_CONFIG, "url"), one_of(urls))
            yield ctx.must(basis, tree, "no config of the task has that URL", cause)
    for name, url in zip(names, urls, strict=True) if len(active) > 1 else ():
        first = all_of(member("id", exactly(name, names)), member("url", exactly(url, urls)))
        tree = along(("configs", 0), first)
        yield ctx.may(basis, tree, "A2A fixes no order for a task's configs")
    if active and not action.has("pageToken") and not action.has("pageSize"):
        listed = [along((*_EACH_CONFIG, "id"), equals(c.id)) for c in active if c.is_named]
        whole = all_of(member("configs", at_least(len(active))), *listed)
        yield ctx.assumed(basis, whole, why, cause)
        if not task.reachable.states & TERMINAL:  # a config need not outlast its task
            more = all_of(has("nextPageToken"), HAS_NEXT_PAGE)
            yield ctx.must(basis, any_of(whole, more), why, cause)
    if size := action.number("pageSize"):
        why = f"this page holds at most {plural(size, 'config')}"
        yield ctx.likely("push.list-may-page", wherever(("configs",), at_most(max(size, 1))), why)


def _receiving(ctx: RuleContext) -> list[Config]:
    """Return the task's configs that may lead to the caller's webhook, whose URL is a symbol."""
    return [c for c in ctx.task.configs.values() if c.created_by.is_symbol(c.text("url"))]


@cites("push.create-registers", "push.delete-stops-delivery")
@rule(op.DELIVERIES, about="delivery")
def wait_hangs_without_a_config(ctx: RuleContext) -> Statements:
    configs = _receiving(ctx)
    if not ctx.task.knows_all_changes or any(c.updates in ("coming", "sent") for c in configs):
        return
    is_race = any(config.updates == "racing" for config in configs)
    if not configs:
        why = f"no config sends the updates of this task to {ctx.setting.webhook_url}"
        hint = "create one first, or give it in the send's `taskPushNotificationConfig`"
        yield Hang("push.create-registers", why, hint, ctx.task.origin)
    elif cause := configs[-1].deleted_by:
        changed = "need have changed" if is_race else "changed"
        why = f"{cause.name} deleted the config before the task {changed}"
        yield Hang("push.delete-stops-delivery", why, "", cause, is_race)
    else:
        cause, verb = configs[-1].created_by, "may have" if is_race else "had"
        why = f"the task {verb} had its last update before {cause.name} created the config"
        hint = "create the config while the task waits for input, and then send it a message"
        yield Hang("push.create-registers", why, hint, cause, is_race)


@cites("push.delete-stops-delivery")
@rule(op.DELIVERIES, about="state")
def deleted_webhook_hears_no_more(ctx: RuleContext) -> Statements:
    configs = _receiving(ctx)
    is_called = ctx.task.knows_all_changes and any(config.updates != "none" for config in configs)
    if is_called and all(config.deleted_by for config in configs):
        cause, seen = configs[-1].last_change, frozenset().union(*(c.saw for c in configs))
        why = f"until {cause.name} deleted the config, the task was only {states.english(seen)}"
        yield ctx.must("push.delete-stops-delivery", ctx.statuses_in(seen), why, cause)


@cites("webhook.payload", "webhook.may-retry")
@rule(op.DELIVERIES, about="events")
def deliveries_may_be_of_any_kind(ctx: RuleContext) -> Statements:
    for kind, noun in (("task", "the whole Task"), ("statusUpdate", "a status update")):
        tree = all_of(at_least(1), wherever((WILDCARD,), has(kind)))
        yield ctx.may("webhook.payload", tree, f"an agent may deliver {noun} each time")
    if ctx.task.passed & COMPLETED:
        why = "an agent may deliver an artifact update"
        yield ctx.may("webhook.payload", has(WILDCARD, "artifactUpdate"), why)
    if len(ctx.task.sends) == 1:
        outcome = member(0, states.event_in(ctx.task.reachable.states - IN_PROGRESS or ANY_STATE))
        yield ctx.may(None, all_of(at_most(1), outcome), "an agent may deliver only the outcome")
    why = "an agent may deliver an update more than once"
    yield ctx.may("webhook.may-retry", at_least(12), why)


@cites("webhook.credentials-sent", "push.create-registers")
@rule(op.DELIVERIES, about="delivery_headers")
def delivery_has_the_credentials(ctx: RuleContext) -> Statements:
    configs = _receiving(ctx)
    if not (configs and ctx.task.knows_all_changes):
        return
    tokens, schemes, secrets = ([config.text(*path) for config in configs] for path in _SETTINGS)
    logins = [
        f"{spelling} {secret}" if scheme and secret else None
        for scheme, secret in zip(schemes, secrets, strict=True)
        for spelling in dict.fromkeys([scheme, scheme and scheme.capitalize()])
    ]
    cause = configs[-1].created_by
    for basis, header, name, values, given in (
        ("webhook.credentials-sent", "authorization", "`authentication`", logins, schemes),
        ("push.create-registers", TOKEN_HEADER, "`token`", tokens, tokens),
    ):
        if all(values):
            tree = wherever((WILDCARD,), member(header, one_of(values)))
            why = f"a delivery carries the {name} that its config was given"
            yield Prediction(basis, "delivery_headers", tree, why, cause)
        elif not any(given):
            tree, why = wherever((WILDCARD,), lacks(header)), f"the config was given no {name}"
            yield Prediction(basis, "delivery_headers", tree, why, cause, "assumed")
