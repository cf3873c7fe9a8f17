// Light groups: what each holds, their weights in frames, and their way through files, shards and rebakes.
#include "support/bake.h"
#include "support/gltf_builder.h"
#include "support/saved_file.h"

#include "asset/light_groups.h"

#include <stdio.h>

#define OPTIONS(...) BAKE_OPTIONS(.texels_per_meter = 10, .probes = true, .reflections = false, __VA_ARGS__)

static const char *const AUTOMATIC[] = {"sun", "sky", "lamps", "emissive"};

// A source of each kind, with a colour of its own, each times its weight. A mirror adds caustics, and a ball that no
// bake sees reads the probes.
static void add_sources(lx_app *app, const vec3 weights[4]) {
    const uint8_t tilted[] = {160, 128, 240, 255};
    lx_texture bumps = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = tilted, .width = 1, .height = 1));
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.7f, .normal_texture = bumps));
    add_quad(app, "wall", vec3(0, 1, -2), vec3(2, 0, 0), vec3(0, 1, 0), DIFFUSE(app, 0.8f));
    add_quad(app, "roof", vec3(0, 2, -1), vec3(2, 0, 0), vec3(0, 0, 1), DIFFUSE(app, 0.8f));
    add_quad(app, "mirror", vec3(-2, 1, 0), vec3(0, 1, 0), vec3(0, 0, 2), METAL(app, 1, 0));
    vec3 glow = vec3(6, 2, 8) * weights[3];
    add_quad(app, "panel", vec3(-1, 1.5f, -1), vec3(0.3f, 0, 0), vec3(0, 0, 0.3f),
             EMISSIVE(app, glow[0], glow[1], glow[2]));
    add_light(app, vec3(1, 1, -1), DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = lx_vec3_of(vec3(1, 0.7f, 0.4f) * weights[2]),
                       .radius = 0.1f));
    SET_ENVIRONMENT(app, .sky_nits = lx_vec3_of(vec3(0.3f, 0.4f, 0.6f) * weights[1]), .toward_sun = {1, 1, 1},
                    .sun_lux = 3, .sun_color = lx_vec3_of(weights[0]));
    make_movable(app, add_sphere(app, (lx_vec3){0.3f, 1, 0.3f}, 0.1f, DIFFUSE(app, 0.5f)));
}

static void add_all_sources(lx_app *app) { add_sources(app, (vec3[]){splat3(1), splat3(1), splat3(1), splat3(1)}); }

static vec3 texel_light(const LightmapPage *page, size_t texel) {
    if (!page->light) return splat3(0);
    const uint16_t *halves = &page->light[4 * texel];
    return vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2])) * page->scale;
}

// Between the pages of two bakes of one layout, as shares of the second's light.
typedef struct Difference {
    double bias, error, direction; // The last is in bytes.
} Difference;

static Difference difference(const LightmapPage *page, const LightmapPage *wanted) {
    assert_true(page->width == wanted->width && page->height == wanted->height);
    double total = 0;
    Difference sum = {0};
    for (size_t i = 0; i < (size_t)page->width * page->height; i++) {
        vec3 light = texel_light(wanted, i), error = texel_light(page, i) - light;
        total += dot(light, splat3(1));
        sum.bias += dot(error, splat3(1));
        sum.error += dot(abs3(error), splat3(1));
        for (size_t k = 4 * i; k < 4 * i + 3; k++)
            sum.direction += abs(page->direction[k] - wanted->direction[k]) * dot(light, splat3(1.0f / 3));
    }
    assert_true(total > 0);
    return (Difference){sum.bias / total, sum.error / total, sum.direction / total};
}

static double mean_probe(const ProbeVolume *volume) {
    double sum = 0;
    for (uint32_t i = 0; i < volume->probe_count; i++)
        sum += half_to_float(volume->probes[i].light[0][1]) * volume->scale;
    return sum / volume->probe_count;
}

