"""Baking to textures the inputs of a Principled BSDF that glTF could not hold otherwise."""

import math
from typing import Any

import bpy
import numpy as np

from . import cycles, nodes
from .shaders import BASE, EMISSION, SPECULAR, STRENGTH, TRANSMISSION

UV_MAP = "Luxel procedural"
LARGEST_SIDE = 2048

# The inputs that share a glTF texture, and so must share their UVs.
TEXTURES = ((BASE, "Alpha"), ("Metallic", "Roughness"), (EMISSION,), (TRANSMISSION,), (SPECULAR,))
COLORS = (BASE, EMISSION)


def is_uv(vector: Any) -> bool:
    """Whether it is a UV map, with no more than a transform that glTF has."""
    if vector and vector.node.type == "MAPPING":
        inputs = vector.node.inputs
        rotation, scale = inputs["Rotation"].default_value, inputs["Scale"].default_value
        shears = vector.node.vector_type == "TEXTURE" and rotation[2] and scale[0] != scale[1]
        vector = nodes.source_of(inputs[0])
        if not vector or shears or any(rotation[:2]) or any(socket.is_linked for socket in inputs[1:]):
            return False
    return not vector or vector.node.type == "UVMAP" or (vector.node.type == "TEX_COORD" and vector.name == "UV")


def is_uv_image(node: Any) -> bool:
    if node.type != "TEX_IMAGE" or not node.image or not node.image.size[0]:
        return False
    return node.projection == "FLAT" and node.image.source != "TILED" and is_uv(nodes.source_of(node.inputs[0]))


def mapping_of(image: Any) -> Any:
    """It is equal for image nodes that lie alike on a surface."""
    vector = nodes.source_of(image.inputs[0])
    return vector and (vector.node.name, vector.name), image.extension


def is_plain(value: Any, name: str) -> bool:
    """Whether Blender's exporter writes it as it is: an image or one of its channels, vertex colours, or a cut-out."""
    node = value.node
    if node.type == "TEX_IMAGE":
        if not is_uv_image(node) or (name == EMISSION and node.image.is_float):
            return False
        is_data = node.image.colorspace_settings.is_data
        if value.name == "Alpha" or name == "Alpha":
            return bool(value.name == name)
        return bool(is_data != (name in COLORS))
    sources = [source for socket in node.inputs if socket.enabled and (source := nodes.source_of(socket))]
    if node.type == "VERTEX_COLOR":
        return name == BASE and value.name == "Color"
    if node.type in ("SEPARATE_COLOR", "SEPRGB"):
        return getattr(node, "mode", "RGB") == "RGB" and name not in COLORS and is_plain(sources[0], "Roughness")
    if node.type == "MATH" and name == "Alpha" and is_cutout(value):
        return is_plain(sources[0], name)
    if node.type == "MIX" and name == BASE and node.data_type == "RGBA" and node.blend_type == "MULTIPLY":
        kinds = [source.node.type for source in sources]
        whole = nodes.equals(nodes.value_of(node.inputs[0]), 1) and len(set(kinds)) == len(kinds)
        return whole and "MIX" not in kinds and all(is_plain(source, name) for source in sources)
    return False


def is_cutout(value: Any) -> bool:
    node = value.node
    return node.type == "MATH" and node.operation in ("ROUND", "GREATER_THAN") and not node.inputs[1].is_linked


def images_under(values: Any) -> tuple[list[Any], bool]:
    """The images on which the values depend, and whether they depend on nothing else."""
    images, pending, seen, only = [], [value.node for value in values], set(), True
    while pending:
        node = pending.pop()
        if node.name in seen:
            continue
        seen.add(node.name)
        if is_uv_image(node):
            images.append(node)
        else:
            only &= node.type in nodes.FUNCTIONS
            pending += [source.node for socket in node.inputs if socket.enabled and (source := nodes.source_of(socket))]
    return images, only


