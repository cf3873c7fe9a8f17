"""Reading and rewriting shader node trees. A value is an output socket or a constant."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

LUMINANCE = (0.2126, 0.7152, 0.0722)

# Nodes whose outputs depend on nothing but their inputs.
FUNCTIONS = {
    *("VALUE", "RGB", "MATH", "VECT_MATH", "MIX", "MIX_RGB", "CLAMP", "MAP_RANGE", "VALTORGB", "RGBTOBW", "MAPPING"),
    *("BLACKBODY", "WAVELENGTH", "INVERT", "GAMMA", "HUE_SAT", "BRIGHTCONTRAST", "CURVE_RGB", "CURVE_VEC"),
    *("CURVE_FLOAT", "SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ", "COMBXYZ", "SEPRGB", "COMBRGB", "SEPHSV", "COMBHSV"),
}

# What a Light Path node gives for each kind of ray. Its other outputs are 0.
RAYS = {
    "camera": {"Is Camera Ray", "Ray Length"},
    "diffuse": {"Is Diffuse Ray", "Is Reflection Ray", "Ray Depth", "Diffuse Depth", "Ray Length"},
    "shadow": {"Is Shadow Ray", "Ray Depth", "Ray Length"},
}


def is_socket(value: Any) -> bool:
    return isinstance(value, bpy.types.NodeSocket)


def tree_of(owner: Any) -> Any:
    """The nodes that Cycles uses for a material, a light or a world, or None."""
    return owner.node_tree if bpy.app.version >= (5, 1) or owner.use_nodes else None


def new_tree(owner: Any) -> Any:
    if not tree_of(owner):
        owner.use_nodes = True
    return owner.node_tree


def output_input(tree: Any, name: str = "Surface") -> Any:
    """The socket that feeds an input of the tree's output, or None."""
    output = tree.get_output_node("CYCLES")
    return source_of(output.inputs[name]) if output else None


def source_of(socket: Any) -> Any:
    links = socket.links if socket.is_linked else ()
    return next((link.from_socket for link in links if not link.is_muted and link.from_socket.enabled), None)


def value_of(socket: Any) -> Any:
    """An input's value. It is None for a shader that is missing, and for a vector that the node supplies itself."""
    if source := source_of(socket):
        return source
    if socket.type not in ("VALUE", "INT", "BOOLEAN", "RGBA", "VECTOR") or socket.hide_value:
        return None
    return constant_of(socket)


def constant_of(socket: Any) -> Any:
    return np.array(socket.default_value[:3]) if socket.type in ("RGBA", "VECTOR") else float(socket.default_value)


def as_float(constant: Any) -> float:
    return float(np.dot(constant, LUMINANCE) if np.ndim(constant) else constant)


def set_input(socket: Any, value: Any) -> None:
    tree = socket.id_data
    for link in socket.links if socket.is_linked else ():
        tree.links.remove(link)
    if is_socket(value):
        tree.links.new(value, socket)
    elif value is None:
        pass
    elif socket.hide_value or socket.type == "SHADER":
        tree.links.new(add_node(tree, "CombineXYZ", *np.broadcast_to(value, 3)).outputs[0], socket)
    elif socket.type in ("RGBA", "VECTOR"):
        socket.default_value = (*np.broadcast_to(value, 3), 1)[: len(socket.default_value)]
    elif socket.type in ("VALUE", "INT", "BOOLEAN"):
        socket.default_value = type(socket.default_value)(as_float(value))


def add_node(tree: Any, kind: str, *inputs: Any, **properties: Any) -> Any:
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in properties.items():
        setattr(node, name, value)
    for socket, value in zip(node.inputs, inputs, strict=False):
        set_input(socket, value)
    return node


def replace(output: Any, value: Any) -> None:
    for target in [link.to_socket for link in output.links if not link.is_muted]:
        set_input(target, value)


def upstream(*values: Any) -> Iterator[Any]:
    """Every node on which the values depend."""
    seen, pending = set(), [value.node for value in values if is_socket(value)]
    while pending:
        node = pending.pop()
        if node.name not in seen:
            seen.add(node.name)
            yield node
            pending += [source.node for socket in node.inputs if socket.enabled and (source := source_of(socket))]


def varies(value: Any) -> bool:
    return any(node.type not in FUNCTIONS for node in upstream(value))


def copy_properties(source: Any, target: Any, skipped: Any = ()) -> None:
    for field in source.bl_rna.properties:
        if not field.is_readonly and field.identifier not in skipped:
            with contextlib.suppress(TypeError, AttributeError):  # Some apply only in another mode of the node.
                setattr(target, field.identifier, getattr(source, field.identifier))


def copy_node(node: Any, tree: Any) -> Any:
    copy = tree.nodes.new(node.bl_idname)
    copy_properties(node, copy, bpy.types.Node.bl_rna.properties.keys())
    copy.mute = node.mute
    if node.type == "VALTORGB":
        copy_properties(node.color_ramp, copy.color_ramp)
        stops = copy.color_ramp.elements
        stops.remove(stops[1])
        for index, stop in enumerate(node.color_ramp.elements):
            copy_properties(stop, stops.new(stop.position) if index else stops[0])
    elif node.type.startswith("CURVE_"):
        copy_properties(node.mapping, copy.mapping)
        for curve, copied in zip(node.mapping.curves, copy.mapping.curves, strict=True):
            while len(copied.points) < len(curve.points):
                copied.points.new(0, 0)
            for point, copied_point in zip(curve.points, copied.points, strict=True):
                copy_properties(point, copied_point)
        copy.mapping.update()
    for old, new in zip([*node.inputs, *node.outputs], [*copy.inputs, *copy.outputs], strict=False):
        if hasattr(old, "default_value"):
            new.default_value = old.default_value
    return copy


