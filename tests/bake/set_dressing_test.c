// What artists do for show: pasted emitters, bulbs, backdrops, emissive maps, coarse smooth meshes and grass. Each is
// held against a closed form, in the reference, in a frame and in a bake.
#include "support/bake.h"

#include "api/app.h"

#include <luxel/voxels.h>

#define REFERENCE (&LX_DESC(lx_render_options, .reference = true, .samples = 512, .bounces = 1))
#define FRAME (&LX_DESC(lx_render_options, .samples = 512))
#define ORIGIN vec3(0, 0, 0)

// Of a rectangle of half-sides a and b, from a point a distance h under its middle.
static float form_factor(float a, float b, float h) {
    float ra = hypotf(a, h), rb = hypotf(b, h);
    return 2 / PI * (a / ra * atanf(b / ra) + b / rb * atanf(a / rb));
}

static void clear_bake(lx_app *app) {
    for (Entity *entity = world_oldest(app->world); entity; entity = entity->newer)
        assert_done(lx_clear_lightmap(app, entity->id));
}

// The surface there is white, and nothing bounces light back to it.
static void assert_lit(lx_app *app, vec3 point, vec3 normal, float expected, float tolerance) {
    assert_near(seen_from(app, point + normal * 0.05f, point, REFERENCE)[0], expected, tolerance);
    assert_near(seen_from(app, point + normal * 0.05f, point, FRAME)[0], expected, tolerance);
    BAKE(app, .samples = 256, .bounces = 1, .texels_per_meter = 8);
    assert_near(baked_at(app, point, normal)[0], expected, tolerance);
    clear_bake(app);
}

static void assert_floor(lx_app *app, float expected, float tolerance) {
    assert_lit(app, ORIGIN, UP, expected, tolerance);
}

static lx_entity occluder(lx_app *app, lx_entity entity) {
    assert_done(lx_set_bake_settings(app, entity, &LX_DESC(lx_bake_settings, .role = LX_ROLE_OCCLUDER)));
    return entity;
}

// It faces down, unless `half_z` is negative.
static lx_entity add_panel(lx_app *app, vec3 centre, float half_x, float half_z, lx_material material) {
    return occluder(app, add_quad(app, "panel", centre, vec3(half_x, 0, 0), vec3(0, 0, half_z), material));
}

static lx_entity add_shell(lx_app *app, vec3 centre, float half, bool inward, lx_material material) {
    return occluder(app, add_box(app, "shell", centre, vec3(half, half, half), inward, material));
}

static void add_dark_floor(lx_app *app, float half) {
    add_floor(app, ORIGIN, half, DIFFUSE(app, 1));
    set_grey_sky(app, 0);
}

BAKE_TEST(emitters_that_are_pasted_twice_or_overlap_count_once) {
    add_dark_floor(app, 0.5f);
    lx_material glow = EMISSIVE(app, 5, 5, 5);
    float expected = 5 * form_factor(1, 0.5f, 1);
    add_panel(app, vec3(-0.25f, 1, 0), 0.75f, 0.5f, glow);
    add_panel(app, vec3(0.25f, 1, 0), 0.75f, 0.5f, glow);
    assert_floor(app, expected, 0.03f * expected);
    add_panel(app, vec3(0.25f, 1, 0), 0.75f, 0.5f, glow);
    assert_floor(app, expected, 0.03f * expected);
}

BAKE_TEST(an_emitter_loses_nothing_to_a_twin_back_or_to_the_ceiling_that_it_lies_in) {
    add_dark_floor(app, 0.5f);
    add_panel(app, vec3(0, 1, 0), 1.5f, -1.5f, EMISSIVE(app, 5, 5, 5));
    add_panel(app, vec3(0, 1, 0), 3, 3, DIFFUSE(app, 0));
    add_panel(app, vec3(0, 1, 0), 1.5f, 1.5f, EMISSIVE(app, 5, 5, 5));
    assert_floor(app, 5 * form_factor(1.5f, 1.5f, 1), 0.1f);
}

