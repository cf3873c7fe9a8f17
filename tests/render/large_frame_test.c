// Frames that are large enough to reuse paths, to end them in the radiance cache, and to supersample only edges.
#include "support/frame.h"

#include "base/map.h"
#include "shaders/layout/math.h"

// Its blocks have four pixels. The camera looks down, with a pixel for each metre and the origin in the middle.
enum { WIDTH = 528, HEIGHT = 512, PIXELS = WIDTH * HEIGHT };

static Float4 radiance[HEIGHT][WIDTH];

static void enlarge(lx_app *app) {
    assert_done(lx_set_size(app, WIDTH, HEIGHT));
    add_orthographic_camera(app, vec3(0, 150, 0), vec3(0, 0, -1), HEIGHT);
    set_grey_sky(app, 0);
}

static lx_app *open_large(Fixture *fixture, uint32_t threads) {
    lx_app_desc desc = test_app_desc(fixture, LX_DEVICE_CPU);
    desc.threads = threads;
    lx_app *app = open_app(desc);
    enlarge(app);
    return app;
}

// Returns the last frame's rays for each pixel.
static double draw(lx_app *app, int frames) {
    while (frames--) assert_done(lx_render(app));
    lx_frame_report report = LX_DESC(lx_frame_report);
    assert_done(lx_get_frame_report(app, &report));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, radiance, sizeof radiance));
    return (double)report.rays / PIXELS;
}

static float red_at(int x, int z) { return radiance[HEIGHT / 2 + z][WIDTH / 2 + x].x; }

// Over the columns from `left` up to `right`.
static double mean_between(int left, int right) {
    double sum = 0;
    for (int z = -HEIGHT / 2; z < HEIGHT / 2; z++)
        for (int x = left; x < right; x++) sum += red_at(x, z);
    return sum / (HEIGHT * (right - left));
}

static lx_entity add_hall(lx_app *app, float height, lx_material material) {
    return add_box(app, "hall", vec3(0, height / 2, 0), vec3(300, height / 2, 300), true, material);
}

// Its walls emit 1 and reflect 0.75, so all bounces come to 4.
FRAME_TEST(a_closed_hall_has_all_its_bounces_for_few_rays) {
    enlarge(app);
    add_hall(app, 200, DIFFUSE(app, 0.75f, .emission_nits = {1, 1, 1}));
    double rays_with_no_cache = draw(app, 1);
    assert_within(mean_between(-WIDTH / 2, WIDTH / 2), 4, 0.02);
    assert_true(draw(app, 3) < 0.7 * rays_with_no_cache);
    assert_within(mean_between(-WIDTH / 2, WIDTH / 2), 4, 0.02);
    for (int x = -250; x <= 250; x += 25) assert_within(red_at(x, x / 2), 4, 0.15);
}

// The hall is low, so a floor's paths hit cells of the ceiling that lie on both sides of the wall.
TEST(the_cache_takes_no_light_through_a_wall_of_no_thickness) {
    APP lx_app *app = open_large(fixture, 0);
    add_hall(app, 60, DIFFUSE(app, 0.8f));
    add_quad(app, "wall", vec3(-8, 30, 0), vec3(0, 40, 0), vec3(0, 0, 310), DIFFUSE(app, 0.8f, .double_sided = true));
    add_floor(app, vec3(-60, 1, 0), 40, EMISSIVE(app, 100, 100, 100));
    draw(app, 6);
    assert_true(red_at(-14, 0) > 5);
    for (int x = 24; x < WIDTH / 2; x += 8) assert_near(mean_between(x, x + 1), 0, 1e-4);
}

