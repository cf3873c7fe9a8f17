"""Reducing a tree of shader nodes to one Principled BSDF, which is all that glTF has."""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np

from . import cycles, nodes
from .nodes import add, divide, equals, lerp, multiply, subtract

NAMES_IN_BLENDER_3 = {
    "Specular IOR Level": "Specular",
    "Transmission Weight": "Transmission",
    "Emission Color": "Emission",
    "Sheen Weight": "Sheen",
}


def input_name(name: str) -> str:
    return NAMES_IN_BLENDER_3.get(name, name) if bpy.app.version < (4, 0) else name


BASE, SPECULAR, TRANSMISSION = "Base Color", input_name("Specular IOR Level"), input_name("Transmission Weight")
EMISSION, STRENGTH = input_name("Emission Color"), "Emission Strength"
TRANSLUCENCY = "Translucency"  # It has no input, and becomes glTF's diffuse transmission.

# The inputs that are a share of the surface. Where one of two mixed shaders lacks another input, it takes no part.
SHARES = {"Metallic", SPECULAR, TRANSMISSION, TRANSLUCENCY, "Coat Weight", "Sheen Weight"}
CLEAR_GLASS = {TRANSMISSION: 1.0, "Roughness": 0.0}
METAL = {"Metallic": 1.0}

# What makes a Principled BSDF stand in for each shader, besides the shader's own colour and normal.
STAND_INS: dict[str, tuple[dict[str, float], tuple[str, ...]]] = {
    "BSDF_DIFFUSE": ({}, ()),
    "SUBSURFACE_SCATTERING": ({}, ()),
    "BSDF_TRANSLUCENT": ({TRANSLUCENCY: 1.0}, ()),
    "BSDF_GLOSSY": (METAL, ("Roughness",)),
    "BSDF_ANISOTROPIC": (METAL, ("Roughness",)),
    "BSDF_METALLIC": (METAL, ("Roughness",)),
    "BSDF_GLASS": ({TRANSMISSION: 1.0, SPECULAR: 0.5}, ("Roughness", "IOR")),
    "BSDF_REFRACTION": ({TRANSMISSION: 1.0}, ("Roughness", "IOR")),
}


@dataclass
class Surface:
    """A Principled BSDF's inputs. It is black and matt but for those that it lists."""

    inputs: dict[str, Any] = field(default_factory=dict)
    alpha: Any = 1.0
    emission: tuple[Any, Any] = (0.0, 1.0)  # A colour and a strength, which alpha multiplies.

    def radiance(self) -> Any:
        return multiply(multiply(*self.emission), self.alpha)

    def emits(self) -> bool:
        return not any(equals(factor, 0) for factor in (*self.emission, self.alpha))

    def is_absent(self) -> bool:
        return equals(self.alpha, 0)


def blend_inputs(a: Surface, b: Surface, t: Any) -> dict[str, Any]:
    inputs = {}
    for name in sorted(a.inputs.keys() | b.inputs.keys()):
        if name in SHARES or name == BASE:
            inputs[name] = lerp(a.inputs.get(name, 0.0), b.inputs.get(name, 0.0), t)
        elif name in a.inputs and name in b.inputs and "Normal" not in name and name != "Tangent":
            inputs[name] = lerp(a.inputs[name], b.inputs[name], t)
        else:
            inputs[name] = a.inputs.get(name, b.inputs.get(name))
    return inputs


def mix(a: Surface, b: Surface, factor: Any) -> Surface:
    alpha = lerp(a.alpha, b.alpha, factor)
    if a.is_absent() or b.is_absent():
        present = b if a.is_absent() else a
        return Surface(present.inputs, alpha, present.emission)
    t = divide(multiply(factor, b.alpha), alpha)
    return Surface(blend_inputs(a, b, t), alpha, (lerp(multiply(*a.emission), multiply(*b.emission), t), 1.0))


def add_shaders(a: Surface, b: Surface) -> Surface:
    a, b = (Surface({BASE: 1.0, **CLEAR_GLASS}) if part.is_absent() else part for part in (a, b))
    emitters = [part for part in (a, b) if part.emits()]
    if len(emitters) == 1 and equals(emitters[0].alpha, 1):
        emission = emitters[0].emission
    else:
        emission = (add(a.radiance(), b.radiance()), 1.0)
    if not a.inputs or not b.inputs:
        reflector = a if a.inputs else b
        return Surface(reflector.inputs, reflector.alpha, emission)
    color = add(a.inputs[BASE], b.inputs[BASE])
    weights = [part.inputs[BASE] for part in (a, b)]
    t = 0.5 if any(map(nodes.is_socket, weights)) else divide(*map(nodes.as_float, (weights[1], color)))
    return Surface({**blend_inputs(a, b, t), BASE: color}, multiply(a.alpha, b.alpha), emission)


