// Shadowmasks of mixed lights and ambient occlusion, against closed forms.
#include "support/bake.h"
#include "support/saved_file.h"

static void set_mixed_sun(lx_app *app, float radius_degrees) {
    SET_ENVIRONMENT(app, .toward_sun = {0, 1, 0}, .sun_lux = 10, .sun_radius_degrees = radius_degrees,
                    .sun_mode = LX_LIGHT_MODE_MIXED);
}

// A black roof at y = 1, over all x below 0. So a floor gets no bounced light.
static void add_floor_and_roof(lx_app *app) {
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0));
    add_quad(app, "roof", vec3(-2, 1, 0), vec3(0, 0, 3), vec3(2, 0, 0), DIFFUSE(app, 0));
}

static lx_entity add_mixed_lamp(lx_app *app, vec3 position, float candela, float range) {
    return add_light(
        app, position, DOWN,
        &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_MIXED, .intensity = candela, .range = range));
}

// From 1, or 0.
static uint32_t channel_of(lx_app *app, lx_entity light) {
    return entity_baked(world_find(app->world, light))->shadowmask_channel;
}

BAKE_TEST(a_mixed_sun_has_its_penumbra_on_a_floor_that_is_otherwise_black_and_in_the_probes) {
    add_floor_and_roof(app);
    set_mixed_sun(app, 10);
    assert_int_equal(BAKE(app, .texels_per_meter = 32, .probes = true, .reflections = false).shadowmask_channels, 1);
    for (int i = -6; i <= 6; i++) {
        // The share of a disc that lies beyond a chord.
        float x = 0.04f * (float)i, chord = clampf(x / tanf(radians_from(10)), -1, 1);
        assert_near(shadowmask_at(app, 0, vec3(x, 0, 0.3f), UP),
                    0.5 + (chord * sqrtf(1 - square(chord)) + asinf(chord)) / M_PI, 0.04);
        assert_near(baked_at(app, vec3(x, 0, 0.3f), UP)[0], 0, 0);
    }
    assert_near(shadowmask_at(app, 3, vec3(-1, 0, 0), UP), 1, 1e-5);

    const ProbeVolume *volume = &baked_lighting(app)->probes;
    uint32_t counts[2] = {0, 0};
    for (size_t i = 0; i < volume->probe_count; i++) {
        vec3 at = probe_position(&volume->probes[i]);
        if (at[1] < 0.01f || fabsf(at[1] - 1) < 0.01f || fabsf(at[0]) < 0.2f || fabsf(at[0]) > 3.5f ||
            fabsf(at[2]) > 2.5f)
            continue;
        bool lit = at[0] > 0 || at[1] > 1;
        assert_int_equal(volume->shadowmasks[0][4 * i], lit ? 255 : 0);
        counts[lit]++;
    }
    assert_true(counts[0] > 5 && counts[1] > 5);

    assert_int_equal(BAKE(app, .shadowmask = false).shadowmask_channels, 0);
    assert_null(baked_lighting(app)->pages[0].shadowmasks[0]);
}

BAKE_TEST(a_mask_times_the_unshadowed_light_is_what_a_baked_lamp_gives_through_glass_too) {
    add_floor_and_roof(app);
    add_quad(app, "pane", vec3(1.5f, 1, 0), vec3(0, 0, 3), vec3(0.7f, 0, 0),
             DIFFUSE(app, 0, .alpha = 0.6f, .alpha_mode = LX_ALPHA_BLEND));
    lx_light lamp = LX_DESC(lx_light, .type = LX_LIGHT_POINT, .intensity = 10, .radius = 0.2f);
    lx_entity entity = add_light(app, vec3(0, 2, 0), DOWN, &lamp);
    float shadowed[20];
    BAKE(app, .samples = 0);
    for (int i = 0; i < 20; i++) shadowed[i] = baked_at(app, vec3(0.12f * (float)i - 0.4f, 0, 0), UP)[0];
    lamp.mode = LX_LIGHT_MODE_MIXED;
    assert_done(lx_set_light(app, entity, &lamp));
    BAKE(app, .samples = 0);
    for (int i = 0; i < 20; i++) {
        float x = 0.12f * (float)i - 0.4f, squared = square(x) + 4,
              unshadowed = 10 / PI * 2 / sqrtf(squared) / (squared + 0.04f);
        assert_near(unshadowed * shadowmask_at(app, 0, vec3(x, 0, 0), UP), shadowed[i], 0.04 * unshadowed);
    }
}

