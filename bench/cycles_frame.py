"""Has Cycles render a view of a glTF scene twice, with two seeds, for accuracy.py.

usage: blender --background --python cycles_frame.py -- SCENE.glb VIEW_AS_JSON SAMPLES FIRST.pfm SECOND.pfm
"""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))

from cycles_scene import Shader, add_object, load, shaders, z_up

MOST_BOUNCES = 1024  # Cycles' own limit. Russian roulette ends paths long before it.


def with_back_face_culling(shader: Shader, surface: Any) -> Any:
    """For camera rays only. Both sides block and bounce light."""
    is_camera_ray = shader.node("LightPath")
    culled = shader.node("Math", is_camera_ray, shader.backfacing, operation="MULTIPLY")
    return shader.node("MixShader", culled, surface, shader.node("BsdfTransparent"))


def set_materials() -> None:
    for shader in shaders():
        surface = shader.with_thin_glass(shader.surface)
        if shader.material.use_backface_culling:  # The importer's record of `doubleSided`, which Cycles ignores.
            surface = with_back_face_culling(shader, shader.with_front_emission(surface))
        shader.set_surface(surface)


def decode_textures() -> None:
    """Cycles filters an 8-bit sRGB texture before it decodes it, which darkens it. glTF decodes first."""
    for image in [image for image in bpy.data.images if image.colorspace_settings.name == "sRGB"]:
        if not image.is_float:
            texels = np.empty((len(image.pixels) // 4, 4), np.float32)
            image.pixels.foreach_get(texels.ravel())
            rgb = texels[:, :3]
            texels[:, :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
            linear = bpy.data.images.new(image.name, *image.size, alpha=True, float_buffer=True)
            linear.alpha_mode = "CHANNEL_PACKED"
            linear.pixels.foreach_set(texels.ravel())
            image.user_remap(linear)


def set_camera(scene: Any, view: dict[str, Any]) -> None:
    if view["eye"]:
        eye = z_up(*view["eye"])
        scene.camera = add_object(bpy.data.cameras.new("eye"), z_up(*view["target"]) - eye)
        scene.camera.location = eye
        lens = scene.camera.data
        lens.sensor_fit, lens.clip_start, lens.clip_end = "VERTICAL", 1e-3, 1e5
        lens.angle_y = math.radians(view["fov"])
    else:
        cameras = [thing for thing in scene.objects if thing.type == "CAMERA"]
        if len(cameras) != 1:
            raise ValueError(f"The scene has {len(cameras)} cameras: give --eye and --target")
        scene.camera = cameras[0]
    scene.render.resolution_x, scene.render.resolution_y = view["size"]


def set_integrator(scene: Any, samples: int) -> None:
    scene.render.engine, scene.render.use_persistent_data = "CYCLES", True
    cycles = scene.cycles
    for kind in ("max", "diffuse", "glossy", "transmission", "volume", "transparent_max"):
        setattr(cycles, kind + "_bounces", MOST_BOUNCES)
    cycles.sample_clamp_direct = cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.samples, cycles.pixel_filter_type = samples, "BOX"


def render(scene: Any, seed: int, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scene.cycles.seed, scene.render.filepath = seed, folder + "/frame.exr"
        scene.render.image_settings.file_format = "OPEN_EXR"
        bpy.ops.render.render(write_still=True)
        image = bpy.data.images.load(scene.render.filepath)
        rgb = np.array(image.pixels[:], "<f4").reshape(-1, 4)[:, :3]
    path.write_bytes(f"PF\n{image.size[0]} {image.size[1]}\n-1.0\n".encode() + rgb.tobytes())


def main(path: str, view_json: str, samples: str, *outputs: str) -> None:
    view = json.loads(view_json)
    scene = load(path, view["sky"], view["sun"])
    set_materials()
    decode_textures()
    set_camera(scene, view)
    set_integrator(scene, int(samples))
    for seed, output in enumerate(outputs):
        render(scene, seed, Path(output))


main(*sys.argv[sys.argv.index("--") + 1 :])
