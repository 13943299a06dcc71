"""The lawful variants: freedoms that A2A v1.0.1 and ACTS leave, taken one at a time."""

import json
from copy import deepcopy
from typing import Any
from uuid import uuid4

import grpc
import httpx
from a2a import types
from a2a.types import AgentCard, Artifact, Part, Task, TaskState, TaskStatus
from a2a.utils import errors

from acts_tool.core.hosts import is_loopback
from acts_tool.core.values import Json
from acts_tool.live.agent.behaviors import first_text
from acts_tool.live.agent.card import WITH_EXTENDED_CARD
from acts_tool.live.agent.editing import is_terminal, objects, stall_at, state_of, with_body, within
from acts_tool.live.agent.hooks import Events, GrpcContext, HandlerCall, OutgoingReply
from acts_tool.live.agent.registry import CAPABLE, HTTP, Variant, declared_in, variant
from acts_tool.protocol.actions import CONFIGS, REGISTRATIONS, SENDS, STREAMS

_TENANT = "acme"
# The protected header is {"alg":"ES256","typ":"JOSE","kid":"key-1"}. The signature is not real.
_SIGNATURE = {
    "protected": "eyJhbGciOiJFUzI1NiIsInR5cCI6IkpPU0UiLCJraWQiOiJrZXktMSJ9",
    "signature": "c2lnbmVk",
}


@variant(section="4.4.1", profiles=WITH_EXTENDED_CARD)
class SchemesWithoutRequirements(Variant):
    """Wants a token, and declares its scheme but no `securityRequirements`."""

    def published_card(self, card: Json) -> None:
        card.pop("securityRequirements", None)

    def before(self, call: HandlerCall) -> None:
        if "authorization" not in call.context.state["headers"]:
            raise errors.InvalidRequestError("Who are you?")

    def http_reply(self, reply: OutgoingReply) -> None:
        request = reply.request
        if request.binding != "card" and "authorization" not in request.headers:
            reply.status, reply.body = 401, {"error": {"code": 401, "message": "Who are you?"}}

    async def grpc_error(self, error: errors.A2AError, context: GrpcContext) -> None:
        if "authorization" not in dict(context.invocation_metadata() or ()):
            await context.abort(grpc.StatusCode.UNAUTHENTICATED, error.message)


@variant(section="4.4.6")
class HasTenant(Variant):
    """Gives each interface a `tenant`, and refuses a request that does not name it."""

    def published_card(self, card: Json) -> None:
        for interface in card["supportedInterfaces"]:
            interface["tenant"] = _TENANT

    def before(self, call: HandlerCall) -> None:
        if _TENANT not in (call.params.tenant, call.context.tenant):
            raise errors.InvalidParamsError("There is no such tenant")


@variant.before(section="3.1.11", on="get_extended_agent_card", profiles=WITH_EXTENDED_CARD)
def extended_card_not_configured(call: HandlerCall) -> None:
    """Declares an extended card and has none set up."""
    raise errors.ExtendedAgentCardNotConfiguredError


@variant.published_card(section="4.4.4", profiles=("full", "reduced", "auth", "open"))
def requires_extension(card: Json) -> None:
    """Requires an extension that no test knows of."""
    card["capabilities"]["extensions"] = [{"uri": "urn:example:other:v1", "required": True}]


@variant.served_card(section="5.7", on="get_agent_card")
def sparse_card(card: Json) -> None:
    """Leaves out capabilities that are off, and has an empty description."""
    card["description"] = ""
    card["capabilities"] = {name: on for name, on in card["capabilities"].items() if on}


@variant.served_card(section="4.4.1", on="get_agent_card")
def rich_card(card: Json) -> None:
    """Has a provider, a signature, a custom binding, optional credentials and the fields of 0.3."""
    first = card["supportedInterfaces"][0]
    card["supportedInterfaces"] += [
        first | {"protocolVersion": "0.3"},
        first | {"protocolBinding": "https://example.com/bindings/jsonrpc-ws/v1"},
    ]
    card["skills"][0]["securityRequirements"] = [{}, {"schemes": {"bearer": {"list": ["a"]}}}]
    card["provider"] = {"organization": "Example", "url": "https://example.com"}
    card.update(signatures=[_SIGNATURE], url=first["url"], preferredTransport="JSONRPC")


@variant(section="3.1.1", on=SENDS)
class TakesOnlyText(Variant):
    """Declares text as its one input mode, and refuses any other part."""

    def published_card(self, card: Json) -> None:
        card["defaultInputModes"] = ["text/plain"]
        card["skills"] = [skill for skill in card["skills"] if not skill["id"].startswith("tck-")]

    def before(self, call: HandlerCall) -> None:
        if {part.WhichOneof("content") for part in call.params.message.parts} - {"text", None}:
            raise errors.ContentTypeNotSupportedError


@variant(section="4.4.1", on=SENDS)
class TakesAnyMediaType(Variant):
    """Declares `*/*` as its input mode, and takes every part."""

    def published_card(self, card: Json) -> None:
        card["defaultInputModes"] = ["*/*"]

    def enforced_card(self, card: AgentCard) -> None:
        card.ClearField("default_input_modes")


