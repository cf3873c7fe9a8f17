#include "support/random_world.h"

#include "base/map.h"
#include "support/ies.h"
#include "support/saved_file.h"
#include "support/scene.h"

#include <stdio.h>

static void add_channel(GltfBuilder *gltf, int clip, int channel, int node, const char *path, const char *interpolation,
                        int keys, int values) {
    builder_edit(gltf,
                 "animations/%d/samplers/%d={'input': %d, 'output': %d, 'interpolation': '%s'}; "
                 "animations/%d/channels/%d={'sampler': %d, 'target': {'node': %d, 'path': '%s'}}",
                 clip, channel, keys, values, interpolation, clip, channel, channel, node, path);
}

const char *write_animated_model(GltfBuilder *gltf) {
    int joints =
        builder_accessor(gltf, "VEC4", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0));
    int weights = builder_floats(gltf, "VEC4", 1, 0, 0, 0, 0.5f, 0.5f, 0, 0, 1, 0, 0, 0);
    int offsets = builder_floats(gltf, "VEC3", 0, 0, 0, 0, 0, 1, 0, 0, 0), keys = builder_floats(gltf, "SCALAR", 0, 2);
    builder_edit(gltf,
                 ATTRIBUTES "/JOINTS_0=%d; " ATTRIBUTES "/WEIGHTS_0=%d; " PRIMITIVE
                            "/targets=[{'POSITION': %d}]; " PRIMITIVE
                            "/material=0; materials=[{'name': 'skin'}]; meshes/0/weights=[0.25]",
                 joints, weights, offsets);
    builder_edit(
        gltf,
        "accessors/0/min=[0, 0, 0]; accessors/0/max=[1, 1, 0]; accessors/%d/min=[0, 0, 0]; accessors/%d/max=[0, "
        "0, 1]; accessors/%d/min=[0]; accessors/%d/max=[2]",
        offsets, offsets, keys, keys);
    builder_edit(gltf, "nodes/0/skin=0; nodes/1={'name': 'hip', 'children': [2]}; nodes/2={'name': 'knee', "
                       "'translation': [0, 1, 0]}; skins=[{'joints': [1, 2]}]; scenes/0/nodes=[0, 1]");
    add_channel(gltf, 0, 0, 1, "translation", "LINEAR", keys, builder_floats(gltf, "VEC3", 0, 0, 0, 8, 0, 0));
    add_channel(gltf, 0, 1, 2, "scale", "STEP", keys, builder_floats(gltf, "VEC3", 2, 2, 2, 1, 3, 1));
    add_channel(gltf, 1, 0, 2, "rotation", "LINEAR", keys, builder_floats(gltf, "VEC4", 0, 0, 0, 1, 0, 0, 0.6f, 0.8f));
    add_channel(gltf, 2, 0, 0, "weights", "CUBICSPLINE", keys, builder_floats(gltf, "SCALAR", 0, 0, 1, -1, 1, 0));
    builder_edit(gltf, "animations/0/name='walk'; animations/1/name='turn'; animations/2/name='smile'");
    return builder_save(gltf);
}

enum { MOST_ENTITIES = 64 };

typedef struct Builder {
    lx_app *app;
    uint64_t state;
    bool for_baked_file;
    lx_model_asset model;
    lx_mesh meshes[3];
    lx_voxels grid;
    lx_entity entities[MOST_ENTITIES];
    uint32_t count;
} Builder;

static uint32_t below(Builder *b, uint32_t count) { return (uint32_t)(hash_u64(++b->state) % count); }
static bool one_in(Builder *b, uint32_t count) { return !below(b, count); }
static float unit(Builder *b) { return (float)(below(b, 1000) + 1) / 1001; }
static lx_vec3 color(Builder *b) { return (lx_vec3){unit(b), unit(b), unit(b)}; }
static lx_vec3 point(Builder *b) { return (lx_vec3){4 * unit(b) - 2, 4 * unit(b) - 2, 4 * unit(b) - 2}; }
static lx_entity any_entity(Builder *b) { return b->entities[below(b, b->count)]; }

static void list_entities(Builder *b) {
    b->count = 0;
    for (lx_entity at = {0}; at = lx_next_entity(b->app, at), !LX_IS_NULL(at);) b->entities[b->count++] = at;
}

