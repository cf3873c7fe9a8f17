// Textures and meshes that are updated, and a world that is cleared, as frames, rays, bakes and files see them.
#include "support/bake.h"
#include "support/files.h"
#include "support/frame.h"

#define CPU_TEST(name) TEST_WITH_APP(name, open_app(frame_app_desc(fixture, LX_DEVICE_CPU)))
#define UPDATE(texture, ...) lx_update_texture(app, texture, &LX_DESC(lx_texture_update, __VA_ARGS__))

#define BLACK 0xff000000u
#define WHITE 0xffffffffu
#define RED 0xff0000ffu

static lx_texture plain_texture(lx_app *app, uint32_t pixel) {
    return lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = &pixel, .width = 1, .height = 1));
}

static lx_hit cast_down(lx_app *app, float x, float z) {
    lx_hit hit = LX_DESC(lx_hit);
    assert_done(lx_raycast(app, (lx_ray){{x, 5, z}, {0, -1, 0}, 9}, NULL, &hit));
    return hit;
}

static bool is_stale(lx_app *app) { return render_frame(app).report.bake_is_stale; }

// ---- Textures ----

APP_TEST(a_rectangle_changes_its_own_pixels_and_a_bad_one_none) {
    uint32_t pixels[3][4] = {{0}}, patch[2][3] = {{1, 2, 9}, {3, 4, 9}};
    lx_texture texture = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = 4, .height = 3));
    assert_done(UPDATE(texture, .pixels = patch, .x = 1, .y = 1, .width = 2, .row_bytes = sizeof *patch));
    assert_refused(UPDATE(texture, .pixels = patch, .x = 3, .width = 2), LX_ERROR_INVALID_ARGUMENT, "update.width");
    assert_refused(UPDATE(texture, .pixels = patch, .y = 3), LX_ERROR_INVALID_ARGUMENT, "update.y");
    assert_refused(UPDATE(texture, .pixels = patch, .row_bytes = 15), LX_ERROR_INVALID_ARGUMENT, "update.row_bytes");
    assert_refused(UPDATE(texture, .x = 0), LX_ERROR_INVALID_ARGUMENT, "update.pixels");
    lx_texture_desc desc = LX_DESC(lx_texture_desc);
    assert_done(lx_get_texture(app, texture, &desc));
    assert_memory_equal(desc.pixels, ((uint32_t[3][4]){{0}, {0, 1, 2, 0}, {0, 3, 4, 0}}), sizeof pixels);
    assert_done(UPDATE(texture, .pixels = desc.pixels, .y = 1)); // It scrolls.
    assert_memory_equal(desc.pixels, ((uint32_t[3][4]){{0}, {0}, {0, 1, 2, 0}}), sizeof pixels);

    lx_texture floats = lx_create_texture(
        app, &LX_DESC(lx_texture_desc, .format = LX_PIXELS_RGBA32F, .pixels = (float[4]){0}, .width = 1, .height = 1));
    assert_refused(UPDATE(floats, .pixels = (float[4]){1, NAN}), LX_ERROR_INVALID_ARGUMENT, "update.pixels");
}

CPU_TEST(a_render_texture_is_not_updated) {
    assert_refused(UPDATE(lx_create_render_texture(app, 1, 1), .pixels = &(uint32_t){RED}), LX_ERROR_INVALID_ARGUMENT,
                   "render texture");
}

CPU_TEST(an_emissive_texture_lights_what_its_new_pixels_do) {
    add_top_camera(app);
    add_plane(app, 8, (lx_vec3){0}, DIFFUSE(app, 0.5f));
    lx_texture screen = plain_texture(app, BLACK);
    add_plane(app, 0.1f, (lx_vec3){0, 0.5f, 0},
              DIFFUSE(app, 0, .emission_nits = {99, 99, 99}, .emission_texture = screen, .double_sided = true));
    assert_near(RADIANCE_AT(render_frame(app), 0.3, 0).x, 0, 0);
    assert_done(UPDATE(screen, .pixels = &(uint32_t){RED}));
    Float4 lit = RADIANCE_AT(render_frame(app), 0.3, 0);
    assert_true(lit.x > 0.1f && lit.y == 0);
}

