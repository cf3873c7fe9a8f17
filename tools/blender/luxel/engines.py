"""Exporting a bake for each engine, with what that engine needs beside it."""

import functools
import shutil
import threading
from dataclasses import dataclass
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from .job import Step, Steps

FILES = Path(__file__).parent


@dataclass
class Engine:
    label: str
    description: str
    flags: str
    is_folder: bool = False


ENGINES = {
    "THREE": Engine("three.js", "A web page that shows the bake, ready to publish", "--form web", is_folder=True),
    "BABYLON": Engine("Babylon.js", "A compressed file, for the npm package luxel", "--form web"),
    "GODOT": Engine("Godot", "A file, and Luxel's add-on in the project that holds it", "--form engine"),
    "RAYLIB": Engine("raylib", "A file with 16-bit indices, for Luxel's raylib code", "--form engine --short-indices"),
    "UNLIT": Engine("Any glTF Viewer", "Unlit materials, with the light in their textures", "--form unlit"),
    "LIGHTMAP": Engine("MOZ_lightmap", "A lightmap on each material, as Hubs reads it", "--form lightmap"),
    "OCCLUSION": Engine("Ambient Occlusion", "Live lights, and the baked occlusion as a texture", "--form occlusion"),
    "PAGES": Engine("Your Own Engine", "Images, probes and a manifest", "--form pages", is_folder=True),
}


def steps(luxel: str, baked: Path, engine: str, target: Path) -> Steps:
    output = target / "scene.glb" if engine == "THREE" else target
    output.parent.mkdir(parents=True, exist_ok=True)
    yield Step("Exporting", [luxel, "export", baked, "-o", output, "--progress", *ENGINES[engine].flags.split()], 1)
    if engine == "THREE":
        shutil.copytree(FILES / "page/modules", target / "modules", dirs_exist_ok=True)
        if not (target / "index.html").exists():  # The user may have made it their own.
            shutil.copy(FILES / "page/index.html", target)
    elif engine == "GODOT":
        project = next((folder for folder in target.parents if (folder / "project.godot").is_file()), target.parent)
        shutil.copytree(FILES / "godot", project / "addons/luxel", dirs_exist_ok=True)
    elif engine == "PAGES":
        shutil.copy(baked, target)  # The manifest names its nodes.


class PageHandler(SimpleHTTPRequestHandler):
    extensions_map = {".js": "text/javascript"}  # Windows' registry may say otherwise, and then no module loads.

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


servers: dict[Path, ThreadingHTTPServer] = {}


def serve(folder: Path) -> str:
    """Browsers do not load modules from files. This gives the folder an address, for this machine alone."""
    if folder not in servers:
        servers[folder] = ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(PageHandler, directory=str(folder)))
        threading.Thread(target=servers[folder].serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{servers[folder].server_port}/"


def stop_serving() -> None:
    while servers:
        _, server = servers.popitem()
        server.shutdown()
        server.server_close()
