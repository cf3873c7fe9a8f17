"""From a world to Luxel's sky."""

import math
from pathlib import Path
from typing import Any

import numpy as np

from . import cycles, nodes
from .losses import Losses

WIDTH, HEIGHT = 1024, 512
SAMPLES = 4  # Enough that some meet the sun's disc.
SUN_PIXELS, SUN_SAMPLES = 16, 1024  # The square round the brightest pixel, which may hold most of the light.
FACING_X = (math.pi / 2, 0, -math.pi / 2)  # Luxel has +X in the middle of a sky image.
UNIFORM = {*nodes.FUNCTIONS, "BACKGROUND", "EMISSION", "MIX_SHADER", "ADD_SHADER"}


def render(scene: Any) -> Any:
    pixels = cycles.render_panorama(scene, FACING_X, (WIDTH, HEIGHT), SAMPLES)
    row, column = np.unravel_index(pixels.sum(axis=2).argmax(), (HEIGHT, WIDTH))
    left = min(max(column - SUN_PIXELS // 2, 0), WIDTH - SUN_PIXELS)
    bottom = min(max(row - SUN_PIXELS // 2, 0), HEIGHT - SUN_PIXELS)
    right, top = left + SUN_PIXELS, bottom + SUN_PIXELS
    box = (left / WIDTH, right / WIDTH, bottom / HEIGHT, top / HEIGHT)
    pixels[bottom:top, left:right] = cycles.render_panorama(scene, FACING_X, (SUN_PIXELS,) * 2, SUN_SAMPLES, box)
    return pixels


def save(pixels: Any, path: Path) -> None:
    """As Radiance's RGBE. Blender would put an image that it saves through a colour space."""
    pixels = np.maximum(np.nan_to_num(pixels[::-1]), 0)
    exponent = np.frexp(np.maximum(pixels.max(axis=2, keepdims=True), 1e-30))[1]
    rgbe = np.dstack([np.minimum(np.round(np.ldexp(pixels, 8 - exponent)), 255), exponent + 128]).astype(np.uint8)
    path.write_bytes(f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {HEIGHT} +X {WIDTH}\n".encode() + rgbe.tobytes())


def as_flag(color: Any) -> str:
    return ",".join(f"{max(part, 0):.4g}" for part in color)


def export(world: Any, path: Path, losses: Losses) -> str:
    """The sky that lights diffuse surfaces, as a value for --sky: a colour, or `path` once it has been drawn there."""
    if not world:
        return "0,0,0"
    name, visible = world.name, world.cycles_visibility
    tree = nodes.tree_of(world := world.copy())
    if tree:
        nodes.flatten(tree)
        if nodes.output_input(tree, "Volume"):
            losses.add(name, "its volume shader is left out")
    by_ray = tree and any(node.type == "LIGHT_PATH" for node in nodes.upstream(nodes.output_input(tree)))
    if by_ray or visible.camera != visible.diffuse:
        losses.add(name, "cameras see the sky that lights the scene, and not one of their own")
    if not visible.diffuse:
        return "0,0,0"
    if not tree:
        return as_flag(world.color)

    nodes.fix_ray(tree, "diffuse")
    used = list(nodes.upstream(nodes.output_input(tree)))
    for node in used:
        if getattr(node, "image", None) and not node.image.size[0]:
            losses.add(name, f'the image "{node.image.name}" is missing')
    if [node.type for node in used] == ["BACKGROUND"]:
        return as_flag(nodes.value_of(used[0].inputs["Color"]) * nodes.value_of(used[0].inputs["Strength"]))
    world.cycles_visibility.camera = True
    world.cycles.sampling_method = "NONE"
    with cycles.scene_with() as scene:
        scene.world = world
        if all(node.type in UNIFORM for node in used):
            return as_flag(cycles.render_panorama(scene, FACING_X, (4, 4), 1)[0, 0])
        pixels = render(scene)
    save(pixels, path)
    return str(path)