@variant(section="3.1.1", on="send_message")
class StandardBehaviorsOnly(Variant):
    """Has no `tck-` skill on its card, and does not know `tck-client-parse`."""

    def published_card(self, card: Json) -> None:
        card["skills"] = [skill for skill in card["skills"] if not skill["id"].startswith("tck-")]

    def before(self, call: HandlerCall) -> None:
        if first_text(call.params.message).startswith("tck-client-parse"):
            call.params.message.parts[0].text = "Hello"


@variant.before(section="3.1.1", on=SENDS)
def replies_with_messages(call: HandlerCall) -> None:
    """Answers plain text with a message, not a task."""
    text = first_text(call.params.message)
    if text and not text.startswith("tck-") and not call.task_id:
        call.params.message.parts.insert(0, Part(text="tck-message-response"))


@variant.before(section="3.1.1", on=SENDS)
def rejects_with_error(call: HandlerCall) -> None:
    """Acts out `tck-reject-task` with an error, as ACTS words it."""
    if first_text(call.params.message).startswith("tck-reject-task"):
        raise errors.UnsupportedOperationError("The task is rejected")


@variant.after(section="4.1.2")
async def no_status_messages(call: HandlerCall, result: Any) -> None:
    """Asks for input without a status message."""
    for status in within(result, TaskStatus):
        if status.state == TaskState.TASK_STATE_INPUT_REQUIRED:
            status.ClearField("message")


@variant.after(section="3.7")
async def no_history_or_timestamps(call: HandlerCall, result: Any) -> None:
    """Keeps no history, and gives a status no timestamp."""
    for task in within(result, Task):
        task.ClearField("history")
    for status in within(result, TaskStatus):
        status.ClearField("timestamp")


@variant.after(section="3.2.4")
async def short_history(call: HandlerCall, result: Any) -> None:
    """Returns the latest message at most, and timestamps in whole seconds."""
    for task in within(result, Task):
        del task.history[:-1]
    for status in within(result, TaskStatus):
        status.timestamp.nanos = 0


@variant(section="3.4.1", on=SENDS)
class RefusesClientContext(Variant):
    """Refuses a `contextId` that it did not make."""

    def before(self, call: HandlerCall) -> None:
        context_id = call.params.message.context_id
        if context_id and context_id not in self.seen:
            raise errors.InvalidParamsError("There is no such context")

    async def after(self, call: HandlerCall, result: Any) -> None:
        self.seen.add(result.context_id)


@variant.after(section="4.1.7")
async def joins_chunks(call: HandlerCall, result: Any) -> None:
    """Calls every task's artifact `result`, and stores text chunks as one part."""
    for artifact in within(result, Artifact):
        artifact.artifact_id = "result"
        if len(artifact.parts) > 1:
            artifact.parts[0].text = "".join(part.text for part in artifact.parts)
            del artifact.parts[1:]


@variant.after(section="3.1.5", on="cancel_task")
async def cancels_later(call: HandlerCall, result: Any) -> None:
    """Answers a cancellation while the task is still working."""
    result.status.state = TaskState.TASK_STATE_WORKING


@variant.refused(section="3.3.1", on="cancel_task")
async def cancels_twice(call: HandlerCall, error: errors.A2AError) -> Any:
    """Answers a second cancellation with the canceled task."""
    if isinstance(error, errors.TaskNotCancelableError):
        task = await call.task()
        if task.status.state == TaskState.TASK_STATE_CANCELED:
            return task
    raise error


@variant(section="3.3.1")
class PurgesCanceledTasks(Variant):
    """Forgets a task once it is canceled."""

    def before(self, call: HandlerCall) -> None:
        if call.task_id in self.seen:
            raise errors.TaskNotFoundError

    async def after(self, call: HandlerCall, result: Any) -> None:
        if call.operation == "cancel_task":
            self.seen.add(call.task_id)


@variant.before(section="3.1.4", on="list_tasks")
def short_pages(call: HandlerCall) -> None:
    """Lists one task on a page, whatever size is asked for."""
    if 0 < call.params.page_size <= 100 or not call.params.HasField("page_size"):
        call.params.page_size = 1


_MORE_DETAIL = {"@type": "type.googleapis.com/google.rpc.Help", "links": []}
_CREATED = 201


@variant.http_reply(section="5.7", over=HTTP)
def writes_defaults(reply: OutgoingReply) -> None:
    """Writes out fields that are at their default, as ProtoJSON allows."""
    for node in objects(reply.result):
        if "messageId" in node:
            node.update({"taskId": "", "extensions": [], "referenceTaskIds": []} | node)
        elif "artifact" in node:
            node.update({"append": False, "lastChunk": False} | node)
        elif "status" in node and "id" in node:
            node.setdefault("history", [])
            if reply.request.operation != "list_tasks":
                node.setdefault("artifacts", [])


@variant.http_reply(section="9.5", over="jsonrpc")
def terse_jsonrpc_errors(reply: OutgoingReply) -> None:
    """Sends JSON-RPC errors without `data`, and all with status 200."""
    reply.error.pop("data", None)
    reply.status = 200


