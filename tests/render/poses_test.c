// Skinned and morphed meshes, by their pixels: each frame must equal that of static meshes in the same shapes.
#include "support/frame.h"

enum { RINGS = 13, AROUND = 12, VERTICES = RINGS * AROUND, CORNERS = 6 * (RINGS - 1) * AROUND, ARMS = 3 };

// A tube 24 m long that stands on the origin, with an elbow at 12 m and a morph target that swells its top.
typedef struct Tube {
    lx_vec3 positions[VERTICES], normals[VERTICES], swelling[VERTICES], tilt[VERTICES];
    uint16_t joints[VERTICES][2];
    float weights[VERTICES][2];
    uint32_t indices[CORNERS];
} Tube;

typedef struct Bend {
    float degrees, swell, stretch;
} Bend;

typedef struct Arm {
    lx_entity root, elbow, bent, still;
} Arm;

typedef struct Stage {
    FrontView *view;
    Tube tube;
    lx_material material;
    Arm arms[ARMS];
    Float4 expected[VIEW_SIDE][VIEW_SIDE];
} Stage;

static void make_tube(Tube *tube) {
    for (uint32_t i = 0, *index = tube->indices; i < VERTICES; i++) {
        uint32_t ring = i / AROUND, next = ring * AROUND + (i + 1) % AROUND;
        float y = 2.0f * (float)ring, x = cosf(2 * PI * (float)i / AROUND), z = -sinf(2 * PI * (float)i / AROUND);
        float upper = clampf((y - 6) / 12, 0, 1);
        tube->positions[i] = (lx_vec3){2.1f * x, y, 2.1f * z};
        tube->normals[i] = (lx_vec3){x, 0, z};
        tube->swelling[i] = y > 16 ? (lx_vec3){x, 0, z} : (lx_vec3){0};
        tube->tilt[i] = (lx_vec3){0, y > 16 ? -0.2f : 0, 0};
        tube->joints[i][1] = 1;
        tube->weights[i][0] = 3 * (1 - upper); // Luxel must scale them.
        tube->weights[i][1] = 3 * upper;
        const uint32_t quad[] = {i, next, next + AROUND, i, next + AROUND, i + AROUND};
        for (int k = 0; ring + 1 < RINGS && k < 6; k++) *index++ = quad[k];
    }
}

// The bend acts in the plane of x and y, so a vertex's matrix is [a b; c d].
static lx_mesh static_tube(lx_app *app, const Tube *tube, Bend bend) {
    lx_vec3 positions[VERTICES], normals[VERTICES];
    double cosine = cos(bend.degrees * M_PI / 180), sine = sin(bend.degrees * M_PI / 180);
    for (int i = 0; i < VERTICES; i++) {
        double w = tube->weights[i][1] / 3.0;
        double a = 1 - w + w * cosine, b = -w * sine * bend.stretch, c = w * sine,
               d = 1 - w + w * cosine * bend.stretch;
        double x = tube->positions[i].x + bend.swell * tube->swelling[i].x, y = tube->positions[i].y - 12;
        positions[i] = (lx_vec3){(float)(a * x + b * y), (float)(c * x + d * y + 12),
                                 tube->positions[i].z + bend.swell * tube->swelling[i].z};
        double nx = tube->normals[i].x, ny = bend.swell * tube->tilt[i].y, det = a * d - b * c;
        normals[i] = (lx_vec3){(float)((d * nx - c * ny) / det), (float)((a * ny - b * nx) / det), tube->normals[i].z};
    }
    return lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = VERTICES, .positions = positions,
                                        .normals = normals, .indices = tube->indices, .index_count = CORNERS));
}

