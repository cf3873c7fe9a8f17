// Relighting and partial rebakes.
#include "support/bake.h"

#include "api/app.h"

#include <stdio.h>

static void add_yard(lx_app *app) {
    add_tile(app, "floor", 4, (lx_vec3){0, 0, 0});
    add_tile(app, "table", 1, (lx_vec3){0, 1, 0});
    lx_entity ball = add_mesh(app, "ball", lx_create_sphere(app, &LX_DESC(lx_sphere_desc, .segments = 6)),
                              lx_create_material(app, NULL));
    assert_done(lx_set_position(app, ball, (lx_vec3){1.2f, 0.5f, 1}));
    set_grey_sky(app, 1);
}

static void save(Fixture *fixture, lx_app *app, const char *name) {
    assert_done(lx_save_baked(app, fixture_path(fixture, name)));
}

static lx_status bake_one(lx_app *app, const char *name, const lx_bake_options *options) {
    return lx_bake_entity(app, lx_find_entity(app, name), options, NULL);
}

static void assert_kept(lx_app *app, const char *name, Reading before) {
    assert_int_equal(read_lightmap(app, name).layout, before.layout);
    assert_int_equal(read_lightmap(app, name).texels, before.texels);
}

BAKE_TEST(relighting_keeps_the_uvs) {
    add_yard(app);
    assert_done(lx_set_position(app, lx_find_entity(app, "ball"), (lx_vec3){0, 5, 0})); // Where it cuts nothing.
    assert_int_equal(bake_with(app, QUICK()).relit_receivers, 0);
    Reading before = read_lightmap(app, "ball");
    const Mesh *mesh = lightmap_of(app, "ball")->layout->mesh;
    set_grey_sky(app, 2);
    assert_int_equal(bake_with(app, QUICK()).relit_receivers, 3);
    assert_ptr_equal(lightmap_of(app, "ball")->layout->mesh, mesh);
    assert_int_equal(read_lightmap(app, "ball").layout, before.layout);
    assert_near(read_lightmap(app, "ball").mean, 2 * before.mean, 0.01);

    assert_done(lx_set_position(app, lx_find_entity(app, "ball"), (lx_vec3){-1, 4, 0}));
    assert_done(lx_set_rotation(app, lx_find_entity(app, "ball"), lx_quat_from_axis((lx_vec3){1, 2, 3}, 40)));
    assert_int_equal(bake_with(app, QUICK()).relit_receivers, 3);
    check_page_ownership(app);
}

BAKE_TEST(a_change_of_size_lays_all_out_again) {
    add_yard(app);
    bake_with(app, QUICK());
    assert_int_equal(bake_with(app, QUICK(.texels_per_meter = 6)).relit_receivers, 0);
    assert_int_equal(bake_with(app, QUICK(.texels_per_meter = 6, .page_size = 64)).relit_receivers, 0);
    const lx_bake_options *automatic = QUICK(.texels_per_meter = 0, .max_texels = 2000);
    assert_int_equal(bake_with(app, automatic).relit_receivers, 0);
    assert_int_equal(bake_with(app, automatic).relit_receivers, 3);
    assert_done(lx_set_scale(app, lx_find_entity(app, "table"), (lx_vec3){2, 1, 1}));
    assert_int_equal(bake_with(app, automatic).relit_receivers, 0);
    assert_done(lx_set_bake_settings(app, lx_find_entity(app, "table"), &LX_DESC(lx_bake_settings, .density = 2)));
    assert_int_equal(bake_with(app, automatic).relit_receivers, 0);
    check_page_ownership(app);
}

// So the charts that are found from the UVs are the layout's own, and nothing piles up.
TEST(baking_a_baked_file_again_changes_nothing) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_yard(app);
    add_room(app, "room", (lx_vec3){5, 1, 0});
    add_point_light(app, "light", (lx_vec3){5, 1, 0}, 3);
    lx_bake_report first = bake_with(app, QUICK());
    Reading ball = read_lightmap(app, "ball"), room = read_lightmap(app, "room");
    const char *const names[] = {"0.glb", "1.glb", "2.glb"};
    save(fixture, app, names[0]);
    for (int i = 1; i < 3; i++) {
        lx_app_destroy(app);
        app = open_file(fixture, names[i - 1]);
        lx_bake_report again = bake_with(app, QUICK());
        assert_int_equal(again.relit_receivers, 4);
        assert_int_equal(again.charts, first.charts);
        assert_near(again.surface_area, first.surface_area, 0.01 * first.surface_area);
        assert_kept(app, "ball", ball);
        assert_kept(app, "room", room);
        save(fixture, app, names[i]);
    }
    assert_same_files(fixture, names[1], names[2]);
    lx_app_destroy(app);
}

