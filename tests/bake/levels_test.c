// Several baked levels in one world: each keeps its probes, and its share of the sun.
#include "support/bake.h"

#include "api/app.h"
#include "shaders/layout/math.h"

#define RED vec3(1, 0, 0)
#define GREEN vec3(0, 1, 0)
#define BLUE vec3(0, 0, 1)
#define CHIP 0.01f // Half the side of a small moving thing.

static void save_level(Fixture *fixture, lx_app *app, const char *name) {
    BAKE(app, .probes = true, .samples = 32, .bounces = 1, .texels_per_meter = 2);
    assert_done(lx_save_baked(app, fixture_path(fixture, name)));
}

// A black room about the origin, whose walls all emit `nits`.
static void bake_room(Fixture *fixture, const char *name, float half, vec3 nits, float sky_nits) {
    APP lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_box(app, name, splat3(0), splat3(half), true, EMISSIVE(app, nits[0], nits[1], nits[2]));
    set_grey_sky(app, sky_nits);
    save_level(fixture, app, name);
}

// A floor of 8 m and albedo 0.5, under an even sky.
static void bake_yard(Fixture *fixture, const char *name, vec3 nits, float sun_lux) {
    APP lx_app *app = open_baker(fixture, LX_DEVICE_CPU, 0);
    add_floor(app, splat3(0), 4, DIFFUSE(app, 0.5f));
    set_sky(app, nits, UP, sun_lux);
    save_level(fixture, app, name);
}

static lx_entity add_level(Fixture *fixture, lx_app *app, const char *file, const char *name, float x) {
    lx_entity level = add_model(app, name, fixture_path(fixture, file));
    assert_done(lx_set_position(app, level, (lx_vec3){x, 0, 0}));
    return level;
}

// What the probes give to a white chip that faces up.
static vec3 light_at(lx_app *app, float x, float y) {
    lx_entity chip = add_floor(app, vec3(x, y, 0.1f), CHIP, DIFFUSE(app, 1));
    make_movable(app, chip);
    vec3 light = seen_from(app, vec3(x, y + 2 * CHIP, 0.1f), vec3(x, y, 0.1f), AS_BAKED);
    assert_done(lx_despawn(app, chip));
    return light;
}

#define assert_lit(app, x, nits) assert_near(length(light_at(app, x, 0.3f) - (nits)), 0, 0.15)

// A red room at 0, and the same green one at 40 and at 80.
static void add_three_rooms(Fixture *fixture, lx_app *app) {
    bake_room(fixture, "red.glb", 2, RED, 0);
    bake_room(fixture, "green.glb", 2, GREEN, 0);
    add_level(fixture, app, "red.glb", "first", 0);
    lx_model model = LX_DESC(lx_model);
    assert_done(lx_get_model(app, add_level(fixture, app, "green.glb", "second", 40), &model));
    lx_entity third = lx_spawn(app, "third");
    assert_done(lx_set_model(app, third, &model) | lx_set_position(app, third, (lx_vec3){80, 0, 0}));
}

BAKE_TEST(probes_move_hide_and_go_with_their_level) {
    add_three_rooms(fixture, app);
    lx_entity first = lx_find_entity(app, "first"), second = lx_find_entity(app, "second");
    assert_lit(app, 0, RED);
    assert_lit(app, 40, GREEN);
    assert_lit(app, 80, GREEN);

    assert_done(lx_set_position(app, first, (lx_vec3){120, 0, 0}) |
                lx_set_rotation(app, first, (lx_quat){0, 0.6f, 0, 0.8f}));
    assert_lit(app, 120, RED);
    assert_lit(app, 80, GREEN);

    // Of two in one place the newer counts, until it is out of the way.
    assert_done(lx_set_position(app, first, (lx_vec3){40, 0, 0}));
    assert_lit(app, 40, GREEN);
    assert_done(lx_set_active(app, second, false));
    assert_lit(app, 40, RED);
    assert_done(lx_set_active(app, second, true));
    assert_lit(app, 40, GREEN);
    assert_done(lx_despawn(app, second));
    assert_lit(app, 40, RED);
    assert_lit(app, 80, GREEN);
}

