#include "formats/gltf/component_fields.h"

#include "asset/voxels.h"
#include "world/world.h"

#include <float.h>

#define FIELD(key, member, ...) \
    { key, offsetof(OF, member), __VA_ARGS__ }
#define SWITCH(key, member) FIELD(key, member, .type = FIELD_BOOL)
#define NUMBER(key, member, least, most) FIELD(key, member, .type = FIELD_FLOAT, least, most)
#define CHOICE(key, member, words) FIELD(key, member, .type = FIELD_CHOICE, .choices = (words))
#define DRAWING                                                                                                 \
    SWITCH("enabled", enabled), SWITCH("castShadows", cast_shadows), SWITCH("receiveShadows", receive_shadows), \
        SWITCH("pickable", pickable)

// clang-format off
#define OF lx_camera
const Field CAMERA_FIELDS[] = {
    SWITCH("enabled", enabled), CHOICE("projection", projection, "perspective, orthographic"),
    NUMBER("fovDegrees", fov_degrees, 1, 179), NUMBER("orthographicSize", orthographic_size, FLT_MIN, MOST),
    NUMBER("near", near_plane, 0, MOST), NUMBER("far", far_plane, 0, FLT_MAX),
    FIELD("priority", priority, .type = FIELD_INT), FIELD("viewport", viewport, .type = FIELD_VEC4, 0, 1),
    SWITCH("alwaysDrawn", always_drawn), SWITCH("hasClearColor", has_clear_color),
    FIELD("clearColor", clear_color, .type = FIELD_VEC4, 0, 1), {0}};
#undef OF
#define OF lx_light
const Field LIGHT_FIELDS[] = {
    SWITCH("enabled", enabled), SWITCH("castShadows", cast_shadows),
    CHOICE("type", type, "directional, point, spot, rectangle, disc, hemispheric"),
    CHOICE("mode", mode, "baked, mixed, realtime"), FIELD("color", color, .type = FIELD_VEC3, 0, (float)MOST),
    FIELD("groundColor", ground_color, .type = FIELD_VEC3, 0, (float)MOST), NUMBER("intensity", intensity, 0, MOST),
    NUMBER("range", range, 0, MOST), NUMBER("radius", radius, 0, MOST), NUMBER("spotDegrees", spot_degrees, 0, 180),
    NUMBER("spotInnerDegrees", spot_inner_degrees, 0, 180), NUMBER("width", width, FLT_MIN, MOST),
    NUMBER("height", height, FLT_MIN, MOST), NUMBER("glow", glow, 0, MOST), {0}};
#undef OF
#define OF lx_bake_settings
const Field BAKE_FIELDS[] = {
    CHOICE("mobility", mobility, "inherit, static, movable"), CHOICE("role", role, "inherit, receiver, occluder, ignore"),
    NUMBER("density", density, 0, MOST), {0}};
#undef OF
#define OF lx_post_process
const Field STACK_FIELDS[] = {
    SWITCH("enabled", enabled), SWITCH("bloom", bloom), FIELD("bloomOrder", bloom_order, .type = FIELD_INT),
    NUMBER("bloomWeight", bloom_weight, 0, MOST), NUMBER("bloomThreshold", bloom_threshold, 0, MOST),
    NUMBER("bloomExposure", bloom_exposure, 0, MOST), NUMBER("bloomPixels", bloom_pixels, 1, MOST),
    NUMBER("bloomScale", bloom_scale, 0.05f, 1), SWITCH("smaa", smaa), SWITCH("smaaDiagonals", smaa_diagonals),
    SWITCH("smaaCorners", smaa_corners), FIELD("smaaOrder", smaa_order, .type = FIELD_INT),
    NUMBER("smaaThreshold", smaa_threshold, 0, 1),
    FIELD("smaaSearchPixels", smaa_search_pixels, .type = FIELD_UINT, 1, 256), {0}};
#undef OF
#define OF MeshRenderer
const Field RENDERER_FIELDS[] = {DRAWING, {0}};
#undef OF
#define OF Model
const Field MODEL_FIELDS[] = {DRAWING, {0}};
#undef OF
#define OF lx_point_light
const Field POINT_LIGHT_FIELDS[] = {
    SWITCH("castShadows", cast_shadows), FIELD("position", position, .type = FIELD_VEC3, -MOST, MOST),
    FIELD("color", color, .type = FIELD_VEC3, 0, MOST), NUMBER("intensity", intensity, 0, MOST),
    NUMBER("range", range, 0, MOST), NUMBER("radius", radius, 0, MOST), NUMBER("glow", glow, 0, MOST), {0}};
#undef OF
#define OF lx_volume
const Field VOLUME_FIELDS[] = {
    DRAWING, NUMBER("voxelSize", voxel_size, LEAST_VOXEL_SIZE, MOST_VOXEL_SIZE),
    NUMBER("ambientOcclusion", ambient_occlusion, 0, 1), NUMBER("seconds", seconds, -MOST, MOST), {0}};
#undef OF
#define OF lx_voxel_material
const Field VOXEL_MATERIAL_FIELDS[] = {
    CHOICE("kind", kind, "diffuse, metal, glass, emit, water"), FIELD("color", color, .type = FIELD_VEC3, 0, 1),
    NUMBER("roughness", roughness, 0, 1), NUMBER("metallic", metallic, 0, 1), NUMBER("nits", nits, 0, MOST),
    NUMBER("ior", ior, 1, MOST), NUMBER("alpha", alpha, 0, 1), NUMBER("attenuation", attenuation, 0, 1000), {0}};
// clang-format on
