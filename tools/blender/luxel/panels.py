"""The panels, in the Properties editor's tabs for the render, an object, a lamp and a material."""

import textwrap
from typing import Any

import bpy

from . import command, viewport
from .operators import Latest

CHARACTER_PIXELS, MARGIN_PIXELS = 6.2, 70
MOST_WARNINGS, MOST_LINES = 12, 8


def paragraph(context: Any, layout: Any, text: str, icon: str) -> None:
    width = (context.region.width / context.preferences.system.ui_scale - MARGIN_PIXELS) / CHARACTER_PIXELS
    lines = textwrap.wrap(text, max(int(width), 16))
    if len(lines) > MOST_LINES:  # A long list of names comes before its reason.
        lines[2 : 3 - MOST_LINES] = ["..."]
    column = layout.column(align=True)
    for index, line in enumerate(lines):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


class LuxelPanel(bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_space_type, bl_region_type = "Luxel", "PROPERTIES", "WINDOW"

    def show(self, owner: Any, *names: str) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        column = self.layout.column()
        for name in names:
            column.prop(owner, name)


class RenderPanel(LuxelPanel):
    bl_idname, bl_context = "LUXEL_PT_render", "render"

    def draw(self, context: Any) -> None:
        layout, settings = self.layout, context.scene.luxel
        if not command.find():
            box = layout.box()
            paragraph(context, box, command.HOW_TO_GET, "ERROR")
            box.prop(context.preferences.addons[__package__].preferences, "command", text="")
            return
        self.show(settings, "quality", "device")
        row = layout.row(align=True)
        row.scale_y = 1.5
        if Latest.job:
            row.progress(factor=Latest.status.fraction, text=f"{Latest.status.fraction:.0%}  {Latest.status.label}")
            row.operator("luxel.cancel", text="", icon="X")
        else:
            row.operator("luxel.bake", icon="RENDER_STILL")
        row = layout.row()
        row.enabled = viewport.is_shown(context.scene)
        row.operator("luxel.remove", icon="TRASH")
        layout.separator()
        self.show(settings, "engine")
        layout.operator("luxel.export", icon="EXPORT")

        warnings = Latest.status.warnings
        box = layout.box() if warnings or Latest.error else None
        if Latest.error:
            paragraph(context, box, Latest.error, "CANCEL")
        for warning in warnings[:MOST_WARNINGS]:
            paragraph(context, box, warning, "ERROR")
        if len(warnings) > MOST_WARNINGS:
            paragraph(context, box, f"The console has {len(warnings) - MOST_WARNINGS} more.", "INFO")


class OptionsPanel(LuxelPanel):
    bl_idname, bl_parent_id, bl_label, bl_options = "LUXEL_PT_options", "LUXEL_PT_render", "Options", {"DEFAULT_CLOSED"}

    def draw(self, context: Any) -> None:
        self.show(context.scene.luxel, "texels_per_meter", "occlusion_distance")
        self.show(context.scene.luxel, "light_groups", "shadowmask", "reflections")


class ObjectPanel(LuxelPanel):
    bl_idname, bl_context = "LUXEL_PT_object", "object"

    def draw(self, context: Any) -> None:
        thing = context.object
        self.show(thing, "luxel_mobility", "luxel_role")
        if thing.type not in ("LIGHT", "CAMERA"):
            self.show(thing, "luxel_density", "luxel_light_group", "luxel_glass")
        if thing.type == "EMPTY":
            self.show(thing, "luxel_reflection_probe")


class LightPanel(LuxelPanel):
    bl_idname, bl_context = "LUXEL_PT_light", "data"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.light is not None

    def draw(self, context: Any) -> None:
        self.show(context.light, "luxel_light_mode", "luxel_light_group")


class MaterialPanel(LuxelPanel):
    bl_idname, bl_context = "LUXEL_PT_material", "material"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.material is not None

    def draw(self, context: Any) -> None:
        self.show(context.material, "luxel_role", "luxel_density", "luxel_light_group", "luxel_glass")


CLASSES = (RenderPanel, OptionsPanel, ObjectPanel, LightPanel, MaterialPanel)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)


def unregister() -> None:
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