#define LIGHT_AT vec3(0, 1, 0)
#define FAINT(...) DIFFUSE(app, 0, .emission_nits = {0.01f, 0.01f, 0.01f}, __VA_ARGS__)

// It gives the floor 1.
static void add_lit_floor(lx_app *app) {
    add_dark_floor(app, 1);
    add_point_light(app, "light", lx_vec3_of(LIGHT_AT), PI);
}

BAKE_TEST(a_light_shines_through_its_bulb_and_not_through_a_crate) {
    add_lit_floor(app);
    const lx_material bulbs[] = {FAINT(), FAINT(.double_sided = true), UNLIT(app, 1, 1, 1),
                                 FAINT(.alpha_mode = LX_ALPHA_BLEND, .alpha = 0.9f)};
    for (size_t i = 0; i < COUNT_OF(bulbs); i++) {
        lx_entity bulb = add_shell(app, LIGHT_AT, 0.03f, false, bulbs[i]);
        assert_near(seen_from(app, UP * 0.05f, ORIGIN, FRAME)[0], 1, 0.02);
        assert_done(lx_despawn(app, bulb));
    }
    add_shell(app, LIGHT_AT, 0.03f, false, FAINT());
    add_shell(app, LIGHT_AT, 0.004f, false, FAINT()); // Its filament.
    assert_floor(app, 1, 0.02f);
    add_shell(app, LIGHT_AT, 0.04f, false, DIFFUSE(app, 0));
    assert_floor(app, 0, 0);
}

BAKE_TEST(a_recessed_light_shines_through_its_diffuser_alone) {
    add_lit_floor(app);
    add_panel(app, LIGHT_AT - UP * 0.05f, 0.05f, 0.05f, FAINT());
    add_panel(app, LIGHT_AT + UP * 0.05f, 0.05f, -0.05f, DIFFUSE(app, 0));
    for (int side = 0; side < 4; side++) {
        vec3 out = (side < 2 ? vec3(0.05f, 0, 0) : vec3(0, 0, 0.05f)) * (side % 2 ? -1.0f : 1.0f);
        occluder(app, add_quad(app, "can", LIGHT_AT + out, cross(UP, out), UP * 0.05f, DIFFUSE(app, 0)));
    }
    add_panel(app, vec3(0, 2, 0), 0.5f, 0.5f, DIFFUSE(app, 1));
    assert_near(seen_from(app, UP * 0.05f, ORIGIN, FRAME)[0], 1, 0.02);
    assert_near(seen_from(app, UP * 1.9f, UP * 2, AS_BAKED)[0], 0, 0); // With no bounce off the floor.
}

BAKE_TEST(a_glowing_screen_or_room_still_shadows_a_light) {
    add_lit_floor(app);
    lx_entity screen = add_panel(app, LIGHT_AT - UP * 0.05f, 0.1f, 0.1f, FAINT(.double_sided = true));
    assert_floor(app, 0, 0.01f);
    assert_done(lx_despawn(app, screen));
    add_shell(app, LIGHT_AT, 0.7f, false, FAINT(.double_sided = true));
    assert_floor(app, 0, 0.01f);
}

// A wall of 0.1 m cells, whose underside is 0.95 m up, with one emissive cell in its middle.
static void add_voxel_ceiling(lx_app *app, float nits) {
    lx_voxels voxels = lx_create_voxels(app);
    assert_done(lx_set_voxel_material(app, voxels, 1, &LX_DESC(lx_voxel_material, .color = {0})));
    assert_done(lx_set_voxel_material(
        app, voxels, 2, &LX_DESC(lx_voxel_material, .kind = LX_VOXEL_EMIT, .color = {1, 1, 1}, .nits = nits)));
    assert_done(lx_fill_voxels(app, voxels, (lx_cell){-8, 0, -8}, (lx_cell){8, 3, 8}, 1));
    assert_done(lx_set_voxel(app, voxels, (lx_cell){0, 0, 0}, 2));
    lx_entity ceiling = lx_spawn(app, "ceiling");
    assert_done(lx_set_volume(app, ceiling, &LX_DESC(lx_volume, .voxels = voxels, .voxel_size = 0.1f)));
    assert_done(lx_set_position(app, ceiling, (lx_vec3){-0.05f, 0.95f, -0.05f}));
}

