// A frame's depth.
#include "support/frame.h"

typedef struct Depth {
    float at[SIDE][SIDE];
} Depth;

static Depth draw_depth(lx_app *app) {
    Depth depth;
    assert_done(lx_render(app));
    assert_done(lx_read_depth(app, &depth.at[0][0], sizeof depth));
    return depth;
}

// A wall that faces the camera has one depth, though the rays to it are of many lengths. The length that four
// coverage points share is their mean, which is off by a little in so small a frame.
FRAME_TEST(depth_runs_along_the_cameras_axis_however_pixels_are_sampled) {
    lx_entity camera = lx_spawn(app, "camera");
    aim(app, camera, vec3(0, 0, 5), vec3(0, 0, 0));
    assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 90)));
    add_card(app, (lx_vec3){-10, 0, -2}, 20, 40, 0, UNLIT(app, 1, 1, 1));
    add_card(app, (lx_vec3){0, 0, 2}, 40, 40, 0, DIFFUSE(app, 1, .alpha_mode = LX_ALPHA_BLEND, .alpha = 0.5f));
    const lx_render_options ways[] = {LX_DESC(lx_render_options), LX_DESC(lx_render_options, .samples = 3),
                                      LX_DESC(lx_render_options, .coverage_samples = 1, .temporal = true)};
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        assert_done(lx_set_render_options(app, &ways[way]));
        for (int frame = 0; frame < (ways[way].temporal ? 5 : 1); frame++) {
            if (frame < 2)
                aim(app, camera, vec3(0, (float)frame, 5), vec3(0, (float)frame, 0)); // The second is jittered.
            Depth depth = draw_depth(app);
            for (int y = 0; y < SIDE; y++) {
                for (int x = 0; x < MIDDLE; x++) assert_near(depth.at[y][x], 7, 7e-3);
                for (int x = MIDDLE; x < SIDE; x++) assert_true(depth.at[y][x] == INFINITY);
            }
        }
    }
}

TEST(each_viewport_has_its_own_cameras_depth_and_the_margins_have_none) {
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    assert_refused(lx_read_depth(app, &(float){0}, 4), LX_ERROR_NOTHING_TO_DO, "no frame");
    assert_true(draw_depth(app).at[0][0] == INFINITY);
    assert_refused(lx_read_depth(app, &(float){0}, 4), LX_ERROR_INVALID_ARGUMENT, "the frame takes 4096 bytes");
    add_card(app, (lx_vec3){0}, 40, 40, 0, UNLIT(app, 1, 1, 1));
    for (int i = 0; i < 2; i++) {
        lx_entity camera = lx_spawn(app, NULL);
        aim(app, camera, vec3(0, 0, i ? 3 : 10), vec3(0, 0, 0));
        assert_done(lx_set_camera(app, camera,
                                  &LX_DESC(lx_camera, .always_drawn = true, .viewport = {0.25f * (float)i, 0, 0.5f, 1},
                                           .projection = i ? LX_PROJECTION_ORTHOGRAPHIC : LX_PROJECTION_PERSPECTIVE)));
    }
    Depth depth = draw_depth(app);
    assert_near(depth.at[3][7], 10, 1e-3);
    assert_near(depth.at[3][8], 3, 1e-3);
    assert_near(depth.at[3][23], 3, 1e-3);
    assert_true(depth.at[3][24] == INFINITY);
}

RUN_TESTS(DEVICE_CASES(depth_runs_along_the_cameras_axis_however_pixels_are_sampled),
          CASE(each_viewport_has_its_own_cameras_depth_and_the_margins_have_none))
