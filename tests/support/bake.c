#include "support/bake.h"

#include "support/devices.h"

lx_app *open_baker(Fixture *fixture, lx_device_kind kind, uint32_t threads) {
    lx_app_desc desc = test_app_desc(fixture, kind);
    desc.width = desc.height = 1;
    if (threads) desc.threads = threads;
    return open_app(desc);
}

lx_app *open_file(Fixture *fixture, const char *name) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_model(app, name, fixture_path(fixture, name));
    return app;
}

lx_bake_report bake_with(lx_app *app, const lx_bake_options *options) {
    lx_bake_report report = LX_DESC(lx_bake_report);
    assert_done(lx_bake_all(app, options, &report));
    return report;
}

vec3 seen_from(lx_app *app, vec3 eye, vec3 target, const lx_render_options *options) {
    lx_entity camera = lx_find_entity(app, "eye");
    if (LX_IS_NULL(camera)) {
        camera = lx_spawn(app, "eye");
        assert_done(lx_set_camera(app, camera, &LX_DESC(lx_camera, .fov_degrees = 1, .near_plane = 0.01f)));
    }
    aim(app, camera, eye, target);
    Float4 pixel;
    assert_done(lx_set_render_options(app, options) | lx_invalidate(app));
    assert_done(lx_render(app));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, &pixel, sizeof pixel));
    return vec3(pixel.x, pixel.y, pixel.z);
}
