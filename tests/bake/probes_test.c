// The light that probes give to what moves.
#include "support/bake.h"

#define CUBE 0.05f // Half its side.

static lx_entity add_moving_cube(lx_app *app) {
    lx_entity cube = add_box(app, "cube", vec3(0, 0, 0), vec3(CUBE, CUBE, CUBE), false, DIFFUSE(app, 1));
    make_movable(app, cube);
    return cube;
}

static float cube_reads(lx_app *app, lx_entity cube, vec3 at, vec3 normal) {
    assert_done(lx_set_position(app, cube, (lx_vec3){at[0], at[1], at[2]}));
    return seen_from(app, at + normal * (CUBE + 0.02f), at, AS_BAKED)[0];
}

static const vec3 normals[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};

// Evenly spread from -1 to 1.
static vec3 scattered(int i) {
    vec3 steps = vec3(0.8192f, 0.6710f, 0.5497f) * (float)i;
    return vec3(fmodf(steps[0], 1), fmodf(steps[1], 1), fmodf(steps[2], 1)) * 2 - 1;
}

BAKE_TEST(an_emissive_room_reads_the_same_with_probes_in_a_wall_and_on_its_floor) {
    lx_material emissive = DIFFUSE(app, 0, .emission_nits = {1, 1, 1});
    add_box(app, "room", vec3(0, 0, 0), vec3(2, 2, 2), true, emissive);
    BAKE(app, .probes = true, .samples = 1, .texels_per_meter = 6);
    const ProbeVolume *volume = &baked_lighting(app)->probes;
    float plane = volume->origin[0] + volume->size / 2, floor = volume->origin[1] + volume->size / 4;

    // The room's bounds are the same, and so is the grid.
    add_box(app, "wall", vec3(plane, 0, 0), vec3(0.1f, 2, 2), false, emissive);
    add_floor(app, vec3(0, floor, 0), 2, emissive);
    lx_entity cube = add_moving_cube(app);
    BAKE(app, .probes = true, .samples = 32, .texels_per_meter = 6);
    assert_near(baked_lighting(app)->probes.origin[1] + baked_lighting(app)->probes.size / 4, floor, 1e-6);
    for (int i = 0; i < 120; i++) {
        vec3 at = scattered(i) * 1.9f;
        at[1] = maxf(at[1], floor + 0.08f);
        if (fabsf(at[0] - plane) > 0.18f) assert_near(cube_reads(app, cube, at, normals[i % 6]), 1, 0.1);
    }
}

BAKE_TEST(a_cube_in_a_sealed_room_stays_dark_under_a_bright_sky) {
    add_box(app, "room", vec3(0, 0, 0), vec3(1, 1, 1), false,
            DIFFUSE(app, 0.5f, .double_sided = true, .alpha_mode = LX_ALPHA_MASK));
    add_floor(app, vec3(0, -1.2f, 0), 3, DIFFUSE(app, 0.5f));
    set_sky(app, vec3(1000, 1000, 1000), UP, 0);
    lx_entity cube = add_moving_cube(app);
    BAKE(app, .probes = true, .samples = 4, .texels_per_meter = 8);
    for (int i = 0; i < 120; i++)
        assert_near(cube_reads(app, cube,
                               min3(scattered(i) * 1.2f, vec3(0.92f, 0.92f, 0.92f)) * (i % 2 ? 0.77f : -0.77f),
                               normals[i % 6]),
                    0, 1e-3);
    assert_near(cube_reads(app, cube, vec3(0.92f, 0.92f, 0.92f), UP), 0, 1e-3);
    assert_true(cube_reads(app, cube, vec3(0, 1.1f, 0), UP) > 700);
}

BAKE_TEST(light_is_continuous_across_the_grid_and_past_its_edge) {
    add_floor(app, vec3(0, 0, 0), 2, DIFFUSE(app, 0.2f));
    add_box(app, "block", vec3(0, 0.5f, -1), vec3(0.5f, 0.5f, 0.5f), false, DIFFUSE(app, 0));
    set_sky(app, vec3(1, 1, 1), UP, 0);
    lx_entity cube = add_moving_cube(app);
    BAKE(app, .probes = true, .samples = 16, .texels_per_meter = 12);
    float before = NAN;
    for (int step = 0; step < 300; step++) {
        float along = 0.02f * (float)step,
              light = cube_reads(app, cube, vec3(along, 0.3f + 0.6f * along, 0.5f), vec3(0, 0, -1));
        assert_true(light > 0.2f && light < 1.1f);
        if (step) assert_near(light, before, 0.02);
        before = light;
    }
    assert_true(cube_reads(app, cube, vec3(500, 20, 0), UP) > 0.8f);
}

