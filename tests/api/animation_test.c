// Clips from a file, and the calls that play them.
#include "support/gltf_builder.h"
#include "support/scene.h"

#include "api/app.h"
#include "world/internal.h"

#define HALF_ROOT 0.70710678f

// Appends a channel of the node, with its sampler, to a clip. `keys` and `values` are accessors.
static void add_channel(GltfBuilder *gltf, int clip, int channel, int node, const char *path, const char *interpolation,
                        int keys, int values) {
    builder_edit(gltf,
                 "animations/%d/samplers/%d={'input': %d, 'output': %d, 'interpolation': '%s'}; "
                 "animations/%d/channels/%d={'sampler': %d, 'target': {'node': %d, 'path': '%s'}}",
                 clip, channel, keys, values, interpolation, clip, channel, channel, node, path);
}

static lx_vec3 position_of(const GltfBuilder *gltf) {
    lx_app *app = gltf->app;
    lx_vec3 position;
    assert_done(lx_get_position(app, builder_entity(gltf, "thing"), &position));
    return position;
}

static float x_at(const GltfBuilder *gltf, uint32_t clip, double seconds) {
    lx_app *app = gltf->app;
    assert_done(lx_apply_clip(app, gltf->root, clip, seconds, 1));
    return position_of(gltf).x;
}

// About +Z, from -180 to 180.
static double degrees_at(const GltfBuilder *gltf, uint32_t clip, double seconds) {
    lx_app *app = gltf->app;
    lx_quat q;
    assert_done(lx_apply_clip(app, gltf->root, clip, seconds, 1));
    assert_done(lx_get_rotation(app, builder_entity(gltf, "thing"), &q));
    assert_near(q.z * q.z + q.w * q.w, 1, 1e-6);
    return 2 * atan((double)q.z / q.w) * 180 / M_PI;
}

TEST(each_interpolation_gives_what_the_specification_does) {
    GLTF_BUILDER(gltf);
    int keys = builder_floats(gltf, "SCALAR", 1, 3, 4),
        places = builder_floats(gltf, "VEC3", 2, 0, 0, 6, 0, 0, -2, 0, 0);
    add_channel(gltf, 0, 0, 0, "translation", "LINEAR", keys, places);
    add_channel(gltf, 1, 0, 0, "translation", "STEP", keys, places);
    // x = t^3, whose slope is 3 t^2. The outer tangents are never used.
    add_channel(gltf, 2, 0, 0, "translation", "CUBICSPLINE", keys,
                builder_floats(gltf, "VEC3", 99, 0, 0, 1, 0, 0, 3, 0, 0, /**/ 27, 0, 0, 27, 0, 0, 27, 0, 0, /**/ 48, 0,
                               0, 64, 0, 0, 99, 0, 0));
    builder_load(gltf);
    const float expected[][4] = {
        {-5, 2, 2, 1},   {1, 2, 2, 1},   {1.5f, 3, 2, 3.375f}, {3, 6, 6, 27}, {3.25f, 4, 6, 34.328125f},
        {4, -2, -2, 64}, {9, -2, -2, 64}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        for (uint32_t clip = 0; clip < 3; clip++)
            assert_near(x_at(gltf, clip, expected[i][0]), expected[i][1 + clip], 1e-5);
}

TEST(rotations_turn_evenly_and_the_short_way_round) {
    GLTF_BUILDER(gltf);
    int keys = builder_floats(gltf, "SCALAR", 0, 1);
    add_channel(gltf, 0, 0, 0, "rotation", "LINEAR", keys,
                builder_floats(gltf, "VEC4", 0, 0, 0, 1, 0, 0, -HALF_ROOT, -HALF_ROOT));
    int shorts = builder_accessor(gltf, "VEC4", GLTF_SHORT, VALUES(int16_t, 0, 0, 0, 32767, 0, 0, 23170, 23170));
    builder_edit(gltf, "accessors/%d/normalized=true", shorts);
    add_channel(gltf, 1, 0, 0, "rotation", "LINEAR", keys, shorts);
    add_channel(gltf, 2, 0, 0, "rotation", "CUBICSPLINE", keys,
                builder_floats(gltf, "VEC4", 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, /**/ 0, 0, 0, 0, 0, 0, HALF_ROOT,
                               HALF_ROOT, 0, 0, 0, 0));
    builder_load(gltf);
    assert_near(degrees_at(gltf, 0, 0.25), 22.5, 1e-4);
    assert_near(degrees_at(gltf, 1, 0.25), 22.5, 1e-4);
    assert_near(degrees_at(gltf, 2, 0.5), 45, 1e-4);
    assert_near(degrees_at(gltf, 2, 0.25), 2 * atan(5 * M_SQRT1_2 / (27 + 5 * M_SQRT1_2)) * 180 / M_PI, 1e-4);
}

// "walk" takes x from 0 to 8 in 2 s, and "grow" holds x at 20 and the scale at 3.
static void load_two_clips(GltfBuilder *gltf) {
    int keys = builder_floats(gltf, "SCALAR", 0, 2), once = builder_floats(gltf, "SCALAR", 1);
    add_channel(gltf, 0, 0, 0, "translation", "LINEAR", keys, builder_floats(gltf, "VEC3", 0, 0, 0, 8, 0, 0));
    add_channel(gltf, 1, 0, 0, "scale", "LINEAR", once, builder_floats(gltf, "VEC3", 3, 3, 3));
    add_channel(gltf, 1, 1, 0, "translation", "LINEAR", once, builder_floats(gltf, "VEC3", 20, 0, 0));
    builder_edit(gltf, "animations/0/name='walk'; animations/1/name='grow'; nodes/0/translation=[-1, 0, 0]");
    builder_load(gltf);
}

static float x_after(const GltfBuilder *gltf, double seconds) {
    lx_app *app = gltf->app;
    assert_done(lx_animate(app, seconds));
    return position_of(gltf).x;
}

static float scale_of(const GltfBuilder *gltf) {
    lx_app *app = gltf->app;
    lx_vec3 scale;
    assert_done(lx_get_scale(app, builder_entity(gltf, "thing"), &scale));
    return scale.y;
}

TEST(an_animator_loops_or_stops_at_any_speed) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    assert_near(x_after(gltf, 1), -1, 0);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .seconds = 0.5)));
    assert_near(position_of(gltf).x, 2, 1e-6);
    assert_near(x_after(gltf, 5.75), 1, 1e-6);

    lx_animator animator = LX_DESC(lx_animator);
    assert_done(lx_get_animator(app, gltf->root, &animator));
    assert_near(animator.seconds, 0.25, 1e-9);
    animator.speed = -2;
    assert_done(lx_set_animator(app, gltf->root, &animator));
    assert_near(x_after(gltf, 0.25), 7, 1e-6);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .loop = false)));
    assert_near(x_after(gltf, 7), 8, 0);

    assert_done(lx_set_animator(app, gltf->root, NULL));
    assert_near(x_after(gltf, 1), -1, 0);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator)));
    assert_done(lx_despawn(app, builder_entity(gltf, "thing")));
    assert_done(lx_animate(app, 1));
    assert_done(lx_set_model(app, gltf->root, NULL));
    assert_refused(lx_get_animator(app, gltf->root, &animator), LX_ERROR_NOT_FOUND, "has no animator");
    assert_done(lx_animate(app, 1));
}