static void check_that_groups_add_up(const BakedLighting *lighting) {
    for (const LightmapPage *page = lighting->pages; page < lighting->pages + lighting->page_count; page++) {
        for (size_t i = 0; i < (size_t)page->width * page->height; i++) {
            vec3 sum = splat3(0), all = texel_light(page, i);
            for (uint32_t group = 0; group < lighting->group_count; group++)
                sum += texel_light(&page->groups[group], i);
            assert_near(largest(abs3(sum - all)), 0, 1.1e-3 * largest(all) + 1e-6);
        }
    }
    const ProbeVolume *all = &lighting->probes;
    for (uint32_t i = 0; i < all->probe_count * 9; i++) {
        double sum = 0;
        for (const ProbeVolume *group = all->groups; group < all->groups + lighting->group_count; group++)
            sum += group->probes ? half_to_float(group->probes[i / 9].light[i % 9][0]) * group->scale : 0;
        assert_near(sum, half_to_float(all->probes[i / 9].light[i % 9][0]) * all->scale,
                    2e-3 * half_to_float(all->probes[i / 9].light[0][0]) * all->scale + 1e-6);
    }
}

BAKE_TEST(the_groups_add_up_to_the_plain_bake_within_its_noise) {
    add_all_sources(app);
    bake_with(app, &OPTIONS(.samples = 32, .seed = 1));
    HELD const BakedLighting *other_seed = retain(baked_lighting(app));
    assert_int_equal(bake_with(app, &OPTIONS(.samples = 32)).light_groups, 0);
    HELD const BakedLighting *plain = retain(baked_lighting(app));
    assert_null(plain->pages[0].groups);

    assert_int_equal(bake_with(app, &OPTIONS(.samples = 32, .light_groups = true)).light_groups, 4);
    const BakedLighting *grouped = baked_lighting(app);
    for (int i = 0; i < 4; i++) assert_string_equal(grouped->group_names[i].text, AUTOMATIC[i]);
    check_that_groups_add_up(grouped);
    Difference apart = difference(grouped->pages, plain->pages), noise = difference(other_seed->pages, plain->pages);
    print_message("groups against the plain bake: bias %.4f, error %.4f; another seed: error %.4f\n", apart.bias,
                  apart.error, noise.error);
    assert_near(apart.bias, 0, 0.003);
    assert_true(apart.error < noise.error && apart.direction < noise.direction);
    assert_within(mean_probe(&grouped->probes), mean_probe(&plain->probes), 1e-5);
}

BAKE_TEST(each_group_is_the_bake_of_its_sources_alone) {
    add_all_sources(app);
    bake_with(app, &OPTIONS(.samples = 64, .light_groups = true));
    for (int group = 0; group < 4; group++) {
        APP lx_app *alone = open_baker(fixture, LX_DEVICE_CPU, 0);
        vec3 weights[4] = {0};
        weights[group] = splat3(1);
        add_sources(alone, weights);
        bake_with(alone, &OPTIONS(.samples = 64));
        Difference apart = difference(&baked_lighting(app)->pages[0].groups[group], baked_lighting(alone)->pages);
        print_message("%s: bias %.4f, error %.4f, direction %.2f\n", AUTOMATIC[group], apart.bias, apart.error,
                      apart.direction);
        assert_near(apart.bias, 0, 0.01);
        assert_true(apart.error < 0.04 && apart.direction < 3);
        assert_within(mean_probe(&baked_lighting(app)->probes.groups[group]),
                      mean_probe(&baked_lighting(alone)->probes), 0.02);
    }
}

