"""One of three agents that decide on a refund in a session.

Usage: ONCEWARD_URL=… python3 panel.py SESSION NAME CHARGE CENTS

Each says what it thinks, waits for the others, and votes. `support` commits if two agree.
"""

import json
import os
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

PANEL = ["support", "fraud", "finance"]


class Seat:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket = socket
        welcome = json.loads(socket.recv())
        self.numbers = count(welcome["nextSeq"])

    def send(self, kind: str, **fields: object) -> None:
        self.socket.send(
            json.dumps({"seq": next(self.numbers), "type": kind, **fields})
        )

    def wait_for(self, kind: str, holds: Callable[[Any], bool] = lambda _: True) -> Any:
        """Gives the outcome of the next such frame."""
        for text in self.socket:
            message = json.loads(text)
            if message["type"] == "ERROR":
                sys.exit(f"{message['code']}: {message['detail']}")
            is_such = message["type"] == "FRAME" and message["frame"]["type"] == kind
            if is_such and holds(message["outcome"]):
                return message["outcome"]
        sys.exit("The session has ended.")


def decide(seat: Seat, name: str, charge: str, cents: int) -> None:
    seat.send("FINAL", content=f"{name} would refund {cents} cents")
    seat.send("BARRIER", epoch=1, name="heard", among=PANEL)
    seat.wait_for("BARRIER", lambda outcome: outcome["released"])

    refund = {
        "operation": "billing.refund.v1",
        "target": {"connection": "billing", "charge": charge},
        "input": {"amount": cents},
    }
    seat.send("QUORUM", epoch=1, proposal=refund)
    votes = [seat.wait_for("QUORUM") for _ in PANEL]
    if not any(vote["reached"] for vote in votes):
        print(f"{name}: the vote is split")
        return
    if name == "support":
        seat.send("COMMIT", epoch=1, proposal=refund)
    print(f"{name}: operation {seat.wait_for('OPERATION')['operationId']}")


def main() -> None:
    session, name, charge, cents = sys.argv[1:]
    url = f"ws{os.environ['ONCEWARD_URL'].removeprefix('http')}/v1/sessions/{session}/socket"
    headers = {"Authorization": f"Bearer {Path(f'{name}.token').read_text().strip()}"}
    protocols = [Subprotocol("onceward.session.v1")]
    with connect(
        url, subprotocols=protocols, additional_headers=headers, proxy=None
    ) as socket:
        decide(Seat(socket), name, charge, int(cents))


if __name__ == "__main__":
    main()
