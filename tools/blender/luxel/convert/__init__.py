"""Exports the open scene as Cycles would render it. This rebuilds the scene, so it runs in a Blender of its own."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ..glb import Glb
from . import sky, snapshot, stage
from .document import Document
from .losses import Losses

MOST_BOUNCES = 64


@dataclass
class Exported:
    flags: list[str]  # For luxel bake.
    losses: list[str]
    owners: list[
        tuple[int, str, Any]
    ]  # For each node with a mesh: its index, its object's name, and where it is in it.


def bounce_flags(scene: Any, losses: Losses) -> list[str]:
    bounces = min(scene.cycles.diffuse_bounces, scene.cycles.max_bounces)
    if bounces == 0:
        losses.add(scene.name, "light bounces once, though Cycles is set to no bounces")
    return ["--bounces", str(max(bounces, 1))] if bounces <= MOST_BOUNCES else []


def export_scene(path: Path) -> Exported:
    scene, losses = bpy.context.scene, Losses()
    if bpy.context.object and bpy.context.object.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    colors = getattr(bpy.data, "colorspace", None)
    if colors and colors.working_space != "Linear Rec.709":
        losses.add(scene.name, f"its colours are taken as Linear Rec.709, and not as {colors.working_space}")
    if bpy.app.autoexec_fail:
        losses.add(scene.name, "its Python drivers and scripts did not run, since Auto Run Python Scripts is off")
    world = getattr(bpy.context.view_layer, "world_override", None) or scene.world
    flags = ["--sky", sky.export(world, path.with_suffix(".sky.hdr"), losses), *bounce_flags(scene, losses)]

    instancers, names = stage.realize_animated_collections()
    losses.known_as = {copy.name: instancer.name for copy, instancer in instancers.items()}
    rendered = snapshot.take(losses)
    staged = stage.Builder(rendered, losses).build()
    bpy.ops.export_scene.gltf(
        filepath=str(path.absolute()),
        export_lights=True,
        export_cameras=True,
        export_extras=True,
        export_apply=True,
        export_current_frame=True,
        use_active_scene=True,
        **({"export_vertex_color": "ACTIVE", "export_all_vertex_colors": False} if bpy.app.version >= (4, 2) else {}),
    )
    glb = Glb.read(path)
    document = Document(glb, staged, losses)
    document.finish(rendered)
    for copy in names.keys() & document.node_of.keys():
        document.nodes[document.node_of[copy]]["name"] = names[copy]
    glb.write(path)

    owners = []
    for index, placement in document.placed:
        owner = instancers.get(placement.owner, placement.owner)
        local = np.array(owner.matrix_world.inverted_safe()) @ placement.matrix
        owners.append((index, owner.name_full, local.tolist()))
    return Exported(flags, list(losses.lines()), owners)
