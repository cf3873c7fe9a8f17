"""From a material as Cycles renders it to one that Blender's glTF exporter writes faithfully."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np

from . import nodes, shaders, textures
from .shaders import BASE, TRANSLUCENCY, Surface

# Nodes that tell one object or place from another.
PLACED = {"OBJECT_INFO", "NEW_GEOMETRY", "PARTICLE_INFO"}


class Visibility(NamedTuple):
    """The kinds of ray that meet a surface."""

    camera: bool = True
    diffuse: bool = True
    shadow: bool = True

    def both(self, other: "Visibility") -> "Visibility":
        return Visibility(*(a and b for a, b in zip(self, other, strict=True)))


@dataclass
class Converted:
    name: str
    material: Any
    visibility: Visibility
    translucency: float
    procedural: list[str]  # The inputs that must still be baked on each object.
    varies_by_object: bool
    color_attribute: str | None  # The one that multiplies its base colour. "" is the mesh's default.
    losses: list[str]


def flat_copy(source: Any) -> Any:
    material = source.copy() if source else bpy.data.materials.new("Default")
    material.animation_data_clear()
    if not nodes.tree_of(material):
        tree = nodes.new_tree(material)
        tree.nodes.clear()
        color = np.array(material.diffuse_color[:3])
        nodes.add_node(tree, "OutputMaterial", nodes.add_node(tree, "BsdfPrincipled", color).outputs[0])
    if not material.node_tree.get_output_node("CYCLES"):
        nodes.add_node(material.node_tree, "OutputMaterial")
    output = material.node_tree.get_output_node("CYCLES")
    for other in [node for node in material.node_tree.nodes if node.type == "OUTPUT_MATERIAL" and node != output]:
        material.node_tree.nodes.remove(other)
    output.target, output.is_active_output = "ALL", True
    nodes.flatten(material.node_tree)
    return material


def reduce_for(material: Any, ray: str) -> tuple[Any, Surface, list[str]]:
    tree = material.node_tree
    nodes.fix_ray(tree, ray)
    reducer, shader = shaders.Reducer(material), nodes.output_input(tree)
    is_volume = not shader and nodes.output_input(tree, "Volume")
    return material, Surface(alpha=0.0) if is_volume else reducer.reduce(shader), reducer.losses


def looks_alike(a: Surface, b: Surface) -> bool:
    first, second = ([surface.inputs.get(BASE, 0.0), surface.alpha, *surface.emission] for surface in (a, b))
    return all(
        x.path_from_id() == y.path_from_id() if nodes.is_socket(x) and nodes.is_socket(y) else nodes.equals(x, y)
        for x, y in zip(first, second, strict=True)
    )


def choose_surface(material: Any) -> tuple[Any, Surface, list[str], Visibility]:
    """A Light Path node gives each kind of ray its own surface. Luxel has one, which some rays may pass through."""
    if all(node.type != "LIGHT_PATH" for node in nodes.upstream(nodes.output_input(material.node_tree))):
        material, surface, losses = reduce_for(material, "camera")
        return material, surface, losses, Visibility(*[not surface.is_absent()] * 3)
    reduced = {ray: reduce_for(material.copy(), ray) for ray in Visibility._fields}
    visibility = Visibility(*(not surface.is_absent() for _, surface, _ in reduced.values()))
    tints_shadows = reduced["shadow"][1].inputs.keys() == {BASE, *shaders.CLEAR_GLASS}  # A coloured Transparent BSDF.
    ray = (
        "shadow" if tints_shadows else "diffuse" if visibility.diffuse else "camera" if visibility.camera else "shadow"
    )
    material, surface, losses = reduced[ray]
    if visibility.camera and not looks_alike(surface, reduced["camera"][1]):
        losses.append("cameras see its material as bounced light does, whatever its Light Path node says")
    return material, surface, losses, visibility


def drop_unreadable(principled: Any) -> list[str]:
    """Unlinks what is neither baked nor exported, and returns the losses."""
    losses = []
    for socket in principled.inputs:
        source = nodes.source_of(socket)
        if not source or any(socket.name in texture for texture in textures.TEXTURES):
            continue
        if "Normal" in socket.name:
            while source and source.node.type == "BUMP":
                losses.append("its bump is left out")
                source = nodes.source_of(source.node.inputs["Normal"])
            nodes.set_input(socket, source)
        if source and socket.name != "Tangent" and not is_readable(source):
            losses.append(f"the nodes of its {socket.name} are left out")
            nodes.set_input(socket, None)
    return losses


def is_readable(source: Any) -> bool:
    images, only_images = textures.images_under([source])
    if source.node.type == "NORMAL_MAP":
        color = nodes.source_of(source.node.inputs["Color"])
        return source.node.space == "TANGENT" and (not color or is_readable(color))
    return bool(images) and only_images


def losses_of_nodes(material: Any) -> list[str]:
    tree, losses = material.node_tree, []
    volume = nodes.output_input(tree, "Volume")
    is_thick = any(node.type == "GROUP" and "Thickness" in node.inputs for node in tree.nodes)  # glTF Material Output.
    if volume and not (is_thick and volume.node.type == "VOLUME_ABSORPTION"):
        losses.append("its volume shader is left out")
    if nodes.output_input(tree, "Displacement"):
        losses.append("its displacement is left out")
    for node in nodes.upstream(nodes.output_input(tree)):
        if node.type == "TEX_IMAGE" and node.image and not node.image.size[0]:
            losses.append(f'the image "{node.image.name}" is missing')
        elif node.type == "NEW_GEOMETRY" and node.outputs["Backfacing"].is_linked:
            losses.append("its back faces get the material of its front")
        elif node.type in ("AMBIENT_OCCLUSION", "CAMERA", "SCRIPT", "SHADERTORGB"):
            losses.append(f"its {node.bl_label} node is not evaluated as in a render")
    return losses


def varies_by_object(values: list[Any]) -> bool:
    return any(
        node.type in PLACED
        or (node.type == "TEX_COORD" and node.object)
        or (node.type == "ATTRIBUTE" and node.attribute_type != "GEOMETRY")
        for node in nodes.upstream(*values)
    )


def take_color_attribute(base: Any) -> str | None:
    """glTF multiplies by vertex colours whatever the material says. So they leave its nodes, for stage.paint()."""
    painted = next((node for node in nodes.upstream(nodes.source_of(base)) if node.type == "VERTEX_COLOR"), None)
    if not painted:
        return None
    last = nodes.source_of(base).node
    factors = [nodes.value_of(socket) for socket in last.inputs if socket.enabled and socket.type == "RGBA"]
    nodes.set_input(base, next((factor for factor in factors if not nodes.equals(factor, painted.outputs[0])), 1.0))
    return str(painted.layer_name)


def convert(source: Any) -> Converted:
    """`source` is None for an empty slot."""
    flat = flat_copy(source)
    node_losses = losses_of_nodes(flat)
    material, surface, losses, visibility = choose_surface(flat)
    translucency = surface.inputs.get(TRANSLUCENCY, 0.0)
    if nodes.is_socket(translucency):
        losses.append("it is half translucent everywhere")
        translucency = 0.5
    principled = shaders.make_principled(material, surface)
    losses += drop_unreadable(principled)
    procedural = textures.bake_images(material, principled)
    if surface.emits():
        material.use_backface_culling = False  # In Cycles both sides emit.
    if bpy.app.version < (4, 2) and material.blend_method == "OPAQUE" and not nodes.equals(surface.alpha, 1):
        material.blend_method = "BLEND"
    return Converted(
        name=source.name if source else "Default",
        material=material,
        visibility=visibility,
        translucency=nodes.as_float(translucency),
        procedural=procedural,
        varies_by_object=varies_by_object([nodes.source_of(principled.inputs[name]) for name in procedural]),
        color_attribute=None if BASE in procedural else take_color_attribute(principled.inputs[BASE]),
        losses=node_losses + losses,
    )