static void check_weighted_frames(Fixture *fixture, lx_app *app) {
    const vec3 weights[] = {splat3(0), vec3(0.1f, 0.2f, 0.5f), splat3(3), vec3(1, 0.5f, 0)};
    APP lx_app *night = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_sources(night, weights);
    bake_with(night, &OPTIONS(.samples = 32));
    add_all_sources(app);
    bake_with(app, &OPTIONS(.samples = 32, .light_groups = true));

    // The floor in sun and in shade, the wall, the ball, the panel and the sky.
    const vec3 eye = vec3(0.5f, 1, 3), targets[] = {vec3(0, 0, 1),       vec3(1.5f, 0, -1.5f), vec3(-1, 0.5f, -2),
                                                    vec3(0.3f, 1, 0.3f), vec3(-1, 1.5f, -1),   vec3(9, 9, 3)};
    const lx_render_options *options = &LX_DESC(lx_render_options, .quality = LX_QUALITY_MEDIUM, .samples = 16);
    vec3 by_day = seen_from(app, eye, targets[0], options);
    for (int i = 0; i < 4; i++) assert_done(lx_set_light_group_weight(app, AUTOMATIC[i], lx_vec3_of(weights[i])));
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        vec3 seen = seen_from(app, eye, targets[i], options), wanted = seen_from(night, eye, targets[i], options);
        for (int k = 0; k < 3; k++) assert_near(seen[k], wanted[k], 0.06 * largest(wanted));
        assert_true(largest(wanted) > 0);
    }
    lx_frame_report report = LX_DESC(lx_frame_report);
    assert_done(lx_get_frame_report(app, &report));
    assert_false(report.bake_is_stale);
    for (int i = 0; i < 4; i++) assert_done(lx_set_light_group_weight(app, AUTOMATIC[i], (lx_vec3){1, 1, 1}));
    assert_within(seen_from(app, eye, targets[0], options)[0], by_day[0], 1e-4);
}

BAKE_TEST(a_frame_with_weights_is_that_of_a_bake_of_dimmed_sources) { check_weighted_frames(fixture, app); }

BAKE_TEST(weights_are_listed_checked_and_ignored_by_bakes) {
    add_all_sources(app);
    assert_refused(lx_set_light_group_weight(app, "sun", (lx_vec3){0}), LX_ERROR_NOT_FOUND,
                   "nothing was baked with light groups");
    bake_with(app, QUICK(.light_groups = true));
    uint64_t hash = baked_hash(app);
    assert_refused(lx_set_light_group_weight(app, "Sun", (lx_vec3){0}), LX_ERROR_NOT_FOUND,
                   "are: sun, sky, lamps, emissive");
    assert_refused(lx_set_light_group_weight(app, "sun", (lx_vec3){-1, 0, 0}), LX_ERROR_INVALID_ARGUMENT, "weight");
    assert_done(lx_set_light_group_weight(app, "sky", (lx_vec3){0, 0.5f, 2}));
    uint32_t count;
    lx_light_group group = LX_DESC(lx_light_group);
    assert_done(lx_count_light_groups(app, &count) | lx_get_light_group(app, 1, &group));
    assert_true(count == 4 && !strcmp(group.name, "sky"));
    assert_vec3(group.weight, 0, 0.5f, 2);
    assert_refused(lx_get_light_group(app, 4, &group), LX_ERROR_INVALID_ARGUMENT, "there are 4 light groups");
    bake_with(app, QUICK(.light_groups = true));
    assert_int_equal(baked_hash(app), hash);

    // With no group left to dim, the sky is itself again.
    assert_near(seen_from(app, vec3(0, 5, 0), vec3(1, 9, 0), AS_BAKED)[2], 1.2, 1e-4);
    bake_with(app, QUICK());
    assert_near(seen_from(app, vec3(0, 5, 0), vec3(1, 9, 0), AS_BAKED)[2], 0.6, 1e-4);
}

