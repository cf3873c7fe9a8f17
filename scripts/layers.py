#!/usr/bin/env python3
"""Checks that each source file includes only what its layer may know. docs/architecture.md has the layers, in order."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ["*.c", "*.h", "*.cpp", "*.glsl", "*.inc", "*.c.in", "*.comp.in"]
USERS = ("tools", "examples")  # Of the public API alone.
STANDALONE = "engines"  # For other programs to copy.
INSIDERS = ("tests", "bench")

# A library's names, and the one folder of src that may use them or include a header that does.
KEEPERS = {
    "Embree": (re.compile(r"<embree\d/|\brtc[A-Z]\w+\(|\bRTC[A-Z_]\w+"), "src/accel"),
    "Vulkan": (re.compile(r"<vulkan/|\bVk[A-Z]\w+|\bVK_[A-Z]\w+"), "src/device/vulkan"),
}
INTEROP = Path("include/luxel/vulkan.h")  # It declares Vulkan's handles, for programs that ask for them.


def read_layers() -> list[str]:
    return re.findall(r"^\| `(include/luxel|src/[\w/]+)` \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)


def read_sources() -> dict[Path, str]:
    """Each file's text, less its comments."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *SOURCES]
    names = subprocess.run(listing, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.split("\0")
    return {Path(name): re.sub(r"//.*", "", (ROOT / name).read_text()) for name in names if (ROOT / name).is_file()}


def includes(path: Path, text: str) -> Iterator[Path]:
    """The project's files that one includes. A name is sought beside it, above it, and then in src and include."""
    for name in re.findall(r'^\s*#\s*include\s*["<]([^">]+)[">]', text, re.MULTILINE):
        candidates = (ROOT / folder / name for folder in [*path.parents, Path("src"), Path("include")])
        found = next((candidate.resolve() for candidate in candidates if candidate.is_file()), None)
        if found and found.is_relative_to(ROOT):
            yield found.relative_to(ROOT)


def layer_of(path: Path) -> str:
    """Every folder of src is a layer, however deep."""
    return path.parent.as_posix() if path.parts[0] == "src" else "/".join(path.parts[: 1 + (path.parts[0] == "include")])


def layer_faults(sources: dict[Path, str], layers: list[str]) -> Iterator[str]:
    for path, text in sources.items():
        layer = layer_of(path)
        if layer in layers:
            allowed = layers[: layers.index(layer) + 1] + [inner for inner in layers if inner.startswith(f"{layer}/")]
        elif layer in USERS:
            allowed = [layers[0], layer]
        elif layer == STANDALONE:
            allowed = []
        else:
            if layer not in INSIDERS:
                yield f"{path}: {layer} is not among the layers of docs/architecture.md"
            continue
        for header in includes(path, text):
            if layer_of(header) not in allowed:
                yield f"{path}: {layer} may not include {header}"


def keeper_faults(sources: dict[Path, str]) -> Iterator[str]:
    for library, (names, keeper) in KEEPERS.items():
        knowing = {path for path, text in sources.items() if names.search(text)} - {INTEROP}
        while more := {path for path, text in sources.items() if knowing & set(includes(path, text))} - knowing:
            knowing |= more
        for path in sorted(knowing):
            if not path.is_relative_to(keeper) and layer_of(path) not in INSIDERS:
                yield f"{path}: only {keeper} may know {library}"


def main() -> int:
    sources = read_sources()
    faults = [*layer_faults(sources, read_layers()), *keeper_faults(sources)]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
