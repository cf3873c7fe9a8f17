"""From a lamp as Cycles renders it to a glTF light with Luxel's settings. One of Blender's watts is one lumen."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bmesh
import bpy
import numpy as np

from ..glb import Json
from . import cycles, nodes

BEAM_ANGLES = 128  # From the axis to the edge of a cone.
WEB_SIZE, WEB_SAMPLES = (72, 180), 4
NARROWEST_SPREAD = math.radians(2)
NOISY_SPREAD = math.radians(10)


@dataclass
class Web:
    """A factor on a lamp's intensity, in each of type C's half planes and at each angle from the lamp's axis."""

    vertical: Any
    horizontal: Any
    values: Any

    def times(self, factor: Any) -> "Web":
        """`factor` takes the x, y and z of directions, in the lamp's space."""
        polar, azimuth = np.meshgrid(self.vertical, self.horizontal)
        x, y = np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth)
        return Web(self.vertical, self.horizontal, self.values * factor(x, y, -np.cos(polar)))

    def as_ies(self) -> bytes:
        head = f"1 -1 1 {len(self.vertical)} {len(self.horizontal)} 1 2 0 0 0"
        rows = [np.degrees(self.vertical), np.degrees(self.horizontal), *self.values]
        lines = [" ".join(f"{number:.6g}" for number in row) for row in rows]
        return "\n".join(["IESNA:LM-63-2002", "TILT=NONE", head, "1 1 0", *lines, ""]).encode()


@dataclass
class Lamp:
    light: Json  # Of KHR_lights_punctual.
    settings: Json = field(default_factory=dict)
    ies: bytes = b""
    losses: list[str] = field(default_factory=list)


def even_web(half_angle: float, is_round: bool) -> Web:
    horizontal = np.linspace(0, math.tau, 1 if is_round else WEB_SIZE[0] + 1)
    return Web(np.linspace(0, half_angle, BEAM_ANGLES + 1), horizontal, np.ones((len(horizontal), BEAM_ANGLES + 1)))


def photograph(light: Any, half_angle: float) -> Any:
    """What the nodes of a lamp multiply it by, as Cycles lights the inside of a white sphere with it. Rows run from the
    lamp's axis to `half_angle`, and columns from +X toward +Y."""
    light.type = "POINT"
    point = light.type_recast()
    point.shadow_soft_size, point.color, point.energy = 0, (1, 1, 1), 4 * math.pi**2
    for name, value in {"exposure": 0, "use_temperature": False, "normalize": True}.items():
        if hasattr(point, name):
            setattr(point, name, value)
    sphere, builder = bpy.data.meshes.new("Luxel"), bmesh.new()
    bmesh.ops.create_icosphere(builder, subdivisions=5, radius=1)
    builder.to_mesh(sphere)
    white = bpy.data.materials.new("Luxel")
    tree = nodes.new_tree(white)
    nodes.set_input(tree.get_output_node("CYCLES").inputs[0], nodes.add_node(tree, "BsdfDiffuse", 1.0).outputs[0])
    sphere.materials.append(white)
    things = [bpy.data.objects.new("Luxel", data) for data in (point, sphere)]
    things[0].visible_camera = False
    with cycles.scene_with(*things) as scene:
        box = (0, 1, 0, half_angle / math.pi)
        pixels = cycles.render_panorama(scene, (math.pi / 2, 0, math.pi / 2), WEB_SIZE, WEB_SAMPLES, box)
    bpy.data.batch_remove([*things, sphere, white])
    return pixels[:, ::-1]


def web_from(pixels: Any, half_angle: float) -> Web:
    """Its angles are the pixels' corners."""
    values = np.pad(np.pad(pixels, ((1, 1), (0, 0)), "edge"), ((0, 0), (1, 1)), "wrap")
    values = (values[1:, 1:] + values[:-1, 1:] + values[1:, :-1] + values[:-1, :-1]).T / 4
    return Web(np.linspace(0, half_angle, values.shape[1]), np.linspace(0, math.tau, values.shape[0]), values)


def apply_nodes(source: Any, half_angle: float, losses: list[str]) -> tuple[Any, Web | None]:
    """What a lamp's nodes multiply it by: a colour, and a web if that depends on the direction."""
    if not nodes.tree_of(source):
        return np.ones(3), None
    light = source.copy()
    light.animation_data_clear()
    nodes.flatten(light.node_tree)
    nodes.fix_ray(light.node_tree, "diffuse")
    used = list(nodes.upstream(nodes.output_input(light.node_tree)))
    if [node.type for node in used] == ["EMISSION"]:
        return nodes.value_of(used[0].inputs["Color"]) * nodes.value_of(used[0].inputs["Strength"]), None
    for node in used:
        if node.type == "LIGHT_FALLOFF" and any(output.is_linked for output in node.outputs[1:]):
            losses.append("it falls off with the square of the distance, whatever its Light Falloff node says")
        if node.type == "TEX_IES" and node.mode == "EXTERNAL" and not exists(node.filepath, source.library):
            losses.append(f'the IES file "{node.filepath}" is missing')
    pixels = photograph(light, half_angle)
    brightness = pixels @ nodes.LUMINANCE
    if not brightness.max() > 0:
        return np.zeros(3), None
    if all(node.type in (*nodes.FUNCTIONS, "EMISSION", "LIGHT_FALLOFF") for node in used):
        return pixels.mean(axis=(0, 1)), None
    color = pixels.mean(axis=(0, 1)) / brightness.mean()
    if np.abs(pixels - brightness[..., None] * color).mean() > 0.05 * brightness.mean():
        losses.append("its beam has one colour, the mean of its nodes'")
    return color, web_from(brightness, half_angle)