BAKE_TEST(a_mask_follows_a_lights_lists_and_a_mesh_that_receives_no_shadows) {
    add_floor_and_roof(app);
    lx_entity floor = lx_find_entity(app, "floor"), tile = add_tile(app, "tile", 0.5f, (lx_vec3){3, 0, 0});
    lx_mesh_renderer renderer = LX_DESC(lx_mesh_renderer);
    assert_done(lx_get_mesh_renderer(app, floor, &renderer));
    renderer.receive_shadows = false;
    assert_done(lx_set_mesh_renderer(app, floor, &renderer));
    assert_done(lx_set_light_lists(app, add_mixed_lamp(app, vec3(0, 2, 0), 1, 0),
                                   &LX_DESC(lx_light_lists, .exclude = &tile, .exclude_count = 1)));
    bake_with(app, QUICK());
    assert_near(shadowmask_at(app, 0, vec3(-1, 0, 0), UP), 1, 1e-5);
    assert_near(shadowmask_at(app, 0, vec3(3, 0, 0), UP), 0, 1e-5);
}

BAKE_TEST(lamps_share_a_channel_only_where_their_ranges_are_apart) {
    add_floor(app, vec3(0, 0, 0), 4, DIFFUSE(app, 0));
    add_floor(app, vec3(2.5f, 0.5f, 0), 0.2f, DIFFUSE(app, 0));
    lx_entity west = add_mixed_lamp(app, vec3(-2.5f, 1, 0), 3, 2), east = add_mixed_lamp(app, vec3(2.5f, 1, 0), 2, 2),
              middle = add_mixed_lamp(app, vec3(0, 1, 0), 1, 2);
    set_mixed_sun(app, 0);
    assert_int_equal(bake_with(app, QUICK()).shadowmask_channels, 3);
    assert_int_equal(baked_lighting(app)->sun_shadowmask_channel, 1);
    assert_true(channel_of(app, west) == 2 && channel_of(app, east) == 2 && channel_of(app, middle) == 3);
    assert_near(shadowmask_at(app, 1, vec3(-2.5f, 0, 0), UP), 1, 1e-5);
    assert_near(shadowmask_at(app, 1, vec3(2.5f, 0, 0), UP), 0, 1e-5);
    assert_near(shadowmask_at(app, 1, vec3(3.5f, 0, 0), UP), 1, 1e-5);
}

BAKE_TEST(more_than_four_overlapping_lamps_take_more_masks_and_the_dimmest_past_sixteen_none) {
    add_floor_and_roof(app);
    lx_entity lamps[18];
    for (uint32_t i = 0; i < COUNT_OF(lamps); i++)
        lamps[i] = add_mixed_lamp(app, vec3(-1, i % 3 ? 2 : 0.5f, 0), 1 + (float)i, 0);
    assert_int_equal(bake_with(app, QUICK()).shadowmask_channels, 16);
    assert_contains(fixture->log, "the 2 dimmest have no shadowmask");
    for (uint32_t i = 0; i < COUNT_OF(lamps); i++) {
        assert_int_equal(channel_of(app, lamps[i]), i < 2 ? 0 : 18 - i);
        if (i >= 2) assert_near(shadowmask_at(app, 17 - i, vec3(-1, 0, 0), UP), i % 3 == 0, 1e-5);
    }
}