BAKE_TEST(saving_and_restoring_keep_the_probes_of_every_level) {
    add_three_rooms(fixture, app);
    assert_done(lx_set_active(app, lx_find_entity(app, "third"), false));
    assert_done(lx_save_world(app, fixture_path(fixture, "world.glb")) |
                lx_save_baked(app, fixture_path(fixture, "all.glb")));

    APP lx_app *world = open_baker(fixture, LX_DEVICE_CPU, 0);
    assert_int_equal(lx_load_world(world, fixture_path(fixture, "world.glb")), LX_OK);
    APP lx_app *model = open_file(fixture, "all.glb");
    assert_done(lx_save_baked(model, fixture_path(fixture, "again.glb")));
    APP lx_app *again = open_file(fixture, "again.glb");
    assert_done(lx_restore_lighting(app, lx_load_model(app, fixture_path(fixture, "world.glb")), NULL));

    lx_app *apps[] = {world, model, again, app};
    for (size_t i = 0; i < COUNT_OF(apps); i++) {
        app = apps[i];
        assert_lit(app, 0, RED);
        assert_lit(app, 40, GREEN);
        lx_entity second = lx_find_entity(app, "second"), third = lx_find_entity(app, "third");
        assert_done(lx_set_position(app, second, (lx_vec3){-40, 0, 0}));
        assert_lit(app, -40, GREEN);
        assert_done(lx_set_position(app, third, (lx_vec3){0, 0, 0}));
        assert_lit(app, 0, RED);
        assert_done(lx_set_active(app, third, true));
        assert_lit(app, 0, GREEN);
    }
}

BAKE_TEST(a_bake_replaces_the_probes_of_levels_and_a_later_level_brings_its_own) {
    bake_room(fixture, "red.glb", 2, RED, 0);
    add_box(app, "home", vec3(-40, 0, 0), splat3(2), true, EMISSIVE(app, 0, 0, 1));
    lx_entity early = add_level(fixture, app, "red.glb", "early", -30);
    BAKE(app, .probes = true, .samples = 32, .bounces = 1, .texels_per_meter = 2);
    assert_true(world_probes_at(app->world, 0) && !world_probes_at(app->world, 1));
    lx_entity late = add_level(fixture, app, "red.glb", "late", 40);
    assert_lit(app, -40, BLUE);
    assert_lit(app, 40, RED);

    assert_done(lx_clear_lightmap(app, early));
    assert_lit(app, 40, RED);
    assert_done(lx_clear_lightmap(app, late));
    assert_true(world_probes_at(app->world, 0) && !world_probes_at(app->world, 1));
    assert_lit(app, -40, BLUE);
}

BAKE_TEST(light_does_not_jump_between_neighbouring_levels) {
    bake_yard(fixture, "red.glb", RED, 0);
    bake_yard(fixture, "green.glb", GREEN, 0);
    for (int i = 0; i < 9; i++) add_level(fixture, app, i % 2 ? "green.glb" : "red.glb", "yard", 8 * (float)i);
    for (int i = 0; i < 9; i++) assert_lit(app, 8 * (float)i, i % 2 ? GREEN : RED);
    vec3 before = light_at(app, 9, 0.3f);
    for (float x = 9; x < 23; x += 0.05f) {
        vec3 light = light_at(app, x, 0.3f);
        assert_near(length(light - before), 0, 0.15);
        assert_near(light[0] + light[1], 1, 0.15);
        before = light;
    }
}

// Each room was baked under a bright sky, which its outer probes still hold.
BAKE_TEST(a_neighbour_does_not_leak_through_a_wall_or_into_a_house) {
    bake_room(fixture, "small.glb", 1, RED, 100);
    bake_room(fixture, "large.glb", 4, GREEN, 100);
    add_level(fixture, app, "small.glb", "house", 0);
    add_level(fixture, app, "large.glb", "hall", 0);
    add_level(fixture, app, "small.glb", "annex", 5.01f);
    static const float outside[] = {-3, 1.05f, 1.2f, 3.8f, 3.95f}, inside[] = {-0.95f, 0, 0.95f, 4.06f, 5};
    for (int i = 0; i < 5; i++) {
        assert_lit(app, outside[i], GREEN);
        assert_lit(app, inside[i], RED);
    }
}

BAKE_TEST(a_sun_that_several_levels_hold_is_counted_once_in_each) {
    bake_yard(fixture, "sunlit.glb", splat3(0), 2 * PI);
    bake_yard(fixture, "sunless.glb", splat3(0), 0);
    add_level(fixture, app, "sunless.glb", "yard", 0);
    for (int i = 1; i < 3; i++) add_level(fixture, app, "sunlit.glb", "yard", 8 * (float)i);
    for (float x = 0; x < 17; x += 8) assert_near(seen_from(app, vec3(x, 1, 0), vec3(x, 0, 0), AS_BAKED)[0], 1, 0.02);
}

RUN_TESTS(CASE(probes_move_hide_and_go_with_their_level), CASE(saving_and_restoring_keep_the_probes_of_every_level),
          CASE(a_bake_replaces_the_probes_of_levels_and_a_later_level_brings_its_own),
          CASE(light_does_not_jump_between_neighbouring_levels),
          CASE(a_neighbour_does_not_leak_through_a_wall_or_into_a_house),
          CASE(a_sun_that_several_levels_hold_is_counted_once_in_each))
