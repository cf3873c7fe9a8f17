"""Showing a bake on the user's own objects, and taking it off again.

All its data is linked from one library. An object gets only a modifier, which is off for rendering and for editing.
"""

from pathlib import Path
from typing import Any

import bpy

LIBRARY = "luxel_preview.blend"
MODIFIER = "Luxel Bake"
OWNER = "luxel_owner"  # On each of the library's node groups: the full name of the object that it is for.
HIDES = "luxel_hides_in"  # On a stand-in: the view layer in which it has hidden its parent.


def is_ours(data: Any) -> bool:
    return bool(data and data.library and bpy.path.basename(data.library.filepath) == LIBRARY)


def modifiers_of(thing: Any) -> list[Any]:
    """Those that have lost their library are known by their name."""
    found = [modifier for modifier in thing.modifiers if modifier.type == "NODES"]
    return [at for at in found if is_ours(at.node_group) or (not at.node_group and at.name == MODIFIER)]


def is_shown(scene: Any) -> bool:
    return any(HIDES in thing or modifiers_of(thing) for thing in scene.objects)


def takes_modifier(thing: Any) -> bool:
    """Whether a modifier can replace all that it shows."""
    is_local = not thing.library and not thing.override_library
    return (
        is_local
        and thing.type in ("MESH", "CURVE", "FONT")
        and thing.instance_type == "NONE"
        and not thing.particle_systems
    )


def add_modifier(thing: Any, tree: Any) -> None:
    active = thing.modifiers.active
    modifier = thing.modifiers.new(MODIFIER, "NODES")
    modifier.node_group = tree
    modifier.show_render = modifier.show_in_editmode = modifier.show_expanded = False
    if active:
        thing.modifiers.active = active


def add_stand_in(scene: Any, thing: Any, tree: Any) -> None:
    layer = bpy.context.view_layer if bpy.context.scene == scene else scene.view_layers[0]
    if not thing.visible_get(view_layer=layer):
        return
    stand_in = bpy.data.objects.new(tree.name, tree["baked"].data)
    stand_in.parent, stand_in[HIDES] = thing, layer.name
    stand_in.hide_render = stand_in.hide_select = True
    scene.collection.objects.link(stand_in)
    thing.hide_set(True, view_layer=layer)


def show(scene: Any, library: Path) -> None:
    remove(scene)
    for other in bpy.data.libraries:
        if Path(bpy.path.abspath(other.filepath)).resolve() == library.resolve():
            bpy.data.libraries.remove(other)
            break
    with bpy.data.libraries.load(str(library), link=True, relative=bool(bpy.data.filepath)) as (available, linked):
        linked.node_groups = available.node_groups
    objects = {thing.name_full: thing for thing in scene.objects}
    for tree in linked.node_groups:
        thing = objects.get(tree[OWNER])
        if thing and takes_modifier(thing):
            add_modifier(thing, tree)
        elif thing:
            add_stand_in(scene, thing, tree)


def remove(scene: Any) -> None:
    used = []
    for thing in list(scene.objects):
        for modifier in modifiers_of(thing):
            used.append(modifier.node_group)
            thing.modifiers.remove(modifier)
        if HIDES in thing:
            used.append(thing.data)
            layer = scene.view_layers.get(thing[HIDES])
            if layer and thing.parent and thing.parent.name in layer.objects:
                thing.parent.hide_set(False, view_layer=layer)
            bpy.data.objects.remove(thing)
    for library in {data.library for data in used if is_ours(data)}:
        bpy.data.libraries.remove(library)
