"""Finding the luxel command."""

import os
import shutil
from pathlib import Path

import bpy

HOW_TO_GET = (
    "The luxel command was not found. Install it as docs/installing.md in Luxel's source says. "
    "If it is not on the PATH, choose it in this extension's preferences."
)

# A Blender that was started from the desktop often has a shorter PATH than a terminal.
USUAL_FOLDERS = ("~/.local/bin", "/usr/local/bin", "/usr/bin", "/opt/homebrew/bin", r"%ProgramFiles%\Luxel\bin")


def find() -> str | None:
    chosen = bpy.context.preferences.addons[__package__].preferences.command
    if chosen:
        path = Path(bpy.path.abspath(chosen))
        within = os.pathsep.join([str(path), str(path / "bin")])  # It may be the folder of an unpacked archive.
        return shutil.which("luxel", path=within) if path.is_dir() else shutil.which(str(path))
    folders = [os.path.expandvars(os.path.expanduser(folder)) for folder in USUAL_FOLDERS]
    return shutil.which("luxel", path=os.pathsep.join([*os.get_exec_path(), *folders]))
