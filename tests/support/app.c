#include "support/app.h"

lx_app *open_app(lx_app_desc desc) {
    lx_error error;
    lx_app *app = lx_app_create(&desc, &error);
    if (!app) fail_msg("%s", error.message);
    return app;
}

lx_app *open_deviceless_app(Fixture *fixture) {
    lx_app_desc desc = fixture->app_desc;
    desc.device = LX_DEVICE_NONE;
    return open_app(desc);
}

void close_app(lx_app **app) { lx_app_destroy(*app); }

void check_status(lx_app *app, lx_status got, lx_status wanted, const char *words, const char *file, int line) {
    const lx_error *error = lx_last_error(app);
    if (got == wanted && (got == LX_OK || (error->status == got && strstr(error->message, words)))) return;
    print_error("got %s, where %s \"%s\" is right; the latest error is %s \"%s\"\n", lx_status_name(got),
                lx_status_name(wanted), words, lx_status_name(error->status), error->message);
    _fail(file, line);
}

void check_vec3(lx_vec3 got, lx_vec3 wanted, const char *file, int line) {
    check_near("x", got.x, wanted.x, 1e-5, file, line);
    check_near("y", got.y, wanted.y, 1e-5, file, line);
    check_near("z", got.z, wanted.z, 1e-5, file, line);
}

lx_world_info world_info(lx_app *app) {
    lx_world_info info = LX_DESC(lx_world_info);
    assert_done(lx_get_world_info(app, &info));
    return info;
}

lx_bake_progress bake_progress(lx_app *app) {
    lx_bake_progress progress = LX_DESC(lx_bake_progress);
    assert_done(lx_get_bake_progress(app, &progress));
    return progress;
}

uint64_t live_bytes(lx_app *app) {
    lx_app_info info = LX_DESC(lx_app_info);
    assert_done(lx_get_app_info(app, &info));
    return info.live_bytes;
}
