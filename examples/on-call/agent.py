"""An on-call agent: when an alert fires for a Deployment, it undoes the last change to it.

Usage: ONCEWARD_URL=… ONCEWARD_TOKEN=… python3 agent.py MANDATE

It checks none of its limits. Onceward holds it to them.
"""

import json
import os
import sys
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

SET_IMAGE = "kubernetes.deployment.set_image.v1"
ALERT = "KubeDeploymentRolloutStuck"
ROLLBACK = "kubernetes.deployment.rollback_image.v1"


def call(path: str, body: object = None) -> Any:
    request = Request(
        f"{os.environ['ONCEWARD_URL']}/v1/{path}",
        data=None if body is None else json.dumps(body).encode(),
        headers={
            "Authorization": f"Bearer {os.environ['ONCEWARD_TOKEN']}",
            "Content-Type": "application/json",
            "Prefer": "wait=20",
        },
    )
    with urlopen(request, timeout=60) as reply:
        return json.load(reply)


def roll_back(namespace: str, deployment: str, key: str) -> str:
    """Says what came of it."""
    wanted = {"namespace": namespace, "deployment": deployment}
    query = urlencode({"target": json.dumps(wanted)})
    for view in call(f"targets?{query}")["items"]:
        change = view.get("lastChange")
        if change and change["operation"] == SET_IMAGE:
            proposal = {
                "operation": ROLLBACK,
                "target": view["target"],
                "input": {
                    "image": change["before"],
                    "compensatesOperationId": change["operationId"],
                },
                # A later alert may try again: Onceward undoes a change only once.
                "idempotencyKey": key,
            }
            operation = call("operations", proposal)
            why = (
                operation["reason"]["code"]
                if operation["reason"]
                else operation["commit"]
            )
            return f"Rollback of {deployment}: {why}"
    return f"No release of {deployment} to undo"


def notify(mandate: str, text: str) -> None:
    print(text, flush=True)
    try:
        call(f"{mandate}/notify", {"text": text})
    except HTTPError as refusal:
        # A quiet period or a limit is no reason to stop watching.
        print(f"Not notified: {json.load(refusal)['code']}", flush=True)


def watch(mandate: str) -> None:
    cursor = 0
    while True:
        inbox = call(f"{mandate}/events?after={cursor}")
        first, cursor = cursor + inbox["missed"] + 1, inbox["cursor"]
        for number, event in enumerate(inbox["items"], first):
            match event.get("data", {}).get("labels"):
                case {
                    "alertname": name,
                    "namespace": namespace,
                    "deployment": deployment,
                } if name == ALERT:
                    notify(
                        mandate, roll_back(namespace, deployment, f"{mandate}/{number}")
                    )
            call(f"{mandate}/usage", {"compute": {"alerts": 1}})


if __name__ == "__main__":
    try:
        watch(f"mandates/{sys.argv[1]}")
    except HTTPError as refusal:
        problem = json.load(refusal)
        sys.exit(f"{problem['code']}: {problem['detail']}")
