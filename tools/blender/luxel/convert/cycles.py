"""Asking Cycles itself for what nodes give, in a scene of its own."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import nodes

MARGIN_TEXELS = 4


@contextmanager
def scene_with(*objects: Any) -> Iterator[Any]:
    """Makes current a scene that holds only these objects. The first is active."""
    scene = bpy.data.scenes.new("Luxel")
    scene.render.engine = "CYCLES"
    scene.frame_current = bpy.context.scene.frame_current
    settings = scene.cycles
    settings.samples = 1
    settings.use_denoising = settings.use_adaptive_sampling = False
    settings.max_bounces = 0
    settings.pixel_filter_type = "BOX"
    for thing in objects:
        scene.collection.objects.link(thing)
    window = bpy.context.window
    former, layer = window.scene, window.view_layer
    window.scene = scene
    bpy.context.view_layer.update()
    if objects:
        objects[0].select_set(True)
        bpy.context.view_layer.objects.active = objects[0]
    try:
        yield scene
    finally:
        window.scene, window.view_layer = former, layer
        bpy.data.scenes.remove(scene)


def pixels_of(image: Any) -> Any:
    """RGBA, from the bottom row up."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(image.size[1], image.size[0], 4)


def render_panorama(scene: Any, rotation: Any, size: tuple[int, int], samples: int, box: Any = (0, 1, 0, 1)) -> Any:
    """An equirectangular view from the origin. `box` is its left, right, bottom and top, as shares of the whole."""
    lens = bpy.data.cameras.new("Luxel")
    lens.type = "PANO"
    panorama = lens if bpy.app.version >= (4, 0) else lens.cycles
    panorama.panorama_type = "EQUIRECTANGULAR"
    panorama.longitude_min, panorama.longitude_max = ((share - 0.5) * math.tau for share in box[:2])
    panorama.latitude_min, panorama.latitude_max = ((share - 0.5) * math.pi for share in box[2:])
    scene.camera = bpy.data.objects.new("Luxel", lens)
    scene.camera.rotation_euler = rotation
    scene.collection.objects.link(scene.camera)
    scene.cycles.samples = samples
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.render.image_settings.color_depth = "32"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "panorama.exr")
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        pixels = pixels_of(image)[..., :3]
    bpy.data.batch_remove([image, scene.camera, lens])
    return pixels


def bake(material: Any, value: Any, size: tuple[int, int], surface: Any = None, uv_map: str = "") -> Any:
    """A value of the material, as RGB, over an object's UVs or else over the unit square."""
    if not surface:
        square = bpy.data.meshes.new("Luxel")
        square.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2, 3)])
        square.uv_layers.new()
        square.materials.append(material)
        pixels = bake(material, value, size, bpy.data.objects.new("Luxel", square))
        bpy.data.meshes.remove(square)
        return pixels

    tree = material.node_tree
    output, shader = tree.get_output_node("CYCLES").inputs["Surface"], nodes.output_input(tree)
    image = bpy.data.images.new("Luxel", *size, alpha=True, float_buffer=True)
    image.generated_color = (0, 0, 0, 0)
    emission, target = nodes.add_node(tree, "Emission", value, 1.0), nodes.add_node(tree, "TexImage", image=image)
    tree.nodes.active = target
    nodes.set_input(output, emission.outputs[0])
    with scene_with(surface):
        bpy.ops.object.bake(type="EMIT", uv_layer=uv_map, use_clear=False, margin=MARGIN_TEXELS, margin_type="EXTEND")
    nodes.set_input(output, shader)
    pixels = pixels_of(image)
    tree.nodes.remove(emission)
    tree.nodes.remove(target)
    bpy.data.images.remove(image)
    covered = pixels[..., 3] > 0
    if covered.any():
        pixels[~covered] = pixels[covered].mean(axis=0)  # So that mipmaps keep the colour.
    return pixels[..., :3]


def evaluate(material: Any, value: Any) -> Any:
    """Gives a constant in place of a socket that is the same everywhere."""
    if not nodes.is_socket(value) or nodes.varies(value):
        return value
    return np.array(bake(material, value, (1, 1))[0, 0], float)
