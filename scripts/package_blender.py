#!/usr/bin/python3
"""Builds the Blender extension, and prints its path.

usage: scripts/package_blender.py [FOLDER]

The .zip goes into FOLDER, or else into build. It carries what its exports need: three.js, and Luxel's code for engines.
"""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE = ROOT / "tools/blender/luxel"
PACKAGES = {"three": ROOT / "node_modules/three", "luxel": ROOT / "engines"}
IMPORT = re.compile(r"""^\s*(?:import|export|\})[^"'\n]*?\bfrom ["']([^"']+)["']|new URL\(["'](\.[^"']+)["']""", re.M)
MAPPED = re.compile(r'"([\w/]+)": "\./modules/(\w+)/([^"]*)"')


def page_modules() -> set[Path]:
    """Every file that the page imports, directly or not."""
    page = SOURCE / "page/index.html"
    import_map = {name: PACKAGES[package] / path for name, package, path in MAPPED.findall(page.read_text())}
    found, pending = {page}, [page]
    while pending:
        file = pending.pop()
        for name in map("".join, IMPORT.findall(file.read_text())):
            prefix = next((key for key in import_map if key.endswith("/") and name.startswith(key)), name)
            base = file.parent / name if name.startswith(".") else import_map[prefix] / name.removeprefix(prefix)
            if (module := Path(os.path.normpath(base))) not in found:
                found.add(module)
                pending.append(module)
    return found - {page}


def files_in(folder: Path, prefix: str) -> dict[str, Path]:
    files = [file for file in folder.rglob("*") if file.is_file() and "__pycache__" not in file.parts]
    return {prefix + file.relative_to(folder).as_posix(): file for file in files}


def main() -> None:
    if len(sys.argv) > 2:
        raise SystemExit(__doc__)
    subprocess.run([ROOT / "scripts/install-node-packages"], check=True, stdout=sys.stderr)
    files = files_in(SOURCE, "") | files_in(ROOT / "engines/godot/addons/luxel", "godot/")
    files["LICENSE"] = files["page/modules/luxel/LICENSE"] = ROOT / "LICENSE"
    for module in {*page_modules(), PACKAGES["three"] / "LICENSE"}:
        package, folder = next(item for item in PACKAGES.items() if module.is_relative_to(item[1]))
        files[f"page/modules/{package}/{module.relative_to(folder).as_posix()}"] = module

    (version,) = re.findall(r'#define LX_VERSION "(.*?)"', (ROOT / "include/luxel/core.h").read_text())
    manifest = re.sub(r"(?m)^version = .*", f'version = "{version}"', files.pop("blender_manifest.toml").read_text())
    path = Path(sys.argv[1] if sys.argv[1:] else ROOT / "build") / f"luxel_blender-{version}.zip"
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        for name, file in sorted(files.items()):
            archive.write(file, name)
    print(path)


if __name__ == "__main__":
    main()
