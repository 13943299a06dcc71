"""A lawful JSON-RPC agent for the mock server, which a test can bend."""

import json
from copy import deepcopy

from acts_tool.protocol.prose import ERRORS
from tests.live.check.samples import CARD, INTERFACE


def status(state, text=None):
    said = {"messageId": f"m-{text}", "role": "ROLE_AGENT", "parts": [{"text": text}]}
    said |= {"contextId": "c", "taskId": "t"}
    return {"state": f"TASK_STATE_{state}", **({"message": said} if text else {})}


def task(state, text=None, **fields):
    return {"id": "t", "contextId": "c", "status": status(state, text), **fields}


def update(state, text=None):
    return {"statusUpdate": {"taskId": "t", "contextId": "c", "status": status(state, text)}}


def artifact(*texts):
    return {"artifactId": "a", "parts": [{"text": text} for text in texts]}


def chunk(text, append=True):
    fields = {"taskId": "t", "contextId": "c", "artifact": artifact(text), "append": append}
    return {"artifactUpdate": fields}


class Hello:
    """Each method gives a result, an error's name, a list of events, or None for no reply."""

    def __init__(self, server, **card):
        self.server, self.url, self.calls, self.task = server, server.url, [], task("COMPLETED")
        interface = INTERFACE | {"url": f"{server.url}/rpc"}
        server.card = CARD | {"capabilities": {}, "supportedInterfaces": [interface]} | card
        server.script = self.answer

    def answer(self, request):
        self.request = request
        try:
            body = json.loads(request.body)
        except ValueError:
            body, result = {}, "JSONParseError"
        else:
            result = self.result(body.get("method"), body.get("params"), request.headers)
        envelope = {"jsonrpc": "2.0", "id": body.get("id")}
        if isinstance(result, str):
            request.send(envelope | {"error": {"code": ERRORS[result].code, "message": result}})
        elif isinstance(result, dict):
            request.send(envelope | {"result": result})
        elif result is not None:
            request.stream(envelope | {"result": event} for event in result)

    def result(self, method, params, headers):
        self.calls.append((method, params))
        if not method:
            return "InvalidRequestError"
        if headers.get("A2A-Version") != "1.0":
            return "VersionNotSupportedError"
        if not hasattr(self, method):
            return "MethodNotFoundError"
        if method == "SendMessage" and "message" not in params:
            return "InvalidParamsError"
        for extension in self.server.card["capabilities"].get("extensions", ()):
            if extension.get("required") and extension["uri"] not in str(headers):
                return "ExtensionSupportRequiredError"
        named = params.get("id") or params.get("message", {}).get("taskId")
        if named not in (None, "t"):
            return "TaskNotFoundError"
        if named and method == "SendMessage":
            return "UnsupportedOperationError"
        return (
            deepcopy(result)
            if isinstance(result := getattr(self, method)(params), dict)
            else result
        )

    def SendMessage(self, params):
        return {"task": self.task}

    def GetTask(self, params):
        return self.task

    def ListTasks(self, params):
        tasks = [self.task] if params.get("contextId") == "c" else []
        if not params.get("includeArtifacts"):
            tasks = [{key: one[key] for key in one if key != "artifacts"} for one in tasks]
        size = params.get("pageSize", 50)
        return {"tasks": tasks, "nextPageToken": "", "pageSize": size, "totalSize": len(tasks)}

    def CancelTask(self, params):
        if not self.task["status"]["state"].endswith(("WORKING", "REQUIRED")):
            return "TaskNotCancelableError"
        self.task = task("CANCELED")
        return self.task

    def ListTaskPushNotificationConfigs(self, params):
        return "PushNotificationNotSupportedError"

    def GetExtendedAgentCard(self, params):
        return "UnsupportedOperationError"

    SendStreamingMessage = SubscribeToTask = GetExtendedAgentCard
