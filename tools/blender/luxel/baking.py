"""The steps of a bake. All that changes a scene is done to a copy of the file, in another Blender."""

import json
from pathlib import Path
from typing import Any

import bpy

from . import viewport
from .job import Status, Step, Steps

BAKED = "baked.glb"


def folder_of(scene: Any) -> Path:
    """Where the scene's bake is kept: beside the file, or until it has been saved, for as long as Blender runs."""
    file = Path(bpy.data.filepath or Path(bpy.app.tempdir) / "untitled.blend")
    return file.with_suffix(".luxel") / str(bpy.path.clean_name(scene.name))


def flags_of(settings: Any) -> list[str]:
    flags = ["--quality", settings.quality.lower(), "--device", settings.device.lower()]
    if settings.texels_per_meter:
        flags += ["--texels-per-meter", f"{settings.texels_per_meter:g}"]
    if settings.light_groups:
        flags += ["--light-groups"]
    if not settings.shadowmask:
        flags += ["--shadowmask", "off"]
    if not settings.reflections:
        flags += ["--reflections", "off"]
    if settings.occlusion_distance:
        flags += ["--ambient-occlusion", f"{settings.occlusion_distance:g}"]
    return flags


def in_background(task: str, folder: Path, *file: Path) -> list[str | Path]:
    preferences = bpy.context.preferences
    trusted = preferences.filepaths.use_scripts_auto_execute and not preferences.autoexec_paths
    scripts = "--enable-autoexec" if trusted and not bpy.app.autoexec_fail else "--disable-autoexec"
    script = Path(__file__).with_name("background.py")
    options = ["--background", "--factory-startup", scripts, "--python-exit-code", "1"]
    return [bpy.app.binary_path, *options, *file, "--python", script, "--", task, folder]


def steps(luxel: str, scene: Any, status: Status) -> Steps:
    # The user may undo between steps, after which a reference to any of Blender's data is no longer valid.
    name, folder, flags = scene.name, folder_of(scene), flags_of(scene.luxel)
    copy, exported, baked = folder / "copy.blend", folder / "scene.glb", folder / BAKED
    for image in bpy.data.images:
        if image.is_dirty and image.users:
            status.warnings.append(f'"{image.name}": the bake has this image without its unsaved changes')
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(copy), copy=True, compress=False, relative_remap=True)
        yield Step("Reading the scene", in_background("export", folder, copy), 0.05)
    finally:
        copy.unlink(missing_ok=True)
    found = json.loads((folder / "scene.json").read_text())
    status.warnings += found["losses"]
    yield Step("Baking", [luxel, "bake", exported, "-o", baked, "--progress", *flags, *found["flags"]], 0.92)
    pages: list[str | Path] = ["-o", folder / "pages", "--form", "pages", "--page-format", "exr"]
    yield Step("Reading the lightmaps", [luxel, "export", baked, *pages], 0.95)
    yield Step("Preparing the viewport", in_background("preview", folder), 1)
    if name in bpy.data.scenes:
        viewport.show(bpy.data.scenes[name], folder / viewport.LIBRARY)
