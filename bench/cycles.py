"""Has Cycles bake the pages of a baked file again, with the same layout and the same light, for compare.py.

usage: blender --background --python cycles.py -- BAKED.glb FOLDER

FOLDER gets the files that bench_error takes for a peer's, and cycles.json, which has the texels and the times.
"""

import copy
import json
import math
import struct
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np

SAMPLES, HALF_SAMPLES, BOUNCES = 256, 1024, 3
SUBSET_TEXELS = 6000
SKY, TOWARD_SUN, SUN_LUX = (0.6, 0.8, 1), (0.2, 1, 0.25), 10  # As in scene.h, for a scene with no light of its own.
NO_MATERIAL = {"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.8, 0.8, 1]}}

Json = dict[str, Any]
Image = Any  # Rows of RGBA, the top one first.


class Baked:
    """A baked file in which each primitive of each node has a material of its own, and names are numbers."""

    def __init__(self, path: Path, copy_path: Path) -> None:
        data = path.read_bytes()
        end = 20 + struct.unpack_from("<I", data, 12)[0]
        self.gltf: Json = json.loads(data[20:end])
        views = [self.gltf["bufferViews"][p["bufferView"]] for p in self.gltf["extensions"]["LUXEL_lightmap"]["pages"]]
        self.sizes = [struct.unpack_from("<II", data, end + 8 + view.get("byteOffset", 0) + 20) for view in views]
        self.tops = [sum(height for _, height in self.sizes[:page]) for page in range(len(views) + 1)]
        self.width, self.height = max(width for width, _ in self.sizes), self.tops[-1]  # Of all, one below another.
        self.entries: list[Json] = []
        self.separate_materials()
        self.lights: list[Json] = self.gltf["extensions"].get("KHR_lights_punctual", {}).get("lights", [])
        for number, light in enumerate(self.lights):
            light["name"] = str(number)

        text = json.dumps(self.gltf).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(data) - end, len(text), b"JSON")
        copy_path.write_bytes(head + text + data[end:])
        self.path = copy_path

    def separate_materials(self) -> None:
        meshes: list[Json] = []
        materials: list[Json] = []
        for node in (node for node in self.gltf["nodes"] if "mesh" in node):
            meshes.append(copy.deepcopy(self.gltf["meshes"][node["mesh"]]))
            node["mesh"] = len(meshes) - 1
            entries = node.get("extensions", {}).get("LUXEL_lightmap", {}).get("primitives", [])
            for i, primitive in enumerate(meshes[-1]["primitives"]):
                source = self.gltf["materials"][primitive["material"]] if "material" in primitive else NO_MATERIAL
                primitive["material"] = len(materials)
                materials.append({**source, "name": str(len(materials))})
                self.entries.append(entries and entries[i] or {})
        self.gltf.update(meshes=meshes, materials=materials)

    def place(self, number: int, side: str) -> Json | None:
        entry = self.entries[number]
        return entry.get(side) or entry.get("dark" + side.title())


