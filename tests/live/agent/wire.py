"""A bare A2A client that shows what is on the wire, the same way for each binding."""

import asyncio
import json
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from uuid import uuid4

import grpc
import httpx
from a2a.types import a2a_pb2
from google.protobuf.json_format import MessageToDict, ParseDict
from google.protobuf.message_factory import GetMessageClass
from google.rpc import error_details_pb2, status_pb2

BINDINGS = ("jsonrpc", "rest", "grpc")
CONFIGS = "/tasks/{taskId}/pushNotificationConfigs"
ROUTES = {
    "SendMessage": "POST /message:send",
    "SendStreamingMessage": "POST /message:stream",
    "GetTask": "GET /tasks/{id}",
    "ListTasks": "GET /tasks",
    "CancelTask": "POST /tasks/{id}:cancel",
    "SubscribeToTask": "POST /tasks/{id}:subscribe",
    "GetExtendedAgentCard": "GET /extendedAgentCard",
    "CreateTaskPushNotificationConfig": f"POST {CONFIGS}",
    "GetTaskPushNotificationConfig": f"GET {CONFIGS}/{{id}}",
    "ListTaskPushNotificationConfigs": f"GET {CONFIGS}",
    "DeleteTaskPushNotificationConfig": f"DELETE {CONFIGS}/{{id}}",
}
ACCESS = {401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED"}


@dataclass
class Reply:
    result: dict | None = None
    error: dict | None = None
    status: int | str = 200
    details: list = field(default_factory=list)
    envelope: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)

    @property
    def outcome(self):
        """OK, the error's reason, or else its status."""
        if self.error is None:
            return "OK"
        reasons = (detail["reason"] for detail in self.details if "reason" in detail)
        return next(reasons, ACCESS.get(self.status, self.status))


def message(text, *parts, **fields):
    parts = [{"text": text}, *parts]
    return {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": parts, **fields}


def state(holder):
    return holder["status"]["state"].removeprefix("TASK_STATE_")


def label(event):
    """The state of a status update, else the kind of event."""
    return state(event["statusUpdate"]) if "statusUpdate" in event else next(iter(event))


@dataclass
class Client:
    agent: object
    binding: str
    http: httpx.AsyncClient
    channel: grpc.aio.Channel

    async def replies(self, method, params, token=None, version="1.0"):
        token = self.agent.token if token is None else token
        headers = {"a2a-version": version, "authorization": token and f"Bearer {token}"}
        headers = {name: value for name, value in headers.items() if value}
        source = self._grpc if self.binding == "grpc" else self._http
        async with aclosing(source(method, params, headers)) as replies:
            async for reply in replies:
                yield reply

    async def call(self, method, bearer=None, version="1.0", **params):
        async with aclosing(self.replies(method, params, bearer, version)) as replies:
            return await anext(replies)

    async def send(self, text, configuration=None, **fields):
        sent = message(text, **fields)
        return await self.call("SendMessage", message=sent, configuration=configuration or {})

    async def task(self, text, configuration=None, **fields):
        return (await self.send(text, configuration, **fields)).result["task"]

    async def stream(self, text, **fields):
        params = {"message": message(text, **fields)}
        return [reply.result async for reply in self.replies("SendStreamingMessage", params)]

    async def _http(self, method, params, headers):
        if self.binding == "jsonrpc":
            body = {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}
            verb, path, options = "POST", "/", {"json": body}
        else:
            verb, path = ROUTES[method].format(**params).split()
            options = {"json" if verb == "POST" else "params": params}
        async with self.http.stream(verb, path, headers=headers, **options) as response:
            if "event-stream" not in response.headers["content-type"]:
                yield self._reply(response, await response.aread())
                return
            async for line in response.aiter_lines():
                if line.startswith("data:"):
                    yield self._reply(response, line.removeprefix("data:"))

    def _reply(self, response, text):
        body = json.loads(text)
        error = body.get("error")
        details = (error.get("data") or error.get("details") or []) if error else []
        result = body.get("result") if self.binding == "jsonrpc" else body
        return Reply(result, error, response.status_code, details, body, response.headers)

    async def _grpc(self, method, params, headers):
        rpc = a2a_pb2.DESCRIPTOR.services_by_name["A2AService"].methods_by_name[method]
        request = ParseDict(params, GetMessageClass(rpc.input_type)())
        call = self.channel.unary_stream(f"/lf.a2a.v1.A2AService/{method}")(
            request.SerializeToString(), metadata=tuple(headers.items())
        )
        try:
            async for data in call:
                yield Reply(MessageToDict(GetMessageClass(rpc.output_type).FromString(data)))
        except grpc.aio.AioRpcError as error:
            packed = dict(tuple(error.trailing_metadata())).get("grpc-status-details-bin", b"")
            details = [
                MessageToDict(detail)
                for detail in status_pb2.Status.FromString(packed).details
                if detail.Is(error_details_pb2.ErrorInfo.DESCRIPTOR)
            ]
            yield Reply(None, {"message": error.details() or ""}, error.code().name, details)
        finally:
            call.cancel()


@asynccontextmanager
async def connect(agent, binding):
    async with (
        httpx.AsyncClient(base_url=agent.url, verify=False, trust_env=False, timeout=30) as http,
        grpc.aio.insecure_channel(agent.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        yield Client(agent, binding, http, channel)


@asynccontextmanager
async def webhook(answer="200 OK"):
    """A loopback receiver: its URL, and the (headers, body) of each delivery so far."""
    deliveries = []

    async def receive(reader, writer):
        lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().splitlines()[1:]
        headers = httpx.Headers([tuple(line.split(": ", 1)) for line in lines])
        body = await reader.readexactly(int(headers["content-length"]))
        deliveries.append((headers, json.loads(body)))
        writer.write(f"HTTP/1.1 {answer}\r\nContent-Length: 0\r\n\r\n".encode())
        writer.close()

    async with await asyncio.start_server(receive, "127.0.0.1") as server:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/hook", deliveries
