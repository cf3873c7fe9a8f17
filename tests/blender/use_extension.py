"""Uses the installed extension on the tutorial's room, as a user would.

usage: blender --background ROOM.blend --python use_extension.py -- LUXEL
"""

import importlib
import sys
import time
import unittest
import urllib.request
import warnings
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))

import scenes  # noqa: E402

PACKAGE = "bl_ext.user_default.luxel"
baking, engines, glb, job, operators = (
    importlib.import_module(f"{PACKAGE}.{name}") for name in ("baking", "engines", "glb", "job", "operators")
)
LUXEL = str(Path(sys.argv[-1]).resolve())
ROOM = Path(bpy.data.filepath)
RUNNING_STATE = {"rna_type", "session_uid", "execution_time", "depsgraph", "all_ids", "preview", "is_runtime_data"}


def dump(value, seen):
    """All that Python can read of it. Other data-blocks are only named."""
    if isinstance(value, bpy.types.ID) and seen and not value.is_embedded_data:
        return value.name_full
    if isinstance(value, bpy.types.bpy_struct):
        key = (value.as_pointer(), value.bl_rna.identifier)
        if key in seen:
            return None
        seen.add(key)
        names = [name for name in value.bl_rna.properties.keys() if name not in RUNNING_STATE]  # noqa: SIM118
        return {name: dump(getattr(value, name, None), seen) for name in names}
    if isinstance(value, str | set | int | float | None):
        return value
    return [dump(item, seen) for item in (value[:] if hasattr(value, "__len__") else ())]


def state():
    bpy.context.view_layer.update()
    kinds = ("objects", "meshes", "curves", "materials", "lights", "images", "node_groups", "collections", "libraries")
    for _ in range(2):  # Reading a mesh makes some of its optional layers.
        found = {(kind, data.name): dump(data, set()) for kind in kinds for data in getattr(bpy.data, kind)}
    for thing in bpy.context.view_layer.objects:
        found["custom and hidden", thing.name] = (list(thing.keys()), thing.hide_get())
    return found


def lit_mesh(thing):
    return thing.evaluated_get(bpy.context.evaluated_depsgraph_get()).data


