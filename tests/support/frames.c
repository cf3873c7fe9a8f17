#include "support/frames.h"

lx_app_desc frame_app_desc(const Fixture *fixture, lx_device_kind kind) {
    lx_app_desc desc = test_app_desc(fixture, kind);
    desc.width = desc.height = SIDE;
    return desc;
}

Picture draw_picture(lx_app *app) {
    Picture picture = {.report = LX_DESC(lx_frame_report)};
    assert_done(lx_render(app));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, picture.nits, sizeof picture.nits));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA8, picture.bytes, sizeof picture.bytes));
    assert_done(lx_get_frame_report(app, &picture.report));
    return picture;
}

double largest_difference(const Picture *a, const Picture *b) {
    double most = 0;
    for (int i = 0; i < FRAME_PIXELS; i++) {
        lx_vec4 p = a->nits[i / SIDE][i % SIDE], q = b->nits[i / SIDE][i % SIDE];
        double difference = fabsf(p.x - q.x) + fabsf(p.y - q.y) + fabsf(p.z - q.z);
        most = isnan(difference) ? INFINITY : fmax(most, difference);
    }
    return most;
}

double mean_red(const Picture *picture) {
    double sum = 0;
    for (int i = 0; i < FRAME_PIXELS; i++) sum += picture->nits[i / SIDE][i % SIDE].x;
    return sum / FRAME_PIXELS;
}

lx_entity spawn_plan_camera(lx_app *app) {
    lx_entity camera = lx_spawn(app, "camera");
    assert_done(lx_set_position(app, camera, (lx_vec3){0, 10, 0}));
    assert_done(lx_look_at(app, camera, (lx_vec3){0}, (lx_vec3){0, 0, -1}));
    assert_done(lx_set_camera(app, camera,
                              &LX_DESC(lx_camera, .projection = LX_PROJECTION_ORTHOGRAPHIC, .orthographic_size = 2)));
    return camera;
}

Yard spawn_yard(lx_app *app) {
    Yard yard;
    yard.camera = spawn_plan_camera(app);
    yard.floor = spawn_floor(app, 8, (lx_vec3){0}, MATERIAL(.base_color = {0.5f, 0.5f, 0.5f}));
    yard.sun = add_light(app, vec3(-1, 1, 0), vec3(1, -1, 0), &LX_DESC(lx_light, .intensity = 2 * (float)M_PI));
    return yard;
}