static lx_texture random_texture(Builder *b) {
    if (!one_in(b, 4)) return (lx_texture){0};
    uint32_t pixels[2] = {below(b, UINT32_MAX), below(b, UINT32_MAX)};
    return lx_create_texture(b->app,
                             &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 2, .height = 1, .name = "dots",
                                      .wrap_u = below(b, 3), .wrap_v = below(b, 3), .nearest = one_in(b, 2)));
}

static void add_random_layers(Builder *b, lx_material_desc *desc) {
    float *factors[] = {&desc->clearcoat,
                        &desc->clearcoat_roughness,
                        &desc->clearcoat_normal_scale,
                        &desc->sheen_roughness,
                        &desc->anisotropy,
                        &desc->anisotropy_radians,
                        &desc->iridescence,
                        &desc->iridescence_min_nm,
                        &desc->iridescence_max_nm,
                        &desc->diffuse_transmission,
                        &desc->thickness,
                        &desc->attenuation_distance};
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        if (one_in(b, 2)) *factors[i] = unit(b);
    desc->iridescence_ior = 1 + unit(b);
    desc->sheen_color = color(b);
    desc->diffuse_transmission_color = color(b);
    desc->attenuation_color = color(b);
    for (lx_texture *texture = &desc->clearcoat_texture; texture <= &desc->thickness_texture; texture++)
        *texture = random_texture(b);
}

static lx_material random_material(Builder *b) {
    lx_material_desc desc =
        LX_DESC(lx_material_desc, .name = "paint", .alpha_mode = below(b, 3), .base_color = color(b), .alpha = unit(b),
                .alpha_cutoff = unit(b), .metallic = unit(b), .roughness = unit(b), .specular = unit(b),
                .ior = one_in(b, 4) ? 0 : 1 / (unit(b) / 2000 + 1e-6f), .transmission = one_in(b, 2) ? 0 : unit(b),
                .emission_nits = {9 * unit(b), unit(b), 0}, .normal_scale = unit(b), .occlusion_strength = unit(b),
                .double_sided = one_in(b, 2), .unlit = one_in(b, 3), .specular_color = color(b),
                .plugin_values = {unit(b), -2, 3, unit(b)});
    for (lx_texture *texture = &desc.base_color_texture; texture <= &desc.specular_color_texture; texture++)
        *texture = random_texture(b);
    if (one_in(b, 2)) add_random_layers(b, &desc);
    return lx_create_material(b->app, &desc);
}

// A mesh of two triangles, most often with a rig. Now and then a vertex has no joint, or names one twice.
static lx_mesh random_mesh(Builder *b) {
    enum { VERTICES = 6, EACH = 6 };
    lx_vec3 positions[VERTICES], normals[VERTICES], offsets[2 * VERTICES];
    lx_vec2 uvs[VERTICES];
    lx_vec4 colors[VERTICES];
    uint16_t joints[VERTICES * EACH];
    float weights[VERTICES * EACH];
    for (int i = 0; i < VERTICES; i++) {
        positions[i] = point(b), normals[i] = color(b), offsets[i] = point(b), offsets[VERTICES + i] = color(b);
        uvs[i] = (lx_vec2){unit(b), unit(b)}, colors[i] = (lx_vec4){unit(b), 1, 0, 1};
    }
    for (int i = 0; i < VERTICES * EACH; i++)
        joints[i] = (uint16_t)below(b, 2), weights[i] = one_in(b, 12) ? 0 : unit(b);
    lx_mesh_desc desc = LX_DESC(lx_mesh_desc, .name = "shard", .vertex_count = VERTICES, .positions = positions,
                                .uvs = uvs, .normals = one_in(b, 2) ? normals : NULL,
                                .colors = one_in(b, 2) ? colors : NULL, .lightmap_uvs = one_in(b, 2) ? uvs : NULL);
    if (one_in(b, 4)) return lx_create_mesh(b->app, &desc);
    return lx_create_rigged_mesh(b->app, &desc,
                                 &LX_DESC(lx_rig_desc, .joints_per_vertex = below(b, EACH + 1), .joints = joints,
                                          .joint_weights = weights, .target_count = below(b, 3),
                                          .target_positions = offsets,
                                          .target_normals = one_in(b, 2) ? offsets : NULL));
}