// Nine harmonics alone would give a face that a light only grazes 3/32 of it, and one that is turned away 1/16.
BAKE_TEST(small_bright_lights_do_not_ring) {
    add_box(app, "room", vec3(0, 0, 0), vec3(2, 2, 2), true, DIFFUSE(app, 0, .emission_nits = {0.1f, 0.1f, 0.1f}));
    add_quad(app, "above", vec3(0, 1.9f, 0), vec3(0.05f, 0, 0), vec3(0, 0, 0.05f), EMISSIVE(app, 1134, 0, 0));
    add_quad(app, "beside", vec3(1.9f, 0, 0), vec3(0, 0, 0.05f), vec3(0, 0.05f, 0), EMISSIVE(app, 567, 0, 0));
    lx_entity cube = add_moving_cube(app);
    BAKE(app, .probes = true, .samples = 64, .bounces = 1, .texels_per_meter = 3);
    assert_near(cube_reads(app, cube, vec3(0, -CUBE, 0), UP), 1.1, 0.1);
    assert_near(cube_reads(app, cube, vec3(0, 0.95f - CUBE, 0), UP), 4.1, 1);
    assert_near(cube_reads(app, cube, vec3(0, 0, 0), DOWN), 0.1, 0.025);
    assert_near(cube_reads(app, cube, vec3(0, 0, 0), vec3(0, 0, 1)), 0.1, 0.025);
}

BAKE_TEST(a_moving_cube_matches_a_static_one_in_a_dim_room) {
    add_box(app, "room", vec3(0, 1.25f, 0), vec3(2, 1.25f, 2), true, DIFFUSE(app, 0.6f));
    add_light(app, vec3(0, 2, 1.5f), UP,
              &LX_DESC(lx_light, .type = LX_LIGHT_SPOT, .intensity = 0.01f, .spot_degrees = 120));

    add_quad(app, "night light", vec3(0, 1, -1.99f), vec3(0.1f, 0, 0), vec3(0, 0.1f, 0),
             DIFFUSE(app, 0, .emission_nits = {0.1f, 0.1f, 0.1f}));
    lx_entity fixed = add_box(app, "fixed", vec3(-0.5f, 1, 0), vec3(CUBE, CUBE, CUBE), false, DIFFUSE(app, 1)),
              cube = add_moving_cube(app);
    assert_done(lx_set_bake_settings(app, fixed, &LX_DESC(lx_bake_settings, .density = 20)));
    BAKE(app, .probes = true, .samples = 64, .texels_per_meter = 5);
    for (int face = 2; face < 6; face++) {
        float baked = baked_at(app, vec3(-0.5f, 1, 0) + normals[face] * CUBE, normals[face])[0];
        assert_near(cube_reads(app, cube, vec3(0.5f, 1, 0), normals[face]), baked, 0.1 * baked);
    }
}

BAKE_TEST(a_mirror_indoors_shows_the_room_and_not_the_sky) {
    add_box(app, "room", vec3(0, 0, 0), vec3(1, 1, 1), true, DIFFUSE(app, 0, .base_color = {0.5f, 0, 0}));
    add_light(app, vec3(0.5f, 0, 0), DOWN,
              &LX_DESC(lx_light, .type = LX_LIGHT_POINT, .color = {1, 0, 0}, .intensity = 5));
    set_sky(app, vec3(0, 0, 100), UP, 0);
    make_movable(app, add_floor(app, vec3(0, -0.5f, 0), 0.2f,
                                lx_create_material(app, &LX_DESC(lx_material_desc, .roughness = 0))));
    BAKE(app, .probes = true, .samples = 8, .texels_per_meter = 8);
    vec3 seen = seen_from(app, vec3(0, 0, 0), vec3(0, -1, 0), AS_BAKED);
    assert_near(seen[0], 0.5 * baked_at(app, vec3(0, 1, 0), DOWN)[0], 0.02 * seen[0]);
    assert_near(seen[2], 0, 0);
}

BAKE_TEST(the_debug_views_show_the_lightmap_the_probes_and_the_texels) {
    add_floor(app, vec3(0, 0, 0), 1, DIFFUSE(app, 0));
    set_sky(app, vec3(1, 1, 1), UP, 2 * PI);
    BAKE(app, .probes = true, .texels_per_meter = 8);
#define SHOWN(view, x) seen_from(app, vec3(x, 0.1f, 0), vec3(x, 0, 0), &LX_DESC(lx_render_options, .show = (view)))[0]
    assert_near(SHOWN(LX_SHOW_LIGHTMAP, 0), 3, 0.01);
    assert_near(SHOWN(LX_SHOW_PROBES, 0), 1, 0.1); // The sky, and not the sun.
    float here = SHOWN(LX_SHOW_TEXELS, 0), next = SHOWN(LX_SHOW_TEXELS, 0.125f);
    assert_near(SHOWN(LX_SHOW_TEXELS, 0.04f), here, 0);
    assert_true(maxf(here, next) > 1.3f * minf(here, next));
}

RUN_TESTS(CASE(small_bright_lights_do_not_ring), CASE(the_debug_views_show_the_lightmap_the_probes_and_the_texels),
          CASE(an_emissive_room_reads_the_same_with_probes_in_a_wall_and_on_its_floor),
          CASE(a_cube_in_a_sealed_room_stays_dark_under_a_bright_sky),
          CASE(light_is_continuous_across_the_grid_and_past_its_edge),
          CASE(a_moving_cube_matches_a_static_one_in_a_dim_room), CASE(a_mirror_indoors_shows_the_room_and_not_the_sky))