static Stage *stage_open(Fixture *fixture, lx_device_kind kind, uint32_t features) {
    Stage *stage = NEW(&fixture->cx, Stage, 1);
    assert_ok(&fixture->cx, stage);
    FrontView *view = stage->view = view_open(fixture, kind, features);
    lx_app *app = view->app;
    SET_NO_BOUNCES(.coverage_samples = 1);
    const Tube *tube = &stage->tube;
    make_tube(&stage->tube);
    lx_material_desc diffuse = LX_DESC(lx_material_desc, .metallic = 0, .specular = 0);
    add_card(app, (lx_vec3){0, 0, -8}, 80, 80, 0, add_material(app, &diffuse));
    diffuse.base_color = (lx_vec3){1, 0.5f, 0};
    stage->material = lx_create_material(app, &diffuse);
    assert_done(lx_set_environment(app, view->sky, &LX_DESC(lx_environment, .toward_sun = {5, 3, 8}, .sun_lux = 3)));

    lx_mesh mesh = lx_create_rigged_mesh(
        app,
        &LX_DESC(lx_mesh_desc, .vertex_count = VERTICES, .positions = tube->positions, .normals = tube->normals,
                 .indices = tube->indices, .index_count = CORNERS),
        &LX_DESC(lx_rig_desc, .joints_per_vertex = 2, .joints = tube->joints[0], .joint_weights = tube->weights[0],
                 .target_count = 1, .target_positions = tube->swelling, .target_normals = tube->tilt));
    assert_done(STATUS_OF(mesh));
    for (int i = 0; i < ARMS; i++) {
        Arm *arm = &stage->arms[i];
        arm->root = lx_spawn(app, "shoulder");
        arm->elbow = add_child(app, arm->root, "elbow");
        arm->still = add_child(app, arm->root, "still");
        arm->bent = add_mesh(app, "bent", mesh, stage->material);
        assert_done(lx_set_parent(app, arm->bent, arm->root));
        assert_done(lx_set_position(app, arm->elbow, (lx_vec3){0, 12, 0}));
        assert_done(lx_set_position(app, arm->root, (lx_vec3){17.3f * (float)(i - 1), -12.2f, 0}));
        assert_done(lx_set_scale(app, arm->root, (lx_vec3){i == 2 ? -1 : 1, 1, 1}));
        lx_entity joints[] = {arm->root, arm->elbow};
        assert_done(lx_set_skeleton(app, arm->bent, &LX_DESC(lx_skeleton, .joint_count = 2, .joints = joints)));
    }
    return stage;
}

static void stage_close(Stage *stage) {
    view_close(stage->view);
    mem_free(stage);
}

static Bend bend_of(Bend first, int arm) {
    return (Bend){first.degrees * (1 - 0.3f * (float)arm), first.swell, first.stretch};
}

static void bend_arms(const Stage *stage, Bend first) {
    lx_app *app = stage->view->app;
    for (int i = 0; i < ARMS; i++) {
        Bend bend = bend_of(first, i);
        assert_done(lx_set_rotation(app, stage->arms[i].elbow, lx_quat_from_axis((lx_vec3){0, 0, 1}, bend.degrees)));
        assert_done(lx_set_scale(app, stage->arms[i].elbow, (lx_vec3){1, bend.stretch, 1}));
        assert_done(lx_set_morph_weights(app, stage->arms[i].bent, &bend.swell, 1));
    }
}

// Draws static meshes in the arms' places, and leaves the image in `expected`.
static void expect_shapes(Stage *stage, Bend first) {
    lx_app *app = stage->view->app;
    for (int i = 0; i < ARMS; i++) {
        lx_mesh mesh = static_tube(app, &stage->tube, bend_of(first, i));
        assert_done(lx_set_active(app, stage->arms[i].bent, false));
        assert_done(lx_set_mesh_renderer(
            app, stage->arms[i].still,
            &LX_DESC(lx_mesh_renderer, .mesh = mesh, .material_count = 1, .materials = &stage->material)));
    }
    view_render(stage->view);
    memcpy(stage->expected, stage->view->frame.radiance, sizeof stage->expected);
    for (int i = 0; i < ARMS; i++) {
        assert_done(lx_set_active(app, stage->arms[i].bent, true));
        assert_done(lx_set_mesh_renderer(app, stage->arms[i].still, NULL));
    }
}

