"""Rebuilding the scene so that Blender's glTF exporter finds in it what a render would hold."""

from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from . import materials, textures
from .losses import Losses
from .materials import Converted
from .snapshot import Placement, Snapshot

PROCEDURAL_TEXELS = 8e6  # For all the textures of procedural materials, shared out by area.
TAG = "exported_index"  # A custom property by which an exported node or material is known again.


@dataclass
class Stage:
    objects: list[Any] = field(default_factory=list)  # By tag.
    materials: list[Converted] = field(default_factory=list)  # By tag.
    carriers: dict[int, Any] = field(default_factory=dict)  # For each placement's id, the object that has its mesh.
    prototypes: set[Any] = field(default_factory=set)  # The carriers that are there only for instances.
    mesh_names: dict[Any, str] = field(default_factory=dict)


def lineage(thing: Any) -> list[Any]:
    return [thing, *lineage(thing.parent)] if thing else []


def setting(thing: Any, name: str) -> str:
    """A setting that is a word, as Luxel resolves it."""
    owners = [owner for above in lineage(thing) for owner in (above, above.data) if owner]
    return next((str(owner[name]).lower() for owner in owners if name in owner), "")


def is_animated(thing: Any) -> bool:
    animation = thing.animation_data
    return bool(animation and (animation.action or animation.nla_tracks))


def bends(thing: Any) -> bool:
    """Whether glTF can hold its skin or its shape keys, for a game to pose."""
    if thing.type != "MESH" or setting(thing, "luxel_mobility") == "static":
        return False
    modifiers = [modifier for modifier in thing.modifiers if modifier.show_render]
    if any(modifier.type == "ARMATURE" and modifier.object for modifier in modifiers):
        return True
    return not modifiers and bool(thing.data.shape_keys) and len(thing.data.shape_keys.key_blocks) > 1


def realize_animated_collections() -> tuple[dict[Any, Any], dict[Any, str]]:
    """An instance is exported as it stands, so those that move become objects. Returns their instancers and names."""
    instancers: dict[Any, Any] = {}
    names = {}
    pending = list(bpy.context.view_layer.objects)
    while pending:
        instancer = pending.pop()
        collection = instancer.instance_collection if instancer.instance_type == "COLLECTION" else None
        if not collection or instancer.hide_render or not any(map(is_animated, collection.all_objects)):
            continue
        home = instancer.users_collection[0]
        copies = {thing: thing.copy() for thing in collection.all_objects}
        for thing, copy in copies.items():
            (bpy.context.scene.collection if home.library or home.override_library else home).objects.link(copy)
            instancers[copy] = instancers.get(instancer, instancer)
            names[copy] = thing.name
            copy.parent = copies.get(thing.parent, instancer)
            offset = Matrix.Translation(-collection.instance_offset)
            copy.matrix_parent_inverse = thing.matrix_parent_inverse if thing.parent in copies else offset
            for user in (*copy.modifiers, *copy.constraints):
                for name in ("object", "target", "mirror_object", "offset_object"):
                    if getattr(user, name, None) in copies:
                        setattr(user, name, copies[getattr(user, name)])
        instancer.instance_type = "NONE"
        pending += copies.values()
    return instancers, names


def keep_only(objects: set[Any]) -> None:
    scene = bpy.context.scene
    for child in list(scene.collection.children):
        scene.collection.children.unlink(child)
    for thing in list(scene.collection.objects):
        scene.collection.objects.unlink(thing)
    for thing in set(bpy.data.objects) - objects:
        if thing.parent in objects:
            thing.parent = None  # The exporter follows children, even out of the scene.
    for thing in sorted(objects, key=attrgetter("name_full")):
        scene.collection.objects.link(thing)
        thing.hide_viewport = thing.hide_render = False
        thing.instance_type = "NONE"


def give_mesh(thing: Any, mesh: Any) -> None:
    thing.data = mesh
    for slot in thing.material_slots:
        slot.link = "DATA"


def slot_areas(placement: Placement) -> Any:
    polygons = placement.data.polygons
    areas, slots = np.empty(len(polygons), np.float32), np.empty(len(polygons), np.int32)
    polygons.foreach_get("area", areas)
    polygons.foreach_get("material_index", slots)
    count = len(placement.data.materials)
    scale = abs(np.linalg.det(placement.matrix[:3, :3])) ** (2 / 3)
    return np.bincount(np.minimum(slots, count - 1), areas, count) * scale


def paint(mesh: Any, converted: list[Converted]) -> None:
    """Leaves the mesh with only the vertex colours that each face's material reads."""
    layers = mesh.color_attributes
    if not layers:
        return
    vertices, sizes, slots = (np.empty(len(items), np.int32) for items in (mesh.loops, mesh.polygons, mesh.polygons))
    mesh.loops.foreach_get("vertex_index", vertices)
    mesh.polygons.foreach_get("loop_total", sizes)
    mesh.polygons.foreach_get("material_index", slots)
    slots = np.repeat(np.minimum(slots, len(converted) - 1), sizes)
    colors = np.ones((len(vertices), 4), np.float32)
    for slot, material in enumerate(converted):
        name = material.color_attribute
        layer = None if name is None else layers.get(name) if name else layers[layers.render_color_index]
        if layer:
            values = np.empty((len(layer.data), 4), np.float32)
            layer.data.foreach_get("color", values.ravel())
            colors[slots == slot, :3] = (values[vertices] if layer.domain == "POINT" else values)[slots == slot, :3]
    while layers:
        layers.remove(layers[0])
    if colors.min() < 1:
        layers.new("Color", "FLOAT_COLOR", "CORNER").data.foreach_set("color", colors.clip(0, 1).ravel())
        layers.active_color_index = layers.render_color_index = 0


