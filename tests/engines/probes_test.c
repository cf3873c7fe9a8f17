// The probe sampler for other engines, against the one that frames use.
#include "../../engines/luxel_probes.h"
#include "support/bake.h"

#define CARD 0.002f // Half its side.

// Of a white card there.
static vec3 frames_read(lx_app *app, vec3 at, vec3 normal) {
    vec3 u = normalize(cross(normal, vec3(0.3f, 0.5f, 0.8f))) * CARD;
    lx_entity card = add_quad(app, "card", at, u, cross(normal, u), DIFFUSE(app, 1));
    make_movable(app, card);
    vec3 light = seen_from(app, at + normal * 0.015f, at, AS_BAKED);
    assert_done(lx_despawn(app, card));
    return light;
}

static vec3 sampler_reads(const Bytes *table, vec3 at, vec3 normal) {
    float rgb[3];
    luxel_probe_light((const float *)table->at, (float[]){at[0], at[1], at[2]},
                      (float[]){normal[0], normal[1], normal[2]}, rgb);
    return vec3(rgb[0], rgb[1], rgb[2]);
}

static void export_table(Fixture *fixture, lx_app *app, Bytes *table) {
    assert_done(lx_save_baked(app, fixture_path(fixture, "baked.glb")));
    assert_done(lx_export_baked(app, lx_load_model(app, fixture_path(fixture, "baked.glb")), fixture->folder,
                                &LX_DESC(lx_export_options, .form = LX_EXPORT_FORM_PAGES), NULL));
    assert_ok(&fixture->cx, file_read(&fixture->cx, fixture_path(fixture, "probes.bin"), SIZE_MAX, table));
}

// Evenly spread from -1 to 1.
static vec3 scattered(int i) {
    vec3 steps = vec3(0.8192f, 0.6710f, 0.5497f) * (float)i;
    return (steps - to_floats(floor_to_ints(steps))) * 2 - 1;
}

BAKE_TEST(it_agrees_with_frames_in_a_scene_that_has_been_moved) {
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.6f, .base_color = {0.7f, 0.3f, 0.1f}));
    add_box(app, "block", vec3(0.6f, 0.5f, -1), vec3(0.5f, 0.5f, 0.5f), false, DIFFUSE(app, 0.3f));
    add_box(app, "wall", vec3(-1.3f, 0.75f, 0), vec3(0.01f, 0.75f, 2), false, DIFFUSE(app, 0.8f));
    add_quad(app, "panel", vec3(0, 1.45f, 1), vec3(0.02f, 0, 0), vec3(0, 0, 0.02f), EMISSIVE(app, 3000, 1500, 500));
    set_sky(app, vec3(0.4f, 0.7f, 1), UP, 0);
    BAKE(app, .probes = true, .samples = 16, .texels_per_meter = 8);
    assert_done(lx_save_baked(app, fixture_path(fixture, "first.glb")));

    app = open_baker(fixture, LX_DEVICE_CPU, 0);
    lx_entity model = add_model(app, "model", fixture_path(fixture, "first.glb"));
    assert_done(lx_set_position(app, model, (lx_vec3){5, 1, 0}));
    assert_done(lx_set_rotation(app, model, (lx_quat){0, sqrtf(0.5f), 0, sqrtf(0.5f)}));
    OWNED Bytes table = {0};
    export_table(fixture, app, &table);
    int count = 0, close = 0, exact = 0;
    for (int i = 0; i < 400; i++) {
        vec3 local = scattered(i) * vec3(2.4f, 1, 2.4f) + vec3(0, 1.05f, 0), normal = normalize(scattered(7 * i + 3));
        if (length(max3(abs3(local - vec3(0.6f, 0.5f, -1)) - 0.5f, vec3(0, 0, 0))) < 0.03f) continue;
        vec3 at = vec3(local[2] + 5, local[1] + 1, -local[0]), expected = frames_read(app, at, normal);
        float error = length(sampler_reads(&table, at, normal) - expected) / length(expected);
        count++, close += error < 0.05f, exact += error < 0.001f;
    }
    print_message("of %d points, %d are within 5 %% and %d within 0.1 %%\n", count, close, exact);
    assert_true(close > 0.9 * count && exact > 0.4 * count);
    lx_app_destroy(app);
}