TEST(a_black_side_keeps_its_place_in_the_file) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_tile(app, "floor", 2, (lx_vec3){0, 0, 0});
    bake_with(app, QUICK());
    uint64_t layout = read_lightmap(app, "floor").layout;
    save(fixture, app, "night.glb");
    lx_app_destroy(app);

    app = open_file(fixture, "night.glb");
    HELD const Lightmap *night = retain(lightmap_of(app, "floor"));
    const AtlasRect *rect = &night->layout->primitives[0].sides[SIDE_FRONT];
    assert_false(rect_is_lit(night->lighting, rect));
    set_grey_sky(app, 1);
    assert_int_equal(bake_with(app, QUICK()).relit_receivers, 1);
    const Lightmap *day = lightmap_of(app, "floor");
    assert_true(day->layout == night->layout && day->lighting->layout == night->lighting->layout);
    assert_true(rect_is_lit(day->lighting, rect) && !rect_is_lit(night->lighting, rect));
    release(TAKE(night));
    assert_int_equal(read_lightmap(app, "floor").layout, layout);
    assert_near(read_lightmap(app, "floor").mean, 1, 0.01);
    lx_app_destroy(app);
}

BAKE_TEST(a_light_in_a_sealed_room_gives_its_inside_a_place) {
    add_room(app, "room", (lx_vec3){0, 0, 0});
    add_tile(app, "tile", 1, (lx_vec3){5, 0, 0});
    bake_with(app, QUICK());
    assert_false(has_place(&lightmap_of(app, "room")->layout->primitives[0].sides[SIDE_BACK]));
    uint64_t layout = read_lightmap(app, "tile").layout;
    add_point_light(app, "light", (lx_vec3){0, 0, 0}, 3);
    assert_int_equal(bake_with(app, QUICK()).relit_receivers, 1);
    assert_true(rect_is_lit(baked_lighting(app), &lightmap_of(app, "room")->layout->primitives[0].sides[SIDE_BACK]));
    assert_int_equal(read_lightmap(app, "tile").layout, layout);
    check_page_ownership(app);
}

BAKE_TEST(of_two_sealed_rooms_the_other_keeps_its_bytes) {
    add_room(app, "west", (lx_vec3){-2, 0, 0});
    lx_entity east = add_room(app, "east", (lx_vec3){2, 0, 0});
    add_point_light(app, "west light", (lx_vec3){-2, 0, 0}, 3);
    lx_entity light = add_point_light(app, "east light", (lx_vec3){2, 0, 0}, 3);
    bake_with(app, QUICK());
    Reading west = read_lightmap(app, "west"), before = read_lightmap(app, "east");

    // Another seed would change every texel that is traced.
    assert_done(lx_set_light(app, light, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 6)));
    lx_bake_report report = bake_with(app, QUICK(.seed = 7, .only = &east, .only_count = 1));
    assert_int_equal(report.receivers, 1);
    assert_int_equal(report.texels, info_of(app, "east").valid_texels);
    assert_kept(app, "west", west);
    assert_int_equal(read_lightmap(app, "east").layout, before.layout);
    assert_near(read_lightmap(app, "east").mean, 2 * before.mean, 0.05 * before.mean);

    assert_done(lx_set_scale(app, east, (lx_vec3){1.5f, 1, 1}));
    assert_done(bake_one(app, "east", QUICK(.texels_per_meter = 0)));
    assert_kept(app, "west", west);
    assert_near(info_of(app, "east").texels_per_meter, 8, 0);
    assert_true(read_lightmap(app, "east").mean > before.mean);
    check_page_ownership(app);
}