BAKE_TEST(the_next_frame_dims_named_voxels_and_named_movable_lamps_and_no_other) {
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 1));
    lx_voxels voxels = lx_create_voxels(app);
    lx_entity sign = lx_spawn(app, "sign");
    assert_done(lx_set_voxel_material(
        app, voxels, 1, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .color = {1, 0, 0}, .nits = 4)));
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){-3, 10, -3}, (lx_cell){2, 10, 2}, 1));
    assert_done(lx_set_volume(app, sign, &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 0.1f)));
    assert_done(lx_set_bake_settings(app, sign, &LX_DESC(lx_bake_settings, .light_group = "sign")));
    add_light(app, vec3(0, -1, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT));
    bake_with(app, QUICK());
    lx_entity green =
        add_light(app, vec3(0, 0.5f, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = {0, 1, 0}));
    assert_done(lx_set_bake_settings(
        app, green, &LX_DESC(lx_bake_settings, .mobility = LX_MOBILITY_MOVABLE, .light_group = "sign")));
    make_movable(
        app, add_light(app, vec3(0, 0.5f, 0), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = {0, 0, 1})));

    vec3 before = seen_from(app, vec3(0, 0.4f, 1), vec3(0, 0, 0), AS_BAKED), after;
    assert_done(lx_set_light_group_weight(app, "sign", (lx_vec3){0.25f, 0.5f, 0}));
    assert_done(lx_set_light_group_weight(app, "lamps", (lx_vec3){0, 0, 0}));
    assert_done(lx_render(app));
    assert_done(lx_read_pixels(app, LX_PIXELS_RGBA32F, &after, sizeof after));
    assert_true(smallest(before) > 0.1f);
    for (int i = 0; i < 3; i++) assert_within(after[i], before[i] * vec3(0.25f, 0.5f, 1)[i], 0.01);
    assert_near(seen_from(app, vec3(0, 3, 1), vec3(0, 1.1f, 0), AS_BAKED)[0], 1, 0.02);
}

BAKE_TEST(named_groups_are_inherited_turn_groups_on_and_are_at_most_sixteen) {
    add_room(app, "west", (lx_vec3){-3, 0, 0});
    add_room(app, "east", (lx_vec3){3, 0, 0});
    lx_entity kitchen = lx_spawn(app, "kitchen");
    assert_done(lx_set_bake_settings(app, kitchen, &LX_DESC(lx_bake_settings, .light_group = "kitchen")));
    assert_done(lx_set_parent(app, add_point_light(app, "bulb", (lx_vec3){-3, 0, 0}, 1), kitchen));
    add_point_light(app, "other", (lx_vec3){3, 0, 0}, 1);
    assert_int_equal(bake_with(app, QUICK()).light_groups, 2);
    assert_true(group_at(app, "kitchen", vec3(-3, -1, 0), UP)[0] > 0.3f &&
                group_at(app, "lamps", vec3(3, -1, 0), UP)[0] > 0.3f);
    assert_near(group_at(app, "kitchen", vec3(3, -1, 0), UP)[0] + group_at(app, "lamps", vec3(-3, -1, 0), UP)[0], 0, 0);

    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    for (int i = 0; i < 15; i++) {
        if (i == 14) assert_int_equal(bake_with(app, QUICK(.probes = true, .reflections = false)).light_groups, 16);
        snprintf(settings.light_group, sizeof settings.light_group, "lamp %d", i);
        assert_done(lx_set_bake_settings(app, add_point_light(app, "lamp", (lx_vec3){3, 0.5f, 0}, 1), &settings));
    }
    check_that_groups_add_up(baked_lighting(app));
    assert_refused(lx_bake_all(app, QUICK(), NULL), LX_ERROR_LIMIT, "\"lamp 14\" would be light group 17");
    memset(settings.light_group, 'a', sizeof settings.light_group);
    assert_refused(lx_set_bake_settings(app, kitchen, &settings), LX_ERROR_INVALID_ARGUMENT, "at most 31 bytes");
    memcpy(settings.light_group, "éééééééééééééééé", sizeof settings.light_group);
    settings.light_group[31] = 0;
    assert_refused(lx_set_bake_settings(app, kitchen, &settings), LX_ERROR_INVALID_ARGUMENT, "is not UTF-8");
    settings.light_group[30] = 0;
    assert_done(lx_set_bake_settings(app, kitchen, &settings));
}

