"""Checks that every crate linked into the binary may be shipped under Apache-2.0."""

import argparse
import json
import re
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = "onceward"

# Each asks only that its notice go with the binary.
ALLOWED = {
    "Apache-2.0",
    "BSD-3-Clause",
    "ISC",
    "MIT",
    "MIT-0",
    "Unicode-3.0",
    "Zlib",
}

NOTICE_NAME = re.compile(
    r"((un)?licen[cs]es?|copying|copyright|notice)([-_.].*)?", re.IGNORECASE
)
SOURCE_SUFFIXES = {".c", ".h", ".py", ".rs", ".sh", ".yml"}

MIT_TERMS = """\
Permission is hereby granted, free of charge, to any person obtaining a copy of this software and
associated documentation files (the "Software"), to deal in the Software without restriction,
including without limitation the rights to use, copy, modify, merge, publish, distribute,
sublicense, and/or sell copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all copies or
substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT
NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND
NONINFRINGEMENT. IN NO EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM,
DAMAGES OR OTHER LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT
OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE SOFTWARE.
"""


@dataclass(frozen=True)
class Crate:
    title: str
    licence: str
    authors: str
    folder: Path


def output_of(*command: str) -> str:
    ran = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if ran.returncode != 0:
        sys.exit(f"`{' '.join(command)}` failed")
    return ran.stdout.decode()


def linked_crates() -> list[Crate]:
    """Cargo merges the features of the whole workspace here, so there may be a few too many."""
    host = output_of("rustc", "--print", "host-tuple").strip()
    options = ["--locked", "--format-version=1", f"--filter-platform={host}"]
    metadata = json.loads(output_of("cargo", "metadata", *options))
    packages = {package["id"]: package for package in metadata["packages"]}
    edges = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    ours = set(metadata["workspace_members"])

    linked: set[str] = set()
    waiting = [member for member in ours if packages[member]["name"] == BINARY]
    if not waiting:
        sys.exit(f"the workspace has no crate named {BINARY}")
    while waiting:
        crate = waiting.pop()
        is_macro = any("proc-macro" in it["kind"] for it in packages[crate]["targets"])
        if crate not in linked and not is_macro:
            linked.add(crate)
            waiting += [
                edge["pkg"]
                for edge in edges[crate]
                if any(use["kind"] is None for use in edge["dep_kinds"])
            ]

    crates = [
        Crate(
            title=f"{package['name']} {package['version']}",
            licence=package["license"] or "",
            authors=", ".join(package["authors"]) or f"the {package['name']} authors",
            folder=Path(package["manifest_path"]).parent,
        )
        for package in (packages[crate] for crate in linked - ours)
    ]
    return sorted(crates, key=lambda crate: crate.title)


def can_meet(expression: str, allowed: set[str]) -> bool:
    """False for an SPDX expression that cannot be read. Older crates write `/` for OR."""
    words = deque[str](re.findall(r"[()]|[^\s()]+", expression.replace("/", " OR ")))

    def take(word: str) -> bool:
        is_next = bool(words) and words[0] == word
        if is_next:
            words.popleft()
        return is_next

    def name() -> str:
        if not words or words[0] in {"(", ")", "AND", "OR", "WITH"}:
            raise ValueError(expression)
        return words.popleft()

    def one() -> bool:
        if take("("):
            is_met = any_of()
            if not take(")"):
                raise ValueError(expression)
            return is_met
        licence = name()
        return (f"{licence} WITH {name()}" if take("WITH") else licence) in allowed

    def all_of() -> bool:
        is_met = one()
        while take("AND"):
            is_met &= one()
        return is_met

    def any_of() -> bool:
        is_met = all_of()
        while take("OR"):
            is_met |= all_of()
        return is_met

    try:
        return any_of() and not words
    except ValueError:
        return False


def texts_of(crate: Crate) -> dict[str, str]:
    """Looks in every folder, since a crate may bundle another project's code."""
    texts = {}
    for path in sorted(crate.folder.rglob("*")):
        name = path.relative_to(crate.folder)
        is_notice = any(NOTICE_NAME.fullmatch(part.lstrip(".")) for part in name.parts)
        if is_notice and path.is_file() and path.suffix not in SOURCE_SUFFIXES:
            texts[str(name)] = path.read_text("utf-8", errors="replace")
    if texts:
        return texts
    # Some crates are published without their licence's text.
    if can_meet(crate.licence, {"Apache-2.0"}):
        return {"Apache-2.0": (ROOT / "LICENSE").read_text("utf-8")}
    if can_meet(crate.licence, {"MIT"}):
        return {"MIT": f"Copyright (c) {crate.authors}\n\n{MIT_TERMS}"}
    sys.exit(f"{crate.title} comes without the text of {crate.licence}")


def notices(crates: list[Crate]) -> Iterator[str]:
    yield "Onceward is built with the crates below. A text that several share is given once."
    first_seen: dict[str, str] = {}
    for crate in crates:
        yield f"{'=' * 80}\n{crate.title}\nLicence: {crate.licence}"
        for name, text in texts_of(crate).items():
            here = f"{name} of {crate.title}"
            first = first_seen.setdefault(" ".join(text.split()), here)
            shown = text.strip("\n") if first == here else f"The same as {first}."
            yield f"--- {name}\n{shown}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--notices",
        action="store_true",
        help="also print the third-party notices for a release archive",
    )
    options = parser.parse_args()

    crates = linked_crates()
    refused = [crate for crate in crates if not can_meet(crate.licence, ALLOWED)]
    for crate in refused:
        licence = crate.licence or "no SPDX expression"
        print(f"{crate.title} has {licence}, which is not allowed", file=sys.stderr)
    if refused:
        sys.exit("Replace each crate, or review its licence and add that to ALLOWED.")
    if options.notices:
        sys.stdout.buffer.write(("\n\n".join(notices(crates)) + "\n").encode())
    return 0


if __name__ == "__main__":
    sys.exit(main())