static int differing_pixels(const Stage *stage, Float4 (*expected)[VIEW_SIDE]) {
    int count = 0;
    for (int i = 0; i < VIEW_PIXELS; i++) {
        int row = i / VIEW_SIDE, column = i % VIEW_SIDE;
        count += !(length(unpack4(stage->view->frame.radiance[row][column]) - unpack4(expected[row][column])) < 1e-4f);
    }
    return count;
}

// Both picks, through a scattering of pixels, must find an arm just where the frame shows one.
static void check_picks(const Stage *stage) {
    lx_app *app = stage->view->app;
    int on_arms = 0;
    for (int i = 0; i < VIEW_PIXELS; i += 23) {
        int row = i / VIEW_SIDE, column = i % VIEW_SIDE;
        float x = (float)column + 0.5f, y = (float)row + 0.5f;
        lx_ray ray;
        lx_hit host = LX_DESC(lx_hit), device = LX_DESC(lx_hit);
        assert_done(lx_screen_to_ray(app, stage->view->camera, x, y, &ray));
        assert_done(lx_raycast(app, ray, NULL, &host));
        assert_done(lx_finish_pick(app, lx_start_pick(app, x, y, NULL), &device));
        assert_same_id(host.entity, device.entity);
        assert_near(host.distance, device.distance, 1e-3);
        assert_near(host.normal.y, device.normal.y, 1e-3);
        bool on_arm = !strcmp(lx_get_name(app, host.entity), "bent");
        Float4 seen = stage->expected[row][column];
        if (seen.x > 0) assert_int_equal(on_arm, seen.z == 0);
        on_arms += on_arm;
    }
    assert_true(on_arms > 8);
}

static void frames_follow_the_pose(Fixture *fixture, lx_device_kind kind) {
    static const Bend bends[] = {{50, 0, 1}, {-80, 2.5f, 1.4f}, {0, -1, 0.7f}, {110, 1, 1}};
    Stage *stage = stage_open(fixture, kind, LX_FEATURE_ALL);
    lx_app *app = stage->view->app;
    Float4(*frames)[VIEW_SIDE][VIEW_SIDE] = mem_alloc(&fixture->cx, COUNT_OF(bends), sizeof *frames);
    assert_ok(&fixture->cx, frames);

    // One pose after another, so that all but the first are refits.
    lx_frame_report first = LX_DESC(lx_frame_report), last = LX_DESC(lx_frame_report);
    for (size_t i = 0; i < COUNT_OF(bends); i++) {
        bend_arms(stage, bends[i]);
        view_render(stage->view);
        memcpy(frames[i], stage->view->frame.radiance, sizeof *frames);
        assert_done(lx_get_frame_report(app, i == 1 ? &first : &last));
        assert_true(!i || differing_pixels(stage, frames[i - 1]) > 300);
    }
    assert_true(last.rebuilds == first.rebuilds && last.buffers_made == first.buffers_made);
    view_render(stage->view);
    assert_done(lx_get_frame_report(app, &last));
    assert_int_equal(last.bytes_sent, 0);

    for (size_t i = 0; i < COUNT_OF(bends); i++) {
        expect_shapes(stage, bends[i]);
        assert_int_equal(differing_pixels(stage, frames[i]), 0);
    }
    int shadowed = 0;
    for (int i = 0; i < VIEW_PIXELS; i++) shadowed += stage->expected[i / VIEW_SIDE][i % VIEW_SIDE].x == 0;
    assert_true(shadowed > 150);
    check_picks(stage);

    // When the first goes, the others take over its tree.
    assert_done(lx_set_active(app, stage->arms[0].root, false));
    view_render(stage->view);
    memcpy(frames[0], stage->view->frame.radiance, sizeof *frames);
    expect_shapes(stage, bends[COUNT_OF(bends) - 1]);
    assert_int_equal(differing_pixels(stage, frames[0]), 0);
    mem_free(frames);
    stage_close(stage);
}

TEST(frames_shadows_and_picks_follow_the_pose_on_cpu) { frames_follow_the_pose(fixture, LX_DEVICE_CPU); }
TEST(frames_shadows_and_picks_follow_the_pose_on_gpu) { frames_follow_the_pose(fixture, LX_DEVICE_GPU); }