TEST(clips_fade_into_each_other_and_what_only_one_moves_comes_to_rest) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator)));
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .clip = 1, .fade_seconds = 2)));
    assert_near(x_after(gltf, 0.5), 0.75 * 2 + 0.25 * 20, 1e-6);
    assert_near(scale_of(gltf), 1.5, 1e-6);
    assert_near(x_after(gltf, 2), 20, 0);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .fade_seconds = 1)));
    assert_near(x_after(gltf, 0.5), 11, 1e-6);
    assert_near(scale_of(gltf), 2, 1e-6);
    assert_near(x_after(gltf, 0.5), 4, 1e-6);
    assert_near(scale_of(gltf), 1, 0);

    assert_done(lx_apply_clip(app, gltf->root, 1, 0, 0.5f));
    assert_near(position_of(gltf).x, 12, 1e-6);
}

TEST(an_interrupted_fade_keeps_its_mix_beneath_the_next) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .speed = 0)));
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .clip = 1, .fade_seconds = 2)));
    assert_near(x_after(gltf, 0.5), 5, 1e-6);
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .speed = 0, .fade_seconds = 1)));
    assert_near(position_of(gltf).x, 5, 1e-6);
    assert_near(scale_of(gltf), 1.5, 1e-6);
    assert_near(x_after(gltf, 0.5), 2.5, 1e-6);
    assert_near(x_after(gltf, 0.5), 0, 0);
    assert_near(scale_of(gltf), 1, 0);
}

