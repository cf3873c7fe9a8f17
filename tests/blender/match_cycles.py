"""Bakes the floor of each of scenes.py with Cycles and with Luxel, and compares them.

usage: blender --background --python match_cycles.py -- LUXEL [CASE...]

Luxel's floor is the one that comes back to the viewport, so that is tested too.
"""

import contextlib
import dataclasses
import io
import json
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

import bpy
import numpy as np

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[2] / "tools/blender")]

import scenes  # noqa: E402
from luxel import preview, viewport  # noqa: E402
from luxel.convert import export_scene  # noqa: E402

MOST_ERROR = 0.05
SIDE, PATCHES = 32, 4  # The floor's pixels and patches along each side.
BAKE_FLAGS = "--device cpu --texels-per-meter 12 --samples 256 --probes off --strict --quiet"


def bake_patches(floor, samples, **what):
    image = bpy.data.images.new("Floor", SIDE, SIDE, float_buffer=True)
    tree = floor.material_slots[0].material.node_tree
    tree.nodes.active = target = scenes.assign(tree.nodes.new("ShaderNodeTexImage"), image=image)
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
    scene.cycles.blur_glossy = scene.cycles.sample_clamp_indirect = 0  # Each trades light for less noise.
    floor.select_set(True)
    bpy.context.view_layer.objects.active = floor
    bpy.ops.object.bake(margin=2, **what)
    tree.nodes.remove(target)
    pixels = np.array(image.pixels).reshape(PATCHES, SIDE // PATCHES, PATCHES, SIDE // PATCHES, 4)
    return pixels[..., :3].mean(axis=(1, 3))


def luxel_patches(luxel, folder):
    exported = export_scene(folder / "scene.glb")
    (folder / "scene.json").write_text(json.dumps(dataclasses.asdict(exported)))
    for command in (
        ["bake", "scene.glb", "-o", "baked.glb", *exported.flags, *BAKE_FLAGS.split()],
        ["export", "baked.glb", "-o", "pages", "--form", "pages", "--page-format", "exr", "--quiet"],
    ):
        subprocess.run([luxel, *command], cwd=folder, check=True)
    preview.build(folder)
    for thing in list(bpy.context.scene.objects):
        bpy.data.objects.remove(thing)
    mesh = next(tree["baked"].data for tree in bpy.data.node_groups if tree.get(viewport.OWNER) == "Floor")
    from_above = mesh.uv_layers.new(name="From above")
    for loop in mesh.loops:
        from_above.data[loop.index].uv = [(part + 2) / 4 for part in mesh.vertices[loop.vertex_index].co.xy]
    radiance = bake_patches(scenes.add("Baked", mesh), 4, type="EMIT", uv_layer=from_above.name)
    return radiance / scenes.FLOOR_ALBEDO, exported.losses


def check(luxel, name):
    build, expected_losses = scenes.CASES[name]
    bpy.ops.wm.read_homefile(use_empty=True)
    floor = scenes.floor()
    build()
    expected = bake_patches(floor, 256, type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"})
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        baked, losses = luxel_patches(luxel, Path(folder))
    mean = expected.mean(axis=(0, 1))
    assert mean.min() > 0.005, f"{name}: Cycles leaves the floor dark"
    whole = np.abs(baked.mean(axis=(0, 1)) / mean - 1).max()
    worst = (np.abs(baked - expected) / np.maximum(expected, mean)).max()  # A dark patch is held to the mean's share.
    named = len(losses) == len(expected_losses) and all(part in "\n".join(losses) for part in expected_losses)
    passed = max(whole, worst) < MOST_ERROR and named
    print(
        f"{'passed' if passed else 'FAILED'} {whole:6.1%} over the floor, {worst:6.1%} in a patch: {name}", flush=True
    )
    if not passed:
        print(f"Losses: {losses}\nCycles:\n{expected.mean(axis=2).round(3)}\nLuxel:\n{baked.mean(axis=2).round(3)}")
    return passed


def main():
    luxel, *names = sys.argv[sys.argv.index("--") + 1 :]
    failed = []
    for name in names or scenes.CASES:
        try:
            passed = check(Path(luxel).resolve(), name)
        except Exception:
            passed = False
            print(f"FAILED: {name}\n{traceback.format_exc()}", flush=True)
        failed += [] if passed else [name]
    assert not failed, f"These differ from Cycles: {failed}"


main()
