"""The ambient agent: it hands each alert of its mandate to `triage`, with the stock A2A client.

Usage: ONCEWARD_URL=… ONCEWARD_TOKEN=… python3 on_call.py MANDATE
"""

import asyncio
import os
import sys

import httpx
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_data_part, new_message
from a2a.types import Role, SendMessageRequest
from a2a.utils.errors import A2AError

API = f"{os.environ['ONCEWARD_URL']}/v1"
MANDATE = sys.argv[1]


async def triage(http: httpx.AsyncClient, labels: object, number: int) -> str:
    message = new_message([new_data_part(labels)], role=Role.ROLE_USER)
    # This puts the call, and all that comes of it, under the mandate.
    message.metadata["oncewardCause"] = {"mandate": MANDATE, "event": number}
    try:
        client = await create_client(
            f"{API}/workspaces/incidents/agents/triage/a2a",
            ClientConfig(streaming=False, httpx_client=http),
        )
        replies = client.send_message(SendMessageRequest(message=message))
        answer = [reply async for reply in replies][-1].message
    except A2AError as error:
        return f"Alert {number} was not triaged: {error}"
    return " ".join(part.text for part in answer.parts)


async def watch(http: httpx.AsyncClient) -> None:
    cursor = 0
    while True:
        try:
            reply = await http.get(
                f"{API}/mandates/{MANDATE}/events",
                params={"after": cursor},
                headers={"prefer": "wait=20"},
            )
        except httpx.TransportError:
            reply = None
        if reply is None or reply.is_server_error:
            # A node has gone. Another has the same inbox.
            await asyncio.sleep(1)
            continue
        inbox = reply.json()
        if reply.is_error:
            sys.exit(f"{inbox['code']}: {inbox['detail']}")
        for number, event in zip(inbox["numbers"], inbox["items"], strict=True):
            said = await triage(http, event.get("data", {}).get("labels", {}), number)
            print(said, flush=True)
        cursor = inbox["cursor"]


async def main() -> None:
    credential = {"authorization": f"Bearer {os.environ['ONCEWARD_TOKEN']}"}
    async with httpx.AsyncClient(headers=credential, timeout=90) as http:
        await watch(http)


asyncio.run(main())
