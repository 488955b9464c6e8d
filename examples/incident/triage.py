"""The triage agent, on the official Python SDK. If a release is failing, it queues its rollback.

Usage: ONCEWARD_URL=… python3 triage.py PORT

It has no token. All that it does, it does with the credential of the call at hand.
"""

import json
import os
import sys
from typing import Any

import httpx
import uvicorn
from a2a.helpers import get_data_parts, new_text_message
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, AgentSkill
from a2a.utils.errors import UnsupportedOperationError
from starlette.applications import Starlette

PORT = int(sys.argv[1])
API = f"{os.environ['ONCEWARD_URL']}/v1"
SET_IMAGE = "kubernetes.deployment.set_image.v1"

CARD = AgentCard(
    name="Triage",
    description="Decides whether an alert calls for a rollback.",
    version="1.0.0",
    supported_interfaces=[
        AgentInterface(
            url=f"http://127.0.0.1:{PORT}/",
            protocol_binding="JSONRPC",
            protocol_version="1.0",
        )
    ],
    capabilities=AgentCapabilities(),
    default_input_modes=["application/json"],
    default_output_modes=["text/plain"],
    skills=[
        AgentSkill(
            id="triage",
            name="Triage",
            description="Takes an alert's labels.",
            tags=["alerts"],
        )
    ],
)


async def triage(onceward: httpx.AsyncClient, labels: dict[str, Any]) -> str:
    wanted = {key: labels.get(key, "") for key in ("namespace", "deployment")}
    found = await onceward.get("/targets", params={"target": json.dumps(wanted)})
    for view in found.raise_for_status().json()["items"]:
        release = view.get("lastChange")
        is_failing = view["rollout"] == "degraded"
        if not (is_failing and release and release["operation"] == SET_IMAGE):
            continue
        task = {
            "grantRef": view["grants"][0],
            "queue": "rollbacks",
            # However many alerts one release causes, they make one task.
            "idempotencyKey": f"undo {release['operationId']}",
            "input": {
                "deployment": wanted["deployment"],
                "image": release["before"],
                "release": release["operationId"],
            },
            # A successor attaches to the same operation, and so learns how it ended.
            "retry": {"on": ["LEASE_EXPIRED", "WORKER_STOPPED", "OUTCOME_UNKNOWN"]},
        }
        queued = await onceward.post("/tasks", json=task)
        return f"Queued task {queued.raise_for_status().json()['id']}"
    return f"No failing release of {wanted['deployment']} to undo"


class Triage(AgentExecutor):
    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message is not None
        [labels] = get_data_parts(context.message.parts)
        headers = context.call_context.state["headers"]
        credential = {"authorization": headers.get("authorization", "")}
        async with httpx.AsyncClient(
            base_url=API, headers=credential, timeout=30
        ) as onceward:
            try:
                said = await triage(onceward, labels)
            except httpx.HTTPStatusError as refusal:
                said = f"Refused: {refusal.response.json()['detail']}"
        await event_queue.enqueue_event(new_text_message(said))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        raise UnsupportedOperationError


handler = DefaultRequestHandler(
    agent_executor=Triage(), task_store=InMemoryTaskStore(), agent_card=CARD
)
routes = [*create_agent_card_routes(CARD), *create_jsonrpc_routes(handler, "/")]
uvicorn.run(Starlette(routes=routes), host="127.0.0.1", port=PORT, log_level="warning")