TEST(without_the_feature_a_skinned_mesh_stays_at_rest) {
    Stage *stage = stage_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL & ~LX_FEATURE_SKELETONS);
    bend_arms(stage, (Bend){70, 0, 1});
    expect_shapes(stage, (Bend){0, 0, 1});
    view_render(stage->view);
    assert_int_equal(differing_pixels(stage, stage->expected), 0);
    check_picks(stage);
    stage_close(stage);
}

TEST(a_mesh_that_loses_its_skeleton_still_morphs) {
    Stage *stage = stage_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL);
    lx_app *app = stage->view->app;
    bend_arms(stage, (Bend){70, 2, 1});
    expect_shapes(stage, (Bend){0, 2, 1});
    view_render(stage->view);
    for (int i = 0; i < ARMS; i++) assert_done(lx_set_skeleton(app, stage->arms[i].bent, NULL));
    view_render(stage->view);
    assert_int_equal(differing_pixels(stage, stage->expected), 0);
    stage_close(stage);
}

TEST(a_pose_past_the_range_of_floats_is_not_drawn_and_does_no_harm) {
    Stage *stage = stage_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL);
    lx_app *app = stage->view->app;
    expect_shapes(stage, (Bend){30, 0, 1});
    bend_arms(stage, (Bend){30, 9e14f, 9e14f});
    view_render(stage->view);
    for (int i = 0; i < VIEW_PIXELS; i++) assert_true(stage->view->frame.radiance[i / VIEW_SIDE][i % VIEW_SIDE].z > 0);
    bend_arms(stage, (Bend){30, 0, 1});
    view_render(stage->view);
    assert_int_equal(differing_pixels(stage, stage->expected), 0);
    for (int i = 0; i < ARMS; i++) assert_done(lx_despawn(app, stage->arms[i].elbow));
    view_render(stage->view);
    assert_int_equal(differing_pixels(stage, stage->expected), 0);
    stage_close(stage);
}

TEST(an_emissive_mesh_shines_from_where_it_is_deformed) {
    Stage *stage = stage_open(fixture, LX_DEVICE_CPU, LX_FEATURE_ALL);
    lx_app *app = stage->view->app;
    assert_done(lx_set_environment(app, stage->view->sky, &LX_DESC(lx_environment)));
    assert_done(lx_set_material(
        app, stage->material,
        &LX_DESC(lx_material_desc, .base_color = {0}, .metallic = 0, .specular = 0, .emission_nits = {1, 0, 0})));
    view_set_samples(stage->view, 16, false);
    expect_shapes(stage, (Bend){100, 0, 1});
    view_render(stage->view);
    bend_arms(stage, (Bend){100, 0, 1});
    view_render(stage->view);
    for (int half = 0; half < 2; half++) {
        double deformed = 0, still = 0;
        for (int i = half * VIEW_PIXELS / 2; i < (half + 1) * VIEW_PIXELS / 2; i++) {
            if (stage->expected[i / VIEW_SIDE][i % VIEW_SIDE].x > 0.6f) continue; // The emitter itself.
            deformed += stage->view->frame.radiance[i / VIEW_SIDE][i % VIEW_SIDE].x;
            still += stage->expected[i / VIEW_SIDE][i % VIEW_SIDE].x;
        }
        assert_true(still > 50);
        assert_near(deformed / still, 1, 0.04);
    }
    stage_close(stage);
}

RUN_TESTS(CASE(frames_shadows_and_picks_follow_the_pose_on_cpu), CASE(frames_shadows_and_picks_follow_the_pose_on_gpu),
          CASE(without_the_feature_a_skinned_mesh_stays_at_rest), CASE(a_mesh_that_loses_its_skeleton_still_morphs),
          CASE(a_pose_past_the_range_of_floats_is_not_drawn_and_does_no_harm),
          CASE(an_emissive_mesh_shines_from_where_it_is_deformed))