@variant.http_reply(section="9.5", over="jsonrpc")
def jsonrpc_errors_with_status(reply: OutgoingReply) -> None:
    """Sends JSON-RPC errors with the HTTP status 400, or 404 for what is not found."""
    if reply.error and reply.status == 200:
        reply.status = 404 if reply.error["code"] in (-32001, -32601) else 400


@variant.http_reply(section="11.6", over=HTTP)
def more_error_details(reply: OutgoingReply) -> None:
    """Puts another detail before an error's ErrorInfo."""
    for key in reply.error.keys() & {"data", "details"}:
        reply.error[key].insert(0, _MORE_DETAIL)


@variant.http_reply(section="11.1", over="rest")
def plain_rest(reply: OutgoingReply) -> None:
    """Labels its HTTP+JSON replies as `application/json`, and a new push config as created."""
    reply.headers["content-type"] = "application/json; charset=utf-8"
    if reply.request.operation == "create_push_config" and not reply.error:
        reply.status = _CREATED


@variant(section="3.5.2", on="subscribe_to_task")
class OneStreamPerTask(Variant):
    """Refuses a subscriber while the task has another."""

    async def stream(self, call: HandlerCall, events: Events) -> Events:
        if call.task_id in self.seen:
            raise errors.UnsupportedOperationError("The task has a stream already")
        self.seen.add(call.task_id)
        try:
            async for event in events:
                yield event
        finally:
            self.seen.remove(call.task_id)


@variant.stream(section="11.7", on=STREAMS)
async def ends_with_snapshot(call: HandlerCall, events: Events) -> Events:
    """Sends the task once more before it closes a stream."""
    async for event in events:
        yield event
        if isinstance(event, types.TaskStatusUpdateEvent) and is_terminal(event):
            task = await call.task(event.task_id)
            task.ClearField("history")
            yield task


@variant.stream(section="3.1.2", on="send_streaming_message")
async def starts_working(call: HandlerCall, events: Events) -> Events:
    """Opens a stream with a task that is working already, and does not say so again."""
    async for event in events:
        if isinstance(event, Task):
            event = deepcopy(event)
            event.status.state = TaskState.TASK_STATE_WORKING
        elif state_of(event) == TaskState.TASK_STATE_WORKING:
            continue
        yield event


@variant.stream(section="11.7", on="subscribe_to_task")
async def closes_when_interrupted(call: HandlerCall, events: Events) -> Events:
    """Closes a subscription as soon as its task waits for input."""
    async for event in events:
        yield event
        if state_of(event) == TaskState.TASK_STATE_INPUT_REQUIRED:
            return


@variant.stream(section="7.6.1", on="send_streaming_message")
def stays_open_for_authorization(call: HandlerCall, events: Events) -> Events:
    """Keeps a stream open while its task awaits authorization."""
    return stall_at(events, TaskState.TASK_STATE_AUTH_REQUIRED)


@variant.before(section="13.2", on=REGISTRATIONS, profiles=CAPABLE)
def refuses_loopback_webhooks(call: HandlerCall) -> None:
    """Refuses a webhook on loopback."""
    for config in within(call.params, types.TaskPushNotificationConfig):
        if is_loopback(httpx.URL(config.url).host):
            raise errors.InvalidParamsError("A webhook may not be on loopback")


@variant(section="3.1.7", on=CONFIGS)
class AssignsConfigIds(Variant):
    """Chooses the id of every push config itself, and never shows its secrets."""

    def before(self, call: HandlerCall) -> None:
        if call.operation == "create_push_config":
            call.params.id = str(uuid4())

    async def after(self, call: HandlerCall, result: Any) -> None:
        for config in within(result, types.TaskPushNotificationConfig):
            config.ClearField("token")
            if config.HasField("authentication"):
                config.authentication.ClearField("credentials")


@variant.after(section="3.1.9", on="list_push_configs")
async def pages_push_configs(call: HandlerCall, result: Any) -> None:
    """Lists one push config on a page."""
    start = int(call.params.page_token) if call.params.page_token.isdecimal() else 0
    result.next_page_token = str(start + 1) if start + 1 < len(result.configs) else ""
    del result.configs[start + 1 :]
    del result.configs[:start]


@variant.webhook(section="4.3.3", on=REGISTRATIONS, profiles=CAPABLE)
def delivers_twice(request: httpx.Request) -> list[httpx.Request]:
    """Sends every notification twice."""
    return [request, request]


@variant.webhook(section="4.3.3", on=REGISTRATIONS, profiles=CAPABLE)
def delivers_outcome_only(request: httpx.Request) -> list[httpx.Request]:
    """Notifies a webhook only of how a turn ends, and with the task, not with an update."""
    update = json.loads(request.content).get("statusUpdate")
    if not update or update["status"]["state"] == "TASK_STATE_WORKING":
        return []
    task = {"id": update["taskId"], "contextId": update["contextId"]}
    return [with_body(request, {"task": task | {"status": update["status"]}})]


VARIANTS = declared_in([__name__], Variant)
