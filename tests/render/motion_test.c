// Motion vectors, as temporal anti-aliasing shows them: a history that is fetched from the wrong place blurs a pattern.
#include "support/frame.h"

#include "shaders/sampling/sampler.h"

typedef enum Mover { CAMERA, ENTITY, JOINT, MORPH, UNSEEN, MOVERS } Mover;

enum { TEXELS = 32, STEPS = 12 };
#define PIXEL 0.125f // Of the top camera.

typedef struct Rug {
    lx_entity camera, entity, joint;
} Rug;

// It is 8 m square, and has a random pattern of two pixels a texel.
static Rug add_rug(lx_app *app) {
    static uint32_t pixels[TEXELS * TEXELS];
    for (uint32_t i = 0; i < COUNT_OF(pixels); i++) pixels[i] = hash32(i) | 0xff000000;
    lx_texture pattern =
        lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = TEXELS, .height = TEXELS));
    static const lx_vec3 corners[] = {{-4, 0, -4}, {-4, 0, 4}, {4, 0, 4}, {4, 0, -4}};
    static const lx_vec3 shifts[] = {{1, 0, 0}, {1, 0, 0}, {1, 0, 0}, {1, 0, 0}};
    lx_mesh mesh = lx_create_rigged_mesh(app,
                                         &LX_DESC(lx_mesh_desc, .vertex_count = 4, .positions = corners,
                                                  .uvs = (lx_vec2[]){{0, 0}, {0, 1}, {1, 1}, {1, 0}},
                                                  .indices = (uint32_t[]){0, 1, 2, 0, 2, 3}, .index_count = 6),
                                         &LX_DESC(lx_rig_desc, .joints_per_vertex = 1, .joints = (uint16_t[4]){0},
                                                  .joint_weights = (float[]){1, 1, 1, 1}, .target_count = 1,
                                                  .target_positions = shifts));
    Rug rug = {.camera = add_top_camera(app)};
    rug.entity = add_mesh(app, "rug", mesh, DIFFUSE(app, 1, .unlit = true, .base_color_texture = pattern));
    rug.joint = add_child(app, rug.entity, "joint");
    assert_done(lx_set_skeleton(app, rug.entity, &LX_DESC(lx_skeleton, .joint_count = 1, .joints = &rug.joint)));
    return rug;
}

// Moves the pattern across the picture. What is moved while it is hidden has no motion vector.
static void slide(lx_app *app, const Rug *rug, Mover mover, float x) {
    if (mover == UNSEEN) {
        assert_done(lx_set_active(app, rug->entity, false));
        assert_done(lx_warm_up(app));
    }
    assert_done(mover == CAMERA  ? lx_set_position(app, rug->camera, (lx_vec3){-x, 10, 0})
                : mover == JOINT ? lx_set_position(app, rug->joint, (lx_vec3){x, 0, 0})
                : mover == MORPH ? lx_set_morph_weights(app, rug->entity, &x, 1)
                                 : lx_set_position(app, rug->entity, (lx_vec3){x, 0, 0}));
    assert_done(lx_set_active(app, rug->entity, true));
}

static double mean_difference(const Frame *a, const Frame *b) {
    double sum = 0;
    FOR_PIXELS sum += fabsf(a->radiance[y][x].x - b->radiance[y][x].x);
    return sum / FRAME_PIXELS;
}

FRAME_TEST(history_follows_cameras_entities_joints_and_morphs) {
    Rug rug = add_rug(app);
    SET_OPTIONS(.samples = 16);
    Frame wanted = render_frame(app);
    SET_OPTIONS(.temporal = true, .coverage_samples = 1);
    for (Mover mover = 0; mover < MOVERS; mover++) {
        assert_done(lx_invalidate(app));
        for (int left = STEPS; left > 0; left--) {
            slide(app, &rug, mover, PIXEL * (float)left);
            assert_done(lx_render(app));
        }
        slide(app, &rug, mover, 0);
        Frame frame = render_frame(app);
        assert_int_equal(mean_difference(&frame, &wanted) < 0.03, mover != UNSEEN);
    }
}

VIEW_TEST(an_edge_in_motion_is_smoothed_and_leaves_no_trail) {
    lx_entity card = add_card(app, (lx_vec3){0}, 30, 30, 10, UNLIT(app, 1, 1, 1));
    SET_OPTIONS(.samples = 64);
    Frame wanted = render_frame(app);
    SET_OPTIONS(.coverage_samples = 1);
    Frame jagged = render_frame(app), smooth;
    SET_OPTIONS(.temporal = true, .coverage_samples = 1);
    for (int left = 16; left >= 0; left--) {
        assert_done(lx_set_position(app, card, (lx_vec3){(float)-left, 0, 0}));
        smooth = render_frame(app);
    }
    assert_true(mean_difference(&smooth, &wanted) < 0.5 * mean_difference(&jagged, &wanted));
    for (int x = 0; x < VIEW_MIDDLE - 17; x++) assert_near(smooth.radiance[VIEW_MIDDLE][x].x, 0, 0);
}

VIEW_TEST(a_change_of_light_is_not_smeared) {
    add_card(app, (lx_vec3){0.5f, 0.5f, 0}, 1, 1, 0, UNLIT(app, 1, 1, 1));
    SET_OPTIONS(.temporal = true, .coverage_samples = 1);
    for (int frame = 0; frame < 6; frame++) { // The first change is a switch, and the rest a flicker.
        set_grey_sky(app, frame % 2 ? 0 : 2);
        view_render(view);
        if (frame % 2)
            assert_near(view->frame.radiance[VIEW_MIDDLE + 1][VIEW_MIDDLE].x +
                            view->frame.radiance[VIEW_MIDDLE][VIEW_MIDDLE].x,
                        0, 0);
    }
}

RUN_TESTS(CASE(a_change_of_light_is_not_smeared), DEVICE_CASES(history_follows_cameras_entities_joints_and_morphs),
          CASE(an_edge_in_motion_is_smoothed_and_leaves_no_trail))
