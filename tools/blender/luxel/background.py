"""The steps of a bake that run in a Blender of their own.

usage: blender --background [SCENE.blend] --python background.py -- export|preview FOLDER
"""

import dataclasses
import importlib
import json
import sys
from pathlib import Path


def main() -> None:
    task, folder, package = sys.argv[-2], Path(sys.argv[-1]), Path(__file__).resolve().parent
    sys.path.insert(0, str(package.parent))
    if task == "export":
        exported = importlib.import_module(f"{package.name}.convert").export_scene(folder / "scene.glb")
        (folder / "scene.json").write_text(json.dumps(dataclasses.asdict(exported)))
    else:
        importlib.import_module(f"{package.name}.preview").build(folder)


if __name__ == "__main__":
    try:
        main()
    except Exception as failure:
        print(f"luxel: cannot {sys.argv[-2]} the scene: {failure!r}", flush=True)
        raise
