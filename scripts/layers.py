#!/usr/bin/env python3
"""Checks that each source file includes only what its layer may know. CONTRIBUTING.md has the layers, in order."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCES = ["*.c", "*.h", "*.cpp", "*.glsl", "*.inc", "*.c.in", "*.comp.in"]
# Users of the public API, and of these layers besides.
USERS: dict[str, list[str]] = {"tools": ["src/os", "src/base"], "examples": []}
STANDALONE = "engines"  # For other programs to copy.
INSIDERS = ("tests", "bench")

# A library's names, and the one folder of src that may use them or include a header that does.
KEEPERS = {
    "Embree": (re.compile(r"<embree\d/|\brtc[A-Z]\w+\(|\bRTC[A-Z_]\w+"), "src/accel"),
    "Vulkan": (re.compile(r"<vulkan/|\bVk[A-Z]\w+|\bVK_[A-Z]\w+"), "src/device/vulkan"),
}
INTEROP = Path("include/luxel/vulkan.h")  # It declares Vulkan's handles, for programs that ask for them.

SYSTEM = "src/os"  # The one folder of the library and the command that may call the operating system.
ISO_C_HEADERS = re.compile(
    r"(assert|ctype|errno|float|inttypes|limits|math|setjmp|std(align|arg|atomic|bool|def|int|io|lib)|string)\.h"
)
# The C++ library, and the other libraries that Luxel uses. Those of window systems give only the types of windows.
LIBRARY_HEADERS = re.compile(
    r"\w+|(luxel|embree\d|vulkan|assimp|avif|draco|webp|GLFW|X11|xcb)/.+"
    r"|(Imf\w+|astcenc|ft2build|immintrin|jansson|jerror|jpeglib|meshoptimizer|png|stb_image|vk_mem_alloc|volk|zstd\w*)\.h"
)
# What ISO C's headers declare here and not on Windows, and ISO C's calls that take no UTF-8 path there.
UNPORTABLE = re.compile(
    r"\bPATH_MAX\b|\bM_PI\w*f\b|\b(strn?casecmp|strcasestr|strsep|strndup|strchrnul|strerror_r|strto\w+_l|stpcpy"
    r"|mem(pcpy|mem|rchr)|v?asprintf|open_memstream|fmemopen|getline|qsort_r|realpath|mko?stemp|secure_getenv"
    r"|fopen|rename|remove)(?=\()"
)


def read_layers() -> list[str]:
    return re.findall(r"^\| `(include/luxel|src/[\w/]+)` \|", (ROOT / "CONTRIBUTING.md").read_text(), re.MULTILINE)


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
    return (
        path.parent.as_posix() if path.parts[0] == "src" else "/".join(path.parts[: 1 + (path.parts[0] == "include")])
    )


def layer_faults(sources: dict[Path, str], layers: list[str]) -> Iterator[str]:
    for path, text in sources.items():
        layer = layer_of(path)
        if layer in layers:
            allowed = layers[: layers.index(layer) + 1] + [inner for inner in layers if inner.startswith(f"{layer}/")]
        elif layer in USERS:
            allowed = [layers[0], layer, *USERS[layer]]
        elif layer == STANDALONE:
            allowed = [layer]
        else:
            if layer not in INSIDERS:
                yield f"{path}: {layer} is not among the layers of CONTRIBUTING.md"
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


def system_faults(sources: dict[Path, str]) -> Iterator[str]:
    for path, text in sources.items():
        if path.parts[0] not in ("include", "src", "tools") or path.is_relative_to(SYSTEM):
            continue
        for header in re.findall(r"^\s*#\s*include\s*<([^>]+)>", text, re.MULTILINE):
            if not ISO_C_HEADERS.fullmatch(header) and not LIBRARY_HEADERS.fullmatch(header):
                yield f"{path}: only {SYSTEM} may include <{header}>, unless it is added to LIBRARY_HEADERS"
        for name in sorted({match[0] for match in UNPORTABLE.finditer(text)}):
            yield f"{path}: only {SYSTEM} may use {name}"


def main() -> int:
    sources = read_sources()
    faults = [*layer_faults(sources, read_layers()), *keeper_faults(sources), *system_faults(sources)]
    print(*faults, sep="\n", end="\n" if faults else "", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