TEST(a_models_events_are_reported_and_saved) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    lx_model model = LX_DESC(lx_model);
    assert_done(lx_get_model(app, gltf->root, &model));
    const lx_clip_event events[] = {{"right", 1.5f}, {"left", 0.5f}, {"late", 2.5f}};
    assert_refused(lx_set_clip_events(app, model.asset, 0, events, 3), LX_ERROR_INVALID_ARGUMENT, "events[2]");
    assert_done(lx_set_clip_events(app, model.asset, 0, events, 2));
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator)));
    assert_done(lx_save_world(app, fixture_path(fixture, "events.glb")));
    assert_done(lx_despawn(app, gltf->root));
    assert_done(lx_load_world(app, fixture_path(fixture, "events.glb")));
    const lx_animation_event *passed;
    uint32_t count;
    assert_done(lx_animate(app, 2.6));
    assert_done(lx_get_animation_events(app, &passed, &count));
    assert_int_equal(count, 3);
    for (uint32_t i = 0; i < count; i++) assert_string_equal(passed[i].name, i == 1 ? "right" : "left");
}

TEST(clips_leave_alone_what_a_program_controls) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    lx_entity bone = lx_find_node(app, gltf->root, "thing");
    uint32_t controlled;
    assert_done(lx_set_bone_control(app, bone, LX_CONTROL_POSITION));
    assert_done(lx_get_bone_control(app, bone, &controlled));
    assert_int_equal(controlled, LX_CONTROL_POSITION);
    assert_done(lx_set_position(app, bone, (lx_vec3){5, 0, 0}));
    assert_true(x_at(gltf, 1, 0) == 5 && scale_of(gltf) == 3);
    assert_done(lx_set_bone_control(app, bone, 0));
    assert_true(x_at(gltf, 1, 0) == 20);
}

TEST(an_animator_that_has_stopped_sleeps_until_its_pose_is_disturbed) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    lx_entity bone = lx_find_node(app, gltf->root, "thing");
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .loop = false)));
    for (int disturbance = 0; disturbance < 3; disturbance++) {
        for (int step = 0; step < 4; step++) assert_near(x_after(gltf, 7), 8, 0);
        assert_int_equal(app->world->animators.list.count, 0);
        if (disturbance == 0) assert_done(lx_set_position(app, bone, (lx_vec3){5, 0, 0}));
        if (disturbance != 1) continue;
        assert_done(lx_set_bone_control(app, bone, LX_CONTROL_POSITION) ||
                    lx_set_position(app, bone, (lx_vec3){5, 0, 0}));
        for (int step = 0; step < 4; step++) assert_near(x_after(gltf, 7), 5, 0);
        assert_done(lx_set_bone_control(app, bone, 0));
    }
    assert_done(lx_set_animator(app, gltf->root, &LX_DESC(lx_animator, .seconds = 2, .speed = -1, .loop = false)));
    assert_near(x_after(gltf, 0.5), 6, 1e-6);
}

// The triangle's second corner follows a joint that rises by 4 m, while a target moves its third 2 m along -x.
static void builder_rig(GltfBuilder *gltf) {
    int joints =
        builder_accessor(gltf, "VEC4", GLTF_UNSIGNED_BYTE, VALUES(uint8_t, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0));
    int weights = builder_floats(gltf, "VEC4", 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0);
    int target = builder_floats(gltf, "VEC3", 0, 0, 0, 0, 0, 0, -2, 0, 0), keys = builder_floats(gltf, "SCALAR", 0, 1);
    builder_edit(gltf,
                 ATTRIBUTES "={'POSITION': 0, 'JOINTS_0': %d, 'WEIGHTS_0': %d}; " PRIMITIVE
                            "/targets=[{}, {'POSITION': %d}]; meshes/0/weights=[0.25, 0]; skins/0/joints=[2, 1]; "
                            "nodes/0/skin=0; nodes/0/translation=[50, 0, 0]; nodes/1/name='bone'; "
                            "nodes/2={'name': 'in no scene'}; scenes/0/nodes=[0, 1]",
                 joints, weights, target);
    add_channel(gltf, 0, 0, 1, "translation", "LINEAR", keys, builder_floats(gltf, "VEC3", 0, 0, 0, 0, 4, 0));
    add_channel(gltf, 0, 1, 0, "weights", "LINEAR", keys, builder_floats(gltf, "SCALAR", 0, 0, 0.5f, 1));
}

static bool is_hit(lx_app *app, float x, float y) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{x, y, 1}, {0, 0, -1}, 2}, NULL, &hit));
    return !LX_IS_NULL(hit.entity);
}