BAKE_TEST(a_light_in_a_glowing_voxel_lights_the_floor) {
    add_lit_floor(app);
    add_voxel_ceiling(app, 0.01f);
    assert_floor(app, 1, 0.02f);
}

BAKE_TEST(a_glowing_voxel_is_sampled_as_a_light) {
    add_dark_floor(app, 0.5f);
    add_voxel_ceiling(app, 1000);
    float expected = 1000 * form_factor(0.05f, 0.05f, 0.95f);
    assert_floor(app, expected, 0.03f * expected);
}

BAKE_TEST(one_bright_texel_of_an_emissive_map_is_sampled_as_a_light) {
    enum { SIDE = 256 };
    static uint32_t pixels[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) pixels[i / SIDE][i % SIDE] = 0xff000000u;
    pixels[SIDE / 2 + 3][SIDE / 2 - 5] = 0xffffffffu;
    lx_texture map = lx_create_texture(app, &LX_DESC(lx_texture_desc, .pixels = pixels, .width = SIDE, .height = SIDE));
    add_dark_floor(app, 0.5f);
    add_panel(app, UP, 0.25f, 0.25f, DIFFUSE(app, 0, .emission_nits = {1e6f, 1e6f, 1e6f}, .emission_texture = map));
    float expected = 1e6f * form_factor(0.25f / SIDE, 0.25f / SIDE, 1);
    assert_floor(app, expected, 0.08f * expected);
}

BAKE_TEST(an_unlit_skybox_casts_no_shadow_and_takes_no_probes) {
    add_floor(app, ORIGIN, 1, DIFFUSE(app, 1));
    set_sky(app, vec3(1, 1, 1), UP, PI);
    BAKE(app, .probes = true, .samples = 1);
    float probe_cube = baked_lighting(app)->probes.size;
    clear_bake(app);

    lx_material paint = UNLIT(app, 0.4f, 0.6f, 1);
    lx_entity dome = add_box(app, "dome", ORIGIN, vec3(200, 200, 200), true, paint);
    assert_floor(app, 2, 0.01f);
    assert_int_equal(BAKE(app, .probes = true, .samples = 1).receivers, 1);
    assert_near(baked_lighting(app)->probes.size, probe_cube, 0);
    clear_bake(app);
    assert_near(seen_from(app, UP, UP * 2, FRAME)[0], 0.4, 1e-4);
    assert_done(lx_despawn(app, dome));

    for (int face = 0; face < 6; face++) {
        vec3 out = vec3(face / 2 == 0, face / 2 == 1, face / 2 == 2) * (face % 2 ? -50.0f : 50.0f);
        vec3 u = vec3(out[2], out[0], out[1]);
        add_quad(app, "face", out, u, cross(u, out) / 50, paint);
    }
    assert_floor(app, 2, 0.01f);
}

BAKE_TEST(an_unlit_roof_or_crate_in_the_level_still_casts_a_shadow) {
    add_floor(app, ORIGIN, 1, DIFFUSE(app, 1));
    set_sky(app, ORIGIN, UP, PI);
    lx_entity roof = add_floor(app, UP, 3, UNLIT(app, 0, 0, 0));
    assert_floor(app, 0, 0);
    assert_done(lx_despawn(app, roof));
    add_box(app, "crate", ORIGIN, vec3(0.5f, 0.5f, 0.5f), false, UNLIT(app, 0, 0, 0));
    assert_floor(app, 0, 0);
}

