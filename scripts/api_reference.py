#!/usr/bin/python3
"""Writes docs/api-reference.md from the public headers, which libclang parses.

usage: scripts/api_reference.py [--check]

With --check it writes nothing, and fails unless the page is current and has every public function.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from clang import cindex

ROOT = Path(__file__).resolve().parents[1]
INCLUDE = ROOT / "include"
PAGE = ROOT / "docs/api-reference.md"
INTRODUCTION = """# API reference

This page lists every public function, type and macro, header by header. Read [the C API](api.md) first: it has a first
program, and the rules for errors, ownership and threads that all calls share.

The page is generated from `include/luxel` by `scripts/api_reference.py`. To change it, edit the headers.
"""


@dataclass
class Declaration:
    name: str
    first: int  # Lines of its header, counted from 0.
    last: int


def parse(headers: list[Path]) -> dict[Path, list[Declaration]]:
    """What each header declares, in order. It is read as C99."""
    source = "".join(f'#include "{header}"\n' for header in headers)
    unit = cindex.Index.create().parse(
        "all.c",
        ["-std=c99", f"-I{INCLUDE}"],
        [("all.c", source)],
        cindex.TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )
    if errors := [str(each) for each in unit.diagnostics if each.severity >= cindex.Diagnostic.Error]:
        raise SystemExit("\n".join(errors))
    kinds = cindex.CursorKind
    found: dict[Path, list[Declaration]] = {header: [] for header in headers}
    for cursor in unit.cursor.get_children():
        start, end = cursor.extent.start, cursor.extent.end
        wanted = cursor.kind in (kinds.FUNCTION_DECL, kinds.TYPEDEF_DECL, kinds.MACRO_DEFINITION)
        if wanted and cursor.spelling.lower().startswith("lx_") and Path(start.file.name) in found:
            declaration = Declaration(cursor.spelling, start.line - 1, end.line - 1)
            found[Path(start.file.name)].append(declaration)
    return {header: sorted(each, key=lambda declaration: declaration.first) for header, each in found.items()}


def escape(prose: str) -> str:
    """Marks the API's names as code, and keeps Markdown from reading the rest as markup."""
    pieces = re.split(r"(`[^`]*`|<\w+/\w+\.h>|\b(?:lx|LX)_[\w*]+(?:\(\))?)", prose)
    for index, piece in enumerate(pieces):
        pieces[index] = f"`{piece.strip('`')}`" if index % 2 else re.sub(r"([*<\[])", r"\\\1", piece)
    return re.sub(r"\bdocs/([\w-]+\.md)", r"[\1](\1)", "".join(pieces))


def markdown_of(comment: list[str]) -> str:
    """A comment's paragraphs are prose, or code where they are indented."""
    paragraphs = []
    for paragraph in "\n".join(line[3:] for line in comment).split("\n\n"):
        if paragraph.startswith("    "):
            paragraphs.append(f"```c\n{textwrap.dedent(paragraph)}\n```")
        else:
            paragraphs.append(re.sub(r"^(Units|Ownership|Threads):", r"- **\1:**", escape(paragraph), flags=re.M))
    return "\n\n".join(paragraphs)


def comment_above(lines: list[str], line: int) -> list[str]:
    """The comment that ends just before a line, or before the #if that guards it."""
    while line and lines[line - 1].startswith("#if"):
        line -= 1
    start = line
    while start and lines[start - 1].startswith("//"):
        start -= 1
    return lines[start:line]


def group(declarations: list[Declaration]) -> Iterator[list[Declaration]]:
    """Declarations with no line between them share the comment above the first."""
    run: list[Declaration] = []
    for declaration in declarations:
        if run and declaration.first > run[-1].last + 1:
            yield run
            run = []
        run.append(declaration)
    if run:
        yield run


def is_plumbing(name: str) -> bool:
    """Whether a name only serves the headers themselves, and so is in no heading."""
    helpers = ("LX_API", "LX_32_BITS", "LX_SIZED", "LX_DESC_EXPANDED", "LX_STATUS_ENUMERATOR", "LX_DECLARE_ID")
    return name in helpers or name.startswith("lx_needs_") or name.endswith("_DEFAULTS")


def introduction_of(lines: list[str]) -> list[str]:
    return comment_above(lines, next(index for index, line in enumerate(lines) if not line.startswith("//")))


def section(header: Path, declarations: list[Declaration]) -> Iterator[str]:
    lines = header.read_text().splitlines()
    yield f"## {header.name}"
    yield markdown_of(introduction_of(lines))
    for run in group(declarations):
        names = [f"`{each.name}`" for each in run if not is_plumbing(each.name)]
        if not names:
            continue
        yield f"### {', '.join(names)}"
        if comment := comment_above(lines, run[0].first):
            yield markdown_of(comment)
        last = run[-1].last
        while last + 1 < len(lines) and re.match(r"\s+//", lines[last + 1]):  # A trailing comment that runs on.
            last += 1
        code = "\n".join(lines[run[0].first : last + 1])
        yield f"```c\n{code.replace(' LX_32_BITS', '')}\n```"


def generate() -> tuple[str, list[Path]]:
    headers = sorted((INCLUDE / "luxel").glob("*.h"))
    parsed = {header: declarations for header, declarations in parse(headers).items() if declarations}
    rows = ["| Header | Subject |", "| --- | --- |"]
    for header in parsed:
        summary = " ".join(line[3:] for line in introduction_of(header.read_text().splitlines()))
        subject = escape(re.split(r"(?<=\.) ", summary)[0])
        rows.append(f"| [{header.name}](#{header.name.replace('.', '')}) | {subject} |")
    blocks = [block for header, declarations in parsed.items() for block in section(header, declarations)]
    return "\n\n".join([INTRODUCTION.rstrip(), "\n".join(rows), *blocks]) + "\n", headers


def missing_functions(page: str, headers: list[Path]) -> list[str]:
    """It searches the headers' text, and so also finds a function that an #if hid from the parser."""
    exported = {name for each in headers for name in re.findall(r"^LX_API [^(]*?(\w+)\(", each.read_text(), re.M)}
    return sorted(exported - set(re.findall(r"`(\w+)`", "".join(re.findall(r"^### .*", page, re.M)))))


def main() -> int:
    if sys.argv[1:] not in ([], ["--check"]):
        raise SystemExit(__doc__)
    page, headers = generate()
    faults = [f"the API reference lacks {name}" for name in missing_functions(page, headers)]
    if not sys.argv[1:]:
        PAGE.write_text(page)
    elif not PAGE.is_file() or PAGE.read_text() != page:
        faults.append(f"{PAGE.relative_to(ROOT)} is out of date: run scripts/api_reference.py")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