def make_diffuse(material: Any, source: Json, flipped: bool) -> None:
    """Gives a material the model of a bake: Lambertian, with glass and blending that pass light straight on."""
    tree = material.node_tree
    given: Any = next((node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"), None)
    if not given:
        return

    def node(kind: str, *inputs: Any) -> Any:
        made = tree.nodes.new("ShaderNode" + kind)
        for value, socket in zip(inputs, made.inputs, strict=False):
            if isinstance(value, str):
                value = (
                    given.inputs[value].links[0].from_socket
                    if given.inputs[value].links
                    else given.inputs[value].default_value
                )
            if isinstance(value, bpy.types.NodeSocket):
                tree.links.new(value, socket)
            else:
                socket.default_value = value
        return made.outputs[0]

    shader = node("BsdfDiffuse", "Base Color")
    if clear := source.get("extensions", {}).get("KHR_materials_transmission", {}).get("transmissionFactor"):
        shader = node("MixShader", clear, shader, node("BsdfTransparent", "Base Color"))
    if any(source.get("emissiveFactor", [])):
        emission = node("Emission", "Emission", "Emission Strength")
        if not source.get("doubleSided"):
            behind = tree.nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"]
            dark = node("Emission", (0, 0, 0, 1), 0)
            emission = node("MixShader", behind, *((dark, emission) if flipped else (emission, dark)))
        shader = node("AddShader", shader, emission)
    if source.get("alphaMode", "OPAQUE") != "OPAQUE":
        shader = node("MixShader", "Alpha", node("BsdfTransparent"), shader)
    tree.links.new(shader, tree.get_output_node("CYCLES").inputs["Surface"])


def read(collection: Any, attribute: str, width: int, kind: Any = np.float32) -> Any:
    values = np.empty(len(collection) * width, kind)
    collection.foreach_get(attribute, values)
    return values.reshape(-1, width)


def flatten(thing: Any, flipped: bool) -> None:
    """Moves an object's transform into its mesh, and perhaps turns its faces over."""
    mesh, matrix = thing.data, thing.matrix_world.copy()
    mesh.calc_normals_split()
    normals = np.zeros((len(mesh.vertices), 3))
    normals[read(mesh.loops, "vertex_index", 1, np.int32)[:, 0]] = read(mesh.loops, "normal", 3)
    normals = normals @ np.array(matrix.to_3x3().inverted_safe()) * (-1 if flipped else 1)
    mesh.transform(matrix)
    thing.parent = None
    thing.matrix_world.identity()
    if flipped != matrix.is_negative:
        mesh.flip_normals()
    mesh.use_auto_smooth = True
    normals /= np.maximum(np.linalg.norm(normals, axis=1), 1e-30)[:, None]
    corners = normals[read(mesh.loops, "vertex_index", 1, np.int32).reshape(-1, 3)]
    # Flat faces may share vertices. Zero gives each its own normal.
    mesh.normals_split_custom_set((corners * read(mesh.polygons, "use_smooth", 1, bool)[..., None]).reshape(-1, 3))


def set_light(baked: Baked) -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    shines = bpy.data.lights or any(any(m.get("emissiveFactor", [])) for m in baked.gltf["materials"])
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0, 0, 1) if shines else (*SKY, 1)
    for light in bpy.data.lights:
        source = baked.lights[int(light.name.split(".")[0])]
        if light.type == "SUN":
            light.energy, light.angle = source.get("intensity", 1), 0
        else:
            light.energy, light.shadow_soft_size = 4 * math.pi * source.get("intensity", 1), 0
    if not shines:
        x, y, z = TOWARD_SUN
        bpy.ops.object.light_add(type="SUN", rotation=(math.atan2(math.hypot(x, z), y), 0, math.atan2(x, z)))
        bpy.context.object.data.energy, bpy.context.object.data.angle = SUN_LUX, 0


def load(baked: Baked, side: str) -> Any:
    """The scene as one object, since Cycles sets the scene up anew for each object that it bakes."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(baked.path))
    set_light(baked)
    for material in bpy.data.materials:
        make_diffuse(material, baked.gltf["materials"][int(material.name)], side == "back")
    bpy.ops.object.select_all(action="DESELECT")
    for thing in (thing for thing in bpy.data.objects if thing.type == "MESH"):
        flatten(thing, side == "back")
        thing.select_set(True)
        bpy.context.view_layer.objects.active = thing
    bpy.ops.object.join()

    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.cycles.max_bounces = scene.cycles.diffuse_bounces = BOUNCES
    scene.cycles.transparent_max_bounces = 64
    scene.cycles.sample_clamp_indirect = scene.cycles.light_sampling_threshold = 0
    scene.cycles.use_adaptive_sampling = scene.cycles.use_denoising = False
    return bpy.context.object.data


def page_uvs(baked: Baked, mesh: Any, side: str) -> Any:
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


def bake(baked: Baked, mesh: Any, uvs: Any, samples: int, seed: int, times: list[tuple[float, float]]) -> Image:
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


def main(path: Path, folder: Path) -> None:
    vars(np).setdefault("bool", bool)  # Blender 3.4's importer is older than Debian 12's numpy.
    baked = Baked(path, folder / "separated.glb")
    images: dict[str, Image] = dict.fromkeys(("raw", "half_0", "half_1"), 0)
    times: list[tuple[float, float]] = []
    for side in ("front", "back"):
        if not any(baked.place(number, side) for number in range(len(baked.entries))):
            continue
        mesh = load(baked, side)
        uvs = page_uvs(baked, mesh, side)
        images["raw"] += bake(baked, mesh, uvs, SAMPLES, 0, times)
        share = SUBSET_TEXELS / (0.6 * sum(width * height for width, height in baked.sizes))
        uvs[np.random.default_rng(0).random(len(uvs)) > share] = -1
        for half in (0, 1):
            images[f"half_{half}"] += bake(baked, mesh, uvs, HALF_SAMPLES, 1 + half, [])
    paths = int((images["raw"][..., 3] > 0).sum()) * SAMPLES
    images["raw"] = with_margins(images["raw"])

    for name, image in images.items():
        pages = (
            image[top : top + height, :width] for top, (width, height) in zip(baked.tops, baked.sizes, strict=False)
        )
        (folder / name).write_bytes(b"".join(page.astype("<f4").tobytes() for page in pages))
    (folder / "cycles.json").write_text(
        json.dumps(
            {"version": bpy.app.version_string, "paths": paths, "seconds": [*map(sum, zip(*times, strict=True))]}
        )
    )


main(*map(Path, sys.argv[sys.argv.index("--") + 1 :]))
