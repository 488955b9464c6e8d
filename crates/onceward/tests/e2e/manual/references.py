"""Lists what the manual names and does not exist: links, anchors, source paths, commands and flags.

Usage: references.py PROGRAM CHECKOUT
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PROGRAM, CHECKOUT = sys.argv[1], Path(sys.argv[2]).resolve()
BLOCK = re.compile(r"^ *```(\w*).*\n((?:.*\n)*?) *```$", re.MULTILINE)
SPAN = re.compile(r"`([^`]+)`")


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text("utf-8"))


@cache
def anchors(page: Path) -> set[str]:
    found: set[str] = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)|[^\w -]", "", heading.lower())
        anchor = first = words.replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{first}-{repeats}"
        found.add(anchor)
    return found


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", SPAN.sub("", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link {link}"


def expand(path: str) -> list[str]:
    if braces := re.fullmatch(r"(.*)\{(.*)\}(.*)", path):
        return [braces[1] + choice + braces[3] for choice in braces[2].split(",")]
    return [path]


def missing_sources(page: Path) -> Iterator[str]:
    """A path may start at the checkout or at a crate, with or without its `onceward-`."""
    for span in SPAN.findall(prose(page)):
        if re.fullmatch(r"[\w.-]+/[\w./{},-]+", span):
            for path in expand(span):
                places = (path, f"crates/{path}", f"crates/onceward-{path}")
                if not any((CHECKOUT / place).exists() for place in places):
                    yield f"the path {path}"


@cache
def usage(command: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """The subcommands and the flags that `--help` lists."""
    text = subprocess.check_output([PROGRAM, *command, "--help"], encoding="utf-8")
    listed = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    return (
        set(re.findall(r"^  ([a-z-]+)", listed, re.MULTILINE)),
        set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", text, re.MULTILINE)),
    )


def command_lines(page: Path) -> Iterator[list[str]]:
    """The words after each `onceward` that starts a command, up to where its own arguments end."""
    blocks = BLOCK.findall(page.read_text("utf-8"))
    code = [body for language, body in blocks if language in ("sh", "console")]
    code += [span.replace("\n", " ") for span in SPAN.findall(prose(page))]
    start = r"(?:^|[&|;(]|\$ |-- |\buntil )\s*(?:\w+=\S+ )*onceward "
    for line in "\n".join(code).replace("\\\n", " ").splitlines():
        for rest in re.split(start, line)[1:]:
            unquoted = re.sub(r"'[^']*'|\"[^\"]*\"", "TEXT", rest)
            yield re.split(r" -- | [#|&]|;", unquoted)[0].split()


def unknown_commands(page: Path) -> Iterator[str]:
    for words in command_lines(page):
        command: tuple[str, ...] = ()
        for word in words:
            if not (usage(command)[0] and re.fullmatch(r"[a-z][a-z-]*", word)):
                break
            if word not in usage(command)[0]:
                yield f"the command onceward {' '.join((*command, word))}"
                break
            command += (word,)
        for flag in re.findall(r"(?<![\w-])--[a-z][a-z-]*", " ".join(words)):
            if flag not in usage(command)[1]:
                yield f"the flag {flag} of onceward {' '.join(command)}"


def faults() -> Iterator[str]:
    architecture = CHECKOUT / "ARCHITECTURE.md"
    pages = [CHECKOUT / "README.md", architecture, *CHECKOUT.glob("docs/**/*.md")]
    for page in [*pages, *CHECKOUT.glob("examples/*/README.md")]:
        missing = [*broken_links(page), *unknown_commands(page)]
        if page == architecture:
            missing += missing_sources(page)
        for what in missing:
            yield f"{page.relative_to(CHECKOUT)}: {what} does not exist"


sys.exit("\n".join(faults()) or None)
