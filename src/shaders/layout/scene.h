// A scene as kernels see it: textures, materials, instances, lights and baked light. Positions are relative to an
// origin that the host chooses, near what matters.
#ifndef SHADERS_LAYOUT_SCENE_H
#define SHADERS_LAYOUT_SCENE_H

#include "shaders/layout/box_tree.h"
#include "shaders/layout/ray.h"
#include "shaders/layout/texture_roles.h"
#include "shaders/layout/transform.h"
#include "shaders/layout/voxel_tree.h"
#include "shaders/layout/weather.h"

#define WRAP_REPEAT 0u
#define WRAP_CLAMP 1u
#define WRAP_MIRROR 2u

STRUCT(Texture) {
    UintTable pixels;  // RGBA bytes.
    UintTable mips;    // For each level from 1, where it starts in this array; then the levels.
    FloatTable decode; // From a colour byte to its linear value.
    uint width, height, levels;
    uint wrap_u, wrap_v, nearest, uv_set;
    Float3 u_row, v_row; // The UV transform: two rows, which multiply (u, v, 1).
    uint padding;
};
DEVICE_TABLE(Textures, Texture, 8)

#define MATERIAL_DOUBLE_SIDED 1u
#define MATERIAL_UNLIT 2u
#define MATERIAL_ALPHA_MASK 4u
#define MATERIAL_ALPHA_BLEND 8u
#define MATERIAL_MATT 16u         // It has the diffuse lobe alone.
#define MATERIAL_TEXTURES_SHIFT 8 // From here up, a bit for each role that has a texture.

STRUCT(GpuMaterial) {
    Float4 base_color;
    Float3 emission;
    uint flags;
    uint textures[SHADED_TEXTURE_ROLES]; // Textures, or NONE.
    float metallic, roughness;
    Float3 f0;      // The dielectric's f0. It is clamped to 1 after its texture has multiplied it.
    float specular; // Scales the dielectric's specular lobe.
    float transmission, alpha_cutoff, normal_scale, occlusion_strength;
    Float4 plugin_values;
    uint plugin;       // From 1, or 0 for none.
    float ior;         // From 1 to MAX_FRESNEL_IOR.
    Float3 absorption; // For each metre within the glass.
    float thickness;   // In the mesh's space.
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    Float3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    Float2 anisotropy_direction; // In tangent space.
    float iridescence, film_ior, film_min_nm, film_max_nm;
    float diffuse_transmission;
    Float3 diffuse_transmission_color;
};
DEVICE_TABLE(GpuMaterials, GpuMaterial, 16)

// See material/dfg_lookup.h. Each is null until a material needs it.
STRUCT(DfgTables) {
    Float4Table ggx, sheen;
    Float2Table anisotropic;
};

// The rows of a table of light groups whose sum stands in for a page or a probe volume. `first` is NONE while all of
// their weights are 1.
STRUCT(GroupRange) { uint first, count; };

// One light group of a page. `weight` includes its scale.
STRUCT(GroupPage) {
    UintTable light, direction;
    Float3 weight;
    uint daylight; // A DAYLIGHT_ constant.
};
DEVICE_TABLE(GroupPages, GroupPage, 8)

// A lightmap page.
STRUCT(Page) {
    UintTable light;     // Two words a texel: RGBA halves.
    UintTable direction; // RGBA bytes, or null.
    uint width, height;
    float scale;
    uint first_texel; // The texels of all pages are numbered in one run.
    GroupRange groups;
};
DEVICE_TABLE(Pages, Page, 8)

// Takes a lightmap UV to a place on a page, in texels.
STRUCT(PageTransform) {
    uint page; // NONE for a side that is black.
    Float2 scale, offset;
};

FN Basis axes_from(Transform transform) {
    Basis axes = {unpack3(transform.x_axis), unpack3(transform.y_axis), unpack3(transform.z_axis)};
    return axes;
}