CPU_TEST(rays_pass_through_the_holes_that_an_update_cuts) {
    SunlitFloor yard = add_sunlit_floor(app);
    SET_NO_BOUNCES();
    lx_texture mask = plain_texture(app, BLACK);
    lx_entity card =
        add_plane(app, 1, (lx_vec3){0, 1, 0}, DIFFUSE(app, 1, .base_color_texture = mask, .alpha_mode = LX_ALPHA_MASK));
    assert_near(RADIANCE_AT(render_frame(app), 1, 0).x, 0, 1e-4); // Its shadow.
    assert_same_id(cast_down(app, 0.1f, 0.2f).entity, card);
    while (!lx_is_settled(app)) assert_done(lx_render(app));
    assert_done(UPDATE(mask, .pixels = &(uint32_t){0}));
    assert_false(lx_is_settled(app));
    assert_same_id(cast_down(app, 0.1f, 0.2f).entity, yard.floor);
    Frame open = render_frame(app);
    assert_near(mean_red(&open), SUNLIT, 1e-4);
}

CPU_TEST(a_sky_follows_its_texture_and_outdates_a_bake) {
    add_top_camera(app);
    add_plane(app, 2, (lx_vec3){0}, DIFFUSE(app, 0.5f));
    lx_texture sky = plain_texture(app, WHITE);
    SET_ENVIRONMENT(app, .sky_nits = {1, 1, 1}, .sky_texture = sky);
    assert_done(lx_start_bake(app, QUICK()) || lx_finish_bake(app, NULL));
    assert_false(is_stale(app));
    assert_done(UPDATE(sky, .pixels = &(uint32_t){RED}));
    Frame red = render_frame(app);
    assert_true(red.report.bake_is_stale);
    assert_true(RADIANCE_AT(red, 1.5, 0).x == 1 && RADIANCE_AT(red, 1.5, 0).y == 0 && RADIANCE_AT(red, 0, 0).y == 0);
    bake_with(app, QUICK());
    assert_false(is_stale(app));
}

CPU_TEST(only_a_texture_that_a_bake_saw_makes_it_stale) {
    add_sunlit_floor(app);
    lx_texture still = plain_texture(app, WHITE), carried = plain_texture(app, WHITE);
    add_plane(app, 1, (lx_vec3){0, 1, 0}, DIFFUSE(app, 1, .base_color_texture = still));
    make_movable(app, add_plane(app, 1, (lx_vec3){1, 1, 1}, DIFFUSE(app, 1, .base_color_texture = carried)));
    for (int round = 0; round < 2; round++) {
        bake_with(app, QUICK());
        assert_done(UPDATE(carried, .pixels = &(uint32_t){RED}));
        assert_false(is_stale(app));
        assert_done(UPDATE(still, .pixels = &(uint32_t){round ? WHITE : RED}));
        assert_true(is_stale(app));
    }
}

CPU_TEST(a_stepped_bake_sees_a_texture_as_it_was_at_the_start) {
    add_top_camera(app);
    add_plane(app, 3, (lx_vec3){0}, DIFFUSE(app, 0.5f));
    lx_texture screen = plain_texture(app, WHITE);
    add_plane(app, 0.5f, (lx_vec3){0, 0.5f, 0},
              DIFFUSE(app, 0, .emission_nits = {9, 9, 9}, .emission_texture = screen, .double_sided = true));
    SET_NO_BOUNCES(); // Which shows a stale bake.
    render_frame(app);
    assert_done(lx_start_bake(app, QUICK()) || UPDATE(screen, .pixels = &(uint32_t){RED}));
    assert_near(RADIANCE_AT(render_frame(app), 0, 0).y, 0, 0);
    assert_done(lx_finish_bake(app, NULL));
    Frame baked = render_frame(app);
    assert_true(baked.report.bake_is_stale && RADIANCE_AT(baked, 0.5, 0).y > 0.05f && RADIANCE_AT(baked, 0, 0).y == 0);
}

// ---- Meshes ----

static lx_mesh_desc square_at(lx_vec3 corners[4], float x, float y) {
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    for (int i = 0; i < 4; i++) corners[i] = (lx_vec3){x + (i & 1 ? 0.5f : -0.5f), y, i & 2 ? 0.5f : -0.5f};
    return LX_DESC(lx_mesh_desc, .vertex_count = 4, .positions = corners, .indices = indices, .index_count = 6);
}

