"""Runs the check, run and YAML-profile fixtures of a folder of Nika conformance fixtures."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Fixtures that contradict the format or each other, by the end of their path, with the reason.
# docs/workflow-language.md lists the same. One that is listed and passes fails the whole run.
CONTRADICTIONS: dict[str, str] = {
    "yaml-profile/valid/unicode-nfc.nika.yaml": "runs a program with no permits, which"
    " core/authority/003-absent-permits-exec-refused requires to be NIKA-AUTH-006",
}

TIMEOUT_SECONDS = 60
WORKFLOW_STATES = {
    "workflow_completed": "success",
    "workflow_failed": "failure",
    "workflow_cancelled": "cancelled",
    "workflow_paused": "paused",
}

# Runs in a new network namespace: brings loopback up, and becomes the program.
LOOPBACK_ONLY = """
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
with socket.socket() as handle:
    fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
os.execv(sys.argv[1], sys.argv[1:])
"""

Json = dict[str, Any]
Judge = Callable[[Path, Path], Iterator[str]]


@dataclass(frozen=True)
class Fixture:
    kind: str
    path: Path
    judge: Judge
    """Given the binary and the path, yields each mismatch."""


def load(path: Path) -> Json:
    document: Json = json.loads(path.read_text(encoding="utf-8"))
    return document


def execute(
    command: list[str], directory: Path, env: Json
) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as home:
        return subprocess.run(
            command,
            cwd=directory,
            env={"PATH": os.environ["PATH"], "HOME": home, **env},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT_SECONDS,
            check=False,
        )


def compare_check(binary: Path, workflow: Path, expected: Json) -> Iterator[str]:
    done = execute([str(binary), "check", workflow.name, "--json"], workflow.parent, {})
    report = json.loads(done.stdout)
    seen = [f"{error['code']} {error['detail']}" for error in report["errors"]]
    if report["valid"] != expected["valid"]:
        yield f"valid is {report['valid']}: {seen}"
    if done.returncode != (0 if report["valid"] else 2):
        yield f"exit code {done.returncode}"
    for wanted in expected.get("errors", []):
        # The most exact of the three that the fixture gives must match.
        key = next(key for key in ("code", "namespace", "category") if key in wanted)
        if all(error[key] != wanted[key] for error in report["errors"]):
            yield f"no error has the {key} {wanted[key]}: {seen}"


def judge_check(binary: Path, folder: Path) -> Iterator[str]:
    return compare_check(binary, folder / "input.yaml", load(folder / "expected.json"))


def judge_profile(binary: Path, file: Path) -> Iterator[str]:
    header = re.search(
        r"# Expected: (exit 0|NIKA-[A-Z]+-\d+)", file.read_text("utf-8", "replace")
    )
    if header is None:
        yield "there is no `# Expected:` line"
    elif header[1] == "exit 0":
        yield from compare_check(binary, file, {"valid": True})
    else:
        yield from compare_check(
            binary, file, {"valid": False, "errors": [{"code": header[1]}]}
        )


def judge_run(binary: Path, folder: Path) -> Iterator[str]:
    setup, expected = load(folder / "run.json"), load(folder / "expected-run.json")
    command = [
        "unshare",
        "--map-root-user",
        "--net",
        sys.executable,
        "-ISc",
        LOOPBACK_ONLY,
    ]
    command += [str(binary), "run", "input.nika.yaml", "--json"]
    for name, value in {**setup.get("vars", {}), **setup.get("inputs", {})}.items():
        command += [
            "--var",
            f"{name}={value if isinstance(value, str) else json.dumps(value)}",
        ]
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(folder / "input.nika.yaml", directory)
        done = execute(command, Path(directory), setup.get("env", {}))
    try:
        events = [json.loads(line) for line in done.stdout.split("\n") if line]
    except ValueError:
        events = []
    if not events:
        yield f"no events, and exit code {done.returncode}: {done.stderr}{done.stdout}"
        return
    yield from compare_run(events, expected)
    if (done.returncode == 0) != (expected["workflow_state"] == "success"):
        yield f"exit code {done.returncode}: {done.stderr}"


def compare_run(events: list[Json], expected: Json) -> Iterator[str]:
    outcomes: dict[str, Json] = {}
    happened: set[str] = set()
    for event in events:
        fields = {field["key"]: field["value"] for field in event["fields"]}
        happened |= {event["kind"], f"{event['kind']}:{fields.get('task')}"}
        if "task" in fields and "outcome" in fields:
            outcomes[fields["task"]] = json.loads(fields["outcome"])

    for key in expected.keys() - {"workflow_state", "tasks", "events_include", "note"}:
        yield f"this runner cannot judge `{key}`"
    if WORKFLOW_STATES.get(events[-1]["kind"]) != expected["workflow_state"]:
        yield f"the last event is {events[-1]['kind']}: {outcomes}"
    for name in expected.get("events_include", []):
        if name.replace(".", "_", 1) not in happened:
            yield f"there is no event {name}"
    for task, wanted in expected.get("tasks", {}).items():
        if task not in outcomes:
            yield f"the task {task} has no outcome"
        elif not all(
            holds(outcomes[task], key, value) for key, value in wanted.items()
        ):
            yield f"the task {task} should have {wanted}: {outcomes[task]}"


def holds(outcome: Json, key: str, wanted: object) -> bool:
    payload = outcome["payload"]
    output = payload.get("value")
    if key == "output_contains":
        return str(wanted) in (
            output if isinstance(output, str) else json.dumps(output)
        )
    seen = {
        "status": outcome["class"],
        "output": output,
        "error_code": (payload.get("error") or {}).get("code"),
        "attempts": payload.get("attempts"),
    }
    # As JSON, since in Python `True == 1`.
    return key in seen and json.dumps(seen[key], sort_keys=True) == json.dumps(
        wanted, sort_keys=True
    )


def fixtures(folder: Path) -> Iterator[Fixture]:
    for expected in sorted(folder.rglob("expected.json")):
        yield Fixture("check", expected.parent, judge_check)
    for file in sorted(folder.glob("yaml-profile/**/*.yaml")):
        yield Fixture("yaml-profile", file, judge_profile)
    for expected in sorted(folder.rglob("expected-run.json")):
        yield Fixture("run", expected.parent, judge_run)


def verdict(binary: Path, fixture: Fixture) -> tuple[str, list[str]]:
    try:
        mismatches = list(fixture.judge(binary, fixture.path))
    except (subprocess.TimeoutExpired, ValueError, KeyError) as error:
        return "failed", [repr(error)]
    reasons = [
        why for name, why in CONTRADICTIONS.items() if str(fixture.path).endswith(name)
    ]
    if reasons:
        return (
            ("contradictory", reasons)
            if mismatches
            else ("failed", ["is listed, but passes"])
        )
    return "failed" if mismatches else "passed", mismatches


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/conformance", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "filter", nargs="?", default="", help="a kind, or a part of a path"
    )
    default = Path(__file__).resolve().parent.parent / "target/debug/onceward"
    parser.add_argument("--binary", type=Path, default=default)
    options = parser.parse_args()
    folder, binary = options.folder.resolve(), options.binary.resolve()
    if not binary.is_file():
        parser.error(f"there is no program at {binary}; run `cargo build`")

    chosen = list(fixtures(folder))
    if any(fixture.kind == options.filter for fixture in chosen):
        chosen = [fixture for fixture in chosen if fixture.kind == options.filter]
    else:
        chosen = [
            it for it in chosen if options.filter in str(it.path.relative_to(folder))
        ]
    if not chosen:
        parser.error(f"no fixture in {folder} matches")

    counts: dict[str, Counter[str]] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        verdicts = pool.map(lambda fixture: verdict(binary, fixture), chosen)
        for fixture, (result, details) in zip(chosen, verdicts, strict=True):
            counts.setdefault(fixture.kind, Counter())[result] += 1
            for detail in details:
                print(f"{result}: {fixture.path.relative_to(folder)}: {detail}")
    for kind, count in counts.items():
        print(
            f"{kind}: {count['passed']} of {count.total()} passed, "
            f"{count['contradictory']} contradictory, {count['failed']} failed"
        )
    return 1 if any(count["failed"] for count in counts.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