TEST(a_files_settings_name_groups_and_its_bake_links_each_source_to_its_own) {
    GLTF_BUILDER(gltf);
    builder_edit(
        gltf,
        "materials=[{'emissiveFactor': [1, 0, 0], 'extras': {'luxel_light_group': 'neon'}}, {'emissiveFactor': [0, 1, "
        "0]}];"
        "meshes/0/primitives/0/material=0; meshes/1={'primitives': [{'attributes': {'POSITION': 0}, 'material': 1}]};"
        "extensions/KHR_lights_punctual/lights=[{'type': 'point'}]; nodes/0/extras={'luxel_light_group': 'hall'};"
        "nodes/0/children=[1, 2]; nodes/1={'mesh': 1, 'translation': [1, 0, 1], 'rotation': [0, 1, 0, 0]};"
        "nodes/2={'translation': [0.3, 0.3, 0.5], 'extensions': {'KHR_lights_punctual': {'light': 0}}}");
    builder_save(gltf);
    APP lx_app *app = open_file(fixture, "scene.glb");
    bake_with(app, QUICK(.probes = true, .reflections = false));
    HELD GltfDocument *document = read_document(cx, save(fixture, app, "baked.glb"));
    assert_json(document, "extensions/LUXEL_lightmap/lightGroups", "[{'name': 'hall'}, {'name': 'neon'}]");
    assert_json(document, "materials/0/extensions/LUXEL_lightmap/emissionGroup", "1");
    assert_json(document, "nodes/0/extensions/LUXEL_lightmap/emissionGroup", NULL);
    assert_json(document, "nodes/1/extensions/LUXEL_lightmap/emissionGroup", "0");
    assert_json(document, "nodes/2/extensions/LUXEL_lightmap/lightGroup", "0");

    APP lx_app *reader = open_file(fixture, "baked.glb");
    assert_int_equal(hash_lighting(lightmap_of(reader, "thing")->lighting), baked_hash(app));
    assert_int_equal(lx_set_light_group_weight(reader, "neon", (lx_vec3){0.5f, 1, 1}), LX_OK);
    assert_int_equal(lx_set_light_group_weight(reader, "hall", (lx_vec3){0, 0, 0}), LX_OK);
    assert_near(seen_from(reader, vec3(0.3f, 0.3f, 0.2f), vec3(0.3f, 0.3f, 0), AS_BAKED)[0], 0.5, 0.05);

    builder_edit(gltf, "nodes/0/extras/luxel_light_group='a name that is far too long to be kept'");
    builder_refuse(gltf, LX_ERROR_BAD_FILE, "at most 31 bytes");
}

BAKE_TEST(a_level_whose_lightmapped_meshes_have_gone_is_still_saved) {
    add_tile(app, "lawn", 1, (lx_vec3){0, 0, 0});
    set_grey_sky(app, 1);
    bake_with(app, QUICK(.light_groups = true));
    save(fixture, app, "garden.glb");
    APP lx_app *editor = open_file(fixture, "garden.glb");
    lx_despawn(editor, lx_find_entity(editor, "lawn"));
    save(fixture, editor, "bare.glb");
    APP lx_app *reader = open_file(fixture, "bare.glb");
    uint32_t count = 0;
    assert_int_equal(lx_count_light_groups(reader, &count), LX_OK);
    assert_int_equal(count, 1);
}

BAKE_TEST(levels_that_were_baked_apart_are_saved_with_one_list_of_groups) {
    add_tile(app, "lawn", 1, (lx_vec3){0, 0, 0});
    set_sky(app, splat3(1), UP, 1);
    bake_with(app, QUICK(.light_groups = true));
    save(fixture, app, "garden.glb");
    APP lx_app *both = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_tile(both, "rug", 1, (lx_vec3){5, 0, 0});
    add_point_light(both, "lamp", (lx_vec3){5, 1, 0}, PI);
    set_grey_sky(both, 2);
    bake_with(both, QUICK(.light_groups = true));
    add_model(both, "garden", fixture_path(fixture, "garden.glb"));
    save(fixture, both, "both.glb");

    APP lx_app *reader = open_file(fixture, "both.glb");
    assert_int_equal(lightmap_of(reader, "rug")->lighting->group_count, 3);
    assert_near(group_at(reader, "sky", vec3(0, 0, 0), UP)[0], 1, 0.01);
    assert_near(group_at(reader, "sky", vec3(5, 0, 0), UP)[0], 2, 0.01);
    assert_near(group_at(reader, "sun", vec3(0, 0, 0), UP)[0], 1 / PI, 0.01);
    assert_near(group_at(reader, "sun", vec3(5, 0, 0), UP)[0], 0, 0);
    assert_near(group_at(reader, "lamps", vec3(5, 0, 0), UP)[0], 1, 0.03);
}