// An upright rectangle whose corners have the normals of its two sides.
static void add_facet(lx_app *app, vec3 left, vec3 right, vec3 left_normal, vec3 right_normal, lx_material material) {
    lx_vec3 positions[4], normals[4];
    for (int i = 0; i < 4; i++) {
        positions[i] = lx_vec3_of((i & 1 ? right : left) + (i & 2 ? UP : DOWN) * 0.5f);
        normals[i] = lx_vec3_of(i & 1 ? right_normal : left_normal);
    }
    lx_mesh mesh =
        lx_create_mesh(app, &LX_DESC(lx_mesh_desc, .vertex_count = 4, .positions = positions, .normals = normals,
                                     .indices = (const uint32_t[]){0, 1, 3, 0, 3, 2}, .index_count = 6));
    add_mesh(app, "facet", mesh, material);
}

static vec3 round_the_column(int corner) { return vec3(sinf(PI * (float)corner / 6), 0, cosf(PI * (float)corner / 6)); }

BAKE_TEST(a_coarse_smooth_column_has_no_steps_under_a_small_emitter) {
    for (int i = 0; i < 12; i++)
        add_facet(app, round_the_column(i), round_the_column(i + 1), round_the_column(i), round_the_column(i + 1),
                  DIFFUSE(app, 1));
    set_grey_sky(app, 0);
    vec3 toward = normalize(vec3(-1, 0, 0.21f)); // Just behind the first facet.
    occluder(app, add_quad(app, "emitter", toward * 100, cross(toward, UP) / -2, UP / 2,
                           DIFFUSE(app, 0, .emission_nits = {PI * 1e4f, 0, 0}, .double_sided = true)));
    for (int i = -1; i <= 0; i++) {
        vec3 point = round_the_column(0) * 0.8f + round_the_column(i ? i : 1) * 0.2f;
        assert_lit(app, point, normalize(round_the_column(0) + round_the_column(i ? i : 1)),
                   dot(normalize(point), normalize(toward * 100 - point)), 0.03f);
    }
}

BAKE_TEST(both_sides_of_a_grass_card_are_lit_like_the_ground) {
    add_facet(app, vec3(-0.5f, 0, 0), vec3(0.5f, 0, 0), UP, UP, DIFFUSE(app, 1, .double_sided = true));
    set_sky(app, vec3(0.5f, 0.5f, 0.5f), vec3(0, 0.8f, -0.6f), PI);
    assert_lit(app, ORIGIN, vec3(0, 0, 1), 1.3f, 0.02f);
    assert_lit(app, ORIGIN, vec3(0, 0, -1), 1.3f, 0.02f);
}

BAKE_TEST(a_wall_whose_normals_point_up_lets_no_light_into_its_room) {
    lx_material white = DIFFUSE(app, 1, .double_sided = true);
    for (int i = 0; i < 12; i += 3) add_facet(app, round_the_column(i), round_the_column(i + 3), UP, UP, white);
    add_floor(app, UP / 2, 1, white);
    add_floor(app, DOWN / 2, 1, white);
    set_sky(app, ORIGIN, vec3(1, 0.5f, 1), 1000);
    assert_lit(app, vec3(0.5f, -0.2f, 0.5f), normalize(vec3(-1, 0, -1)), 0, 0);
}

RUN_TESTS(CASE(emitters_that_are_pasted_twice_or_overlap_count_once),
          CASE(an_emitter_loses_nothing_to_a_twin_back_or_to_the_ceiling_that_it_lies_in),
          CASE(a_light_shines_through_its_bulb_and_not_through_a_crate),
          CASE(a_recessed_light_shines_through_its_diffuser_alone),
          CASE(a_glowing_screen_or_room_still_shadows_a_light), CASE(a_light_in_a_glowing_voxel_lights_the_floor),
          CASE(a_glowing_voxel_is_sampled_as_a_light), CASE(one_bright_texel_of_an_emissive_map_is_sampled_as_a_light),
          CASE(an_unlit_skybox_casts_no_shadow_and_takes_no_probes),
          CASE(an_unlit_roof_or_crate_in_the_level_still_casts_a_shadow),
          CASE(a_coarse_smooth_column_has_no_steps_under_a_small_emitter),
          CASE(both_sides_of_a_grass_card_are_lit_like_the_ground),
          CASE(a_wall_whose_normals_point_up_lets_no_light_into_its_room))