static void set_transform(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    assert_done(lx_set_precise_position(app, entity, (double[]){unit(b) + 1e-11, unit(b), -unit(b)}));
    assert_done(lx_set_rotation(app, entity, lx_quat_from_axis(color(b), 360 * unit(b))));
    assert_done(lx_set_scale(app, entity, (lx_vec3){0.5f + unit(b), 1, one_in(b, 4) ? -1 : 1}));
}

static void set_state(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    assert_done(lx_set_active(app, entity, !one_in(b, 3)));
    assert_done(lx_set_stencil(app, entity, (uint8_t)below(b, 256)));
    assert_done(lx_set_bone_control(app, entity, below(b, LX_CONTROL_ALL + 1)));
    assert_done(lx_set_bake_settings(app, entity,
                                     &LX_DESC(lx_bake_settings, .mobility = below(b, 3), .role = below(b, 4),
                                              .density = one_in(b, 2) ? 0 : 0.5f + unit(b))));
}

static void set_parent(Builder *b, lx_entity entity) {
    lx_set_parent(b->app, entity, any_entity(b));
} // Or a cycle is refused.

static void set_renderer(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    lx_material materials[] = {one_in(b, 4) ? (lx_material){0} : random_material(b), random_material(b)};
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    if (lx_get_mesh_renderer(app, entity, &renderer) || one_in(b, 3))
        renderer = LX_DESC(lx_mesh_renderer, .mesh = b->meshes[below(b, COUNT_OF(b->meshes))],
                           .material_count = below(b, 3), .materials = materials);
    renderer.enabled = !one_in(b, 3), renderer.cast_shadows = one_in(b, 2);
    renderer.receive_shadows = one_in(b, 2), renderer.pickable = one_in(b, 2);
    assert_done(lx_set_mesh_renderer(app, entity, &renderer));
}

static void set_rig(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    if (one_in(b, 2)) set_renderer(b, entity);
    lx_entity joints[] = {any_entity(b), any_entity(b), any_entity(b)};
    if (one_in(b, 2)) lx_set_parent(app, joints[1], joints[0]);
    assert_done(lx_set_skeleton(
        app, entity,
        one_in(b, 6) ? NULL : &LX_DESC(lx_skeleton, .joint_count = 1 + (below(b, 4) + 1) / 2, .joints = joints)));
    uint32_t targets;
    assert_done(lx_get_morph_weights(app, entity, NULL, 0, &targets));
    assert_done(lx_set_morph_weights(app, entity, (float[]){unit(b), -unit(b)}, below(b, targets + 1)));
}

static void set_light(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    lx_light light = LX_DESC(lx_light, .enabled = one_in(b, 2), .cast_shadows = one_in(b, 2), .type = below(b, 6),
                             .mode = below(b, 3), .color = color(b), .intensity = 9 * unit(b), .range = 9 * unit(b),
                             .radius = unit(b), .spot_degrees = 40 + unit(b), .spot_inner_degrees = unit(b),
                             .width = unit(b), .height = unit(b), .ground_color = color(b), .glow = unit(b));
    if (!b->for_baked_file) light.color.x *= 3;
    if (one_in(b, 2)) light.temperature_kelvin = 1000 + 9000 * unit(b);
    if (light.type != LX_LIGHT_DIRECTIONAL && light.type != LX_LIGHT_HEMISPHERIC && one_in(b, 2))
        light.profile = one_in(b, 2) ? CREATE_PROFILE(app, DOWNLIGHT_IES) : CREATE_PROFILE(app, UNEVEN_IES);
    assert_done(lx_set_light(app, entity, &light));
    lx_entity listed[] = {any_entity(b), any_entity(b), any_entity(b)};
    assert_done(lx_set_light_lists(app, entity,
                                   &LX_DESC(lx_light_lists, .include_count = below(b, 2), .include_only = listed,
                                            .exclude_count = below(b, 3), .exclude = listed + 1)));
}

