"""Short exchanges with an agent, each of which returns one thing that it saw."""

import asyncio
from contextlib import aclosing
from uuid import uuid4

from tests.live.agent.wire import label, message, state, webhook

AT_ONCE = {"returnImmediately": True}
HOOK = "https://example.com/hook"


def outcome(method, **params):
    async def probe(client):
        return (await client.call(method, **params)).outcome

    return probe


def reply(method, look, **params):
    async def probe(client):
        return look(await client.call(method, **params))

    return probe


def missing_task(look):
    return reply("GetTask", look, id="missing")


def sent(text, look, configuration=None, **fields):
    async def probe(client):
        return look(await client.task(text, configuration, **fields))

    return probe


def after(text, method, look=lambda reply: reply.outcome, key="id", **params):
    """Call `method` on a new task."""

    async def probe(client):
        task = await client.task(text)
        return look(await client.call(method, **{key: task["id"]}, **params))

    return probe


def follow_up(text, look, **fields):
    async def probe(client):
        task = await client.task(text)
        return look(task, await client.send("more", taskId=task["id"], **fields))

    return probe


def listed(look, **params):
    """List a context that holds a completed task with an artifact, then a failed task."""

    async def probe(client):
        context = str(uuid4())
        await client.task("in another context")
        for text in ("tck-artifact-text", "tck-task-failure"):
            await client.task(text, contextId=context)
        return look((await client.call("ListTasks", contextId=context, **params)).result)

    return probe


def states(page):
    return [state(task) for task in page["tasks"]]


def as_token(name, method, **params):
    async def probe(client):
        return (await client.call(method, bearer=getattr(client.agent, name), **params)).outcome

    return probe


def on_other_users_task(method):
    async def probe(client):
        return (await client.call(method, id=client.agent.other_user_task_id)).outcome

    return probe


def card(look):
    async def probe(client):
        return look((await client.http.get("/.well-known/agent-card.json")).json())

    return probe


def jsonrpc_code(body):
    async def probe(client):
        if client.binding != "jsonrpc":
            return None
        headers = {"Authorization": f"Bearer {client.agent.token}", "A2A-Version": "1.0"}
        return (await client.http.post("/", content=body, headers=headers)).json()["error"]["code"]

    return probe


async def labels(replies):
    """What a stream sends, and then "open" if it lingers after the task's end."""
    seen = []
    async with aclosing(replies):
        try:
            async with asyncio.timeout(None) as patience:
                async for each in replies:
                    seen.append(each.outcome if each.error else label(each.result))
                    if seen[-1] == "COMPLETED":
                        patience.reschedule(asyncio.get_running_loop().time() + 1.5)
        except TimeoutError:
            seen.append("open")
    return " ".join(seen)


def streamed(text):
    return lambda client: labels(client.replies("SendStreamingMessage", {"message": message(text)}))


def subscribed(drop_first=None):
    """The last subscriber's events, once a first one (if any) has stayed or left."""

    async def probe(client):
        task = await client.task("tck-input-required")
        first = client.replies("SubscribeToTask", {"id": task["id"]})
        async with aclosing(first):
            if drop_first is not None:
                await anext(first)
            if drop_first:
                await first.aclose()
            last = asyncio.create_task(
                labels(client.replies("SubscribeToTask", {"id": task["id"]}))
            )
            await asyncio.sleep(0.1)
            for _ in range(3):  # Round trips, so that the agent has seen both subscribers.
                await client.call("GetTask", id=task["id"])
            await client.task("more", taskId=task["id"])
            return await last

    return probe


async def second_page(client):
    context = str(uuid4())
    for text in ("tck-complete-task", "tck-task-failure"):
        await client.task(text, contextId=context)
    query = {"contextId": context, "pageSize": 1}
    token = (await client.call("ListTasks", **query)).result["nextPageToken"]
    return states((await client.call("ListTasks", pageToken=token, **query)).result)


async def distinct_ids(client):
    return len({(await client.task("tck-complete-task"))["id"] for _ in range(2)})


async def lists_other_user(client):
    tasks = (await client.call("ListTasks")).result.get("tasks", [])
    return client.agent.other_user_task_id in [task["id"] for task in tasks]


async def newest_message(client):
    task = await client.task("tck-multi-turn")
    await client.task("done", taskId=task["id"])
    kept = (await client.call("GetTask", id=task["id"], historyLength=1)).result["history"]
    return kept[0]["parts"][0]["text"]


def configs(deletions):
    """Create configs a and b, delete some; then the last outcome and the ids that are listed."""

    async def probe(client):
        task = {"taskId": (await client.task("tck-input-required"))["id"]}
        for name in "ab":
            last = await client.call("CreateTaskPushNotificationConfig", id=name, url=HOOK, **task)
        if last.error:
            return last.outcome
        for name in deletions:
            last = await client.call("DeleteTaskPushNotificationConfig", id=name, **task)
        page = (await client.call("ListTaskPushNotificationConfigs", **task)).result
        return last.outcome, "".join(config["id"] for config in page.get("configs", []))

    return probe


def delivered(look):
    async def probe(client):
        task = await client.task("tck-input-required")
        async with webhook() as (url, deliveries):
            await client.call(
                "CreateTaskPushNotificationConfig",
                taskId=task["id"],
                url=url,
                token="note",
                authentication={"scheme": "Bearer", "credentials": "secret"},
            )
            await client.task("more", taskId=task["id"])
        return look(*deliveries[-1]) if deliveries else "nothing"

    return probe
