"""Turning a bake into a library for the viewport: for each of the user's objects, its baked mesh under its lightmaps.

A bake cuts triangles where walls meet them, so its UVs do not fit the user's own mesh.
"""

import json
import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .convert import nodes
from .glb import GLTF_FROM_BLENDER, Glb, Json
from .viewport import LIBRARY, OWNER

MOST_TRIANGLES = 4_000_000  # Of one object with all its instances, which become real here.
SIDES = {"front": "Lightmap", "back": "Lightmap back"}
WRAPS = {33071: "EXTEND", 33648: "MIRROR"}


def textures_of(material: Json) -> dict[str, Json | None]:
    """By the name of the UV map that each gets."""
    base = material.get("pbrMetallicRoughness", {}).get("baseColorTexture")
    return {"UVMap": base, "Emission": material.get("emissiveTexture")}


def extension_of(owner: Json, name: str) -> Json:
    found: Json = owner.get("extensions", {}).get(name, {})
    return found


class Preview:
    def __init__(self, folder: Path) -> None:
        self.glb = Glb.read(folder / "baked.glb")
        manifest = json.loads((folder / "pages/manifest.json").read_text())
        self.entries = {node["node"]: node["primitives"] for node in manifest.get("nodes", [])}
        self.pages = [(self.load_page(folder / "pages" / at["uri"]), at["scale"]) for at in manifest.get("pages", [])]
        self.images: dict[int, Any] = {}
        self.materials: dict[Any, Any] = {}

    @staticmethod
    def load_page(path: Path) -> Any:
        image = bpy.data.images.load(str(path))
        image.name, image.alpha_mode = f"Lightmap {path.stem}", "NONE"
        image.pack()
        return image

    def sample(self, tree: Any, image: Any, uv_map: str, **properties: Any) -> Any:
        uv = nodes.add_node(tree, "UVMap", uv_map=uv_map).outputs[0]
        return nodes.add_node(tree, "TexImage", uv, image=image, **properties).outputs

    def texture(self, tree: Any, material: Json, uv_map: str) -> Any:
        """Its colour and alpha."""
        info = textures_of(material)[uv_map]
        texture = self.glb.json["textures"][info["index"]] if info else {}
        source = texture.get("source", extension_of(texture, "EXT_texture_webp").get("source"))
        if source is None:
            return 1.0, 1.0
        if source not in self.images:
            item = self.glb.json["images"][source]
            data = bytes(self.glb.view(item["bufferView"]))
            image = self.images[source] = bpy.data.images.new(item.get("name", "Texture"), 1, 1)
            image.pack(data=data, data_len=len(data))
            image.source, image.alpha_mode = "FILE", "CHANNEL_PACKED"
        sampler = self.glb.json["samplers"][texture["sampler"]] if "sampler" in texture else {}
        return self.sample(tree, self.images[source], uv_map, extension=WRAPS.get(sampler.get("wrapS", 0), "REPEAT"))

    def light(self, tree: Any, side: str, page: int | None) -> Any:
        if page is None:
            return 0.0
        image, scale = self.pages[page]
        return nodes.multiply(self.sample(tree, image, SIDES[side], extension="EXTEND")[0], scale)

    def shader(self, tree: Any, source: Json, pages: Any) -> Any:
        """`pages` has the page of each side. It is None where there is no lightmap, for the viewport to light."""
        factor = source.get("pbrMetallicRoughness", {}).get("baseColorFactor", [1, 1, 1, 1])
        color, alpha = self.texture(tree, source, "UVMap")
        tint = nodes.add_node(tree, "VertexColor", layer_name="Color").outputs[0]
        color = nodes.multiply(nodes.multiply(color, np.array(factor[:3])), tint)
        strength = extension_of(source, "KHR_materials_emissive_strength").get("emissiveStrength", 1)
        emission = np.array(source.get("emissiveFactor", [0, 0, 0])) * strength
        radiance = nodes.multiply(self.texture(tree, source, "Emission")[0], emission)
        if pages:
            front, back = (self.light(tree, side, page) for side, page in zip(SIDES, pages, strict=True))
            is_back = nodes.add_node(tree, "NewGeometry").outputs["Backfacing"] if source.get("doubleSided") else 0.0
            radiance = nodes.add(radiance, nodes.multiply(color, nodes.lerp(front, back, is_back)))
        shader = nodes.add_node(tree, "Emission", radiance, 1.0).outputs[0]
        if not pages:
            shader = nodes.add_node(tree, "AddShader", shader, nodes.add_node(tree, "BsdfDiffuse", color).outputs[0])
            shader = shader.outputs[0]

        transmission = extension_of(source, "KHR_materials_transmission").get("transmissionFactor", 0)
        if transmission:
            glass = nodes.add_node(tree, "BsdfTransparent", color).outputs[0]
            shader = nodes.add_node(tree, "MixShader", transmission, shader, glass).outputs[0]
        if source.get("alphaMode", "OPAQUE") != "OPAQUE":
            alpha = nodes.multiply(alpha, factor[3])
            if source["alphaMode"] == "MASK":
                cutoff = source.get("alphaCutoff", 0.5)
                alpha = nodes.add_node(tree, "Math", alpha, cutoff, operation="GREATER_THAN").outputs[0]
            hole = nodes.add_node(tree, "BsdfTransparent").outputs[0]
            shader = nodes.add_node(tree, "MixShader", alpha, hole, shader).outputs[0]
        return shader

    def material(self, index: int, entry: Json | None) -> Any:
        pages = entry and tuple(entry.get(side, {}).get("page") for side in SIDES)
        if (index, pages) not in self.materials:
            source = self.glb.json["materials"][index]
            material = self.materials[index, pages] = bpy.data.materials.new(source.get("name", "Material"))
            tree = nodes.new_tree(material)
            tree.nodes.clear()
            nodes.add_node(tree, "OutputMaterial", self.shader(tree, source, pages))
            material.diffuse_color = source.get("pbrMetallicRoughness", {}).get("baseColorFactor", [1, 1, 1, 1])
            material.use_backface_culling = not source.get("doubleSided")
        return self.materials[index, pages]

    def vertices(self, primitive: Json, entry: Json | None, matrix: Any) -> dict[str, Any]:
        """Its attributes, by their names in Blender. `matrix` takes it to its object's space."""
        attributes = {name: self.glb.accessor(index) for name, index in primitive["attributes"].items()}
        count = len(attributes["POSITION"])
        normals = attributes["NORMAL"] @ np.linalg.pinv(matrix[:3, :3])
        found = {
            "position": attributes["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3],
            "normal": normals / np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30),
            "Color": np.column_stack([attributes.get("COLOR_0", np.ones((count, 3)))[:, :3], np.ones(count)]),
        }

        def add_uvs(name: str, place: Json) -> None:
            uv = attributes.get(f"TEXCOORD_{place.get('texCoord', 0)}", np.zeros((count, 2))) * place.get("scale", 1)
            cosine, sine = math.cos(place.get("rotation", 0)), math.sin(place.get("rotation", 0))
            found[name] = (uv @ [[cosine, -sine], [sine, cosine]] + place.get("offset", 0)) * (1, -1) + (0, 1)

        for name, info in textures_of(self.glb.json["materials"][primitive["material"]]).items():
            add_uvs(name, {**info, **extension_of(info, "KHR_texture_transform")} if info else {})
        for side, name in SIDES.items():
            add_uvs(name, {"texCoord": entry.get("texCoord", 1), **entry.get(side, {})} if entry else {})
        return found

    def parts(self, placed: list[tuple[int, Any]]) -> list[tuple[Json, Json | None, Any]]:
        parts = []
        for index, matrix in placed:
            primitives = self.glb.json["meshes"][self.glb.json["nodes"][index]["mesh"]]["primitives"]
            for primitive, entry in zip(primitives, self.entries.get(index, [None] * len(primitives)), strict=True):
                material = self.glb.json["materials"][primitive["material"]]
                if not extension_of(material, "LUXEL_lightmap").get("hiddenFromCamera"):
                    parts.append((primitive, entry, np.array(matrix) @ GLTF_FROM_BLENDER.T))
        return parts

    def mesh(self, name: str, parts: list[tuple[Json, Json | None, Any]]) -> Any:
        mesh = bpy.data.meshes.new(name)
        slots: dict[Any, int] = {}
        columns: dict[str, list[Any]] = defaultdict(list)
        first = 0
        for primitive, entry, matrix in parts:
            triangles = self.glb.accessor(primitive["indices"]).reshape(-1, 3).astype(np.int32) + first
            slot = slots.setdefault(self.material(primitive["material"], entry), len(slots))
            columns["corner"].append(triangles[:, ::-1] if np.linalg.det(matrix) < 0 else triangles)
            columns["slot"].append(np.full(len(triangles), slot, np.int32))
            for key, values in self.vertices(primitive, entry, matrix).items():
                columns[key].append(values.astype(np.float32))
            first += len(columns["position"][-1])
        joined = {key: np.concatenate(values) for key, values in columns.items()}
        corners = joined["corner"].ravel()
        mesh.vertices.add(first)
        mesh.loops.add(len(corners))
        mesh.polygons.add(len(corners) // 3)
        mesh.vertices.foreach_set("co", joined["position"].ravel())
        mesh.loops.foreach_set("vertex_index", corners)
        mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 3, np.int32))
        mesh.polygons.foreach_set("material_index", joined["slot"])
        for uv_map in (*textures_of({}), *SIDES.values()):
            mesh.uv_layers.new(name=uv_map).uv.foreach_set("vector", joined[uv_map][corners].ravel())
        mesh.color_attributes.new("Color", "FLOAT_COLOR", "POINT").data.foreach_set("color", joined["Color"].ravel())
        for material in slots:
            mesh.materials.append(material)
        mesh.update(calc_edges=True)
        mesh.normals_split_custom_set_from_vertices(joined["normal"])
        return mesh


