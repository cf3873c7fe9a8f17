#include "formats/gltf/component_fields.h"

#include "asset/voxels.h"
#include "base/color_temperature.h"

#include <float.h>

#define FIELD(key, member, ...) \
    { key, offsetof(OF, member), __VA_ARGS__ }
#define FLAG(key, member) FIELD(key, member, .type = FIELD_BOOL)
#define NUMBER(key, member, least, most) FIELD(key, member, .type = FIELD_FLOAT, least, most)
#define CHOICE(key, member, words) FIELD(key, member, .type = FIELD_CHOICE, .choices = (words))
#define DRAWING                                                                                           \
    FLAG("enabled", enabled), FLAG("castShadows", cast_shadows), FLAG("receiveShadows", receive_shadows), \
        FLAG("pickable", pickable)

// clang-format off
#define OF lx_camera
const Field CAMERA_FIELDS[] = {
    FLAG("enabled", enabled), CHOICE("projection", projection, "perspective, orthographic"),
    NUMBER("fovDegrees", fov_degrees, 1, 179), NUMBER("orthographicSize", orthographic_size, FLT_MIN, MOST),
    NUMBER("near", near_plane, 0, MOST), NUMBER("far", far_plane, 0, FLT_MAX),
    FIELD("priority", priority, .type = FIELD_INT), FIELD("viewport", viewport, .type = FIELD_VEC4, 0, 1),
    FLAG("alwaysDrawn", always_drawn), FLAG("hasClearColor", has_clear_color),
    FIELD("clearColor", clear_color, .type = FIELD_VEC4, 0, 1), {0}};
#undef OF
#define OF lx_light
const Field LIGHT_FIELDS[] = {
    FLAG("enabled", enabled), FLAG("castShadows", cast_shadows),
    CHOICE("type", type, "directional, point, spot, rectangle, disc, hemispheric"),
    CHOICE("mode", mode, "baked, mixed, realtime"), FIELD("color", color, .type = FIELD_VEC3, 0, (float)MOST),
    FIELD("groundColor", ground_color, .type = FIELD_VEC3, 0, (float)MOST), NUMBER("intensity", intensity, 0, MOST),
    NUMBER("range", range, 0, MOST), NUMBER("radius", radius, 0, MOST), NUMBER("spotDegrees", spot_degrees, 0, 180),
    NUMBER("spotInnerDegrees", spot_inner_degrees, 0, 180), NUMBER("width", width, FLT_MIN, MOST),
    NUMBER("height", height, FLT_MIN, MOST), NUMBER("glow", glow, 0, MOST),
    NUMBER("temperatureKelvin", temperature_kelvin, 0, MAX_KELVIN), {0}};
#undef OF
#define OF lx_bake_settings
const Field BAKE_FIELDS[] = {
    CHOICE("mobility", mobility, "inherit, static, movable"), CHOICE("role", role, "inherit, receiver, occluder, ignore"),
    NUMBER("density", density, 0, MOST), FLAG("reflectionProbe", reflection_probe),
    FIELD("reflectionBox", reflection_box, .type = FIELD_VEC3, 0, MAX_REFLECTION_BOX),
    FIELD("lightGroup", light_group, .type = FIELD_GROUP_NAME), {0}};
#undef OF
#define OF lx_post_process
const Field POST_PROCESS_FIELDS[] = {
    FLAG("enabled", enabled), FLAG("bloom", bloom), FIELD("bloomOrder", bloom_order, .type = FIELD_INT),
    NUMBER("bloomWeight", bloom_weight, 0, MOST), NUMBER("bloomThreshold", bloom_threshold, 0, MOST),
    NUMBER("bloomExposure", bloom_exposure, 0, MOST), NUMBER("bloomPixels", bloom_pixels, 1, MOST),
    NUMBER("bloomScale", bloom_scale, 0.05f, 1), FLAG("smaa", smaa), FLAG("smaaDiagonals", smaa_diagonals),
    FLAG("smaaCorners", smaa_corners), FIELD("smaaOrder", smaa_order, .type = FIELD_INT),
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
static const Field POINT_LIGHT_FIELDS[] = {
    FLAG("castShadows", cast_shadows), FIELD("position", position, .type = FIELD_VEC3, -MOST, MOST),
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

void write_pose_members(Writer *writer, json_t *object, const Pose *pose) {
    put(writer, object, "position", new_doubles(pose->position, 3));
    put(writer, object, "rotation", new_doubles(pose->rotation, 4));
    put(writer, object, "scale", new_doubles(pose->scale, 3));
}

bool read_pose_members(Context *cx, Json object, Pose *pose) {
    *pose = POSE_IDENTITY;
    if (!field_doubles(cx, object, "position", 3, pose->position) ||
        !field_doubles(cx, object, "scale", 3, pose->scale) ||
        !field_doubles(cx, object, "rotation", 4, pose->rotation))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(pose->position[axis]) > MOST || fabs(pose->scale[axis]) > MOST)
            return fail_field(cx, object, NULL, LX_ERROR_LIMIT, "its position or scale passes %g", MOST);
    const double *q = pose->rotation;
    return fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-3 ||
           fail_field(cx, object, "rotation", LX_ERROR_BAD_FILE, "must be of unit length");
}

void write_point_lights(Writer *writer, json_t *extension, const World *world) {
    lx_point_light light;
    for (uint32_t i = 0; world_point_light(world, i, &light); i++)
        write_fields(writer, push(writer, list_in(writer, extension, "pointLights"), json_object()), POINT_LIGHT_FIELDS,
                     &light);
}

bool read_point_lights(Context *cx, Json extension, PointLights *lights) {
    Json list;
    if (!field_objects(cx, extension, "pointLights", &list)) return false;
    for (uint32_t i = 0; i < length_of(list); i++) {
        lx_point_light light = LX_DESC(lx_point_light);
        if (!read_fields(cx, item_of(list, i), POINT_LIGHT_FIELDS, &light) || !array_push(cx, lights, light))
            return false;
    }
    return true;
}