#define INSTANCE_MIRRORED 1u
#define INSTANCE_RECEIVES_SHADOWS 2u
#define INSTANCE_HIDDEN_EMITTER 4u // It casts no shadow, so paths miss it, and only light sampling finds its emission.
#define INSTANCE_THICK 8u          // Glass that bounds a solid.
#define INSTANCE_FROSTED 16u       // Glass that is rough enough to blur what lies behind it.
#define INSTANCE_MOVABLE 32u
#define INSTANCE_VOLUME 64u // A voxel volume. It has no arrays, and its `material` is its index among volumes.

// Where a skinned or morphed vertex was before a frame moved it.
STRUCT(PreviousVertex) {
    Float3 position;
    uint frame;
};
DEVICE_ARRAY(PreviousVertices, PreviousVertex, 16)

// One primitive of one entity. Any array but the first two may be null.
STRUCT(GpuInstance) {
    UintTable indices;
    Float3Table positions, normals;
    Float4Table tangents, colors;
    Float2Table uvs[4], lightmap_uvs;
    Transform scene_from_local;
    uint material;
    uint flags;
    uint first_deformed_emitter; // If it is deformed and emissive, its first triangle's emitter. Else NONE.
    uint bake;                   // Which bake its lightmap is from, or NONE.
    PageTransform sides[2];
    uint entity, generation; // Its entity's id.
    PreviousVertices previous_vertices;
    Transform previous_scene_from_local; // Before the frame `moved_in`, the latest that moved it.
    uint moved_in;
    uint group; // The light group of its emission, or NONE.
};
DEVICE_TABLE(GpuInstances, GpuInstance, 8)

// A slot of a volume's palette.
STRUCT(GpuPaletteEntry) {
    Float3 color;
    float attenuation; // For each cell of depth. Above 0 for water alone.
    uint material, layer;
};
DEVICE_TABLE(GpuPalette, GpuPaletteEntry, 4)

STRUCT(Volume) {
    VoxelTree tree;
    GpuPalette palette;
    Transform cell_from_scene; // Its origin is in the scene's space, and is taken off before the axes apply.
    uint masks[2];             // For each layer.
    uint instance;
    float occlusion, seconds;
    // These are 0 but for a part of a posed volume.
    int rest_cell[3]; // The cell of the grid that is its own (0, 0, 0).
    float part_size;  // Its longest side, in the scene.
    uint padding;
};
DEVICE_TABLE(Volumes, Volume, 8)

#define LIGHT_DIRECTIONAL 0u
#define LIGHT_POINT 1u // With or without a cone.
#define LIGHT_RECTANGLE 2u
#define LIGHT_DISK 3u
// Counted with the directional lights. `strength` is its colour about `forward`, and `position` that of the other half.
#define LIGHT_HEMISPHERE 4u

#define LIGHT_CASTS_SHADOWS 1u
#define LIGHT_MIXED 2u        // A bake takes only its bounced light.
#define LIGHT_INCLUDE_LIST 4u // It shines only on the entities that it lists, rather than on all others.
#define LIGHT_UNBAKED 8u      // No bake holds even its bounced light.

#define SEVERAL_BAKES 0xfffffffeu // The scene's `holds_sun` says which.

// An analytic light.
STRUCT(GpuLight) {
    Float3 position;
    uint kind;
    Float3 forward;
    uint flags;
    Float3 strength; // Lux, candela or nits.
    uint bake;       // Which bake holds its direct light, SEVERAL_BAKES, or NONE.
    Float3 right;
    float inverse_range;
    Float2 half_size;                // For a point light, x is the radius; for a directional one, 1 - cos of its angle.
    float cone_scale, cone_offset;   // From the cosine off the axis to the strength's square root.
    uint first_listed, listed_count; // For light linking: a range of the scene's `listed`.
    float halo_radius;
    float bulb_radius;       // From find_bulbs: within this, glowing surfaces do not shadow it.
    FloatTable profile;      // A photometric web, which multiplies `strength`. Or null.
    uint group;              // Or NONE.
    uint shadowmask_channel; // From 1, or 0 for none.
};
DEVICE_TABLE(GpuLights, GpuLight, 16)

#define LIGHT_LEAF 0x80000000u