class ExtensionTest(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore", DeprecationWarning)  # dump() reads every property.
        bpy.ops.wm.open_mainfile(filepath=str(ROOM))
        bpy.context.preferences.addons[PACKAGE].preferences.command = LUXEL
        self.scene = bpy.context.scene
        scenes.assign(self.scene.luxel, quality="DRAFT", device="CPU", texels_per_meter=6)
        self.baked = baking.folder_of(self.scene) / baking.BAKED

    def assert_unchanged(self, before):
        after = state()
        self.assertEqual([key for key in before.keys() | after.keys() if before.get(key) != after.get(key)], [])

    def test_a_bake_comes_back_and_is_removed(self):
        objects = bpy.data.objects
        props = bpy.data.collections.new("Props")
        props.objects.link(objects["Crate"].copy())
        shelf = scenes.add("Instancer", instance_type="COLLECTION", instance_collection=props, location=(0, -1, 0))
        objects["Books"].modifiers.new("Thick", "SOLIDIFY")
        objects["Shelf"].luxel_role = "OCCLUDER"
        objects["Lamp"].data.luxel_light_mode = "MIXED"
        self.assertEqual(objects["Shelf"]["luxel_role"], "occluder")
        before, saved, has_backups = state(), ROOM.read_bytes(), list(ROOM.parent.glob("*.blend?"))

        self.assertEqual(bpy.ops.luxel.bake(), {"FINISHED"})
        self.assertEqual(operators.Latest.status.warnings, [])
        for name in ("Floor", "Books", "Ball"):
            self.assertIn("Lightmap", lit_mesh(objects[name]).uv_layers)
            self.assertNotIn("Lightmap", objects[name].data.uv_layers)
        self.assertNotIn("Lightmap", lit_mesh(objects["Shelf"]).uv_layers)
        self.assertTrue(shelf.hide_get() and "Lightmap" in shelf.children[0].data.uv_layers)
        np.testing.assert_allclose(shelf.children[0].dimensions, objects["Crate"].dimensions, atol=1e-4)
        nodes = {node["name"]: node for node in glb.Glb.read(self.baked).json["nodes"]}
        self.assertEqual(nodes["Lamp"]["extras"]["luxel_light_mode"], "mixed")

        first = self.baked.read_bytes()
        self.assertEqual(bpy.ops.luxel.bake(), {"FINISHED"})
        self.assertTrue(self.baked.read_bytes() == first, "what came back has changed the next bake")
        self.assertEqual(len(objects["Floor"].modifiers), 1)

        self.assertEqual(bpy.ops.luxel.remove(), {"FINISHED"})
        self.assert_unchanged(before)
        self.assertTrue(ROOM.read_bytes() == saved and list(ROOM.parent.glob("*.blend?")) == has_backups)
        objects["Floor"].data.vertices[0].co.z += 0.01
        self.assertRaises(AssertionError, self.assert_unchanged, before)

    def test_each_engine_gets_its_export(self):
        scenes.assign(self.scene.luxel, light_groups=True, occlusion_distance=1)
        self.assertEqual(bpy.ops.luxel.bake(), {"FINISHED"})
        project = ROOM.with_name("game")
        project.mkdir()
        (project / "project.godot").touch()
        for self.scene.luxel.engine in engines.ENGINES:
            path = str(project / "levels/room") if self.scene.luxel.engine == "GODOT" else ""
            self.assertEqual(bpy.ops.luxel.export(filepath=path), {"FINISHED"})
        made = ["game/levels/room.glb", "game/addons/luxel/plugin.cfg", "room_pages/manifest.json", "room_raylib.glb"]
        for name in (*made, "room_babylon.glb", "room_unlit.glb", "room_lightmap.glb", "room_occlusion.glb"):
            self.assertTrue((ROOM.parent / name).is_file(), name)
        self.assertIn("lightGroups", glb.Glb.read(self.baked).json["extensions"]["LUXEL_lightmap"])
        address = engines.serve(ROOM.with_name("room_three"))
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            self.assertIn(b"loadBake", page.read())
        engines.stop_serving()

    def test_a_bake_tells_its_losses_and_progress_and_can_be_cancelled(self):
        self.scene.name = "Cancelled"
        scenes.assign(self.scene.luxel, quality="FINAL", texels_per_meter=60)
        scenes.lamp("AREA", shape="ELLIPSE", size_y=0.1).name = "Oval"
        before, status, folder = state(), job.Status(), baking.folder_of(self.scene)
        running = job.Job(baking.steps(LUXEL, self.scene, status), status, folder / "log.txt")
        self.addCleanup(running.close)
        while running.advance():
            if status.label == "Baking":
                self.assertIn('"Oval"', status.warnings[0])
            elif status.label.startswith("Trace"):
                running.cancel()
            time.sleep(0.05)
        self.assertTrue(running.cancelled_at and 0.05 < status.fraction < 0.9)
        self.assertEqual(running.process.returncode, 1)
        self.assertFalse((folder / baking.BAKED).exists())
        self.assert_unchanged(before)

    def test_a_failure_names_its_cause(self):
        bpy.data.objects["Crate"]["luxel_role"] = "door"
        self.assertRaisesRegex(RuntimeError, "luxel_role", bpy.ops.luxel.bake)
        bpy.context.preferences.addons[PACKAGE].preferences.command = str(ROOM.with_name("missing"))
        self.assertRaisesRegex(RuntimeError, "not found. Install it", bpy.ops.luxel.bake)


result = unittest.TextTestRunner(verbosity=2).run(unittest.defaultTestLoader.loadTestsFromTestCase(ExtensionTest))
assert result.wasSuccessful() and result.testsRun
