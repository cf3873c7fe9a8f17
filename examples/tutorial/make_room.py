"""Builds the tutorial's room, and saves it as room.blend in the current folder.

usage: blender --background --python make_room.py

The room is made as people make rooms: of boxes that overlap, with no lightmap UVs and no settings for Luxel.
"""

import math
from pathlib import Path
from typing import Any

import bpy

Vector = tuple[float, float, float]


def paint(name: str, color: Vector, roughness: float = 0.9) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = (*color, 1)
    inputs["Roughness"].default_value = roughness
    return material


def glass() -> Any:
    material = paint("Glass", (1, 1, 1))
    nodes = material.node_tree.nodes
    shader = nodes.new("ShaderNodeBsdfGlass")
    shader.inputs["Roughness"].default_value = 0
    material.node_tree.links.new(shader.outputs[0], nodes["Material Output"].inputs["Surface"])
    return material


def name_newest(name: str, material: Any = None) -> Any:
    added = bpy.context.object
    added.name = added.data.name = name
    if material:
        added.data.materials.append(material)
    return added


def box(name: str, low: Vector, high: Vector, material: Any) -> None:
    spans = list(zip(low, high, strict=True))
    bpy.ops.mesh.primitive_cube_add(
        size=1, location=[(start + end) / 2 for start, end in spans], scale=[end - start for start, end in spans]
    )
    name_newest(name, material)


def build_walls() -> None:
    white, red = paint("Plaster", (0.8, 0.78, 0.74)), paint("Red", (0.6, 0.12, 0.07))
    box("Floor", (-2.6, -2.6, -0.1), (2.6, 2.1, 0), paint("Boards", (0.55, 0.4, 0.25)))
    box("Ceiling", (-2.6, -2.6, 2.6), (2.6, 2.1, 2.7), white)
    box("Far wall", (-2.6, 2, 0), (2.6, 2.1, 2.6), white)
    box("Near wall", (-2.6, -2.6, 0), (2.6, -2.5, 2.6), white)
    box("Right wall", (2.5, -2.5, 0), (2.6, 2, 2.6), red)
    box("Left wall, near", (-2.6, -2.5, 0), (-2.5, -0.6, 2.6), white)
    box("Left wall, far", (-2.6, 1.4, 0), (-2.5, 2, 2.6), white)
    box("Left wall, below", (-2.6, -0.6, 0), (-2.5, 1.4, 0.8), white)
    box("Left wall, above", (-2.6, -0.6, 2.3), (-2.5, 1.4, 2.6), white)
    box("Mullion", (-2.58, 0.37, 0.8), (-2.52, 0.43, 2.3), white)
    box("Transom", (-2.57, -0.6, 1.72), (-2.53, 1.4, 1.78), white)
    box("Pane", (-2.555, -0.6, 0.8), (-2.545, 1.4, 2.3), glass())


def build_furniture() -> None:
    wood = paint("Wood", (0.3, 0.15, 0.06), 0.6)
    box("Table", (0.2, 0.7, 0.7), (1.9, 1.6, 0.76), wood)
    for x in (0.26, 1.77):
        for y in (0.76, 1.47):
            box("Table leg", (x, y, 0), (x + 0.07, y + 0.07, 0.72), wood)
    box("Shelf", (0.3, 1.75, 1.5), (1.8, 2.05, 1.54), wood)
    box("Books", (0.5, 1.8, 1.54), (0.9, 1.98, 1.8), paint("Green", (0.1, 0.35, 0.2)))
    box("Crate", (-1.3, 0.6, 0), (-0.7, 1.2, 0.6), paint("Blue", (0.1, 0.3, 0.6)))
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.17, location=(0.7, 1.1, 0.93))
    bpy.ops.object.shade_smooth()
    name_newest("Ball", paint("Yellow", (0.85, 0.6, 0.08), 0.5))


def build_lights() -> None:
    bpy.ops.object.light_add(type="SUN", rotation=(math.radians(57), 0, math.radians(-78)))
    sun = name_newest("Sun").data
    sun.energy, sun.color = 6, (1, 0.93, 0.82)
    bpy.ops.object.light_add(type="POINT", location=(1.5, 1.1, 2.1))
    lamp = name_newest("Lamp").data
    lamp.energy, lamp.color, lamp.shadow_soft_size = 12, (1, 0.75, 0.45), 0.08
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.6, 0.8, 1, 1)
    world.node_tree.nodes["Background"].inputs["Strength"].default_value = 2


def main() -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build_walls()
    build_furniture()
    build_lights()
    bpy.ops.object.camera_add(location=(0.5, -2.35, 1.5), rotation=(math.radians(82), 0, math.radians(7)))
    bpy.context.scene.camera = name_newest("Camera")
    bpy.context.scene.camera.data.lens = 20
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("room.blend").absolute()))


main()
