"""Adding to the exporter's file what it does not write: instances, lamps and ray visibility."""

import copy
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..glb import GLTF_FROM_BLENDER, Glb, Json
from . import lamps
from .losses import Losses
from .materials import Visibility
from .snapshot import Placement, Snapshot
from .stage import TAG, Stage, lineage, setting

LUXEL = "LUXEL_lightmap"
NOT_INHERITED = ("luxel_light_shape", "luxel_reflection_probe")
VISIBILITY_KEYS = ("hiddenFromCamera", "hiddenFromDiffuse", "hiddenFromShadow")


def properties_of(owner: Any) -> Json:
    """Its custom properties that are numbers, texts or lists of numbers."""
    found = {key: value.to_list() if hasattr(value, "to_list") else value for key, value in owner.items()}
    return {key: value for key, value in found.items() if key != TAG and is_plain(value)}


def is_plain(value: Any) -> bool:
    return all(map(is_plain, value)) if isinstance(value, list) else isinstance(value, int | float | str)


def settings_of(*owners: Any) -> Json:
    """Their custom properties that are Luxel's settings. Those of the last win."""
    return {key: value for owner in owners for key, value in properties_of(owner).items() if key.startswith("luxel_")}


def pose_of(matrix: Any) -> Json:
    position, turn, scale = Matrix(matrix).decompose()
    return {"translation": list(position), "rotation": [turn.x, turn.y, turn.z, turn.w], "scale": list(scale)}


def shears(matrix: Any) -> bool:
    products = matrix[:3, :3].T @ matrix[:3, :3]
    lengths = np.sqrt(np.diag(products))
    return bool((np.abs(products - np.diag(lengths**2)) > 1e-4 * np.outer(lengths, lengths)).any())


def frame_of(thing: Any) -> Any:
    """From its node's space to its own. glTF's cameras and lights have Blender's axes."""
    return np.eye(4) if thing.type in ("CAMERA", "LIGHT") else GLTF_FROM_BLENDER.T


def within(parent: Any, world: Any) -> Any:
    return frame_of(parent).T @ np.array(parent.matrix_world.inverted_safe()) @ world