def socket_named(sockets: Any, identifier: str) -> Any:
    return next((socket for socket in sockets if socket.identifier == identifier), None)


def converted_for(socket: Any, value: Any) -> Any:
    """A value as it is once it has passed through a socket, which may take the luminance of a colour."""
    if socket.type != "VALUE" or value is None:
        return value
    if not is_socket(value):
        return as_float(value)
    return value if value.type == "VALUE" else add_node(value.id_data, "Math", value, 0.0, operation="ADD").outputs[0]


def ungroup(group: Any) -> None:
    tree, inner = group.id_data, group.node_tree
    borders = ("GROUP_INPUT", "GROUP_OUTPUT", "FRAME")
    copies = {node.name: copy_node(node, tree) for node in inner.nodes if node.type not in borders}

    def outside(socket: Any) -> Any:
        if socket.node.type != "GROUP_INPUT":
            return socket_named(copies[socket.node.name].outputs, socket.identifier)
        given = socket_named(group.inputs, socket.identifier)
        return converted_for(given, value_of(given)) if given else None

    for link in inner.links:
        copy = copies.get(link.to_node.name)
        if copy and not link.is_muted and (target := socket_named(copy.inputs, link.to_socket.identifier)):
            value = outside(link.from_socket)
            if copy.type == "REROUTE" and value is not None and not is_socket(value):
                value = add_node(tree, "CombineXYZ", *np.broadcast_to(value, 3)).outputs[0]
            set_input(target, value)
    last = next((node for node in inner.nodes if node.type == "GROUP_OUTPUT" and node.is_active_output), None)
    for output in group.outputs:
        result = socket_named(last.inputs, output.identifier) if last else None
        value = value_of(result) if result else None
        replace(output, converted_for(output, outside(value) if is_socket(value) else value))


def flatten(tree: Any) -> None:
    """Leaves no groups, reroutes, muted nodes or constant nodes between the nodes that matter."""
    tree.animation_data_clear()
    while groups := [node for node in tree.nodes if node.type == "GROUP" and node.outputs and not node.mute]:
        for group in groups:
            if group.node_tree:
                ungroup(group)
            tree.nodes.remove(group)
    for node in list(tree.nodes):
        if node.type == "REROUTE":
            replace(node.outputs[0], source_of(node.inputs[0]))
        elif node.mute:
            passed = {link.to_socket.identifier: source_of(link.from_socket) for link in node.internal_links}
            for output in node.outputs:
                replace(output, passed.get(output.identifier))
        else:
            continue
        tree.nodes.remove(node)
    for node in [node for node in tree.nodes if node.type in ("VALUE", "RGB")]:
        replace(node.outputs[0], constant_of(node.outputs[0]))


def mean_fresnel(ior: float) -> float:
    """A dielectric's reflectance under even light."""
    cosine = np.sqrt((np.arange(256) + 0.5) / 256)
    g = np.sqrt(np.maximum(ior * ior - 1 + cosine * cosine, 0))
    a, b = (g - cosine) / (g + cosine), (cosine * (g + cosine) - 1) / (cosine * (g - cosine) + 1)
    return float(np.mean(0.5 * a * a * (1 + b * b)))


def fix_ray(tree: Any, ray: str) -> None:
    """Makes a flat tree the same for all rays: as it is for one kind, and averaged over their directions."""
    for node in list(tree.nodes):
        if node.type == "LIGHT_PATH":
            for output in node.outputs:
                replace(output, float(output.name in RAYS[ray]))
        elif node.type == "FRESNEL":
            replace(node.outputs[0], mean_fresnel(node.inputs["IOR"].default_value))
        elif node.type == "LAYER_WEIGHT":
            blend = min(max(node.inputs["Blend"].default_value, 0), 1 - 1e-5)
            exponent = 2 * blend if blend < 0.5 else 0.5 / (1 - blend)
            replace(node.outputs["Fresnel"], mean_fresnel(1 / (1 - blend)))
            replace(node.outputs["Facing"], exponent / (exponent + 2))


def multiply(a: Any, b: Any) -> Any:
    for first, second in ((a, b), (b, a)):
        if equals(first, 0) or equals(second, 1):
            return first
    return apply("MULTIPLY", np.multiply, a, b)


def add(a: Any, b: Any) -> Any:
    return a if equals(b, 0) else b if equals(a, 0) else apply("ADD", np.add, a, b)


def subtract(a: Any, b: Any) -> Any:
    return a if equals(b, 0) else apply("SUBTRACT", np.subtract, a, b)


def divide(a: Any, b: Any) -> Any:
    """As in Cycles, it is 0 where `b` is."""
    if equals(a, 0) or equals(b, 1):
        return a
    return apply("DIVIDE", lambda x, y: x / np.where(y == 0, math.inf, y), a, b)


def lerp(a: Any, b: Any, t: Any) -> Any:
    if equals(t, 0) or equals(a, b):
        return a
    return b if equals(t, 1) else add(a, multiply(subtract(b, a), t))


def equals(a: Any, b: Any) -> bool:
    if is_socket(a) or is_socket(b):
        return is_socket(a) and is_socket(b) and bool(a == b)
    return bool(np.allclose(a, b, rtol=0, atol=1e-6))


def apply(operation: str, function: Any, a: Any, b: Any) -> Any:
    if not is_socket(a) and not is_socket(b):
        return function(a, b)
    return add_node((a if is_socket(a) else b).id_data, "VectorMath", a, b, operation=operation).outputs[0]
