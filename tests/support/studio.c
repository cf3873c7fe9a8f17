#include "support/studio.h"

#include "support/devices.h"
#include "support/props.h"

#include "base/transform.h"
#include "shaders/layout/math.h"

Studio *studio_open(Fixture *fixture, lx_device_kind kind, uint32_t features) {
    lx_app_desc desc = test_app_desc(fixture, kind);
    desc.width = desc.height = STUDIO_SIDE;
    desc.features = features;
    lx_app *app = open_app(desc);
    Studio *studio = NEW(&fixture->cx, Studio, 1);
    assert_ok(&fixture->cx, studio);
    studio->app = app;
    studio->camera = lx_spawn(app, "camera");
    studio->sky = lx_spawn(app, "sky");
    assert_done(lx_set_position(app, studio->camera, (lx_vec3){0, 0, 10}));
    assert_done(lx_set_rotation(app, studio->camera, (lx_quat){0, 1, 0, 0}));
    assert_done(lx_set_camera(
        app, studio->camera,
        &LX_DESC(lx_camera, .projection = LX_PROJECTION_ORTHOGRAPHIC, .orthographic_size = STUDIO_SIDE / 2.0f)));
    assert_done(lx_set_environment(app, studio->sky, &LX_DESC(lx_environment)));
    studio_set_samples(studio, 1, false);
    return studio;
}

void studio_close(Studio *studio) {
    lx_app_destroy(studio->app);
    mem_free(studio);
}

void studio_shoot(Studio *studio) {
    lx_app *app = studio->app;
    assert_done(lx_render(app));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, studio->radiance, sizeof studio->radiance));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA8, studio->picture, sizeof studio->picture));
}

void studio_set_samples(Studio *studio, uint32_t samples, bool reference) {
    lx_app *app = studio->app;
    assert_done(lx_set_render_options(
        app, &LX_DESC(lx_render_options, .samples = samples, .reference = reference, .coverage_samples = 1)));
}

void studio_set_sky(Studio *studio, const lx_environment *environment) {
    lx_app *app = studio->app;
    assert_done(lx_set_environment(app, studio->sky, environment));
}

static lx_entity place(lx_app *app, lx_mesh mesh, lx_vec3 centre, const lx_material_desc *material) {
    lx_material made = lx_create_material(app, material);
    assert_done(STATUS_OF(made));
    return spawn_at(app, "prop", mesh, made, centre);
}

lx_entity studio_ball(Studio *studio, lx_vec3 centre, float diameter, const lx_material_desc *material) {
    return place(studio->app, lx_create_sphere(studio->app, &LX_DESC(lx_sphere_desc, .diameter = diameter)), centre,
                 material);
}

lx_entity studio_card(Studio *studio, lx_vec3 centre, float width, float height, float degrees,
                      const lx_material_desc *material) {
    lx_app *app = studio->app;
    float x = width / 2, y = height / 2, half_turn = radians_from(degrees) / 2;
    lx_mesh mesh =
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 4,
                                     .positions = (lx_vec3[]){{-x, -y, 0}, {x, -y, 0}, {x, y, 0}, {-x, y, 0}},
                                     .uvs = (lx_vec2[]){{0, 1}, {1, 1}, {1, 0}, {0, 0}},
                                     .indices = (uint32_t[]){0, 1, 2, 0, 2, 3}, .index_count = 6));
    lx_entity card = place(app, mesh, centre, material);
    assert_done(lx_set_rotation(app, card, (lx_quat){0, 0, sinf(half_turn), cosf(half_turn)}));
    return card;
}

float studio_shown(const Studio *studio, int row, int column) {
    return linear_from_srgb((float)studio->picture[row][column][1] / 255);
}