TEST(a_files_skin_and_targets_follow_its_clip) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    builder_rig(gltf);
    builder_load(gltf);
    float weights[2];
    uint32_t count;
    assert_done(lx_get_morph_weights(app, builder_entity(gltf, "thing"), weights, 2, &count));
    assert_true(count == 2 && weights[0] == 0.25f && weights[1] == 0);
    assert_true(is_hit(app, 0.8f, 0.1f) && !is_hit(app, 0.8f, 3.6f) && !is_hit(app, -1.8f, 1));

    assert_done(lx_apply_clip(app, gltf->root, 0, 1, 1));
    assert_done(lx_get_morph_weights(app, builder_entity(gltf, "thing"), weights, 2, &count));
    assert_floats(weights, 0.5f, 1);
    assert_true(!is_hit(app, 0.8f, 0.1f) && is_hit(app, 0.8f, 3.6f) && is_hit(app, -1.8f, 1));
    lx_bounds box;
    assert_done(lx_get_bounds(app, gltf->root, &box));
    assert_true(box.min.x <= -2 && box.min.x > -2.01f && box.max.y >= 4 && box.max.y < 4.01f);

    assert_done(lx_set_position(app, gltf->root, (lx_vec3){10, 0, 0}));
    assert_true(is_hit(app, 10.8f, 3.6f) && is_hit(app, 8.2f, 1));
    lx_skeleton skeleton = LX_DESC(lx_skeleton);
    assert_done(lx_get_skeleton(app, builder_entity(gltf, "thing"), &skeleton));
    assert_same_id(skeleton.joints[1], builder_entity(gltf, "bone"));
    assert_done(lx_set_skeleton(app, builder_entity(gltf, "thing"), &skeleton));
    assert_true(is_hit(app, 10.8f, 3.6f) && is_hit(app, 8.2f, 1));
}

