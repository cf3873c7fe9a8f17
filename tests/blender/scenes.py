"""Small scenes, each of which lights a floor in one of Blender's ways. See match_cycles.py."""

import math
from pathlib import Path

import bpy
from mathutils import Matrix

CASES: dict[str, object] = {}
FLOOR_ALBEDO = 0.5

# Brighter toward the half plane of 90 degrees than toward any other.
UNEVEN_IES = """IESNA:LM-63-2002
TILT=NONE
1 -1 1 5 5 1 2 0 0 0
1 1 0
0 20 40 60 90
0 90 180 270 360
50 40 30 10 0
50 80 90 60 0
50 20 10 5 0
50 30 15 5 0
50 40 30 10 0
"""


def case(*losses):
    """`losses` has a part of each line that the export must print."""
    return lambda build: CASES.setdefault(build.__name__, (build, losses))


def assign(target, **values):
    for name, value in values.items():
        setattr(target, name, value)
    return target


def add(name, data=None, collection=None, **properties):
    thing = assign(bpy.data.objects.new(name, data), **properties)
    (collection or bpy.context.scene.collection).objects.link(thing)
    return thing


def lamp(kind, location=(0.3, -0.2, 2), turn=(0, 0, 0), collection=None, **properties):
    light = assign(bpy.data.lights.new("Lamp", kind), **{"energy": 3 if kind == "SUN" else 100, **properties})
    return add("Lamp", light, collection, location=location, rotation_euler=turn)


def square(name, material, size=2, location=(0, 0, 0), **properties):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(x * size, y * size, 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], [], [(0, 1, 2, 3)])
    mesh.uv_layers.new()
    if material:
        mesh.materials.append(material)
    return add(name, mesh, location=location, **properties)


def node(tree, kind, inputs=None, output=0, **properties):
    made = assign(tree.nodes.new(kind if "Node" in kind else f"ShaderNode{kind}"), **properties)
    for name, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, made.inputs[name])
        else:
            made.inputs[name].default_value = value
    return made.outputs[output] if made.outputs else None


def shade(owner, shader):
    """`shader` is given a function that adds nodes, and returns a socket."""
    if bpy.app.version < (5, 1):
        owner.use_nodes = True
    tree = owner.node_tree
    surface = shader(lambda *given, **properties: node(tree, *given, **properties))
    tree.links.new(surface, tree.get_output_node("CYCLES").inputs["Surface"])
    return owner


def material(shader):
    return shade(bpy.data.materials.new("Material"), shader)


def matt(*color):
    return material(lambda n: n("BsdfDiffuse", {"Color": (*color, 1)}))


def world(shader):
    bpy.context.scene.world = shade(bpy.data.worlds.new("World"), shader)


def floor():
    return square("Floor", matt(*[FLOOR_ALBEDO] * 3))


def ceiling(surface, **properties):
    """All of the floor's light has bounced off it."""
    lamp("AREA", (0, 0, 0.5), (math.pi, 0, 0), size=2)
    return square("Ceiling", surface, location=(0, 0, 1.5), **properties)


def roof(surface, **properties):
    """It stands between a sun and most of the floor."""
    lamp("SUN", angle=0.2)
    return square("Roof", surface, 1.6, (0.4, 0.2, 1), **properties)


def geometry_nodes(thing, geometry):
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    node(tree, "NodeGroupOutput", {0: geometry(lambda *given, **properties: node(tree, *given, **properties))})
    thing.modifiers.new("Nodes", "NODES").node_group = tree


def checks(n):
    colors = {"Color1": (0.9, 0.1, 0.1, 1), "Color2": (0.1, 0.3, 0.9, 1), "Scale": 3}
    return n("TexChecker", colors)


def gradient_image():
    image = bpy.data.images.new("Gradient", 64, 64, alpha=True)
    image.pixels = [part for y in range(64) for x in range(64) for part in (x / 63, y / 63, 0.5, x > 23)]
    image.alpha_mode = "CHANNEL_PACKED"
    image.pack()
    return image


@case()
def sun():
    lamp("SUN", turn=(0.6, 0.2, 0), color=(1, 0.8, 0.6))


@case()
def keyframed_power():
    light = lamp("POINT").data
    for frame, light.energy in ((1, 20), (21, 220)):
        light.keyframe_insert("energy", frame=frame)
    bpy.context.scene.frame_set(11)


@case()
def normalize_off():
    lamp("AREA", (-1, -1, 2), normalize=False, size=2, energy=5, color=(1, 0, 0)).scale = (2, 2, 1)
    lamp("POINT", normalize=False, shadow_soft_size=0.1, energy=900, color=(0, 1, 0))
    lamp("SUN", normalize=False, angle=0.3, energy=30, color=(0, 0, 1))