BAKE_TEST(a_partial_rebake_keeps_its_channels_and_the_masks_of_what_it_does_not_trace) {
    add_floor_and_roof(app);
    lx_entity tile = add_tile(app, "tile", 0.5f, (lx_vec3){3, 0, 0}), dim = add_mixed_lamp(app, vec3(0, 2, 0), 1, 0);
    bake_with(app, QUICK(.occlusion_distance = 2));
    float occlusion = occlusion_at(app, vec3(-1, 0, 0), UP);
    lx_entity bright = add_mixed_lamp(app, vec3(3, -1, 0), 5, 0);
    bake_with(app, QUICK(.only = &tile, .only_count = 1));
    assert_true(channel_of(app, dim) == 1 && channel_of(app, bright) == 2);
    assert_near(shadowmask_at(app, 0, vec3(-1, 0, 0), UP), 0, 1e-5);
    assert_near(shadowmask_at(app, 0, vec3(1, 0, 0), UP), 1, 1e-5);
    assert_near(shadowmask_at(app, 1, vec3(3, 0, 0), UP), 0, 1e-5);
    assert_near(occlusion_at(app, vec3(-1, 0, 0), UP), occlusion, 0);
    assert_near(occlusion_at(app, vec3(3, 0, 0), UP), 1, 1e-5);
}

BAKE_TEST(a_lamp_that_is_new_in_a_partial_rebake_has_no_other_lamps_shadows_in_what_is_kept) {
    add_floor_and_roof(app);
    lx_entity tile = add_tile(app, "tile", 0.5f, (lx_vec3){9, 0, 0}), gone = add_mixed_lamp(app, vec3(-1, 2, 0), 2, 4),
              far = add_mixed_lamp(app, vec3(9, 1, 0), 1, 2);
    bake_with(app, QUICK());
    assert_true(channel_of(app, gone) == 1 && channel_of(app, far) == 1);
    assert_near(shadowmask_at(app, 0, vec3(-1, 0, 0), UP), 0, 1e-5);

    lx_despawn(app, gone);
    lx_entity second = add_mixed_lamp(app, vec3(-1, 0.5f, 0), 1, 2);
    bake_with(app, QUICK(.only = &tile, .only_count = 1));
    assert_true(channel_of(app, far) == 1 && channel_of(app, second) == 2);
    assert_near(shadowmask_at(app, 1, vec3(-1, 0, 0), UP), 1, 1e-5);

    lx_despawn(app, far);
    lx_entity third = add_mixed_lamp(app, vec3(-1, 0.5f, 0), 1, 2);
    bake_with(app, QUICK(.only = &tile, .only_count = 1));
    assert_int_equal(channel_of(app, third), 1);
    assert_near(shadowmask_at(app, 0, vec3(-1, 0, 0), UP), 1, 1e-5);
}

BAKE_TEST(a_real_time_sun_has_no_channel_beside_a_mixed_lamp) {
    add_floor_and_roof(app);
    lx_entity lamp = add_mixed_lamp(app, vec3(0, 2, 0), 1, 0);
    SET_ENVIRONMENT(app, .toward_sun = {0, 1, 0}, .sun_lux = 10, .sun_mode = LX_LIGHT_MODE_REALTIME);
    bake_with(app, QUICK());
    assert_int_equal(channel_of(app, lamp), 1);
    assert_int_equal(baked_lighting(app)->sun_shadowmask_channel, 0);
}

