#!/usr/bin/python3
"""usage: tests/engines/draw_sheet.py FOLDER

Redraws docs/pictures/engines.jpg, from the pictures that `run` and `run-native` have left in FOLDER. It needs Pillow,
which `scripts/install-packages manual` installs.
"""

import sys
from pathlib import Path

from PIL import Image, ImageDraw

ROOT = Path(__file__).resolve().parents[2]
COLUMNS, GAP, CAPTION = 4, 4, 18
PICTURES = {
    "luxel_0": "luxel render",
    "three_webgl_0": "three.js, WebGLRenderer",
    "three_webgpu_0": "three.js, WebGPURenderer",
    "babylon_0": "Babylon.js",
    "godot_forward_plus_0": "Godot, Forward+",
    "godot_gl_compatibility_0": "Godot, Compatibility",
    "raylib_0": "raylib",
    "godot_forward_plus_night": "Godot, with its light groups set for night",
}


def main(folder: Path) -> None:
    pictures = [Image.open(folder / "room" / f"{name}.png") for name in PICTURES]
    width, height = pictures[0].width + GAP, pictures[0].height + CAPTION
    sheet = Image.new("RGB", (COLUMNS * width - GAP, -(-len(pictures) // COLUMNS) * height), "white")
    for index, (picture, caption) in enumerate(zip(pictures, PICTURES.values(), strict=True)):
        x, y = index % COLUMNS * width, index // COLUMNS * height
        sheet.paste(picture, (x, y))
        ImageDraw.Draw(sheet).text((x + 2, y + picture.height + 3), caption, "black")
    sheet.save(ROOT / "docs/pictures/engines.jpg", quality=85, subsampling=0, optimize=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
