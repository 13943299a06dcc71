"""An agent for the mock server that follows instructions on JSON-RPC, and ways to get it wrong."""

import json
from base64 import b64decode, b64encode

import httpx

from acts_tool.live.client.instruction import MEDIA_TYPE, Reply, decode, encode

DIRECT = httpx.Client(trust_env=False, verify=False)


def completed(text):
    said = {"messageId": "m", "role": "ROLE_AGENT", "parts": [{"text": text}]}
    return {"task": {"id": "t", "status": {"state": "TASK_STATE_COMPLETED", "message": said}}}


def send(url, content):
    """The task that the agent at this URL answers an instruction with."""
    part = {"raw": b64encode(content).decode(), "mediaType": MEDIA_TYPE}
    message = {"messageId": "m", "role": "ROLE_USER", "parts": [part]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    reply = DIRECT.post(url, json=body, headers={"A2A-Version": "1.0"}, timeout=60)
    return reply.json()["result"]["task"]


def text_of(task):
    return task["status"]["message"]["parts"][0]["text"]


class Honest:
    def __init__(self, server):
        self.server, self.url = server, server.url
        server.card["capabilities"] = {}
        del server.card["supportedInterfaces"][1:]
        server.script = self.serve

    def serve(self, request):
        self.request, body = request, json.loads(request.body)
        reply = {"error": {"code": -32601, "message": "No such method"}}
        if body["method"] == "SendMessage":
            self.params = body["params"]
            content = b64decode(self.params["message"]["parts"][0]["raw"])
            try:
                reply = {"result": completed(self.answer(content, request))}
            except httpx.HTTPError as error:
                reply = {"error": {"code": -32603, "message": str(error)}}
        request.send({"jsonrpc": "2.0", "id": body["id"], **reply})

    def answer(self, content, request):
        return self.follow(decode(content))

    def follow(self, steps):
        return "\n".join(one.text if isinstance(one, Reply) else self.call(one) for one in steps)

    def card_of(self, call):
        return DIRECT.get(f"{call.url}/.well-known/agent-card.json").raise_for_status().json()

    def call(self, call):
        url = self.card_of(call)["supportedInterfaces"][0]["url"]
        return text_of(send(url, encode(call.instruction)))


class Echoes(Honest):
    def answer(self, content, request):
        return content.decode("latin-1")


class EchoesWhatIsPrintable(Honest):
    def answer(self, content, request):
        return "".join(c for c in content.decode("ascii", "ignore") if c.isprintable())


class Canned(Honest):
    def answer(self, content, request):
        return "traversal-completed \x1b[31m<b>@all|"


class Hangs(Honest):
    def serve(self, request):
        request.hang()


class DropsCalls(Honest):
    def call(self, call):
        return "done"


class AnswersForItsCallee(Honest):
    def call(self, call):
        return self.follow(call.instruction)


class OnlyReadsTheCard(Honest):
    def call(self, call):
        self.card_of(call)
        return self.follow(call.instruction)


class Replays(Honest):
    """Makes no call after the first that works."""

    kept = None

    def call(self, call):
        self.kept = self.kept or super().call(call)
        return self.kept