BAKE_TEST(masks_and_channels_come_back_from_a_baked_file_a_saved_world_and_a_restore) {
    add_floor_and_roof(app);
    lx_entity lamp = add_point_light(app, "lamp", (lx_vec3){-1, 0.5f, 0}, 1);
    assert_done(lx_set_light(app, lamp, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_MIXED)));
    set_mixed_sun(app, 0);
    bake_with(app, QUICK(.probes = true, .reflections = false, .occlusion_distance = 1));
    const char *path = save(fixture, app, "baked.glb");
    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")));
    uint64_t hash = baked_hash(app);

    APP lx_app *reader = open_file(fixture, "baked.glb");
    APP lx_app *resumed = open_deviceless_app(fixture);
    assert_int_equal(hash_lighting(lightmap_of(reader, "roof")->lighting), hash);
    assert_int_equal(lx_load_world(resumed, fixture_path(fixture, "world.glb")), LX_OK);
    assert_int_equal(hash_lighting(lightmap_of(resumed, "roof")->lighting), hash);
    assert_int_equal(channel_of(resumed, lx_find_entity(resumed, "lamp")), 2);

    HELD GltfDocument *document = read_document(&fixture->cx, save(fixture, reader, "again.glb"));
    assert_json(document, "extensions/LUXEL_lightmap/sunShadowmaskChannel", "0");
    uint32_t linked = 0;
    for (uint32_t i = 0; i < gltf_count(document, "nodes"); i++) {
        Json extensions = member_of(gltf_item(document, "nodes", i), "extensions");
        json_t *channel = member_of(member_of(extensions, "LUXEL_lightmap"), "shadowmaskChannel").value;
        assert_int_equal(json_integer_value(channel), has_field(extensions, "KHR_lights_punctual"));
        linked += channel != NULL;
    }
    assert_int_equal(linked, 1);

    bake_with(app, QUICK(.shadowmask = false));
    assert_int_equal(channel_of(app, lamp), 0);
    assert_done(lx_restore_lighting(app, lx_load_model(app, path), NULL));
    assert_int_equal(channel_of(app, lamp), 2);
}

// A wall at a distance d hides the directions that reach it within R. Seen from above, they are a segment of the unit
// disc, on which cosine-weighted directions are even.
BAKE_TEST(ambient_occlusion_beside_a_wall_is_a_segment_of_the_disc_even_in_the_dark) {
    add_floor(app, vec3(1, 0, 0), 1, DIFFUSE(app, 0.5f));
    add_quad(app, "wall", vec3(0, 1, 0), vec3(0, 1, 0), vec3(0, 0, 2), DIFFUSE(app, 0.5f));
    BAKE(app, .samples = 0, .texels_per_meter = 32, .occlusion_distance = 0.5f);
    for (int i = 1; i < 14; i++) {
        float x = 0.05f * (float)i, chord = minf(x / 0.5f, 1);
        assert_near(occlusion_at(app, vec3(x, 0, 0.1f), UP), 1 - (acosf(chord) - chord * sqrtf(1 - square(chord))) / PI,
                    0.015);
    }
    BAKE(app, .samples = 0);
    assert_null(baked_lighting(app)->pages[0].occlusion);
    assert_refused(lx_bake_all(app, QUICK(.occlusion_distance = -1), NULL), LX_ERROR_INVALID_ARGUMENT,
                   "occlusion_distance");
}

RUN_TESTS(CASE(a_mixed_sun_has_its_penumbra_on_a_floor_that_is_otherwise_black_and_in_the_probes),
          CASE(a_mask_times_the_unshadowed_light_is_what_a_baked_lamp_gives_through_glass_too),
          CASE(a_mask_follows_a_lights_lists_and_a_mesh_that_receives_no_shadows),
          CASE(lamps_share_a_channel_only_where_their_ranges_are_apart),
          CASE(more_than_four_overlapping_lamps_take_more_masks_and_the_dimmest_past_sixteen_none),
          CASE(a_partial_rebake_keeps_its_channels_and_the_masks_of_what_it_does_not_trace),
          CASE(a_lamp_that_is_new_in_a_partial_rebake_has_no_other_lamps_shadows_in_what_is_kept),
          CASE(a_real_time_sun_has_no_channel_beside_a_mixed_lamp),
          CASE(masks_and_channels_come_back_from_a_baked_file_a_saved_world_and_a_restore),
          CASE(ambient_occlusion_beside_a_wall_is_a_segment_of_the_disc_even_in_the_dark))