CPU_TEST(rays_picks_bounds_and_bakes_see_an_updated_mesh) {
    SunlitFloor yard = add_sunlit_floor(app);
    lx_vec3 corners[4];
    lx_mesh_desc desc = square_at(corners, 0, 1);
    lx_mesh mesh = lx_create_mesh(app, &desc);
    lx_entity card = add_mesh(app, "card", mesh, (lx_material){0});
    bake_with(app, QUICK());
    assert_done(lx_warm_up(app));
    for (int step = 1; step <= 3; step++) {
        desc = square_at(corners, 1, 1 + (float)step);
        desc.index_count = step == 3 ? 3 : 6;
        assert_done(lx_update_mesh(app, mesh, 0, &desc));
        assert_same_id(cast_down(app, 0, 0).entity, yard.floor);
        for (int i = 0; i < 70; i++) assert_near(cast_down(app, 0.8f, -0.2f).point.y, 1 + step, 1e-5);
        assert_same_id(cast_down(app, 1.2f, 0.2f).entity, step == 3 ? yard.floor : card);
        lx_hit hit = LX_DESC(lx_hit);
        assert_done(lx_finish_pick(app, lx_start_pick(app, MIDDLE + 6, MIDDLE - 2, NULL), &hit));
        assert_near(hit.point.y, 1 + step, 1e-4);
        lx_bounds bounds;
        assert_done(lx_get_bounds(app, card, &bounds));
        assert_vec3(bounds.min, 0.5f, 1 + (float)step, -0.5f);
        assert_true(is_stale(app) && world_info(app).lightmapped == 1);
    }
    assert_refused(lx_update_mesh(app, mesh, 1, &desc), LX_ERROR_NOT_FOUND, "no primitive 1");
    desc.vertex_count = 2;
    assert_refused(lx_update_mesh(app, mesh, 0, &desc), LX_ERROR_INVALID_ARGUMENT, "desc.indices");

    desc = square_at(corners, 0, 1);
    assert_done(lx_start_bake(app, QUICK()) || lx_update_mesh(app, mesh, 0, &desc) || lx_finish_bake(app, NULL));
    assert_true(is_stale(app) && world_info(app).lightmapped == 1);
    assert_near(cast_down(app, 0, 0.1f).point.y, 1, 1e-5);
}

// ---- Files ----

CPU_TEST(files_have_the_updates_of_a_loaded_model) {
    lx_texture texture = plain_texture(app, WHITE);
    add_plane(app, 1, (lx_vec3){0}, DIFFUSE(app, 1, .base_color_texture = texture, .unlit = true));
    lx_entity second = add_plane(app, 1, (lx_vec3){0}, DIFFUSE(app, 1));
    assert_done(lx_set_key(app, second, "second") || lx_set_position(app, second, (lx_vec3){-1.5f, 0, 0}));
    add_top_camera(app);
    const char *path = fixture_path(fixture, "first.glb");
    assert_done(lx_save_world(app, path));
    for (int baked = 0; baked < 2; baked++) {
        assert_done(lx_clear_world(app));
        add_model(app, "model", path);
        lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
        lx_material_desc material = LX_DESC(lx_material_desc);
        assert_done(lx_get_mesh_renderer(app, cast_down(app, 0.1f, 0.2f).entity, &renderer) ||
                    lx_get_material(app, renderer.materials[0], &material) ||
                    UPDATE(material.base_color_texture, .pixels = &(uint32_t){RED}));
        lx_vec3 corners[4];
        lx_mesh_desc desc = square_at(corners, 0, 2);
        assert_done(lx_get_mesh_renderer(app, lx_find_by_key(app, "second"), &renderer) ||
                    lx_update_mesh(app, renderer.mesh, 0, &desc));
        if (baked) bake_with(app, QUICK());
        const char *saved = fixture_path(fixture, "second.glb");
        assert_done((baked ? lx_save_baked : lx_save_world)(app, saved) || lx_clear_world(app));
        add_model(app, "model", saved);
        Float4 middle = RADIANCE_AT(render_frame(app), 0, 0);
        assert_true(middle.x > 0 && middle.y == 0);
        assert_near(cast_down(app, -1.4f, 0.2f).point.y, 2, 1e-5);
    }
}