TEST(a_damaged_clip_is_a_warning_and_does_not_play) {
    static const char *const cases[][2] = {
        {"animations/0/samplers/0/output=0", "samplers[0].output: has 3 elements, where 2 are needed"},
        {"animations/0/samplers/0/input=0", "samplers[0].input: has 3 components, where 1 are needed"},
        {"animations/0/samplers/0/input=4", "samplers[0].input: key 1 comes before key 0"},
        {"animations/0/samplers/0/interpolation='CUBICSPLINE'", "where 6 are needed"},
        {"animations/0/samplers/0/interpolation='SMOOTH'", "samplers[0].interpolation"},
        {"animations/0/channels/0/sampler=1", "channels[0].sampler"},
        {"animations/0/channels/1={'sampler': 0, 'target': {'node': 0, 'path': 'translation'}}", "the same target"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GLTF_BUILDER(gltf);
        int keys = builder_floats(gltf, "SCALAR", 0, 1), places = builder_floats(gltf, "VEC3", 1, 0, 0, 2, 0, 0);
        builder_floats(gltf, "SCALAR", 1, 0);
        add_channel(gltf, 0, 0, 0, "translation", "LINEAR", keys, places);
        add_channel(gltf, 1, 0, 0, "translation", "LINEAR", keys, places);
        builder_edit(gltf, "%s", cases[i][0]);
        fixture->log[0] = 0;
        builder_load(gltf);
        assert_contains(fixture->log, "a damaged animation does not play: animations[0]");
        assert_contains(fixture->log, cases[i][1]);
        assert_true(x_at(gltf, 0, 1) == 0 && x_at(gltf, 1, 1) == 2);
    }
}

TEST(animation_pointers_are_warned_of_or_if_required_refused) {
    GLTF_BUILDER(gltf);
    int keys = builder_floats(gltf, "SCALAR", 0, 1);
    add_channel(gltf, 0, 0, 0, "translation", "LINEAR", keys, builder_floats(gltf, "VEC3", 1, 0, 0, 2, 0, 0));
    add_channel(gltf, 0, 1, 0, "pointer", "LINEAR", keys, keys);
    builder_edit(gltf, "extensionsUsed=['KHR_animation_pointer']; animations/0/channels/1/target={'path': 'pointer', "
                       "'extensions': {'KHR_animation_pointer': {'pointer': '/materials/0/alphaCutoff'}}}");
    builder_load(gltf);
    assert_contains(fixture->log, "ignores, and a bake keeps: KHR_animation_pointer");
    assert_null(strstr(fixture->log, "damaged"));
    assert_true(x_at(gltf, 0, 1) == 2);
    builder_edit(gltf, "extensionsRequired=['KHR_animation_pointer']");
    builder_refuse(gltf, LX_ERROR_UNSUPPORTED, "KHR_animation_pointer");
}

TEST(bad_arguments_are_refused_by_name) {
    GLTF_BUILDER(gltf);
    lx_app *app = gltf->app;
    load_two_clips(gltf);
    lx_entity root = gltf->root, thing = builder_entity(gltf, "thing");
    lx_clip_info info = LX_DESC(lx_clip_info);
    uint32_t clip;
    assert_done(lx_find_clip(app, gltf->asset, "grow", &clip));
    assert_done(lx_get_clip_info(app, gltf->asset, clip, &info));
    assert_true(clip == 1 && info.seconds == 1 && !strcmp(info.name, "grow"));
    assert_refused(lx_find_clip(app, gltf->asset, "fly", &clip), LX_ERROR_NOT_FOUND, "no clip named \"fly\"");
    assert_refused(lx_get_clip_info(app, gltf->asset, 2, &info), LX_ERROR_NOT_FOUND, "clip is 2");
    assert_refused(lx_set_animator(app, lx_spawn(app, NULL), &LX_DESC(lx_animator)), LX_ERROR_NOT_FOUND,
                   "has no model");

    const lx_status invalid = LX_ERROR_INVALID_ARGUMENT;
    assert_refused(lx_set_animator(app, root, &LX_DESC(lx_animator, .speed = NAN)), invalid, "animator.speed");
    assert_refused(lx_animate(app, -1), invalid, "seconds");
    assert_refused(lx_apply_clip(app, root, 0, 0, 2), invalid, "weight");
    assert_refused(lx_set_bone_control(app, thing, 16), invalid, "controlled");
    assert_refused(lx_set_morph_weights(app, thing, (float[]){1}, 1), invalid, "has 0 morph targets");
    assert_refused(lx_set_skeleton(app, thing, &LX_DESC(lx_skeleton, .joint_count = 1)), invalid, "skeleton.joints");
    assert_refused(lx_set_skeleton(app, thing, &LX_DESC(lx_skeleton, .joint_count = 1, .joints = &(lx_entity){0})),
                   LX_ERROR_STALE_ID, "skeleton.joints");
    lx_mesh_desc mesh = LX_DESC(lx_mesh_desc, .vertex_count = 3, .positions = (lx_vec3[3]){{0}});
    lx_rig_desc rig =
        LX_DESC(lx_rig_desc, .joints_per_vertex = 1, .joints = (uint16_t[3]){0}, .joint_weights = (float[]){1, -1, 1});
    assert_refused(STATUS_OF(lx_create_rigged_mesh(app, &mesh, &rig)), invalid, "rig.joint_weights[1]");

    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_NONE;
    desc.features = LX_FEATURE_ALL & ~LX_FEATURE_BONE_CONTROL;
    app = lx_app_create(&desc, NULL);
    assert_refused(lx_set_bone_control(app, lx_spawn(app, NULL), LX_CONTROL_ALL), invalid, "LX_FEATURE_BONE_CONTROL");
    lx_app_destroy(app);
}

static lx_status play_and_draw(Fixture *fixture, void *path) {
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_CPU;
    desc.threads = 1;
    desc.width = desc.height = 2;
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) return error.status;
    lx_entity root = lx_spawn(app, NULL);
    lx_model_asset asset = LX_IS_NULL(root) ? (lx_model_asset){0} : lx_load_model(app, path);
    bool failed = LX_IS_NULL(asset) || lx_set_model(app, root, &LX_DESC(lx_model, .asset = asset)) ||
                  lx_set_animator(app, root, &LX_DESC(lx_animator)) || lx_warm_up(app) || lx_animate(app, 0.5) ||
                  lx_warm_up(app) || lx_raycast(app, (lx_ray){{0, 0.5f, 1}, {0, 0, -1}, 2}, NULL, &LX_DESC(lx_hit));
    lx_status status = failed ? lx_last_error(app)->status : LX_OK;
    lx_app_destroy(app);
    return status;
}

TEST(any_allocation_may_fail) {
    GLTF_BUILDER(gltf);
    builder_rig(gltf);
    fail_each_allocation(fixture, play_and_draw, (void *)builder_save(gltf));
}

RUN_TESTS(CASE(each_interpolation_gives_what_the_specification_does),
          CASE(rotations_turn_evenly_and_the_short_way_round), CASE(an_animator_loops_or_stops_at_any_speed),
          CASE(clips_fade_into_each_other_and_what_only_one_moves_comes_to_rest),
          CASE(an_interrupted_fade_keeps_its_mix_beneath_the_next), CASE(a_models_events_are_reported_and_saved),
          CASE(clips_leave_alone_what_a_program_controls),
          CASE(an_animator_that_has_stopped_sleeps_until_its_pose_is_disturbed),
          CASE(a_files_skin_and_targets_follow_its_clip), CASE(a_damaged_clip_is_a_warning_and_does_not_play),
          CASE(animation_pointers_are_warned_of_or_if_required_refused), CASE(bad_arguments_are_refused_by_name),
          CASE(any_allocation_may_fail))