static float light_at_vertex(const Lightmap *lightmap, float x) {
    const Geometry *geometry = lightmap->layout->mesh->primitives[0].geometry;
    const AtlasRect *rect = &lightmap->layout->primitives[0].sides[SIDE_FRONT];
    const LightmapPage *page = &lightmap->lighting->pages[rect->page];
    vec2 sum = vec2(0, 0);
    for (uint32_t i = 0; i < geometry->vertex_count; i++)
        if (geometry->positions[i].x == x) sum += unpack2(geometry->lightmap_uvs[i]);
    vec2 at = (sum / 2 * unpack2(rect->scale) + unpack2(rect->offset)) * vec2((float)page->width, (float)page->height);
    return half_to_float(page->light[4 * ((size_t)at[1] * page->width + (size_t)at[0])]) * page->scale;
}

BAKE_TEST(a_seam_gives_way_on_the_rebaked_side_alone) {
    add_tile(app, "left", 2, (lx_vec3){-1, 0, 0});
    add_tile(app, "right", 2, (lx_vec3){1, 0, 0});
    set_grey_sky(app, 1);
    bake_with(app, QUICK());
    Reading left = read_lightmap(app, "left");
    set_grey_sky(app, 1.5f);
    assert_done(bake_one(app, "right", QUICK()));
    assert_kept(app, "left", left);
    assert_near(light_at_vertex(lightmap_of(app, "right"), -1), 1, 0.03);
    assert_near(light_at_vertex(lightmap_of(app, "right"), 1), 1.5, 0.01);
}

BAKE_TEST(a_page_keeps_its_scale) {
    add_tile(app, "left", 1, (lx_vec3){-2, 0, 0});
    add_tile(app, "right", 1, (lx_vec3){2, 0, 0});
    set_grey_sky(app, 1);
    bake_with(app, QUICK());
    Reading left = read_lightmap(app, "left");
    set_grey_sky(app, 1e6f);
    assert_done(bake_one(app, "right", QUICK()));
    assert_kept(app, "left", left);
    assert_near(read_lightmap(app, "right").mean, 65504, 0);
    assert_contains(fixture->log, "the limit of page 0's scale");
}

BAKE_TEST(a_hundred_rebakes_stay_flat) {
    add_yard(app);
    bake_with(app, QUICK());
    Reading floor = read_lightmap(app, "floor");
    uint64_t id = info_of(app, "table").id, bytes = 0, texels = 0;
    for (int i = 0; i < 100; i++) {
        // Every other one needs a new place.
        assert_done(lx_set_scale(app, lx_find_entity(app, "table"), (lx_vec3){i / 2 % 2 ? 1 : 2, 1, 1}));
        assert_done(bake_one(app, "table", QUICK(.samples = 1, .denoise = LX_DENOISE_OFF)));
        if (i == 7) bytes = live_bytes(app), texels = world_info(app).lightmap_texels;
    }
    assert_int_equal(live_bytes(app), bytes);
    assert_int_equal(world_info(app).lightmap_texels, texels);
    assert_int_equal(info_of(app, "table").id, id);
    assert_kept(app, "floor", floor);
    check_page_ownership(app);
}

static void add_forty_tiles(lx_app *app) {
    set_grey_sky(app, 1);
    for (int i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        add_tile(app, name, 1, (lx_vec3){2 * (float)i, 0, 0});
    }
}

static void assert_forty_are_lit(lx_app *app) {
    for (int i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        assert_near(read_lightmap(app, name).mean, 1, 0.01);
    }
    check_page_ownership(app);
}

BAKE_TEST(forty_receivers_with_a_page_each_are_all_lit) {
    add_forty_tiles(app);
    assert_int_equal(
        bake_with(app, QUICK(.samples = 1, .resolution = 64, .page_size = 64, .denoise = LX_DENOISE_OFF)).pages, 40);
    assert_forty_are_lit(app);
}

BAKE_TEST(receivers_that_are_baked_one_by_one_share_pages) {
    add_forty_tiles(app);
    for (int i = 0; i < 40; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        assert_done(bake_one(app, name, QUICK(.samples = 1, .denoise = LX_DENOISE_OFF)));
        assert_int_equal(world_info(app).lightmapped, i + 1);
    }
    assert_forty_are_lit(app);
    assert_in_range(world_lighting(app->world)->page_count, 1, 20);
}