BAKE_TEST(a_partial_rebake_keeps_groups_by_name_and_cannot_add_them) {
    add_tile(app, "kept", 1, (lx_vec3){0, 0, 0});
    lx_entity traced = add_tile(app, "traced", 1, (lx_vec3){1, 0, 0});
    set_grey_sky(app, 2);
    bake_with(app, QUICK());
    assert_refused(lx_bake_all(app, QUICK(.light_groups = true, .only = &traced, .only_count = 1), NULL),
                   LX_ERROR_INVALID_ARGUMENT, "\"kept\" was baked without light groups");
    bake_with(app, QUICK(.light_groups = true));
    set_sky(app, splat3(1), UP, PI);
    assert_int_equal(bake_with(app, QUICK(.only = &traced, .only_count = 1)).light_groups, 2);
    assert_near(group_at(app, "sky", vec3(0, 0, 0), UP)[0], 2, 0.01);
    assert_near(group_at(app, "sky", vec3(1, 0, 0), UP)[0], 1, 0.01);
    assert_near(group_at(app, "sun", vec3(0, 0, 0), UP)[0], 0, 0);
    assert_near(group_at(app, "sun", vec3(1, 0, 0), UP)[0], 1, 0.01);
    check_that_groups_add_up(baked_lighting(app));
}

static void set_clear_weather(lx_app *app) { assert_done(lx_set_weather(app, &LX_DESC(lx_weather_desc))); }

BAKE_TEST(a_world_that_has_weather_and_a_sky_keeps_its_groups_unasked) {
    add_tile(app, "lawn", 1, (lx_vec3){0, 0, 0});
    add_point_light(app, "lamp", (lx_vec3){0, 1, 0}, 1);
    set_clear_weather(app);
    assert_int_equal(bake_with(app, QUICK()).light_groups, 0);
    set_sky(app, splat3(1), UP, 1);
    lx_bake_report planned = LX_DESC(lx_bake_report), stepped = planned;
    assert_done(lx_plan_bake(app, QUICK(), &planned));
    assert_done(lx_start_bake(app, QUICK()));
    assert_done(lx_finish_bake(app, &stepped));
    assert_true(planned.light_groups == 3 && stepped.light_groups == 3);

    bake_with(app, QUICK(.light_groups = true));
    uint64_t hash = baked_hash(app);
    const char *checkpoint = fixture_path(fixture, "checkpoint");
    bake_with(app, QUICK(.memory_budget = 1, .scratch_folder = fixture->folder, .checkpoint_path = checkpoint));
    assert_int_equal(baked_hash(app), hash);
    assert_done(lx_set_weather(app, NULL));
    assert_int_equal(bake_with(app, QUICK(.checkpoint_path = checkpoint)).light_groups, 0);
}

BAKE_TEST(weather_makes_no_farm_or_partial_rebake_fail) {
    add_tile(app, "kept", 1, (lx_vec3){0, 0, 0});
    lx_entity traced = add_tile(app, "traced", 1, (lx_vec3){1, 0, 0});
    set_grey_sky(app, 2);
    const char *shard = fixture_path(fixture, "shard");
    assert_done(lx_bake_shard(app, QUICK(), &LX_DESC(lx_shard, .index = 1, .count = 1, .path = shard), NULL));
    set_clear_weather(app);
    assert_done(lx_merge_shards(app, QUICK(), &shard, 1, NULL));
    save(fixture, app, "plain.glb");
    const lx_bake_options *partial = QUICK(.only = &traced, .only_count = 1);
    assert_int_equal(bake_with(app, partial).light_groups, 0);
    assert_int_equal(bake_with(app, QUICK()).light_groups, 1);
    assert_int_equal(bake_with(app, partial).light_groups, 1);

    lx_entity plain = add_model(app, "plain", fixture_path(fixture, "plain.glb"));
    assert_done(lx_set_position(app, plain, (lx_vec3){5, 0, 0}));
    assert_int_equal(bake_with(app, partial).light_groups, 0);
}

