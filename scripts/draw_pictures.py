#!/usr/bin/python3
"""Draws the pictures of docs/tutorial.md and docs/troubleshooting.md, from the tutorial's room.

usage: scripts/draw_pictures.py LUXEL FOLDER

FOLDER is one in which tests/tutorial/run has followed the tutorial.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
BLENDER = str(ROOT / "tests/blender/blender")
GAP_PIXELS = 4
BAKE_FLAGS = "--sky 1.2,1.6,2 --texels-per-meter 16 --samples 32 --probes off"
RENDER_FLAGS = "--size 400x225 --samples 8 --exposure 3 --tone-map neutral"  # One exposure, so that pairs compare.
SLIDE_THE_CRATE = """
crate = bpy.data.objects["Crate"]
crate.keyframe_insert("location", frame=1)
crate.location.x += 0.9
crate.location.y -= 0.7
crate.keyframe_insert("location", frame=24)
bpy.context.scene.frame_set(1)
"""


def picture(name: str, *paths: str) -> None:
    """Joins images of one size side by side."""
    images = [Image.open(path) for path in paths]
    step = images[0].width + GAP_PIXELS
    joined = Image.new("RGB", (step * len(images) - GAP_PIXELS, images[0].height), "white")
    for index, image in enumerate(images):
        joined.paste(image, (step * index, 0))
    joined.save(ROOT / f"docs/pictures/{name}.jpg", quality=85, subsampling=0, optimize=True)


def blender(code: str, *arguments: str) -> None:
    command = [BLENDER, "--background", os.path.abspath("room.blend"), "--python-exit-code", "1", "--python-expr"]
    subprocess.run([*command, f"import bpy\n{code}", *arguments], check=True, stdout=subprocess.DEVNULL)


def export_after(code: str, output: str) -> None:
    blender(code, "--python", str(ROOT / "tools/blender/export.py"), "--", output)


def draw(luxel: Path) -> None:
    def render(name: str, baked: str, flags: str) -> str:
        subprocess.run([luxel, *f"render {baked}.baked.glb -o {name}.png {RENDER_FLAGS} {flags}".split()], check=True)
        return f"{name}.png"

    def shot(name: str, scene: str, bake_flags: str = "", render_flags: str = "") -> str:
        subprocess.run([luxel, *f"bake {scene} -o {name}.baked.glb {BAKE_FLAGS} {bake_flags}".split()], check=True)
        return render(name, name, render_flags)

    def slid_crate(name: str, settings: dict[str, dict[str, str]]) -> str:
        Path(f"{name}.json").write_text(json.dumps(settings))
        return shot(name, "sliding.glb", f"--settings {name}.json --probes on", "--clip-time 1 --frame-quality medium")

    right = shot("right", "room.glb")
    blender("bpy.ops.export_scene.gltf(filepath=bpy.path.abspath('//plain'), export_lights=True, export_cameras=True)")
    picture("wrong-window", shot("opaque", "plain.glb", "--light-scale 0.001464"), right)

    export_after('bpy.data.objects["Ceiling"].location.z += 0.1', "gap.glb")
    picture("wrong-gap", shot("gap", "gap.glb"), right)

    picture("wrong-bounces", shot("short", "room.glb", "--bounces 1"), right)
    picture("wrong-samples", shot("few", "room.glb", "--samples 2"), shot("many", "room.glb", "--samples 128"))

    densities = {"coarse": 4, "fine": 32}
    picture("wrong-density", *(shot(name, "room.glb", f"--texels-per-meter {n}") for name, n in densities.items()))
    picture("wrong-texels", *(render(f"{name}-texels", name, "--show texels --exposure 1") for name in densities))

    export_after(SLIDE_THE_CRATE, "sliding.glb")
    static = slid_crate("static", {"Crate": {"luxel_mobility": "static"}})
    picture("wrong-static", static, slid_crate("movable", {"light:*": {"luxel_light_mode": "mixed"}}))

    picture("tutorial-panel", "panel.png")
    Image.open("viewport.png").resize((1024, 640), Image.LANCZOS).save("viewport-small.png")
    picture("tutorial-viewport", "viewport-small.png")
    picture("tutorial-before", "before.png")
    picture("tutorial-baked", "baked.png")
    picture("tutorial-checks", "lightmap.png", "reference.png")
    picture("tutorial-web", "web.png")


def main() -> None:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    luxel = Path(sys.argv[1]).resolve()
    os.chdir(Path(sys.argv[2]) / "room")
    draw(luxel)


if __name__ == "__main__":
    main()
