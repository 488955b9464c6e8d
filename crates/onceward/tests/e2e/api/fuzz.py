"""Runs schemathesis, with hooks that lead generated requests to what the node has stored.

The arguments are schemathesis's. FUZZ_PLAN holds JSON:

    seed      for the choices that are made here
    agentUrl  the only address that a request may name
    names     by the path segment before a parameter, the names and ids that exist
    bodies    by route, a body that the node accepts
    tally     a file to which each reply adds its route and status
"""

import json
import os
import random
from itertools import pairwise
from typing import Any

import schemathesis
from schemathesis.cli import schemathesis as command_line

PLAN = json.loads(os.environ["FUZZ_PLAN"])
CHANCE = random.Random(PLAN["seed"])
ENDINGS = ("/revoke", "/suspend", "/cancel", "/kill", "/reject", "/escalate")


def name_what_exists(case: schemathesis.Case[Any]) -> None:
    """A route that ends something gets only the last of its kind, so the rest stay of use."""
    is_ending = case.method.upper() == "DELETE" or case.path.endswith(ENDINGS)
    if not is_ending and CHANCE.random() < 0.2:
        return
    segments = case.path.split("/")
    for kind, segment in pairwise(segments):
        if segment.startswith("{") and (names := PLAN["names"].get(kind)):
            name = names[-1] if is_ending else CHANCE.choice(names[:-1] or names)
            case.path_parameters[segment.strip("{}")] = name


def graft(sound: Any, generated: Any) -> Any:
    """Puts one generated value in a sound body, which gets past the first check of each."""
    if not (isinstance(sound, dict) and isinstance(generated, dict) and generated):
        return generated
    key = CHANCE.choice(sorted(generated))
    return {**sound, key: graft(sound.get(key), generated[key])}


def pin_address(case: schemathesis.Case[Any]) -> None:
    """The node fetches the `url` of a registration, so no generated one may reach it."""
    if isinstance(case.body, dict) and isinstance(case.body.get("url"), str):
        case.body = {**case.body, "url": PLAN["agentUrl"]}
    elif case.path == "/v1/agents" and isinstance(case.body, (bytes, str)):
        case.body = b"{"


@schemathesis.hook
def before_call(
    _: schemathesis.HookContext, case: schemathesis.Case[Any], kwargs: Any
) -> None:
    name_what_exists(case)
    sound = PLAN["bodies"].get(case.operation.label)
    if sound and isinstance(case.body, dict) and CHANCE.random() < 0.6:
        if "idempotencyKey" in sound:
            sound = {**sound, "idempotencyKey": CHANCE.randbytes(8).hex()}
        case.body = graft(sound, case.body)
    pin_address(case)


@schemathesis.hook
def after_call(
    _: schemathesis.HookContext,
    case: schemathesis.Case[Any],
    response: schemathesis.Response,
) -> None:
    with open(PLAN["tally"], "a") as tally:
        print(case.operation.label, response.status_code, file=tally)


if __name__ == "__main__":
    command_line()