// A node of a tree of lights, with a lane for each of its four children. An unused one has no power and no box. The
// first node is the root. A place is a node's index times 4, plus a lane.
STRUCT(LightNode) {
    Float4 centre_x, centre_y, centre_z, radius;
    Float4 axis_x, axis_y, axis_z, cos_spread, sin_spread; // Of the cone that holds the lights' own axes.
    Float4 power;
    Float4 reach;     // From the centre, as far as any of the lights shines.
    uint children[4]; // A node, or LIGHT_LEAF plus a light.
    uint place;       // Its own. NONE for the root.
    uint unused[3];
    Float4 extent_x, extent_y, extent_z; // Of a box about the centre, round the lights that have a place in space.
};
DEVICE_TABLE(LightNodes, LightNode, 16)

#define EMITTER_DOUBLE_SIDED 1u
#define EMITTER_HAS_ALPHA 2u

// An emitter: all or part of a mesh's triangle, or half of a rectangle of voxel faces.
STRUCT(EmissiveTriangle) {
    uint instance, element; // As in a Hit.
    Float2 corners[3];      // As a Hit's barycentrics.
    Float3 a, b, c;         // The same in the scene, anticlockwise from the front. Not valid if it is deformed.
    float area_share;       // Its area, over that of the triangle or of one voxel face.
    uint flags;
    uint leaf; // Its place in the emitter tree, or NONE if it is black.
};
DEVICE_TABLE(EmissiveTriangles, EmissiveTriangle, 4)

// The sky, as a light.
STRUCT(EnvironmentLight) {
    Float4Table pixels; // Or null.
    FloatTable cdf;     // Marginal over rows of bins, then conditional within each row. Null if not worth sampling.
    Float3 tint;
    float turns; // Its rotation about +Y.
    uint width, height, columns, rows;
    Float3 ground; // Where it has no pixels, takes the place of `tint` below the horizon.
    Float3 toward_sun, sun_nits;
    float sun_height; // 1 - cos of the angular radius of the disc that cameras see. 0 for none.
};

STRUCT(ProceduralBackground) {
    Float3 top, horizon, sun, moon;
    Float3 toward_sun, toward_moon;
    float stars;
    uint shown;
};

// An lx_probe, with its half floats in pairs since GLSL has no 16-bit type; and an lx_probe_cell.
STRUCT(PackedProbe) {
    Float3 position;
    float spacing;
    uint light[14];
};
DEVICE_TABLE(PackedProbes, PackedProbe, 4)

#define PROBE_LOBES 4u

// One of the four in an lx_probe_lobes.
STRUCT(PackedLobe) { uint direction[2], light[2]; };
DEVICE_TABLE(PackedLobes, PackedLobe, 4)

STRUCT(OctreeCell) {
    uint corners[8];
    uint children;
};
DEVICE_TABLE(OctreeCells, OctreeCell, 4)

// As a GroupPage.
STRUCT(GroupProbes) {
    PackedProbes probes;
    PackedLobes lobes;
    Float3 weight;
    uint daylight;
};
DEVICE_TABLE(GroupProbeTable, GroupProbes, 8)

STRUCT(GpuProbeVolume) {
    PackedProbes probes;
    PackedLobes lobes; // PROBE_LOBES a probe, or null.
    OctreeCells cells;
    Transform cube_from_scene;                  // To the octree's root, which runs from 0 to 1.
    Transform scene_from_bake, bake_from_scene; // For the probes' positions.
    Float3 low, high;                           // The box round what was baked, in the bake's space.
    float fade;                                 // Over this distance outside the box, it gives way to a neighbour.
    float scale;
    GroupRange groups;
};
DEVICE_TABLE(GpuProbeVolumes, GpuProbeVolume, 8)

// Something that no bake saw, and that blocks or gives light.
STRUCT(UnbakedObject) {
    Float3 low;
    float area; // The mean projected area of its box, or 0 if it casts no shadow.
    Float3 high;
    float candela; // What it sends to the surfaces round it, but for an analytic light's direct light.
    float reach;   // How far from its box that goes.
};
DEVICE_TABLE(UnbakedObjects, UnbakedObject, 4)

