"""Has Cycles bake the pages of a baked file again, with the same layout, materials and light, for peers.py.

usage: blender --background --python cycles.py -- BAKED.glb SETTINGS_AS_JSON FOLDER

FOLDER gets the files that bench_error takes for a peer's, and then cycles.json, which has the paths and the times.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))

from baked_file import SIDES, BakedFile, Json
from cycles_scene import Shader, load, shaders

Image = Any  # Rows of RGBA, the top one first.


def is_matt(shader: Shader) -> bool:
    lobes = "Specular IOR Level", "Metallic", "Transmission Weight", "Coat Weight", "Sheen Weight", "Emission Strength"
    return shader.given("Alpha") == 1 and not any(shader.given(lobe) for lobe in lobes)


def set_materials() -> None:
    """A texel is white and matt, so no sample is spent on its other lobes. Matt materials get the faster node."""
    for shader in shaders():
        if is_matt(shader):
            surface = shader.node("BsdfDiffuse", shader.given("Base Color"))
        else:
            surface = shader.with_thin_glass(shader.surface)
        is_texel = shader.node("LightPath")
        surface = shader.node("MixShader", is_texel, surface, shader.node("BsdfDiffuse", (1, 1, 1, 1)))
        shader.set_surface(shader.with_front_emission(surface) if shader.material.use_backface_culling else surface)


def set_integrator(scene: Any, settings: Json) -> None:
    """Filter Glossy stays on, as Luxel regularises paths too. Nothing is clamped, since that would lose light."""
    scene.render.engine = "CYCLES"
    cycles = scene.cycles
    for kind in ("max", "diffuse", "glossy", "transmission"):
        setattr(cycles, kind + "_bounces", settings["bounces"])
    cycles.transparent_max_bounces = 64
    cycles.sample_clamp_indirect = cycles.light_sampling_threshold = 0
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.use_light_tree = cycles.debug_use_spatial_splits = True


def read(collection: Any, attribute: str, width: int, kind: Any = np.float32) -> Any:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, width)


def flatten(thing: Any, flipped: bool) -> None:
    """Moves an object's transform into its mesh, and perhaps turns its faces over."""
    mesh, matrix = thing.data, thing.matrix_world.copy()
    normals = np.zeros((len(mesh.vertices), 3))
    normals[read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]] = read(mesh.corner_normals, "vector", 3)
    normals = normals @ np.array(matrix.to_3x3().inverted_safe()) * (-1 if flipped else 1)
    mesh.transform(matrix)
    thing.parent = None
    thing.matrix_world.identity()
    if flipped != matrix.is_negative:
        mesh.flip_normals()
    normals /= np.maximum(np.linalg.norm(normals, axis=1), 1e-30)[:, None]
    corners = normals[read(mesh.loops, "vertex_index", 1, np.int32).reshape(-1, 3)]
    # Flat faces may share vertices. Zero gives each its own normal.
    mesh.normals_split_custom_set((corners * read(mesh.polygons, "use_smooth", 1, bool)[..., None]).reshape(-1, 3))


def join_meshes(baked: BakedFile, side: str) -> Any:
    """Cycles sets the scene up anew for each object that it bakes, and bakes only the fronts of faces."""
    bpy.ops.object.select_all(action="DESELECT")
    for thing in (thing for thing in bpy.data.objects if thing.type == "MESH"):
        flatten(thing, side == "back" and bool(baked.place(int(thing.data.materials[0].name), side)))
        thing.select_set(True)
        bpy.context.view_layer.objects.active = thing
    bpy.ops.object.join()
    return bpy.context.object.data


def page_uvs(baked: BakedFile, mesh: Any, side: str) -> Any:
    """For each corner of each triangle. Those with no lightmap lie off the image."""
    uvs = np.full((len(mesh.polygons), 3, 2), -1, np.float32)
    slots = read(mesh.polygons, "material_index", 1, np.int32)[:, 0]
    sets = [read(layer.data, "uv", 2).reshape(-1, 3, 2) for layer in mesh.uv_layers]
    for slot, material in enumerate(mesh.materials):
        if place := baked.place(int(material.name), side):
            own = sets[baked.entries[int(material.name)].get("texCoord", 1)][slots == slot] * (1, -1) + (0, 1)
            texels = (own * place.get("scale", (1, 1)) + place.get("offset", (0, 0))) * baked.sizes[place["page"]]
            uvs[slots == slot] = (texels + (0, baked.tops[place["page"]])) / (baked.width, baked.height)
    return uvs


def bake(baked: BakedFile, mesh: Any, uvs: Any, samples: int, seed: int, times: list[tuple[float, float]]) -> Image:
    (mesh.uv_layers.get("page") or mesh.uv_layers.new(name="page")).data.foreach_set("uv", uvs.ravel())
    image = bpy.data.images.new("page", baked.width, baked.height, alpha=True, float_buffer=True)
    image.generated_color = (0, 0, 0, 0)
    for material in mesh.materials:
        nodes = material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = image
    bpy.context.scene.cycles.samples, bpy.context.scene.cycles.seed = samples, seed
    wall, cpu = time.monotonic(), time.process_time()
    bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, uv_layer="page", margin=0, use_clear=False)
    times.append((time.monotonic() - wall, time.process_time() - cpu))
    return np.array(image.pixels[:], np.float32).reshape(baked.height, baked.width, 4)


def with_margins(image: Image) -> Image:
    """Fills the gaps between charts, which a denoiser would otherwise blend in."""
    for _ in range(8):
        around = sum(np.roll(image, step, axis) for step in (-1, 1) for axis in (0, 1))
        image = np.where(image[..., 3:] > 0, image, around / np.maximum(around[..., 3:], 1))
    return image


def main(path: str, settings_json: str, folder: str) -> None:
    baked, settings = BakedFile(Path(path)), json.loads(settings_json)
    images: dict[str, Image] = dict.fromkeys(("raw", "half_0", "half_1"), 0)
    times: list[tuple[float, float]] = []
    for side in SIDES:
        if not any(baked.place(number, side) for number in range(len(baked.entries))):
            continue
        with tempfile.TemporaryDirectory() as temporary:
            baked.save(separated := Path(temporary) / "separated.glb")
            set_integrator(load(str(separated), settings["sky"], settings["sun"]), settings)
        set_materials()
        mesh = join_meshes(baked, side)
        uvs = page_uvs(baked, mesh, side)
        images["raw"] += bake(baked, mesh, uvs, settings["samples"], 0, times)
        share = settings["subset"] / (0.6 * sum(width * height for width, height in baked.sizes))
        uvs[np.random.default_rng(0).random(len(uvs)) > share] = -1
        for half in (0, 1):
            images[f"half_{half}"] += bake(baked, mesh, uvs, settings["half_samples"], 1 + half, [])
    paths = int((images["raw"][..., 3] > 0).sum()) * settings["samples"]
    images["raw"] = with_margins(images["raw"])

    for name, image in images.items():
        pages = (
            image[top : top + height, :width] for top, (width, height) in zip(baked.tops, baked.sizes, strict=False)
        )
        Path(folder, name).write_bytes(b"".join(page.astype("<f4").tobytes() for page in pages))
    seconds = [*map(sum, zip(*times, strict=True))]
    Path(folder, "cycles.json").write_text(json.dumps({"paths": paths, "seconds": seconds}))


main(*sys.argv[sys.argv.index("--") + 1 :])