def conductor_color(ior: Any, extinction: Any) -> Any:
    """A metal's reflectance, head on."""
    below, above, k_squared = subtract(ior, 1.0), add(ior, 1.0), multiply(extinction, extinction)
    return divide(add(multiply(below, below), k_squared), add(multiply(above, above), k_squared))


class Reducer:
    """Reduces the shaders of one flat tree, and notes what it cannot keep."""

    def __init__(self, material: Any) -> None:
        self.material = material
        self.losses: list[str] = []

    def value(self, socket: Any) -> Any:
        return nodes.converted_for(socket, cycles.evaluate(self.material, nodes.value_of(socket)))

    def values(self, node: Any, names: Any) -> dict[str, Any]:
        found = {socket.name: self.value(socket) for socket in node.inputs if socket.enabled and socket.name in names}
        return {name: value for name, value in found.items() if value is not None}

    def factor(self, socket: Any) -> Any:
        value = self.value(socket)
        if not nodes.is_socket(value):
            return min(max(value, 0.0), 1.0)
        if value.node.type == "TEX_IMAGE":
            return value
        return nodes.add_node(value.id_data, "Math", value, 0.0, operation="ADD", use_clamp=True).outputs[0]

    def color(self, node: Any) -> Any:
        if node.type != "BSDF_METALLIC":
            return self.value(node.inputs["Color"]) if "Color" in node.inputs else 0.8
        if node.fresnel_type == "PHYSICAL_CONDUCTOR":
            return conductor_color(self.value(node.inputs["IOR"]), self.value(node.inputs["Extinction"]))
        return self.value(node.inputs["Base Color"])

    def reduce(self, shader: Any) -> Surface:
        if shader is None:
            return Surface()
        node = shader.node
        if shader.type != "SHADER":
            return Surface(emission=(cycles.evaluate(self.material, shader), 1.0))
        if node.type in ("MIX_SHADER", "ADD_SHADER"):
            first, second = (nodes.source_of(socket) for socket in node.inputs if socket.type == "SHADER")
            if node.type == "ADD_SHADER":
                return add_shaders(self.reduce(first), self.reduce(second))
            factor = self.factor(node.inputs[0])
            if equals(factor, 0) or equals(factor, 1):
                return self.reduce(second if equals(factor, 1) else first)
            return mix(self.reduce(first), self.reduce(second), factor)
        if node.type == "BSDF_PRINCIPLED":
            inputs = self.values(node, node.inputs.keys())
            alpha, emission = inputs.pop("Alpha"), (inputs.pop(EMISSION), inputs.pop(STRENGTH))
            return Surface(inputs, alpha, emission)
        if node.type in ("EMISSION", "BACKGROUND"):
            return Surface(emission=(self.color(node), self.value(node.inputs["Strength"])))
        if node.type == "BSDF_TRANSPARENT":
            color = self.color(node)
            return Surface(alpha=0.0) if equals(color, 1) else Surface({BASE: color, **CLEAR_GLASS})
        if node.type == "HOLDOUT":
            return Surface()
        if node.type not in STAND_INS:
            self.losses.append(f"its {node.bl_label} is baked as a diffuse surface")
        fixed, kept = STAND_INS.get(node.type, ({}, ()))
        return Surface({**fixed, **self.values(node, (*kept, "Normal")), BASE: self.color(node)})


def make_principled(material: Any, surface: Surface) -> Any:
    """Makes a surface the material's own, and returns its node."""
    tree = material.node_tree
    for node in [node for node in tree.nodes if node.type == "BSDF_PRINCIPLED"]:
        tree.nodes.remove(node)
    principled = nodes.add_node(tree, "BsdfPrincipled")
    color, strength = surface.emission if surface.emits() else (0.0, 0.0)
    if nodes.is_socket(strength):
        color, strength = multiply(color, strength), 1.0
    elif not nodes.is_socket(color) and np.max(color) > 1:
        color, strength = color / np.max(color), strength * np.max(color)
    inputs = {BASE: 0.0, "Roughness": 1.0, SPECULAR: 0.0, **surface.inputs}
    for name, value in {**inputs, "Alpha": surface.alpha, EMISSION: color, STRENGTH: strength}.items():
        if name in principled.inputs:
            nodes.set_input(principled.inputs[name], np.clip(value, 0, 1) if is_color(name, value) else value)
    nodes.set_input(tree.get_output_node("CYCLES").inputs["Surface"], principled.outputs[0])
    return principled


def is_color(name: str, value: Any) -> bool:
    return name in (BASE, EMISSION) and not nodes.is_socket(value)