// ---- Clearing ----

CPU_TEST(a_cleared_world_is_as_a_new_one) {
    lx_material paint = DIFFUSE(app, 0.5f);
    SunlitFloor yard = add_sunlit_floor(app);
    Frame first = render_frame(app);
    add_sphere(app, (lx_vec3){0, 1, 0}, 1, paint);
    assert_done(lx_set_point_lights(app, &LX_DESC(lx_point_light, .position = {0, 1, 0}), 1, 0));
    bake_with(app, QUICK(.probes = true));
    uint64_t full = render_frame(app).report.device_bytes;
    assert_done(lx_start_bake(app, QUICK()) || lx_clear_world(app));
    assert_true(!lx_is_alive(app, yard.floor) && !world_info(app).entities && !bake_progress(app).running);
    assert_true(LX_IS_NULL(cast_down(app, 0, 0).entity));
    add_sunlit_floor(app);
    Frame again = render_frame(app);
    assert_near(largest_difference(&first, &again), 0, 0);
    assert_true(again.report.device_bytes < full);
    assert_done(lx_release_material(app, paint));
}

// Leaves the mesh with only the id that reading it back has made.
static lx_mesh add_read_back_ball(lx_app *app, lx_entity *ball) {
    lx_mesh mesh = lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .segments = 2));
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    *ball = add_mesh(app, "ball", mesh, (lx_material){0});
    assert_done(lx_release_mesh(app, mesh) || lx_get_mesh_renderer(app, *ball, &renderer) || lx_render(app));
    return renderer.mesh;
}

CPU_TEST(assets_that_were_read_back_go_with_their_users) {
    add_top_camera(app);
    lx_entity ball;
    lx_mesh first = add_read_back_ball(app, &ball);
    assert_done(lx_despawn(app, ball) || lx_render(app));
    lx_mesh second = add_read_back_ball(app, &ball);
    assert_refused(lx_get_mesh(app, first, 0, &LX_DESC(lx_mesh_desc)), LX_ERROR_STALE_ID, "mesh");
    assert_done(lx_get_mesh(app, second, 0, &LX_DESC(lx_mesh_desc)) || lx_clear_world(app));
    assert_refused(lx_get_mesh(app, second, 0, &LX_DESC(lx_mesh_desc)), LX_ERROR_STALE_ID, "mesh");
}

static lx_status update_both(Fixture *fixture, void *user) {
    (void)user;
    long countdown = atomic_exchange(&fixture->allocations_until_failure, 0);
    APP lx_app *app = open_app(frame_app_desc(fixture, LX_DEVICE_CPU));
    add_top_camera(app);
    lx_vec3 corners[4];
    lx_mesh_desc desc = square_at(corners, 0, 1);
    lx_mesh mesh = lx_create_mesh(app, &desc);
    lx_texture texture = plain_texture(app, WHITE);
    add_mesh(app, "card", mesh, DIFFUSE(app, 1, .base_color_texture = texture));
    assert_done(lx_set_size(app, 1, 1) || lx_render(app));
    fixture->allocations_until_failure = countdown;
    lx_status status = lx_update_mesh(app, mesh, 0, &desc);
    if (!status) status = UPDATE(texture, .pixels = &(uint32_t){RED});
    return status ? status : lx_warm_up(app);
}

TEST(each_allocation_of_an_update_may_fail) { fail_each_allocation(fixture, update_both, NULL); }

RUN_TESTS(CASE(a_rectangle_changes_its_own_pixels_and_a_bad_one_none), CASE(a_render_texture_is_not_updated),
          CASE(an_emissive_texture_lights_what_its_new_pixels_do),
          CASE(rays_pass_through_the_holes_that_an_update_cuts), CASE(a_sky_follows_its_texture_and_outdates_a_bake),
          CASE(only_a_texture_that_a_bake_saw_makes_it_stale),
          CASE(a_stepped_bake_sees_a_texture_as_it_was_at_the_start),
          CASE(rays_picks_bounds_and_bakes_see_an_updated_mesh), CASE(files_have_the_updates_of_a_loaded_model),
          CASE(a_cleared_world_is_as_a_new_one), CASE(assets_that_were_read_back_go_with_their_users),
          CASE(each_allocation_of_an_update_may_fail))