static void set_post_process(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    assert_done(lx_set_post_process(
        app, entity,
        &LX_DESC(lx_post_process, .enabled = !one_in(b, 3), .bloom = one_in(b, 2), .bloom_order = -(int)below(b, 3),
                 .bloom_weight = unit(b), .bloom_threshold = unit(b), .bloom_exposure = unit(b),
                 .bloom_pixels = 1 + unit(b), .bloom_scale = 0.1f + unit(b) / 2, .smaa = one_in(b, 2),
                 .smaa_diagonals = one_in(b, 2), .smaa_corners = one_in(b, 2), .smaa_order = (int)below(b, 3),
                 .smaa_threshold = unit(b), .smaa_search_pixels = 1 + below(b, 256))));
}

static void set_camera(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    assert_done(lx_set_camera(app, entity,
                              &LX_DESC(lx_camera, .enabled = !one_in(b, 3), .projection = below(b, 2),
                                       .fov_degrees = 20 + unit(b), .orthographic_size = unit(b), .near_plane = unit(b),
                                       .far_plane = 2 + unit(b), .priority = (int)below(b, 9) - 4,
                                       .viewport = {unit(b), 0, 1, unit(b)}, .always_drawn = one_in(b, 2),
                                       .has_clear_color = one_in(b, 2), .clear_color = {unit(b), 0, 1, unit(b)})));
    if (one_in(b, 2)) set_post_process(b, entity);
}

// It is overcast, which is quick to make.
static lx_texture random_sky(Builder *b) {
    if (!one_in(b, 40)) return random_texture(b);
    lx_app *app = b->app;
    lx_environment sky = LX_DESC(lx_environment);
    lx_daylight daylight =
        LX_DESC(lx_daylight, .weather = LX_WEATHER_OVERCAST, .turbidity = 1 + unit(b), .ground_albedo = unit(b),
                .north_degrees = unit(b), .sun_azimuth_degrees = unit(b), .sun_elevation_degrees = unit(b),
                .has_place = one_in(b, 2), .latitude_degrees = unit(b), .longitude_degrees = unit(b),
                .year = 1990 + below(b, 9), .month = 1 + below(b, 12), .day = 1 + below(b, 28), .hour = unit(b),
                .utc_offset_hours = unit(b));
    assert_done(lx_physical_sky(app, &daylight, &sky));
    return sky.sky_texture;
}

static void set_sky_and_fog(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    assert_done(lx_set_environment(
        app, entity,
        &LX_DESC(
            lx_environment, .enabled = !one_in(b, 3), .sky_nits = color(b), .sky_intensity = unit(b),
            .sky_texture = random_sky(b), .show_sun = one_in(b, 2), .sky_blur = unit(b), .has_ground = one_in(b, 2),
            .ground_nits = color(b), .sky_rotation_degrees = unit(b), .toward_sun = color(b), .sun_color = color(b),
            .sun_lux = unit(b), .sun_radius_degrees = unit(b), .sun_mode = below(b, 3), .show_sky = one_in(b, 2),
            .has_clear_color = one_in(b, 2), .clear_color = {unit(b), 0, 0, 1}, .painted = one_in(b, 2),
            .painted_top = color(b), .painted_horizon = color(b), .painted_sun = color(b), .painted_moon = color(b),
            .painted_stars = unit(b), .toward_painted_sun = color(b), .toward_painted_moon = color(b),
            .fog_mode = below(b, 4), .fog_nits = color(b), .fog_density = unit(b), .fog_start = unit(b),
            .fog_end = 1 + unit(b), .fog_falloff = unit(b), .exposure = unit(b), .auto_exposure = one_in(b, 2),
            .highlight_recovery = unit(b), .contrast = unit(b),
            .white_balance_kelvin = one_in(b, 2) ? 0 : 1000 + 19000 * unit(b),
            .white_balance_tint = 300 * unit(b) - 150, .auto_white_balance = one_in(b, 2), .tone_map = below(b, 5))));
}