static void add_mixed_lamp(lx_app *app) {
    add_light(app, vec3(0, 1, -1), DOWN, &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_MIXED));
}

#define EVERYTHING(...) OPTIONS(.samples = 4, .bounces = 2, .light_groups = true, .occlusion_distance = 1, __VA_ARGS__)

static bool stop_at_probes(void *user, const char *stage, float fraction) {
    (void)user, (void)fraction;
    return strcmp(stage, "probes") != 0;
}

BAKE_TEST(no_budget_shard_or_checkpoint_changes_a_byte_of_groups_masks_or_occlusion) {
    add_all_sources(app);
    add_mixed_lamp(app);
    const char *checkpoint = fixture_path(fixture, "checkpoint"),
               *shards[] = {fixture_path(fixture, "one"), fixture_path(fixture, "two")};
    bake_with(app, &EVERYTHING());
    uint64_t hash = baked_hash(app);
    assert_refused(lx_bake_all(app, &EVERYTHING(.checkpoint_path = checkpoint, .progress = stop_at_probes), NULL),
                   LX_ERROR_CANCELLED, "cancelled");
    assert_true(bake_with(app, &EVERYTHING(.checkpoint_path = checkpoint)).resumed_blocks > 0);
    assert_int_equal(baked_hash(app), hash);
    bake_with(app, &EVERYTHING(.ray_budget = 3000, .memory_budget = 1, .scratch_folder = fixture->folder));
    assert_int_equal(baked_hash(app), hash);

    for (uint32_t i = 0; i < 2; i++)
        assert_done(
            lx_bake_shard(app, &EVERYTHING(), &LX_DESC(lx_shard, .index = i + 1, .count = 2, .path = shards[i]), NULL));
    assert_refused(lx_merge_shards(app, &EVERYTHING(.light_groups = false), shards, 2, NULL), LX_ERROR_BAD_FILE,
                   "other options");
    assert_done(lx_merge_shards(app, &EVERYTHING(), shards, 2, NULL));
    assert_int_equal(baked_hash(app), hash);
}

static lx_status try_to_bake(Fixture *fixture, void *app) {
    (void)fixture;
    return lx_bake_all(app, &EVERYTHING(.texels_per_meter = 2, .samples = 1, .bounces = 1), NULL);
}

TEST(each_allocation_of_a_bake_with_groups_may_fail) {
    APP lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 1);
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0.5f));
    add_mixed_lamp(app);
    set_grey_sky(app, 1);
    fail_each_allocation(fixture, try_to_bake, app);
    assert_int_equal(baked_lighting(app)->group_count, 2);
}

BAKE_TEST(a_bake_from_arrays_gives_its_groups_masks_and_occlusion) {
    static const lx_vec3 CORNERS[] = {{-1, 0, -1}, {-1, 0, 1}, {1, 0, 1}};
    const lx_array_mesh *mesh =
        &LX_DESC(lx_array_mesh, .mesh = &LX_DESC(lx_mesh_desc, .positions = CORNERS, .vertex_count = 3));
    const lx_array_light lights[] = {
        LX_DESC(lx_array_light, .light = &LX_DESC(lx_light, .intensity = PI), .light_group = "moon"),
        LX_DESC(lx_array_light, .light = &LX_DESC(lx_light, .mode = LX_LIGHT_MODE_MIXED))};
    assert_done(lx_bake_arrays(
        app, &LX_DESC(lx_array_scene, .meshes = mesh, .mesh_count = 1, .lights = lights, .light_count = 2),
        &EVERYTHING(), NULL));
    const char *name;
    uint32_t channels[2];
    lx_baked_page all = LX_DESC(lx_baked_page), sun = all, moon = all;
    lx_baked_probes probes = LX_DESC(lx_baked_probes), moonlit = probes;
    assert_done(lx_get_baked_group_name(app, 1, &name) | lx_get_shadowmask_channel(app, 0, &channels[0]) |
                lx_get_shadowmask_channel(app, 1, &channels[1]));
    assert_done(lx_get_baked_page(app, 0, &all) | lx_get_baked_group_page(app, 0, 0, &sun) |
                lx_get_baked_group_page(app, 1, 0, &moon));
    assert_done(lx_get_baked_probes(app, &probes) | lx_get_baked_group_probes(app, 1, &moonlit));
    assert_true(!strcmp(name, "moon") && channels[0] == LX_NO_CHANNEL && channels[1] == 0 && !sun.light);
    assert_true(probes.shadowmasks[0] && moonlit.probes && moonlit.probes != probes.probes &&
                moonlit.cells == probes.cells);
    size_t at = 0;
    while (!all.light[at + 3]) at += 4;
    assert_near(half_to_float(moon.light[at]) * moon.scale, 1, 1e-3);
    assert_true(all.shadowmasks[0][at] == 255 && !all.shadowmasks[1] && all.occlusion[at] == 255);
    assert_refused(lx_get_baked_group_page(app, 2, 0, &sun), LX_ERROR_INVALID_ARGUMENT, "there are 2 light groups");
}