BAKE_TEST(what_is_hidden_and_the_probes_outlast_a_partial_rebake) {
    add_yard(app);
    uint32_t probes = bake_with(app, QUICK(.probes = true, .samples = 1)).probes;
    assert_true(probes > 0);
    Reading ball = read_lightmap(app, "ball");
    assert_done(lx_set_active(app, lx_find_entity(app, "ball"), false));
    assert_done(bake_one(app, "table", QUICK()));
    assert_kept(app, "ball", ball);
    assert_int_equal(world_probes_at(app->world, 0)->lighting->probes.probe_count, probes);
    check_page_ownership(app);
}

TEST(two_copies_of_a_baked_model_get_places_of_their_own) {
    lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_yard(app);
    bake_with(app, QUICK());
    Reading floor = read_lightmap(app, "floor");
    save(fixture, app, "yard.glb");
    lx_app_destroy(app);

    app = open_file(fixture, "yard.glb");
    lx_model model = LX_DESC(lx_model);
    lx_entity copy = lx_spawn(app, "copy");
    assert_done(lx_get_model(app, lx_find_entity(app, "yard.glb"), &model));
    assert_done(lx_set_model(app, copy, &model));
    assert_done(lx_set_position(app, copy, (lx_vec3){10, 0, 0}));
    assert_done(lx_bake_entity(app, copy, QUICK(.seed = 3), NULL));
    assert_kept(app, "floor", floor);
    assert_int_equal(world_info(app).lightmapped, 6);
    check_page_ownership(app);
    lx_app_destroy(app);
}

BAKE_TEST(a_stepped_bake_may_be_partial) {
    add_yard(app);
    bake_with(app, QUICK());
    Reading floor = read_lightmap(app, "floor"), before = read_lightmap(app, "table");
    lx_entity table = lx_find_entity(app, "table");
    set_grey_sky(app, 2);
    assert_done(lx_start_bake(app, QUICK(.only = &table, .only_count = 1)));
    assert_done(lx_finish_bake(app, NULL));
    assert_kept(app, "floor", floor);
    assert_near(read_lightmap(app, "table").mean, 2 * before.mean, 0.01);
}

BAKE_TEST(a_rebake_that_runs_out_of_memory_changes_nothing) {
    lx_entity tile = add_tile(app, "tile", 1, (lx_vec3){0, 0, 0});
    add_tile(app, "other", 1, (lx_vec3){1, 0, 0});
    set_grey_sky(app, 1);
    const lx_bake_options *options = QUICK(.samples = 1, .texels_per_meter = 4, .denoise = LX_DENOISE_OFF);
    bake_with(app, options);
    assert_done(lx_set_scale(app, tile, (lx_vec3){1, 1, 2}));
    const Lightmap *before = lightmap_of(app, "tile");
    uint64_t bytes = live_bytes(app);
    for (long allocation = 1;; allocation++) {
        fixture->allocations_until_failure = allocation;
        lx_status status = lx_bake_entity(app, tile, options, NULL);
        if (status == LX_OK) break;
        assert_int_equal(status, LX_ERROR_OUT_OF_MEMORY);
        assert_ptr_equal(lightmap_of(app, "tile"), before);
        assert_int_equal(live_bytes(app), bytes);
    }
    assert_true(fixture->allocations_until_failure > 0);
    fixture->allocations_until_failure = 0;
}

RUN_TESTS(CASE(relighting_keeps_the_uvs), CASE(a_change_of_size_lays_all_out_again),
          CASE(baking_a_baked_file_again_changes_nothing), CASE(a_black_side_keeps_its_place_in_the_file),
          CASE(a_light_in_a_sealed_room_gives_its_inside_a_place), CASE(of_two_sealed_rooms_the_other_keeps_its_bytes),
          CASE(a_seam_gives_way_on_the_rebaked_side_alone), CASE(a_page_keeps_its_scale),
          CASE(a_hundred_rebakes_stay_flat), CASE(forty_receivers_with_a_page_each_are_all_lit),
          CASE(receivers_that_are_baked_one_by_one_share_pages),
          CASE(what_is_hidden_and_the_probes_outlast_a_partial_rebake),
          CASE(two_copies_of_a_baked_model_get_places_of_their_own), CASE(a_stepped_bake_may_be_partial),
          CASE(a_rebake_that_runs_out_of_memory_changes_nothing))