@case()
def light_portal():
    world(lambda n: n("Background", {"Color": (0.3, 0.4, 0.5, 1)}))
    lamp("AREA").data.cycles.is_portal = True


@case('"World": cameras see the sky that lights')
def sky_of_the_cameras_own():
    def shader(n):
        lighting = n("Background", {"Color": n("TexGradient"), "Strength": 5})
        seen = n("Background", {"Color": (0.02, 0.02, 0.1, 1)})
        return n("MixShader", {0: n("LightPath", output="Is Camera Ray"), 1: lighting, 2: seen})

    world(shader)
    square("Wall", matt(0, 0, 0), 1, (0.5, 0, 1), rotation_euler=(0, math.pi / 2, 0))


@case()
def sky_with_a_sun():
    world(lambda n: n("Background", {"Color": n("TexSky", sun_elevation=0.7, sun_rotation=1), "Strength": 0.1}))
    square("Roof", matt(0, 0, 0), 1, (0, 0, 1))


@case()
def geometry_nodes_instances():
    lamp("SUN", angle=0.2)
    tile = square("Tile", matt(0.8, 0.2, 0.2), 0.4, hide_render=True)

    def scatter(n):
        points = n("GeometryNodeMeshGrid", {"Size X": 2, "Size Y": 2})
        instance = n("GeometryNodeObjectInfo", {"Object": tile, "As Instance": True}, "Geometry")
        return n("GeometryNodeInstanceOnPoints", {"Points": points, "Instance": instance, "Rotation": (0.3, 0, 0.5)})

    geometry_nodes(square("Scatter", None, location=(0.3, 0, 1), scale=(1.3, 0.8, 1)), scatter)


@case()
def modifiers_only_for_rendering():
    lamp("SUN", angle=0.2)
    slat = square("Slat", matt(0.5, 0.5, 0.5), 0.4, (-1.5, 0.5, 1), hide_viewport=True)
    assign(slat.modifiers.new("Rendered", "ARRAY"), count=4, show_viewport=False)
    assign(slat.modifiers.new("Shown", "ARRAY"), relative_offset_displace=(0, -1, 0), show_render=False)


@case()
def text_and_excluded_collections():
    lamp("SUN", angle=0.2)
    add("Text", assign(bpy.data.curves.new("Text", "FONT"), body="HM", size=3, offset=0.08), location=(-2, -1, 0.5))
    square("Hidden child", None, parent=bpy.data.objects["Text"], hide_render=True)
    excluded = bpy.data.collections.new("Excluded")
    bpy.context.scene.collection.children.link(excluded)
    lamp("POINT", collection=excluded)
    bpy.context.view_layer.layer_collection.children["Excluded"].exclude = True


@case()
def emission_node_of_a_lamp():
    shade(lamp("POINT", color=(1, 0, 0)).data, lambda n: n("Emission", {"Strength": 7}))
    warm = lamp("AREA", (-1, 1, 2), color=(0, 1, 1)).data
    shade(warm, lambda n: n("Emission", {"Color": n("Blackbody", {0: 3000}), "Strength": 3}))


@case()
def custom_distance():
    lamp("POINT", use_custom_distance=True, cutoff_distance=2.5)


@case()
def lamps_under_a_scaled_instancer():
    fitting = bpy.data.collections.new("Fitting")
    lamp("AREA", (0.3, 0, 1), collection=fitting, size=0.8, color=(1, 0, 0))
    lamp("POINT", (0, 0.3, 1), collection=fitting, color=(0, 1, 0))
    lamp("SPOT", (0, 0, 1), collection=fitting, spot_size=1.2, color=(0, 0, 1))
    for location, scale in (((-0.6, 0, 0), (3, 1.5, 1.5)), ((1, 1, 0), (1, 1, 1))):
        add("Instancer", instance_type="COLLECTION", instance_collection=fitting, location=location, scale=scale)


@case()
def exposure_and_temperature():
    lamp("POINT", exposure=1.5, use_temperature=True, temperature=2700)


@case()
def ies_profile():
    text = bpy.data.texts.new("Profile")
    text.write(UNEVEN_IES)
    light = lamp("POINT", turn=(0.2, 0, 0.4), energy=10).data
    shade(light, lambda n: n("Emission", {"Strength": n("TexIES", ies=text)}))


@case()
def spread():
    lamp("AREA", turn=(0.3, 0, 0), spread=math.radians(70), shape="RECTANGLE", size=1.5, size_y=0.5)