TEST_WITH_APP(the_gpu_bakes_and_shows_groups_masks_and_occlusion_as_the_cpu_does,
              open_baker(fixture, LX_DEVICE_GPU, 0)) {
    check_weighted_frames(fixture, app);
    APP lx_app *cpu = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_all_sources(cpu);
    for (int i = 0; i < 2; i++) {
        add_mixed_lamp(i ? cpu : app);
        bake_with(i ? cpu : app, &EVERYTHING());
    }
    const BakedLighting *got = baked_lighting(app), *wanted = baked_lighting(cpu);
    check_that_groups_add_up(got);
    for (int group = 0; group < 4; group++) {
        assert_near(difference(&got->pages[0].groups[group], &wanted->pages[0].groups[group]).bias, 0, 0.01);
        assert_within(mean_probe(&got->probes.groups[group]), mean_probe(&wanted->probes.groups[group]), 0.02);
    }
    int64_t masks = 0, occlusion = 0, probes = 0, texels = (int64_t)got->pages->width * got->pages->height;
    for (int64_t i = 0; i < 4 * texels; i += 4) {
        masks += abs(got->pages->shadowmasks[0][i] - wanted->pages->shadowmasks[0][i]);
        occlusion += abs(got->pages->occlusion[i] - wanted->pages->occlusion[i]);
    }
    for (size_t i = 0; i < got->probes.probe_count; i++)
        probes += abs(got->probes.shadowmasks[0][4 * i] - wanted->probes.shadowmasks[0][4 * i]);
    assert_true(masks < texels && occlusion < texels && probes < 5 * (int64_t)got->probes.probe_count);
}

RUN_TESTS(CASE(the_groups_add_up_to_the_plain_bake_within_its_noise), CASE(each_group_is_the_bake_of_its_sources_alone),
          CASE(a_frame_with_weights_is_that_of_a_bake_of_dimmed_sources),
          CASE(weights_are_listed_checked_and_ignored_by_bakes),
          CASE(the_next_frame_dims_named_voxels_and_named_movable_lamps_and_no_other),
          CASE(named_groups_are_inherited_turn_groups_on_and_are_at_most_sixteen),
          CASE(a_level_whose_lightmapped_meshes_have_gone_is_still_saved),
          CASE(a_files_settings_name_groups_and_its_bake_links_each_source_to_its_own),
          CASE(levels_that_were_baked_apart_are_saved_with_one_list_of_groups),
          CASE(a_partial_rebake_keeps_groups_by_name_and_cannot_add_them),
          CASE(a_world_that_has_weather_and_a_sky_keeps_its_groups_unasked),
          CASE(weather_makes_no_farm_or_partial_rebake_fail),
          CASE(no_budget_shard_or_checkpoint_changes_a_byte_of_groups_masks_or_occlusion),
          CASE(each_allocation_of_a_bake_with_groups_may_fail),
          CASE(a_bake_from_arrays_gives_its_groups_masks_and_occlusion),
          CASE(the_gpu_bakes_and_shows_groups_masks_and_occlusion_as_the_cpu_does))