BAKE_TEST(no_light_passes_the_walls_of_a_sealed_room_that_have_no_thickness) {
    lx_entity room =
        add_box(app, "room", vec3(0, 0, 0), vec3(1, 1, 1), false, DIFFUSE(app, 0.5f, .double_sided = true));
    assert_done(lx_set_rotation(app, room, (lx_quat){0, 0.28f, 0, 0.96f}));
    add_floor(app, vec3(0, -1.2f, 0), 3, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1000, 1000, 1000), UP, 0);
    BAKE(app, .probes = true, .samples = 4, .texels_per_meter = 8);
    OWNED Bytes table = {0};
    export_table(fixture, app, &table);
    int leaks = 0;
    for (int i = 0; i < 5000; i++) {
        vec3 local = min3(max3(scattered(i) * 1.2f, vec3(-1, -1, -1) * 0.97f), vec3(1, 1, 1) * 0.97f);
        vec3 at = vec3(0.8432f * local[0] + 0.5376f * local[2], local[1], 0.8432f * local[2] - 0.5376f * local[0]);
        leaks += sampler_reads(&table, at, normalize(scattered(7 * i + 3)))[0] > 1;
    }
    assert_int_equal(leaks, 0);
    assert_true(sampler_reads(&table, vec3(0, 1, 0), UP)[0] > 700);
}

BAKE_TEST(it_has_each_light_group_and_the_suns_shadowmask) {
    add_floor(app, vec3(0, 0, 0), 4, DIFFUSE(app, 0));
    add_box(app, "roof", vec3(-2, 2, 0), vec3(2, 0.05f, 4), false, DIFFUSE(app, 0));
    add_quad(app, "panel", vec3(-2, 1.9f, 0), vec3(0.1f, 0, 0), vec3(0, 0, 0.1f), EMISSIVE(app, 100, 0, 0));
    lx_environment sky = LX_DESC(lx_environment, .sky_nits = {0, 0, 2}, .toward_sun = {0, 1, 0}, .sun_lux = 5,
                                 .sun_mode = LX_LIGHT_MODE_MIXED);
    assert_done(lx_set_environment(app, lx_spawn(app, "sky"), &sky));
    BAKE(app, .probes = true, .light_groups = true, .samples = 16, .texels_per_meter = 4);
    OWNED Bytes file = {0};
    export_table(fixture, app, &file);
    const float *table = (const float *)file.at, up[] = {0, 1, 0}, covered[] = {-2, 0.5f, 0}, open[] = {3, 0.5f, 0};
    assert_true(luxel_probe_shadowmask(table, covered, up, 0) < 0.05f);
    assert_true(luxel_probe_shadowmask(table, open, up, 0) > 0.95f);
    assert_true(luxel_probe_shadowmask(table, covered, up, 4) > 0.999f); // A channel that it lacks.

    enum { SKY = 1, GLOW = 2 };      // After the sun.
    float whole[3], blue[3], red[3]; // A group keeps lobes of its own, so the groups only nearly add up to the whole.
    luxel_probe_light(table, covered, up, whole);
    luxel_probe_group_light(table, covered, up, SKY, blue);
    luxel_probe_group_light(table, covered, up, GLOW, red);
    assert_true(whole[0] > 0.1f && fabsf(red[0] / whole[0] - 1) < 0.05f && red[2] == 0);
    assert_true(whole[2] > 0.1f && fabsf(blue[2] / whole[2] - 1) < 0.1f && blue[0] == 0);
}

RUN_TESTS(CASE(it_has_each_light_group_and_the_suns_shadowmask),
          CASE(it_agrees_with_frames_in_a_scene_that_has_been_moved),
          CASE(no_light_passes_the_walls_of_a_sealed_room_that_have_no_thickness))