@case()
def soft_edge_of_a_spot():
    lamp("SPOT", turn=(0.3, 0, 0), spot_size=1.6, spot_blend=0.8)


@case()
def lamps_that_skip_things():
    kept_dark = roof(matt(0, 0, 0), visible_shadow=True)
    bpy.data.lights["Lamp"].use_shadow = False
    lamp("POINT", (0, 0, 0.5), color=(1, 0, 0)).visible_diffuse = False
    linked = lamp("POINT", (1, 0, 0.5), color=(0, 1, 0))
    linked.light_linking.receiver_collection = bpy.data.collections.new("Linked")
    linked.light_linking.receiver_collection.objects.link(kept_dark)


@case()
def hidden_from_the_camera():
    roof(material(lambda n: n("Emission", {"Color": (1, 0.3, 0.1, 1)})), visible_camera=False)


@case()
def hidden_from_shadow_rays():
    roof(matt(0.9, 0.9, 0.2), visible_shadow=False)


@case()
def hidden_from_diffuse_rays():
    roof(material(lambda n: n("Emission", {"Color": (1, 0.3, 0.1, 1)})), visible_diffuse=False)
    world(lambda n: n("Background", {"Color": (0.3, 0.3, 0.3, 1)}))


@case()
def metallic_bsdf():
    ceiling(material(lambda n: n("BsdfMetallic", {"Base Color": (0.9, 0.6, 0.3, 1), "Roughness": 0.5})))


@case()
def glass_with_a_light_path_node():
    def shader(n):
        fac = n("Math", {0: n("LightPath", output="Is Shadow Ray"), 1: n("LightPath", output="Is Diffuse Ray")})
        return n("MixShader", {0: fac, 1: n("BsdfGlass", {"Roughness": 0}), 2: n("BsdfTransparent")})

    roof(material(shader))
    world(lambda n: n("Background", {"Color": (0.3, 0.4, 0.5, 1)}))


@case()
def glass_that_tints_shadow_rays():
    def shader(n):
        glass, clear = (n(kind, {"Color": (0.9, 0.6, 0.3, 1)}) for kind in ("BsdfGlass", "BsdfTransparent"))
        return n("MixShader", {0: n("LightPath", output="Is Shadow Ray"), 1: glass, 2: clear})

    roof(material(shader)).modifiers.new("Thick", "SOLIDIFY")
    bpy.data.lights["Lamp"].angle = 0  # Cycles would find a wider sun through the glass too, and count it again.


@case()
def procedural_color():
    ceiling(material(lambda n: n("BsdfDiffuse", {"Color": checks(n)})))


@case()
def procedural_emission_in_a_group():
    group = bpy.data.node_groups.new("Glow", "ShaderNodeTree")
    group.interface.new_socket("Strength", in_out="INPUT", socket_type="NodeSocketFloat")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    color = checks(lambda *given: node(group, *given))
    node(group, "NodeGroupOutput", {0: node(group, "Emission", {0: color, 1: node(group, "NodeGroupInput")})})
    square("Panel", material(lambda n: n("Group", {0: 6}, node_tree=group)), 1.5, (0, 0, 1))


@case()
def image_through_other_nodes():
    def shader(n):
        uv = n("Mapping", {0: n("TexCoord", output="UV"), "Location": (0.25, 0, 0)})
        return n("BsdfDiffuse", {"Color": n("Invert", {"Color": n("TexImage", {0: uv}, image=gradient_image())})})

    ceiling(material(shader))


@case()
def cutout_and_translucency():
    def shader(n):
        leaf = n("MixShader", {0: 0.4, 1: n("BsdfDiffuse"), 2: n("BsdfTranslucent")})
        alpha = n("TexImage", output="Alpha", image=gradient_image())
        return n("MixShader", {0: alpha, 1: n("BsdfTransparent"), 2: leaf})

    roof(material(shader))


@case()
def no_material_and_few_bounces():
    ceiling(None)
    bpy.context.scene.cycles.diffuse_bounces = 1


@case()
def particles_shear_and_mirrors():
    lamp("AREA", (0, 0, 3), (math.pi, 0, 0)).scale = (1, 1, -1)
    emitter = square("Emitter", None, 1, (-1, -1, 1), show_instancer_for_render=False)
    emitter.modifiers.new("Particles", "PARTICLE_SYSTEM")
    leaf = square("Leaf", None, 0.2, (9, 0, 0))
    settings = {"type": "HAIR", "count": 12, "hair_length": 1, "particle_size": 1, "display_percentage": 10}
    assign(emitter.particle_systems[0].settings, render_type="OBJECT", instance_object=leaf, **settings)
    parent = add("Parent", scale=(-2, 0.5, 1), location=(0.8, 0.8, 1))
    square("Sheared", matt(0.2, 0.2, 0.2), 0.4, parent=parent, rotation_euler=(0.2, 0, 0.7))
    turned = square("Turned", None, 0.3, (0, -1, 0), parent=add("Turner", location=(1, 0, 1)))
    turned.matrix_parent_inverse = Matrix.Shear("XZ", 4, (1.5, 0))