static void set_volume(Builder *b, lx_entity entity) {
    lx_app *app = b->app;
    uint8_t slot = (uint8_t)(1 + below(b, 3));
    assert_done(lx_set_voxel(app, b->grid, (lx_cell){(int)below(b, 5) - 2, 0, 0}, slot));
    assert_done(lx_set_voxel_material(app, b->grid, slot,
                                      &LX_DESC(lx_voxel_material, .kind = below(b, 5), .color = color(b),
                                               .roughness = unit(b), .metallic = unit(b), .nits = unit(b),
                                               .ior = 1 + unit(b), .alpha = unit(b), .attenuation = unit(b))));
    assert_done(lx_set_volume(app, entity,
                              &LX_DESC(lx_volume, .enabled = !one_in(b, 3), .cast_shadows = one_in(b, 2),
                                       .receive_shadows = one_in(b, 2), .pickable = one_in(b, 2), .voxels = b->grid,
                                       .voxel_size = unit(b), .ambient_occlusion = unit(b), .seconds = unit(b))));
}

// Most are left in the middle of a fade.
static void spawn_animated(Builder *b) {
    lx_app *app = b->app;
    lx_entity entity = lx_spawn(app, "actor");
    lx_model model = LX_DESC(lx_model, .asset = b->model);
    if (!b->for_baked_file) {
        model.enabled = !one_in(b, 4), model.cast_shadows = one_in(b, 2);
        model.receive_shadows = one_in(b, 2), model.pickable = one_in(b, 2);
    }
    assert_done(lx_set_model(app, entity, &model));
    if (one_in(b, 3)) assert_done(lx_set_material_override(app, entity, "skin", random_material(b)));
    for (uint32_t changes = below(b, 3); changes--;) {
        assert_done(
            lx_set_animator(app, entity,
                            &LX_DESC(lx_animator, .clip = below(b, 3), .loop = one_in(b, 2), .speed = 3 * unit(b) - 1,
                                     .fade_seconds = 0.3f + unit(b), .seconds = 2.0 * unit(b) + 1e-12)));
        assert_done(lx_animate(app, 0.1));
    }
}

static void set_point_lights(Builder *b) {
    lx_app *app = b->app;
    lx_point_light lights[3];
    for (size_t i = 0; i < COUNT_OF(lights); i++)
        lights[i] = LX_DESC(lx_point_light, .cast_shadows = one_in(b, 2), .position = point(b), .color = color(b),
                            .intensity = unit(b), .range = unit(b), .radius = unit(b), .glow = unit(b));
    assert_done(lx_set_point_lights(app, lights, below(b, COUNT_OF(lights) + 1), 0));
}

void build_random_world(lx_app *app, const char *model_path, uint32_t seed, bool for_baked_file) {
    static void (*const EDITS[])(Builder *, lx_entity) = {set_transform, set_transform,    set_state,       set_parent,
                                                          set_renderer,  set_rig,          set_rig,         set_light,
                                                          set_camera,    set_post_process, set_sky_and_fog, set_volume};
    Builder builder = {app, (uint64_t)seed << 32, for_baked_file, lx_load_model(app, model_path),
                       .grid = lx_create_voxels(app)},
            *b = &builder;
    assert_done(STATUS_OF(b->model));
    for (size_t i = 0; i < COUNT_OF(b->meshes); i++) b->meshes[i] = random_mesh(b);
    for (int i = 0; i < 8; i++) {
        if (one_in(b, 4))
            spawn_animated(b);
        else
            lx_spawn(app, one_in(b, 4) ? NULL : "prop");
    }
    list_entities(b);
    for (int i = 0; i < 40; i++) {
        lx_entity entity = any_entity(b);
        EDITS[below(b, COUNT_OF(EDITS))](b, entity);
    }
    set_point_lights(b);
    lx_get_bounds(app, (lx_entity){0}, &(lx_bounds){0}); // It poses the meshes, as a joint that goes then leaves them.
    if (one_in(b, 2)) assert_done(lx_despawn(app, any_entity(b)));

    list_entities(b);
    for (uint32_t i = 0; i < b->count; i++) {
        char key[16];
        snprintf(key, sizeof key, "key %u", i);
        assert_done(lx_set_key(app, b->entities[i], key));
    }
    if (one_in(b, 3) && world_info(app).receivers) mock_bake(app, &LX_DESC(lx_bake_options, .texels_per_meter = 2));
}