// Ray masks.
#define MASK_VISIBLE 1u       // Those that cameras and mirrors see.
#define MASK_SHADOW 2u        // Those that cast shadows.
#define MASK_STATIC_SHADOW 4u // Those that cast shadows, and never move.
#define MASK_PICKABLE 8u      // Those that a pick can find.
#define MASK_SHADOW_RAY 16u   // For shadow rays alone. It is MASK_SHADOW, but for a material's ray visibility.

#define SCENE_HAS_NON_OPAQUE 1u        // Something is alpha-masked, blended or transmissive.
#define SCENE_HAS_TRANSPARENCY 2u      // Something is one of the last two.
#define SCENE_HAS_STOCHASTIC_LIGHTS 4u // Some are soft, or there are too many to sample them all.
#define SCENE_HAS_NON_OPAQUE_MESHES 8u // Something is in the `non_opaque` acceleration structure.
#define SCENE_HAS_MESHES 16u
#define SCENE_HAS_EMISSIVE_VOXELS 32u
#define SCENE_HAS_LAYERS 1024u // A material needs FEATURE_LAYERS.

STRUCT(Scene) {
    AccelAddress opaque;     // Instances that stop every ray.
    AccelAddress non_opaque; // Alpha-masked, blended and transmissive ones.
    GpuInstances instances;
    GpuMaterials materials;
    Textures textures;
    DfgTables dfg;
    Pages pages;
    GpuLights lights; // Directional ones first.
    EmissiveTriangles emitters;
    LightNodes light_tree, emitter_tree; // Null when empty.
    Volumes volumes;
    BoxNodes volume_tree, range_tree, halo_tree; // The last two are of lights. Each is null when empty.
    GpuProbeVolumes probe_volumes;               // Smallest first. Null when there are none.
    BoxNodes probe_tree;                         // Of their boxes and fades. Null unless there are several.
    UintTable holds_sun;                         // By bake, for a sun that is in SEVERAL_BAKES.
    UnbakedObjects unbaked;
    BoxNodes unbaked_tree; // Round where each may change baked light. Null when empty.
    Uints ray_counts;
    UintTable listed;          // Entities, in rising order within each light's range.
    Float3Table group_weights; // For emission, since lights and the sky have theirs applied. Null while all are 1.
    GroupPages group_pages;
    GroupProbeTable group_probes;
    uint sky_group, group_padding;
    GpuWeather weather;
    EnvironmentLight environment;
    ProceduralBackground background;
    uint directional_count, light_count;
    uint lights_bake; // The bake that holds the direct light of every analytic light, or NONE.
    uint flags;
    float least_offset; // How far a ray starts from a surface, at the least.
    float ray_max;      // Past this, a ray has reached the sky.
    float softness;     // 1 - cos of the least angular radius of a light.
    float unbaked_lux;  // Of the directional lights that no bake saw.
};
DEVICE_TABLE(SceneAddress, Scene, 8)

// These name a thing in place, so that reading one member does not copy the rest.
#define THE(scene) AT(scene, 0)
#define INSTANCE(scene, index) AT(THE(scene).instances, index)
#define PROBE_VOLUME(scene, index) AT(THE(scene).probe_volumes, index)
#define VOLUME(scene, index) AT(THE(scene).volumes, index)

FN bool is_volume(SceneAddress scene, uint instance) {
    return WITH_VOLUMES && has(INSTANCE(scene, instance).flags, INSTANCE_VOLUME);
}

// What the weight of its light group makes of an instance's emission.
FN vec3 weighted_emission(SceneAddress scene, uint instance, vec3 nits) {
    if (!WITH_GROUPS || is_null(THE(scene).group_weights)) return nits;
    uint group = INSTANCE(scene, instance).group;
    return group == NONE ? nits : nits * unpack3(AT(THE(scene).group_weights, group));
}

// Counters are spread over many cache lines, so that threads seldom meet on one.
#define RAY_COUNTERS 256u
#define RAY_COUNTER_STRIDE 16u

FN void count_rays(SceneAddress scene, uint invocation, uint rays) {
    atomic_add(AT(THE(scene).ray_counts, (invocation >> 5) % RAY_COUNTERS * RAY_COUNTER_STRIDE), rays);
}

#endif
