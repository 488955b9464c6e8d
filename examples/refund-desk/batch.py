"""A worker's program: refunds each charge of its task, and says after each how far it is.

Killed at any point, it can be run again. A successor starts from the checkpoint, and if it
proposes a refund a second time, it attaches to the first.
"""

import json
import os
import subprocess
import sys

PREPARED = 4


def onceward(*arguments: str) -> None:
    """Ends this program as the command ends, so that a refusal or an UNKNOWN is not retried."""
    code = subprocess.run(
        ["onceward", *arguments], stdout=sys.stderr, check=False
    ).returncode
    if code == PREPARED and arguments[0] == "propose":
        onceward("commit", "--wait")
    elif code != 0:
        sys.exit(code)


def main() -> None:
    task = json.load(sys.stdin)
    charges: list[str] = task["charges"]
    for index in range(int(os.environ["ONCEWARD_RESUME"] or 0), len(charges)):
        target, amount = (
            f"--target=charge={charges[index]}",
            f"--input=amount:={task['amount']}",
        )
        onceward("propose", "billing.refund.v1", target, amount, "--wait")
        onceward(
            "task", "checkpoint", f"--step={charges[index]}", f"--resume={index + 1}"
        )
    print(json.dumps({"refunded": len(charges)}))


if __name__ == "__main__":
    main()