def exists(path: str, library: Any) -> bool:
    return Path(bpy.path.abspath(path, library=library)).is_file()


def power_of(light: Any, area: float) -> Any:
    power = np.array(light.color) * light.energy * 2 ** getattr(light, "exposure", 0)
    if getattr(light, "use_temperature", False):
        power *= light.temperature_color
    return power if getattr(light, "normalize", True) else power * area


def sun(light: Any, lamp: Lamp) -> tuple[Any, Web | None]:
    color, web = apply_nodes(light, math.pi, lamp.losses)
    if web:
        lamp.losses.append("the pattern of its nodes is left out")
        color = color * web.values.mean()
    lamp.light["type"] = "directional"
    lamp.settings["luxel_light_radius"] = math.degrees(light.angle) / 2
    return color * power_of(light, math.pi * math.sin(light.angle / 2) ** 2 or 1), None


def point(light: Any, half_angle: float, lamp: Lamp) -> tuple[Any, Web | None]:
    color, web = apply_nodes(light, half_angle, lamp.losses)
    lamp.light["type"] = "point"
    lamp.settings["luxel_light_radius"] = light.shadow_soft_size
    return color * power_of(light, 4 * math.pi * light.shadow_soft_size**2 or 4) / (4 * math.pi), web


def spot(light: Any, scale: Any, is_baked: bool, lamp: Lamp) -> tuple[Any, Web | None]:
    """In Cycles, a spot's edge is a smoothstep of the cosine, and its object's scale stretches the cone."""
    edge, blend = math.cos(light.spot_size / 2), light.spot_blend
    outer = math.atan(math.tan(min(light.spot_size, math.pi - 1e-6) / 2) * max(scale[:2]) / scale[2])
    candela, web = point(light, outer, lamp)
    lamp.light["type"] = "spot"
    is_round = math.isclose(scale[0], scale[1], rel_tol=1e-3)
    if not web and is_round and not (is_baked and blend):
        # Engines draw this one. glTF's edge is a square, which gives the same light if it is three quarters as wide.
        inner = math.acos(math.cos(outer) + (1 - math.cos(outer)) * 0.75 * blend)
        lamp.light["spot"] = {"innerConeAngle": min(inner, 0.9999 * outer), "outerConeAngle": outer}
        return candela, None

    def falloff(x: Any, y: Any, z: Any) -> Any:
        cosine = -z / scale[2] / np.sqrt((x / scale[0]) ** 2 + (y / scale[1]) ** 2 + (z / scale[2]) ** 2)
        t = np.clip((cosine - edge) / max((1 - edge) * blend, 1e-9), 0, 1)
        return t * t * (3 - 2 * t)

    lamp.light["spot"] = {"innerConeAngle": 0.9999 * outer, "outerConeAngle": outer}
    return candela, (web or even_web(outer, is_round)).times(falloff)


def area(light: Any, scale: Any, lamp: Lamp) -> tuple[Any, Web | None]:
    """It is a point light that is as bright as it is along its axis, with a shape."""
    width = light.size * scale[0]
    height = (light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size) * scale[1]
    if min(width, height) < 1e-6:
        return np.zeros(3), None
    is_disc = light.shape in ("DISK", "ELLIPSE")
    lamp.light["type"] = "point"
    lamp.settings["luxel_light_shape"] = "disc" if is_disc else "rectangle"
    lamp.settings["luxel_light_size"] = math.sqrt(width * height) if is_disc else [width, height]
    if is_disc and not math.isclose(width, height, rel_tol=0.05):
        lamp.losses.append("its ellipse becomes a disc of the same area")
    if light.spread < NOISY_SPREAD:
        lamp.losses.append("its spread is so narrow that it needs many samples; a spot lamp needs few")

    half = min(max(light.spread, NARROWEST_SPREAD), math.pi) / 2
    color, web = apply_nodes(light, half, lamp.losses)
    candela = color * power_of(light, width * height * (math.pi / 4 if is_disc else 1))
    candela /= math.pi if bpy.app.version >= (4, 0) else 4
    if half > math.pi / 2 - 1e-4:
        return candela, web and web.times(lambda x, y, z: -z)

    def through_grid(x: Any, y: Any, z: Any) -> Any:
        """The cosine, times what passes the slats of a soft box (the model of Cycles), which keeps the power."""
        return np.maximum(-z * math.tan(half) - np.hypot(x, y), 0) / (math.tan(half) - half)

    return candela, (web or even_web(half, True)).times(through_grid)


def convert(light: Any, scale: Any, is_baked: bool) -> Lamp | None:
    """`scale` has the lengths of its object's axes. A lamp that gives no light is None."""
    lamp = Lamp({"name": light.name})
    if min(scale) == 0 or (light.type == "AREA" and light.cycles.is_portal):
        return None
    if light.type == "SUN":
        intensity, web = sun(light, lamp)
    elif light.type == "POINT":
        intensity, web = point(light, math.pi, lamp)
    elif light.type == "SPOT":
        intensity, web = spot(light, scale, is_baked, lamp)
    else:
        intensity, web = area(light, scale, lamp)
    if intensity.min() < 0:
        lamp.losses.append("its negative light is left out")
    peak, web_peak = max(float(intensity.max()), 0), float(web.values.max()) if web else 1
    lamp.light["intensity"] = peak * web_peak
    lamp.light["color"] = (np.maximum(intensity, 0) / peak).tolist() if peak else [1, 1, 1]
    if web and web_peak > 0:
        lamp.ies = Web(web.vertical, web.horizontal, web.values / web_peak).as_ies()
        lamp.settings["luxel_ies_multiplier"] = peak * web_peak
    return lamp if "type" in lamp.light else None
