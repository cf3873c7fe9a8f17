"""The extension's settings.

Those of objects, lamps and materials are views of the custom properties that Luxel reads from any glTF export. So a
file needs no extension to keep them, and one that is left at its default stores nothing.
"""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty

from .engines import ENGINES

INHERIT = ("INHERIT", "Automatic", "As its parent has it, or else as Luxel would choose")
MOBILITIES = [
    INHERIT,
    ("STATIC", "Static", "Baked as it stands, even if it is animated"),
    ("MOVABLE", "Movable", "Left out of the bake, and lit by probes"),
]
ROLES = [
    INHERIT,
    ("RECEIVER", "Receiver", "Gets a lightmap"),
    ("OCCLUDER", "Occluder", "Blocks and bounces light, and is lit by probes"),
    ("IGNORE", "Ignore", "Neither baked nor drawn, as for a collision mesh"),
]
LIGHT_MODES = [
    INHERIT,
    ("BAKED", "Baked", "Its direct and bounced light are baked"),
    ("MIXED", "Mixed", "Its bounced light and its shadowmask are baked, and the engine adds its direct light"),
    ("REALTIME", "Real-time", "None of its light is baked"),
]
QUALITIES = [
    ("DRAFT", "Draft", "2 % noise on 1 million texels, to place lights"),
    ("NORMAL", "Normal", "1 % noise on 4 million texels, to ship most scenes"),
    ("FINAL", "Final", "0.5 % noise on 16 million texels, for large or dimly lit levels"),
]
DEVICES = [("AUTO", "Automatic", "A GPU, if there is one"), ("CPU", "CPU", ""), ("GPU", "GPU", "")]


def store(owner: Any, key: str, value: Any, default: Any) -> None:
    if value != default:
        owner[key] = value
    elif key in owner:
        del owner[key]
    owner.update_tag()


def word_setting(key: str, items: list[tuple[str, str, str]], **options: Any) -> Any:
    words = [identifier.lower() for identifier, _, _ in items]

    def read(owner: Any) -> int:
        word = str(owner.get(key, "")).lower()
        return words.index(word) if word in words else 0

    def write(owner: Any, index: int) -> None:
        store(owner, key, words[index], words[0])

    return EnumProperty(items=items, get=read, set=write, options=set(), **options)


def setting(key: str, kind: Any, default: Any, **options: Any) -> Any:
    def read(owner: Any) -> Any:
        try:
            return type(default)(owner.get(key, default))
        except (TypeError, ValueError):  # The bake names a bad value.
            return default

    def write(owner: Any, value: Any) -> None:
        store(owner, key, value, default)

    return kind(get=read, set=write, default=default, options=set(), **options)


def settings_by_type() -> dict[tuple[Any, str], Any]:
    thing, light, material = bpy.types.Object, bpy.types.Light, bpy.types.Material
    density: Any = {"name": "Density", "description": "A factor on its texels a metre", "min": 0.001, "max": 1000}
    glass = {"name": "Glass", "description": "Let light through, tinted by the base colour"}
    group = {"name": "Light Group", "description": "Lights and emission that a game can dim together", "maxlen": 31}
    probe = {"name": "Reflection Probe", "description": "Capture reflections here, in a box that is fitted to the room"}
    listed: list[Any] = [
        ((thing,), "luxel_mobility", word_setting, [MOBILITIES], {"name": "Mobility"}),
        ((thing, material), "luxel_role", word_setting, [ROLES], {"name": "Role"}),
        ((thing, material), "luxel_density", setting, [FloatProperty, 1.0], {**density, "soft_max": 16}),
        ((thing, material), "luxel_glass", setting, [BoolProperty, False], glass),
        ((thing, light, material), "luxel_light_group", setting, [StringProperty, ""], group),
        ((light,), "luxel_light_mode", word_setting, [LIGHT_MODES], {"name": "Mode"}),
        ((thing,), "luxel_reflection_probe", setting, [BoolProperty, False], probe),
    ]
    return {(kind, key): make(key, *given, **options) for kinds, key, make, given, options in listed for kind in kinds}


class SceneSettings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "quality": EnumProperty(name="Quality", items=QUALITIES, default="NORMAL", options=set()),
        "device": EnumProperty(name="Device", items=DEVICES, options=set()),
        "texels_per_meter": FloatProperty(
            name="Texels per Metre", description="0 chooses the most that fit the quality", min=0, options=set()
        ),
        "light_groups": BoolProperty(
            name="Light Groups", description="Let a game dim the sun, sky, lamps and emission apart", options=set()
        ),
        "shadowmask": BoolProperty(
            name="Shadowmasks", description="Bake the shadows of mixed lamps", default=True, options=set()
        ),
        "reflections": BoolProperty(
            name="Reflection Probes", description="Bake what glossy surfaces reflect", default=True, options=set()
        ),
        "occlusion_distance": FloatProperty(
            name="Ambient Occlusion", description="Its distance, or 0 for none", min=0, unit="LENGTH", options=set()
        ),
        "engine": EnumProperty(
            name="Engine", items=[(key, at.label, at.description) for key, at in ENGINES.items()], options=set()
        ),
    }


class Preferences(bpy.types.AddonPreferences):  # type: ignore[misc]
    bl_idname = __package__
    __annotations__ = {
        "command": StringProperty(
            name="The luxel Command", description="Leave it empty to look on the PATH", subtype="FILE_PATH"
        )
    }

    def draw(self, _: Any) -> None:
        self.layout.prop(self, "command")


def register() -> None:
    bpy.utils.register_class(SceneSettings)
    bpy.utils.register_class(Preferences)
    bpy.types.Scene.luxel = PointerProperty(type=SceneSettings)
    for (kind, key), definition in settings_by_type().items():
        setattr(kind, key, definition)


def unregister() -> None:
    for kind, key in settings_by_type():
        delattr(kind, key)
    del bpy.types.Scene.luxel
    bpy.utils.unregister_class(Preferences)
    bpy.utils.unregister_class(SceneSettings)
