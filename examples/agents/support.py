"""A support agent on the official Python SDK. It hands refunds to `refunder`, and knows the limit.

Usage: support.py PORT. It needs ONCEWARD_URL, and serves ./challenge to prove its endpoint.
"""

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

import httpx
import jwt
import uvicorn
from a2a.client import ClientConfig, create_client
from a2a.helpers import new_task_from_user_message, new_text_message, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import (
    AgentCapabilities,
    AgentCard,
    AgentInterface,
    AgentSkill,
    Part,
    Role,
    SendMessageRequest,
    TaskState,
)
from a2a.utils.errors import A2AError
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

PORT = int(sys.argv[1])
ENDPOINT = f"http://127.0.0.1:{PORT}/"
ONCEWARD = os.environ["ONCEWARD_URL"]
KEYS = jwt.PyJWKClient(f"{ONCEWARD}/v1/keys")
LIMIT_CENTS = 20_000

CARD = AgentCard(
    name="Support",
    description="Answers customers, and has their refunds made.",
    version="1.0.0",
    supported_interfaces=[
        AgentInterface(
            url=ENDPOINT, protocol_binding="JSONRPC", protocol_version=version
        )
        for version in ("1.0", "0.3")
    ],
    capabilities=AgentCapabilities(streaming=True),
    default_input_modes=["text/plain"],
    default_output_modes=["text/plain"],
    skills=[
        AgentSkill(id="refund", name="Refund", description="refund CHARGE CENTS"),
        AgentSkill(id="limit", name="Limit", description="limit: the largest refund"),
    ],
)


class Support(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message is not None
        task = context.current_task or new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()

        text = context.get_user_input()
        if text == "limit":
            await updater.add_artifact([new_text_part(str(LIMIT_CENTS))])
        elif text.startswith("refund "):
            try:
                parts = await call("refunder", text, context)
            except A2AError as error:
                return await updater.failed(new_text_message(str(error)))
            await updater.add_artifact(parts)
        else:
            question = new_text_message("Say `refund CHARGE CENTS`, or `limit`.")
            return await updater.requires_input(question)
        await updater.complete()

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        task, conversation = context.task_id or "", context.context_id or ""
        await TaskUpdater(event_queue, task, conversation).cancel()


async def call(agent: str, text: str, context: RequestContext) -> list[Part]:
    """Calls another agent with a stock client. Passing the credential on is all it takes."""
    headers = context.call_context.state["headers"]
    url = f"{ONCEWARD}/v1/workspaces/{headers['onceward-workspace']}/agents/{agent}/a2a"
    credential = {"authorization": headers["authorization"]}
    async with httpx.AsyncClient(headers=credential, timeout=None) as http:
        client = await create_client(
            url, ClientConfig(streaming=False, httpx_client=http)
        )
        message = new_text_message(text, role=Role.ROLE_USER)
        replies = client.send_message(SendMessageRequest(message=message))
        task = [reply async for reply in replies][-1].task
    if task.status.state != TaskState.TASK_STATE_COMPLETED:
        raise A2AError(" ".join(part.text for part in task.status.message.parts))
    return [part for artifact in task.artifacts for part in artifact.parts]


async def admit(
    request: Request, proceed: Callable[[Request], Awaitable[Response]]
) -> Response:
    """Takes calls only from the router."""
    if request.method == "POST":
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        try:
            key = await asyncio.to_thread(KEYS.get_signing_key_from_jwt, token)
            jwt.decode(token, key, ["EdDSA"], audience=ENDPOINT, issuer="onceward")
        except jwt.PyJWTError:
            return Response(status_code=401)
    return await proceed(request)


def challenge(_: Request) -> Response:
    file = Path("challenge")
    return PlainTextResponse(file.read_text() if file.exists() else "")


handler = DefaultRequestHandler(
    agent_executor=Support(), task_store=InMemoryTaskStore(), agent_card=CARD
)
routes = [
    *create_agent_card_routes(CARD),
    *create_jsonrpc_routes(handler, "/", enable_v0_3_compat=True),
    Route("/.well-known/onceward-challenge", challenge),
]
app = Starlette(routes=routes, middleware=[Middleware(BaseHTTPMiddleware, admit)])
uvicorn.run(app, host="127.0.0.1", port=PORT, log_level="warning")
