"""Luxel's Blender extension. Its `convert` package also runs without it, so nothing is imported until it is enabled."""


def register() -> None:
    from . import operators, panels, properties

    for module in (properties, operators, panels):
        module.register()


def unregister() -> None:
    from . import operators, panels, properties

    for module in (panels, operators, properties):
        module.unregister()