def modifier_for(owner: str, mesh: Any) -> Any:
    """Geometry nodes that put the mesh in the place of what they are given."""
    tree = bpy.data.node_groups.new(mesh.name, "GeometryNodeTree")
    tree[OWNER] = owner
    tree.interface.new_socket("Geometry", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    baked = tree.nodes.new("GeometryNodeObjectInfo")
    baked.inputs["Object"].default_value = tree["baked"] = bpy.data.objects.new(mesh.name, mesh)
    tree.links.new(baked.outputs["Geometry"], tree.nodes.new("NodeGroupOutput").inputs[0])
    return tree


def build(folder: Path) -> None:
    preview = Preview(folder)
    by_owner: dict[str, list[tuple[int, Any]]] = defaultdict(list)
    for index, owner, matrix in json.loads((folder / "scene.json").read_text())["owners"]:
        by_owner[owner].append((index, matrix))
    trees = set()
    for owner, placed in by_owner.items():
        if not any(any(preview.entries.get(index, ())) for index, _ in placed):
            continue
        parts = preview.parts(placed)
        if sum(preview.glb.json["accessors"][part[0]["indices"]]["count"] for part in parts) > 3 * MOST_TRIANGLES:
            print(f'luxel: warning: "{owner}" is baked, but has too many triangles to be shown so in the viewport')
        else:
            trees.add(modifier_for(owner, preview.mesh(f"{owner} (baked)", parts)))
    bpy.data.libraries.write(str(folder / LIBRARY), trees, fake_user=True)
