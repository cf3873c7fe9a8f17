"""Brings a glTF scene into Cycles, for cycles.py and cycles_frame.py.

Materials are the Principled ones that Blender's importer makes. They are changed only where glTF means something
that Cycles would not do by itself: sides, thin glass and a mesh with no material.
"""

from collections.abc import Iterator
from typing import Any

import bpy
from mathutils import Vector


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

    @property
    def surface(self) -> Any:
        return self.output.inputs["Surface"].links[0].from_socket

    def set_surface(self, surface: Any) -> None:
        self.tree.links.new(surface, self.output.inputs["Surface"])


def shaders() -> Iterator[Shader]:
    for material in bpy.data.materials:
        if principled := next((node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED"), None):
            principled.distribution = "MULTI_GGX"
            shader = Shader(material, principled)
            material.use_transparent_shadow = bool(shader.given("Transmission Weight")) or shader.given("Alpha") != 1
            yield shader


def fill_empty_slots() -> None:
    matt_grey = bpy.data.materials.new("none")
    matt_grey.use_nodes = matt_grey.use_backface_culling = True
    inputs = matt_grey.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Specular IOR Level"].default_value = (0.8, 0.8, 0.8, 1), 0
    for mesh in bpy.data.meshes:
        if not mesh.materials:
            mesh.materials.append(None)
        for slot, material in enumerate(mesh.materials):
            mesh.materials[slot] = material or matt_grey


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


def load(path: str, sky: list[float] | None, sun: list[float] | None) -> Any:
    if bpy.app.version < (4, 2):
        raise RuntimeError(f"This needs Blender 4.2 or later, and not {bpy.app.version_string}")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    # In this mode a candela and a lux have the scale at which an emission strength of 1 is a nit.
    bpy.ops.import_scene.gltf(filepath=path, export_import_convert_lighting_mode="COMPAT")
    fill_empty_slots()
    set_light(bpy.context.scene, sky, sun)
    return bpy.context.scene
