"""Follows pages of the manual as a reader would, in one shell, with the `onceward` that is given.

| In a page | Is |
|---|---|
| an `sh` block | run; a command must exit with 0, or with N if its comment starts `# exits N` |
| a `text` block straight after it | lines that it must print; `…` stands for any text |
| a block with `file=NAME` after its language | saved under that name |
| the command `onceward dev` | started in a terminal of its own, in place of any earlier one |
| a command that builds or installs | left to scripts/check-install |

Every question is answered with yes. The ports that the pages name are replaced by free ones, or by
those in FOLLOW_PORTS.
"""

import argparse
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

PORTS = ("7420", "9001")
INSTALLS = ("cargo ", "scripts/", "tar ", "install ")
BLOCK = re.compile(
    r"^```(?P<language>\w*)(?: file=(?P<file>\S+))?\n(?P<body>.*?)^```\n"
    r"(?:\n```text\n(?P<shown>.*?)^```\n)?",
    re.MULTILINE | re.DOTALL,
)
MARK = "\n==== "

PRELUDE = r"""
trap 'jobs -p >"$HOME/jobs"; kill $(cat "$HOME/jobs") 2>/dev/null || :; wait' EXIT
trap 'exit 1' HUP INT TERM
dev=
start_dev() {
    if [ -n "$dev" ]; then kill "$dev" && wait "$dev"; fi
    (cd && exec onceward dev --listen "${ONCEWARD_URL#http://}") >>"$HOME/dev.log" 2>&1 &
    dev=$!
    for _ in $(seq 600); do
        if onceward keys >/dev/null 2>&1; then return; fi
        kill -0 "$dev" || break
        sleep 0.1
    done
    cat "$HOME/dev.log"
    exit 1
}
exited() {
    [ "$1" = "$2" ] || { echo "it exited with $1, and the page says $2"; exit 1; }
}
"""


@dataclass
class Step:
    place: str
    script: str
    shown: list[str]


def translate(command: str) -> str:
    if command.startswith(INSTALLS):
        return ":"
    if re.fullmatch(r"onceward dev\s*(#.*)?", command):
        return "start_dev"
    if stated := re.fullmatch(r"(.*?)\s+# exits (\d+).*", command, re.DOTALL):
        return f"code=0; {stated[1]} || code=$?; exited $code {stated[2]}"
    return command


def steps(page: Path, ports: list[str]) -> Iterator[Step]:
    replacement = dict(zip(PORTS, ports, strict=True))
    pattern = rf"\b({'|'.join(PORTS)})\b"
    text = re.sub(pattern, lambda port: replacement[port[0]], page.read_text("utf-8"))
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        if block["file"]:
            script = f"printf %s {shlex.quote(block['body'])} >{block['file']}"
        elif block["language"] == "sh":
            commands = re.split(r"(?<!\\)\n", block["body"])
            script = "\n".join(map(translate, commands))
        else:
            continue
        yield Step(f"{page}:{line}", script, (block["shown"] or "").splitlines())


def free_ports() -> list[str]:
    with ExitStack() as held:
        address = ("127.0.0.1", 0)
        servers = [held.enter_context(socket.create_server(address)) for _ in PORTS]
        return [str(server.getsockname()[1]) for server in servers]


def run(plan: list[Step], program: Path, home: Path, port: str) -> list[str]:
    """Gives what each step printed, and exits if one fails."""
    (home / "bin").mkdir(parents=True)
    (home / "bin/onceward").symlink_to(program)
    (home / "answers").write_text("y\n" * 100_000)
    environment = {
        "HOME": str(home),
        "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
        "ONCEWARD_URL": f"http://127.0.0.1:{port}",
    }
    script = PRELUDE + "".join(
        f"printf '%s\\n' {shlex.quote(MARK + step.place)}\n{step.script}\n"
        for step in plan
    )
    printed = ""
    with (
        (home / "answers").open() as answers,
        subprocess.Popen(
            ["sh", "-ec", script],
            cwd=home,
            env=environment,
            stdin=answers,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        ) as shell,
    ):
        for line in shell.stdout or ():
            print(line, end="", flush=True)
            printed += line
    outputs = printed.split(MARK)[1:]
    if shell.returncode != 0:
        sys.exit(f"{plan[len(outputs) - 1].place}: a command failed")
    return outputs


def is_printed(shown: str, output: str) -> bool:
    pattern = ".*".join(map(re.escape, shown.split("…")))
    return re.search(pattern, output) is not None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--home", type=Path, help="a new folder to work in, and keep")
    parser.add_argument("program", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()

    ports = os.environ.get("FOLLOW_PORTS", "").split() or free_ports()
    plan = [step for page in arguments.pages for step in steps(page, ports)]
    if not plan:
        sys.exit("these pages have no commands")
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(arguments.home or temporary).resolve()
        outputs = run(plan, arguments.program.resolve(strict=True), home, ports[0])
    missing = [
        f"{step.place}: nothing printed {shown!r}"
        for step, output in zip(plan, outputs, strict=True)
        for shown in step.shown
        if not is_printed(shown, output)
    ]
    sys.exit("\n".join(missing) or None)


if __name__ == "__main__":
    main()