class Builder:
    def __init__(self, snapshot: Snapshot, losses: Losses) -> None:
        self.snapshot, self.losses = snapshot, losses
        self.stage = Stage(mesh_names=snapshot.mesh_names)
        self.converted: dict[Any, Converted] = {}

    def convert_materials(self, mesh: Any) -> None:
        override = bpy.context.view_layer.material_override
        if not mesh.materials:
            mesh.materials.append(None)
        for index, material in enumerate(mesh.materials):
            source = override or material
            if source not in self.converted:
                self.converted[source] = materials.convert(source)
                self.converted[source].material[TAG] = len(self.stage.materials)
                self.stage.materials.append(self.converted[source])
            mesh.materials[index] = self.converted[source].material

    def materials_of(self, mesh: Any) -> list[Converted]:
        return [self.stage.materials[material[TAG]] for material in mesh.materials]

    def copy_mesh(self, placement: Placement, mesh: Any) -> None:
        name = self.stage.mesh_names[placement.data]
        placement.data = mesh.copy()
        self.stage.mesh_names[placement.data] = name

    def keep_bending(self, placement: Placement) -> None:
        """The exporter evaluates this one itself, as the viewport does."""
        thing, slots = placement.owner, list(placement.data.materials)
        self.copy_mesh(placement, thing.data)
        for index, material in enumerate(slots[: len(placement.data.materials)]):
            placement.data.materials[index] = material
        for modifier in thing.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type in ("SUBSURF", "MULTIRES"):
                modifier.levels = modifier.render_levels

    def carrier_for(self, placement: Placement, prototypes: dict[Any, Any]) -> Any:
        if not placement.is_instance:
            give_mesh(placement.owner, placement.data)
            return placement.owner
        if placement.data not in prototypes:
            prototype = prototypes[placement.data] = bpy.data.objects.new("Luxel", placement.data)
            prototype.matrix_world, prototype.color = Matrix(placement.matrix), placement.source.color
            bpy.context.scene.collection.objects.link(prototype)
            self.stage.prototypes.add(prototype)
        return prototypes[placement.data]

    def bake_procedural(self, users: dict[Any, list[Placement]]) -> None:
        jobs = []
        for mesh, placements in users.items():
            areas = slot_areas(placements[0])
            for slot, material in enumerate(self.materials_of(mesh)):
                if not areas[slot]:
                    continue
                for name in {placement.owner.name for placement in placements}:
                    self.losses.add(name, *material.losses)
                    if material.varies_by_object and len(placements) > 1:
                        self.losses.add(name, "its instances all get the procedural colour of the first")
                if material.procedural:
                    jobs.append((self.stage.carriers[id(placements[0])], slot, material.procedural, areas[slot]))
        total = sum(area for *_, area in jobs)
        for thing, slot, inputs, area in jobs:
            textures.bake_on_object(thing, slot, inputs, PROCEDURAL_TEXELS * area / total)

    def build(self) -> Stage:
        snapshot, stage = self.snapshot, self.stage
        drawn = [placement for placement in snapshot.meshes if not placement.is_instance]
        bending = {placement.owner for placement in drawn if bends(placement.owner)}
        skeletons = {
            modifier.object for thing in bending for modifier in thing.modifiers if modifier.type == "ARMATURE"
        }
        wanted = {
            above for thing in {*snapshot.objects, *skeletons, bpy.context.scene.camera} for above in lineage(thing)
        }
        keep_only(wanted)
        for thing in wanted - bending:
            thing.modifiers.clear()
        blank = bpy.data.lights.new("Luxel", "POINT")  # The exporter then places a lamp's node, and no more.
        if blank.node_tree:
            blank.node_tree.nodes.clear()
        for thing in wanted:
            if thing.type == "LIGHT":
                thing.data = blank
        for placement in drawn:
            if placement.owner in bending:
                self.keep_bending(placement)
        for mesh in dict.fromkeys(placement.data for placement in snapshot.meshes):
            self.convert_materials(mesh)

        users: dict[Any, list[Placement]] = defaultdict(list)
        prototypes: dict[Any, Any] = {}
        for placement in snapshot.meshes:
            if not placement.is_instance and any(at.varies_by_object for at in self.materials_of(placement.data)):
                self.copy_mesh(placement, placement.data)
            stage.carriers[id(placement)] = self.carrier_for(placement, prototypes)
            users[placement.data].append(placement)
        self.bake_procedural(users)
        for mesh in users:
            paint(mesh, self.materials_of(mesh))

        stage.objects = list(bpy.context.scene.objects)
        for index, thing in enumerate(stage.objects):
            thing[TAG] = index
        return stage
