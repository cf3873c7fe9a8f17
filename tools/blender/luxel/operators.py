"""Bake, Cancel, Remove and Export. From a button a job runs in the background, and a script waits for it."""

import time
from pathlib import Path
from typing import Any

import bpy
from bpy.props import StringProperty

from . import baking, command, engines, viewport
from .job import Failure, Job, Status, Steps

POLL_SECONDS = 0.1


class Latest:
    """The job that is running, and how the last one went."""

    job: Job | None = None
    status = Status()
    error = ""


def redraw(context: Any) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()


class JobOperator(bpy.types.Operator):  # type: ignore[misc]
    def steps(self, context: Any, luxel: str) -> Steps:
        raise NotImplementedError

    def on_success(self, context: Any) -> None:
        """For a job that was started from the interface."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Latest.job is None

    def fail(self, message: str) -> set[str]:
        Latest.error = message
        self.report({"ERROR"}, message)
        return {"CANCELLED"}

    def advance(self) -> set[str] | None:
        """The operator's result, once it has one."""
        job = Latest.job
        if not job:
            return {"CANCELLED"}
        running, known = False, len(job.status.warnings)
        try:
            running = job.advance()
        except (Failure, OSError) as failure:
            return self.fail(str(failure))
        finally:
            for warning in job.status.warnings[known:]:
                print(f"Warning: {warning}", flush=True)
            if not running:
                stop()
        return None if running else {"CANCELLED" if job.cancelled_at else "FINISHED"}

    def run(self, context: Any, waits: bool) -> set[str]:
        Latest.status, Latest.error = Status(), ""
        luxel = command.find()
        if not luxel:
            return self.fail(command.HOW_TO_GET)
        try:
            log = baking.folder_of(context.scene) / f"{self.bl_label.lower()}.log"
            Latest.job = Job(self.steps(context, luxel), Latest.status, log)
        except OSError as failure:
            return self.fail(str(failure))
        if result := self.advance():
            return result
        if waits or bpy.app.background:
            while not (result := self.advance()):
                time.sleep(POLL_SECONDS)
            return result
        self.timer = context.window_manager.event_timer_add(POLL_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        result = self.advance()
        redraw(context)
        if not result:
            return {"PASS_THROUGH"}
        context.window_manager.event_timer_remove(self.timer)
        if "FINISHED" in result:
            self.on_success(context)
        return result

    def cancel(self, context: Any) -> None:
        """Blender is quitting, or opening another file."""
        if hasattr(self, "timer"):
            context.window_manager.event_timer_remove(self.timer)
            stop()


def stop() -> None:
    job, Latest.job = Latest.job, None
    if job:
        job.close()


class Bake(JobOperator):
    """Bake the scene's light as Cycles would render it, and show it in the viewport"""

    bl_idname, bl_label, bl_options = "luxel.bake", "Bake", {"UNDO"}

    def steps(self, context: Any, luxel: str) -> Steps:
        return baking.steps(luxel, context.scene, Latest.status)

    def execute(self, context: Any) -> set[str]:
        return self.run(context, waits=True)

    def invoke(self, context: Any, _: Any) -> set[str]:
        return self.run(context, waits=False)

    def on_success(self, context: Any) -> None:
        for area in context.screen.areas:
            if area.type == "VIEW_3D" and area.spaces.active.shading.type == "SOLID":
                area.spaces.active.shading.type = "MATERIAL"  # Solid shows no lightmap.


class Export(JobOperator):
    """Write the last bake for the chosen engine"""

    bl_idname, bl_label = "luxel.export", "Export"
    __annotations__ = {"filepath": StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})}

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("Bake the scene first")
        return Latest.job is None and (baking.folder_of(context.scene) / baking.BAKED).is_file()

    def steps(self, context: Any, luxel: str) -> Steps:
        self.engine = context.scene.luxel.engine
        path = self.filepath or usual_target(self.engine)
        path = path if engines.ENGINES[self.engine].is_folder else bpy.path.ensure_ext(path, ".glb")
        self.target = Path(bpy.path.abspath(path)).absolute()
        return engines.steps(luxel, baking.folder_of(context.scene) / baking.BAKED, self.engine, self.target)

    def execute(self, context: Any) -> set[str]:
        return self.run(context, waits=not self.options.is_invoke)

    def invoke(self, context: Any, _: Any) -> set[str]:
        if self.filepath or bpy.app.background:
            return self.execute(context)
        self.filepath: str = usual_target(context.scene.luxel.engine)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def on_success(self, context: Any) -> None:
        self.report({"INFO"}, f"Exported {self.target}")
        if self.engine == "THREE":
            bpy.ops.wm.url_open(url=engines.serve(self.target))


def usual_target(engine: str) -> str:
    file = Path(bpy.data.filepath or Path.home() / "untitled")
    return str(file.with_name(f"{file.stem}_{engine.lower()}{'' if engines.ENGINES[engine].is_folder else '.glb'}"))


class Cancel(bpy.types.Operator):  # type: ignore[misc]
    """Stop. If the scene has not changed, the next bake goes on from here"""

    bl_idname, bl_label = "luxel.cancel", "Cancel"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return Latest.job is not None

    def execute(self, context: Any) -> set[str]:
        if Latest.job:
            Latest.job.cancel()
        return {"FINISHED"}


class Remove(bpy.types.Operator):  # type: ignore[misc]
    """Take the bake off the scene's objects. It can still be exported"""

    bl_idname, bl_label, bl_options = "luxel.remove", "Remove from Objects", {"UNDO"}

    def execute(self, context: Any) -> set[str]:
        viewport.remove(context.scene)
        return {"FINISHED"}


CLASSES = (Bake, Export, Cancel, Remove)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)


def unregister() -> None:
    stop()
    engines.stop_serving()
    for kind in CLASSES:
        bpy.utils.unregister_class(kind)
