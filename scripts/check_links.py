#!/usr/bin/python3
"""Checks the manual's links, anchors and images, and the pages that comments and messages name. It fetches nothing."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
LARGEST_PICTURE = 100 * 1024


@dataclass
class Page:
    anchors: set[str] = field(default_factory=set)
    links: list[str] = field(default_factory=list)


def git(*arguments: str) -> list[str]:
    return subprocess.run(["git", *arguments], cwd=ROOT, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def read_page(path: Path) -> Page:
    """Headings get the anchors that GitHub gives them."""
    page, seen = Page(), Counter[str]()
    tokens = MarkdownIt().enable("table").parse(path.read_text())
    for before, token in zip(tokens, tokens[1:], strict=False):
        parts = token.children or []
        page.links += [str(part.attrs[key]) for part in parts for key in ("href", "src") if key in part.attrs]
        if before.type == "heading_open":
            anchor = re.sub(r"[^\w\- ]", "", "".join(part.content for part in parts).lower()).replace(" ", "-")
            page.anchors.add(f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor)
            seen[anchor] += 1
    return page


def references(pages: dict[Path, Page]) -> Iterator[tuple[Path, str, Path]]:
    """Each file that refers to another, the link, and the folder from which that starts."""
    for path, page in pages.items():
        yield from ((path, link, path.parent) for link in page.links if not urlsplit(link).scheme)
    for line in git("grep", "--untracked", "-IoE", r"\bdocs/[a-z-]+\.md(#[a-z0-9-]+)?", "--", ":!*.md"):
        name, link = line.split(":", 1)
        yield ROOT / name, link, ROOT


def faults() -> Iterator[str]:
    names = git("ls-files", "--cached", "--others", "--exclude-standard", "*.md")
    pages = {ROOT / name: read_page(ROOT / name) for name in names if (ROOT / name).is_file()}
    reached = set()
    for path, link, folder in references(pages):
        name, _, anchor = unquote(link).partition("#")
        target = (folder / name).resolve() if name else path
        if not target.exists():
            yield f"{path.relative_to(ROOT)}: {link}: there is no such file"
        elif anchor and anchor not in pages.get(target, Page()).anchors:
            yield f"{path.relative_to(ROOT)}: {link}: there is no such heading"
        if path in pages and target != path:
            reached.add(target)
    for path in sorted((ROOT / "docs").rglob("*.*")):
        if path not in reached:
            yield f"{path.relative_to(ROOT)}: no page links to it"
        if path.suffix != ".md" and path.stat().st_size > LARGEST_PICTURE:
            yield f"{path.relative_to(ROOT)}: it is larger than {LARGEST_PICTURE // 1024} KiB"


def main() -> int:
    found = list(faults())
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
