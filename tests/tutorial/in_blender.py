"""Follows the tutorial's step in Blender's window, and leaves screenshots in the current folder.

usage: blender room.blend --python in_blender.py

It cancels one bake, lets another finish, and checks that Blender's events were handled all the while.
"""

import importlib
import os
import subprocess
import time
import traceback
from pathlib import Path

import bpy

LONGEST_PAUSE_SECONDS = 3
PANEL_SIZE, BELOW_PANEL = (340, 242), 84  # Pixels.
PACKAGE = "bl_ext.user_default.luxel"
latest = importlib.import_module(f"{PACKAGE}.operators").Latest


def areas():
    return {area.type: area for area in bpy.context.window_manager.windows[0].screen.areas}


def inside(kind):
    area = areas()[kind]
    region = next(region for region in area.regions if region.type == "WINDOW")
    return bpy.context.temp_override(window=bpy.context.window_manager.windows[0], area=area, region=region)


def press(operator, **properties):
    with inside("PROPERTIES"):
        return operator("INVOKE_DEFAULT", **properties)


def screenshot(path, box=None):
    """From the X server, since Blender's own are black with software OpenGL."""
    code = f"from PIL import ImageGrab; ImageGrab.grab({box}).save({path!r})"
    subprocess.run(["/usr/bin/python3", "-c", code], check=True)


def wait_until(condition):
    while not condition():
        before = time.monotonic()
        yield 0.1
        assert not latest.job or time.monotonic() - before < LONGEST_PAUSE_SECONDS, "Blender has stopped responding"


def arrange():
    with inside("OUTLINER"):
        bpy.ops.screen.area_close()
    yield 1
    area, window = areas()["PROPERTIES"], bpy.context.window_manager.windows[0]
    edge = {"x": area.x - 2, "y": area.y + area.height // 2}
    window.cursor_warp(*edge.values())
    yield 1
    with bpy.context.temp_override(window=window):
        bpy.ops.screen.area_move(**edge, delta=area.width - PANEL_SIZE[0])
    area.spaces.active.context = "RENDER"
    view = areas()["VIEW_3D"].spaces.active
    view.region_3d.view_perspective, view.region_3d.view_camera_zoom = "CAMERA", 30
    view.overlay.show_overlays = False
    yield 1
    for _ in range(4):
        with inside("PROPERTIES"):
            bpy.ops.view2d.scroll_down(page=True)
        yield 0.3


def steps():
    yield from arrange()
    bpy.context.scene.luxel.texels_per_meter = 32
    assert press(bpy.ops.luxel.bake) == {"RUNNING_MODAL"}
    yield from wait_until(lambda: latest.status.fraction > 0.2 or not latest.job)
    area = areas()["PROPERTIES"]
    bottom = bpy.context.window_manager.windows[0].height - area.y - BELOW_PANEL
    screenshot("panel.png", (area.x, bottom - PANEL_SIZE[1], area.x + area.width, bottom))
    press(bpy.ops.luxel.cancel)
    yield from wait_until(lambda: not latest.job)
    assert not latest.error and not bpy.data.libraries

    press(bpy.ops.luxel.bake)
    yield from wait_until(lambda: not latest.job)
    assert not latest.error and areas()["VIEW_3D"].spaces.active.shading.type == "MATERIAL"
    yield 5
    while bpy.app.is_job_running("SHADER_COMPILATION"):
        yield 1
    yield 20
    screenshot("viewport.png")

    press(bpy.ops.luxel.export)
    yield 5
    window = bpy.context.window_manager.windows[-1]
    with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
        bpy.ops.file.execute()
    yield from wait_until(lambda: Path("room_three").is_dir() or latest.error)
    yield from wait_until(lambda: not latest.job)
    assert not latest.error and Path("room_three/index.html").is_file()
    assert importlib.import_module(f"{PACKAGE}.engines").servers, "the page was not opened"


def advance(running):
    try:
        return next(running)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


running = steps()
bpy.app.timers.register(lambda: advance(running), first_interval=2)