def use_texture(principled: Any, name: str, pixels: Any, vector: Any, extension: str) -> None:
    socket, tree = principled.inputs[name], principled.id_data
    pixels = np.maximum(np.nan_to_num(pixels), 0)
    if name == EMISSION and pixels.max() > 0:
        principled.inputs[STRENGTH].default_value *= float(pixels.max())
        pixels = pixels / pixels.max()
    pixels = np.minimum(pixels, 1)
    if np.ptp(pixels, axis=(0, 1)).max() < 1e-4:
        nodes.set_input(socket, pixels[0, 0])
        return
    if name in COLORS:
        pixels = np.where(pixels < 0.0031308, 12.92 * pixels, 1.055 * pixels ** (1 / 2.4) - 0.055)
    else:
        pixels = np.repeat((pixels @ nodes.LUMINANCE)[..., None], 3, axis=2)
    image = bpy.data.images.new(name, pixels.shape[1], pixels.shape[0], alpha=True, is_data=name not in COLORS)
    ones = np.ones_like(pixels)
    rgba = np.dstack([ones, pixels[..., 0]] if name == "Alpha" else [pixels, ones[..., 0]])
    image.pixels.foreach_set(rgba.astype(np.float32).ravel())
    image.pack()
    node = nodes.add_node(tree, "TexImage", vector, image=image, extension=extension)
    result = node.outputs["Alpha" if name == "Alpha" else "Color"]
    if name == "Alpha" and is_cutout(nodes.source_of(socket)):
        result = nodes.add_node(tree, "Math", result, operation="ROUND").outputs[0]
    nodes.set_input(socket, result)


def bake_images(material: Any, principled: Any) -> list[str]:
    """Bakes what is made of images alone, in their own space so that it still tiles. Returns the inputs that are left
    for bake_on_object()."""
    left: list[str] = []
    for texture in TEXTURES:
        values = {name: source for name in texture if (source := nodes.source_of(principled.inputs[name]))}
        images, only_images = images_under(values.values())
        lie_alike = len({mapping_of(image) for image in images}) <= 1
        odd = [name for name, value in values.items() if not is_plain(value, name)]
        if list(values) == ["Alpha"]:
            odd = ["Alpha"]  # Some exporters would take the image's colours along.
        if lie_alike and not odd:
            continue
        if not (images and only_images and lie_alike):
            left += values
            continue
        vector = nodes.source_of(images[0].inputs[0])
        width, height = (min(max(image.image.size[axis] for image in images), LARGEST_SIDE) for axis in (0, 1))
        for image in images:
            nodes.set_input(image.inputs[0], None)
        baked = {name: cycles.bake(material, values[name], (width, height)) for name in odd}
        for image in images:
            nodes.set_input(image.inputs[0], vector)
        for name, pixels in baked.items():
            use_texture(principled, name, pixels, vector, images[0].extension)
    return left


def unwrap(thing: Any, slot: int) -> None:
    """Gives the faces of one material the whole of a new UV map."""
    mesh = thing.data
    mesh.uv_layers.active = mesh.uv_layers.get(UV_MAP) or mesh.uv_layers.new(name=UV_MAP)
    with cycles.scene_with(thing):
        thing.active_material_index = slot
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.select_mode(type="FACE")
        bpy.ops.mesh.reveal()
        bpy.ops.mesh.select_all(action="DESELECT")
        bpy.ops.object.material_slot_select()
        bpy.ops.uv.smart_project(angle_limit=math.radians(66), island_margin=0.01, correct_aspect=False)
        bpy.ops.object.mode_set(mode="OBJECT")


def bake_on_object(thing: Any, slot: int, inputs: list[str], texels: float) -> None:
    """Gives a slot of the object's mesh a copy of its material, with those inputs as textures."""
    if thing.library or thing.override_library:  # It cannot enter Edit Mode.
        local = bpy.data.objects.new("Luxel", thing.data)
        local.matrix_world, local.color = thing.matrix_world, thing.color
        thing = local
    slots = thing.data.materials
    materials = list(slots)
    material = materials[slot] = materials[slot].copy()
    blank = bpy.data.materials.new("Luxel")  # It has no image, so Cycles leaves out its faces.
    for index in range(len(slots)):
        slots[index] = material if index == slot else blank
    unwrap(thing, slot)
    principled = nodes.output_input(material.node_tree).node
    side = min(max(2 ** round(math.log2(max(texels, 1)) / 2), 64), LARGEST_SIDE // 2)
    values = {name: nodes.source_of(principled.inputs[name]) for name in inputs}
    baked = {name: cycles.bake(material, value, (side, side), thing, UV_MAP) for name, value in values.items()}
    uv = nodes.add_node(material.node_tree, "UVMap", uv_map=UV_MAP).outputs[0]
    for name, pixels in baked.items():
        use_texture(principled, name, pixels, uv, "EXTEND")
    for index, restored in enumerate(materials):
        slots[index] = restored
    bpy.data.materials.remove(blank)