@case()
def materials_of_shared_meshes():
    def by_place(n):
        color = n("VectorMath", {0: n("NewGeometry"), 1: (0.2, 0.2, 0.3), 2: (0.5, 0.5, 0)}, operation="MULTIPLY_ADD")
        return n("Emission", {"Color": color})

    first = square("First", material(by_place), 1, (-1, -1, 1))
    add("Second", first.data, location=(1, 1, 1))
    third = add("Third", first.data, location=(1, -1, 1))
    assign(third.material_slots[0], link="OBJECT", material=material(lambda n: checks(n)))
    halves = square("Halves", material(lambda n: n("Emission", {"Color": n("TexNoise", output="Color")})), 0.5)
    halves.location, halves.data.uv_layers[0].name = (-1.5, 1, 1), "Own"
    halves.data.materials.append(material(lambda n: n("Emission", {"Color": n("VertexColor", layer_name="Paint")})))
    halves.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT").data.foreach_set("color", [2, 0, 0.5, 1] * 4)
    assign(halves.modifiers.new("Mirror", "MIRROR"), mirror_object=add("Middle", location=(-1, 1, 1)))
    other = square("Other", None, 0.5, (0, 0, 0.5))
    other.data = halves.data.copy()
    other.data.polygons[0].material_index = 1


@case()
def mixed_shaders_and_vertex_colors():
    def shader(n):
        paint = n("VertexColor", layer_name="Paint")
        ramp = n("ValToRGB", {0: n("TexGradient")})
        ramp.node.color_ramp.elements.new(0.4).color = (0.9, 0.2, 0.1, 1)
        glossy = n("BsdfAnisotropic", {"Color": ramp, "Roughness": 0.6})
        return n("MixShader", {0: n("Fresnel"), 1: n("BsdfPrincipled", {"Base Color": paint}), 2: glossy})

    colors = ceiling(material(shader), rotation_euler=(math.pi, 0, 0)).data.color_attributes.new(
        "Paint", "FLOAT_COLOR", "POINT"
    )
    colors.data.foreach_set("color", [0.8, 0.5, 0.3, 1] * 4)


@case()
def vertex_colors_that_are_used_and_unused():
    painted = ceiling(material(lambda n: n("BsdfDiffuse", {"Color": n("VertexColor", layer_name="Paint")})))
    for mesh in (painted.data, bpy.data.meshes["Floor"]):
        for name, color in (("Mask", [0, 0, 0, 1]), ("Paint", [0.8, 0.5, 0.3, 1])):
            mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data.foreach_set("color", color * 4)


@case()
def linked_from_another_file():
    fitting = bpy.data.collections.new("Fitting")
    shade_of_lamp = square("Shade", material(lambda n: n("BsdfDiffuse", {"Color": checks(n)})), 0.5, (0, 0, 1))
    shade_of_lamp.modifiers.new("Thick", "SOLIDIFY")
    fitting.objects.link(shade_of_lamp)
    lamp("POINT", (0, 0, 0.7), collection=fitting, shadow_soft_size=0.05)
    path = str(Path(bpy.app.tempdir) / "fitting.blend")
    bpy.data.libraries.write(path, {fitting})
    bpy.data.batch_remove([*fitting.objects, fitting])
    with bpy.data.libraries.load(path, link=True) as (_, linked):
        linked.collections = ["Fitting"]
    bpy.context.scene.collection.children.link(linked.collections[0])
    add("Instancer", instance_type="COLLECTION", instance_collection=linked.collections[0], location=(1, 1, 0.3))


@case('"Fog": its volume shader', '"Door": it can move', '"Oval": its ellipse')
def what_is_not_carried_is_named():
    lamp("AREA", shape="ELLIPSE", size=0.2, size_y=0.1).name = "Oval"
    fog = bpy.data.materials.new("Fog")
    shade(fog, lambda n: n("BsdfDiffuse"))
    fog.node_tree.links.new(node(fog.node_tree, "VolumeScatter"), fog.node_tree.get_output_node("ALL").inputs["Volume"])
    square("Fog", fog, location=(5, 0, 0))
    door = square("Door", None, location=(0, 5, 0))
    for frame, door.location.x in ((1, 0), (10, 1)):
        door.keyframe_insert("location", frame=frame)
