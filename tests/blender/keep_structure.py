"""Checks that an export keeps what a game needs besides light: names, settings, cameras, animation and skins.

usage: blender --background --python keep_structure.py -- FOLDER

It leaves its files in FOLDER, for Khronos' validator.
"""

import sys
from pathlib import Path

import bpy

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[2] / "tools/blender")]

import scenes  # noqa: E402
from luxel.convert import export_scene  # noqa: E402
from luxel.glb import Glb  # noqa: E402

FOLDER = Path(sys.argv[-1])


def slide(thing):
    for frame, thing.location.x in ((1, 0), (10, 1)):
        thing.keyframe_insert("location", frame=frame)
    return thing


def build():
    floor = scenes.floor()
    floor["luxel_density"], floor["surface"], floor.data["luxel_role"] = 2, "wood", "receiver"
    floor.data.materials[0].name = "Boards"
    scenes.add("Other camera", bpy.data.cameras.new("Other"))
    bpy.context.scene.camera = scenes.add("View", bpy.data.cameras.new("View"), parent=scenes.add("Tripod"))
    scenes.lamp("SPOT", spot_blend=0.5).data["luxel_light_group"] = "hall"
    scenes.square("Beam", None, visible_camera=False)

    skeleton = bpy.context.view_layer.objects.active = scenes.add("Skeleton", bpy.data.armatures.new("Skeleton"))
    bpy.ops.object.mode_set(mode="EDIT")
    skeleton.data.edit_bones.new("Bone").tail = (0, 0, 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    figure = scenes.square("Figure", scenes.material(lambda n: n("BsdfDiffuse", {"Color": scenes.checks(n)})))
    figure.vertex_groups.new(name="Bone").add(range(4), 1, "REPLACE")
    figure.parent = figure.modifiers.new("Skin", "ARMATURE").object = skeleton
    face = scenes.square("Face", None)
    face.shape_key_add()
    face.shape_key_add(name="Smile").data[0].co.z = 1

    gate = bpy.data.collections.new("Gate")
    gate.objects.link(door := slide(scenes.square("Door", None)))
    bpy.context.scene.collection.objects.unlink(door)
    scenes.add("Gate", instance_type="COLLECTION", instance_collection=gate, location=(0, 5, 0))
    kit = bpy.data.collections.new("Kit")
    marker = scenes.add("Marker", collection=kit, location=(0, 0, 2))
    marker["team"], marker["luxel_role"] = 3, "ignore"
    scenes.add("Hull", floor.data, kit, parent=marker)
    scenes.add("Kit", instance_type="COLLECTION", instance_collection=kit)
    slide(scenes.square("Lift", None))["luxel_mobility"] = "static"
    bpy.context.view_layer.objects.active = floor
    bpy.ops.object.mode_set(mode="EDIT")


def main():
    bpy.ops.wm.read_homefile(use_empty=True)
    assert export_scene(FOLDER / "empty.glb").losses == []
    bpy.ops.wm.read_homefile(use_empty=True)
    build()
    (moving,) = export_scene(FOLDER / "structure.glb").losses
    assert moving.startswith('"Face", "Figure", "Gate": it can move'), moving

    gltf = Glb.read(FOLDER / "structure.glb").json
    nodes = {node["name"]: node for node in gltf["nodes"]}
    mesh = gltf["meshes"][nodes["Floor"]["mesh"]]
    assert nodes["Floor"]["extras"] == {"luxel_density": 2, "surface": "wood"}
    assert (mesh["name"], mesh["extras"]) == ("Floor", {"luxel_role": "receiver"})
    assert gltf["materials"][mesh["primitives"][0]["material"]]["name"] == "Boards"
    assert nodes["Lamp"]["extras"]["luxel_light_group"] == "hall"
    assert nodes["View"]["camera"] == 0 and gltf["cameras"][0]["name"] == "View"
    assert "skin" in nodes["Figure"] and gltf["meshes"][nodes["Face"]["mesh"]]["extras"]["targetNames"] == ["Smile"]
    channels = [channel for animation in gltf["animations"] for channel in animation["channels"]]
    assert {gltf["nodes"][channel["target"]["node"]]["name"] for channel in channels} == {"Door", "Lift"}
    assert gltf["nodes"][nodes["Gate"]["children"][0]] is nodes["Door"]
    assert nodes["Marker"]["extras"]["team"] == 3 and nodes["Marker"]["translation"] == [0, 2, 0]
    assert nodes["Hull"]["extras"] == {"luxel_role": "ignore"} and nodes["Hull"]["mesh"] == nodes["Floor"]["mesh"]
    print("passed the check that names, settings, cameras, animation and skins are kept")


main()