class Document:
    def __init__(self, glb: Glb, stage: Stage, losses: Losses) -> None:
        self.glb, self.stage, self.losses = glb, stage, losses
        self.nodes: list[Json] = glb.json.setdefault("nodes", [])
        self.scene: Json = glb.json["scenes"][glb.json.get("scene", 0)]
        self.node_of = {
            stage.objects[tag]: at for at, node in enumerate(self.nodes) if (tag := untag(node)) is not None
        }
        self.mesh_of = {thing: self.nodes[at].pop("mesh", None) for thing, at in self.node_of.items()}
        self.converted = [stage.materials[untag(material) or 0] for material in glb.json.get("materials", [])]
        channels = [channel for animation in glb.json.get("animations", []) for channel in animation["channels"]]
        self.animated = {channel["target"].get("node") for channel in channels}
        for owner in (glb.json, *self.nodes):
            remove_lights(owner)
        self.variants: dict[Any, int] = {}
        self.lights: dict[Any, tuple[lamps.Lamp | None, int]] = {}
        self.placed: list[tuple[int, Placement]] = []  # The node of each mesh.

    def set_matrix(self, index: int, matrix: Any) -> int:
        """A node cannot shear, but two can. Returns the upper one."""
        if not shears(matrix):
            self.nodes[index].update(pose_of(matrix))
            return index
        u, scale, v = np.linalg.svd(matrix[:3, :3])
        outer, inner = matrix.copy(), np.eye(4)
        outer[:3, :3], inner[:3, :3] = u * scale, v
        self.nodes[index].update(pose_of(inner))
        return self.glb.add("nodes", {**pose_of(outer), "children": [index]})

    def add_instance(self, placement: Placement) -> int:
        """It is a child of its instancer, so it takes along what its source inherits."""
        owner, source = placement.owner, placement.source
        inherited = settings_of(*reversed(lineage(source.parent)))
        extras = {key: value for key, value in inherited.items() if key not in NOT_INHERITED} | properties_of(source)
        index = self.glb.add(
            "nodes", {"name": source.name, **({"extras": extras} if extras and source != owner else {})}
        )
        frame = np.eye(4) if isinstance(placement.data, bpy.types.Light) else GLTF_FROM_BLENDER.T
        upper = self.set_matrix(index, within(owner, placement.matrix @ frame))
        self.nodes[self.node_of[owner]].setdefault("children", []).append(upper)
        return index

    def node_for(self, placement: Placement) -> int:
        return self.add_instance(placement) if placement.is_instance else self.node_of[placement.owner]

    def restore_shear(self) -> None:
        for thing, index in self.node_of.items():
            if index in self.animated or thing.parent not in self.node_of:
                continue
            local = within(thing.parent, np.array(thing.matrix_world) @ frame_of(thing))
            siblings = self.nodes[self.node_of[thing.parent]].get("children", [])
            if shears(local) and index in siblings:
                siblings[siblings.index(index)] = self.set_matrix(index, local)

    def finish_materials(self) -> None:
        for material, converted in zip(self.glb.json.get("materials", []), self.converted, strict=True):
            material["name"] = converted.name
            self.hide(material, converted.visibility)
            if converted.translucency > 0:
                pbr = material.get("pbrMetallicRoughness", {})
                far_side = self.glb.extension(material, "KHR_materials_diffuse_transmission")
                far_side["diffuseTransmissionFactor"] = min(converted.translucency, 1)
                far_side["diffuseTransmissionColorFactor"] = pbr.get("baseColorFactor", [1, 1, 1])[:3]
                if "baseColorTexture" in pbr:
                    far_side["diffuseTransmissionColorTexture"] = pbr["baseColorTexture"]

    def hide(self, material: Json, visibility: Visibility) -> None:
        for key, visible in zip(VISIBILITY_KEYS, visibility, strict=True):
            if not visible:
                self.glb.extension(material, LUXEL)[key] = True
        extras = material.get("extras", {})
        if not visibility.camera and str(extras.get("luxel_role")).lower() != "ignore":  # It needs no lightmap.
            material["extras"] = {**extras, "luxel_role": "occluder" if any(visibility) else "ignore"}

    def mesh_seen_by(self, mesh: int, visibility: Visibility) -> int:
        """Luxel has ray visibility on materials, so an object's own takes copies of them."""
        if all(visibility):
            return mesh
        if (mesh, visibility) not in self.variants:
            variant = copy.deepcopy(self.glb.json["meshes"][mesh])
            for primitive in variant["primitives"]:
                material = copy.deepcopy(self.glb.json["materials"][primitive["material"]])
                self.hide(material, visibility)
                primitive["material"] = self.glb.add("materials", material)
            self.variants[mesh, visibility] = self.glb.add("meshes", variant)
        return self.variants[mesh, visibility]

    def add_mesh(self, placement: Placement) -> None:
        mesh = self.mesh_of[self.stage.carriers[id(placement)]]
        if mesh is None:
            return
        self.glb.json["meshes"][mesh]["name"] = self.stage.mesh_names[placement.data]
        index = self.node_for(placement)
        self.nodes[index]["mesh"] = self.mesh_seen_by(mesh, placement.visibility)
        if not placement.visibility.shadow and not placement.visibility.diffuse:
            self.glb.extension(self.nodes[index], LUXEL)["castShadows"] = False
        self.placed.append((index, placement))

    def light_for(self, placement: Placement) -> tuple[lamps.Lamp | None, int]:
        light = placement.data
        scale = np.linalg.norm(placement.matrix[:3, :3], axis=0) if light.type in ("AREA", "SPOT") else np.ones(3)
        mode = settings_of(light, placement.source).get(
            "luxel_light_mode", setting(placement.owner, "luxel_light_mode")
        )
        is_baked = str(mode).lower() in ("", "baked")
        key = (light, *(f"{length:.5g}" for length in scale), is_baked)
        if key not in self.lights:
            lamp, index = lamps.convert(light, scale, is_baked), 0
            if lamp:
                lights = self.glb.extension(self.glb.json, "KHR_lights_punctual").setdefault("lights", [])
                index = len(lights)
                lights.append(lamp.light)
                if lamp.ies:
                    lamp.settings["luxel_ies"] = self.add_profile(lamp.ies)
            self.lights[key] = lamp, index
        return self.lights[key]

    def add_profile(self, ies: bytes) -> int:
        if ies not in self.variants:
            profiles = self.glb.extension(self.glb.json, "EXT_lights_ies").setdefault("lights", [])
            self.variants[ies] = len(profiles)
            profiles.append({"bufferView": self.glb.add_view(ies), "mimeType": "application/x-ies-lm-63"})
        return self.variants[ies]

    def add_lamp(self, placement: Placement) -> None:
        owner, source = placement.owner, placement.source
        lamp, light = self.light_for(placement) if placement.visibility.diffuse else (None, 0)
        if not lamp:
            return
        self.losses.add(owner.name, *lamp.losses)
        given = settings_of(placement.data, source)
        if (
            isinstance(given.get("luxel_ies"), str)
            and (file := Path(bpy.path.abspath("//")) / given["luxel_ies"]).is_file()
        ):
            given["luxel_ies"] = self.add_profile(file.read_bytes())
        own = {key: value for key, value in lamp.settings.items() if "luxel_ies" not in given or "ies" not in key}
        node = self.nodes[self.node_for(placement)]
        node.setdefault("extras", {}).update({**own, **given})
        self.glb.extension(node, "KHR_lights_punctual")["light"] = light
        if not casts_shadows(placement.data):
            self.glb.extension(node, LUXEL)["lightShadows"] = False
        self.link(node, placement)

    def link(self, node: Json, placement: Placement) -> None:
        linking = getattr(placement.source, "light_linking", None)
        if linking and linking.blocker_collection:
            self.losses.add(placement.owner.name, "its shadow linking is left out")
        if not linking or not linking.receiver_collection:
            return
        collection = linking.receiver_collection
        members = [[thing] for thing in collection.objects] + [child.all_objects for child in collection.children]
        listed: dict[str, set[Any]] = {"INCLUDE": set(), "EXCLUDE": set()}
        for things, entry in zip(
            members, [*collection.collection_objects, *collection.collection_children], strict=True
        ):
            listed[entry.light_linking.link_state].update(things)
        things = listed["INCLUDE"] - listed["EXCLUDE"] if listed["INCLUDE"] else listed["EXCLUDE"]
        indices = [index for index, mesh in self.placed if mesh.owner in things or mesh.source in things]
        if indices or listed["INCLUDE"]:
            self.glb.extension(node, LUXEL)["lightIncludeOnly" if listed["INCLUDE"] else "lightExclude"] = indices

    def put_camera_first(self) -> None:
        """Luxel and the web pages start from the first camera."""
        camera = bpy.context.scene.camera
        node = self.nodes[self.node_of[camera]] if camera else {}
        if "camera" not in node:
            return
        cameras, chosen = self.glb.json["cameras"], node["camera"]
        cameras[0], cameras[chosen] = cameras[chosen], cameras[0]
        for other in self.nodes:
            if other.get("camera") in (0, chosen):
                other["camera"] = chosen - other["camera"]
        path = {self.node_of[above] for above in lineage(camera)}
        for indices in [self.scene["nodes"], *(self.nodes[index].get("children", []) for index in path)]:
            indices.sort(key=lambda index: index not in path)

    def moving_owners(self) -> set[Any]:
        """The objects with a mesh or a lamp that Luxel takes for movable, though they have no setting that says so."""
        moving = {index for index, node in enumerate(self.nodes) if "skin" in node} | self.animated - {None}
        meshes = self.glb.json.get("meshes", [])
        pending = list(moving)
        while pending:
            children = set(self.nodes[pending.pop()].get("children", [])) - moving
            moving |= children
            pending += children
        moving |= {index for index, _ in self.placed if "targets" in meshes[self.nodes[index]["mesh"]]["primitives"][0]}
        return {thing for thing, at in self.node_of.items() if at in moving and not setting(thing, "luxel_mobility")}

    def finish(self, rendered: Snapshot) -> None:
        meshes, lights = rendered.meshes, rendered.lamps
        self.finish_materials()
        self.restore_shear()
        for placement in meshes:
            self.add_mesh(placement)
        for placement in lights:
            self.add_lamp(placement)
        for placement in rendered.empties:
            self.add_instance(placement)
        for thing in self.moving_owners() & {placement.owner for placement in (*meshes, *lights)}:
            self.losses.add(thing.name, "it can move, so the bake leaves it out; set its mobility to static to bake it")
        self.put_camera_first()
        prototypes = {self.node_of[thing] for thing in self.stage.prototypes}
        if prototypes:
            self.scene["nodes"] = [index for index in self.scene["nodes"] if index not in prototypes]
        self.scene.get("extras", {}).pop("luxel", None)
        self.glb.json["asset"]["generator"] = "Luxel"
        if not self.nodes:
            del self.glb.json["nodes"]


def remove_lights(owner: Json) -> None:
    owner.get("extensions", {}).pop("KHR_lights_punctual", None)
    for key in ("extensionsUsed", "extensionsRequired"):
        if "KHR_lights_punctual" in owner.get(key, ()):
            owner[key].remove("KHR_lights_punctual")
    for key in ("extensions", "extensionsUsed", "extensionsRequired"):
        if not owner.get(key, True):
            del owner[key]


def untag(item: Json) -> int | None:
    tag: int | None = item.get("extras", {}).pop(TAG, None)
    if item.get("extras") == {}:
        del item["extras"]
    return tag


def casts_shadows(light: Any) -> bool:
    return bool(light.use_shadow if bpy.app.version >= (4, 2) else light.cycles.cast_shadow)