// Something moves in every frame, so the lamp's change is not told from any other.
TEST(a_lamp_that_goes_out_leaves_no_glow_in_the_cache) {
    APP lx_app *app = open_large(fixture, 0);
    add_hall(app, 200, DIFFUSE(app, 0.7f));
    lx_entity lamp = add_point_light(app, "lamp", (lx_vec3){0, 100, 0}, 1e5f);
    lx_entity mover = add_floor(app, vec3(0, 5, 0), 2, DIFFUSE(app, 0.5f));
    double lit = 0;
    for (int frame = -3; frame < 12; frame++) {
        assert_done(lx_set_position(app, mover, (lx_vec3){(float)frame, 0, 0}));
        if (frame == 0) assert_done(lx_despawn(app, lamp));
        draw(app, 1);
        if (frame < 0) lit = mean_between(-200, 200);
    }
    assert_true(lit > 1);
    assert_near(mean_between(-200, 200), 0, 1e-3 * lit);
}

// A rail a pixel wide stands in the open, over a floor that a lid keeps dark.
TEST(a_pixel_takes_no_paths_from_another_surface) {
    APP lx_app *app = open_large(fixture, 0);
    add_hall(app, 20, DIFFUSE(app, 0.5f));
    add_quad(app, "rail", vec3(1.5f, 100, 0), vec3(0, 0, 999), vec3(0.5f, 0, 0), DIFFUSE(app, 0.5f));
    set_grey_sky(app, 1);
    draw(app, 1);
    assert_within(mean_between(1, 2), 0.5, 0.01);
    assert_near(mean_between(-2, 1) + mean_between(2, 5), 0, 1e-4);
}

TEST(a_mirror_stays_sharp) {
    APP lx_app *app = open_large(fixture, 0);
    add_floor(app, splat3(0), 999, METAL(app, 1, 0));
    add_quad(app, "stripe", vec3(1.5f, 200, 0), vec3(0.5f, 0, 0), vec3(0, 0, 999), UNLIT(app, 1, 1, 1));
    draw(app, 2);
    for (int z = -200; z < 200; z++)
        for (int x = -2; x < 5; x++) assert_near(red_at(x, z), x == 1, 0.01);
}

// A plane's own diagonal is no edge, since its triangles share vertices.
FRAME_TEST(only_edges_are_supersampled_and_they_are_smooth) {
    enlarge(app);
    add_plane(app, 200.5f, (lx_vec3){0}, UNLIT(app, 1, 1, 1));
    add_plane(app, 101, (lx_vec3){0, 1, 0}, UNLIT(app, 0.5f, 0.5f, 0.5f));
    double edge_pixels = 2 * 4 * (200 + 100) + 2 * (WIDTH + HEIGHT);
    assert_within((draw(app, 1) - 1) * PIXELS, 4 * edge_pixels, 0.02);
    for (int i = -40; i < 40; i++) {
        assert_near(red_at(100, i), 0.25, 1e-6);
        assert_near(red_at(i, -101), 0.25, 1e-6);
        assert_near(red_at(-51, i), 0.75, 1e-6);
        assert_near(red_at(i, i), 0.5, 1e-6);
    }
}

TEST(threads_change_no_pixel) {
    uint64_t hashes[2];
    for (uint32_t run = 0; run < 2; run++) {
        APP lx_app *app = open_large(fixture, 1 + 2 * run);
        add_hall(app, 200, DIFFUSE(app, 0.5f));
        add_sphere(app, (lx_vec3){0, 50, 0}, 90, METAL(app, 0.9f, 0.3f));
        add_point_light(app, "lamp", (lx_vec3){90, 100, 0}, 1e5f);
        draw(app, 3);
        assert_true(mean_between(-200, 200) > 0.1);
        hashes[run] = hash_bytes(0, radiance, sizeof radiance);
    }
    assert_int_equal(hashes[0], hashes[1]);
}

RUN_TESTS(DEVICE_CASES(a_closed_hall_has_all_its_bounces_for_few_rays),
          DEVICE_CASES(only_edges_are_supersampled_and_they_are_smooth),
          CASE(the_cache_takes_no_light_through_a_wall_of_no_thickness),
          CASE(a_lamp_that_goes_out_leaves_no_glow_in_the_cache), CASE(a_pixel_takes_no_paths_from_another_surface),
          CASE(a_mirror_stays_sharp), CASE(threads_change_no_pixel))
