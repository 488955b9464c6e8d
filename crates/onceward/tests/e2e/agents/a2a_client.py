"""Calls the support agent with the official client. Arguments: URL TOKEN CHARGE."""

import asyncio
import json
import sys

import httpx
from a2a.client import Client, ClientConfig, create_client
from a2a.helpers import new_text_message
from a2a.types import (
    CancelTaskRequest,
    GetTaskRequest,
    Role,
    SendMessageRequest,
    StreamResponse,
    Task,
    TaskState,
)
from google.protobuf.json_format import MessageToDict


async def send(
    client: Client, text: str, task: str | None = None
) -> list[StreamResponse]:
    message = new_text_message(text, task_id=task, role=Role.ROLE_USER)
    return [
        event
        async for event in client.send_message(SendMessageRequest(message=message))
    ]


def state(task: Task) -> str:
    return str(TaskState.Name(task.status.state))


async def main(url: str, token: str, charge: str) -> None:
    async with httpx.AsyncClient(
        headers={"authorization": f"Bearer {token}"}, timeout=60
    ) as http:
        blocking = await create_client(
            url, ClientConfig(streaming=False, httpx_client=http)
        )
        streaming = await create_client(
            url, ClientConfig(streaming=True, httpx_client=http)
        )

        async def ask(text: str, task: str | None = None) -> Task:
            return (await send(blocking, text, task))[0].task

        done = await ask(f"refund {charge} 1")
        events = await send(streaming, f"refund {charge} 2")
        paused, unwanted = await ask("hello"), await ask("hello")
        await send(streaming, "limit", paused.id)
        seen = {
            "blocking": state(done),
            "streamed": [next(iter(MessageToDict(event))) for event in events],
            "got": state(await blocking.get_task(GetTaskRequest(id=events[0].task.id))),
            "paused": state(paused),
            "resumed": state(await blocking.get_task(GetTaskRequest(id=paused.id))),
            "canceled": state(
                await blocking.cancel_task(CancelTaskRequest(id=unwanted.id))
            ),
            "failed": state(await ask(f"refund {charge} 99999")),
        }
        print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
