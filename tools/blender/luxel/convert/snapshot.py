"""What a render would hold: each mesh and lamp, with the modifiers and instances that only a render evaluates."""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from .losses import Losses
from .materials import Visibility

UNCARRIED = {"CURVES": "its hair curves", "POINTCLOUD": "its points", "VOLUME": "its volume"}


@dataclass
class Placement:
    """One appearance of a mesh, a lamp or an empty."""

    owner: Any  # The scene's object that it is, or that instances it.
    source: Any  # The object that it is a copy of.
    is_instance: bool
    matrix: Any
    visibility: Visibility
    data: Any  # A lamp, or a mesh as it was evaluated.


@dataclass
class Snapshot:
    objects: set[Any] = field(default_factory=set)  # The scene's own, of every type.
    meshes: list[Placement] = field(default_factory=list)
    lamps: list[Placement] = field(default_factory=list)
    empties: list[Placement] = field(default_factory=list)  # Those that are instances. They may mark places for a game.
    mesh_names: dict[Any, str] = field(default_factory=dict)


def visibility_of(thing: Any) -> Visibility:
    camera = thing.visible_camera and not thing.is_holdout
    return Visibility(camera, thing.visible_diffuse, thing.visible_shadow)


def freeze(thing: Any) -> Any:
    """A lasting copy of an evaluated object's mesh, with the materials of its slots."""
    mesh = bpy.data.meshes.new_from_object(thing)
    source = thing.original.data
    if isinstance(source, bpy.types.Mesh) and source.name == thing.data.name:
        mesh.id_properties_ensure().update(source.id_properties_ensure())
        mesh.use_auto_texspace = False  # Generated coordinates are of the mesh before its modifiers.
        mesh.texspace_location, mesh.texspace_size = source.texspace_location, source.texspace_size
    for index, slot in enumerate(thing.material_slots):
        if index >= len(mesh.materials):
            mesh.materials.append(None)
        mesh.materials[index] = slot.material and slot.material.original
    return mesh


def read(depsgraph: Any, snapshot: Snapshot, losses: Losses) -> None:
    frozen: dict[Any, Any] = {}
    for instance in depsgraph.object_instances:
        thing = instance.object
        source = thing.original
        owner = instance.parent.original if instance.is_instance else source
        snapshot.objects.add(owner)
        hair = [system.settings for system in thing.particle_systems if system.settings.type == "HAIR"]
        if instance.show_particles and any(settings.render_type == "PATH" for settings in hair):
            losses.add(owner.name, "its hair is left out")
        if not instance.show_self:
            continue
        if thing.type in UNCARRIED and source.type not in ("CURVE", "FONT"):
            if thing.type == "VOLUME" or len(thing.data.points):
                losses.add(owner.name, f"the bake leaves out {UNCARRIED[thing.type]}")
            continue
        if thing.type == "LIGHT":
            data, found = thing.data.original, snapshot.lamps
        elif thing.type == "EMPTY" and instance.is_instance and source != owner:
            data, found = None, snapshot.empties
        elif thing.type == "MESH" and len(thing.data.polygons):
            key = (thing.data.as_pointer(), *(slot.material for slot in thing.material_slots))
            if key not in frozen:
                frozen[key] = freeze(thing)
                snapshot.mesh_names[frozen[key]] = thing.data.name
            data, found = frozen[key], snapshot.meshes
        else:
            continue
        visibility = visibility_of(source).both(visibility_of(owner))
        if owner.indirect_only_get(view_layer=depsgraph.view_layer):
            visibility = visibility._replace(camera=False)
        found.append(
            Placement(owner, source, instance.is_instance, np.array(instance.matrix_world, float), visibility, data)
        )


def take(losses: Losses) -> Snapshot:
    """Only a render engine is shown the scene as it is rendered. So this is one, which draws nothing."""
    snapshot, failures = Snapshot(), []

    class Reader(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname = bl_label = "LUXEL_SNAPSHOT"

        def render(self, depsgraph: Any) -> None:
            try:
                read(depsgraph, snapshot, losses)
            except Exception as failure:  # Blender would only print it.
                failures.append(failure)

    scene, layer = bpy.context.scene, bpy.context.view_layer
    for other in scene.view_layers:
        other.use = other == layer
    settings, camera = scene.render, scene.camera
    size = settings.resolution_x, settings.resolution_y
    settings.resolution_x = settings.resolution_y = 4
    settings.resolution_percentage = 100
    settings.use_compositing = settings.use_sequencer = settings.use_freestyle = False
    settings.use_border = settings.use_multiview = False
    stand_in = bpy.data.objects.new("Luxel", bpy.data.cameras.new("Luxel"))
    scene.camera = camera or stand_in
    bpy.utils.register_class(Reader)
    settings.engine = Reader.bl_idname
    bpy.ops.render.render()
    settings.engine = "CYCLES"
    bpy.utils.unregister_class(Reader)
    settings.resolution_x, settings.resolution_y = size
    snapshot.objects.discard(stand_in)
    bpy.data.objects.remove(stand_in)
    if failures:
        raise failures[0]
    return snapshot
