"""Exports a .blend for Luxel, as Cycles would render it.

usage: blender --background SCENE.blend --python export.py -- OUT.glb

It changes the scene only in memory. It names what it cannot carry, and prints the command that bakes the result.
"""

import shlex
import sys
from pathlib import Path

import bpy


def main() -> None:
    if not bpy.app.background or sys.argv[-2:-1] != ["--"] or not sys.argv[-1].endswith(".glb"):
        raise SystemExit(__doc__)
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    from luxel.convert import export_scene

    output = Path(sys.argv[-1])
    exported = export_scene(output)
    for loss in exported.losses:
        print(f"Warning: {loss}")
    print(shlex.join(["luxel", "bake", str(output), "-o", str(output.with_suffix(".baked.glb")), *exported.flags]))


main()
