"""Has Cycles render a view of a glTF scene twice, with two seeds, for accuracy.py.

usage: blender --background --python cycles_frame.py -- SCENE.glb VIEW_AS_JSON SAMPLES FIRST.pfm SECOND.pfm

Materials are the Principled ones that Blender's importer makes. They are changed only where glTF means something
that Cycles would not do by itself: sides, thin glass, sRGB textures and a mesh with no material.
"""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

MOST_BOUNCES = 1024  # Cycles' own limit. Russian roulette ends paths long before it.


def z_up(x: float, y: float, z: float) -> Any:
    return Vector((x, -z, y))


class Shader:
    """Adds nodes between a material's Principled node and its output."""

    def __init__(self, material: Any, principled: Any) -> None:
        self.material, self.tree, self.principled = material, material.node_tree, principled
        self.output = self.tree.get_output_node("CYCLES")
        self.backfacing = self.tree.nodes.new("ShaderNodeNewGeometry").outputs["Backfacing"]

    def node(self, kind: str, *inputs: Any, **properties: str) -> Any:
        """Returns its first output. An input is a socket, a value, or None for its default."""
        made = self.tree.nodes.new("ShaderNode" + kind)
        for name, value in properties.items():
            setattr(made, name, value)
        for value, socket in zip(inputs, made.inputs, strict=False):
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            elif value is not None:
                socket.default_value = value
        return made.outputs[0]

    def given(self, name: str) -> Any:
        socket = self.principled.inputs[name]
        return socket.links[0].from_socket if socket.links else socket.default_value

    def take(self, name: str) -> Any:
        """Removes a factor from the Principled node, and returns it."""
        value, socket = self.given(name), self.principled.inputs[name]
        for link in socket.links:
            self.tree.links.remove(link)
        socket.default_value = 0
        return value

    def with_thin_glass(self, surface: Any) -> Any:
        """Principled glass always refracts. glTF's, without a volume, passes light and shadow rays straight on."""
        if not self.given("Transmission Weight") or self.output.inputs["Volume"].links:
            return surface
        dielectric = self.node("Math", 1, self.given("Metallic"), operation="SUBTRACT")
        weight = self.node("Math", self.take("Transmission Weight"), dielectric, operation="MULTIPLY")
        # The Fresnel node inverts the index on a back face, but a pane has air on both sides.
        exponent = self.node("Math", self.backfacing, -2, 1, operation="MULTIPLY_ADD")
        fresnel = self.node("Fresnel", self.node("Math", self.given("IOR"), exponent, operation="POWER"))
        passed = self.node("BsdfTransparent", self.given("Base Color"))
        reflected = self.node("BsdfAnisotropic", (1, 1, 1, 1), self.given("Roughness"), distribution="MULTI_GGX")
        return self.node("MixShader", weight, surface, self.node("MixShader", fresnel, passed, reflected))

    def with_front_emission(self, surface: Any) -> Any:
        if not (strength := self.take("Emission Strength")):
            return surface
        self.material.cycles.emission_sampling = "FRONT"
        emission = self.node("Emission", self.given("Emission Color"), strength)
        return self.node("AddShader", surface, self.node("MixShader", self.backfacing, emission, None))

    def with_back_face_culling(self, surface: Any) -> Any:
        """For camera rays only. Both sides block and bounce light."""
        is_camera_ray = self.node("LightPath")
        culled = self.node("Math", is_camera_ray, self.backfacing, operation="MULTIPLY")
        return self.node("MixShader", culled, surface, self.node("BsdfTransparent"))

    def follow_gltf(self) -> None:
        self.principled.distribution = "MULTI_GGX"
        self.material.use_transparent_shadow = bool(self.given("Transmission Weight")) or self.given("Alpha") != 1
        surface = self.with_thin_glass(self.output.inputs["Surface"].links[0].from_socket)
        if self.material.use_backface_culling:  # The importer's record of `doubleSided`, which Cycles ignores.
            surface = self.with_back_face_culling(self.with_front_emission(surface))
        self.tree.links.new(surface, self.output.inputs["Surface"])


def set_materials() -> None:
    matt_grey = bpy.data.materials.new("none")
    matt_grey.use_nodes = matt_grey.use_backface_culling = True
    inputs = matt_grey.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (0.8, 0.8, 0.8, 1), 0
    for mesh in bpy.data.meshes:
        if not mesh.materials:
            mesh.materials.append(None)
        for slot, material in enumerate(mesh.materials):
            mesh.materials[slot] = material or matt_grey
    for material in bpy.data.materials:
        if principled := next((node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED"), None):
            Shader(material, principled).follow_gltf()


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


def add_object(data: Any, forward: Any) -> Any:
    thing = bpy.data.objects.new(data.name, data)
    thing.rotation_euler = forward.to_track_quat("-Z", "Y").to_euler()
    bpy.context.collection.objects.link(thing)
    return thing


def set_light(scene: Any, sky: list[float] | None, sun: list[float] | None) -> None:
    scene.world = bpy.data.worlds.new("sky")
    scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*(sky or (0, 0, 0)), 1)
    if sun:
        add_object(bpy.data.lights.new("sun", "SUN"), -z_up(*sun[:3])).data.energy = sun[3]
    for light in bpy.data.lights:
        setattr(light, "angle" if light.type == "SUN" else "shadow_soft_size", 0)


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
    if bpy.app.version < (4, 2):
        raise RuntimeError(f"This needs Blender 4.2 or later, and not {bpy.app.version_string}")
    view = json.loads(view_json)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # In this mode a candela and a lux have the scale at which an emission strength of 1 is a nit.
    bpy.ops.import_scene.gltf(filepath=path, export_import_convert_lighting_mode="COMPAT")
    scene = bpy.context.scene
    set_materials()
    decode_textures()
    set_light(scene, view["sky"], view["sun"])
    set_camera(scene, view)
    set_integrator(scene, int(samples))
    for seed, output in enumerate(outputs):
        render(scene, seed, Path(output))


main(*sys.argv[sys.argv.index("--") + 1 :])
