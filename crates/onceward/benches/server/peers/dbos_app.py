"""Usage: DATABASE=URL dbos_app.py PORT SINK"""

import asyncio
import json
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from typing import Any

import uvicorn
from dbos import DBOS, SetWorkflowID

PORT, SINK = sys.argv[1:]
workers = ThreadPoolExecutor(16)
own = threading.local()


@DBOS.step()
def post(account: str, amount: int) -> bytes:
    if not hasattr(own, "sink"):
        own.sink = HTTPConnection(SINK)
    sink: HTTPConnection = own.sink
    body = json.dumps({"amount": amount}).encode()
    sink.request("POST", f"/accounts/{account}/credits", body)
    return sink.getresponse().read()


@DBOS.workflow()
def credit(account: str, amount: int) -> bytes:
    return post(account, amount)


def keyed(key: str, asked: dict[str, Any]) -> bytes:
    with SetWorkflowID(key):
        return credit(asked["account"], asked["amount"])


async def application(
    scope: dict[str, Any],
    receive: Callable[[], Awaitable[dict[str, Any]]],
    send: Callable[[dict[str, Any]], Awaitable[None]],
) -> None:
    """Bare ASGI, so that no web framework counts against DBOS."""
    key = dict(scope["headers"])[b"idempotency-key"].decode()
    asked = json.loads((await receive())["body"])
    reply = await asyncio.wrap_future(workers.submit(keyed, key, asked))
    headers = [(b"content-length", str(len(reply)).encode())]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": reply})


if __name__ == "__main__":
    url = os.environ["DATABASE"].replace("postgres:", "postgresql:", 1)
    DBOS(config={"name": "bank", "system_database_url": url})
    DBOS.launch()
    uvicorn.run(application, port=int(PORT), lifespan="off", access_log=False)
