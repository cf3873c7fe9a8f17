"""Exports a .blend for Luxel, with the light that Blender's glTF exporter drops or rescales.

usage: blender --background SCENE.blend --python export.py -- OUT.glb

It changes the scene only in memory, and ends by printing the command that bakes the result.
"""

import math
import shlex
import sys
from pathlib import Path
from typing import Any

import bpy

LUMENS_PER_WATT = 683  # The exporter multiplies lights by this, and emission by nothing.
SKY_WIDTH = 1024

# Shaders that the exporter would write as white metal, and the Principled BSDF's inputs that stand in for each.
STAND_INS: dict[str, dict[str, float]] = {
    "BSDF_DIFFUSE": {"Roughness": 1, "Specular": 0},
    "BSDF_GLOSSY": {"Metallic": 1},
    "BSDF_GLASS": {"Transmission": 1},
    "BSDF_REFRACTION": {"Transmission": 1, "Specular": 0},
    "BSDF_TRANSPARENT": {"Transmission": 1, "Specular": 0, "Roughness": 0},
}
RENAMED_IN_BLENDER_4 = {"Specular": "Specular IOR Level", "Transmission": "Transmission Weight"}


def surface_shader(owner: Any) -> Any:
    """The node that gives a material or a world its surface, or None."""
    output = owner.node_tree.get_output_node("CYCLES") if owner.use_nodes else None
    links = output.inputs["Surface"].links if output else ()
    return links[0].from_node if links else None


def convert_material(material: Any) -> None:
    shader = surface_shader(material)
    if not shader or shader.type not in STAND_INS:
        return
    tree = material.node_tree
    for unused in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        tree.nodes.remove(unused)
    principled = tree.nodes.new("ShaderNodeBsdfPrincipled")
    fixed = STAND_INS[shader.type]
    for name, value in fixed.items():
        principled.inputs[name if name in principled.inputs else RENAMED_IN_BLENDER_4[name]].default_value = value
    for source in shader.inputs:
        if source.name not in ("Color", "Roughness", "IOR", "Normal") or source.name in fixed:
            continue
        target = principled.inputs["Base Color" if source.name == "Color" else source.name]
        target.default_value = source.default_value
        for link in source.links:
            tree.links.new(link.from_socket, target)
    tree.links.new(principled.outputs[0], tree.get_output_node("CYCLES").inputs["Surface"])


def convert_lamp(lamp: Any) -> None:
    if lamp.data.users > 1:
        lamp.data = lamp.data.copy()
    light = lamp.data
    light.energy /= LUMENS_PER_WATT
    if light.type == "SUN":
        settings: dict[str, Any] = {"luxel_light_radius": math.degrees(light.angle) / 2}
    elif light.type != "AREA":
        settings = {"luxel_light_radius": light.shadow_soft_size}
    else:
        scale = lamp.matrix_world.to_scale()
        width = light.size * abs(scale.x)
        height = (light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size) * abs(scale.y)
        if light.shape in ("DISK", "ELLIPSE"):
            settings = {"luxel_light_shape": "disc", "luxel_light_size": math.sqrt(width * height)}
        else:
            settings = {"luxel_light_shape": "rectangle", "luxel_light_size": [width, height]}
        # It leaves as a point light that is as bright as it is along its axis.
        light.energy *= 4 if bpy.app.version >= (4, 0) else math.pi
        light.type = "POINT"
    for key, value in settings.items():
        if key not in lamp and key not in light:
            lamp[key] = value


def render_sky(world: Any, path: Path) -> None:
    scene = bpy.data.scenes.new("sky")
    scene.world = world
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = SKY_WIDTH, SKY_WIDTH // 2
    scene.render.image_settings.file_format = "HDR"
    scene.render.filepath = str(path.absolute())
    scene.cycles.samples = 16
    scene.cycles.use_denoising = False
    lens = bpy.data.cameras.new("sky")
    lens.type = "PANO"
    (lens if bpy.app.version >= (4, 0) else lens.cycles).panorama_type = "EQUIRECTANGULAR"
    scene.camera = bpy.data.objects.new("sky", lens)
    scene.camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)  # Luxel has +X in the middle of a sky image.
    scene.collection.objects.link(scene.camera)
    bpy.ops.render.render(write_still=True, scene=scene.name)


def export_sky(world: Any, path: Path) -> str:
    """The value for --sky: a colour, or `path` once the world has been drawn there."""
    shader = surface_shader(world) if world else None
    if not shader:
        color = list(world.color) if world and not world.use_nodes else [0, 0, 0]
    elif shader.type == "BACKGROUND" and not any(socket.links for socket in shader.inputs):
        color = [part * shader.inputs["Strength"].default_value for part in shader.inputs["Color"].default_value[:3]]
    else:
        render_sky(world, path)
        return str(path)
    return ",".join(f"{part:.4g}" for part in color)


def main() -> None:
    if not bpy.app.background or sys.argv[-2:-1] != ["--"] or not sys.argv[-1].endswith(".glb"):
        raise SystemExit(__doc__)
    output = Path(sys.argv[-1])
    for material in bpy.data.materials:
        convert_material(material)
    for lamp in [thing for thing in bpy.data.objects if thing.type == "LIGHT"]:
        convert_lamp(lamp)
    bpy.ops.export_scene.gltf(
        filepath=str(output.absolute()),
        export_lights=True,
        export_cameras=True,
        export_extras=True,
        export_apply=True,
        use_renderable=True,
        use_active_scene=True,
    )
    sky = export_sky(bpy.context.scene.world, output.with_suffix(".sky.hdr"))
    print(shlex.join(["luxel", "bake", str(output), "-o", str(output.with_suffix(".baked.glb")), "--sky", sky]))


main()
